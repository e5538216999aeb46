"""Strengthening an exercise that is in a course."""

from collections.abc import Collection
from pathlib import Path

from msgspec.structs import replace

from bareme.course.decisions import decide
from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load, load_exercises
from bareme.exercises.deriving.additions import Additions, Progress, additions_to, is_left_over
from bareme.model.drafts import DraftId, waiting_in
from bareme.model.paths import DERIVED_DATABASE
from bareme.model.recording import RECORDING
from bareme.support.errors import UserError
from bareme.support.i18n import _

OUTDATED_SUFFIX = ".old"


def strengthened(
    files: ExerciseFiles, progress: Progress, only: Collection[str] | None = None
) -> tuple[ExerciseFiles, Additions]:
    """Gives an exercise's files with drafts derived for every question, or `only` for some.

    Derived files that the reference still passes stay as they are, with the teacher's edits and
    decisions. The others are set aside, and derived again.
    """
    exercise = load(files)
    if RECORDING in exercise.grader or not exercise.reference:
        message = _("There is no reference. Put a solution in reference/{exercise}/.")
        raise UserError(message.format(exercise=exercise.id))
    additions = additions_to(exercise, progress, only=only)
    grader = dict(files.grader)
    for name in additions.outdated:
        grader[name + OUTDATED_SUFFIX] = grader.pop(name)
    # Loading fills in a definition, and what it adds must not be written to exercise.toml.
    definition, applied = definition_of(files), additions.applied_to(exercise)
    kept = {n: t for n, t in definition.checks.items() if not is_left_over(n, additions.kept)}
    definition.checks = kept | additions.tables
    definition.variants = applied.variants
    for id, points in additions.points.items():
        definition.questions.setdefault(id, exercise.declared[id]).points = points
    if DERIVED_DATABASE in additions.files:
        definition.database = applied.database
    files = replace(files, grader=grader | additions.files)
    return with_definition(files, definition), additions


def accept_all(course: Path, id: str) -> list[DraftId]:
    """Makes every waiting draft of an exercise count, and lists them."""
    (exercise,) = load_exercises(course, [id])
    waiting = waiting_in(id, exercise.definition)
    decide(course, dict.fromkeys(waiting, "fair"))
    return waiting
