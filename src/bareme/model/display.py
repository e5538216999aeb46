"""How numbers, places and statuses are written for people, in every output."""

from collections.abc import Sequence

from bareme.model.definition import Decision
from bareme.model.paths import masked_id
from bareme.model.recording import PlannedCheck
from bareme.model.report import Check, Feedback, Location, Question, Status
from bareme.support.i18n import _, language
from bareme.support.text import printable

_MAX_NAMED = 5


def decimal_separator() -> str:
    return "," if language() == "fr" else "."


def show_number(number: float, separator: str = "") -> str:
    """A number without needless zeros. The decimal separator is by default the language's."""
    return f"{number:.12g}".replace(".", separator or decimal_separator())


def show_location(location: Location) -> str:
    if location.cell is None:
        return _("{file}, line {line}").format(file=location.file, line=location.line)
    text = _("{file}, cell {cell}, line {line}")
    return text.format(file=location.file, cell=location.cell, line=location.line)


def show_checks(checks: Sequence[Check | PlannedCheck]) -> str:
    """The names of the first few, for a note that students may read."""
    ids = (masked_id(check.id) if check.hidden else check.id for check in checks[:_MAX_NAMED])
    return printable(", ".join(id.rpartition("::")[2] for id in ids))


def show_names(names: Sequence[str]) -> str:
    """A list of names. Semicolons keep apart those such as “Lee, Ann”."""
    return ("; " if any("," in name for name in names) else ", ").join(names)


def status_names() -> dict[Status, str]:
    return {
        "passed": _("Passed"),
        "partial": _("Partly right"),
        "failed": _("Failed"),
        "missing": _("Not answered"),
        "pending": _("To be marked"),
        "ungraded": _("Not graded"),
    }


def ran_unconfined() -> str:
    return _("No check is tamper-proof: the teacher let students' code run outside the sandbox.")


def teacher_only() -> str:
    """The feedback of a check that a kit cannot judge."""
    return _("Only the teacher's run judges this.")


def is_for_later(check: Check) -> bool:
    """Does a kit leave this check to the teacher's run? It is hidden, or needs an answer that was
    not recorded."""
    return check.verdict == "skipped" and check.feedback == Feedback(teacher_only())


def is_all_for_later(question: Question) -> bool:
    """Has a kit run none of the question's checks? It then has no points to show."""
    is_waiting = question.status == "pending" and not question.max_score
    return is_waiting and any(map(is_for_later, question.checks))


def show_status(question: Question) -> str:
    if is_all_for_later(question):
        return _("Checked when you hand it in")
    return status_names()[question.status]


def decision_names(section: str = "") -> dict[Decision, str]:
    """What each decision is called, for the drafts of that section of exercise.toml."""
    if section == "variants":
        return {"fair": _("Accepted"), "not_asked": _("Refused"), "waiting": _("Undecided")}
    return {"fair": _("Fair"), "not_asked": _("Not asked"), "waiting": _("Undecided")}
