"""Bareme-windows.zip: the launcher, and a Python that has all that Bareme needs."""

import shutil
import sys
from pathlib import Path

from bareme.model.exercise import Files
from tools.bundle import windows_python
from tools.bundle.steps import HERE, ROOT, files_in, run, uv

TARGET = "x86_64-pc-windows-msvc"
_FOR_WINDOWS = [f"--python-platform={TARGET}", f"--python-version={windows_python.VERSION}"]
_LONGEST_NAME = 130  # Windows allows 259 characters; the rest is for the teacher's own folder


def build(wheel: Path, work: Path) -> Files:
    program, licences = work / "program", work / "licences"
    packages = program / "Lib" / "site-packages"
    windows_python.lay_out(program, licences, work)

    # This machine's Python gets the same versions, since it builds the component and the bytecode.
    versions, native = work / "versions.txt", work / "native"
    uv("pip", "compile", *_FOR_WINDOWS, "--output-file", versions, ROOT / "pyproject.toml")
    windows_python.create(native)
    python = native / "bin" / "python"
    install = ["pip", "install", "--python", python, "--only-binary=:all:", "--no-deps"]
    uv(*install, "--requirements", versions, wheel)
    uv(*install, "--requirements", versions, wheel, *_FOR_WINDOWS, "--target", packages)

    run(python, "-I", "-m", "bareme.grading.sandbox.wasm.shipping", packages)
    # The component has a part of componentize-py in it, but no longer needs the rest.
    (information,) = packages.glob("componentize_py-*.dist-info")
    shutil.copytree(information / "licenses", licences / "componentize-py")
    uv("pip", "uninstall", "--python", python, "--target", packages, "componentize-py")
    shutil.copytree(next(packages.glob("bareme-*.dist-info")) / "licenses", licences / "bareme")

    _tidy(packages, program / "Scripts")
    # The folder may be read-only, and unzipping changes the dates that bytecode would check.
    options = ["--invalidation-mode=unchecked-hash", "-s", program, "-x", "bareme/builtin"]
    run(python, "-I", "-m", "compileall", "-qf", *options, program / "Lib")

    files = {"Bareme.cmd": _with_crlf(HERE / "Bareme.cmd")}
    files |= files_in(licences, "licences") | files_in(program, "program")
    if too_long := [name for name in files if len(name) > _LONGEST_NAME]:
        sys.exit("\n".join(["These names are too long for Windows:", *too_long]))
    return files


def _tidy(packages: Path, scripts: Path) -> None:
    """ruff is the one program that Bareme starts. The other scripts name this machine's paths."""
    scripts.mkdir()
    shutil.move(packages / "bin" / "ruff.exe", scripts)
    shutil.rmtree(packages / "bin")
    for path in [*packages.glob("*.dist-info/direct_url.json"), *packages.glob(".lock")]:
        path.unlink()


def _with_crlf(path: Path) -> bytes:
    """With other line ends, cmd.exe may miss a label."""
    return path.read_text("utf-8").replace("\n", "\r\n").encode()
