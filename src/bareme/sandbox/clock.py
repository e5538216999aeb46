"""Time limits. They count CPU time, so that a busy machine does not change a mark."""

from dataclasses import dataclass, field
from time import perf_counter
from typing import NamedTuple

from bareme.definition import Limits
from bareme.sandbox.process import TICK, Process
from bareme.sandbox.stop import Cause, Stop

_SHORT_SHARE = 1 / 16
_SYSTEM_FACTOR = 4
_WALL_FACTOR = 20
_SHORT_WAIT = 0.2
_MANY_TIMEOUTS = 3


class Budget(NamedTuple):
    """`short` is for one call to a function that has already used up a whole `cpu`, and
    `shortest` for one that is hopeless."""

    cpu: float
    short: float
    shortest: float
    wait: float
    memory: int

    @classmethod
    def of(cls, limits: Limits, reference_total: float = 0, reference_call: float = 0) -> "Budget":
        cpu = max(limits.cpu_seconds, limits.slowdown * reference_total)
        shortest = limits.cpu_seconds * _SHORT_SHARE
        short = max(shortest, limits.slowdown * reference_call)
        shortest = max(shortest, 2 * reference_call)
        return cls(cpu, short, shortest, limits.wait_seconds, limits.memory_mb << 20)


@dataclass
class History:
    """How a submission's functions have fared so far, by name."""

    stuck: dict[str, Cause] = field(default_factory=dict)
    returned: set[str] = field(default_factory=set)
    timeouts: int = 0

    def is_hopeless(self, function: str) -> bool:
        """It has never once ended, in a submission that keeps running out of time."""
        return function not in self.returned and self.timeouts >= _MANY_TIMEOUTS


class Clock:
    """Looks at the process only once it has been waited for a while: most calls take no look."""

    def __init__(self, process: Process, budget: Budget) -> None:
        self.process, self.budget = process, budget
        self.waited = self._idle = self._allowance = self._last_total = 0.0
        self._next_look = TICK
        self._start: tuple[float, float] | None = None
        self._call_start: float | None = None
        self._suspected: Cause | None = None
        self._short = budget.short

    def start_call(self, history: History, function: str) -> None:
        self._suspected, self._call_start, self._idle = history.stuck.get(function), None, 0.0
        self._short = self.budget.shortest if history.is_hopeless(function) else self.budget.short

    def allow(self, seconds: float) -> None:
        """Give back time that our own machinery costs the student, up to one more budget."""
        if self._allowance < self.budget.cpu:
            self._allowance += seconds
            if self._call_start is not None:
                self._call_start += seconds

    def next_message(self) -> bytes:
        while True:
            before = perf_counter()
            message = self.process.receive()
            waited = min(perf_counter() - before, 0.25)  # more means that we were not running
            self.waited += waited
            if self.waited >= self._next_look:
                self._next_look = self.waited + TICK
                self._look(waited)
            if message is not None:
                return message

    def _look(self, waited: float) -> None:
        user, system, memory = self.process.usage()
        budget = self.budget
        self._idle = self._idle + waited if user + system == self._last_total else 0.0
        self._last_total = user + system
        self._start = self._start or (user, system)
        self._call_start = user if self._call_start is None else self._call_start
        if memory > budget.memory:
            raise Stop("memory")
        # System time is counted loosely, so that a hog meets the memory limit before this one.
        used = max(user - self._start[0], (system - self._start[1]) / _SYSTEM_FACTOR)
        if used > budget.cpu + self._allowance:
            raise Stop("cpu")
        if self._suspected == "cpu" and user - self._call_start > self._short:
            raise Stop("cpu")
        if self._suspected in ("sleep", "wait") and self._idle > _SHORT_WAIT:
            raise Stop(self._suspected)
        if (
            self._idle > budget.wait + 0.5
            or self.waited > _WALL_FACTOR * budget.cpu + 10 * budget.wait
        ):
            raise Stop("wait")
