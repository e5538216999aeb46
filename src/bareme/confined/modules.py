"""The files of the program as modules, in which a top-level statement that fails is set aside."""

import builtins
import errno
import linecache
import os
import sys
import traceback
import types
from collections.abc import Callable, Iterable
from importlib.machinery import ModuleSpec
from typing import Any, NoReturn

from bareme.confined import jupyter
from bareme.confined.channel import Channel
from bareme.confined.compiling import salvaging_code, whole_code
from bareme.protocol.messages import SourceLine, SourceModule
from bareme.protocol.stop import Cause, Explanation, Stop

_WINDOWS = frozenset({"tkinter", "_tkinter"})
_MAX_FRAMES = 10
_LONG_FILE = 20_000


class SetAside(BaseException):
    """Code that has a syntax error was called. The argument is the file and the line."""


def _set_aside(file: str, line: int) -> None:
    raise SetAside((file, line))


class Modules:
    """The importer of the submission and of the support files.

    It holds them `by_name`, as modules, and `by_path`. `importable` also names their folders.
    """

    def __init__(self, folder: str, channel: Channel) -> None:
        self.folder, self._channel = folder, channel
        self.by_name: dict[str, SourceModule] = {}
        self.by_path: dict[str, SourceModule] = {}
        self.importable: set[str] = set()
        self.skipped: set[SourceLine] = set()
        self.after_load: Callable[[SourceModule, types.ModuleType], None] = lambda *_: None
        self.runs_whole = False  # as for a script, where nothing is set aside
        self._packages: set[str] = set()
        self._compiled: dict[str, types.CodeType] = {}

    def take(self, program: tuple[Any, ...], skipped: Iterable[SourceLine]) -> None:
        """Makes the program's files importable. The `skipped` statements will not run."""
        for file in (SourceModule(*fields) for fields in program):
            module = file.file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            self.by_name[module] = self.by_path[file.file] = file
            sys.modules.pop(module, None)
            while module := module.rpartition(".")[0]:
                self._packages.add(module)
            lines = file.text.splitlines(True)
            linecache.cache[file.file] = (len(file.text), None, lines, file.file)
        self.importable, self.skipped = {*self.by_name, *self._packages}, set(skipped)
        for file in self.by_path.values():
            if len(file.salvaged) > _LONG_FILE:
                self._salvaging_code(file)  # now, since that time is ours and not the student's
        sys.meta_path.insert(0, self)
        vars(builtins).update(
            __set_aside__=_set_aside, __at__=self._at, __failed__=self._failed, __cell__=self._cell
        )

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in _WINDOWS:
            raise ModuleNotFoundError(f"No module named {name!r}", name="tkinter")
        if name not in self.importable:
            return None
        return ModuleSpec(name, self, is_package=name in self._packages)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = self.by_name.get(module.__name__)
        if file is not None:  # or it is a folder with no __init__.py
            module.__file__ = os.path.join(self.folder, *file.file.split("/"))
            self.run(file, module, self.runs_whole)

    def run(self, file: SourceModule, module: types.ModuleType, whole: bool) -> None:
        """Runs a file in its module. Unless it runs `whole`, a statement that fails is set
        aside."""
        if whole or not file.may_salvage:
            exec(whole_code(file), vars(module))
        else:
            exec(self._salvaging_code(file), vars(module))
            self._channel.tell("loaded", file.file)
        self.after_load(file, module)

    def _salvaging_code(self, file: SourceModule) -> types.CodeType:
        if file.file not in self._compiled:
            self._compiled[file.file] = salvaging_code(file, self.skipped)
        return self._compiled[file.file]

    def _at(self, file: str, line: int) -> None:
        self._channel.tell("at", file, line)

    def _cell(self, file: str) -> None:
        jupyter.start_cell(self.by_path[file], sys._getframe(1).f_globals)

    def start_check(self) -> None:
        """Closes a notebook's figures, since each test would have a cell of its own."""
        if any(file.cell_starts for file in self.by_path.values()):
            jupyter.close_figures()

    def _failed(self, file: str, line: int) -> None:
        error = sys.exception()
        if isinstance(error, MemoryError):
            raise error
        if error and not isinstance(error, SetAside):  # a syntax error is already reported
            self._channel.tell("failed", file, line, tuple(self.explain(error)))

    def load(self, name: str) -> types.ModuleType:
        if name not in sys.modules and name not in self.importable:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        __import__(name)
        return sys.modules[name]

    def stop(self, cause: Cause) -> NoReturn:
        """End the process, at the student's line that is running."""
        self._channel.stop(cause, self.line_of())

    def stop_if_fatal(self, error: BaseException) -> None:
        """End the process, unless this is an ordinary exception."""
        if isinstance(error, MemoryError):
            line = self.line_of(error)
            error.__traceback__ = None
            self._channel.stop("memory", line)
        if isinstance(error, SetAside):
            self._channel.stop("set_aside", error.args[0])
        if isinstance(error, Stop):
            self._channel.stop(error.cause, error.line)

    def file_of(self, code: types.CodeType) -> str:
        """The file of the program that the code is from, or nothing."""
        name = code.co_filename.removeprefix(self.folder + os.sep).replace(os.sep, "/")
        return name if name in self.by_path else ""

    def line_of(self, error: BaseException | None = None) -> SourceLine | None:
        """The innermost line of the student's that raised the error, or that is running now."""
        if error:
            frames = list(traceback.walk_tb(error.__traceback__))[::-1]
        else:
            frames = list(traceback.walk_stack(sys._getframe()))
        lines = ((self.file_of(frame.f_code), number) for frame, number in frames)
        ours = [line for line in lines if line[0]]
        if isinstance(error, RecursionError) and ours:
            # Where the stack ran out is an accident: take the first of the lines that repeat.
            return min(set(ours), key=lambda line: (-min(ours.count(line), 9), line))
        handed_in = (line for line in ours if self.by_path[line[0]].may_salvage)
        return next(handed_in, ours[0] if ours else None)

    def explain(self, error: BaseException) -> Explanation:
        try:
            text = str(error)[:1000].replace(self.folder, ".")
            name, known = _missing_and_known_names(error)
        except Exception:
            text, name, known = "", "", []
        line, name = self.line_of(error), name.replace(self.folder, ".")
        kind = type(error).__name__
        return Explanation(
            kind, text, line, name, tuple(known[:500]), _errno(error), self._frames(error)
        )

    def _frames(self, error: BaseException) -> str:
        lines = []
        for frame, number in traceback.walk_tb(error.__traceback__):
            if file := self.file_of(frame.f_code):
                name, source = frame.f_code.co_name, linecache.getline(file, number or 0)
                lines.append(f'File "{file}", line {number}, in {name}\n    {source.strip()[:200]}')
        return "\n".join(lines[-_MAX_FRAMES:])


def _errno(error: BaseException) -> str:
    """The name of the error's number, else of its cause's: libraries wrap what was refused."""
    cause: BaseException | None = error
    for _ in range(_MAX_FRAMES):
        if isinstance(cause, OSError) and type(cause.errno) is int:
            return errno.errorcode.get(cause.errno, "")
        cause = cause and (cause.__cause__ or cause.__context__)
    return ""


def _missing_and_known_names(error: BaseException) -> tuple[str, list[str]]:
    """The name that the code did not find, and those that it may have meant."""
    if isinstance(error, AttributeError) and error.name:
        return error.name, dir(error.obj)
    if isinstance(error, ImportError) and error.name:
        return error.name, dir(sys.modules[error.name]) if error.name in sys.modules else []
    if isinstance(error, OSError) and isinstance(error.filename, str):
        return error.filename, []
    if isinstance(error, NameError) and error.name and error.__traceback__:
        *_outer, (frame, _number) = traceback.walk_tb(error.__traceback__)
        members = dir(frame.f_locals["self"]) if "self" in frame.f_locals else []
        visible = [*frame.f_locals, *frame.f_globals, *vars(builtins)]
        return error.name, [*(f"self.{m}" for m in members if m[:2] != "__"), *visible]
    return "", []
