"""A student's sheet in a printout of the whole class."""

from markupsafe import Markup
from msgspec.structs import replace

from bareme.classwork.outputs.html.anchors import student_anchor, within
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.results.summary import StudentRow
from bareme.model.report import Check, Question, Report
from bareme.model.scoring import for_student
from bareme.model.submission import Submission
from bareme.support.i18n import ngettext


def sheet(pages: Pages, report: Report, submission: Submission, row: StudentRow) -> Markup:
    """What the student's page says. Paper goes round, so the hidden checks that fail are only
    counted, without their titles."""
    report = for_student(report)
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
        id, verdict = f"{question.id} hidden", failed[0].verdict
        is_draft = all(check.draft for check in failed)
        checks.append(Check(id, title.format(count=len(failed)), verdict, draft=is_draft))
    return replace(question, checks=checks)
