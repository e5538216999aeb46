"""Excel and LibreOffice workbooks, as rows of text."""

import io
from itertools import islice

_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_MOST_ROWS = 100_000


class DamagedWorkbook(Exception):
    """It is damaged, protected by a password, or another kind of document."""


def is_workbook(data: bytes) -> bool:
    return data.startswith(_STARTS)


def read_workbook(data: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible tab, by its name, from the first row on."""
    from python_calamine import CalamineWorkbook, SheetVisibleEnum  # most class lists are CSV

    tabs = {}
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as workbook:
            for tab in workbook.sheets_metadata:
                if tab.visible == SheetVisibleEnum.Visible:
                    sheet = workbook.get_sheet_by_name(tab.name, load_merged_cells=False)
                    rows = sheet.to_python(skip_empty_area=False)
                    tabs[tab.name] = [list(map(_text, row)) for row in islice(rows, _MOST_ROWS)]
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # a panic of the library's Rust code is not an Exception
        raise DamagedWorkbook from None
    return tabs


def _text(value: object) -> str:
    """A cell as text. A spreadsheet stores the student number 42 as 42.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
