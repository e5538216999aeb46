"""Putting the teacher's marks on an automatic report."""

from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

from bareme.classwork.results.fingerprints import Fingerprints
from bareme.classwork.results.marks import (
    BONUS,
    PENALTY,
    AnswerId,
    Comments,
    Mark,
    ShownAnswer,
    SignedMark,
    given_comment,
    given_points,
    is_overtaken,
)
from bareme.model import scoring
from bareme.model.display import show_number
from bareme.model.notes import NoteKind
from bareme.model.report import Adjustment, Note, Question, Report
from bareme.support.i18n import _


def with_marks(
    report: Report, marks: Mapping[AnswerId, SignedMark], comments: Comments, prints: Fingerprints
) -> Report:
    """The report with its student's marks, and notes on those that are in doubt."""
    if not marks:
        return report
    student, exercises, notes = report.student.id, [], list(report.notes)
    for exercise in report.exercises:
        questions = []
        for question in exercise.questions:
            if signed := marks.get(AnswerId(student, exercise.id, question.id)):
                shown = ShownAnswer(
                    prints[exercise.id, question.id], _automatic(question), question.worth
                )
                if signed.is_outdated(shown.work):
                    notes.append(_changed(exercise.id, question.id))
                elif is_overtaken(signed, comments, shown):
                    notes.append(_overtaken(exercise.id, question))
                question = _marked(question, signed.mark, comments)
            questions.append(question)
        exercises.append(scoring.with_questions(exercise, questions))
    worth = scoring.worth_of(question for _exercise, question in report.questions())
    adjustments = []
    for label, kind, sign in ((BONUS, NoteKind.BONUS, 1), (PENALTY, NoteKind.PENALTY, -1)):
        mark = marks.get(AnswerId(student, "", label), SignedMark()).mark
        if points := given_points(mark, comments, None, worth):
            reason = given_comment(mark, comments)
            adjustments.append(
                Adjustment(sign * scoring.rounded(points), str(sign * points), reason)
            )
            notes.append(kind.note(describe(adjustments[-1], report.max_score)))
    return scoring.student_report(report.student, exercises, notes, report.provenance, adjustments)


def describe(adjustment: Adjustment, maximum: float) -> str:
    """A bonus or a penalty in words, with the maximum, since the mark is on another scale."""
    text = _("Bonus: +{points} of {maximum} points.")
    if adjustment.exact_points.startswith("-"):
        text = _("Penalty: -{points} of {maximum} points.")
    text = text.format(points=show_number(abs(adjustment.points)), maximum=show_number(maximum))
    return f"{text} {adjustment.reason}".strip()


def _marked(question: Question, mark: Mark, comments: Comments) -> Question:
    comment = given_comment(mark, comments)
    question = replace(question, comment=comment, line_comments=list(mark.line_comments))
    if question.status == "ungraded" and not question.worth:
        return question  # a grader that cannot even list its tests does not know the maximum
    earned = given_points(mark, comments, _automatic(question), question.worth)
    return question if earned is None else scoring.with_teacher_mark(question, earned)


def _automatic(question: Question) -> Fraction | None:
    return None if question.exact_score is None else Fraction(question.exact_score)


def _overtaken(exercise: str, question: Question) -> Note:
    message = _(
        "The tests of {question} changed after you marked it, and now give {score}. "
        "Your mark still applies."
    )
    text = message.format(question=question.id, score=show_number(question.score or 0))
    return NoteKind.OVERTAKEN.note(text, exercise)


def _changed(exercise: str, question: str) -> Note:
    message = _("The work for {question} changed after it was marked. The mark still applies.")
    return NoteKind.CHANGED_SINCE_MARKED.note(message.format(question=question), exercise)
