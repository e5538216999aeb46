"""Showing where two values differ, in a fixed-width font."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import Any

from bareme.protocol.showing import show
from bareme.protocol.values import SCALARS
from bareme.support.i18n import _
from bareme.support.text import abridged

_BEFORE, _WIDTH = 30, 64
_MAX_GRID = 12


def compare(expected: Any, actual: Any) -> str:
    if _is_board(expected) and _is_grid(actual):
        return _side_by_side(expected, actual)
    if type(expected) is not type(actual) or not isinstance(expected, str | list | tuple | dict):
        return ""
    if isinstance(expected, dict):
        return _first_key(expected, actual)
    return _one_above_the_other(expected, actual)


def _one_above_the_other(expected: Sequence[Any], actual: Sequence[Any]) -> str:
    """Both values, with a caret under their first difference."""
    skipped = 0
    if len(show(expected)) > 3 * _WIDTH:  # go to the difference, which `show` may not reach
        pairs = enumerate(zip(expected, actual, strict=False))
        same = min(len(expected), len(actual))
        first = next((i for i, (a, b) in pairs if a is not b and show(a) != show(b)), same)
        skipped = max(first - (_BEFORE if isinstance(expected, str) else 2), 0)
    wanted, got = show(expected[skipped:]), show(actual[skipped:])
    if wanted == got:
        return ""
    column = next(i for i, (a, b) in enumerate(zip_longest(wanted, got)) if a != b)
    start = max(column - _BEFORE, 0)
    lead = "…" if start or skipped else ""
    labels = _("expected"), _("got")
    margin = max(map(len, labels)) + 2
    lines = [
        label.ljust(margin) + lead + abridged(text[start:], _WIDTH)
        for label, text in zip(labels, (wanted, got), strict=True)
    ]
    return "\n".join([*lines, " " * (margin + len(lead) + column - start) + "^"])


def _first_key(expected: dict[Any, Any], actual: dict[Any, Any]) -> str:
    for key in (*expected, *actual):
        if type(key) in SCALARS:
            wanted, got = (show(d[key]) if key in d else _("nothing") for d in (expected, actual))
            if wanted != got:
                values = f"{_('expected')} {wanted[:_WIDTH]}, {_('got')} {got[:_WIDTH]}"
                return f"[{show(key)}]  {values}"
    return ""


def _is_grid(value: Any) -> bool:
    return (
        type(value) is list
        and 2 <= len(value) <= _MAX_GRID
        and all(type(row) is list and len(row) <= _MAX_GRID for row in value)
        and all(type(cell) in SCALARS and len(show(cell)) < 9 for row in value for cell in row)
    )


def _is_board(value: Any) -> bool:
    return (
        _is_grid(value)
        and len(value) > 2
        and {len(row) for row in value} == {max(len(value[0]), 2)}
    )


def _side_by_side(expected: list[list[Any]], actual: list[list[Any]]) -> str:
    def name(cell: Any) -> str:
        if cell == "":
            return "."
        return cell if type(cell) is str and cell.isalnum() else show(cell)

    width = max(len(name(cell)) for row in (*expected, *actual) for cell in row)

    def draw(grid: list[list[Any]], other: list[list[Any]], index: int) -> str:
        row, twin = (g[index] if index < len(g) else [] for g in (grid, other))
        cells = []
        for column, cell in enumerate(row):
            same = column < len(twin) and show(twin[column]) == show(cell)
            cells.append((" {} " if same else "[{}]").format(name(cell).ljust(width)))
        return "".join(cells)

    left = max((width + 2) * len(expected[0]), len(_("expected")) + 1) + 4
    lines = [f" {_('expected')}".ljust(left) + f" {_('got')}"]
    for index in range(max(len(expected), len(actual))):
        line = draw(expected, actual, index).ljust(left) + draw(actual, expected, index)
        lines.append(line.rstrip())
    return "\n".join(lines)
