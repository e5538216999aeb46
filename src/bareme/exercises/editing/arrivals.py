"""Imported exercises on their way into a course: what each would change, and putting it there."""

import difflib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from bareme.course import saving
from bareme.course.loading import ExerciseFiles, exercise_ids, load, read_exercises
from bareme.exercises.deriving.additions import Progress
from bareme.exercises.editing.updating.update import updated
from bareme.exercises.editing.updating.versions import ThreeVersions
from bareme.exercises.importers.importing import (
    Imported,
    ImportRequest,
    SkippedSource,
    import_sources,
)
from bareme.exercises.importers.origin import origin_of
from bareme.grading.batch.worker import WorkerDied
from bareme.model.display import show_number
from bareme.model.exercise import Exercise, is_text
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _

_LONGEST_DIFF = 200_000


@dataclass
class Arrival:
    """An imported exercise, with the `files` that the course would have. If it updates an exercise,
    `before` has that one's files."""

    imported: Imported
    files: ExerciseFiles
    before: ExerciseFiles | None = None
    about_the_update: Sequence[str] = ()

    @property
    def warnings(self) -> list[str]:
        return [*self.imported.warnings, *self.about_the_update]

    def put_in(self, course: Path) -> None:
        (course / "submissions").mkdir(parents=True, exist_ok=True)
        origin = self.imported.origin.as_tree()
        if self.before:
            saving.save(course, self.before, self.files, "imported", origin)
        else:
            saving.put(course, self.files.id, saving.as_tree(self.files) | origin, "imported")

    def as_imported(self, id: str) -> "Arrival":
        """Gives the import under another id, with none of the teacher's settings."""
        return Arrival(self.imported, replace(self.imported.files, id=id))

    def summary(self) -> Iterator[str]:
        """Tells what an update changes in the questions."""
        if self.before == self.files:
            yield _("Nothing has changed.")
        elif self.before:
            yield from _changes_in_questions(load(self.before), load(self.files))

    def diffs(self) -> dict[str, str]:
        """Gives each changed file's diff, the reference first. A binary file's is empty."""
        old, new = saving.as_tree(self.before or self.files), saving.as_tree(self.files)
        paths = sorted({*old, *new}, key=lambda path: (path[0] != "reference", path))
        return {
            f"{top}/{self.files.id}/{name}": _diff(*(t.get((top, name), b"") for t in (old, new)))
            for top, name in paths
            if old.get((top, name)) != new.get((top, name))
        }


def arrivals(request: ImportRequest, progress: Progress) -> Iterator[Arrival | SkippedSource]:
    """Imports the sources in the process's workers, without writing anything."""
    course = request.course
    for outcome in import_sources(request, progress):
        if isinstance(outcome, SkippedSource):
            yield outcome
        elif request.if_taken == "update" and outcome.id in exercise_ids(course):
            yield _update(outcome, course, progress)
        else:
            yield Arrival(outcome, outcome.files)


def _update(new: Imported, course: Path, progress: Progress) -> Arrival | SkippedSource:
    (ours,), origin = read_exercises(course, [new.id]), origin_of(course, new.id)
    try:
        versions = ThreeVersions(origin.files if origin else None, ours, new.files)
        files = updated(versions, progress)
    except (UserError, WorkerDied) as error:
        message = _("it cannot update {id}, which you may remove first. {cause}")
        return SkippedSource(new.source, message.format(id=new.id, cause=error))
    return Arrival(new, files, ours, versions.warnings)


def _changes_in_questions(old: Exercise, new: Exercise) -> Iterator[str]:
    if added := [id for id in new.declared if id not in old.declared]:
        yield _("New questions: {names}.").format(names=", ".join(added))
    if gone := [id for id in old.declared if id not in new.declared]:
        yield _("Questions that are gone: {names}.").format(names=", ".join(gone))
    for id in (id for id in new.declared if id in old.declared):
        before, after = old.declared[id].points, new.declared[id].points
        if before != after and before is not None and after is not None:
            message = _("The points of {question} go from {before} to {after}.")
            yield message.format(question=id, before=show_number(before), after=show_number(after))


def _diff(old: bytes, new: bytes) -> str:
    if len(old + new) > _LONGEST_DIFF or not (is_text(old) and is_text(new)):
        return ""
    before, after = (decode(data).splitlines() for data in (old, new))
    return "\n".join(list(difflib.unified_diff(before, after, n=2, lineterm=""))[2:])
