"""grades.csv and grades.xlsx: a row a student, a column a question."""

import codecs
import csv
import io
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import compress

from bareme.classwork.results.gradebook_rows import Line
from bareme.classwork.results.spreadsheets.cells import as_text
from bareme.classwork.results.spreadsheets.sheet import Spreadsheet
from bareme.classwork.results.summary import Summary
from bareme.model.display import show_number
from bareme.support.i18n import _
from bareme.support.text import printable

Value = str | float | None
_SMALL_CLASS = 500  # above it, the workbook is built on disk rather than in memory


class Gradebook:
    """The table of marks. It has numbers, teams, lateness and bonuses only if someone has one."""

    def __init__(self, summary: Summary, lines: Sequence[Line]) -> None:
        self._lines, self._questions = lines, len(summary.questions)
        results = [line.result for line in lines if line.result]
        who = [(_("student"), True), (_("name"), True)]
        who.append((_("number"), any(line.number for line in lines)))
        numbers = [
            *((f"{question.exercise}.{question.id}", True) for question in summary.questions),
            (_("bonus or penalty"), any(result.adjustment is not None for result in results)),
            (_("total"), True),
            (_("maximum"), True),
            (_("mark /{scale}").format(scale=show_number(summary.scale)), True),
        ]
        texts = [
            (_("status"), True),
            (_("team"), any(result.student.group for result in results)),
            (_("late"), any(result.student.late for result in results)),
            (_("comments"), True),
        ]
        self._is_shown = [is_shown for _title, is_shown in (*who, *numbers, *texts)]
        self._header = [title for title, is_shown in (*who, *numbers, *texts) if is_shown]
        self._first_number = sum(is_shown for _title, is_shown in who)
        self._last_number = sum(is_shown for _title, is_shown in (*who, *numbers)) - 1

    def _rows(self) -> Iterator[list[Value]]:
        for line in self._lines:
            values = compress(self._every_value(line), self._is_shown)
            yield [_one_line(value) if isinstance(value, str) else value for value in values]

    def _every_value(self, line: Line) -> list[Value]:
        if (result := line.result) is None:
            no_numbers = [None] * (self._questions + 4)
            return ["", line.name, line.number, *no_numbers, line.status, "", "", ""]
        row, student = result.row, result.student
        late = (student.late_by or _("yes")) if student.late else ""
        return [
            *(row.id, line.name, line.number),
            *(cell.score for cell in result.cells),
            *(result.adjustment, row.score, row.max_score, row.mark),
            *(line.status, student.group or "", late, result.comments),
        ]

    def csv(self) -> bytes:
        sheet, file = Spreadsheet.blank(), io.BytesIO()
        writer = csv.writer(codecs.getwriter(sheet.encoding)(file), delimiter=sheet.separator)
        writer.writerow(map(as_text, self._header))
        writer.writerows(map(_csv_cell, row) for row in self._rows())
        return file.getvalue()

    def xlsx(self) -> bytes:
        import xlsxwriter

        file, small = io.BytesIO(), len(self._lines) <= _SMALL_CLASS
        book = xlsxwriter.Workbook(file, {"in_memory" if small else "constant_memory": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes on every run
        page = book.add_worksheet(_("Marks"))
        first, last = self._first_number, self._last_number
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
            of_totals = provisional if waiting else final
            for column, value in enumerate(row):
                if isinstance(value, str):
                    if value.endswith("</r>"):
                        value += " "  # or xlsxwriter would copy <r>…</r> into the file as markup
                    if value:
                        page.write_string(number, column, value, text)
                elif value is not None:
                    style = of_totals if column in (last - 2, last) else None
                    page.write_number(number, column, value, style)
                elif waiting:
                    page.write_blank(number, column, None, provisional)
        page.freeze_panes(1, first)
        page.set_landscape()
        page.fit_to_pages(1, 0)
        page.repeat_rows(0)
        book.close()
        return file.getvalue()


def _one_line(text: str) -> str:
    return printable(text).replace("\n", " ").replace("\t", " ")


def _csv_cell(value: Value) -> str:
    if value is None:
        return ""
    return as_text(value) if isinstance(value, str) else show_number(value)
