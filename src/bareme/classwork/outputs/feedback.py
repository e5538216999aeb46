"""What feedback shows, in what order and in what words.

The pages, the students' site, the terminal and CI only lay this out. It shows all that its report
holds, so whatever goes to a student is made from `scoring.for_student`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bareme.model import scoring
from bareme.model.display import is_for_later, show_number, show_status
from bareme.model.report import Check, Feedback, Location, Question
from bareme.support.i18n import N_, _, ngettext

_VERDICTS = {
    "wrong_answer": N_("Wrong answer"),
    "exception": N_("Error"),
    "time": N_("Too slow"),
    "memory": N_("Too much memory"),
    "output": N_("Too much output"),
    "crash": N_("Crash"),
    "grader_fault": N_("Grader fault"),
}


class FailureView(NamedTuple):
    """Why a check failed, in the order of telling. Each of the `values` comes with its label."""

    message: str
    call: str = ""
    values: Sequence[tuple[str, str]] = ()
    comparison: str = ""
    location: Location | None = None
    hint: str = ""

    @property
    def call_and_values(self) -> list[tuple[str, str]]:
        return [(_("Call"), self.call), *self.values] if self.call else list(self.values)


@dataclass
class ShownFailure:
    """A failed check, with the `others` of its question that failed for the same reason."""

    check: Check
    tags: list[str]
    explanation: FailureView | None
    others: list[Check] = field(default_factory=list)

    @property
    def about_the_others(self) -> str:
        message = ngettext(
            "{count} other check fails for the same reason",
            "{count} other checks fail for the same reason",
            len(self.others),
        )
        return message.format(count=len(self.others))


@dataclass
class ShownQuestion:
    """A question as its reader meets it. The `reason` says why it has no automatic score, and
    `lending` what stood in for an earlier mistake. Either may be empty."""

    question: Question
    title: str
    status: str
    reason: str
    lending: str
    failures: list[ShownFailure]

    @property
    def has_points(self) -> bool:
        return bool(self.question.max_score)

    @property
    def not_failed(self) -> list[Check]:
        return [check for check in self.question.checks if not check.failed]


class Totals(NamedTuple):
    """The automatic points, and a sentence for each thing that they leave out."""

    earned: float
    worth: float
    left_out: list[str]


def shown_questions(
    questions: Sequence[Question], most_explained: int | None = None
) -> list[ShownQuestion]:
    """For the questions of one exercise, in which each cause is explained once. Past the
    `most_explained` failures of a question, those that only differ by their call are just named."""
    explained_in: dict[str, str] = {}
    return [
        ShownQuestion(
            question,
            title=question.title or question.id,
            status=show_status(question),
            reason=_reason(question),
            lending=_lending(question),
            failures=_failures(question, explained_in, most_explained),
        )
        for question in questions
    ]


def _reason(question: Question) -> str:
    if question.status == "missing":
        return _("No answer was found for this question.")
    if question.status == "ungraded":
        return _(
            "The grader failed on this question. This is not a mistake in the work, and not a zero."
        )
    if question.status != "pending":
        return ""
    for check in question.checks:
        if check.verdict == "skipped" and check.feedback:
            return check.feedback.message
    return _("The teacher will mark this answer.")


def _lending(question: Question) -> str:
    if not question.lent:
        return ""
    message = _(
        "Graded with the teacher's version of {names}, so that one mistake is paid for only once."
    )
    return message.format(names=", ".join(question.lent))


def _failures(
    question: Question, explained_in: dict[str, str], most_explained: int | None
) -> list[ShownFailure]:
    """One for each cause. A cause is known by the id of the first check that it failed, and
    `explained_in` gathers the title of the question under which each was explained."""
    by_cause: dict[str, ShownFailure] = {}
    failures: list[ShownFailure] = []
    for check in (check for check in question.checks if check.failed):
        failure, feedback = ShownFailure(check, _tags(check), None), check.feedback
        if feedback is None:  # a hidden check, which tells the student of no cause
            failures.append(failure)
            continue
        cause = feedback.same_as or check.id
        if cause in by_cause:
            by_cause[cause].others.append(check)
            continue
        has_room = most_explained is None or len(failures) < most_explained
        if cause in explained_in:
            message = _("Same cause as in “{question}” above.")
            failure.explanation = FailureView(message.format(question=explained_in[cause]))
        elif has_room or not feedback.call:
            failure.explanation = explanation_of(feedback)
            explained_in[cause] = question.title or question.id
        by_cause[cause] = failure
        failures.append(failure)
    return failures


def _tags(check: Check) -> list[str]:
    tags = []
    is_undecided = check.draft and check.verdict == "wrong_answer"
    if check.is_advice:
        tags.append(_("Advice, no points lost"))
    elif not is_undecided:  # only the teacher can call that answer wrong
        tags.append(_(_VERDICTS[check.verdict]))
    if check.draft:
        tags.append(_("the teacher will say whether it counts"))
    if check.hidden:
        tags.append(_("Hidden check"))
    return tags


def explanation_of(feedback: Feedback) -> FailureView:
    """The two values are left out when the comparison shows them whole."""
    comparison = feedback.comparison
    shows_them = comparison.startswith((" ", _("expected"))) and "…" not in comparison
    labelled = (_("Expected"), feedback.expected), (_("Got"), feedback.actual)
    values = [(label, value) for label, value in labelled if value and not shows_them]
    return FailureView(
        feedback.message, feedback.call, values, comparison, feedback.location, feedback.hint
    )


def aligned(values: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str]]:
    """For a fixed-width font, with labels like those of a comparison."""
    width = max((len(label) for label, _value in values), default=0) + 2
    return ((label.lower().ljust(width), value) for label, value in values)


def title_of(check: Check) -> str:
    """That of a check which did not fail."""
    return f"{check.title} " + _("(teacher's run only)") if is_for_later(check) else check.title


def totals_of(questions: Sequence[Question]) -> Totals:
    earned, worth = scoring.totals(question for question in questions if question.automatic)
    _earned, by_hand = scoring.totals(question for question in questions if not question.automatic)
    left_out = []
    if points := scoring.rounded(by_hand):
        message = _("Points that the teacher marks by hand: {points}")
        left_out.append(message.format(points=show_number(points)))
    if later := sum(is_for_later(check) for question in questions for check in question.checks):
        message = ngettext(
            "{count} more check is judged only in the teacher's run.",
            "{count} more checks are judged only in the teacher's run.",
            later,
        )
        left_out.append(message.format(count=later))
    return Totals(scoring.rounded(earned), scoring.rounded(worth), left_out)


def out_of(score: float | None, maximum: float, slash: str = " / ") -> str:
    return ("?" if score is None else show_number(score)) + slash + show_number(maximum)
