"""Finding the tests that look at a clock, and so may fail on a busy machine."""

import re
from collections.abc import Iterable

from bareme.model.exercise import Files
from bareme.model.recording import PlannedCheck
from bareme.source_text.public_tests.needs import Needs, read_modules

_CLOCKS = frozenset(
    """
    alarm default_timer monotonic monotonic_ns now perf_counter perf_counter_ns process_time
    setitimer time time_ns timeit Timer utcnow wait_for
""".split()
)
_IMPORTS_A_CLOCK = re.compile(rb"(import|from)\b.*\b(time|timeit|datetime|signal|asyncio)\b")
_RENAMED = re.compile(rb"(\w+) as (\w+)")
_TIMEOUT = re.compile(rb"\btimeout\b")


def timed_tests(files: Files, checks: Iterable[PlannedCheck]) -> frozenset[str]:
    """The tests that look at a clock, by themselves or through a helper or a fixture."""
    code = b"\n".join(content for name, content in files.items() if name.endswith(".py"))
    signs = _CLOCKS if _IMPORTS_A_CLOCK.search(code) else frozenset()
    signs |= {new.decode() for old, new in _RENAMED.findall(code) if old.decode() in signs}
    if not signs and not _TIMEOUT.search(code):
        return frozenset()
    modules = read_modules(files)[1]

    def is_timed(test: str) -> bool:
        kept = Needs(modules, [test.split("::")]).kept
        return any(name in signs or name == "timeout" for part in kept for name in part.mentions())

    return frozenset(filter(is_timed, {check.test for check in checks}))
