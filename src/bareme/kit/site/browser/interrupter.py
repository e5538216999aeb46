"""Ending a student's code from inside, since the browser has no process to kill."""

import contextlib
import signal
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any, NoReturn

from bareme.kit.site.browser.snapshot import INSTALLED
from bareme.kit.site.browser.worker import WebWorker

_TOOL = 4  # an id of sys.monitoring that Python reserves for nobody


class Interrupted(KeyboardInterrupt):
    """Of all exceptions, the one that pytest, unittest, doctest and Hypothesis let through."""


class Interrupter:
    """Runs code that `look`, called at each tick, or the code's own helpers may `end`."""

    def __init__(self, worker: WebWorker, look: Callable[[], None] | None = None) -> None:
        self._worker, self._look = worker, look
        self.has_ended = self._is_paused = False

    def run(self, action: Callable[[], Any]) -> Any:
        """The action's result, or None if it was ended."""
        self.has_ended = False
        if self._look:
            signal.signal(signal.SIGALRM, self._tick)
            self._worker.tick(True)
        try:
            result = action()
        except BaseException:
            if not self.has_ended:
                raise
        finally:
            self._worker.tick(False)
            signal.signal(signal.SIGALRM, signal.SIG_IGN)
            if self.has_ended:
                _fail_every_line(False)
        return None if self.has_ended else result

    def end(self) -> NoReturn:
        """Ends the action. From now on each line of the student's raises, so that no `except` can
        carry on."""
        if not self.has_ended:
            self.has_ended = True
            _fail_every_line(True)
        raise Interrupted

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Goes around code that must not be cut in the middle."""
        was_paused, self._is_paused = self._is_paused, True
        try:
            yield
        finally:
            self._is_paused = was_paused

    def _tick(self, number: int, frame: FrameType | None) -> None:
        is_in_action = frame is not None and frame.f_code is not Interrupter.run.__code__
        if self._look and is_in_action and not (self.has_ended or self._is_paused):
            with self.paused():
                self._look()


def _fail_every_line(is_on: bool) -> None:
    if sys.version_info >= (3, 12):
        events = sys.monitoring.events
        if sys.monitoring.get_tool(_TOOL) is None:
            sys.monitoring.use_tool_id(_TOOL, "bareme")
            sys.monitoring.register_callback(_TOOL, events.LINE, _fail)
            sys.monitoring.register_callback(_TOOL, events.JUMP, _fail)
        sys.monitoring.set_events(_TOOL, events.LINE | events.JUMP if is_on else 0)


def _fail(code: CodeType, *place: int) -> None:
    """Raises in the student's code. Libraries go on, so that they can clean up."""
    if not code.co_filename.startswith((INSTALLED, "<frozen ")):
        raise Interrupted
