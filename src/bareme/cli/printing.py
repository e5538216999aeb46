"""What commands print, in lines that suit a terminal and a log alike."""

import textwrap
import threading
import time
from typing import Any, Self

import click

from bareme.support.text import printable

_QUIET_SECONDS = 4


def say(text: str, indent: int = 0, **style: Any) -> None:
    """Prints a text that may quote a file, in a style of `click.secho`."""
    click.secho(textwrap.indent(printable(text), " " * indent), **style)


class ProgressLines:
    """While its `with` block lasts, it tells every few seconds what is under way. A quick job
    prints nothing. Start the workers first: they are only forked while there is no thread."""

    def __init__(self) -> None:
        self._line, self._start = "", time.monotonic()
        self._ended = threading.Event()
        self._teller = threading.Thread(target=self._tell, daemon=True)

    def __enter__(self) -> Self:
        self._teller.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._ended.set()
        self._teller.join()

    def __call__(self, what: str, done: int = 0, total: int = 1) -> None:
        self._line = f"{what} ({done + 1}/{total})" if total > 1 else what

    def _tell(self) -> None:
        while not self._ended.wait(_QUIET_SECONDS):
            seconds = round(time.monotonic() - self._start)
            say(f"… {self._line}, {seconds} s", err=True, dim=True)
