"""How an answer differs from the reference's, as the student is told."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from bareme.grading.engine.feedback.comparison import abridged
from bareme.model.queries import Row
from bareme.support.i18n import _
from bareme.support.text import printable

_ROWS_SHOWN = 5
_LONGEST_ROW = 160


class RowsMismatch(NamedTuple):
    """How a result is wrong. `rows` is for a fixed-width font. With a `doubt`, the teacher decides
    what it costs."""

    message: str
    rows: str = ""
    doubt: str = ""


def only_in_form() -> str:
    return _("The result differs only in form: the teacher will decide.")


def missing_and_extra(missing: Counter[Row], extra: Counter[Row]) -> str:
    sides = ((_("Missing rows"), missing), (_("Extra rows"), extra))
    return "\n".join(
        line for name, rows in sides if rows for line in listing(name, list(rows.elements()))
    )


def listing(heading: str, rows: Sequence[Row]) -> Iterator[str]:
    yield f"{heading} ({len(rows)})"
    for row in rows[:_ROWS_SHOWN]:
        text = " | ".join("NULL" if value is None else repr(value) for value in row)
        yield "  " + printable(abridged(text, _LONGEST_ROW))
    if len(rows) > _ROWS_SHOWN:
        yield "  …"
