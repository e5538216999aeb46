"""The class at a glance: the body of index.html, and of the app's page for the class."""

import math
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup, escape
from msgspec.structs import replace

from bareme.classwork.outputs.html.gallery import Gallery
from bareme.classwork.outputs.html.mistakes import Mistakes
from bareme.classwork.results.gradebook_rows import Line
from bareme.classwork.results.summary import ScoreCell, StudentResult, Summary
from bareme.model.display import ran_unconfined, show_number, status_names
from bareme.model.exercise import Exercise
from bareme.model.report import EVERY_FILE, Note, Report
from bareme.model.review import Review, fingerprint

ROWS_AT_ONCE = 200
_MISTAKES_SHOWN = 12


class Bar(NamedTuple):
    """The marks from `low` up to `high`, which only the last bar includes."""

    low: float
    high: float
    final: int
    provisional: int


class Overview:
    """Gathers what class.html shows beyond the summary, one report at a time."""

    def __init__(self, exercises: Sequence[Exercise], notes: Sequence[Note]) -> None:
        self.flagged: list[tuple[StudentResult, Note]] = []
        self._titles = {exercise.id: exercise.title for exercise in exercises}
        self._notes = notes
        self._mistakes, self._gallery = Mistakes(), Gallery()
        self._together: dict[tuple[str, str], str] = {}
        self._headings: list[Report] = []

    def add(self, report: Report, result: StudentResult) -> None:
        self._headings.append(replace(report, exercises=[], notes=[]))
        self.flagged += [(result, note) for note in report.notes if note.attention]
        self._mistakes.add(report, result)
        self._gallery.add(report)
        for exercise in report.exercises:
            for file, reason in exercise.together.items():
                self._together.setdefault((exercise.id, file), reason)

    def values(
        self, summary: Summary, lines: Sequence[Line], general: Sequence[str], review: Review | None
    ) -> dict[str, object]:
        """What class.html needs, but for `link`, which gives the address of a student's work.
        A review of other work than this is left out."""
        # Each distinct cell is built once: a large class has hundreds of thousands.
        distinct = {cell for line in lines if line.result for cell in line.result.cells}
        cells = {cell: _cell(cell) for cell in distinct}
        bars = _spread(summary)
        by_exercise = groupby(summary.questions, lambda question: question.exercise)
        is_unconfined = any(file == EVERY_FILE for _id, file in self._together)
        return {
            "summary": summary,
            "lines": lines,
            "results": {line.result.row.id: line.result for line in lines if line.result},
            "review": review if review and review.graded == fingerprint(self._headings) else None,
            "general": general,
            "flagged": self.flagged,
            "remarks": [note for note in self._notes if not note.attention],
            "exercises": [(self._titles[id], list(questions)) for id, questions in by_exercise],
            "bars": bars,
            "tallest": max(bar.final + bar.provisional for bar in bars) or 1,
            "mistakes": self._mistakes.commonest(_MISTAKES_SHOWN),
            "walls": self._gallery.walls,
            "together": self._together,
            "unconfined": ran_unconfined() if is_unconfined else "",
            "cells": lambda result: Markup("".join([cells[cell] for cell in result.cells])),
            "rows_at_once": ROWS_AT_ONCE,
        }


def _cell(cell: ScoreCell) -> str:
    signs = {"pending": "?", "ungraded": "!", "missing": "–"}
    text = signs.get(cell.status) or show_number(cell.score or 0)
    order = -1 if cell.score is None else cell.score
    title = escape(status_names()[cell.status])
    kind = f"{cell.status} by-teacher" if cell.by_teacher else cell.status
    return f'<td class="{kind}" data-value="{order}" title="{title}">{text}</td>'


def _spread(summary: Summary) -> list[Bar]:
    count = int(summary.scale) if summary.scale in range(4, 13) else 10
    width = summary.scale / count
    final, provisional = [0] * count, [0] * count
    for row in summary.students:
        if row.mark is not None:
            index = min(math.floor(row.mark / width + 1e-9), count - 1)
            (final if row.complete else provisional)[index] += 1
    edges = [round(index * width, 2) for index in range(count + 1)]
    return [Bar(edges[i], edges[i + 1], final[i], provisional[i]) for i in range(count)]
