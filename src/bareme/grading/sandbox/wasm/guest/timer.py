"""`signal.setitimer` for CPU time, with which a closer look tells which call never ends.

Nothing can interrupt WebAssembly, so the code of the working folder looks at the clock as it loops
and calls. That makes it about twice as slow, which is why the runs that give marks have no timer.
"""

import signal
import sys
import time
from types import CodeType
from typing import Any

from bareme.grading.sandbox.wasm.interface import WORK

_monitoring: Any = vars(sys)["monitoring"]
_TOOL = 4
_EVENTS = _monitoring.events.JUMP, _monitoring.events.PY_START
_ITIMER_VIRTUAL = 1
_HASTE = 16
"""A closer look is short, and must see what takes a native first run many ticks."""
_monotonic = time.monotonic


class Timer:
    def __init__(self) -> None:
        self._interval = self._due = 0.0

    def install(self) -> None:
        _monitoring.use_tool_id(_TOOL, "bareme's timer")
        for event in _EVENTS:
            _monitoring.register_callback(_TOOL, event, self._step)
        vars(signal).update(setitimer=self._set, ITIMER_VIRTUAL=_ITIMER_VIRTUAL)

    def _set(self, _timer: int, seconds: float, interval: float = 0.0) -> None:
        self._interval, self._due = interval / _HASTE, _monotonic() + seconds / _HASTE
        _monitoring.set_events(_TOOL, sum(_EVENTS) if seconds else 0)

    def _step(self, code: CodeType, *_offsets: int) -> Any:
        name = code.co_filename  # that of a student's file is relative
        if name[:1] == "/" and not name.startswith(WORK):
            return _monitoring.DISABLE
        if (now := _monotonic()) > self._due:
            self._due = now + self._interval
            handler = signal.getsignal(signal.SIGVTALRM)
            if callable(handler):
                handler(signal.SIGVTALRM, sys._getframe(1))
        return None
