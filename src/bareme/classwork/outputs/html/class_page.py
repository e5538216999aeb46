"""index.html, the teacher's view of the class."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import BinaryIO

from bareme.classwork.outputs.html.anchors import student_anchor
from bareme.classwork.outputs.html.findings import read_review
from bareme.classwork.outputs.html.overview import Overview
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.outputs.html.templating import closing, opening
from bareme.classwork.results.folder import INDEX, OutputFolder
from bareme.classwork.results.gradebook_rows import Line
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.summary import StudentResult, Summary
from bareme.model.report import Report
from bareme.support.i18n import _
from bareme.support.text import printable

STUDENTS_A_PAGE = 200
"""So that browsers cope, a larger class has its code and feedback in class/1.html and so on."""
_SCRIPT = "class.js"


class ClassPage:
    def __init__(self, folder: OutputFolder, run: ClassRun, files: ExitStack) -> None:
        self._overview = Overview(run.exercises, run.notes)
        self.flagged = self._overview.flagged
        self._folder, self._pages = folder, Pages(run.scale)
        self._split = len(run.students) > STUDENTS_A_PAGE
        self._reviews = files.enter_context(tempfile.TemporaryFile(dir=folder.state))  # noqa: SIM115
        self._volumes = 0

    def add(self, report: Report, result: StudentResult, review: bytes) -> None:
        """Takes a student, with their HTML from `Pages.review`. A volume whose reviews are all
        empty stays as it is."""
        self._overview.add(report, result)
        if self._split and result.rank and result.rank % STUDENTS_A_PAGE == 0:
            self._write_volume()
        self._reviews.write(review)

    def write(self, summary: Summary, lines: Sequence[Line], general: Sequence[str]) -> None:
        if self._split:
            self._write_volume()
        values = self._overview.values(summary, lines, general, read_review(self._folder.root))
        page = self._pages.template("class.html", link=self._link, **values)
        page.enable_buffering(500)
        with self._folder.writing(self._folder.root / INDEX) as file:
            file.write(_opening())
            file.writelines(printable(piece).encode() for piece in page)
            self._end_with_reviews(file)
        self._remove_old_volumes()

    def _link(self, result: StudentResult) -> str:
        page = f"class/{result.rank // STUDENTS_A_PAGE + 1}.html" if self._split else ""
        return f"{page}#{student_anchor(result.row.id)}"

    def _write_volume(self) -> None:
        self._volumes += 1
        if not self._reviews.tell():
            return
        self._folder.volumes.mkdir(exist_ok=True)
        with self._folder.writing(self._folder.volume(self._volumes)) as file:
            file.write(_opening())
            self._end_with_reviews(file)

    def _end_with_reviews(self, file: BinaryIO) -> None:
        self._reviews.seek(0)
        shutil.copyfileobj(self._reviews, file)
        self._reviews.seek(0)
        self._reviews.truncate()
        file.write(closing(_SCRIPT).encode())

    def _remove_old_volumes(self) -> None:
        with suppress(OSError):
            for number in range(self._volumes, self._folder.recall("volumes", int) or 0):
                self._folder.volume(number + 1).unlink(missing_ok=True)
            self._folder.volumes.rmdir()  # only when it is empty
        self._folder.remember("volumes", self._volumes)


def _opening() -> bytes:
    return opening(_("Class results"), "class.css", script=_SCRIPT).encode()
