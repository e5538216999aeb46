"""One report in the terminal. Every piece is a `Text`, so nothing of a student's is markup."""

import re
from collections.abc import Iterator

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from bareme.model import scoring
from bareme.model.display import (
    is_all_for_later,
    is_for_later,
    ran_unconfined,
    show_location,
    show_number,
    show_status,
)
from bareme.model.report import (
    EVERY_FILE,
    Check,
    ExerciseReport,
    Feedback,
    Location,
    Note,
    Question,
    Report,
)
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable

_MAX_EXPLAINED = 3
_OLD_CONSOLE = str.maketrans({"…": "...", "’": "'", "“": '"', "”": '"', "→": "->", "œ": "oe"})
_CI_COMMAND = re.compile(r"^(\s*:)(?=:)|(##)(?=\[)", re.MULTILINE)
_STYLES = {"passed": "green", "partial": "yellow", "failed": "red", "ungraded": "magenta"}

Line = tuple[int, Text]
"""An indentation and a text."""


def plain(text: str, style: str = "") -> Text:
    """Also defuses what a CI runner would read as a command."""
    return Text(_CI_COMMAND.sub(r"\1\2\\", printable(text)), style)


def out_of(score: float | None, maximum: float) -> str:
    return f"{'?' if score is None else show_number(score)}/{show_number(maximum)}"


def show_report(report: Report, clear: bool = False) -> None:
    console = Console(highlight=False)
    if clear:
        console.clear()
    symbols = "✓✗·" if console.encoding.startswith("utf") else "+x-"
    for indent, text in _Layout(symbols).report(report):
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
        self.explained: set[str] = set()

    def report(self, report: Report) -> Iterator[Line]:
        yield from self.notes([note for note in report.notes if note.exercise is None])
        for exercise in report.exercises:
            yield from self.exercise(
                exercise, [n for n in report.notes if n.exercise == exercise.id]
            )
        questions = [question for _exercise, question in report.questions()]
        earned, worth = map(scoring.rounded, scoring.totals(q for q in questions if q.automatic))
        yield 0, plain(_("Automatic points: {points}").format(points=out_of(earned, worth)), "bold")
        if rest := scoring.rounded(scoring.totals(q for q in questions if not q.automatic)[1]):
            message = _("Points that the teacher marks by hand: {points}")
            yield 0, plain(message.format(points=show_number(rest)))
        if later := sum(is_for_later(check) for question in questions for check in question.checks):
            message = ngettext(
                "{count} more check is judged only in the teacher's run.",
                "{count} more checks are judged only in the teacher's run.",
                later,
            )
            yield 0, plain(message.format(count=later))
        checks = [check for question in questions for check in question.checks]
        if any(EVERY_FILE in exercise.together for exercise in report.exercises):
            yield 0, plain(ran_unconfined(), "dim")
        elif together := sum(not check.tamper_proof for check in checks):
            message = ngettext(
                "{count} check was not confirmed by a second run: it is not tamper-proof.",
                "{count} checks were not confirmed by a second run: they are not tamper-proof.",
                together,
            )
            yield 0, plain(message.format(count=together), "dim")

    def exercise(self, exercise: ExerciseReport, notes: list[Note]) -> Iterator[Line]:
        self.explained.clear()
        title = f"{exercise.title}  {out_of(exercise.score, exercise.max_score)}"
        yield 0, plain(title, "bold underline")
        yield from self.notes(notes)
        if all(
            question.status == "missing" and not question.checks for question in exercise.questions
        ):
            yield 2, plain(_("Nothing answered yet."), "dim")
        else:
            for question in exercise.questions:
                yield from self.question(question)
        yield 0, Text()

    def notes(self, notes: list[Note]) -> Iterator[Line]:
        for note in notes:
            yield 2, plain(f"! {note.message}", "yellow")
            if note.location:
                yield 4, _location(note.location)

    def question(self, question: Question) -> Iterator[Line]:
        status = question.status
        symbols = {"passed": self.right, "partial": self.wrong, "failed": self.wrong}
        heading = f"{symbols.get(status, self.neither)} {question.title}"
        if not is_all_for_later(question):
            heading += f"  {out_of(question.score, question.max_score)}"
        if status not in symbols:
            heading += f"  {show_status(question)}"
        yield 2, plain(heading, _STYLES.get(status, "dim"))
        if question.lent and question.score:
            names = ", ".join(path.partition(".")[2] for path in question.lent)
            message = _(
                "Graded with a correct {names} in place of yours: a mistake costs points only once."
            )
            yield 6, plain(message.format(names=names), "dim")
        failed = [check for check in question.checks if check.failed]
        repeated = [
            c
            for c in failed
            if c.feedback and c.feedback.same_as in self.explained | {k.id for k in failed}
        ]
        for rank, check in enumerate(c for c in failed if c not in repeated):
            yield from self.check(check, explain=rank < _MAX_EXPLAINED)
        if repeated:
            message = ngettext(
                "{count} check fails for a reason given above.",
                "{count} checks fail for a reason given above.",
                len(repeated),
            )
            yield 6, plain(message.format(count=len(repeated)), "dim")
        for check in question.checks:
            if is_for_later(check):
                yield 6, plain(f"{self.neither} {check.title} " + _("(teacher's run only)"), "dim")
        reasons = (
            c.feedback.message for c in question.checks if c.feedback and c.verdict == "skipped"
        )
        if status == "pending" and (reason := next(reasons, "")):
            yield 6, plain(reason)

    def check(self, check: Check, explain: bool) -> Iterator[Line]:
        if check.is_advice:
            yield 6, plain(_("Advice, not counted: {title}").format(title=check.title), "blue")
        else:
            hidden = " " + _("(hidden check)") if check.hidden else ""
            draft = ", " + _("the teacher will say whether it counts") if check.draft else ""
            yield 6, plain(f"{self.wrong} {check.title}{hidden}{draft}", "red")
        if check.feedback and (explain or not check.feedback.call):
            self.explained.add(check.id)
            yield from self.feedback(check.feedback)

    def feedback(self, feedback: Feedback) -> Iterator[Line]:
        yield 8, plain(feedback.message)
        if feedback.call:
            yield 10, _code(feedback.call)
        is_cut = "…" in feedback.comparison or not feedback.comparison.startswith(
            (" ", _("expected"))
        )
        if not feedback.comparison or is_cut:
            labels = _("expected"), _("got")
            width = max(map(len, labels)) + 2
            for label, value in zip(labels, (feedback.expected, feedback.actual), strict=True):
                if value:
                    shown = value if len(value) < 400 else value[:400] + "…"
                    yield 8, Text.assemble(label.ljust(width), plain(shown, "bold"))
        if feedback.comparison:
            yield 8, _code(feedback.comparison)
        if feedback.location:
            yield 8, _location(feedback.location)
        if feedback.hint:
            yield 8, plain(_("Hint: {hint}").format(hint=feedback.hint), "italic")
