"""One report in the terminal. Every piece is a `Text`, so nothing of a student's is markup."""

import re
from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from bareme.classwork.outputs import feedback
from bareme.model import scoring
from bareme.model.display import is_for_later, ran_unconfined, show_location
from bareme.model.report import EVERY_FILE, Location, Question, Report
from bareme.support.i18n import _, ngettext
from bareme.support.text import abridged, printable

_MOST_EXPLAINED = 3  # failures of one question
_LONGEST_VALUE = 400
_OLD_CONSOLE = str.maketrans({"…": "...", "’": "'", "“": '"', "”": '"', "→": "->", "œ": "oe"})
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[)", re.MULTILINE)
_STYLES = {"passed": "green", "partial": "yellow", "failed": "red", "ungraded": "magenta"}

Line = tuple[int, Text]
"""An indentation and a text."""


def plain(text: str, style: str = "") -> Text:
    """A text as it is, in which neither rich nor a CI runner finds a command."""
    return Text(_CI_COMMAND.sub(r"\1\2\\", printable(text)), style)


def out_of(score: float | None, maximum: float) -> str:
    return feedback.out_of(score, maximum, slash="/")


def show_report(report: Report, clear: bool = False) -> None:
    console = Console(highlight=False)
    if clear:
        console.clear()
    symbols = "✓✗·" if console.encoding.startswith("utf") else "+x-"
    for indent, text in _Layout(symbols).report(scoring.for_student(report)):
        if not console.encoding.startswith("utf"):
            text.plain = text.plain.translate(_OLD_CONSOLE)
        if text.no_wrap or not console.is_terminal:
            lines = text.split("\n", allow_blank=True)
            console.print(
                Text("\n").join(Text(" " * indent) + line for line in lines), soft_wrap=True
            )
        else:
            console.print(Padding(text, (0, 0, 0, indent), expand=False))


def _location(location: Location) -> Text:
    return Text.assemble(plain(show_location(location), "cyan"), " | ", plain(location.source))


def _code(text: str) -> Text:
    code = plain(text, "bold")
    code.no_wrap = True
    return code


class _Layout:
    def __init__(self, symbols: str) -> None:
        self.right, self.wrong, self.neither = tuple(symbols)

    def report(self, report: Report) -> Iterator[Line]:
        yield from _notes(report, None)
        for exercise in report.exercises:
            title = f"{exercise.title}  {out_of(exercise.score, exercise.max_score)}"
            yield 0, plain(title, "bold underline")
            yield from _notes(report, exercise.id)
            yield from self.questions(exercise.questions)
            yield 0, Text()
        yield from _conclusion(report)

    def questions(self, questions: list[Question]) -> Iterator[Line]:
        if all(question.status == "missing" and not question.checks for question in questions):
            yield 2, plain(_("Nothing answered yet."), "dim")
            return
        for shown in feedback.shown_questions(questions, _MOST_EXPLAINED):
            yield from self.question(shown)

    def question(self, shown: feedback.ShownQuestion) -> Iterator[Line]:
        question, status = shown.question, shown.question.status
        symbols = {"passed": self.right, "partial": self.wrong, "failed": self.wrong}
        heading = f"{symbols.get(status, self.neither)} {shown.title}"
        if shown.has_points:
            heading += f"  {out_of(question.score, question.max_score)}"
        if status not in symbols:
            heading += f"  {shown.status}"
        yield 2, plain(heading, _STYLES.get(status, "dim"))
        if shown.reason and status != "missing":  # which its heading says already
            yield 6, plain(shown.reason)
        if shown.lending:
            yield 6, plain(shown.lending, "dim")
        for failure in shown.failures:
            yield from self.failure(failure)
        for check in filter(is_for_later, shown.not_failed):
            yield 6, plain(f"{self.neither} {feedback.title_of(check)}", "dim")

    def failure(self, failure: feedback.ShownFailure) -> Iterator[Line]:
        check = failure.check
        symbol, colour = (self.neither, "blue") if check.is_advice else (self.wrong, "red")
        tags = plain(f"  ({'; '.join(failure.tags)})", "dim")
        yield 6, Text.assemble(plain(f"{symbol} {check.title}", colour), tags)
        if failure.explanation:
            yield from _explanation(failure.explanation)
        if failure.others:
            yield 8, plain(failure.about_the_others, "dim")


def _notes(report: Report, exercise: str | None) -> Iterator[Line]:
    for note in report.notes:
        if note.exercise == exercise:
            yield 2, plain(f"! {note.message}", "yellow")
            if note.location:
                yield 4, _location(note.location)


def _explanation(explanation: feedback.FailureView) -> Iterator[Line]:
    yield 8, plain(explanation.message)
    if explanation.call:
        yield 10, _code(explanation.call)
    for label, value in feedback.aligned(explanation.values):
        yield 8, Text.assemble(label, plain(abridged(value, _LONGEST_VALUE), "bold"))
    if explanation.comparison:
        yield 8, _code(explanation.comparison)
    if explanation.location:
        yield 8, _location(explanation.location)
    if explanation.hint:
        yield 8, plain(_("Hint: {hint}").format(hint=explanation.hint), "italic")


def _conclusion(report: Report) -> Iterator[Line]:
    questions = [question for _exercise, question in report.questions()]
    totals = feedback.totals_of(questions)
    points = out_of(totals.earned, totals.worth)
    yield 0, plain(_("Automatic points: {points}").format(points=points), "bold")
    for sentence in totals.left_out:
        yield 0, plain(sentence)
    checks = [check for question in questions for check in question.checks]
    if any(EVERY_FILE in exercise.together for exercise in report.exercises):
        yield 0, plain(ran_unconfined(), "dim")
    elif unconfirmed := sum(not check.tamper_proof for check in checks):
        message = ngettext(
            "{count} check was not confirmed by a second run: it is not tamper-proof.",
            "{count} checks were not confirmed by a second run: they are not tamper-proof.",
            unconfirmed,
        )
        yield 0, plain(message.format(count=unconfirmed), "dim")
