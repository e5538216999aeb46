"""grades.csv and grades.xlsx: a row a student, a column a question."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import BinaryIO

from bareme.classwork.results.register import Line
from bareme.classwork.results.spreadsheets.cells import as_text
from bareme.classwork.results.spreadsheets.sheet import Sheet
from bareme.classwork.results.summary import Summary
from bareme.model.display import show_number
from bareme.support.i18n import _
from bareme.support.text import printable

Value = str | float | None
_SMALL_CLASS = 500  # above it, the workbook is built on disk rather than in memory


class Gradebook:
    """The columns for numbers, teams, lateness and bonuses are there only if someone has one."""

    def __init__(self, summary: Summary, lines: Sequence[Line]) -> None:
        self._lines = lines
        results = [line.result for line in lines if line.result]
        self._numbered = any(line.number for line in lines)
        self._in_teams = any(result.student.group for result in results)
        self._any_late = any(result.student.late for result in results)
        self._adjusted = any(result.adjustment is not None for result in results)
        self._who = [_("student"), _("name"), *[_("number")] * self._numbered]
        self._numbers = [
            *(f"{question.exercise}.{question.id}" for question in summary.questions),
            *[_("bonus or penalty")] * self._adjusted,
            _("total"),
            _("maximum"),
            _("mark /{scale}").format(scale=show_number(summary.scale)),
        ]
        texts = [_("status"), *[_("team")] * self._in_teams, *[_("late")] * self._any_late]
        self._header = [*self._who, *self._numbers, *texts, _("comments")]

    def _rows(self) -> Iterator[list[Value]]:
        for line in self._lines:
            result = line.result
            who = [result.row.id if result else "", line.name, line.number][: len(self._who)]
            numbers: list[float | None] = [None] * len(self._numbers)
            team = late = comments = ""
            if result:
                row, student = result.row, result.student
                numbers = [cell.score for cell in result.cells]
                numbers += [
                    *[result.adjustment] * self._adjusted,
                    row.score,
                    row.max_score,
                    row.mark,
                ]
                team, comments = student.group or "", result.comments
                late = (student.late_by or _("yes")) if student.late else ""
            texts = [line.status, *[team] * self._in_teams, *[late] * self._any_late, comments]
            yield [*map(_one_line, who), *numbers, *map(_one_line, texts)]

    def csv(self) -> bytes:
        sheet, file = Sheet.blank(), io.BytesIO()
        writer = csv.writer(codecs.getwriter(sheet.encoding)(file), delimiter=sheet.separator)
        writer.writerow(map(as_text, self._header))
        writer.writerows(map(_csv_cell, row) for row in self._rows())
        return file.getvalue()

    def xlsx(self) -> bytes:
        file = io.BytesIO()
        self._write_workbook(file)
        return file.getvalue()

    def _write_workbook(self, file: BinaryIO) -> None:
        import xlsxwriter

        small = len(self._lines) <= _SMALL_CLASS
        book = xlsxwriter.Workbook(file, {"in_memory" if small else "constant_memory": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        page = book.add_worksheet(_("Marks"))
        first, last = len(self._who), len(self._who) + len(self._numbers) - 1
        text = book.add_format({"num_format": "@"})
        final = book.add_format({"bold": True})
        provisional = book.add_format({"italic": True, "bg_color": "#FFF2CC"})
        heading = book.add_format({"bold": True, "bottom": 1, "bg_color": "#E8EDF5"})
        for column, title in enumerate(self._header):
            wide = column < 2 or column > last
            page.set_column(column, column, 28 if wide else max(9, len(title) + 2))
            page.write_string(0, column, title, heading)
        for number, (line, row) in enumerate(zip(self._lines, self._rows(), strict=True), 1):
            waiting = line.result is not None and not line.result.row.complete
            for column, value in enumerate(row):
                if isinstance(value, str):
                    # xlsxwriter would copy <r>…</r> into the file as markup.
                    value += " " * value.endswith("</r>")
                    if value:
                        page.write_string(number, column, value, text)
                elif value is not None:
                    total = column in (last - 2, last)
                    style = (provisional if waiting else final) if total else None
                    page.write_number(number, column, value, style)
                elif waiting:
                    page.write_blank(number, column, None, provisional)
        page.freeze_panes(1, first)
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.repeat_rows(0)
        book.close()


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _csv_cell(value: Value) -> str:
    if value is None:
        return ""
    return as_text(value) if isinstance(value, str) else show_number(value)
