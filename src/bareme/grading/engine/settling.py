"""The ways in which the grading of a question ends. Each sets its status and its score."""

from fractions import Fraction

from bareme.model import scoring
from bareme.model.report import Check, Feedback, Question, Status


def scored(question: Question, share: Fraction) -> Question:
    """Give it this share of its points."""
    earned = share * question.worth
    return _settled(question, scoring.status_of(earned, question.worth), earned)


def missing(question: Question) -> Question:
    return _settled(question, "missing", Fraction(0))


def pending(question: Question) -> Question:
    """Have it wait for the teacher. It stays automatic, so `check` does not call it a success."""
    return _settled(question, "pending", None)


def marked_by_hand(question: Question) -> Question:
    """Have it wait for the teacher, since no check can give its mark."""
    question.automatic = False
    return pending(question)


def ungraded(question: Question, fault: str = "") -> Question:
    """Give it no score, since the grader is faulty. Pass the `fault` if no check tells it yet."""
    if fault:
        feedback = Feedback(fault)
        question.checks = [Check(question.id, question.title, "grader_fault", feedback=feedback)]
    return _settled(question, "ungraded", None)


def _settled(question: Question, status: Status, earned: Fraction | None) -> Question:
    question.status = status
    for name, value in scoring.score_fields(earned, question.worth).items():
        setattr(question, name, value)
    return question
