"""A Python for Windows that runs from any folder, made of conda-forge's packages.

It is laid out as python.org's, so that it finds its DLLs and Tcl with nothing on PATH.
"""

import json
import shutil
from pathlib import Path

from tools.bundle.steps import run

VERSION = "3.13"

# The two files of Microsoft's runtime that python.org ships. Windows 10 has the C library.
_RUNTIME = ["vcruntime140.dll", "vcruntime140_1.dll"]
_BESIDE_PYTHON = ["python.exe", "python3*.dll", "zlib.dll", *_RUNTIME]
_LIBRARIES = ["ffi-*.dll", "lib*.dll", "sqlite3.dll", "tcl*.dll", "tk*.dll", "zlib1.dll"]
_UNUSED = shutil.ignore_patterns(
    *("__pycache__", "test", "idlelib", "turtledemo", "demos", "tzdata"),
    *("_test*.pyd", "_ctypes_test.pyd", "xxlimited*.pyd"),
)
_NOT_SHIPPED = {"ca-certificates", "python_abi", "tzdata", "ucrt", "vc", "vcomp14"}


def create(prefix: Path, *options: str) -> None:
    """Without options, a Python of the same version for this machine."""
    source = ["--override-channels", "--channel=conda-forge", f"python={VERSION}", "pip"]
    run("micromamba", "create", "--yes", "--quiet", "--prefix", prefix, *options, *source)


def lay_out(program: Path, licences: Path, work: Path) -> None:
    conda = work / "conda"
    create(conda, "--platform=win-64")
    for source, target in [
        ("Lib", "Lib"),
        ("DLLs", "DLLs"),
        *((f"Library/lib/{name}", f"tcl/{name}") for name in ("tcl8", "tcl8.6", "tk8.6")),
    ]:
        shutil.copytree(conda / source, program / target, ignore=_UNUSED)
    _copy(conda, _BESIDE_PYTHON, program)
    _copy(conda / "Library" / "bin", _LIBRARIES, program / "DLLs")

    for record in conda.glob("conda-meta/*.json"):
        package = json.loads(record.read_bytes())
        unpacked = Path(package["extracted_package_dir"])
        if package["name"] == "python":  # micromamba wrote this machine's path in its copy
            _copy(unpacked / "DLLs", ["_tkinter.pyd"], program / "DLLs")
        # SQLite, which is in the public domain, has none.
        if package["name"] not in _NOT_SHIPPED and (unpacked / "info/licenses").is_dir():
            shutil.copytree(unpacked / "info/licenses", licences / package["name"])


def _copy(folder: Path, patterns: list[str], target: Path) -> None:
    for pattern in patterns:
        if not (paths := list(folder.glob(pattern))):
            raise FileNotFoundError(f"conda-forge's Python no longer has {folder / pattern}")
        for path in paths:
            shutil.copy(path, target)
