"""What the teacher gives: marks, reusable comments, bonuses and penalties. Pure data and sums."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from bareme.classwork.results.fingerprints import is_same_work
from bareme.model.display import show_number
from bareme.model.report import LineComment, Status, Student
from bareme.model.scoring import exact, rounded
from bareme.support.errors import UserError
from bareme.support.i18n import _

BONUS, PENALTY = "bonus", "penalty"


class AnswerId(NamedTuple):
    """One student's answer to one question.

    A bonus or a penalty on the whole work is marked like an answer: it has no exercise, and its
    question is `BONUS` or `PENALTY`.
    """

    student: str
    exercise: str
    question: str

    @property
    def is_adjustment(self) -> bool:
        return not self.exercise

    @property
    def label(self) -> str:
        """The question, as the gradebook's heading has it."""
        return f"{self.exercise}.{self.question}" if self.exercise else self.question


class Mark(Struct, frozen=True, omit_defaults=True):
    """All that the teacher says of one answer. Saving `Mark()` puts the automatic score back.

    `reusable` holds ids of `ReusableComment`. With `percent`, the score of a bonus or a penalty is
    a percentage of the maximum. `group_comment` is what was said to the student as one of a group
    of near misses, which the next comment to that group replaces. `counts_from` is where the
    comments' points start when there was no score to start from; the store sets it.
    """

    score: float | None = None
    comment: str = ""
    reusable: tuple[int, ...] = ()
    line_comments: tuple[LineComment, ...] = ()
    percent: bool = False
    group_comment: str = ""
    counts_from: Literal["zero", "maximum"] | None = None


class SignedMark(Struct, frozen=True, omit_defaults=True):
    """A mark with who gave it, when (ISO 8601), and the fingerprint of the work that they saw.
    `rival` is another mark that this one displaced without anyone having chosen between them.

    `out_of` is the question's maximum, and `automatic` the automatic score that the teacher saw,
    as exact fractions. `out_of` is empty for a row of marks.csv that no run has checked yet."""

    mark: Mark = Mark()
    by: str = ""
    when: str = ""
    work: str = ""
    rival: "SignedMark | None" = None
    out_of: str = ""
    automatic: str | None = None

    def is_outdated(self, work: str) -> bool:
        """Whether the mark was given for other work than this."""
        return self.mark != Mark() and bool(self.work) and not is_same_work(self.work, work)

    def given_on(self, shown: "ShownAnswer") -> "SignedMark":
        """The same mark, out of these points and beside this automatic score."""
        automatic = None if shown.automatic is None else str(shown.automatic)
        return replace(self, out_of=str(shown.worth), automatic=automatic)


class ShownAnswer(NamedTuple):
    """An answer as the last run that graded it left it. `work` is its fingerprint."""

    work: str
    automatic: Fraction | None
    worth: Fraction


class ReusableComment(Struct, frozen=True):
    """A comment that many answers to a question share. Its `points`, often negative, are added to
    the score of each. `out_of` is the question's maximum, as an exact fraction."""

    id: int
    exercise: str
    question: str
    text: str
    points: float | None = None
    out_of: str = ""


Comments = Mapping[int, ReusableComment]


class Answer(Struct, kw_only=True):
    """Where an answer stands. `status` and `automatic_score` are the grading's; `score` and
    `comment` are what the student gets. `work` is the fingerprint of the work, and `version` is to
    be given back in a `MarkEdit`. It is `overtaken` if the tests changed since it was marked."""

    id: AnswerId
    student: Student
    status: Status
    automatic_score: float | None
    worth: Fraction
    signed: SignedMark
    score: float | None
    comment: str
    work: str
    version: str
    overtaken: bool

    @property
    def mark(self) -> Mark:
        return self.signed.mark

    @property
    def changed(self) -> bool:
        """Whether the work changed after it was marked."""
        return self.signed.is_outdated(self.work)

    @property
    def waits(self) -> bool:
        """Whether it needs the teacher. `Queue` asks the same of the whole class."""
        unmarked = self.status == "pending" and self.score is None
        return unmarked or self.changed or self.overtaken or self.signed.rival is not None


class MarkEdit(NamedTuple):
    """A new mark. `seen` is the `version` of the answer that the teacher was looking at; without
    it, the mark replaces whatever is there."""

    answer: AnswerId
    mark: Mark
    seen: str | None = None


class BadEntry(UserError):
    """What is wrong with a score or a name, as the end of a sentence."""


class Conflict(UserError):
    """Nothing was saved, because these answers, as they now stand, are not what was seen."""

    def __init__(self, message: str, answers: list[Answer]) -> None:
        super().__init__(message)
        self.answers = answers


