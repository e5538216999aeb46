"""Filling in the grading worksheet that the teacher downloaded from Moodle."""

import html
from collections.abc import Sequence

from bareme.classwork.results.folder import WORKSHEET
from bareme.classwork.results.gradebook_rows import Line
from bareme.classwork.results.spreadsheets.cells import as_text, from_text, read_number
from bareme.classwork.results.spreadsheets.roster import Roster
from bareme.classwork.results.spreadsheets.sheet import Spreadsheet
from bareme.classwork.results.summary import StudentResult
from bareme.model.display import decimal_separator, show_names
from bareme.support.i18n import _

_SIGNATURE = "[Bareme]"


def filled_worksheet(roster: Roster, lines: Sequence[Line]) -> bytes:
    """The worksheet with our grades and feedback. Moodle wants its header on the first row."""
    sheet = roster.sheet
    rows = {number: list(row) for number, row in sheet.records()}
    for line in lines:
        if not (line.entry and line.result and roster.maximum(line.entry)):
            continue
        row = rows[line.entry.row]
        if grade := _grade(roster, line):
            # Moodle reads numbers in the teacher's language, which the maximum shows.
            shown = sheet.cell(row, "maximum")
            separator = next((c for c in ",." if c in shown), decimal_separator())
            sheet.put(row, "grade", grade.replace(".", separator))
        if "feedback" in sheet.columns:
            sheet.put(row, "feedback", _feedback(_as_downloaded(sheet, row), line.result))
    safe = [_safe_to_open(sheet, row) for row in rows.values()]
    return sheet.for_upload([sheet.header, *safe])


def worksheet_warnings(roster: Roster, lines: Sequence[Line]) -> list[str]:
    message = _(
        "When you upload {file}, tick “Allow updating records that have been modified more "
        "recently in Moodle than in the spreadsheet”, or Moodle skips students who have a grade."
    )
    warnings = [message.format(file=WORKSHEET)]
    if names := [line.name for line in lines if _grade(roster, line) == "0.00"]:
        message = _(
            "Moodle 5.2 skips a grade of zero in {file}. After the upload, check that these "
            "students have their zero, and give it in Moodle if not: {names}."
        )
        warnings.append(message.format(file=WORKSHEET, names=show_names(names)))
    return warnings


def _grade(roster: Roster, line: Line) -> str:
    return line.grade(roster.maximum(line.entry)) if line.entry else ""


def _as_downloaded(sheet: Spreadsheet, row: list[str]) -> str:
    """The comment, with any apostrophe that it starts with."""
    return "".join(row[sheet.columns["feedback"] :][:1])


def _safe_to_open(sheet: Spreadsheet, row: list[str]) -> list[str]:
    """The row, with no cell that reads as a formula. Of its text, Moodle reads only the comment."""
    safe = []
    for index, cell in enumerate(row):
        if index == sheet.columns.get("feedback"):
            safe.append(_safe_comment(cell))
        else:
            safe.append(cell if read_number(cell) is not None else as_text(from_text(cell)))
    return safe


def _safe_comment(comment: str) -> str:
    """Guard a comment with a tag, since Moodle renders HTML and would show an apostrophe."""
    return comment if as_text(comment) == comment else f"<span>{comment}</span>"


def _feedback(existing: str, result: StudentResult) -> str:
    """The comment that the teacher wrote in Moodle, then ours in place of an earlier run's."""
    provisional = "" if result.row.complete else _("Provisional grade: marking is not finished.")
    ours = " ".join(f"{provisional} {result.comments}".split())
    signed = f"{_SIGNATURE} {html.escape(ours, quote=False)}" if ours else ""
    return f"{_safe_comment(existing.partition(_SIGNATURE)[0].strip())} {signed}".strip()
