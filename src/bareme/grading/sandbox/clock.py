"""The limits of a check. Time is CPU time, so that a busy machine does not change a mark."""

from collections.abc import Callable
from time import perf_counter
from typing import NamedTuple

from bareme.grading.sandbox.process import TICK, Process
from bareme.model.definition import Limits
from bareme.protocol.stop import Stop

_SYSTEM_FACTOR = 4
_WALL_FACTOR = 20
_LOOKS_BETWEEN_WEIGHINGS = 3
MAX_PROGRAMS = 32
REFERENCE_PATIENCE = 30
"""Multiplies the time limit for the teacher's own code, from which the students' is worked out."""


class Budget(NamedTuple):
    cpu: float
    wait: float
    memory: int

    @classmethod
    def of(cls, limits: Limits, reference_seconds: float = 0) -> "Budget":
        cpu = max(limits.cpu_seconds, limits.slowdown * reference_seconds)
        return cls(cpu, limits.wait_seconds, limits.memory_mb << 20)


class Clock:
    """Holds a process to its budget. It only looks once it has waited a while, so most calls take
    no look."""

    def __init__(self, process: Process, budget: Budget, is_overfull: Callable[[], bool]) -> None:
        self.process, self.budget, self._is_overfull = process, budget, is_overfull
        self.waited = self._idle = self._allowance = self._last_total = 0.0
        self._next_look, self._looks = TICK, 0
        self._start: tuple[float, float] | None = None

    def start_call(self) -> None:
        self._idle = 0.0

    def allow(self, seconds: float) -> None:
        """Give back time that our own machinery costs the student, up to one more budget."""
        if self._allowance < self.budget.cpu:
            self._allowance += seconds

    def next_message(self) -> bytes:
        while True:
            before = perf_counter()
            message = self.process.receive()
            self.spend(perf_counter() - before)
            if message is not None:
                return message

    def spend(self, seconds: float) -> None:
        """Count time spent waiting for the process. Raises if it has gone over a limit."""
        waited = min(seconds, 0.25)  # more means that we were not running
        self.waited += waited
        if self.waited >= self._next_look:
            self._next_look = self.waited + TICK
            self._look(waited)

    def _look(self, waited: float) -> None:
        user, system, memory, programs = self.process.usage()
        budget, slowdown = self.budget, self.process.slowdown
        self._looks += 1
        self._idle = self._idle + waited if user + system == self._last_total else 0.0
        self._last_total = user + system
        self._start = self._start or (user, system)
        if programs > MAX_PROGRAMS:
            raise Stop("programs")
        if memory > budget.memory:
            raise Stop("memory")
        if self._looks % _LOOKS_BETWEEN_WEIGHINGS == 0 and self._is_overfull():
            raise Stop("disk")
        # System time is counted loosely, so that a hog meets the memory limit before this one.
        used = max(user - self._start[0], (system - self._start[1]) / _SYSTEM_FACTOR)
        if used > (budget.cpu + self._allowance) * slowdown:
            raise Stop("cpu")
        most_wall_seconds = _WALL_FACTOR * budget.cpu * slowdown + 10 * budget.wait
        if self._idle > budget.wait + 0.5 or self.waited > most_wall_seconds:
            raise Stop("wait")

    def weigh_at_the_end(self) -> None:
        """Raise if the check left too much on disk. A very quick one cannot have."""
        if self._looks and self._is_overfull():
            raise Stop("disk")
