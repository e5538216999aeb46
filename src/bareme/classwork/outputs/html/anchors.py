"""What links point at. Anchors are made of names, never of positions, so they outlive a regrade."""

import re
from urllib.parse import quote

from markupsafe import Markup

from bareme.model.report import Location

_DEFINITION = re.compile(r"(async\s+def|def|class)\s")


def student_anchor(id: str) -> str:
    return f"student-{_quoted(id)}"


def line_anchor(exercise: str, location: Location) -> str:
    cell = "" if location.cell is None else f"{location.cell}-"
    return f"line-{_quoted(exercise)}-{_quoted(location.file)}-{cell}{location.line}"


def within(anchor: str, html: Markup) -> Markup:
    """One student's HTML for a page that holds many: its lines' anchors start with `anchor`.

    Feedback is rendered once for all who share it, so it cannot hold the student's anchor itself.
    Quotes in a student's text are escaped, and never match.
    """
    text = str(html).replace('href="#line-', f'href="#{anchor}/line-')
    return Markup(text.replace('id="line-', f'id="{anchor}/line-'))


def names_a_definition(location: Location) -> bool:
    """Whether it points at a function as a whole, as a check does that cannot tell which line is at
    fault."""
    return bool(_DEFINITION.match(location.source))


def _quoted(name: str) -> str:
    return quote(name, safe="", errors="replace")