def check_mark(mark: Mark, id: AnswerId, worth: Fraction | None) -> None:
    """Refuses a score that is out of range. `worth` is None until the maximum is known."""
    if mark.score is None:
        return
    score = show_number(mark.score)
    if mark.score < 0:
        raise BadEntry(_("the score {text} is below zero.").format(text=score))
    if mark.percent:
        if not id.is_adjustment or mark.score > 100:
            raise BadEntry(_("a percentage is only for a bonus or a penalty, and up to 100%."))
    elif worth is not None and not is_within(mark.score, worth):
        problem = _("the score {score} is above the maximum of this question, {maximum}.")
        if id.is_adjustment:
            problem = _("{score} is more than the whole work is worth, {maximum} points.")
        raise BadEntry(problem.format(score=score, maximum=show_number(rounded(worth))))


def is_within(score: float, worth: Fraction) -> bool:
    """Whether a score fits a maximum. 0.67 fits two thirds, which is shown so."""
    return score <= max(float(worth), rounded(worth))


def comment_points(mark: Mark, comments: Comments) -> list[Fraction]:
    """The points of a mark's reusable comments, without those worth 0."""
    points = (comments[id].points for id in mark.reusable if id in comments)
    return [exact(amount) for amount in points if amount]


def with_start(mark: Mark, comments: Comments, automatic: Fraction | None) -> Mark:
    """Set where the comments' points count from, if there is no score to start from.

    The first comment decides: points given count up from zero, and points taken count down from the
    maximum. Later comments never switch that.
    """
    points = comment_points(mark, comments)
    if mark.score is not None or not points:
        return replace(mark, counts_from=None)
    if mark.counts_from or automatic is not None:
        return mark
    return replace(mark, counts_from="zero" if points[0] > 0 else "maximum")


def given_points(
    mark: Mark, comments: Comments, automatic: Fraction | None, worth: Fraction
) -> Fraction | None:
    """The points that a mark gives, or None if it leaves the score alone. Comments' points are
    added to the typed score, or to what the mark `counts_from`, or else to the automatic score."""
    points = comment_points(mark, comments)
    if mark.score is not None:
        start = exact(mark.score) * worth / 100 if mark.percent else exact(mark.score)
        if start and start == exact(rounded(worth)):  # 0.67 stands for two thirds
            start = worth
    elif points and mark.counts_from:
        start = worth if mark.counts_from == "maximum" else Fraction(0)
    elif points and automatic is not None:
        start = automatic
    else:
        return None
    return min(max(start + sum(points), Fraction(0)), worth)


def is_overtaken(signed: SignedMark, comments: Comments, now: ShownAnswer) -> bool:
    """Whether the same work has another automatic score than the teacher saw, and one that puts
    their own score in doubt. A score that they raised, and that is still the higher, stands."""
    mark = signed.mark
    if mark.score is None and not mark.counts_from:
        return False
    if now.automatic is None or not now.worth or not signed.out_of or signed.is_outdated(now.work):
        return False
    given = rounded(given_points(mark, comments, now.automatic, now.worth) or Fraction(0))
    before = None if signed.automatic is None else rounded(Fraction(signed.automatic))
    if rounded(now.automatic) in (before, given):
        return False
    was_raised = before is None or given > before
    return not (was_raised and given > now.automatic)


def given_comment(mark: Mark, comments: Comments) -> str:
    """The reusable comments, then the teacher's own words, a line each."""
    texts = [comments[id].text for id in mark.reusable if id in comments]
    return "\n".join(filter(None, [*texts, mark.comment, mark.group_comment]))


def show_mark(mark: Mark) -> str:
    """A mark on one line, as it would be typed in `bareme mark`."""
    score = "" if mark.score is None else show_number(mark.score)
    unit = "%" if score and mark.percent else ""
    return " ".join(f"{score}{unit} {mark.comment}".split()) or _("no mark")


def version_of(assignment: str, revision: int, worth: str, work: str) -> str:
    """What a page saw of an answer, which comes back with the teacher's edit.

    It ends with the fingerprint of the work. A mark is signed with the one that it is saved under,
    and flagged for as long as the work is another. The app's scripts read the first and last parts.
    """
    return f"{assignment}:{revision}:{worth}:{work}"


def worth_in(version: str) -> str:
    return version.split(":")[-2]


def work_in(version: str) -> str:
    return version.rpartition(":")[2]


def without_work(version: str) -> str:
    return version.rpartition(":")[0]


def for_work(version: str, work: str) -> str:
    return f"{without_work(version)}:{work}"
