"""The Python packages of a site, listed in a lock file of the form that Pyodide loads."""

import json
import re
from collections.abc import Iterable
from importlib import metadata
from typing import Any

from bareme.kit.site.downloads import Downloads, Unavailable, sha256
from bareme.model.exercise import Files
from bareme.support.packages import project_name

Entry = dict[str, Any]
"""A package, as pyodide-lock.json describes it."""


class Libraries:
    """It starts with the checker and what that needs. `wheels` are the files of its packages.
    `failures` say why a library that Pyodide does have could not be added."""

    def __init__(self, downloads: Downloads, pyodide_lock: bytes, checker: Files) -> None:
        self._downloads = downloads
        lock = json.loads(pyodide_lock)
        self._info = lock["info"]
        self._built_for_pyodide: dict[str, Entry] = lock["packages"]
        self._entries: dict[str, Entry] = {}
        self.wheels: Files = {}
        self.failures: list[str] = []
        self.checker = self._add_wheels(downloads.pinned_wheels() | checker)

    def lock(self) -> bytes:
        return json.dumps({"info": self._info, "packages": self._entries}).encode()

    def add(self, module: str) -> list[str]:
        """The packages to load for `import module` to work: none if there is no wheel for it."""
        name = _normalised(project_name(module))
        if name in self.checker:
            return [name]
        try:
            return self._add_from_pyodide(name) or self._add_from_index(name)
        except Unavailable as error:
            packages = self._add_from_index(name)
            if not packages:
                self.failures.append(str(error))
            return packages

    def _add_from_pyodide(self, name: str) -> list[str]:
        if name not in self._built_for_pyodide:
            return []
        needed = self._with_dependencies([name])
        new = {name: entry for name, entry in needed.items() if name not in self._entries}
        hashes = {entry["file_name"]: entry["sha256"] for entry in new.values()}
        self.wheels |= self._downloads.pyodide_libraries(hashes)
        self._entries |= new
        return list(needed)

    def _with_dependencies(self, names: Iterable[str]) -> dict[str, Entry]:
        found: dict[str, Entry] = {}
        for name in map(_normalised, names):
            entry = self._built_for_pyodide[name]
            found |= {name: entry} | self._with_dependencies(entry["depends"])
        return found

    def _add_from_index(self, name: str) -> list[str]:
        """Only a package that the teacher installed: a name guessed from an import could be
        anybody's."""
        try:
            return self._add_wheels(self._downloads.published_wheels(name, metadata.version(name)))
        except (metadata.PackageNotFoundError, Unavailable):
            return []

    def _add_wheels(self, wheels: Files) -> list[str]:
        names = []
        for file, data in wheels.items():
            name, version = file.split("-")[:2]
            names.append(name := _normalised(name))
            if name not in self._entries:
                self.wheels[file] = data
                self._entries[name] = {
                    "name": name,
                    "version": version,
                    "file_name": file,
                    "sha256": sha256(data),
                    "package_type": "package",
                    "install_dir": "site",
                    "depends": [],
                    "imports": [],
                }
        return names


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
