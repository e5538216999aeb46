"""Filling in the gradebook that the teacher exported from Canvas."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from bareme.classwork.results.folder import CANVAS
from bareme.classwork.results.gradebook_rows import Line
from bareme.classwork.results.spreadsheets.cells import as_text, key, read_number, words
from bareme.classwork.results.spreadsheets.roster import Roster
from bareme.classwork.results.spreadsheets.sheet import Spreadsheet, cell_at, put_cell
from bareme.model.display import show_names, show_number
from bareme.model.scoring import exact
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*%?")
# Canvas writes EX, and N/A where the work is not assigned. Teachers type the others.
_EXEMPT = re.compile(r"ex|exc|excused?|excusee|exempt(ee?|ed)?|disp|dispensee?|na")
_OPTION = in_terminal("--canvas-column TITLE")
_ASSIGNMENT = re.compile(r"(.*\S) \((\d+)\)", re.DOTALL)
"""The heading of an assignment's column: its title and its number."""


@dataclass(frozen=True)
class CanvasColumn:
    """An assignment's column, whose heading is “title (number)”, with a cell for each student.

    Only the cells show how it is graded. Canvas exports “complete” as full points and “incomplete”
    as zero, and imports any number above zero as “complete”: 1/20 would earn all the points.
    """

    index: int
    heading: str
    title: str
    number: str
    maximum: Fraction | None
    cells: list[str]

    @property
    def grades(self) -> list[str]:
        return [cell for cell in self.cells if cell not in ("", "-") and not _is_exempt(cell)]

    @property
    def word(self) -> str:
        """A grade that is no number, if there is one: “complete” in any language, or a letter."""
        return next((grade for grade in self.grades if not _NUMBER.fullmatch(grade)), "")

    @property
    def shows_points(self) -> bool:
        """Whether someone has a part of the points, which complete/incomplete never gives."""
        return any(read_number(grade) not in (0, self.maximum or 0) for grade in self.grades)

    @property
    def looks_all_or_nothing(self) -> bool:
        """Whether it may be complete/incomplete. Zeros are no sign: missing work gets them."""
        has_full_marks = self.maximum in map(read_number, self.grades)
        return not self.shows_points and (has_full_marks or not self.maximum)


def is_canvas_gradebook(roster: Roster) -> bool:
    headings = set(map(key, roster.sheet.header))
    return {"id", "section"} <= headings and _points_row(roster.sheet) is not None


