"""Scoring a question whose template already passes some checks.

The student earns their share of the way from the template's result to a perfect one. So a check
that they repair counts for them, one that they break counts against them, and the rest for nothing.
"""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from bareme.model import scoring
from bareme.model.notes import NoteKind
from bareme.model.recording import PlannedCheck
from bareme.model.report import Check, Note, Question
from bareme.support.i18n import _

_MAX_NAMED = 5


def at_stake(checks: Iterable[PlannedCheck]) -> Fraction:
    """The weight that the template leaves to be earned."""
    checks = list(checks)
    given = (scoring.exact(c.weight) * scoring.exact(c.head_start) for c in checks if c.head_start)
    return scoring.weigh(check.weight for check in checks) - sum(given)


def has_nothing_to_repair(planned: Sequence[PlannedCheck]) -> bool:
    counted = [check for check in planned if not check.skipped]
    return any(check.head_start for check in counted) and not at_stake(counted)


def nothing_to_repair(question: str) -> str:
    message = _(
        "The template passes every check of {question}, so there is nothing to repair. Add a "
        "check that shows the bug."
    )
    return message.format(question=question)


def share_earned(planned: Sequence[PlannedCheck], checks: Sequence[Check]) -> Fraction:
    """The share of the points that `checks`, the results of `planned`, earn. With no head start, it
    is the share that passed."""
    passed = scoring.share_passed(checks)
    if not any(check.head_start for check in planned):
        return passed
    judged = [
        plan for plan, check in zip(planned, checks, strict=True) if check.verdict != "skipped"
    ]
    lost = (1 - passed) * scoring.weigh(check.weight for check in judged)
    stake = at_stake(judged)
    return max(1 - lost / stake, Fraction(0)) if stake else Fraction(0)


def is_as_the_template(planned: Sequence[PlannedCheck], question: Question) -> bool:
    """Nothing was repaired and nothing was broken."""
    worked = {check.id for check in planned if check.head_start == 1}
    counted = {check.id for check in planned if check.weight}
    passed = {check.id for check in question.checks if check.verdict == "pass"}
    return bool(worked) and passed & counted == worked


def explanation(exercise: str, question: Question, planned: Sequence[PlannedCheck]) -> list[Note]:
    """A note for a score that the list of checks would not explain.

    It tells nothing of how the hidden ones ended, since Gradescope shows notes before it shows
    those.
    """
    head_starts = {check.id for check in planned if check.head_start}
    judged = [check for check in question.checks if check.weight and check.verdict != "skipped"]
    worked = [check for check in judged if check.id in head_starts]
    if not worked or not any(check.failed or check.hidden for check in judged):
        return []
    message = _(
        "{question}: the code that you were given already passed {worked} of the {total} checks. "
        "Only the others earn points, and breaking one that passed takes points off."
    ).format(question=question.title, worked=len(worked), total=len(judged))
    if broken := [c.title for c in worked if c.failed and not (c.hidden or c.partial_credit)]:
        titles = ", ".join(broken[:_MAX_NAMED])
        if len(broken) > _MAX_NAMED:
            titles += "…"
        message += " " + _("Now broken: {checks}.").format(checks=titles)
    return [NoteKind.REPAIR.note(message, exercise)]
