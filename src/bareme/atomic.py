"""Writing files so that a reader, or a crash, never meets half of one."""

import os
from pathlib import Path

PARTIAL_SUFFIX = ".bareme-partial"


def write(path: Path, data: bytes) -> None:
    partial = path.with_name(f".{os.getpid()}{PARTIAL_SUFFIX}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
