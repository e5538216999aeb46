"""Whole exercises from a colleague: the zip that `bareme share` writes, or their course."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, is_course, load, read_exercises
from bareme.course.names import FOLDERS, check_id
from bareme.course.saving import as_tree
from bareme.exercises.deriving.strengthening import OUTDATED_SUFFIX
from bareme.exercises.importers.layout import is_worth_opening
from bareme.exercises.importers.sketch import Unusable
from bareme.grading.engine.libraries import absolute_paths
from bareme.kit.archive import is_untouched, zipped
from bareme.model.recording import RECORDING
from bareme.support.archives import ZipReader
from bareme.support.errors import UserError
from bareme.support.i18n import _


def shared_zip(exercises: Sequence[ExerciseFiles]) -> bytes:
    """Zip the three folders of each exercise. No student's work and no mark goes with them."""
    for files in exercises:
        if RECORDING in files.grader:
            raise UserError(_("This course is itself a kit. Give the teacher's with --course DIR."))
        load(files)
    return zipped(
        {
            f"{top}/{files.id}/{name}": data
            for files in exercises
            for (top, name), data in as_tree(files).items()
            if not name.endswith("_derived.py" + OUTDATED_SUFFIX)
        }
    )


def is_a_shared_zip(path: Path) -> bool:
    """Whether `bareme share` wrote this file, and nobody has changed it since."""
    if not is_untouched(path):
        return False
    with path.open("rb") as file:
        return all(member.path.partition("/")[0] in FOLDERS for member in ZipReader(file).members)


def courses_in(path: Path, own: Path) -> Iterator[Path]:
    """The courses at any depth under a path, except the teacher's `own`."""
    for parent, folders, _names in os.walk(path):
        if is_course(Path(parent)) and Path(parent).resolve() != own.resolve():
            folders.clear()
            yield Path(parent)
        folders[:] = sorted(name for name in folders if is_worth_opening(Path(parent, name)))


def is_a_kit(course: Path) -> bool:
    return any(course.glob(f"graders/*/{RECORDING}"))


def read(course: Path, id: str) -> tuple[ExerciseFiles, list[str]]:
    """Read a colleague's exercise, and give warnings about it.

    It is someone else's, so it may neither link to a file of this computer nor read one.
    """
    check_id(id)
    for folder in (course / top / id for top in FOLDERS):
        paths = (folder.parent, folder, *folder.rglob("*"))
        if link := next((p for p in paths if not _is_really_there(p, course)), None):
            message = _("{file} is a link to another place. Put a copy there instead")
            raise Unusable(message.format(file=link.relative_to(course)))
    (files,) = read_exercises(course, [id])
    if not (outside := absolute_paths(load(files))):
        return files, []
    definition = definition_of(files)
    definition.outside_files = False
    message = _("Its tests name {path}, outside the course. They are not allowed to read it.")
    return with_definition(files, definition), [message.format(path=outside[0])]


def _is_really_there(path: Path, course: Path) -> bool:
    return path.resolve() == course.resolve() / path.relative_to(course)
