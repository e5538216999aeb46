"""The class as a whole. `Summary` is summary.json, a public format."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from bareme.classwork.results.marked_report import describe
from bareme.model import scoring
from bareme.model.report import Adjustment, Report, Status, Student

_Points = tuple[str | None, str]
"""A question's exact score and maximum."""


class StudentRow(Struct, kw_only=True, gc=False):
    """A student's totals. `mark` is the score out of the scale, under its public name: it is not a
    teacher's mark. While `complete` is false they are lower bounds, and a `mark` that would be zero
    is null. `exercises` gives the score of each."""

    id: str
    name: str
    exercises: dict[str, float]
    score: float
    max_score: float
    mark: float | None
    complete: bool
    pending: int
    ungraded: int


class QuestionSummary(Struct, kw_only=True):
    """How the class did on a question.

    `success_rate` is the share of the points earned, in percent, among those with a score.
    """

    exercise: str
    id: str
    title: str
    max_score: float
    success_rate: float | None
    statuses: dict[Status, int]


class Summary(Struct, kw_only=True):
    """The results of a class, whose `mean` and `median` are of the marks, out of `scale`.

    With a class list, `absent` names who handed in nothing and `unmatched` gives the ids that it
    does not account for.
    """

    schema_version: Literal[1] = 1
    scale: float
    mean: float | None
    median: float | None
    students: list[StudentRow]
    questions: list[QuestionSummary]
    absent: list[str]
    unmatched: list[str]
    attention: list[str]


class ScoreCell(Struct, frozen=True):
    """A student's result for one question. Equal cells are shared, so a class stays small."""

    status: Status
    score: float | None
    by_teacher: bool


class StudentResult(Struct, gc=False):
    """What is kept of a report. `share` is the exact part of the points that was earned, and
    `rank` the order of grading. `adjustment` is the bonus less the penalty."""

    row: StudentRow
    rank: int
    student: Student
    share: Fraction
    cells: tuple[ScoreCell, ...]
    comments: str
    adjustment: float | None

    @property
    def platform_id(self) -> str:
        return self.student.platform_id or ""


def result_of(report: Report, scale: float, rank: int = 0) -> StudentResult:
    questions = [question for exercise in report.exercises for question in exercise.questions]
    cells = tuple(_cell(q.status, q.score, q.marked_by_teacher) for q in questions)
    points = tuple((q.exact_score, q.exact_max_score) for q in questions)
    share, scaled = _share_and_scaled(points, tuple(report.adjustments), scale)
    statuses = [question.status for question in questions]
    row = StudentRow(
        id=report.student.id,
        name=report.student.name,
        exercises={exercise.id: exercise.score for exercise in report.exercises},
        score=report.score,
        max_score=report.max_score,
        mark=scaled if share or report.complete else None,
        complete=report.complete,
        pending=statuses.count("pending"),
        ungraded=statuses.count("ungraded"),
    )
    comments = [f"{e.id}.{q.id}: {q.comment}" for e, q in report.questions() if q.comment]
    comments += [describe(adjustment, report.max_score) for adjustment in report.adjustments]
    added = [Fraction(adjustment.exact_points) for adjustment in report.adjustments]
    net = scoring.rounded(sum(added, Fraction(0))) if added else None
    return StudentResult(row, rank, report.student, share, cells, " | ".join(comments), net)


_cell = lru_cache(maxsize=4096)(ScoreCell)


class Tally:
    """Adds reports up without keeping them."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.results: dict[str, StudentResult] = {}
        self._titles: dict[tuple[str, str], str] = {}
        self._counts: dict[tuple[str, str], Counter[tuple[Status, _Points]]] = defaultdict(Counter)

    def add(self, report: Report) -> StudentResult:
        for exercise, question in report.questions():
            self._titles[exercise.id, question.id] = question.title
            scores = question.exact_score, question.exact_max_score
            self._counts[exercise.id, question.id][question.status, scores] += 1
        result = result_of(report, self.scale, rank=len(self.results))
        self.results[result.row.id] = result
        return result

    def averages(self) -> tuple[float | None, float | None]:
        """The mean and the median of the marks."""
        shares = [r.share for r in self.results.values() if r.row.mark is not None]
        if not shares:
            return None, None
        mean, median = statistics.mean(shares), statistics.median(shares)
        scale = scoring.exact(self.scale)
        return scoring.rounded(mean * scale), scoring.rounded(median * scale)

    def questions(self) -> list[QuestionSummary]:
        return [self._question(*key, title) for key, title in self._titles.items()]

    def _question(self, exercise: str, id: str, title: str) -> QuestionSummary:
        counts, statuses = self._counts[exercise, id], Counter[Status]()
        for (status, _points), count in counts.items():
            statuses[status] += count
        most = max(Fraction(maximum) for _status, (_score, maximum) in counts)
        scored = ((points, n) for (_status, points), n in counts.items() if points[0] is not None)
        earned, worth = _sums(scored)
        if statuses.keys() - {"missing"} and statuses.keys() <= {"missing", "pending", "ungraded"}:
            worth = Fraction(0)  # 0% would say that the class failed, when nobody has looked yet
        return QuestionSummary(
            exercise=exercise,
            id=id,
            title=title,
            max_score=scoring.rounded(most),
            success_rate=scoring.rounded(100 * earned / worth) if worth else None,
            statuses=dict(sorted(statuses.items())),
        )


@lru_cache(maxsize=1024)
def _share_and_scaled(
    points: tuple[_Points, ...], adjustments: tuple[Adjustment, ...], scale: float
) -> tuple[Fraction, float]:
    earned, worth = _sums(Counter(points).items())
    earned = scoring.adjusted(earned, worth, adjustments)
    share = earned / worth if worth else Fraction(0)
    return share, scoring.rounded(share * scoring.exact(scale))


def _sums(points: Iterable[tuple[_Points, int]]) -> tuple[Fraction, Fraction]:
    earned = worth = Fraction(0)
    for (score, maximum), count in points:
        earned += Fraction(score or 0) * count
        worth += Fraction(maximum) * count
    return earned, worth
