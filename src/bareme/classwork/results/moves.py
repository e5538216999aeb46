"""Whose marks a run moves, for the teacher to be told."""

from fractions import Fraction
from typing import NamedTuple

from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.summary import result_of
from bareme.model.display import show_number
from bareme.model.report import Report
from bareme.support.i18n import _


class Standing(NamedTuple):
    """Where a student stands in one run.

    `mark` is as it is shown. `shares` gives the part of each question's points that is earned.
    `work` and `graders` are digests, by exercise.
    """

    name: str
    mark: str
    share: Fraction
    shares: dict[str, Fraction | None]
    work: dict[str, str]
    graders: dict[str, str]


class Move(NamedTuple):
    """A student's standing in two runs. One who has left the class has none `after`."""

    before: Standing
    after: Standing | None

    @property
    def name(self) -> str:
        return (self.after or self.before).name

    @property
    def marks(self) -> tuple[str, str]:
        return self.before.mark, self.after.mark if self.after else _("no longer in the class")

    @property
    def questions(self) -> list[str]:
        """The questions on which the student now does better or worse."""
        before, after = self.before.shares, self.after.shares if self.after else {}
        return [label for label in after if label in before and before[label] != after[label]]

    @property
    def is_real(self) -> bool:
        """Whether more has changed than the points, all in proportion."""
        if self.after is None or self.questions:
            return True
        return (self.before.mark, self.before.share) != (self.after.mark, self.after.share)

    @property
    def is_a_regrade(self) -> bool:
        """Whether the cause is not the student, who may have left or handed in other work."""
        if self.after is None:
            return False
        if self.before.graders != self.after.graders:
            return True
        return self.is_real and self.before.work == self.after.work


def standing(ledger: Ledger, student: str, scale: float) -> Standing:
    report = ledger.report(student)
    result = result_of(report, scale)
    mark = "?" if result.row.mark is None else show_number(result.row.mark)
    if result.row.mark is not None and not report.complete:
        mark = _("{mark} (provisional)").format(mark=mark)
    hashes = report.provenance.submission_hashes, report.provenance.grader_hashes
    return Standing(report.student.name, mark, result.share, _shares(report), *hashes)


def _shares(report: Report) -> dict[str, Fraction | None]:
    return {
        f"{exercise.id}.{question.id}": (
            None if question.exact_score is None else question.earned / question.worth
        )
        for exercise, question in report.questions()
        if question.worth
    }
