"""A report's parts as plain text, which each CI format then escapes in its own way."""

from collections.abc import Iterator

from bareme.classwork.outputs import feedback
from bareme.model.display import show_location
from bareme.model.report import ExerciseReport, Location, Note, Question, Report
from bareme.support.i18n import _
from bareme.support.text import printable


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def points(scored: Report | ExerciseReport | Question) -> str:
    return feedback.out_of(scored.score, scored.max_score)


def question_name(exercise: ExerciseReport, question: Question) -> str:
    name = f"{exercise.id}.{question.id}"
    return one_line(name if question.title in ("", question.id) else f"{name} – {question.title}")


def questions(report: Report) -> Iterator[tuple[ExerciseReport, feedback.ShownQuestion]]:
    for exercise in report.exercises:
        for shown in feedback.shown_questions(exercise.questions):
            yield exercise, shown


def outcome(shown: feedback.ShownQuestion) -> str:
    """The points, and why there are none."""
    return printable(f"{points(shown.question)}  {shown.reason}".rstrip())


def place(location: Location) -> str:
    """A location as `file:line` where it has that form, since CI logs make a link of it."""
    return f"{location.file}:{location.line}" if location.cell is None else show_location(location)


def explained(explanation: feedback.FailureView) -> str:
    lines = [explanation.message, explanation.call]
    lines += [label + value for label, value in feedback.aligned(explanation.values)]
    lines.append(explanation.comparison)
    if explanation.location:
        lines.append(f"{place(explanation.location)}  {explanation.location.source}")
    if explanation.hint:
        lines.append(_("Hint: {hint}").format(hint=explanation.hint))
    return printable("\n".join(filter(None, lines)))


def details(shown: feedback.ShownQuestion, hidden: bool | None = None) -> str:
    """Each failure's title, with its explanation below. With `hidden`, only the failures of hidden
    checks, or only the others."""
    paragraphs = [printable(shown.lending)] if shown.lending and not hidden else []
    for failure in shown.failures:
        if hidden in (None, failure.check.hidden):
            symbol = "·" if failure.check.is_advice else "✗"
            lines = [f"{symbol} {one_line(failure.check.title)}  ({'; '.join(failure.tags)})"]
            if failure.explanation:
                lines.append(explained(failure.explanation))
            if failure.others:
                lines.append(failure.about_the_others)
            paragraphs.append("\n".join(lines).replace("\n", "\n    "))
    return "\n".join(paragraphs)


def note_text(note: Note) -> str:
    return printable(f"{note.message} ({place(note.location)})" if note.location else note.message)
