"""Two dialogues in two columns, as a terminal would show them."""

import itertools
import textwrap
from collections.abc import Iterator, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.terminal import Turn
from bareme.check_runtime.dialogues.wording import unmarked
from bareme.protocol.transcript import ENTER
from bareme.support.i18n import _
from bareme.support.text import printable

_WIDEST, _MOST_ROWS, _MOST_WRAPPED = 38, 30, 6


def side_by_side(expected: Sequence[Turn], actual: Sequence[Turn], turn: int, *lines: str) -> str:
    """Lays out both dialogues, and marks the first row of that `turn` with one of the `lines`.

    A long dialogue is cut down to the rows around the mark.
    """
    shown = [Turn(tuple(map(unmarked, t.printed)), unmarked(t.prompt), t.typed) for t in expected]
    rows: list[tuple[str, str]] = []
    wanted, marked = {line.partition(f" {ENTER} ")[0] for line in lines if line}, None
    for rank, pair in enumerate(itertools.zip_longest(shown, actual, fillvalue=Turn(()))):
        left, right = ([tokens.as_seen(line) for line in each.printed] for each in pair)
        questions = [_question(each) for each in pair]
        for sides in ((left, right), questions):
            for row in itertools.zip_longest(sides[0], sides[1], fillvalue=""):
                if marked is None and rank == turn and row[0] != row[1] and wanted & {*row}:
                    marked = len(rows)
                rows.append(row)
    start = max(min((marked or 0) - _MOST_ROWS // 2, len(rows) - _MOST_ROWS), 0)
    headings = _("Expected"), _("Got")
    width = min(max(len(left) for left, _right in (headings, *rows)), _WIDEST)
    table = list(_wrapped(headings, width, "│"))
    if start:
        table.append("…")
    for rank, row in enumerate(rows[start : start + _MOST_ROWS], start):
        table += _wrapped(row, width, "≠" if rank == marked else "│")
    if len(rows) > start + _MOST_ROWS:
        table.append("…")
    return "\n".join(table)


def _question(turn: Turn) -> list[str]:
    """The lines of a prompt, followed by what is typed at it."""
    answer = "" if turn.typed is None else turn.typed + ENTER
    text = turn.prompt + answer
    return [tokens.as_seen(line) for line in text.split("\n")] if text else []


def _wrapped(row: tuple[str, str], width: int, divider: str) -> Iterator[str]:
    left, right = (
        textwrap.wrap(printable(text[:1000]), room, max_lines=_MOST_WRAPPED, placeholder="…")
        for text, room in zip(row, (width, _WIDEST), strict=True)
    )
    for one, other in itertools.zip_longest(left or [""], right, fillvalue=""):
        yield f"{one:{width}} {divider} {other}".rstrip()
