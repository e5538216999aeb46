"""HTML from reports. Every value is escaped, and a page loads nothing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import msgspec
from markupsafe import Markup

from bareme.display import show_number, show_place, status_names
from bareme.i18n import _, language, ngettext
from bareme.outputs.summary import Result, Row
from bareme.report import Check, ExerciseReport, Question, Report
from bareme.text import printable

_TEMPLATES = Path(__file__).parent / "templates"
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
        self.statuses = status_names()
        self._shared = {
            "scale": scale,
            "statuses": self.statuses,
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
        self._macros: Any = _environment().get_template("parts.html").make_module(self._shared)

    def template(self, name: str, **values: object) -> jinja2.environment.TemplateStream:
        """A page, piece by piece. The caller passes each piece through `printable`."""
        return _environment().get_template(name).stream(self._shared, parts=self._macros, **values)

    def feedback(self, exercise: ExerciseReport) -> Markup:
        """The questions of one exercise. Students and teacher see it, each from their report."""
        parts = []
        for entry in _with_causes(exercise):
            key = msgspec.msgpack.encode(entry)
            if key not in self._rendered:
                if len(self._rendered) >= _REMEMBERED:
                    self._rendered.clear()
                self._rendered[key] = self._macros.outcome(*entry)
            parts.append(self._rendered[key])
        return Markup("".join(parts))

    def student(self, report: Report, row: Row, feedback: Sequence[Markup]) -> bytes:
        body = self._macros.student(report, row, feedback)
        return f"{opening(row.name, 'student.css')}{printable(str(body))}</body></html>\n".encode()

    def review(
        self,
        report: Report,
        result: Result,
        apart: bool,
        feedback: Sequence[Markup],
        code: Sequence[Markup],
    ) -> bytes:
        """For the teacher: a student's code beside its feedback. `apart` from index.html, it is
        one folder down."""
        return printable(str(self._macros.review(report, result, apart, feedback, code))).encode()


def opening(title: str, sheet: str, script_hash: str = "") -> str:
    """A page up to its body. Its policy forbids every request, and any script but ours."""
    scripts = f"; script-src 'sha256-{script_hash}'" if script_hash else ""
    return (
        f'<!doctype html>\n<html lang="{language()}"><head><meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        '<meta http-equiv="Content-Security-Policy" '
        f"content=\"default-src 'none'; style-src 'unsafe-inline'{scripts}\">\n"
        f"<title>{Markup.escape(printable(title))}</title>\n"
        f"<style>\n{asset('base.css')}{asset(sheet)}</style></head><body>\n"
    )


@cache
def asset(name: str) -> str:
    return (_TEMPLATES / name).read_text(encoding="utf-8")


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(asset),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # folding constants would freeze the first language's numbers
        undefined=jinja2.StrictUndefined,
    )
    environment.globals.update(_=_, ngettext=ngettext)
    environment.filters.update(number=show_number, place=show_place, prose=_prose)
    return environment


def _prose(text: str) -> Markup:
    """Text with what is between backticks set as code."""
    return Markup(re.sub("`([^`\n]+)`", r"<code>\1</code>", str(Markup.escape(text))))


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
