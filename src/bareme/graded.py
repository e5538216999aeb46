"""What the engine gives back for one student and one exercise."""

from msgspec import Struct

from bareme import scoring
from bareme.exercise import Exercise
from bareme.i18n import localised
from bareme.report import Check, ExerciseReport, Feedback, Note, Question


class Graded(Struct):
    """`repeatable` is false after a grader fault or a wall-clock timeout, which may not recur."""

    report: ExerciseReport
    notes: list[Note]
    protections: list[str]
    repeatable: bool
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
