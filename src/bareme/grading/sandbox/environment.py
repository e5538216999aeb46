"""What a confined process may import and use."""

import os
import sys
import zoneinfo
from collections.abc import Iterable
from functools import cache
from typing import Literal, NamedTuple

from bareme.grading.sandbox.workspace import Workspace
from bareme.support.caches import cache_folder
from bareme.support.packages import location, paths_of

TESTING_TOOLS = frozenset({"pytest", "hypothesis"})


class Environment(NamedTuple):
    """Processes of one environment are forked from one parent, which has imported `preload`.

    `libraries` are the top-level names that may be imported besides the standard library, with
    whatever they depend on. The reference never shares a parent or a folder with students.
    `outside_files` may be read too. `shared_folder` belongs to another environment, and is used
    for temporary files. One that `is_native` never runs in WebAssembly.
    """

    owner: Literal["student", "teacher"] = "student"
    libraries: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    runs_checks: bool = False
    may_start_programs: bool = False
    outside_files: tuple[str, ...] = ()
    shared_folder: str = ""
    is_native: bool = False

    def importing(self, modules: Iterable[str]) -> "Environment":
        """The same, with these modules of the standard library, pytest or Hypothesis loaded too."""
        preload = sorted({*self.preload, *modules})
        libraries = sorted({*self.libraries, *TESTING_TOOLS.intersection(preload)})
        return self._replace(libraries=tuple(libraries), preload=tuple(preload))

    def packages(self) -> list[str]:
        """The paths that its processes may read."""
        extras = [name for name in self.libraries if name not in TESTING_TOOLS]
        return paths_of(self.libraries, with_extras_of=extras)

    def packages_beyond_tools(self) -> list[str]:
        """The paths that its libraries cannot do without, but for pytest's and Hypothesis's."""
        own = [name for name in self.libraries if name not in TESTING_TOOLS]
        return sorted(set(paths_of(own)) - set(paths_of(TESTING_TOOLS))) if own else []

    def has(self, library: str) -> bool:
        """May this library be imported? It goes by the name that `import` takes."""
        return any(os.path.basename(path).partition(".")[0] == library for path in self.packages())

    def variables(self, workspace: Workspace) -> dict[str, str]:
        """The environment variables of its processes. The teacher's own may hold a token."""
        variables = dict.fromkeys(("HOME", "USERPROFILE"), workspace.home)
        temporary = self.shared_folder or workspace.temporary
        variables |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), temporary)
        variables["PYTHONTZPATH"] = time_zones_folder()
        variables |= {"PYTHONHASHSEED": "0", "MALLOC_ARENA_MAX": "1", "USER": "student"}
        variables |= {"PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1", "LANG": "C.UTF-8"}
        for name in ("SYSTEMROOT", "LD_LIBRARY_PATH", "COMSPEC", "PATHEXT"):  # Python needs these
            if name in os.environ:
                variables[name] = os.environ[name]
        system = os.path.join(os.environ.get("SYSTEMROOT", ""), "System32")
        programs = [system] if sys.platform == "win32" else ["/usr/bin", "/bin"]
        variables["PATH"] = os.pathsep.join([os.path.dirname(sys.executable), *programs])
        if self.libraries:
            threads = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
            variables |= dict.fromkeys(threads, "1")  # or CPU time would depend on the cores
            variables |= {"MPLBACKEND": "Agg", "SDL_VIDEODRIVER": "dummy"}
            variables["JOBLIB_MULTIPROCESSING"] = "0"  # or `n_jobs=-1` would start programs
        if any(name.startswith(("matplotlib", "seaborn")) for name in self.preload):
            # matplotlib takes seconds to list the fonts, unless it may keep the list between runs.
            variables["MPLCONFIGDIR"] = str(cache_folder() / "matplotlib")
        return variables


@cache
def time_zones_folder() -> str:
    """The folder that `ZoneInfo` reads here, if there is one."""
    folders = list(zoneinfo.TZPATH)
    if library := location("tzdata"):  # Windows has no other
        folders.append(os.path.join(library, "zoneinfo"))
    return next(filter(os.path.isdir, folders), "")
