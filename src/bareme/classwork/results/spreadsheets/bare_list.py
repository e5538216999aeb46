"""A class list with no header: names, perhaps under a title and beside numbers."""

import re
from itertools import pairwise

from bareme.classwork.results.spreadsheets.cells import from_text, plain_code, words
from bareme.classwork.results.spreadsheets.people import ListedPerson
from bareme.classwork.results.spreadsheets.sheet import Spreadsheet

_TITLE_WORDS = {"class", "classe", "list", "liste", "groupe", "group", "terminale", "roster"}


def read_bare_list(sheet: Spreadsheet) -> tuple[list[ListedPerson], list[str]]:
    """The people, then the lines taken for a title, which the teacher is told of.

    A name is the first one or two cells that are neither numbers nor codes.
    """
    records = [
        (number, [plain_code(from_text(" ".join(cell.split()))) for cell in row if cell.strip()])
        for number, row in sheet.records()
    ]
    titles = 0
    while titles < min(3, len(records) - 1) and _is_title(records[titles], records[titles + 1 :]):
        titles += 1
    entries = []
    for number, cells in records[titles:]:
        texts = [cell for cell in cells if not re.search(r"[\d@]", cell)] or cells[:1]
        id = next(filter(str.isdigit, cells), "")
        name = " ".join(texts[:2])
        aliases = [cell.partition("@")[0] for cell in cells if cell not in texts[:2]]
        if len(words(texts[0])) > 1:  # a whole name; what follows it may be a class or a group
            aliases.append(texts[0])
        entries.append(ListedPerson(number, name, id, aliases=tuple(aliases)))
    return entries, [" ".join(cells) for _number, cells in records[:titles]]


def _is_title(record: tuple[int, list[str]], below: list[tuple[int, list[str]]]) -> bool:
    number, cells = record
    if len(cells) > 1:
        return False
    numbers = [number for number, _row in below]
    gaps = [after for before, after in pairwise([number, *numbers]) if after > before + 1]
    names = "".join(cell for _number, row in below[-max(1, len(below) // 2) :] for cell in row)
    return (
        not _TITLE_WORDS.isdisjoint(words(cells[0]))
        or cells[0].startswith("#")
        or (len(below) > 2 and gaps == numbers[:1])  # the only empty row is just under it
        or (any(map(str.isdigit, cells[0])) and not any(map(str.isdigit, names)))
    )
