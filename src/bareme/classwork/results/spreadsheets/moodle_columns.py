"""Moodle's grading worksheet in a language whose headings we do not know.

Moodle always writes the same columns in the same order: identifier, [name, other details], status,
[group], [marker], grade, maximum grade, whether the grade can change, dates, [feedback].
"""

import re
from dataclasses import replace
from itertools import islice

from bareme.classwork.results.spreadsheets.cells import key, read_number
from bareme.classwork.results.spreadsheets.sheet import Spreadsheet

IDENTIFIER = re.compile(r"([^\W\d_]\D{2,40}?)\W*(\d{1,12})")
"""The word for a participant, then their number."""

_FEWEST_COLUMNS = 6
_HEADER_WITHIN = 50
_DATE = re.compile(r"-|.*\d[:.h] ?\d\d.*")

Column = list[str]


def by_position(sheet: Spreadsheet) -> Spreadsheet | None:
    """The sheet with its columns known by what they hold, if its rows are Moodle's participants.
    It has no "grade" column when the grades are not points."""
    for start, header in enumerate(islice(sheet.rows, _HEADER_WITHIN), 1):
        headed = [index for index, cell in enumerate(header) if cell.strip()]
        if len(headed) >= _FEWEST_COLUMNS:
            return _with_header(replace(sheet, start=start, columns={}), headed)
    return None


def _with_header(sheet: Spreadsheet, headed: list[int]) -> Spreadsheet | None:
    rows = [row + [""] * len(sheet.header) for _number, row in sheet.records()]
    columns = [[row[index].strip() for row in rows] for index in headed]
    people = [
        position
        for position, index in enumerate(headed)
        if _are_people(columns[position]) and not IDENTIFIER.fullmatch(sheet.header[index])
    ]
    if not people:
        return None
    # In another order than Moodle's, no other column can be trusted.
    roles = _roles(columns) if people[0] == 0 else {"identifier": people[0]}
    sheet.columns = {role: headed[position] for role, position in roles.items()}
    return sheet


def _are_people(identifiers: Column) -> bool:
    matches = [IDENTIFIER.fullmatch(cell) for cell in identifiers]
    words = {key(match[1]) for match in matches if match}
    return all(matches) and len(words) == 1 and len(set(identifiers)) == len(identifiers)


def _roles(columns: list[Column]) -> dict[str, int]:
    roles = {"identifier": 0}
    grades = [i for i in range(2, len(columns) - 2) if _are_grade_columns(*columns[i : i + 3])]
    grade = grades[0] if len(grades) == 1 else None
    if grade != 2 and len(set(columns[1])) * 2 > len(columns[1]):  # blind marking has no names
        roles["full"] = 1
    if grade:
        roles |= {"grade": grade, "maximum": grade + 1}
        if not all(map(_DATE.fullmatch, columns[-1])) and all(map(_DATE.fullmatch, columns[-2])):
            roles["feedback"] = len(columns) - 1
    return roles


def _are_grade_columns(grades: Column, maxima: Column, can_change: Column) -> bool:
    return (
        all(not cell or read_number(cell) is not None for cell in grades)
        and len(set(maxima)) == 1
        and (read_number(maxima[0]) or 0) > 0
        and all(cell and read_number(cell) is None for cell in can_change)
    )
