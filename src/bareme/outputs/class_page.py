"""index.html, the teacher's view of the class."""

import base64
import hashlib
import math
import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from typing import BinaryIO, NamedTuple

from markupsafe import Markup, escape

from bareme.display import show_number
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.outputs.folder import Folder
from bareme.outputs.listing import listing
from bareme.outputs.mistakes import Mistakes
from bareme.outputs.pages import Pages, asset, opening
from bareme.outputs.register import Line
from bareme.outputs.summary import Cell, Result, Summary
from bareme.report import Note, Report
from bareme.submission import Submission, Work
from bareme.text import printable

STUDENTS_A_PAGE = 200
"""So that browsers cope, a larger class has its code and feedback in class/1.html and so on."""
_MISTAKES_SHOWN = 12


class Bar(NamedTuple):
    """The marks from `low` up to `high`, which only the last bar includes."""

    low: float
    high: float
    final: int
    provisional: int


class ClassPage:
    def __init__(
        self,
        folder: Folder,
        files: ExitStack,
        pages: Pages,
        exercises: Sequence[Exercise],
        size: int,
        notes: Sequence[Note],
    ) -> None:
        self.flagged: list[tuple[Result, Note]] = []
        self._folder, self._pages, self._notes = folder, pages, notes
        self._titles = {exercise.id: exercise.title for exercise in exercises}
        self._split = size > STUDENTS_A_PAGE
        self._mistakes = Mistakes()
        self._reviews = files.enter_context(tempfile.TemporaryFile(dir=folder.state))  # noqa: SIM115
        self._volumes = 0

    def add(
        self, report: Report, submission: Submission, result: Result, feedback: Sequence[Markup]
    ) -> None:
        self.flagged += [(result, note) for note in report.notes if note.attention]
        self._mistakes.add(report, result)
        code = [listing(report, e, submission.work.get(e.id, Work())) for e in report.exercises]
        if self._split and result.rank and result.rank % STUDENTS_A_PAGE == 0:
            self._write_volume()
        self._reviews.write(self._pages.review(report, result, self._split, feedback, code))

    def write(self, summary: Summary, lines: Sequence[Line], general: Sequence[str]) -> None:
        if self._split:
            self._write_volume()
        cells = {cell for line in lines if line.result for cell in line.result.cells}
        shown = {cell: self._cell(cell) for cell in cells}
        bars = _spread(summary)
        by_exercise = groupby(summary.questions, lambda question: question.exercise)
        page = self._pages.template(
            "class.html",
            summary=summary,
            lines=lines,
            general=general,
            flagged=self.flagged,
            remarks=[note for note in self._notes if not note.attention],
            exercises=[(self._titles[id], list(questions)) for id, questions in by_exercise],
            bars=bars,
            tallest=max(bar.final + bar.provisional for bar in bars) or 1,
            mistakes=self._mistakes.commonest(_MISTAKES_SHOWN),
            link=self._link,
            cells=lambda result: Markup("".join([shown[cell] for cell in result.cells])),
            rows_at_once=STUDENTS_A_PAGE,
        )
        page.enable_buffering(500)
        script = asset("class.js")
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        with self._folder.writing(self._folder.root / "index.html") as file:
            file.write(opening(_("Class results"), "class.css", digest).encode())
            file.writelines(printable(piece).encode() for piece in page)
            self._move_reviews(file)
            file.write(f"<script>{script}</script></body></html>\n".encode())
        self._remove_old_volumes()

    def _link(self, result: Result) -> str:
        page = f"class/{result.rank // STUDENTS_A_PAGE + 1}.html" if self._split else ""
        return f"{page}#student-{result.rank + 1}"

    def _cell(self, cell: Cell) -> str:
        """Built once for each distinct cell: a large class has hundreds of thousands."""
        signs = {"pending": "?", "ungraded": "!", "missing": "–"}
        text = signs.get(cell.status) or show_number(cell.score or 0)
        order = -1 if cell.score is None else cell.score
        title = escape(self._pages.statuses[cell.status])
        kind = cell.status + " by-teacher" * cell.by_teacher
        return f'<td class="{kind}" data-value="{order}" title="{title}">{text}</td>'

    def _write_volume(self) -> None:
        self._volumes += 1
        volumes = self._folder.root / "class"
        volumes.mkdir(exist_ok=True)
        with self._folder.writing(volumes / f"{self._volumes}.html") as file:
            file.write(opening(_("Class results"), "class.css").encode())
            self._move_reviews(file)
            file.write(b"</body></html>\n")

    def _move_reviews(self, file: BinaryIO) -> None:
        self._reviews.seek(0)
        shutil.copyfileobj(self._reviews, file)
        self._reviews.seek(0)
        self._reviews.truncate()

    def _remove_old_volumes(self) -> None:
        volumes = self._folder.root / "class"
        with suppress(OSError):
            for number in range(self._volumes, self._folder.recall("volumes", int) or 0):
                (volumes / f"{number + 1}.html").unlink(missing_ok=True)
            volumes.rmdir()  # only when it is empty
        self._folder.remember("volumes", self._volumes)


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
