"""The class as a whole. `Summary` is summary.json, a public format."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from bareme import scoring
from bareme.report import Report, Status

_Points = tuple[str | None, str]
"""A question's exact score and maximum."""


class Row(Struct, kw_only=True, gc=False):
    """A student's totals. While `complete` is false they are lower bounds, and a `mark` that
    would be zero is null. `exercises` gives the score of each."""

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
    """`success_rate` is the share of the points earned, in percent, among those with a score."""

    exercise: str
    id: str
    title: str
    max_score: float
    success_rate: float | None
    statuses: dict[Status, int]


class Summary(Struct, kw_only=True):
    """`mean` and `median` are of the marks, out of `scale`. With a class list, `absent` names
    who handed in nothing and `unmatched` gives the ids that it does not account for."""

    schema_version: Literal[1] = 1
    scale: float
    mean: float | None
    median: float | None
    students: list[Row]
    questions: list[QuestionSummary]
    absent: list[str]
    unmatched: list[str]
    attention: list[str]


class Cell(Struct, frozen=True):
    """A student's result for one question. Equal cells are shared, so a class stays small."""

    status: Status
    score: float | None
    by_teacher: bool


class Result(Struct, gc=False):
    """What is kept of a report. `share` is the exact part of the points that was earned, and
    `rank` the order of grading."""

    row: Row
    rank: int
    platform_id: str
    share: Fraction
    cells: tuple[Cell, ...]
    comments: str


class Tally:
    """Adds reports up without keeping them."""

    def __init__(self, scale: float) -> None:
        self.scale = scale
        self.results: dict[str, Result] = {}
        self._cells: dict[Cell, Cell] = {}
        self._titles: dict[tuple[str, str], str] = {}
        self._counts: Counter[tuple[str, str, Status, str | None, str]] = Counter()

    def add(self, report: Report) -> Result:
        cells, comments = [], []
        points: Counter[_Points] = Counter()
        for exercise, question in report.questions():
            cell = Cell(question.status, question.score, question.marked_by_teacher)
            cells.append(self._cells.setdefault(cell, cell))
            scores = (question.exact_score, question.exact_max_score)
            points[scores] += 1
            self._titles[exercise.id, question.id] = question.title
            self._counts[exercise.id, question.id, question.status, *scores] += 1
            if question.comment:
                comments.append(f"{exercise.id}.{question.id}: {question.comment}")
        share, mark = _share_and_mark(frozenset(points.items()), self.scale)
        row = Row(
            id=report.student.id,
            name=report.student.name,
            exercises={exercise.id: exercise.score for exercise in report.exercises},
            score=report.score,
            max_score=report.max_score,
            mark=mark if share or report.complete else None,
            complete=report.complete,
            pending=sum(cell.status == "pending" for cell in cells),
            ungraded=sum(cell.status == "ungraded" for cell in cells),
        )
        platform_id = report.student.platform_id or ""
        rank = len(self.results)
        result = Result(row, rank, platform_id, share, tuple(cells), " | ".join(comments))
        self.results[row.id] = result
        return result

    def averages(self) -> tuple[float | None, float | None]:
        """The mean and the median of the marks."""
        shares = [r.share for r in self.results.values() if r.row.mark is not None]
        if not shares:
            return None, None
        shares.sort(key=float)
        mean = sum(shares, Fraction(0)) / len(shares)
        median = (shares[len(shares) // 2] + shares[~(len(shares) // 2)]) / 2
        scale = scoring.exact(self.scale)
        return scoring.rounded(mean * scale), scoring.rounded(median * scale)

    def questions(self) -> list[QuestionSummary]:
        return [self._question(*place, title) for place, title in self._titles.items()]

    def _question(self, exercise: str, id: str, title: str) -> QuestionSummary:
        statuses: Counter[Status] = Counter()
        points: Counter[_Points] = Counter()
        most = Fraction(0)
        for (of_exercise, of_question, status, score, maximum), count in self._counts.items():
            if (of_exercise, of_question) == (exercise, id):
                statuses[status] += count
                most = max(most, Fraction(maximum))
                if score is not None:
                    points[score, maximum] += count
        earned, worth = _sums(points.items())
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
def _share_and_mark(points: frozenset[tuple[_Points, int]], scale: float) -> tuple[Fraction, float]:
    earned, worth = _sums(points)
    share = earned / worth if worth else Fraction(0)
    return share, scoring.rounded(share * scoring.exact(scale))


def _sums(points: Iterable[tuple[_Points, int]]) -> tuple[Fraction, Fraction]:
    earned = worth = Fraction(0)
    for (score, maximum), count in points:
        earned += Fraction(score or 0) * count
        worth += Fraction(maximum) * count
    return earned, worth
