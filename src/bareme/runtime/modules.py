"""The student's files as modules, run one top-level statement at a time."""

import builtins
import linecache
import marshal
import os
import sys
import time
import types
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from typing import Any

_WINDOWS = frozenset({"tkinter", "_tkinter", "turtle"})
_STATELESS = _WINDOWS | frozenset(
    """
    __future__ abc bisect collections copy dataclasses datetime enum fractions functools heapq
    itertools json math operator random re statistics string struct time typing
""".split()
)
"""Modules through which a check can only affect the next by rebinding one of their names."""
_SLOW_SECONDS = 0.02

Where = tuple[str, int] | None


class SetAside(BaseException):
    """Code that has a syntax error was called. The argument is the file and the line."""


def _set_aside(file: str, line: int) -> None:
    raise SetAside((file, line))


class _File:
    """`steps` are (line, kind, code); `script` is the whole file at once, if it compiles."""

    def __init__(self, name: str, text: str, salvage: bool, compiled: bytes) -> None:
        self.name, self.text, self.salvage = name, text, salvage
        self.steps, self.script = marshal.loads(compiled)
        self.is_inert = not salvage or all(kind == "inert" for _, kind, _ in self.steps)


class Modules:
    """The importer of the submission and of the support files."""

    def __init__(self, folder: str, tell: Callable[..., None]) -> None:
        self.folder, self.tell = folder, tell
        self.files: dict[str, _File] = {}
        self.filenames: dict[str, _File] = {}
        self._packages: set[str] = set()
        self.skipped: set[tuple[str, int]] = set()
        self.originals: dict[tuple[str, str], Any] = {}
        self.after_load: Callable[[types.ModuleType], None] = lambda module: None
        self._spoilt = False
        self._watched: dict[str, dict[str, Any]] = {}
        self._import = builtins.__import__

    def install(self, program: tuple[Any, ...]) -> None:
        for name, *rest in program:
            module = name.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
            file = self.files[module] = self.filenames[name] = _File(name, *rest)
            sys.modules.pop(module, None)
            while module := module.rpartition(".")[0]:
                self._packages.add(module)
            linecache.cache[name] = (len(file.text), None, file.text.splitlines(True), name)
        sys.meta_path.insert(0, self)
        builtins.__import__ = self._watch_import
        vars(builtins).update(__set_aside__=_set_aside, __failed__=self._failed)
        self._watched["builtins"] = dict(vars(builtins))

    def reset(self, skipped: tuple[tuple[str, int], ...]) -> bool:
        """Forget the loaded modules. False if that is not enough to start afresh."""
        changed = any(vars(sys.modules[name]) != names for name, names in self._watched.items())
        if self._spoilt or changed:
            return False
        for name in (*self.files, *self._packages):
            if module := sys.modules.pop(name, None):
                vars(module).clear()
        self.skipped.update(skipped)
        return True

    def _watch_import(self, name: str, globals: Any = None, *rest: Any, **keywords: Any) -> Any:
        by_student = globals is None or sys._getframe(1).f_code.co_filename in self.filenames
        top = name.partition(".")[0]
        if by_student and top not in _STATELESS and top not in self.files:
            self._spoilt = True
        module = self._import(name, globals, *rest, **keywords)
        if by_student and top in _STATELESS and top not in (*self._watched, *self.files):
            self._watched[top] = dict(vars(sys.modules[top]))
        return module

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name in _WINDOWS:
            raise ModuleNotFoundError(f"No module named {name!r}", name="tkinter")
        if name not in self.files and name not in self._packages:
            return None
        return ModuleSpec(name, self, is_package=name in self._packages)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = self.files.get(module.__name__)
        if file is None:  # a folder with no __init__.py
            return
        module.__file__ = os.path.join(self.folder, file.name)
        for line, kind, code in file.steps:
            if (file.name, line) not in self.skipped:
                self._run_step(file, line, kind, code, vars(module))
        if not file.is_inert:
            self.tell("loaded", file.name)
        self.after_load(module)

    def _run_step(self, file: _File, line: int, kind: str, code: Any, names: Any) -> None:
        if not file.salvage:
            exec(code, names)
            return
        if kind != "inert":
            self.tell("at", file.name, line)
        started = time.process_time() if kind == "trial" else 0
        try:
            exec(code, names)
        except MemoryError:
            raise
        except SetAside:
            pass  # the syntax error is already reported
        except BaseException:
            self._failed(file.name, line)
        if kind == "trial" and time.process_time() - started > _SLOW_SECONDS:
            self.skipped.add((file.name, line))

    def _failed(self, file: str, line: int) -> None:
        if error := sys.exception():
            self.tell("failed", file, line, self.explain(error))

    def load(self, name: str) -> types.ModuleType:
        """As `import` does, without the time that it spends on locks and finders."""
        if name not in sys.modules:
            if name not in self.files:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            if name in self._packages:
                return self._import(name)
            module = sys.modules[name] = types.ModuleType(name)
            vars(module).update(__spec__=self.find_spec(name), __loader__=self, __package__="")
            try:
                self.exec_module(module)
            except BaseException:
                sys.modules.pop(name, None)
                raise
        return sys.modules[name]

    def reload(self, name: str) -> None:
        if name in self.files:
            sys.modules.pop(name, None)
        self.load(name)

    def bind(self, wanted: tuple[tuple[str, str], ...]) -> tuple[Any, ...]:
        """Each name's value in a tuple, or an empty one if the student has not defined it."""
        found = [vars(self.load(module)) if module in self.files else {} for module, _ in wanted]
        pairs = zip(found, wanted, strict=True)
        return tuple((names[name],) if name in names else () for names, (_, name) in pairs)

    def run_script(self, name: str, arguments: tuple[str, ...]) -> None:
        self._spoilt = True
        file = self.filenames[name]
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        module.__file__, sys.argv = os.path.join(self.folder, name), [name, *arguments]
        try:
            exec(file.script, vars(module))
        except SystemExit as exit:
            if exit.code:
                raise

    def where(self, error: BaseException | None = None) -> Where:
        """The innermost line of the student's that raised the error, or that is running now."""
        lines = []
        frame: types.FrameType | None = None if error else sys._getframe()
        while frame:
            lines.append((frame.f_code.co_filename, frame.f_lineno))
            frame = frame.f_back
        trace = error.__traceback__ if error else None
        while trace:
            lines.insert(0, (trace.tb_frame.f_code.co_filename, trace.tb_lineno))
            trace = trace.tb_next
        ours = [place for place in lines if place[0] in self.filenames]
        if isinstance(error, RecursionError) and ours:
            return min(set(ours), key=lambda place: (-min(ours.count(place), 9), place))
        return next((p for p in ours if self.filenames[p[0]].salvage), ours[0] if ours else None)

    def explain(self, error: BaseException) -> tuple[str, str, Where, str, tuple[str, ...]]:
        """Its type, its text, its place, the name that was not found and the names that exist."""
        try:
            text = str(error)[:1000].replace(self.folder, ".")
            name, known = _lookup(error)
        except Exception:
            text, name, known = "", "", []
        return type(error).__name__, text, self.where(error), name, tuple(known[:500])


def _lookup(error: BaseException) -> tuple[str, list[str]]:
    if isinstance(error, AttributeError) and error.name:
        return error.name, dir(error.obj)
    if isinstance(error, ImportError) and error.name:
        return error.name, []
    trace = error.__traceback__
    if isinstance(error, NameError) and error.name and trace:
        while trace.tb_next:
            trace = trace.tb_next
        frame = trace.tb_frame
        members = dir(frame.f_locals["self"]) if "self" in frame.f_locals else []
        visible = [*frame.f_locals, *frame.f_globals, *vars(builtins)]
        return error.name, [*(f"self.{m}" for m in members if m[:2] != "__"), *visible]
    return "", []
