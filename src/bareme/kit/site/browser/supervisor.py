"""Measuring a student's code in the browser, and telling the page what it is doing.

The page kills a worker that stays silent, and starts the check again in another. It then names the
step that was under way as fatal, and that step is stopped before it runs.
"""

import contextlib
import signal
import statistics
import sys
from collections.abc import Iterator, Mapping
from time import perf_counter, sleep
from typing import Any

from bareme.kit.site.browser.worker import Worker, post
from bareme.model.definition import Limits
from bareme.protocol.stop import Cause, Stop

_TURNS, _NATIVE_SECONDS = 50_000, 0.002
"""A loop, and the time that it takes in a usual computer's own Python."""
_LEAST_SLOWNESS, _MOST_SLOWNESS = 3.0, 30.0
_LEAST_PATIENCE = 5.0
_LARGE_MEMORY = 400 << 20
_REPORT_SECONDS = 0.2
_NAP_SECONDS = 0.002


class Supervisor:
    """`absent` are the exercise's libraries that the site lacks."""

    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.absent: list[str] = []
        self._fatal: Mapping[str, Cause] = {}
        self._slowness, self._patience = _LEAST_SLOWNESS, _LEAST_PATIENCE
        self._context = self._check = self._step = ""
        self._last_tick = self._last_report = self._used = 0.0
        self._memory_at_first = self._memory_at_step = 0
        self._is_sleeping = False

    def begin(self, limits: Limits, absent: list[str], fatal: Mapping[str, Cause]) -> None:
        """Before the student's work is graded."""
        self.absent, self._fatal = absent, fatal
        self._slowness = _slowness()
        allowed = self._slowness * limits.cpu_seconds
        self._patience = max(_LEAST_PATIENCE, allowed, limits.wait_seconds + 1)
        self._memory_at_first = self.worker.memory()

    def has_grown_large(self) -> bool:
        """A worker never gives memory back."""
        return self.worker.memory() > _LARGE_MEMORY

    def start(self, context: str) -> None:
        """`context` tells this run of the checks from others, such as one with lent functions."""
        self._context, self._check = context, ""
        self._last_tick = perf_counter()

    def rest(self) -> None:
        self._step = ""
        signal.signal(signal.SIGVTALRM, signal.SIG_IGN)  # that runner is gone
        post(self.worker, "alive", step=None, patience=None)

    def follow(self, notice: str, values: list[Any], running: Mapping[str, int]) -> None:
        """`running` has the top-level statement of each file that is being loaded."""
        if notice in ("collecting", "started", "collected", "ended"):
            self._check = repr(values[0]) if notice in ("collecting", "started") else ""
        step = f"{self._context} {list(running.items())[-1] if running else self._check}"
        if step != self._step:
            self._step, self._memory_at_step = step, self.worker.memory()
            if step in self._fatal:
                raise Stop(self._fatal[step])
            self._report()

    def tick(self) -> float:
        """Gives the seconds since the last one."""
        now = perf_counter()
        elapsed, self._last_tick = now - self._last_tick, now
        if not self._is_sleeping:
            self._used += elapsed / self._slowness
        if now - self._last_report > _REPORT_SECONDS:
            self._report()
            _have_runner_say_what_is_busy()
        return elapsed if self._is_sleeping else elapsed / self._slowness

    def seconds_used(self) -> float:
        """As on a usual computer. A browser gives no CPU time, so it is from the time elapsed."""
        return self._used

    def memory_used(self) -> int:
        """Nothing until this step makes it grow: an earlier one may have taken the rest."""
        memory = self.worker.memory()
        return memory - self._memory_at_first if memory > self._memory_at_step else 0

    @contextlib.contextmanager
    def sleeping(self) -> Iterator[None]:
        self.tick()
        self._is_sleeping = True
        try:
            yield
        finally:
            self._is_sleeping, self._last_tick = False, perf_counter()

    def sleep(self, seconds: float) -> None:
        """In naps, since no tick comes during one."""
        end = perf_counter() + seconds
        with self.sleeping():
            while perf_counter() < end:
                sleep(_NAP_SECONDS)
                signal.raise_signal(signal.SIGALRM)

    def _report(self) -> None:
        self._last_report = perf_counter()
        post(self.worker, "alive", step=self._step, patience=self._patience)


def _have_runner_say_what_is_busy() -> None:
    """As a timer does in a real process, so that feedback can name the call that never ends."""
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        frame = frame.f_back
    if callable(handler := signal.getsignal(signal.SIGVTALRM)):
        handler(signal.SIGVTALRM, frame)


def _slowness() -> float:
    """How many times longer code takes here, with a margin."""
    times = []
    for _round in range(3):
        started, total = perf_counter(), 0
        for number in range(_TURNS):
            total += number % 7
        times.append(perf_counter() - started)
    measured = 1.5 * statistics.median(times) / _NATIVE_SECONDS
    return min(max(measured, _LEAST_SLOWNESS), _MOST_SLOWNESS)
