"""A keyboard with prepared answers, and a screen that remembers when each one was read."""

import builtins
import contextlib
import io
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bareme.protocol.stop import Stop

_MOST_CHARACTERS = 100_000
_MOST_UNANSWERED = 100

Typed = str | None
"""One answer. None is the end of the input, as Ctrl+D gives it."""


class Turn(NamedTuple):
    """The whole lines that were `printed`, then a question. The last turn has no question."""

    printed: tuple[str, ...]
    prompt: str = ""
    typed: Typed = None


class Terminal:
    """`unanswered` counts the questions that came after the last answer. `on_runaway` ends a
    program that catches every error and asks again."""

    def __init__(self, answers: Sequence[Typed], on_runaway: Callable[[], object]) -> None:
        self._answers, self._on_runaway = answers, on_runaway
        self._asked: list[Turn] = []
        self._screen: list[str] = []
        self._room = _MOST_CHARACTERS
        self.unanswered = 0

    @contextlib.contextmanager
    def connected(self) -> Iterator[None]:
        saved = builtins.input, sys.stdin, sys.stdout
        streams = _Keyboard(self), _Screen(self)
        builtins.input, (sys.stdin, sys.stdout) = lambda prompt="": self.ask(str(prompt)), streams
        try:
            yield
        finally:
            builtins.input, sys.stdin, sys.stdout = saved

    def ask(self, prompt: str) -> str:
        rank = len(self._asked)
        if rank and self._asked[-1].typed is None and not self.unanswered:
            raise EOFError("EOF when reading a line")  # the input has ended, and stays so
        if rank < len(self._answers):
            self._note_question(prompt, self._answers[rank])
        else:
            if not self.unanswered:
                self._note_question(prompt, None)
            self.unanswered += 1
        if self.unanswered > _MOST_UNANSWERED:
            self._on_runaway()
        typed = self._asked[-1].typed
        if typed is None:
            raise EOFError("EOF when reading a line")
        return typed

    def show(self, text: str) -> None:
        if self.unanswered > 1:  # from inside its `except`, this ends a loop that asks again
            raise EOFError("EOF when reading a line")
        self._room -= len(text)
        if self._room < 0:
            raise Stop("output")
        self._screen.append(text)

    def _note_question(self, prompt: str, typed: Typed) -> None:
        """What was printed on the same line is part of the prompt."""
        *lines, unfinished = "".join(self._screen).split("\n")
        self._asked.append(Turn(tuple(lines), unfinished + prompt, typed))
        self._screen.clear()

    def turns(self, without_the_last_question: bool = False) -> list[Turn]:
        """A pause at the end is no part of a dialogue."""
        last = "".join(self._screen).removesuffix("\n")
        asked, lines = list(self._asked), tuple(last.split("\n")) if last else ()
        if without_the_last_question:
            lines = asked.pop().printed + lines
        return [*asked, Turn(lines)]


class _Keyboard(io.TextIOBase):
    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        try:
            return self._terminal.ask("") + "\n"
        except EOFError:
            return ""

    def read(self, size: int | None = -1) -> str:
        return "".join(iter(self.readline, ""))


class _Screen(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, terminal: Terminal) -> None:
        self._terminal = terminal

    def write(self, text: str) -> int:
        if not isinstance(text, str):
            raise TypeError(f"write() argument must be str, not {type(text).__name__}")
        self._terminal.show(text)
        return len(text)

    def reconfigure(self, **_settings: object) -> None:
        """Programs written on Windows often set the encoding."""
