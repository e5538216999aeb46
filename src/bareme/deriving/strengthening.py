"""Strengthening an exercise that is in a course."""

from pathlib import Path
from typing import Any

from bareme.course.decisions import decide
from bareme.course.definition_writer import edited
from bareme.course.loading import definition_file, load_exercises
from bareme.deriving.additions import (
    Additions,
    Progress,
    additions_to,
    is_left_over,
)
from bareme.model.drafts import DraftId, guesses_in
from bareme.model.exercise import Exercise
from bareme.model.paths import DERIVED_DATABASE
from bareme.model.recording import RECORDING
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _

OUTDATED_SUFFIX = ".old"


def strengthen(course: Path, exercise: Exercise, progress: Progress) -> Additions:
    """Derived files that the reference still passes stay as they are, with the teacher's edits and
    decisions. The others are set aside, and derived again as drafts."""
    if RECORDING in exercise.grader or not exercise.reference:
        message = _("There is no reference. Put a solution in reference/{exercise}/.")
        raise UserError(message.format(exercise=exercise.id))
    path = definition_file(course, exercise.id)
    additions = additions_to(exercise, progress)
    left_over = [name for name in exercise.definition.checks if is_left_over(name, additions.kept)]
    if not (additions.tables or additions.files or additions.outdated or left_over):
        return additions
    added: dict[str, Any] = {"checks": additions.tables}
    if additions.points and not exercise.definition.questions:
        added = {"questions": additions.applied_to(exercise).questions} | added

    def change(document: Any) -> None:
        for name in left_over:
            del document["checks"][name]
        for id, points in additions.points.items() if exercise.definition.questions else ():
            document["questions"][id]["points"] = int(points) if points % 1 == 0 else points
        if DERIVED_DATABASE in additions.files:
            document["database"] = additions.applied_to(exercise).database

    definition = edited(path, change, added)
    for name in additions.outdated:
        (path.parent / name).replace(path.parent / (name + OUTDATED_SUFFIX))
    # The tables first: a derived test that had none would count.
    atomic.write(path, definition)
    for name, content in additions.files.items():
        atomic.write(path.parent / name, content)
    return additions


def accept_all(course: Path, id: str) -> list[DraftId]:
    """Those that were waiting."""
    (exercise,) = load_exercises(course, [id])
    guesses = guesses_in(id, exercise.definition)
    waiting = [draft for draft, table in guesses.items() if table.decision == "waiting"]
    decide(course, dict.fromkeys(waiting, "fair"))
    return waiting
