"""Following the reference line by line, to see what a call reaches and to end one that is too long.

The limit is in steps rather than in seconds, so that every machine derives the same checks.
"""

import contextlib
import sys
import types
from collections.abc import Container, Iterator
from typing import Any

MOST_STEPS = 30_000

SCRIPT = "<derived>"
"""The file name of code that Bareme wrote. It uses up steps, but its lines are not noted."""


class TooLong(BaseException):
    pass


class Stepper:
    """Counts the steps that the `files` take, and raises `TooLong` once there are too many.

    `pairs` are the lines that followed each other, and `last_lines` those on which a function or a
    file ended.
    """

    def __init__(self, files: Container[str], most_steps: int) -> None:
        self._files, self._line = files, 0
        self.steps_left = most_steps
        self.pairs: set[tuple[int, int]] = set()
        self.last_lines: set[int] = set()

    @contextlib.contextmanager
    def following(self) -> Iterator[None]:
        sys.settrace(self._on_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def _on_call(self, frame: types.FrameType, _event: str, _argument: Any) -> Any:
        file = frame.f_code.co_filename
        return self._on_step if file == SCRIPT or file in self._files else None

    def _on_step(self, frame: types.FrameType, event: str, _argument: Any) -> Any:
        self.steps_left -= 1
        # At the start of a handler, this also gets out of a bare `except`.
        if event == "line" and self.steps_left < 0:
            raise TooLong
        if event == "line" and frame.f_code.co_filename != SCRIPT:
            self.pairs.add((self._line, frame.f_lineno))
            self._line = frame.f_lineno
        elif event == "return":
            self.last_lines.add(self._line)
        return self._on_step


def in_short(error: BaseException) -> str:
    """How a run of the reference failed, for the teacher."""
    return f"{type(error).__name__}: {error}"[:200].removesuffix(": ")
