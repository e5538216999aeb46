"""The history of a course: each exercise as it was before Bareme changed or removed it.

`.bareme-history/versions/ID/N.json` names the files of one version by their hashes, and
`.bareme-history/files/` holds each content once. Nothing is ever taken out.
"""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import starmap
from pathlib import Path
from typing import Literal

import msgspec

from bareme.course.names import FOLDERS
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _

HISTORY = ".bareme-history"

Cause = Literal["changed", "decided", "strengthened", "imported", "restored", "removed"]
"""What was about to happen to a version."""

Tree = dict[tuple[str, str], bytes]
"""Every byte of an exercise, by one of the course's `FOLDERS` and the path inside its own."""


class Version(msgspec.Struct):
    """One earlier state of an exercise. `files` gives the hash of each, by folder and by path."""

    format: Literal[1]
    number: int
    time: datetime
    cause: Cause
    files: dict[str, dict[str, str]]


def tree_of(course: Path, id: str) -> Tree:
    return {
        (folder, path.relative_to(course / folder / id).as_posix()): path.read_bytes()
        for folder in FOLDERS
        for path in files_in(course / folder / id)
    }


def files_in(folder: Path) -> Iterator[Path]:
    """The files below a folder, without the folders that Python and other tools keep there."""
    for parent, folders, names in os.walk(folder):
        folders[:] = (name for name in folders if name != "__pycache__" and name[0] != ".")
        yield from (Path(parent, name) for name in names)


def keep(course: Path, id: str, tree: Tree, cause: Cause) -> None:
    contents, folder = course / HISTORY / "files", folder_of(course, id)
    contents.mkdir(parents=True, exist_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    (course / HISTORY / ".gitignore").write_bytes(b"*\n")
    hashes: dict[str, dict[str, str]] = {}
    for (top, name), data in tree.items():
        hashes.setdefault(top, {})[name] = hash = hashlib.sha256(data).hexdigest()
        if not (contents / hash).exists():
            atomic.write(contents / hash, data)
    number = 1 + max((int(path.stem) for path in _version_files(folder)), default=0)
    version = Version(1, number, datetime.now().astimezone(), cause, hashes)
    atomic.write(folder / f"{number}.json", msgspec.json.encode(version))


def folder_of(course: Path, id: str) -> Path:
    return course / HISTORY / "versions" / id


def _version_files(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*.json") if path.stem.isdecimal()]


def versions(course: Path, id: str) -> list[Version]:
    """The earlier states of an exercise, the latest first."""
    found = []
    for path in _version_files(folder_of(course, id)):
        with suppress(msgspec.DecodeError):
            found.append(msgspec.json.decode(path.read_bytes(), type=Version))
    return sorted(found, key=lambda version: -version.number)


def latest_number(course: Path, id: str) -> int:
    """The number of an exercise's latest version, or 0 if it has none."""
    return max((version.number for version in versions(course, id)), default=0)


def ids_in_history(course: Path) -> list[str]:
    return sorted(path.name for path in (course / HISTORY / "versions").glob("*/"))


def earlier_tree(course: Path, id: str, number: int) -> Tree:
    version = next((each for each in versions(course, id) if each.number == number), None)
    with suppress(FileNotFoundError):
        if version and all(starmap(_stays_inside, version.files.items())):
            return {
                (top, name): (course / HISTORY / "files" / Path(hash).name).read_bytes()
                for top, hashes in version.files.items()
                for name, hash in hashes.items()
            }
    message = _("This version is no longer in {folder}.")
    raise UserError(message.format(folder=course / HISTORY))


def _stays_inside(folder: str, names: Iterable[str]) -> bool:
    """Whether these files are in the exercise. The history may have come from a colleague."""
    paths = map(Path, names)
    return folder in FOLDERS and not any(path.anchor or ".." in path.parts for path in paths)
