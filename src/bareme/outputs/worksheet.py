"""Filling in the grading worksheet that the teacher downloaded from Moodle."""

import html
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bareme.display import decimal_mark
from bareme.i18n import _, ngettext
from bareme.outputs.register import Line
from bareme.outputs.summary import Result
from bareme.scoring import rounded
from bareme.tables.cells import as_text, from_text
from bareme.tables.roster import Roster

WORKSHEET = "moodle-worksheet.csv"
_SIGNATURE = "[Bareme]"


def filled_worksheet(roster: Roster, lines: Sequence[Line]) -> bytes:
    """Only grades and feedback change. Moodle wants UTF-8, with the header on the first row."""
    sheet = roster.sheet
    rows = {number: list(row) for number, row in sheet.records()}
    for line in lines:
        if not (line.entry and line.result and (maximum := roster.maximum(line.entry))):
            continue
        row = rows[line.entry.row]
        if line.result.row.mark is not None:
            # Moodle reads numbers in the teacher's language, which the maximum shows.
            mark = next((c for c in ",." if c in sheet.cell(row, "maximum")), decimal_mark())
            grade = f"{rounded(line.result.share * maximum):.2f}"
            sheet.put(row, "grade", grade.replace(".", mark))
        if "feedback" in sheet.columns:
            sheet.put(row, "feedback", _feedback(sheet.cell(row, "feedback"), line.result))
    safe = [[as_text(from_text(cell)) for cell in row] for row in rows.values()]
    encoding = "utf-8" if sheet.encoding == "utf-8" else "utf-8-sig"
    return replace(sheet, rows=[sheet.header, *safe], encoding=encoding, preamble="").encode()


def worksheet_warnings(roster: Roster | None, lines: Sequence[Line], out: Path) -> list[str]:
    if not (roster and roster.is_worksheet):
        unfilled = _("The Moodle worksheet has no “Maximum Grade” column, so it was not filled in.")
        stale = _("{file} is from an earlier run. To update it, give the worksheet to --roster.")
        if roster and roster.is_moodle:
            return [unfilled]
        return [stale.format(file=WORKSHEET)] if (out / WORKSHEET).exists() else []
    count = sum(bool(line.entry and line.result and not line.result.row.complete) for line in lines)
    message = ngettext(
        "{file} holds {count} provisional grade. Finish marking before you upload it.",
        "{file} holds {count} provisional grades. Finish marking before you upload it.",
        count,
    )
    return [message.format(file=WORKSHEET, count=count)] if count else []


def _feedback(existing: str, result: Result) -> str:
    """What the teacher wrote in Moodle stays; what an earlier run added is replaced."""
    provisional = "" if result.row.complete else _("Provisional grade: marking is not finished.")
    ours = " ".join(filter(None, [provisional, result.comments]))
    signed = f"{_SIGNATURE} {html.escape(ours, quote=False)}" if ours else ""
    return f"{existing.partition(_SIGNATURE)[0].strip()} {signed}".strip()
