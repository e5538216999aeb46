"""Importing the program's files from the working folder, by whatever name leads to them."""

import os
import sys
import types
from collections.abc import Callable, Container, Iterable
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from typing import Any

from bareme.confined.compiling import whole_code
from bareme.confined.modules import Modules
from bareme.protocol.messages import SourceModule


def relative_to(folder: str, path: str | None) -> str:
    """The path inside `folder`, with `/`; nothing for one outside it."""
    prefix = folder + os.sep
    return path[len(prefix) :].replace(os.sep, "/") if path and path.startswith(prefix) else ""


def search_in(folder: str, files: Iterable[str]) -> None:
    """Puts the working folder first in `sys.path`, as pytest would, and the files' folders last."""
    sys.path.insert(0, folder)
    sys.path += {os.path.dirname(os.path.join(folder, file)) for file in files} - {folder}
    sys.path_importer_cache.pop(folder, None)


class FilesOnDisk:
    """A finder for the program's files, which Python locates as usual.

    A file is loaded with salvage, unless it is imported in order to be run: one of `scripts`, or
    any file that is reloaded.
    """

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self.scripts: Container[str] = ()
        self.after_load: Callable[[str, types.ModuleType], None] = lambda file, module: None
        self.loaded: dict[str, types.ModuleType] = {}  # by name
        modules.importable = set()  # only Python knows how the tests changed `sys.path`

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path)
        origin = spec.origin if spec else None
        file = self._modules.by_path.get(relative_to(self._modules.folder, origin))
        if spec is None or file is None:
            return None
        is_run = target is not None or file.file in self.scripts
        spec.loader = _Loader(name, str(origin), self, file, is_run)
        return spec

    def load(self, file: SourceModule, module: types.ModuleType, is_run: bool) -> None:
        self.loaded[module.__name__] = module
        self._modules.run(file, module, is_run or self._modules.runs_whole)
        self.after_load(file.file, module)


class _Loader(SourceFileLoader):
    def __init__(
        self, name: str, path: str, files: FilesOnDisk, file: SourceModule, is_run: bool
    ) -> None:
        super().__init__(name, path)
        self._files, self._file, self._is_run = files, file, is_run

    def get_code(self, fullname: str) -> types.CodeType:
        """The whole file, which is what `runpy` asks for."""
        return whole_code(self._file)

    def exec_module(self, module: types.ModuleType) -> None:
        self._files.load(self._file, module, self._is_run)
