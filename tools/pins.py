"""Pin the newest Pyodide, editor and wheels of the students' site: `python tools/pins.py`.

It needs npm. Run the tests of tests/students_site afterwards.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec

from bareme.kit.site.downloads import sha256
from bareme.kit.site.pins import PINS, NpmPackage, Pins

PYODIDE_FILES = [
    "pyodide.mjs",
    "pyodide.asm.mjs",
    "pyodide.asm.wasm",
    "python_stdlib.zip",
    "pyodide-lock.json",
]
EDITOR = ["@codemirror/commands", "@codemirror/lang-python"]
WHEELS = ["pytest>=9,<10", "hypothesis>=6.140,<7", "msgspec", "chardet>=7.8,<8"]


def install(folder: Path, names: list[str]) -> list[Path]:
    """The folders of these npm packages and of all that they depend on."""
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    npm = shutil.which("npm") or "npm"
    subprocess.run([npm, "install", "--ignore-scripts", *names], cwd=folder, check=True)
    lock = json.loads((folder / "package-lock.json").read_bytes())
    return [folder / path for path in lock["packages"] if path]


def pinned(folder: Path, files: list[str] | None = None) -> NpmPackage:
    """By default, the package's ES module and its licence."""
    package = json.loads((folder / "package.json").read_bytes())
    files = files or [(package.get("module") or package["main"]).removeprefix("./"), "LICENSE"]
    hashes = {name: sha256((folder / name).read_bytes()) for name in files}
    return NpmPackage(package["name"], package["version"], hashes)


def newest(folder: Path) -> Pins:
    [pyodide] = [path for path in install(folder / "a", ["pyodide"]) if path.name == "pyodide"]
    info = json.loads((pyodide / "pyodide-lock.json").read_bytes())["info"]
    python = info["python"].rpartition(".")[0]
    platform = f"pyemscripten_{info['abi_version']}_{info['arch']}"
    target = ["--only-binary=:all:", f"--platform={platform}", f"--python-version={python}"]
    pip = [sys.executable, "-m", "pip", "download", "--quiet"]
    subprocess.run([*pip, *target, *WHEELS], cwd=folder, check=True)
    return Pins(
        pinned(pyodide, PYODIDE_FILES),
        python,
        platform,
        [pinned(path) for path in install(folder / "b", EDITOR)],
        {path.name: sha256(path.read_bytes()) for path in sorted(folder.glob("*.whl"))},
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        PINS.write_bytes(msgspec.json.format(msgspec.json.encode(newest(Path(scratch)))) + b"\n")
