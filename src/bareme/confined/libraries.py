"""Making an environment's libraries importable, and loading them before any student comes."""

import os
import sys
import warnings
from importlib.machinery import ModuleSpec
from typing import Any


class _PartialFolder:
    """Finds a few of the packages in a folder. The others seem not to be installed, so that a
    library does without an optional one, rather than fail on a file that it may not read."""

    def __init__(self, folder: str, names: set[str]) -> None:
        self._finder, self._names = sys.path_hooks[-1](folder), names

    def find_spec(self, name: str, target: Any = None) -> ModuleSpec | None:
        return self._finder.find_spec(name, target) if name in self._names else None

    def invalidate_caches(self) -> None:
        pass


def load(packages: list[str], preload: list[str]) -> None:
    """Makes the packages at these paths importable, and imports the modules in `preload`."""
    folders: dict[str, set[str]] = {}
    for path in packages:
        folder, name = os.path.split(path)
        folders.setdefault(folder, set()).add(name.partition(".")[0])
    for folder, names in folders.items():
        sys.path.append(folder)
        sys.path_importer_cache[folder] = _PartialFolder(folder, names)
    with warnings.catch_warnings(action="ignore"):
        for name in preload:
            try:  # noqa: SIM105
                __import__(name)
            except Exception:  # the code that imports it will meet the same error, and show it
                pass
    # Its folder of settings was only lent for the list of fonts, which takes seconds to make.
    os.environ.pop("MPLCONFIGDIR", None)
    if "numpy" in sys.modules:
        __import__("numpy.random").random.seed(0)
    if threads := sys.modules.get("threadpoolctl"):
        # For scikit-learn it would read /proc, which is closed. It has another way.
        vars(threads)["_HAS_PROCFS"] = False


def set_up_tools(scratch: str) -> None:
    """Prepares pytest and Hypothesis, if they were loaded."""
    if "pytest" in sys.modules:
        from bareme.check_runtime import pytest_api

        pytest_api.import_plugins()
    if "hypothesis" in sys.modules:
        from bareme.check_runtime import hypothesis_api

        hypothesis_api.make_repeatable(os.path.join(scratch, "hypothesis"))
