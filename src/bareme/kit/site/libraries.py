"""The Python packages of a site, listed in a lock file of the form that Pyodide loads."""

import json
from collections.abc import Iterable
from importlib import metadata
from typing import Any

from bareme.kit.site.downloads import Downloads, Unavailable, sha256
from bareme.model.exercise import Files
from bareme.support.packages import normalised, project_name

_LockEntry = dict[str, Any]
"""A package, as pyodide-lock.json describes it."""


class SiteLibraries:
    """The packages of a site, starting with the checker and what that needs. `wheels` are their
    files. `failures` say why a library that Pyodide does have could not be added."""

    def __init__(self, downloads: Downloads, pyodide_lock: bytes, checker: Files) -> None:
        self._downloads = downloads
        lock = json.loads(pyodide_lock)
        self._info = lock["info"]
        self._built_for_pyodide: dict[str, _LockEntry] = lock["packages"]
        self._entries: dict[str, _LockEntry] = {}
        self.wheels: Files = {}
        self.failures: list[str] = []
        self.checker = self._add_wheels(downloads.pinned_wheels() | checker)

    def lock(self) -> bytes:
        return json.dumps({"info": self._info, "packages": self._entries}).encode()

    def add(self, module: str) -> list[str]:
        """The packages to load for `import module` to work: none if there is no wheel for it."""
        name = normalised(project_name(module))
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

    def _with_dependencies(self, names: Iterable[str]) -> dict[str, _LockEntry]:
        found: dict[str, _LockEntry] = {}
        for name in map(normalised, names):
            entry = self._built_for_pyodide[name]
            found |= {name: entry} | self._with_dependencies(entry["depends"])
        return found

    def _add_from_index(self, name: str) -> list[str]:
        """Adds a package from pip's index, if the teacher has installed it: a name guessed from an
        import could be anybody's."""
        try:
            return self._add_wheels(self._downloads.published_wheels(name, metadata.version(name)))
        except (metadata.PackageNotFoundError, Unavailable):
            return []

    def _add_wheels(self, wheels: Files) -> list[str]:
        names = []
        for file, data in wheels.items():
            name, version = file.split("-")[:2]
            names.append(name := normalised(name))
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
