"""The modules that were imported while the component was built: no other exists afterwards.

They wait here rather than in `sys.modules`, where one would hide a file of the same name.
"""

import contextlib
import io
import pkgutil
import sys
import warnings
from collections.abc import Collection, Iterable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_NOT_LIBRARIES = """
    __main__ antigravity ensurepip idlelib test turtledemo venv _ios_support _pyrepl pydoc_data
""".split()


def import_whole(names: Iterable[str]) -> None:
    """Imports these modules with their submodules, as far as they can be imported here."""
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        waiting = sorted(names)
        while waiting:
            name = waiting.pop()
            if name.rpartition(".")[2] in _NOT_LIBRARIES:
                continue
            with contextlib.suppress(Exception):
                __import__(name)
                folders = getattr(sys.modules[name], "__path__", ())
                waiting += (found.name for found in pkgutil.iter_modules(folders, f"{name}."))


class Reserve:
    """The last finder. It gives the standard library, and the libraries that are `allowed`."""

    def __init__(self) -> None:
        self.allowed: Collection[str] = ()
        self._modules: dict[str, ModuleType] = {}

    def take(self, kept: Collection[str]) -> dict[str, ModuleType]:
        """Moves here all that is imported, but for what is `kept`. Gives what it took."""
        taken = {name: sys.modules.pop(name) for name in list(sys.modules) if name not in kept}
        self._modules |= taken
        return taken

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        top = name.partition(".")[0]
        is_allowed = top in sys.stdlib_module_names or top in self.allowed or top == "bareme"
        if name not in self._modules or not is_allowed:
            return None
        return ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self._modules[module.__name__]
