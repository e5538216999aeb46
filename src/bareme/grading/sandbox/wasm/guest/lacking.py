"""Telling the worker of each error that only WebAssembly gives, even if the code catches it."""

import errno
import sqlite3
import sys
from types import CodeType, ModuleType
from typing import Any

import wit_world

from bareme.confined import compiling
from bareme.grading.sandbox import lacks
from bareme.source_text import syntax

_monitoring: Any = vars(sys)["monitoring"]
_TOOL = 3
_connect = sqlite3.connect
_STANDARD_LIBRARY = ("/python/", "<frozen ")
_TOO_LARGE = ("ssize_t", "index-sized integer", "C long", "too many items")
_KINDS = {
    *(AttributeError, ImportError, MemoryError, ModuleNotFoundError, OSError, OverflowError),
    *(RecursionError, RuntimeError, SyntaxError, sqlite3.OperationalError),
}
"""Those of `_lack_behind`. Every other error must cost as little as it can."""


class Watch:
    def __init__(self) -> None:
        self.is_on = False
        self._told: set[str] = set()

    def install(self) -> None:
        """Starts watching errors. It is done in the build, since Python then checks every
        function."""
        _monitoring.use_tool_id(_TOOL, "bareme's watch")
        _monitoring.register_callback(_TOOL, _monitoring.events.RAISE, self._on_error)
        _monitoring.set_events(_TOOL, _monitoring.events.RAISE)
        sqlite3.connect = self._connect

    def _on_error(self, code: CodeType, _offset: int, error: BaseException) -> None:
        """Called in each function that an error reaches.

        The standard library's are ignored, since it often tries something and does without.
        """
        if type(error) in _KINDS and not code.co_filename.startswith(_STANDARD_LIBRARY):
            self._tell(_lack_behind(error, code))

    def _connect(self, *arguments: Any, **keywords: Any) -> Any:
        connection = _connect(*arguments, **keywords)
        connection.set_trace_callback(self._on_statement)
        return connection

    def _on_statement(self, statement: str) -> None:
        if "localtime" in statement.lower():  # which gives NULL here, and no error
            self._tell(lacks.SQLITE)

    def _tell(self, name: str) -> None:
        if name and self.is_on and name not in self._told:
            self._told.add(name)
            wit_world.lacks(name)


def _lack_behind(error: BaseException, code: CodeType) -> str:
    text = error.args[0] if error.args and type(error.args[0]) is str else ""
    match error:
        case ModuleNotFoundError(name=str(module)):
            return module.partition(".")[0]
        case ImportError(name=str(module), name_from=str(member)):  # type: ignore[misc]
            return f"{module}.{member}"
        case AttributeError(obj=ModuleType() as owner, name=str(member)):
            module = str(vars(owner).get("__name__"))
            return f"{module}.{member}" if module in lacks.SYSTEM_MODULES else ""
        case RecursionError() if text.startswith("Stack overflow"):
            return lacks.DEPTH
        case MemoryError() if text.startswith("Parser stack overflowed"):
            return lacks.DEPTH
        case OSError(errno=errno.ENOTSUP | errno.ENOSYS):
            return lacks.SYSTEM_CALL
        case sqlite3.OperationalError() if text.startswith("no such module"):
            return lacks.SQLITE
        case RuntimeError() if text == "can't start new thread":
            return lacks.THREADS
        case OverflowError() if any(sign in text for sign in _TOO_LARGE):
            return lacks.SIZES
        case SyntaxError() if (
            code is compiling.whole_code.__code__ or code is syntax.parse.__code__
        ):
            return lacks.SYNTAX  # the worker's Python, which is newer, has compiled this file
    return ""
