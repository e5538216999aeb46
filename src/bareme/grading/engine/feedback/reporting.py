"""From the outcomes of one program's checks to what its report says of them."""

from collections.abc import Iterator

from bareme.grading.engine.feedback.judge import Outcome
from bareme.model.display import show_checks
from bareme.model.notes import NoteKind
from bareme.model.recording import PlannedCheck
from bareme.model.report import Check, Feedback, Note
from bareme.support.i18n import _, localised
from bareme.support.text import printable


class CheckReporter:
    """Explains each cause once: a later check that has the same one points to the first."""

    def __init__(self) -> None:
        self._first_with: dict[tuple[object, ...], str] = {}

    def check(self, planned: PlannedCheck, outcome: Outcome) -> Check:
        feedback = outcome.feedback
        if feedback and not planned.hidden and outcome.signature and outcome.verdict != "skipped":
            first = self._first_with.setdefault(outcome.signature, planned.id)
            if first != planned.id:
                feedback = Feedback(feedback.message, same_as=first, variants=feedback.variants)
        if feedback and outcome.has_failed and not (feedback.same_as or outcome.is_explained):
            feedback.hint = localised(planned.hint)
        title = printable(localised(planned.title))
        return Check(
            planned.id,
            title,
            outcome.verdict,
            planned.weight,
            planned.hidden,
            feedback,
            pictures=outcome.pictures,
            tamper_proof=not (planned.obstacle or outcome.is_unconfirmed),
            partial_credit=outcome.partial_credit,
            draft=planned.draft or (outcome.stop == "variant" and bool(planned.weight)),
        )


def doubts_about(
    exercise: str, planned: list[PlannedCheck], outcomes: dict[str, Outcome]
) -> Iterator[Note]:
    """Notes on the checks that running could not settle."""
    counted = [check for check in planned if check.weight or check.draft]
    if late := [check for check in counted if outcomes[check.id].stop == "busy_machine"]:
        message = _(
            "{checks}: this test measures time, and it failed while the machine was busy. "
            "Grade again later, or give the mark yourself."
        )
        yield NoteKind.BUSY_MACHINE.note(message.format(checks=show_checks(late)), exercise)
    confirmable = (check for check in counted if check.trusted is not None)
    if unconfirmed := [check for check in confirmable if outcomes[check.id].is_unconfirmed]:
        message = _(
            "{checks}: this passes when the code and the tests share a process, and not when "
            "they are kept apart. It may be a forgery, or an unusual way to answer. The "
            "teacher will decide."
        )
        yield NoteKind.UNCONFIRMED.note(message.format(checks=show_checks(unconfirmed)), exercise)
