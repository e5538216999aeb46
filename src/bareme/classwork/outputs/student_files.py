"""One student's part of the outputs: their report, their page, and their piece of index.html."""

import msgspec

from bareme.classwork.outputs.html.class_page import STUDENTS_A_PAGE
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.results.published import Part, outline
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.store import Store
from bareme.classwork.results.summary import result_of
from bareme.model import scoring
from bareme.model.report import Report
from bareme.model.submission import Submission

_STUDENTS_A_WRITE = 100


class StudentFiles:
    def __init__(self, store: Store, run: ClassRun) -> None:
        self._folder, self._published = store.folder, store.published
        self._scale, self._pages = run.scale, Pages(run.scale)
        self._in_volumes = len(run.students) > STUDENTS_A_PAGE
        self._parts: list[Part] = []

    def write(self, report: Report, submission: Submission) -> None:
        """Write the files of a report that has the teacher's marks. Call `flush` after the last."""
        folder, pages, id = self._folder, self._pages, report.student.id
        result = result_of(report, self._scale)
        public = scoring.for_student(report)
        feedback = [pages.feedback(exercise) for exercise in public.exercises]
        folder.write(folder.report(id, ".json"), as_json(public))
        folder.write(
            folder.report(id, ".html"), pages.student(public, submission, result.row, feedback)
        )
        for index, exercise in enumerate(report.exercises):
            if exercise != public.exercises[index]:
                feedback[index] = pages.feedback(exercise)
        piece = pages.review(report, submission, result, self._in_volumes, feedback)
        self._parts.append(Part(id, outline(report), piece))
        if len(self._parts) >= _STUDENTS_A_WRITE:
            self.flush()

    def flush(self) -> None:
        self._published.put(self._parts)
        self._parts = []


def as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"
