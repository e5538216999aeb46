"""Undoing what a student's code did to the interpreter, in place of starting a new process."""

import os
import sys
from importlib.machinery import ModuleSpec
from operator import is_
from types import ModuleType
from typing import Any

from bareme.confined.drawing import sheet

INSTALLED = "/lib/python3"
"""Where Pyodide keeps the standard library and the packages."""

_map = map  # a student's code may replace any built-in


class Snapshot:
    """The state of the modules, as it is now. It cannot undo changes inside their objects."""

    def __init__(self) -> None:
        self._modules = dict(sys.modules)
        self._names = [
            (vars(module), dict(vars(module)))
            for name, module in self._modules.items()
            if isinstance(module, ModuleType) and not name.startswith("bareme.")
        ]
        self._path, self._arguments, self._finders = sys.path[:], sys.argv[:], sys.meta_path[:]
        self._environment = dict(os.environ)
        self._folder, self._depth = os.getcwd(), sys.getrecursionlimit()

    def restore(self) -> None:
        """Puts everything back. Libraries imported since then stay, as some cannot be imported
        twice."""
        for names, before in self._names:
            _put_back(names, before)
        sys.settrace(None)
        sys.setprofile(None)
        sys.setrecursionlimit(self._depth)
        new = sys.modules.keys() - self._modules.keys()
        for name in [n for n in new if not _is_installed(sys.modules.get(n.partition(".")[0]))]:
            del sys.modules[name]
        sys.modules.update(self._modules)
        sys.path[:], sys.argv[:] = self._path, self._arguments
        sys.meta_path[:] = [
            finder
            for finder in sys.meta_path
            if finder in self._finders or _is_from_a_library(finder)
        ]
        for folder in [f for f in sys.path_importer_cache if not f.startswith(INSTALLED)]:
            del sys.path_importer_cache[folder]
        if os.environ != self._environment:
            os.environ.clear()
            os.environ.update(self._environment)
        os.chdir(self._folder)
        _reset_libraries()


def _put_back(names: dict[str, Any], before: dict[str, Any]) -> None:
    if names.keys() == before.keys() and False not in _map(is_, names.values(), before.values()):
        return
    for name in names.keys() - before.keys():
        if names[name].__class__ is not ModuleType:  # a submodule that was imported since
            del names[name]
    names.update(before)


def _is_installed(module: object) -> bool:
    spec = getattr(module, "__dict__", {}).get("__spec__")
    if not isinstance(spec, ModuleSpec):
        return False
    place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
    return place in ("built-in", "frozen") or place.startswith(INSTALLED)


def _is_from_a_library(finder: object) -> bool:
    """Whether a library added this finder, as `six` does, which needs it for as long as it stays
    imported."""
    package = type(finder).__module__.partition(".")[0]
    return package not in ("bareme", "_pytest") and _is_installed(sys.modules.get(package))


def _reset_libraries() -> None:
    """Clears the state that students' programs most often leave inside a library's objects."""
    if logging := sys.modules.get("logging"):
        for logger in (logging.root, *logging.root.manager.loggerDict.values()):
            logger.handlers, logger.level = [], logging.NOTSET
        logging.root.setLevel(logging.WARNING)
        logging.disable(logging.NOTSET)
    sheet.put_away()
    if decimal := sys.modules.get("decimal"):
        decimal.setcontext(decimal.Context())
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
    if generator := sys.modules.get("numpy.random"):
        generator.seed(0)
