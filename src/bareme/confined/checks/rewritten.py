"""Importing a grader's modules as `source_text.instrument` rewrites them, for a closer look."""

import operator
import types
from collections.abc import Callable, Container
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from typing import Any

from bareme.check_runtime import current
from bareme.confined.on_disk import relative_to
from bareme.source_text.instrument import instrumented

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "Eq": operator.eq,
    "NotEq": operator.ne,
    "Lt": operator.lt,
    "LtE": operator.le,
    "Gt": operator.gt,
    "GtE": operator.ge,
    "Is": operator.is_,
    "IsNot": operator.is_not,
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
}


def _compare(name: str, left: Any, right: Any) -> Any:
    outcome = _COMPARISONS[name](left, right)
    if current.check:
        current.check.compared(name, left, right)
        if outcome is True:
            current.check.comparison = None
    return outcome


def _asserting() -> bool:
    """Forget the last assertion's values, which must not be shown with the next one."""
    if current.check:
        current.check.comparison = None
    return True


def _calling(function: Any) -> Any:
    return current.check.calling(function) if current.check else function


def _reading(target: Any) -> Any:
    return current.check.reading(target) if current.check else target


def _assigning(target: Any) -> Any:
    return _Assignment(target) if current.check else target


class _Assignment:
    """Turns `target.name = value` into a call of setattr, which a check can then record."""

    def __init__(self, target: Any) -> None:
        object.__setattr__(self, "target", target)

    def __setattr__(self, name: str, value: Any) -> None:
        _calling(setattr)(object.__getattribute__(self, "target"), name, value)


_HOOKS = {
    "__compare__": _compare,
    "__asserting__": _asserting,
    "__calling__": _calling,
    "__reading__": _reading,
    "__assigning__": _assigning,
}


class RewrittenModules:
    """A finder that rewrites these `files`, whose paths are relative to `folder`."""

    def __init__(self, folder: str, files: Container[str]) -> None:
        self._folder, self._files = folder, files

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        if not spec or not spec.origin or relative_to(self._folder, spec.origin) not in self._files:
            return None
        spec.loader = _Loader(name, spec.origin)
        return spec


class _Loader(SourceFileLoader):
    def exec_module(self, module: types.ModuleType) -> None:
        path = str(self.path)
        vars(module).update(_HOOKS)
        exec(instrumented(path, self.get_data(path)), vars(module))
