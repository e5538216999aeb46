"""What a confined process may import and use."""

import os
import sys
from collections.abc import Iterable
from typing import Literal, NamedTuple

from bareme.support.packages import paths_of

_TESTING_TOOLS = {"pytest", "hypothesis"}


class Environment(NamedTuple):
    """Processes of one environment are forked from one parent, which has imported `preload`.

    `libraries` are the top-level names that may be imported besides the standard library, with
    whatever they depend on. The reference never shares a parent or a folder with students.
    `outside_files` may be read too. `shared_folder` belongs to another environment, and is used
    for temporary files.
    """

    owner: Literal["student", "teacher"] = "student"
    libraries: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    runs_checks: bool = False
    may_start_programs: bool = False
    outside_files: tuple[str, ...] = ()
    shared_folder: str = ""

    def importing(self, modules: Iterable[str]) -> "Environment":
        """With these modules of the standard library, pytest or Hypothesis loaded too."""
        preload = sorted({*self.preload, *modules})
        libraries = sorted({*self.libraries, *_TESTING_TOOLS.intersection(preload)})
        return self._replace(libraries=tuple(libraries), preload=tuple(preload))

    def packages(self) -> list[str]:
        """The paths that its processes may read."""
        extras = [name for name in self.libraries if name not in _TESTING_TOOLS]
        return paths_of(self.libraries, with_extras_of=extras)

    def has(self, library: str) -> bool:
        """By the name that `import` takes."""
        return any(os.path.basename(path).partition(".")[0] == library for path in self.packages())

    def variables(self, temporary: str) -> dict[str, str]:
        """Nothing of the teacher's own, where a token may be."""
        variables = dict.fromkeys(("HOME", "USERPROFILE"), temporary)
        variables |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), self.shared_folder or temporary)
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
            variables["MPLCONFIGDIR"] = _font_list_folder()
        return variables


def _font_list_folder() -> str:
    """matplotlib takes seconds to list the fonts, unless it may keep the list between runs."""
    caches = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME")
    return os.path.join(caches or os.path.expanduser("~/.cache"), "bareme", "matplotlib")
