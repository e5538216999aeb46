"""The files that a confined process may use on Linux."""

import ctypes
import os
import struct
import sys
from collections.abc import Iterator

from bareme.confined.confinement.audit import Rights, harmless_paths

_syscall = ctypes.CDLL(None, use_errno=True).syscall

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
_REMOVE, _MAKE_DIR_OR_FILE, _REFER, _TRUNCATE = 3 << 4, 3 << 7, 1 << 13, 1 << 14
_SCOPE_SIGNAL, _VERSION_WITH_SCOPES = 1 << 1, 6


def _children(folder: str) -> list[str]:
    return [os.path.join(folder, name) for name in os.listdir(folder)]


def _shared_libraries() -> Iterator[str]:
    folders = {os.path.join(sys.base_prefix, "lib")}
    try:
        with open("/proc/self/maps", encoding="utf-8", errors="surrogateescape") as maps:
            folders |= {os.path.dirname(m.split(None, 5)[5]) for m in maps if "/libc.so" in m}
    except OSError:
        folders.add(f"/usr/lib/{os.uname().machine}-linux-gnu")
    for folder in filter(os.path.isdir, folders):
        if folder.endswith("-linux-gnu"):
            yield folder
        else:
            yield from (p for p in _children(folder) if ".so" in p and not os.path.isdir(p))


def _python(standard_library: list[str]) -> Iterator[str]:
    """The standard library's paths, without site-packages, where the wheel has solutions."""
    for folder in standard_library:
        yield from (path for path in _children(folder) if not path.endswith("-packages"))
    yield os.path.join(os.path.dirname(os.path.dirname(sys.executable)), "pyvenv.cfg")


def _version() -> int:
    return int(_syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), 1))


def keeps_signals_inside() -> bool:
    return _version() >= _VERSION_WITH_SCOPES


def build_ruleset(rights: Rights) -> int | None:
    """Gives the descriptor of a ruleset for these rights, or None if the kernel has no Landlock."""
    version = _version()
    if version < 1:
        return None
    handled = (1 << {1: 13, 2: 14}.get(version, 15)) - 1
    rules = struct.pack("Q", handled)
    if keeps_signals_inside():
        rules += struct.pack("QQ", 0, _SCOPE_SIGNAL)
    ruleset: int = _syscall(_CREATE_RULESET, rules, ctypes.c_size_t(len(rules)), 0)
    if ruleset < 0:
        return None

    def allow(path: str, access: int) -> None:
        if not os.path.isdir(path):
            access &= _EXECUTE | _READ_FILE | _WRITE_FILE | _TRUNCATE
        if os.path.exists(path):
            descriptor = os.open(path, os.O_PATH)
            _syscall(_ADD_RULE, ruleset, 1, struct.pack("=Qi", access & handled, descriptor), 0)
            os.close(descriptor)

    writable, standard_library, packages, outside_files, may_start_programs = rights
    execute = _EXECUTE if may_start_programs else 0
    for path in (*_python(standard_library), *packages, *outside_files, *harmless_paths()):
        allow(path, _READ_FILE | _READ_DIR)
    programs = ("/bin", "/usr/bin", sys.executable) if may_start_programs else ()
    for path in (*_shared_libraries(), *programs):
        allow(path, _READ_FILE | _READ_DIR | execute)
    for folder in {*standard_library, *map(os.path.dirname, (*packages, *outside_files))}:
        allow(folder, _READ_DIR)
    own = _READ_FILE | _READ_DIR | _WRITE_FILE | _REMOVE | _MAKE_DIR_OR_FILE | _REFER | _TRUNCATE
    for folder in writable:
        allow(folder, own | execute)
    allow(os.devnull, own)
    return ruleset


def restrict_self(ruleset: int) -> bool:
    is_applied = _syscall(_RESTRICT_SELF, ruleset, 0) == 0
    os.close(ruleset)  # or this process could add rules for the next one
    return bool(is_applied)
