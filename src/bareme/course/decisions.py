"""Keeping the teacher's decisions on drafts, in exercise.toml."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from bareme.course.definition_writer import edited
from bareme.course.loading import definition_file
from bareme.model.definition import Decision
from bareme.model.drafts import DraftId
from bareme.support import atomic


def decide(course: Path, decisions: Mapping[DraftId, Decision]) -> None:
    """No file changes unless they all can."""

    def note(exercise: str, document: Any) -> None:
        for draft, decision in decisions.items():
            if draft.exercise == exercise:
                table = document[draft.section][draft.name]
                table["draft"] = decision == "waiting"
                table.pop("not_asked", None)
                if decision == "not_asked":
                    table["not_asked"] = True

    paths = {draft.exercise: definition_file(course, draft.exercise) for draft in decisions}
    texts = {path: edited(path, partial(note, exercise), {}) for exercise, path in paths.items()}
    for path, text in texts.items():
        atomic.write(path, text)
