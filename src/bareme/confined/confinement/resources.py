"""The limits that a process can set on itself."""

import os
import sys
from typing import Any

if sys.platform != "win32" and sys.platform != "emscripten" and sys.platform != "wasi":
    import resource

_MAX_OPEN_FILES = 256
_inherited_bytes = 0


def note_inherited_memory() -> None:
    """Notes what the loaded libraries take, which is not charged to the student."""
    global _inherited_bytes
    if sys.platform != "linux":  # elsewhere, the worker measures it
        return
    try:
        with open("/proc/self/statm", encoding="ascii") as sizes:
            _inherited_bytes = int(sizes.read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
    except OSError:
        pass


def limit(memory_bytes: int, file_bytes: int) -> bool:
    """Limits memory, file size and open files. Says whether the system now limits memory."""
    if sys.platform == "wasi":  # its machine has set them
        return True
    if sys.platform == "win32" or sys.platform == "emscripten":
        return False
    # One byte, where zero would still let Linux hand the dump to a crash reporter.
    no_dump = 1 if resource.getrlimit(resource.RLIMIT_CORE)[1] else 0
    resource.setrlimit(resource.RLIMIT_CORE, (no_dump, no_dump))
    resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes))
    total = _inherited_bytes + memory_bytes
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (_MAX_OPEN_FILES, _MAX_OPEN_FILES))
        resource.setrlimit(resource.RLIMIT_AS, (total, total))
    except (ValueError, OSError):  # macOS
        return False
    return sys.platform == "linux"


def ignore_file_attributes(writable: list[str]) -> None:
    """Lets a change of mode or dates seem to succeed, where the process may write.

    The kernel cannot allow it for some files only, so it allows none. `shutil.copy` and
    `Path.touch` do it in passing, and must go on.
    """
    if sys.platform != "linux":
        return

    def lenient(name: str) -> None:
        real = getattr(os, name)

        def change(path: Any, *arguments: Any, **keywords: Any) -> None:
            try:
                real(path, *arguments, **keywords)
            except PermissionError:
                if not isinstance(path, int) and not _is_in(writable, path):
                    raise
                os.stat(path)  # a file that does not exist is still an error

        setattr(os, name, change)
        os.supports_follow_symlinks.add(change)

    for name in ("chmod", "utime"):
        lenient(name)
    os.listxattr = lambda *arguments, **keywords: []


def _is_in(folders: list[str], path: Any) -> bool:
    return os.path.realpath(os.fsdecode(path)).startswith(tuple(folders))
