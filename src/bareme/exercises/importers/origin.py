"""An exercise as it was imported. What differs from that since is the teacher's own doing."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec

from bareme.course.history import Tree
from bareme.course.loading import ExerciseFiles
from bareme.model.exercise import Files

_PLACE = "graders", ".imported"
_LARGEST_KEPT = 200_000


class Origin(msgspec.Struct):
    """What an import made, as a course stores it. The `files` have the id that the source gave, and
    `starter` has the file that students were given, if there was one."""

    files: ExerciseFiles
    starter: Files = {}
    format: Literal[1] = 1

    def as_tree(self) -> Tree:
        folders = self.files.grader, self.files.reference, self.files.template
        briefs = ({name: brief(data) for name, data in folder.items()} for folder in folders)
        files = ExerciseFiles(self.files.id, *briefs)
        return {_PLACE: msgspec.msgpack.encode(Origin(files, self.starter))}


def brief(data: bytes) -> bytes:
    """The content, or the digest of a large file, of which it is enough to know whether it
    changed."""
    return data if len(data) <= _LARGEST_KEPT else b"\0" + hashlib.sha256(data).digest()


def origin_of(course: Path, id: str) -> Origin | None:
    """The exercise's origin. None if it was written by hand, or imported before origins were
    kept."""
    folder, name = _PLACE
    with suppress(OSError, msgspec.DecodeError):
        return msgspec.msgpack.decode((course / folder / id / name).read_bytes(), type=Origin)
    return None
