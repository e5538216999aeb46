"""Running a draft's solution and template through the engine, in a worker."""

from msgspec import Struct

from bareme.batch.task import prepare_once
from bareme.engine.grading import grade_work
from bareme.model.report import Feedback
from bareme.support.i18n import _


class DryRun(Struct):
    """`failures` says how the reference fails each test that it does, by the test's name.
    `head_starts` are the questions in which the template earns something."""

    failures: dict[str, str]
    head_starts: list[str]
    checks: int
    needs_fresh_copy: bool


def try_exercise(encoded: bytes) -> DryRun:
    prepared = prepare_once(encoded)
    failures = {}
    for check in prepared.checks:
        if check.fault:
            outcome = prepared.reference_failures.get(check.id)
            reason = _summary(outcome.feedback) if outcome and outcome.feedback else check.fault
            failures[check.test.rpartition("::")[2]] = reason
    template = grade_work(prepared, prepared.exercise.template_work, even_untouched=True)
    head_starts = [question.id for question in template.report.questions if question.score]
    count = len(prepared.checks) + len(prepared.queries)
    return DryRun(failures, head_starts, count, prepared.needs_fresh_copy)


def _summary(feedback: Feedback) -> str:
    if feedback.expected:
        return f"{_('expected')} {feedback.expected}, {_('got')} {feedback.actual}"
    return feedback.message.partition("\n")[0]
