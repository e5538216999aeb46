"""HTML from reports. Every value is escaped, and a page loads nothing."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from bareme.classwork.outputs.html.anchors import student_anchor, within
from bareme.classwork.outputs.html.listing import Listing
from bareme.classwork.outputs.html.templating import closing, environment, opening
from bareme.classwork.results.summary import Result, Row
from bareme.model.display import status_names
from bareme.model.report import Check, ExerciseReport, Question, Report
from bareme.model.submission import Submission, Work
from bareme.support.i18n import _
from bareme.support.text import printable

_REMEMBERED = 500  # rendered questions: a class gives the same answers again and again


@dataclass
class Cause:
    """A failed check, and the later ones of its question that failed for the same reason.
    `earlier` is the title of the question under which the reason has already been given."""

    check: Check
    earlier: str = ""
    others: list[Check] = field(default_factory=list)


class Pages:
    def __init__(self, scale: float) -> None:
        self._shared = {
            "scale": scale,
            "statuses": status_names(),
            "verdicts": {
                "wrong_answer": _("Wrong answer"),
                "exception": _("Error"),
                "time": _("Too slow"),
                "memory": _("Too much memory"),
                "output": _("Too much output"),
                "crash": _("Crash"),
                "grader_fault": _("Grader fault"),
            },
        }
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
        for entry in _with_causes(exercise):
            key = msgspec.msgpack.encode((exercise.id, entry))
            if key not in self._rendered:
                if len(self._rendered) >= _REMEMBERED:
                    self._rendered.clear()
                self._rendered[key] = self._macros.outcome(exercise.id, *entry)
            parts.append(self._rendered[key])
        return Markup("".join(parts))

    def checks(self, exercise: ExerciseReport, question: Question) -> Markup:
        """The checks of a question that is shown alone, so that each cause is given in full."""
        [entry] = _with_causes(msgspec.structs.replace(exercise, questions=[question]))
        return Markup(self._macros.checks(exercise.id, *entry))

    def student(
        self, report: Report, submission: Submission, row: Row, feedback: Sequence[Markup]
    ) -> bytes:
        """The page to hand back. `report` is without what hidden checks would give away."""
        body = printable(self.sheet(report, submission, row, feedback))
        return f"{opening(row.name, 'student.css')}<main>{body}</main>{closing()}".encode()

    def sheet(
        self, report: Report, submission: Submission, row: Row, feedback: Sequence[Markup]
    ) -> Markup:
        """What a student is told, on their page or in a printout."""
        return Markup(self._macros.student(report, row, feedback, _listings(report, submission)))

    def review(
        self,
        report: Report,
        submission: Submission,
        result: Result,
        apart: bool,
        feedback: Sequence[Markup],
    ) -> bytes:
        """For the teacher: a student's code beside its feedback. `apart` from index.html, it is
        one folder down."""
        html = self._macros.review(report, result, apart, feedback, _listings(report, submission))
        return printable(within(student_anchor(report.student.id), html)).encode()


def _listings(report: Report, submission: Submission) -> list[Markup]:
    return [Listing(report, e).work(submission.work.get(e.id, Work())) for e in report.exercises]


def _with_causes(exercise: ExerciseReport) -> list[tuple[Question, list[Cause], list[str]]]:
    """Each question with its failures, one for each cause, and the titles of its passes."""
    told: dict[str, tuple[Question, Cause]] = {}
    questions = []
    for question in exercise.questions:
        causes, passed = [], []
        for check in question.checks:
            if check.verdict == "pass":
                passed.append(check.title)
            elif check.verdict != "skipped":
                origin = (check.feedback and check.feedback.same_as) or check.id
                where, cause = told.get(origin, (None, Cause(check)))
                if where is question:
                    cause.others.append(check)
                    continue
                if where:
                    cause = Cause(check, cause.earlier or where.title or where.id)
                causes.append(cause)
                if check.feedback:  # a hidden check has not told the student anything
                    told[origin] = question, cause
        questions.append((question, causes, passed))
    return questions
