"""What the engine gives back for one student and one exercise."""

from collections.abc import Iterable

from msgspec import Struct

from bareme.model import scoring
from bareme.model.exercise import Exercise
from bareme.model.report import Check, ExerciseReport, Feedback, Note, Question
from bareme.support.i18n import localised


class GradedWork(Struct):
    """One student's work on one exercise, once graded.

    `repeatable` is false when the result must not be cached: after a grader fault, a wall-clock
    timeout or a full disk, which may not recur, and when the tests use files outside the course.
    `is_unconfined` is true when the code ran outside the sandbox, on the teacher's word.
    """

    report: ExerciseReport
    notes: list[Note]
    protections: list[str]
    repeatable: bool
    is_unconfined: bool = False
    seconds: float = 0.0


def weakest(protections: Iterable[list[str]]) -> list[str]:
    """The protections of the least confined process. One that never started has none to compare."""
    started = filter(None, protections)
    return min(started, key=lambda names: ("wasm" in names, len(names)), default=[])


def ungraded(exercise: Exercise, message: str) -> GradedWork:
    """The result when the engine itself failed: each question is the grader's fault."""
    questions = []
    for id, spec in exercise.questions.items():
        title = localised(spec.title) or id
        check = Check(id, title, "grader_fault", feedback=Feedback(message))
        points = scoring.score_fields(None, scoring.exact(spec.points or 0))
        questions.append(Question(id=id, title=title, status="ungraded", checks=[check], **points))
    report = scoring.exercise_report(exercise.id, exercise.title, questions)
    return GradedWork(report, notes=[], protections=[], repeatable=False)
