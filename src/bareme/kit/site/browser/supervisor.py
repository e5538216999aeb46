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

from bareme.kit.site.browser.worker import WebWorker, post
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
    """Keeps the time and the memory of a check. `absent` are the exercise's libraries that the site
    lacks."""

    def __init__(self, worker: WebWorker) -> None:
        self.worker = worker
        self.absent: list[str] = []
        self._fatal: Mapping[str, Cause] = {}
        self._slowness, self._patience = _LEAST_SLOWNESS, _LEAST_PATIENCE
        self._context = self._check = self._step = ""
        self._last_tick = self._last_report = self._used = 0.0
        self._memory_at_first = self._memory_at_step = 0
        self._is_sleeping = False

    def begin(self, limits: Limits, absent: list[str], fatal: Mapping[str, Cause]) -> None:
        """Gets ready to grade the student's work."""
        self.absent, self._fatal = absent, fatal
        self._slowness = _slowness()
        allowed = self._slowness * limits.cpu_seconds
        self._patience = max(_LEAST_PATIENCE, allowed, limits.wait_seconds + 1)
        self._memory_at_first = self.worker.memory()

    def has_grown_large(self) -> bool:
        """Whether the page should replace this worker, which never gives memory back."""
        return self.worker.memory() > _LARGE_MEMORY

    def start(self, context: str) -> None:
        """Starts a run of the checks. `context` tells it from others, such as one with lent
        functions."""
        self._context, self._check = context, ""
        self._last_tick = perf_counter()

    def rest(self) -> None:
        self._step = ""
        signal.signal(signal.SIGVTALRM, signal.SIG_IGN)  # that runner is gone
        post(self.worker, "alive", step=None, patience=None)

    def follow(self, notice: str, values: list[Any], running: Mapping[str, int]) -> None:
        """Notes which step is under way, and stops one that was fatal. `running` has the top-level
        statement of each file that is being loaded."""
        if notice in ("collecting", "started", "collected", "ended"):
            self._check = repr(values[0]) if notice in ("collecting", "started") else ""
        step = f"{self._context} {list(running.items())[-1] if running else self._check}"
        if step != self._step:
            self._step, self._memory_at_step = step, self.worker.memory()
            if step in self._fatal:
                raise Stop(self._fatal[step])
            self._report()

    def tick(self) -> float:
        """Counts the seconds since the last tick, and gives them."""
        now = perf_counter()
        elapsed, self._last_tick = now - self._last_tick, now
        if not self._is_sleeping:
            self._used += elapsed / self._slowness
        if now - self._last_report > _REPORT_SECONDS:
            self._report()
            _have_runner_say_what_is_busy()
        return elapsed if self._is_sleeping else elapsed / self._slowness

    def seconds_used(self) -> float:
        """The CPU time as on a usual computer. A browser gives none, so it comes from the time
        elapsed."""
        return self._used

    def memory_used(self) -> int:
        """The growth of memory, which is zero until this step adds to it: an earlier one may have
        taken the rest."""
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
        """Sleeps in naps, since no tick comes during one."""
        end = perf_counter() + seconds
        with self.sleeping():
            while perf_counter() < end:
                sleep(_NAP_SECONDS)
                signal.raise_signal(signal.SIGALRM)

    def _report(self) -> None:
        self._last_report = perf_counter()
        post(self.worker, "alive", step=self._step, patience=self._patience)


def _have_runner_say_what_is_busy() -> None:
    """Calls the runner's handler as a timer does in a real process, so that feedback can name the
    call that never ends."""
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
