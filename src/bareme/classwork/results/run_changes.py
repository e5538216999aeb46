"""What a run changes from the last one, in words for the teacher: whose marks move, and why."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.marks import BONUS, PENALTY, AnswerId
from bareme.classwork.results.summary import result_of
from bareme.model.display import show_number
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Report
from bareme.model.scoring import exact, rounded
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable

_MOST_NAMED = 300

Conversions = dict[tuple[str, Fraction, Fraction], list[tuple[str, float]]]
"""Each student's name and new score, by the question's label, its old maximum and its new one."""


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


class RunChanges(NamedTuple):
    """What a run changes from the last one.

    `dropped` are the teacher's marks for questions that it no longer has. The class `is_regraded`
    when scores differ for another reason than the students' own work.
    """

    moves: list[Move]
    conversions: Conversions
    dropped: list[AnswerId]
    is_regraded: bool

    def notes(self) -> list[Note]:
        notes = [NoteKind.MOVED.note(_moved(self.moves))] if self.moves else []
        return notes + self.notes_on_marks()

    def notes_on_marks(self) -> list[Note]:
        return [
            *(NoteKind.POINTS.note(text) for text in _converted(self.conversions)),
            *(NoteKind.DROPPED.note(text) for text in _dropped(self.dropped)),
        ]


def _moved(moves: Sequence[Move]) -> str:
    def line(move: Move) -> str:
        before, after = move.marks
        where = f" ({', '.join(move.questions)})" if before == after and move.questions else ""
        return f"{move.name} {before} → {after}{where}"

    message = ngettext(
        "{count} student's mark moved: {names}.",
        "{count} students' marks moved: {names}.",
        len(moves),
    )
    return message.format(count=len(moves), names=_listed(map(line, moves)))


def _converted(conversions: Conversions) -> Iterator[str]:
    for (label, before, after), marks in conversions.items():
        message = _("{question} is now out of {after}, not {before}. Your marks follow: {marks}.")
        if label in (BONUS, PENALTY):
            message = _(
                "The work is now out of {after}, not {before}. Bonuses and penalties follow: "
                "{marks}."
            )
        old, new = _shown(before), _shown(after)
        lines = (
            f"{name} {_shown(exact(score) * before / after)}/{old} → {_shown(exact(score))}/{new}"
            for name, score in marks
        )
        yield message.format(question=label, before=old, after=new, marks=_listed(lines))


def _dropped(ids: Sequence[AnswerId]) -> Iterator[str]:
    message = _(
        "{question} is no longer graded. Your marks are kept, but no longer count for: {names}."
    )
    for label in dict.fromkeys(id.label for id in ids):
        names = (id.student for id in ids if id.label == label)
        yield message.format(question=label, names=_listed(names))


def _shown(points: Fraction) -> str:
    return show_number(rounded(points))


def _listed(lines: Iterable[str]) -> str:
    """Join lines with semicolons, since numbers may hold commas."""
    every = list(lines)
    more = [f"… (+{len(every) - _MOST_NAMED})"] if every[_MOST_NAMED:] else []
    return printable("; ".join([*every[:_MOST_NAMED], *more]))
