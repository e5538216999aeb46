"""The boundaries between the parts of otter's master notebook, however they are written.

Since version 4 each is a raw cell, or a fence in Markdown. Before that, a question was a fence,
then its solution, then the cells that say that they are tests. All come out as raw cells.
"""

import re
from collections.abc import Iterable, Iterator

from bareme.source_text.notebooks import Cell

_BOUNDARY = re.compile(r"(?i)# *(BEGIN|END|ASSIGNMENT) +(QUESTION|SOLUTION|TESTS|PROMPT|CONFIG)\b")
_FENCE = re.compile(r"(?ms)^[ \t]*```otter[ \t]*\n(.*?)^[ \t]*```[ \t]*$")
_IGNORED_CELL = re.compile(r"(?i)\s*##? *ignore")
_IGNORED_LINES = re.compile(
    r"(?m)^[ \t]*# *(?i:BEGIN *IGNORE)(?s:.*?)# END IGNORE[ \t]*$\n?|^.*# IGNORE[ \t]*$\n?"
)
_OLDER_FENCE = re.compile(r"(?ms)^```[^\n]*\n *BEGIN (QUESTION|ASSIGNMENT) *\n(.*?)^```[ \t]*$")
_OLDER_TEST = re.compile(r'(?i)##? *(hidden *)?test|""" *# *BEGIN *TEST *CONFIG')
_OLDER_WRITTEN_SOLUTION = re.compile(r"(?im)^(<strong>|\*\*)solution:?(</strong>|\*\*)")


def boundary(cell: Cell) -> str:
    """The boundary that the cell is, such as "BEGIN TESTS". Empty for any other cell."""
    found = _BOUNDARY.match(cell.source.strip()) if cell.kind != "code" else None
    return f"{found[1]} {found[2]}".upper() if found else ""


def with_boundaries(cells: Iterable[Cell]) -> list[Cell]:
    """The cells with each boundary as a cell of its own, and without what otter is told to
    ignore."""
    kept = [
        cell._replace(source=_IGNORED_LINES.sub("", cell.source))
        for cell in cells
        if not _IGNORED_CELL.match(cell.source)
    ]
    current = [part for cell in kept for part in _unfenced(cell)]
    if "BEGIN QUESTION" in map(boundary, current):
        return current
    return list(_from_older(kept))


def _raw(source: str) -> Cell:
    return Cell(0, "raw", source, {}, [])


def _unfenced(cell: Cell) -> Iterator[Cell]:
    pieces = _FENCE.split(cell.source) if cell.kind == "markdown" else []
    if len(pieces) < 2:
        yield cell
        return
    for rank, piece in enumerate(pieces):
        if piece.strip():
            yield _raw(piece) if rank % 2 else cell._replace(source=piece.strip("\n"))


def _block(name: str, cells: list[Cell]) -> list[Cell]:
    return [_raw(f"# BEGIN {name}"), *cells, _raw(f"# END {name}")] if cells else []


def _from_older(cells: list[Cell]) -> Iterator[Cell]:
    question: list[Cell] = []
    for cell in cells:
        fence = _OLDER_FENCE.search(cell.source) if cell.kind == "markdown" else None
        if fence is None and question:
            question.append(cell)
            continue
        yield from _older_question(question)
        question = []
        if fence is None:
            yield from _outside_a_question(cell)
            continue
        prompt = cell._replace(source=_OLDER_FENCE.sub("", cell.source).strip("\n"))
        if fence[1] == "QUESTION":
            question = [_raw(f"# BEGIN QUESTION\n{fence[2]}"), prompt]
        else:
            yield from (_raw(f"# ASSIGNMENT CONFIG\n{fence[2]}"), prompt)
    yield from _older_question(question)


def _older_question(cells: list[Cell]) -> Iterator[Cell]:
    """Gives boundaries to a question in the older format. The `cells` go from its opening and its
    prompt down to the next question."""
    if not cells:
        return
    tests = [c for c in cells if c.kind == "code" and _OLDER_TEST.match(c.source)]
    answers = [rank for rank, c in enumerate(cells) if c.kind == "code" or _is_written_solution(c)]
    if tests:
        end = cells.index(tests[-1]) + 1
    else:
        end = answers[0] + 1 if answers else len(cells)
        if any(map(_is_written_solution, cells[end : end + 1])):
            end += 1  # the first was a prompt in code
    yield cells[0]
    for cell in cells[1:end]:
        if cell.source.strip() and cell not in tests:
            is_answer = cell.kind == "code" or _is_written_solution(cell)
            yield from _block("SOLUTION", [cell]) if is_answer else [cell]
    yield from _block("TESTS", tests)
    yield _raw("# END QUESTION")
    for cell in cells[end:]:
        yield from _outside_a_question(cell)


def _outside_a_question(cell: Cell) -> list[Cell]:
    return _block("SOLUTION", [cell]) if _is_written_solution(cell) else [cell]


def _is_written_solution(cell: Cell) -> bool:
    return cell.kind == "markdown" and bool(_OLDER_WRITTEN_SOLUTION.search(cell.source))
