"""Interrupts a test that hangs in the teacher's own code."""

import ctypes
import signal
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, NoReturn

_CPU_SECONDS, _WALL_SECONDS = 10.0, 30.0
_PER_SECOND_WAITED = 5
"""A test that talks a lot with the student's code also works a lot; their limit ends that."""


class GraderHangs(BaseException):
    pass


def _raise(*_: Any) -> NoReturn:
    raise GraderHangs


class Watchdog:
    def __init__(self) -> None:
        self._watched: tuple[float, float, float, Callable[[], float]] | None = None
        self._thread = threading.current_thread()
        self._uses_signal = sys.platform != "win32" and self._thread is threading.main_thread()
        if sys.platform != "win32" and self._uses_signal:
            signal.signal(signal.SIGUSR1, _raise)  # unlike the other way, it also ends a sleep
        threading.Thread(target=self._patrol, daemon=True).start()

    def watch(self, allowance: float, waited: Callable[[], float]) -> None:
        self._watched = time.process_time(), time.monotonic(), allowance, waited

    def rest(self) -> None:
        self._watched = None

    def _patrol(self, sleep: Callable[[float], None] = time.sleep) -> None:
        cpu_now, now = time.process_time, time.monotonic  # a test may patch the module
        while True:
            sleep(0.5)
            if watched := self._watched:
                cpu, wall, allowance, waited = watched
                allowance += _PER_SECOND_WAITED * waited()
                if (
                    cpu_now() - cpu > _CPU_SECONDS + allowance
                    or now() - wall > _WALL_SECONDS + allowance
                ):
                    self._interrupt()

    def _interrupt(self) -> None:
        assert self._thread.ident
        if sys.platform != "win32" and self._uses_signal:
            signal.pthread_kill(self._thread.ident, signal.SIGUSR1)
        else:
            thread = ctypes.c_ulong(self._thread.ident)
            ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(GraderHangs))
