"""A keyboard with prepared answers, and a screen that remembers when each one was read."""

import builtins
import contextlib
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bareme.check_runtime.patching import replaced
from bareme.check_runtime.streams import Descriptors, Display, Keyboard, flush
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
    """Types the answers at a program, and keeps its dialogue.

    `unanswered` counts the questions that came after the last answer. `on_runaway` ends a program
    that catches every error and asks again. A program that `reads_on` printed something after the
    last answer, and still read `sys.stdin` to its end.
    """

    def __init__(self, answers: Sequence[Typed], on_runaway: Callable[[], object]) -> None:
        self._answers, self._on_runaway = answers, on_runaway
        self._asked: list[Turn] = []
        self._screen: list[str] = []
        self._room = _MOST_CHARACTERS
        self._unread = ""  # the rest of the last answer
        self._may_read_the_end = None not in answers
        self.unanswered = 0
        self.reads_on = False

    @contextlib.contextmanager
    def connected(self, with_descriptors: bool = True) -> Iterator[None]:
        """Takes the place of `input` and of the standard streams.

        The second run goes without descriptors: it shares patches of built-ins with the student's
        process, where our `open` would read the files of the tests.
        """
        keyboard, display = Keyboard(self._read), Display(1, self._show, at_once=True)
        descriptors = Descriptors(keyboard, display).connected()
        with (
            replaced(builtins, "input", lambda prompt="": self.ask(str(prompt))),
            replaced(sys, "stdin", keyboard),
            replaced(sys, "stdout", display),
            descriptors if with_descriptors else contextlib.nullcontext(),
        ):
            yield
            flush(sys.stdout)

    def _read(self, how: str, size: int) -> str:
        if how == "readline":
            return self._read_in_a_line(size)
        text = ""
        while piece := self._read_in_a_line(size - len(text)):
            text += piece
        return text

    def _read_in_a_line(self, size: int) -> str:
        line = self._unread or (self._next_line() if size else "")
        self._unread = "" if size < 0 else line[size:]
        return line[:size] if self._unread else line

    def _next_line(self) -> str:
        """Types a line. Meeting the end once, as `sys.stdin.read()` must, is not a question."""
        flush(sys.stdout)
        if self._may_read_the_end and len(self._asked) == len(self._answers):
            self._may_read_the_end = False
            self.reads_on = bool("".join(self._screen).strip())
            return ""
        try:
            return self.ask("") + "\n"
        except EOFError:
            return ""

    def ask(self, prompt: str) -> str:
        if not self.unanswered:
            flush(sys.stdout)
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

    def _show(self, text: str) -> None:
        if self.unanswered > 1:  # from inside its `except`, this ends a loop that asks again
            raise EOFError("EOF when reading a line")
        self._room -= len(text)
        if self._room < 0:
            raise Stop("output")
        self._screen.append(text)

    def _note_question(self, prompt: str, typed: Typed) -> None:
        """Ends the turn. What was printed on the question's line is part of its prompt."""
        *lines, unfinished = "".join(self._screen).split("\n")
        self._asked.append(Turn(tuple(lines), unfinished + prompt, typed))
        self._screen.clear()

    def turns(self, without_the_last_question: bool = False) -> list[Turn]:
        """The dialogue so far. Its last question may be left out, if it was only a pause."""
        last = "".join(self._screen).removesuffix("\n")
        asked, lines = list(self._asked), tuple(last.split("\n")) if last else ()
        if without_the_last_question:
            lines = asked.pop().printed + lines
        return [*asked, Turn(lines)]
