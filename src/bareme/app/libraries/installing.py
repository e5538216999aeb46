"""The job that installs libraries, with pip and the index that the user's pip is set up with."""

import re
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

from bareme.app.libraries.folder import LibraryFolder
from bareme.classwork.assignment.stored import Progress
from bareme.support import packages
from bareme.support.errors import UserError
from bareme.support.i18n import _

# With wheels alone, nothing that is downloaded runs during the installation.
_OPTIONS = ["--only-binary=:all:", "--no-input", "--disable-pip-version-check", "--retries=2"]
_UNREACHABLE = re.compile(r"connection broken by|connection error|Could not fetch URL", re.I)


def install(names: list[str], library_folder: LibraryFolder | None, _progress: Progress) -> None:
    if library_folder is None:
        _pip_install(names)
    else:
        with library_folder.adding() as folder:
            _pip_install(names, "--no-user", f"--target={folder}")


def _pip_install(names: list[str], *options: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "installed.txt").write_text(_installed_versions(), "utf-8")
        pip = [sys.executable, "-Xutf8", "-m", "pip", "install", "--constraint=installed.txt"]
        done = subprocess.run(
            [*pip, *_OPTIONS, *options, *names],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
    if done.returncode:
        raise UserError(_failure(names, done.stderr))


def _installed_versions() -> str:
    """Constraints that keep pip from changing what is installed: Bareme is running on it, and marks
    were given with it."""
    first_wins = reversed([each for each in metadata.distributions() if each.name])
    versions = {packages.normalised(each.name): each.version for each in first_wins}
    return "".join(f"{name}=={version}\n" for name, version in versions.items())


def _failure(names: list[str], output: str) -> str:
    if _UNREACHABLE.search(output):
        message = _(
            "{names} could not be downloaded. Check the connection to the Internet, and try again. "
            "A school's network may block pypi.org."
        )
    else:
        message = _("{names} could not be installed.")
    cause = output.strip().splitlines()[-3:]
    return "\n".join([message.format(names=", ".join(names)), *(f"pip: {line}" for line in cause)])
