"""The libraries that are installed beside Bareme: where they are, and what they need."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import invalidate_caches, metadata
from importlib.util import find_spec
from pathlib import Path

_PROJECT_OF = {
    "PIL": "pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "mpl_toolkits": "matplotlib",
    "pylab": "matplotlib",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
"""Well-known modules that pip knows under another name."""
_COMPILED = (".so", ".pyd", ".dll", ".dylib")
_NOT_LIBRARIES = ("..", "__pycache__", "bareme", "bin")


def location(module: str) -> str:
    """The file or folder of a top-level module, or nothing if it is not installed.

    An exercise chooses the name, and its libraries are loaded unconfined. So nothing is imported to
    find one, and what `python -m` would find in the working folder is none.
    """
    try:
        spec = None if "." in module else find_spec(module)
    except (ImportError, ValueError):
        return ""
    place = next(iter(spec.submodule_search_locations or [spec.origin or ""])) if spec else ""
    return "" if os.path.dirname(place) == os.getcwd() else place


def is_packaged(module: str) -> bool:
    """Was it installed, rather than found through PYTHONPATH or as an editable project?"""
    return os.path.basename(os.path.dirname(location(module))).endswith("-packages")


def module_name(name: str) -> str:
    """The name that `import` takes, for a module or a project: `PIL` for `Pillow`."""
    if name.isidentifier() and location(name):
        return name
    plain = name.lower().replace("-", "_")
    if location(plain):
        return plain
    known = [module for module, project in _PROJECT_OF.items() if project == name.lower()]
    stems = (entry.removesuffix(".py") for entry in _entries(name))
    return next(filter(str.isidentifier, (*known, *stems)), plain)


def project_name(module: str) -> str:
    """What to give to `pip install`."""
    name = _PROJECT_OF.get(module, module)
    if location(module) and not _distribution(name):
        name = metadata.packages_distributions().get(module, [name])[0]
    return name.replace("_", "-")


def paths_of(modules: Iterable[str], with_extras_of: Iterable[str] = ()) -> list[str]:
    """The files and folders of these modules and of all that they require. Extras are what a
    library can use if it is there, such as openpyxl for pandas."""
    modules = list(modules)
    waiting = [project_name(module) for module in modules]
    for module in with_extras_of:
        waiting += _requirements(project_name(module), with_extras=True)
    paths, seen = {location(module) for module in modules}, set()
    while waiting:
        project = normalised(waiting.pop())
        distribution = _distribution(project)
        if distribution and project not in seen and project != "bareme":
            seen.add(project)
            paths |= {str(distribution.locate_file(entry)) for entry in _entries(project)}
            waiting += _requirements(project, with_extras=False)
    return sorted(path for path in paths if os.path.exists(path))


def has_compiled_code(path: str) -> bool:
    """Does a package need compiled code? A module that is also there as Python does not count,
    since it was only compiled for speed."""
    files = Path(path).rglob("*") if os.path.isdir(path) else [Path(path)]
    compiled = (file for file in files if file.suffix in _COMPILED)
    return any(
        not file.with_name(file.name.partition(".")[0] + ".py").exists() for file in compiled
    )


def copy_without_compiled_code(paths: Iterable[str], folder: Path) -> None:
    left_out = shutil.ignore_patterns("__pycache__", *(f"*{suffix}" for suffix in _COMPILED))
    for path in map(Path, paths):
        if path.is_dir():
            shutil.copytree(
                path,
                folder / path.name,
                ignore=left_out,
                copy_function=shutil.copyfile,
                dirs_exist_ok=True,
            )
        elif path.suffix not in _COMPILED:
            shutil.copyfile(path, folder / path.name)


def pytest_plugins(module: str) -> list[str]:
    distribution = _distribution(project_name(module))
    entries = distribution.entry_points.select(group="pytest11") if distribution else ()
    return [entry.module for entry in entries]


def normalised(project: str) -> str:
    return re.sub(r"[-_.]+", "-", project).lower()


def look_again() -> None:
    """Forget what was found, after an installation."""
    invalidate_caches()
    _distribution.cache_clear()
    _entries.cache_clear()


@cache
def _distribution(project: str) -> metadata.Distribution | None:
    try:
        return metadata.distribution(project)
    except (metadata.PackageNotFoundError, ValueError):
        return None


@cache
def _entries(project: str) -> list[str]:
    """What a project put at the top of site-packages. `Distribution.files` is too slow on scipy."""
    distribution = _distribution(project)
    if distribution is None:
        return []
    if record := distribution.read_text("RECORD"):
        entries = set(re.findall(r'^"?([^/,\n"]+)', record, re.MULTILINE))
    else:  # as Debian packages it
        names = (distribution.read_text("top_level.txt") or project.replace("-", "_")).split()
        entries = {os.path.basename(location(name)) for name in names}
    return sorted(e for e in entries if e and e not in _NOT_LIBRARIES and not e.endswith(".pth"))


def _requirements(project: str, with_extras: bool) -> Iterator[str]:
    distribution = _distribution(project)
    if distribution is None:
        return
    for requirement in distribution.requires or ():
        name = re.match(r"[\w.-]+", requirement)
        if name and (with_extras or not re.search(r"\bextra\s*==", requirement)):
            yield name[0]
