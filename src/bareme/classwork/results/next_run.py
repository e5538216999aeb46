"""Describing a run that is about to start."""

import math
from collections.abc import Sequence
from pathlib import Path

from bareme.classwork.results.folder import CLASS_FILES
from bareme.classwork.results.run import ClassRun, InputPath, definitions
from bareme.model.exercise import Exercise
from bareme.model.report import Note, Student
from bareme.support.errors import UserError
from bareme.support.i18n import _, language


def next_run(
    out: Path,
    exercises: Sequence[Exercise],
    students: Sequence[Student],
    *,
    roster: Path | None,
    scale: float,
    notes: Sequence[Note],
    left_out: Sequence[Exercise] = (),
    other_students: Sequence[Student] = (),
    course: Path | None = None,
    source: Path | None = None,
    platform: str = "",
    canvas_column: str = "",
    added: Sequence[str] = (),
) -> ClassRun:
    if not (math.isfinite(scale) and 0 < scale <= 1e6):
        raise UserError(_("The scale must be a number above zero, like 20 or 100."))
    if roster and roster.resolve() in (out.resolve() / name for name in CLASS_FILES):
        message = _("This run would overwrite the class list {file}. Give a copy of it instead.")
        raise UserError(message.format(file=roster))
    return ClassRun(
        language=language(),
        exercises=definitions(exercises),
        left_out=definitions(left_out),
        students=list(students),
        other_students=list(other_students),
        scale=scale,
        notes=list(notes),
        class_list=f"roster{roster.suffix.lower()}" if roster else "",
        platform=platform,
        canvas_column=canvas_column,
        course=InputPath.of(course, out) if course else None,
        source=InputPath.of(source, out) if source else None,
        added=list(added),
    )
