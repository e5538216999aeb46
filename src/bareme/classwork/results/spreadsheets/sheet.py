"""Tables as spreadsheets and people save them: any separator or encoding, titles, gaps."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from bareme.classwork.results.spreadsheets.cells import from_text, key, read_number
from bareme.support.decoding import text_and_encoding
from bareme.support.errors import UserError
from bareme.support.i18n import _, language
from bareme.support.text import printable

_SEPARATORS = ";\t,|"
_TOTALS = {"total", "totals", "totaux", "average", "mean", "moyenne"}
_HEADER_WITHIN = 50  # filled rows
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_ROWS = 100_000  # of a workbook's tab

Headings = Mapping[str, str]
"""The role of a column, by the `key` of each heading that announces it."""


def headings(**spellings: str) -> Headings:
    return {key(text): role for role, texts in spellings.items() for text in texts.split(",")}


@dataclass
class Spreadsheet:
    """Every row of a file, as it was.

    `columns` gives the position of each known column, and `start` is the index of the row under the
    header: 0 when there is no header.
    """

    rows: list[list[str]]
    separator: str
    encoding: str
    columns: dict[str, int] = field(default_factory=dict)
    start: int = 0
    preamble: str = ""

    @classmethod
    def blank(cls) -> "Spreadsheet":
        """An empty sheet in the conventions of the language: French Excel needs `;` and a BOM."""
        return cls([], ";", "utf-8-sig") if language() == "fr" else cls([], ",", "utf-8")

    @property
    def header(self) -> list[str]:
        return self.rows[self.start - 1] if self.start else []

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """The rows under the header that say something, numbered as in a spreadsheet."""
        header = _spelling(self.header)
        for number, row in enumerate(self.rows[self.start :], self.start + 1):
            said = _spelling(row)
            if said and said != header and not _is_decoration(said):
                yield number, row

    def cell(self, row: list[str], role: str) -> str:
        return from_text(cell_at(row, self.columns.get(role, len(row))))

    def put(self, row: list[str], role: str, value: str) -> None:
        row.extend([""] * (len(self.header) - len(row)))
        put_cell(row, self.columns[role], value)

    def for_upload(self, rows: list[list[str]]) -> bytes:
        """Other rows in this sheet's dialect, but in UTF-8, which is all that platforms read."""
        encoding = "utf-8" if self.encoding == "utf-8" else "utf-8-sig"
        return Spreadsheet(rows, self.separator, encoding).encode()

    def encode(self) -> bytes:
        text = io.StringIO()
        text.write(self.preamble)
        csv.writer(text, delimiter=self.separator).writerows(self.rows)
        try:
            return text.getvalue().encode(self.encoding)
        except UnicodeEncodeError:
            return text.getvalue().encode("utf-8-sig")


def cell_at(row: list[str], index: int) -> str:
    return row[index].strip() if index < len(row) else ""


def put_cell(row: list[str], index: int, text: str) -> None:
    row.extend([""] * (index + 1 - len(row)))
    row[index] = text


def row_error(path: Path, number: int, problem: str) -> UserError:
    message = _("{file}, row {row}: {problem}").format(file=path, row=number, problem=problem)
    return UserError(printable(message))


def read_sheets(
    path: Path, known: Headings, is_header: Callable[[set[str]], bool]
) -> dict[str, Spreadsheet]:
    """Each tab of a workbook, by its name, or a CSV file as the only one."""
    data = _read_bytes(path)
    if not data.startswith(_WORKBOOK_STARTS):
        return {path.name: read_sheet(path, known, is_header)}
    sheets = {tab: Spreadsheet(rows, ",", "utf-8") for tab, rows in _visible_tabs(path, data)}
    for sheet in sheets.values():
        _find_header(sheet, known, is_header)
    return sheets


