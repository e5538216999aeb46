"""The exercises that a class was graded with, beside what the course has made of them since."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from bareme.classwork.results.database import has_course, keep_course
from bareme.classwork.results.store import Store
from bareme.course.loading import ExerciseFiles, exercise_ids, load, read_exercises
from bareme.support.errors import UserError
from bareme.support.i18n import _


def kept_course(store: Store, course: Path | None = None) -> list[ExerciseFiles]:
    """The store's copy. It is empty if a release kept none, and none can be made."""
    make_missing_copy(store, course)
    return store.course_copy()


def make_missing_copy(store: Store, course: Path | None) -> None:
    """Gives a copy to a folder of a release, which kept none, if its reports show that the course's
    exercises are still the same."""
    with store.reading() as ledger:
        if has_course(ledger.db):
            return
    run, course = store.run(), course or store.course()
    if course is None or not run.students:
        return
    as_graded = store.automatic_result(run.students[0].id)[0].provenance.grader_hashes
    known = {exercise.id for exercise in run.every_exercise}
    copy = [files for files in read_exercises(course) if files.id in known]
    today = {files.id: _digest(files) for files in copy if files.id in as_graded}
    if as_graded and as_graded == today:
        with store.database.writing() as db:
            if not has_course(db):  # as a run may have done meanwhile
                keep_course(db, copy)


def needed_course(store: Store, course: Path | None = None) -> list[ExerciseFiles]:
    if copy := kept_course(store, course):
        return copy
    raise UserError(
        _(
            "This class was graded by an earlier Bareme, which kept no copy of its exercises, and "
            "they have changed or moved since. Grade it again with today's exercises first."
        )
    )


def in_course(course: Path | None, ids: Sequence[str]) -> dict[str, ExerciseFiles]:
    """Those of these exercises that the course still has."""
    still = [id for id in exercise_ids(course) if id in ids] if course else []
    return {files.id: files for files in read_exercises(course, still)} if course and still else {}


def changed_since(kept: Sequence[ExerciseFiles], now: Mapping[str, ExerciseFiles]) -> list[str]:
    """The ids of the exercises that differ now. A comment in exercise.toml, or the order of its
    keys, is no change."""
    before = {files.id: files for files in kept}
    return [
        id
        for id, files in now.items()
        if files != before.get(id) and (id not in before or _digest(files) != _digest(before[id]))
    ]


def _digest(files: ExerciseFiles) -> str:
    with suppress(UserError):
        return load(files).digest
    return ""
