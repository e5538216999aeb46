"""What the engine gives back for one student and one exercise."""

from msgspec import Struct

from bareme.model import scoring
from bareme.model.exercise import Exercise
from bareme.model.report import Check, ExerciseReport, Feedback, Note, Question
from bareme.support.i18n import localised


class Graded(Struct):
    """`repeatable` is false when the result must not be cached: after a grader fault, a wall-clock
    timeout or a full disk, which may not recur, and when the tests use files outside the course.
    `is_unconfined` is true when the code ran outside the sandbox, on the teacher's word."""

    report: ExerciseReport
    notes: list[Note]
    protections: list[str]
    repeatable: bool
    is_unconfined: bool = False
    seconds: float = 0.0


def ungraded(exercise: Exercise, message: str) -> Graded:
    """For when the engine itself gave way."""
    questions = [
        Question(
            id=id,
            title=localised(spec.title) or id,
            status="ungraded",
            checks=[
                Check(id, localised(spec.title) or id, "grader_fault", feedback=Feedback(message))
            ],
            **scoring.score_fields(None, scoring.exact(spec.points or 0)),
        )
        for id, spec in exercise.questions.items()
    ]
    return Graded(scoring.exercise_report(exercise.id, exercise.title, questions), [], [], False)
