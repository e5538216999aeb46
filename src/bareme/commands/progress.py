"""Telling how far a long job has come, in lines that suit a terminal and a log alike."""

import time

import click

from bareme.support.text import printable

_QUIET_SECONDS = 3


class ProgressLines:
    """A quick job prints nothing."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def __call__(self, what: str, done: int, total: int) -> None:
        if time.monotonic() - self._last > _QUIET_SECONDS:
            self._last = time.monotonic()
            click.secho(printable(f"… {what} ({done + 1}/{total})"), err=True, dim=True)
