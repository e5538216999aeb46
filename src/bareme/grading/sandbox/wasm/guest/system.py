"""What a confined process gets from Linux, and WebAssembly does not give.

None of this confines anything. It only makes ordinary code end as it would natively.
"""

import asyncio
import errno
import locale
import os
import subprocess
import sys
import threading
import time
import zoneinfo
from types import ModuleType
from typing import Any, NoReturn

from bareme.grading.sandbox.wasm import interface

_REFUSED = "fork kill killpg link symlink posix_spawn chown".split()
_COMMAND_NOT_RUN, _UNKNOWN = 127 << 8, -1
_FOR_EVER = 3600
_sleep, _real_set_locale = time.sleep, locale.setlocale


def install() -> None:
    vars(os).update(dict.fromkeys(_REFUSED, _refuse))
    vars(os).update(chmod=_keep_mode, system=lambda command: _COMMAND_NOT_RUN)
    vars(os).update(
        getuid=lambda: _UNKNOWN, getppid=lambda: _UNKNOWN, get_terminal_size=_no_terminal
    )
    sys.modules["readline"] = _WithoutEffect("readline")
    threading.Condition.wait = _wait_alone  # type: ignore[assignment]
    os.supports_follow_symlinks.add(_keep_mode)
    locale.setlocale = _set_locale  # type: ignore[assignment]
    subprocess.Popen.__init__ = _refuse  # type: ignore[method-assign]
    zoneinfo.reset_tzpath([interface.TIME_ZONES])
    policy: Any = asyncio.events._get_event_loop_policy()  # type: ignore[attr-defined]
    policy._loop_factory = _EventLoop
    asyncio.set_event_loop(_EventLoop())  # before Python 3.14, `get_event_loop` made one


def start() -> None:
    """Sets the folder, the arguments and the variables, which an instance starts without."""
    os.chdir(interface.WORK)
    sys.argv = ["python"]
    os.environ |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), interface.TEMPORARY)
    os.environ |= {"HOME": interface.HOME, "USER": "student", "LANG": "C.UTF-8", "PATH": "/bin"}


def widen_maxsize() -> None:
    """Gives `sys.maxsize` its native value, since students take it for infinity.

    Call it last: libraries take it for the size of a pointer.
    """
    sys.maxsize = 2**63 - 1


def _refuse(*_arguments: Any, **_keywords: Any) -> NoReturn:
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def _keep_mode(path: Any, *_arguments: Any, **_keywords: Any) -> None:
    """Stands for `chmod`, which `shutil.copy` calls. A missing file is still an error."""
    os.stat(path)


def _no_terminal(*_descriptor: int) -> NoReturn:
    raise OSError(errno.ENOTTY, os.strerror(errno.ENOTTY))


def _set_locale(category: int, name: Any = None) -> str:
    """Refuses other locales: WebAssembly would accept French, and go on in English."""
    if name not in (None, "", "C", "POSIX", "C.UTF-8"):
        raise locale.Error("unsupported locale setting")
    return _real_set_locale(category, name)


def _wait_alone(_condition: threading.Condition, timeout: float | None = None) -> bool:
    """Waits out the timeout, as no thread will notify. WebAssembly would return at once."""
    _sleep(_FOR_EVER if timeout is None else max(timeout, 0))
    return False


class _WithoutEffect(ModuleType):
    """A module whose functions do nothing, as `readline` with no terminal."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return lambda *_arguments: None


class _Sleeper:
    def select(self, seconds: float | None) -> list[Any]:
        _sleep(_FOR_EVER if seconds is None else seconds)
        return []


class _EventLoop(asyncio.BaseEventLoop):
    """An event loop without the pair of sockets, which only serves to be woken by threads."""

    _selector = _Sleeper()

    def _process_events(self, events: list[Any]) -> None:
        pass

    def _write_to_self(self) -> None:
        pass
