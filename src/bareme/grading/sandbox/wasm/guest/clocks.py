"""Clocks that count computing as a native Python would, so that a time limit means the same."""

import time

import wit_world

from bareme.grading.sandbox.wasm.interface import SLOWDOWN

_real_sleep, _real_monotonic, _real_time = time.sleep, time.monotonic, time.time
_SECONDS_BETWEEN_READINGS = 0.002


class Clocks:
    """The functions of `time`, as methods: a class may keep one, and must not bind it."""

    def __init__(self) -> None:
        self._is_running = False
        self._started = self._epoch = self._slept = 0.0
        self._cpu_at_start = self._cpu = self._read_at = 0.0

    def install(self) -> None:
        """Puts them in `time`. Call it before any module takes one from there."""
        clocks = dict.fromkeys(("monotonic", "perf_counter"), (self.monotonic, self.monotonic_ns))
        clocks["time"] = self.time, self.time_ns
        clocks["process_time"] = clocks["thread_time"] = self.process_time, self.process_time_ns
        for name, (seconds, nanoseconds) in clocks.items():
            setattr(time, name, seconds)
            setattr(time, f"{name}_ns", nanoseconds)
        time.sleep = self.sleep  # type: ignore[assignment]

    def start(self) -> None:
        self._started = self._read_at = _real_monotonic()
        self._epoch, self._cpu_at_start = _real_time(), wit_world.cpu_seconds()
        self._is_running = True

    def sleep(self, seconds: float) -> None:
        _real_sleep(seconds)
        self._slept += seconds

    def monotonic(self) -> float:
        return (_real_monotonic() - self._started - self._slept) / SLOWDOWN + self._slept

    def time(self) -> float:
        return self._epoch + self.monotonic()

    def process_time(self) -> float:
        """CPU time, which only the machine knows. It is slow to ask, so a reading lasts a while."""
        now = _real_monotonic()
        if self._is_running and now > self._read_at + _SECONDS_BETWEEN_READINGS:
            self._cpu, self._read_at = wit_world.cpu_seconds() - self._cpu_at_start, now
        return self._cpu / SLOWDOWN

    def monotonic_ns(self) -> int:
        return int(self.monotonic() * 1e9)

    def time_ns(self) -> int:
        return int(self.time() * 1e9)

    def process_time_ns(self) -> int:
        return int(self.process_time() * 1e9)
