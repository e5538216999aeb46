"""A report's parts as plain text, which each CI format then escapes in its own way."""

from collections.abc import Iterable

from bareme.model.display import show_location, show_number
from bareme.model.report import Check, ExerciseReport, Location, Note, Question, Report
from bareme.support.i18n import _
from bareme.support.text import printable


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def points(scored: Report | ExerciseReport | Question) -> str:
    score = "?" if scored.score is None else show_number(scored.score)
    return f"{score} / {show_number(scored.max_score)}"


def question_name(exercise: ExerciseReport, question: Question) -> str:
    name = f"{exercise.id}.{question.id}"
    return one_line(name if question.title in ("", question.id) else f"{name} – {question.title}")


def outcome(question: Question) -> str:
    """The points, or why there are none."""
    reasons = {
        "missing": _("nothing was handed in"),
        "pending": _("the teacher will mark this"),
        "ungraded": _("not graded: the grader failed, not the student"),
    }
    reason = reasons.get(question.status)
    return f"{points(question)} ({reason})" if reason else points(question)


def place(location: Location) -> str:
    """`file:line` where there is one, since CI logs make a link of it."""
    return f"{location.file}:{location.line}" if location.cell is None else show_location(location)


def explanation(check: Check) -> str:
    """Why a check failed."""
    feedback = check.feedback
    if feedback is None:
        return _("This hidden check failed.") if check.hidden else _("This check failed.")
    if feedback.same_as:
        return _("Same cause as an earlier check.")
    lines = [feedback.message, feedback.call]
    if feedback.comparison:
        lines.append(feedback.comparison)
    elif feedback.expected or feedback.actual:
        lines.append(_("Expected: {value}").format(value=feedback.expected))
        lines.append(_("Got: {value}").format(value=feedback.actual))
    if feedback.location:
        lines.append(f"{place(feedback.location)}  {feedback.location.source}")
    if feedback.hint:
        lines.append(_("Hint: {hint}").format(hint=feedback.hint))
    return printable("\n".join(filter(None, lines)))


def details(checks: Iterable[Check]) -> str:
    """Each failed check's title, with its explanation below."""
    paragraphs = []
    for check in (check for check in checks if check.failed):
        title = one_line(check.title)
        heading = _("Advice: {title}").format(title=title) if check.is_advice else f"✗ {title}"
        paragraphs.append(f"{heading}\n{explanation(check)}".replace("\n", "\n    "))
    return "\n".join(paragraphs)


def note_text(note: Note) -> str:
    return printable(f"{note.message} ({place(note.location)})" if note.location else note.message)
