"""Keeping the teacher's decisions on drafts, in exercise.toml."""

from collections.abc import Mapping
from pathlib import Path

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, read_exercises
from bareme.course.saving import save
from bareme.model.definition import Decision
from bareme.model.drafts import RULINGS, DraftId
from bareme.support.errors import UserError
from bareme.support.i18n import _

Decisions = Mapping[DraftId, Decision]


def decide(course: Path, decisions: Decisions) -> None:
    """Write the teacher's decisions in the course. No file changes unless they all can."""
    ids = [draft.exercise for draft in decisions]
    exercises = read_exercises(course, ids) if ids else []
    changes = [(files, decided(files, decisions)) for files in exercises]
    for before, after in changes:
        save(course, before, after, "decided")


def decided(files: ExerciseFiles, decisions: Decisions) -> ExerciseFiles:
    """A copy of an exercise, with the decisions that are about it."""
    own = {draft: decision for draft, decision in decisions.items() if draft.exercise == files.id}
    if not own:
        return files
    definition = definition_of(files)
    for draft, decision in own.items():
        if draft.section == "variants":
            definition.variants.setdefault(draft.name, {})[draft.variant] = RULINGS[decision]
        elif table := getattr(definition, draft.section).get(draft.name):
            table.decide(decision)
        else:
            raise UserError(_("The exercise has changed since. Grade the class again first."))
    return with_definition(files, definition)
