"""How numbers, places and statuses are written for people, in every output."""

from bareme.i18n import _, language
from bareme.report import Location, Status


def decimal_mark() -> str:
    return "," if language() == "fr" else "."


def show_number(number: float, mark: str = "") -> str:
    """Without needless zeros, and with the language's decimal mark unless one is given."""
    return f"{number:.12g}".replace(".", mark or decimal_mark())


def show_place(location: Location) -> str:
    if location.cell is None:
        return _("{file}, line {line}").format(file=location.file, line=location.line)
    text = _("{file}, cell {cell}, line {line}")
    return text.format(file=location.file, cell=location.cell, line=location.line)


def status_names() -> dict[Status, str]:
    return {
        "passed": _("Passed"),
        "partial": _("Partly right"),
        "failed": _("Failed"),
        "missing": _("Not answered"),
        "pending": _("To be marked"),
        "ungraded": _("Not graded"),
    }


def teacher_only() -> str:
    """The feedback of a check that a kit cannot judge."""
    return _("Only the teacher's run judges this.")
