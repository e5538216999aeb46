"""Why the reference fails a check, told to the teacher: the real error, and no student's hint."""

from collections.abc import Iterator

from bareme.grading.engine.feedback import wording
from bareme.grading.engine.feedback.judge import Outcome
from bareme.grading.engine.prepared import PreparedExercise
from bareme.model.display import show_location
from bareme.model.report import Check
from bareme.protocol.stop import Explanation, Stop
from bareme.support.i18n import _


def explain_failure(prepared: PreparedExercise, check: Check) -> Iterator[str]:
    outcome = prepared.reference_failures.get(check.id)
    if outcome is None:  # its file cannot be loaded, or it passed at first and failed later
        yield check.feedback.message if check.feedback else check.verdict
        return
    yield from _how_it_ended(outcome)
    feedback = outcome.feedback
    if feedback and feedback.call:
        yield feedback.call
    if feedback and feedback.expected:
        yield f"{_('expected')} {feedback.expected}, {_('got')} {feedback.actual}"
    if feedback and feedback.location:
        yield f"{show_location(feedback.location)}: {feedback.location.source}"
    yield from _what_was_set_aside(prepared)


def _how_it_ended(outcome: Outcome) -> Iterator[str]:
    stop, failure = outcome.ending.stop, outcome.ending.failure
    if stop:
        yield wording.for_the_teacher(stop)
    elif failure:
        yield from filter(None, (failure.traceback, failure.error.removesuffix(": ")))
    elif outcome.feedback:
        yield outcome.feedback.message


def _what_was_set_aside(prepared: PreparedExercise) -> Iterator[str]:
    """Shows the parts of the reference that salvage set aside, which may be the first cause."""
    reference = prepared.reference
    causes = {
        (module.name, broken.line): f"SyntaxError: {broken.error}"
        for module in reference.modules.values()
        for broken in module.broken
    }
    causes |= {line: _cause(trouble) for line, trouble in prepared.reference_troubles.items()}
    for line, cause in sorted(causes.items())[:3]:
        if location := reference.locate(line):
            yield f"{show_location(location)}: {cause}"


def _cause(trouble: Stop | Explanation) -> str:
    if isinstance(trouble, Stop):
        return wording.for_the_teacher(trouble)
    return f"{trouble.kind}: {trouble.text}"
