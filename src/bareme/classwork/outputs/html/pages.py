"""HTML from reports. Every value is escaped, and a page loads nothing."""

from collections.abc import Sequence
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from bareme.classwork.outputs.feedback import shown_questions
from bareme.classwork.outputs.html.anchors import student_anchor, within
from bareme.classwork.outputs.html.listing import Listing
from bareme.classwork.outputs.html.templating import closing, environment, opening
from bareme.classwork.results.summary import StudentResult, StudentRow
from bareme.model.display import status_names
from bareme.model.report import ExerciseReport, Question, Report
from bareme.model.submission import Submission, Work
from bareme.support.text import printable

_REMEMBERED = 500  # rendered questions: a class gives the same answers again and again


class Pages:
    def __init__(self, scale: float) -> None:
        self._shared = {"scale": scale, "statuses": status_names()}
        self._rendered: dict[bytes, str] = {}
        self._macros: Any = environment().get_template("parts.html").make_module(self._shared)

    @property
    def shared(self) -> dict[str, object]:
        """The values that every template may use."""
        return {**self._shared, "parts": self._macros}

    def template(self, name: str, **values: object) -> jinja2.environment.TemplateStream:
        """A page, piece by piece. The caller passes each piece through `printable`."""
        return environment().get_template(name).stream(self.shared, **values)

    def feedback(self, exercise: ExerciseReport) -> Markup:
        """The questions of one exercise. Students and teacher see it, each from their report."""
        parts = []
        for shown in shown_questions(exercise.questions):
            key = msgspec.msgpack.encode((exercise.id, shown))
            if key not in self._rendered:
                if len(self._rendered) >= _REMEMBERED:
                    self._rendered.clear()
                self._rendered[key] = self._macros.outcome(exercise.id, shown)
            parts.append(self._rendered[key])
        return Markup("".join(parts))

    def checks(self, exercise: ExerciseReport, question: Question) -> Markup:
        """The checks of a question that is shown alone, so that each cause is given in full."""
        [shown] = shown_questions([question])
        return Markup(self._macros.checks(exercise.id, shown))

    def student(
        self, report: Report, submission: Submission, row: StudentRow, feedback: Sequence[Markup]
    ) -> bytes:
        """The page to hand back. `report` is without what hidden checks would give away."""
        body = printable(self.sheet(report, submission, row, feedback))
        return f"{opening(row.name, 'student.css')}<main>{body}</main>{closing()}".encode()

    def sheet(
        self, report: Report, submission: Submission, row: StudentRow, feedback: Sequence[Markup]
    ) -> Markup:
        """What a student is told, on their page or in a printout."""
        return Markup(self._macros.student(report, row, feedback, _listings(report, submission)))

    def review(
        self,
        report: Report,
        submission: Submission,
        result: StudentResult,
        apart: bool,
        feedback: Sequence[Markup],
    ) -> bytes:
        """For the teacher: a student's code beside its feedback. `apart` from index.html, it is
        one folder down."""
        html = self._macros.review(report, result, apart, feedback, _listings(report, submission))
        return printable(within(student_anchor(report.student.id), html)).encode()


def _listings(report: Report, submission: Submission) -> list[Markup]:
    return [Listing(report, e).work(submission.work.get(e.id, Work())) for e in report.exercises]