class CanvasGradebook:
    """Chooses the column of an exported gradebook that is this assignment's, and fills it in.

    It is the one that the teacher `wanted`, by its title or number. Otherwise it is the one named
    like one of the `titles`, or the only one, or the only empty one. Failing all that, or if it is
    not graded in points, a column is added: Canvas then asks what it is for.
    """

    def __init__(self, roster: Roster, wanted: str, titles: Sequence[str], scale: float) -> None:
        self._sheet, self._scale = roster.sheet, scale
        self._columns = _assignments(roster)
        self._column = self._chosen(wanted) if wanted else self._likely(titles)
        self._refusal = _refusal(self._column, is_chosen=bool(wanted)) if self._column else ""
        # Without asking, Canvas takes a new column for the assignment that has its title.
        is_taken = any(key(column.title) == key(titles[0]) for column in self._columns)
        self._title = f"{titles[0]} (Bareme)" if is_taken else titles[0]
        if self._refusal or not self._column:
            added_before = (column for column in self._columns if column.title == self._title)
            self._column = next((column for column in added_before if not column.word), None)

    def _chosen(self, wanted: str) -> CanvasColumn:
        found = [
            c for c in self._columns if key(wanted) in map(key, (c.heading, c.title, c.number))
        ]
        if len(found) != 1:
            message = _(
                "“{name}” does not name one column of the Canvas gradebook. It has: {known}."
            )
            known = ", ".join(column.heading for column in self._columns)
            raise UserError(message.format(name=wanted, known=known))
        return found[0]

    def _likely(self, titles: Sequence[str]) -> CanvasColumn | None:
        named = [set(words(title)) for title in titles if words(title)]
        headings = [(column, set(words(column.title))) for column in self._columns]
        for found in (
            [column for column, heading in headings if heading in named],
            [column for column, heading in headings if any(name <= heading for name in named)],
            self._columns,
            [column for column in self._columns if not column.grades],
        ):
            if len(found) == 1:
                return found[0]
        return None

    def warnings(self, lines: Sequence[Line]) -> list[str]:
        message = _(
            "Importing {file} also puts back the other grades as they were exported. If you have "
            "graded in Canvas since, first grade again with a fresh export."
        )
        return [*self._about_the_column(lines), message.format(file=CANVAS)]

    def _about_the_column(self, lines: Sequence[Line]) -> list[str]:
        if self._column is None:
            unclear = _("No column of the Canvas gradebook is clearly this assignment's.")
            message = _(
                "{file} has the marks in a new column, “{column}”. To use another, name the "
                "Canvas column to fill in and grade again."
            )
            advice = message.format(file=CANVAS, column=self._title) + _OPTION
            return [f"{self._refusal or unclear} {advice}"]
        message = _(
            "{file} fills in the column “{column}”. To use another, name the Canvas column to "
            "fill in and grade again."
        )
        said = [self._refusal, message.format(file=CANVAS, column=self._column.heading) + _OPTION]
        if not self._column.shows_points:
            message = _(
                "Before you import {file}, check that “{column}” is not graded "
                "complete/incomplete: Canvas would take every mark above zero for “complete”."
            )
            said.append(message.format(file=CANVAS, column=self._column.heading))
        return [*filter(None, said), *self._exemptions(self._column, lines)]

    def _exemptions(self, column: CanvasColumn, lines: Sequence[Line]) -> list[str]:
        names = defaultdict[str, list[str]](list)
        for line in lines:
            if line.entry and line.result:
                cell = cell_at(self._sheet.rows[line.entry.row - 1], column.index)
                if _is_exempt(cell):
                    names[cell].append(line.name)
        message = _(
            "These students handed in work, but are exempt in Canvas. {file} keeps “{cell}” "
            "instead of the mark for: {names}."
        )
        return [
            message.format(file=CANVAS, cell=cell, names=show_names(who))
            for cell, who in names.items()
        ]

    def filled(self, lines: Sequence[Line], exported: bytes) -> bytes:
        """The file to import. A student with no mark keeps their cell, since a blank erases a
        grade."""
        sheet = self._sheet
        rows = _as_exported(sheet, exported)
        points = rows[_points_row(sheet) or 0]
        column = self._column.index if self._column else len(sheet.header)
        if not self._column:
            for row in filter(None, rows[sheet.start - 1 :]):
                put_cell(row, column, "")
                del row[column + 1 :]
            rows[sheet.start - 1][column] = self._title
        decimal_separator = "," if sheet.separator == ";" else "."
        maximum: Fraction | None = read_number(cell_at(points, column))
        if not maximum:
            maximum = exact(self._scale)
            put_cell(points, column, show_number(self._scale, decimal_separator))
        for line in lines:
            if line.entry and (grade := line.grade(maximum)):
                row = rows[line.entry.row - 1]
                if not _is_exempt(cell_at(row, column)):
                    put_cell(row, column, grade.replace(".", decimal_separator))
        safe = [list(map(_safe, row)) for row in rows[sheet.start - 1 :] if row]
        return sheet.for_upload(safe)


def _assignments(roster: Roster) -> list[CanvasColumn]:
    sheet, columns = roster.sheet, []
    points = sheet.rows[_points_row(sheet) or 0]
    for index, heading in enumerate(sheet.header):
        if match := _ASSIGNMENT.fullmatch(heading.strip()):
            maximum = read_number(cell_at(points, index))
            cells = [cell_at(sheet.rows[entry.row - 1], index) for entry in roster.entries]
            columns.append(CanvasColumn(index, match[0], match[1], match[2], maximum, cells))
    return columns


def _refusal(column: CanvasColumn, is_chosen: bool) -> str:
    """Why no number may go in the column. The teacher's choice outweighs a mere likeness."""
    if column.word:
        message = _(
            "The Canvas column “{column}” holds words, such as “{word}”, so it was not filled in."
        )
    elif column.looks_all_or_nothing and not is_chosen:
        message = _(
            "The Canvas column “{column}” may be complete/incomplete, since nobody has only a part "
            "of its points, so it was not filled in."
        )
    else:
        return ""
    return message.format(column=column.heading, word=column.word)


def _points_row(sheet: Spreadsheet) -> int | None:
    rows = enumerate(sheet.rows[: sheet.start + 3])
    return next((index for index, row in rows if row and key(row[0]) == "pointspossible"), None)


def _as_exported(sheet: Spreadsheet, exported: bytes) -> list[list[str]]:
    """A copy of the rows, with the spaces that Canvas puts before “Points Possible”."""
    try:
        rows = list(csv.reader(io.StringIO(decode(exported)), delimiter=sheet.separator))
    except csv.Error:
        rows = []  # a workbook
    is_same = list(map(len, rows)) == list(map(len, sheet.rows))
    return rows if is_same else [list(row) for row in sheet.rows]


def _is_exempt(cell: str) -> bool:
    return bool(_EXEMPT.fullmatch(key(cell)))


def _safe(cell: str) -> str:
    """Keep a cell from reading as a formula. Canvas only needs the student's number."""
    return cell if read_number(cell) is not None else as_text(cell)
