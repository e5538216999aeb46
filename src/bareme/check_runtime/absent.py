"""What a test gets when it imports a name that the student did not define, or not yet."""

import builtins
import inspect
import types
from collections.abc import Mapping
from importlib.machinery import ModuleSpec
from typing import Any

from bareme.check_runtime import current
from bareme.protocol.special_methods import SPECIAL
from bareme.protocol.stop import Stop

PROBES = ("_", "pytest", "is_hypothesis")
"""pytest and Hypothesis look for their own marks on everything in a test module."""


class Absent:
    """Stands for a missing name, so that the file's other tests run. Any use of it ends the
    check."""

    def __init__(self, file: str, name: str) -> None:
        self._detail = f"{file}:{name}"

    def _use(self, *arguments: Any, **keywords: Any) -> Any:
        stop = Stop("absent", self._detail)
        raise current.check.halt(stop) if current.check else stop

    def __getattr__(self, name: str) -> Any:
        if name.startswith(PROBES):
            raise AttributeError(name)
        return self._use()


class Placeholder:
    """Stands for any value while tests are tried with no program at all. It allows every use."""

    def _use(self, *arguments: Any, **keywords: Any) -> "Placeholder":
        return self

    def __getattr__(self, name: str) -> "Placeholder":
        if name.startswith(PROBES):
            raise AttributeError(name)
        return self._use()

    def __iter__(self) -> Any:
        return iter([self._use()])

    def __bool__(self) -> bool:
        return self._use() is self

    def __str__(self) -> str:
        self._use()
        return ""

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        self._use()
        return (type("Base", (Exception,), {"__init__": lambda *_, **__: None}),)


for _special in SPECIAL - {"__repr__", "__hash__", "__copy__"}:
    setattr(Absent, _special, Absent._use)
    if _special not in ("__iter__", "__bool__", "__str__", "__format__"):
        setattr(Placeholder, _special, Placeholder._use)


def refuse_absent_names(test: Any) -> None:
    """Ends a check whose test names something absent, even only to see whether it is there."""
    function = inspect.unwrap(test)
    for name in getattr(getattr(function, "__code__", None), "co_names", ()):
        if type(value := function.__globals__.get(name)) is Absent:
            value._use()


class Leniency:
    """While tests are collected, a name or a file that the student lacks is `Absent`.

    It is a finder, which must come last. `expected` has the names that each file should have.
    """

    def __init__(self, expected: Mapping[str, tuple[str, ...]], has_no_student: bool) -> None:
        self._expected, self._has_no_student = expected, has_no_student
        self.is_on, self.has_star_import = True, False
        self._covered: list[types.ModuleType] = []

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        tail = "/" + name.replace(".", "/")
        for file in self._expected:
            if self.is_on and f"/{file}".endswith(f"{tail}.py"):
                return ModuleSpec(name, self, loader_state=file)  # type: ignore[arg-type]
            if self.is_on and f"/{file}".startswith(f"{tail}/"):
                return ModuleSpec(name, None, is_package=True)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        assert module.__spec__
        self.cover(module.__spec__.loader_state, module)

    def cover(self, file: str, module: types.ModuleType) -> None:
        """Have the module answer for the names that it lacks."""
        names = vars(module)
        if not self.is_on or file not in self._expected or "__getattr__" in names:
            return

        def missing(name: str) -> Any:
            if name == "__all__":
                return self._star_names(file, names)
            if name in self._expected[file] and not self._has_no_student:
                return Absent(file, name)
            if self._has_no_student and not name.startswith(PROBES):
                return Placeholder()
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        names["__getattr__"] = missing
        self._covered.append(module)

    def _star_names(self, file: str, names: dict[str, Any]) -> list[str]:
        """The names for `import *`, without a student's `abs` or `pytest`, which the tests use."""
        self.has_star_import = True
        guarded = {*vars(builtins), "pytest", "unittest"}
        own = [name for name in names if name[0] != "_" and name not in guarded]
        return [*(name for name in self._expected[file] if name[0] != "_"), *own]

    def end(self) -> None:
        """Ends the leniency: from now on, `hasattr` tells the truth about a student's file."""
        if not self._has_no_student:
            self.is_on = False
            while self._covered:
                vars(self._covered.pop()).pop("__getattr__", None)
