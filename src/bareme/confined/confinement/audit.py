"""A guard inside Python, for a native process that the kernel does not confine.

It stops accidents. It is no boundary against a determined student, so it need not refuse what
libraries do in the ordinary way, such as calling C or reading the registry.
"""

import json
import mimetypes
import os
import sys
import zoneinfo
from os.path import normcase, realpath
from typing import Any, NamedTuple

SETTINGS = "BAREME_CONFINEMENT"

_REFUSED = tuple(
    """
    socket.connect socket.bind socket.sendto socket.sendmsg socket.getaddrinfo socket.gethostby
    os.startfile os.link os.symlink os.chown webbrowser. _winapi.OpenProcess sqlite3.enable_load
    winreg.Create winreg.Delete winreg.LoadKey winreg.SaveKey winreg.SetValue
""".split()
)
_SYSTEM_FILES = """
    /etc/ld.so.cache /etc/localtime /dev/urandom /usr/share/zoneinfo /usr/share/fonts
    /usr/lib/locale /Library/Fonts /System/Library/Fonts /System/Library/CoreServices
""".split()
_PROGRAMS = (
    *("subprocess.", "os.system", "os.exec", "os.fork", "os.spawn", "os.posix_spawn", "os.kill"),
    *("_winapi.Create", "_winapi.Terminate"),
)
_CHANGES = {"os.remove", "os.rmdir", "os.mkdir", "os.chmod", "os.truncate", "os.utime"}
_CHANGES |= {"os.rename", "sqlite3.connect"}
_LISTS = {"os.listdir", "os.scandir"}
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND


class Rights(NamedTuple):
    """What a confined process may do. All but the last are lists of paths."""

    writable: list[str]
    standard_library: list[str]
    packages: list[str]
    outside_files: list[str]
    may_start_programs: bool


def harmless_paths() -> list[str]:
    """What Python and its libraries read of the system, and that says nothing of the teacher."""
    windows = os.environ.get("SYSTEMROOT")
    fonts = [os.path.join(windows, "Fonts")] if windows else []
    return [*_SYSTEM_FILES, *fonts, *map(str, mimetypes.knownfiles), *zoneinfo.TZPATH]


def _is_making_a_socket_pair() -> bool:
    """Is this for `asyncio.run`? On Windows, Python makes its pair by connecting two sockets."""
    frame = sys._getframe(3)
    return frame.f_globals.get("__name__") == "socket" and "socketpair" in frame.f_code.co_name


def install(rights: Rights) -> None:
    refused = _REFUSED if rights.may_start_programs else (*_REFUSED, *_PROGRAMS)
    if rights.may_start_programs:  # see for_programs/sitecustomize.py
        os.environ[SETTINGS] = json.dumps(rights)
        os.environ.setdefault("PYTHONPATH", os.path.join(os.path.dirname(__file__), "for_programs"))

    def normal(path: Any) -> str:
        return normcase(realpath(os.fsdecode(path))) + os.sep

    writable = (*map(normal, rights.writable), normal(os.devnull))
    granted = (
        *writable,
        *map(normal, (*rights.packages, *rights.outside_files, *harmless_paths())),
    )
    python = tuple(map(normal, rights.standard_library))
    listable = {normal(os.path.dirname(p)) for p in (*rights.packages, *rights.outside_files)}

    def may_read(path: str) -> bool:
        in_python = path.startswith(python) and f"-packages{os.sep}" not in path
        return in_python or path.startswith(granted)

    def is_allowed(event: str, arguments: tuple[Any, ...]) -> bool:
        if event == "open" and not isinstance(arguments[0], int):
            path = normal(arguments[0])
            return path.startswith(writable) if arguments[2] & _WRITING else may_read(path)
        if event in _LISTS and not isinstance(arguments[0], int):
            path = normal(arguments[0] or ".")
            return may_read(path) or path in listable
        if event == "sqlite3.connect" and arguments[0] in (":memory:", ""):
            return True
        if event in _CHANGES:
            paths = [path for path in arguments[:2] if isinstance(path, str | bytes | os.PathLike)]
            return all(normal(path).startswith(writable) for path in paths)
        return not event.startswith(refused) or _is_making_a_socket_pair()

    def guard(event: str, arguments: tuple[Any, ...]) -> None:
        if not is_allowed(event, arguments):
            raise PermissionError(13, "Permission denied")

    sys.addaudithook(guard)
