"""What code needed, and did not find only because it ran in WebAssembly.

A lack is a module, a member of one of `SYSTEM_MODULES`, or one of `ABILITIES`.
"""

from collections.abc import Iterator
from contextlib import contextmanager

ABILITIES = "<threads>", "<depth>", "<sizes>", "<syntax>", "<system call>", "<sqlite>"
THREADS, DEPTH, SIZES, SYNTAX, SYSTEM_CALL, SQLITE = ABILITIES
SYSTEM_MODULES = ("hashlib", "os", "select", "signal", "socket", "time")

_records: list[set[str]] = []


@contextmanager
def recorded() -> Iterator[set[str]]:
    """Collect the lacks that any process of this worker meets while the block runs."""
    _records.append(set())
    try:
        yield _records[-1]
    finally:
        _records.pop()


def note(name: str) -> None:
    for record in _records:
        record.add(name)
