"""A student's sheet in a printout of the whole class."""

from markupsafe import Markup
from msgspec.structs import replace

from bareme.classwork.outputs.html.anchors import student_anchor, within
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.results.summary import Row
from bareme.model.report import Check, Question, Report
from bareme.model.submission import Submission
from bareme.support.i18n import ngettext


def sheet(pages: Pages, report: Report, submission: Submission, row: Row) -> Markup:
    """Paper goes round, so it only counts the hidden checks that fail: not even their titles."""
    exercises = [
        replace(exercise, questions=list(map(_without_hidden_checks, exercise.questions)))
        for exercise in report.exercises
    ]
    feedback = [pages.feedback(exercise) for exercise in exercises]
    html = pages.sheet(replace(report, exercises=exercises), submission, row, feedback)
    return within(student_anchor(row.id), html)


def _without_hidden_checks(question: Question) -> Question:
    checks = [check for check in question.checks if not check.hidden]
    if failed := [c for c in question.checks if c.hidden and c.failed and c.weight]:
        title = ngettext("{count} hidden check fails", "{count} hidden checks fail", len(failed))
        checks.append(
            Check(f"{question.id} hidden", title.format(count=len(failed)), failed[0].verdict)
        )
    return replace(question, checks=checks)
