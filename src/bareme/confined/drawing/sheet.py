"""A blank sheet, on which a function or a program draws with turtles or with matplotlib."""

import contextlib
import random
import sys
from collections.abc import Callable, Iterator
from typing import Any

from bareme.confined.drawing import plots, turtles
from bareme.protocol.drawing import Drawing, as_text, bounded


class DrawingSheet:
    """What was drawn on it is its `drawing`, at the end. `lent` is what the reference plotted."""

    def __init__(self) -> None:
        self.drawing = Drawing()
        self.lent: list[Drawing] = []


in_use: list[DrawingSheet] = []
_held = contextlib.ExitStack()


@contextlib.contextmanager
def blank_sheet(is_for_a_script: bool = False) -> Iterator[DrawingSheet]:
    """What was drawn before does not count. A function keeps the turtles that its file made.

    with blank_sheet(is_for_a_script=True) as sheet:
        scripts.run(...)
    has_drawn = not sheet.drawing.is_blank
    """
    sheet = DrawingSheet()
    window = turtles.new_window if is_for_a_script else turtles.wiped_window
    with window(), plots.watched() as plotted:
        in_use.append(sheet)
        try:
            yield sheet
        finally:
            in_use.remove(sheet)
            parts = turtles.drawn(), plotted(), *sheet.lent
            marks = tuple(mark for part in parts for mark in part.marks)
            digests = sorted({digest for part in parts for digest in part.digests})
            sheet.drawing = bounded(parts[0]._replace(marks=marks, digests=tuple(digests)))


def seed_chance(seed: int) -> None:
    """Seeds `random` and numpy, without `random.seed`, which the tests may have replaced."""
    random.setstate(random.Random(seed).getstate())
    if generator := sys.modules.get("numpy.random"):
        generator.seed(seed)


def _lay(is_for_a_script: bool) -> None:
    _held.close()  # a limit may have ended the last check with its sheet in place
    _held.enter_context(blank_sheet(is_for_a_script))


def _take() -> str:
    sheet = in_use[-1]
    _held.close()
    return as_text(sheet.drawing)


def put_away() -> None:
    """Forgets every drawing, for a browser, where the next program has the same interpreter."""
    with contextlib.suppress(Exception):
        _held.close()
    turtles.close_window()


ACTIONS: dict[str, Callable[..., Any]] = {
    "lay": _lay,
    "new_turtle": turtles.new_turtle,
    "new_axes": plots.new_axes,
    "seed": seed_chance,
    "take": _take,
}
"""The same in steps, for tests whose student's code may be in another process."""
