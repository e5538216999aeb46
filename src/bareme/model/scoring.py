"""From exact points to a report. Pure functions; the only place that rounds."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from bareme.model.paths import masked_id
from bareme.model.report import (
    Adjustment,
    Check,
    ExerciseReport,
    Note,
    Provenance,
    Question,
    Report,
    Status,
    Student,
)


@lru_cache(maxsize=256)
def exact(number: float) -> Fraction:
    """The decimal that the teacher typed, not its binary neighbour."""
    return Fraction(str(number))


def rounded(points: Fraction) -> float:
    """Round half up, to two decimals."""
    return (200 * points.numerator + points.denominator) // (2 * points.denominator) / 100


def score_fields(earned: Fraction | None, worth: Fraction) -> dict[str, Any]:
    """The four fields of a question that state its points."""
    return {
        "score": None if earned is None else rounded(earned),
        "max_score": rounded(worth),
        "exact_score": None if earned is None else str(earned),
        "exact_max_score": str(worth),
    }


def weigh(weights: Iterable[float]) -> Fraction:
    """An exact sum."""
    return _sum(tuple(weights))


@lru_cache(maxsize=1024)  # fractions are slow to add, and a class repeats the same sums
def _sum(weights: tuple[float, ...]) -> Fraction:
    return sum(map(exact, weights), Fraction(0))


def share_passed(checks: Sequence[Check]) -> Fraction:
    """The share of the checks' weight that is earned by passes, and by the credit that a failed
    test chose to give."""
    total = weigh(check.weight for check in checks if check.verdict != "skipped")
    passed = weigh(check.weight for check in checks if check.verdict == "pass")
    for check in checks:
        if check.failed and check.partial_credit > 0:
            passed += exact(check.weight) * exact(min(check.partial_credit, 1))
    return passed / total if total else Fraction(0)


def status_of(earned: Fraction, worth: Fraction) -> Status:
    if earned >= worth:
        return "passed"
    return "partial" if earned else "failed"


def with_teacher_mark(question: Question, earned: Fraction) -> Question:
    return replace(
        question,
        status=status_of(earned, question.worth),
        marked_by_teacher=True,
        **score_fields(earned, question.worth),
    )


def totals(questions: Iterable[Question]) -> tuple[Fraction, Fraction]:
    """Points earned and points possible, unrounded."""
    earned = worth = Fraction(0)
    for question in questions:
        earned += question.earned
        worth += question.worth
    return earned, worth


def worth_of(questions: Iterable[Question]) -> Fraction:
    return _sum_of_fractions(tuple(question.exact_max_score for question in questions))


@lru_cache(maxsize=64)
def _sum_of_fractions(fractions: tuple[str, ...]) -> Fraction:
    return sum(map(Fraction, fractions), Fraction(0))


def adjusted(earned: Fraction, worth: Fraction, adjustments: Sequence[Adjustment]) -> Fraction:
    """The points after adjustments. A bonus stops at the maximum, and a penalty at zero."""
    if not adjustments:
        return earned
    earned += sum(Fraction(adjustment.exact_points) for adjustment in adjustments)
    return min(max(earned, Fraction(0)), worth)


def _total_fields(
    questions: list[Question], adjustments: Sequence[Adjustment] = ()
) -> dict[str, Any]:
    earned, worth = totals(questions)
    earned = adjusted(earned, worth, adjustments)
    complete = all(question.score is not None for question in questions)
    return {"score": rounded(earned), "max_score": rounded(worth), "complete": complete}


def exercise_report(id: str, title: str, questions: list[Question]) -> ExerciseReport:
    return ExerciseReport(id=id, title=title, questions=questions, **_total_fields(questions))


def with_questions(exercise: ExerciseReport, questions: list[Question]) -> ExerciseReport:
    return replace(exercise, questions=questions, **_total_fields(questions))


def student_report(
    student: Student,
    exercises: list[ExerciseReport],
    notes: list[Note],
    provenance: Provenance,
    adjustments: Sequence[Adjustment] = (),
) -> Report:
    questions = [question for exercise in exercises for question in exercise.questions]
    return Report(
        student=student,
        exercises=exercises,
        notes=notes,
        adjustments=list(adjustments),
        provenance=provenance,
        **_total_fields(questions, adjustments),
    )


def _as_students_see_it(check: Check) -> Check:
    if not check.hidden:
        if check.feedback and check.feedback.variants:
            return replace(check, feedback=replace(check.feedback, variants=[]))
        return check
    feedback = check.feedback if check.verdict == "skipped" else None
    return replace(check, id=masked_id(check.id), feedback=feedback, pictures=None)


def for_student(report: Report) -> Report:
    """The report without what hidden checks would give away, nor what is for the teacher."""

    def redacted(question: Question) -> Question:
        return replace(question, checks=list(map(_as_students_see_it, question.checks)))

    exercises = [
        replace(exercise, questions=[redacted(question) for question in exercise.questions])
        for exercise in report.exercises
    ]
    notes = [note for note in report.notes if not note.for_teacher]
    return replace(report, exercises=exercises, notes=notes)