def read_sheet(path: Path, known: Headings, is_header: Callable[[set[str]], bool]) -> Spreadsheet:
    """Read a CSV file, finding its header and its separator.

    The header is the row that names the most known columns, among those whose roles satisfy
    `is_header`. The separator is the one that reveals it, else that of most rows.
    """
    data = _read_bytes(path)
    text, encoding = text_and_encoding(data)
    text = text.rstrip("\0\x1a").replace("\ufeff", "")
    if data.startswith((*_WORKBOOK_STARTS, b"%PDF")) or "\0" in text:
        message = _("{file} is not a CSV file. In your spreadsheet, use “Save as” and choose CSV.")
        raise UserError(message.format(file=path))
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))  # Moodle's online texts are long
    separators, preamble = _SEPARATORS, ""
    if declared := re.match(r'"?sep=(.)"?[;,\t]*\n', text, re.IGNORECASE):  # Excel's convention
        separators, preamble, text = declared[1], f"sep={declared[1]}\r\n", text[declared.end() :]
    readings = [Spreadsheet(_rows(text, s), s, encoding, preamble=preamble) for s in separators]
    for sheet in readings:
        _find_header(sheet, known, is_header)
    sheet = max(readings, key=_plausibility)
    _check_quotes(path, text, sheet)
    return sheet


def _read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        message = _("Cannot read {file}: {cause}.")
        raise UserError(message.format(file=path, cause=error.strerror)) from None


def _visible_tabs(path: Path, data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    """The name and the rows of each visible tab of an Excel or LibreOffice workbook."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum  # most class lists are CSV

    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for tab in workbook.sheets_metadata:
                if tab.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(tab.name, load_merged_cells=False)
                    rows = islice(sheet.to_python(skip_empty_area=False), _MOST_ROWS)
                    yield tab.name, [list(map(_cell_text, row)) for row in rows]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic of the library's Rust code is not an Exception
        message = _(
            "{file} is not a workbook that can be read: it may be damaged, or have a password. "
            "In your spreadsheet, use “Save as” and choose CSV."
        )
        raise UserError(message.format(file=path)) from None


def _cell_text(value: object) -> str:
    """A cell as text. A spreadsheet stores the student number 42 as 42.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _rows(text: str, separator: str, strict: bool = False) -> list[list[str]]:
    lines = io.StringIO(text)
    return list(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict))


def _check_quotes(path: Path, text: str, sheet: Spreadsheet) -> None:
    """Raise if a quote is never closed, since it swallows the rows under it."""
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=sheet.separator, skipinitialspace=True)
    first = 0
    for number, row in enumerate(reader, 1):
        record, first = "".join(lines[first : reader.line_num]), reader.line_num
        if any("\n" in cell for cell in row):
            try:
                _rows(record, sheet.separator, strict=True)
            except csv.Error:
                problem = _('a quotation mark (") is not closed. Close it or remove it.')
                raise row_error(path, number, problem) from None


def _spelling(row: list[str]) -> list[str]:
    return [text for cell in row if (text := cell.strip().casefold())]


def _is_decoration(said: list[str]) -> bool:
    """Whether a row is a rule, the fence around a pasted table, or a row of totals."""
    if said[0] in _TOTALS:
        return all(read_number(text) is not None for text in said[1:])
    is_fence = len(said) == 1 and said[0].startswith("```")
    return is_fence or not any(map(str.isalnum, "".join(said)))


def _find_header(
    sheet: Spreadsheet, known: Headings, is_header: Callable[[set[str]], bool]
) -> None:
    filled = (number for number, row in enumerate(sheet.rows, 1) if _spelling(row))
    previous = 0
    for number in islice(filled, _HEADER_WITHIN):
        row = sheet.rows[number - 1]
        columns: dict[str, int] = {}
        for index, cell in enumerate(row):
            if role := known.get(key(cell)):
                columns.setdefault(role, index)
        # A title such as "Students" reads like a header, until the real one comes.
        after_title = len(_spelling(sheet.header)) == 1 and (
            previous == sheet.start or len(_spelling(row)) > 1
        )
        if (len(columns) > len(sheet.columns) or after_title) and is_header(set(columns)):
            sheet.columns, sheet.start = columns, number
        previous = number


def _plausibility(sheet: Spreadsheet) -> tuple[int, int, int]:
    # Under a one-column header, the comma of "Doe, Jane" is not a separator.
    width = len(sheet.header)
    split = sum(len(row) > 1 for row in sheet.rows[sheet.start :])
    return len(sheet.columns), width, -split if width == 1 else split
