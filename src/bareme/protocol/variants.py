"""What a test notes of an answer that is right but for one thing, such as its wording.

The test goes on, and the worker applies what the teacher has decided about each variant.
"""

import re
from typing import NamedTuple

from bareme.support.i18n import _

MOST_VARIANTS = 50
"""Of one check. An answer that has more is too different to ask the teacher about."""

LENIENCIES = ("spacing", "case", "accents", "numbers")
"""Two lines that differ in no more than these are the same, unless exercise.toml says otherwise."""

NOTHING, PROMPT = "∅", "∅?"
"""In the name of a wording, for a line that one side lacks. `PROMPT` is for the correction's
side, when the student's line comes just before a question."""

VALUE, OTHER_VALUE = "□", "…"
"""In the name of a wording: a value that the line must have, and any other."""

_ANY_VALUE = rf"(?:{VALUE}\d*|{OTHER_VALUE})"
_ARROW = " → "


class Variant(NamedTuple):
    """One way in which an answer differs from the correction, and may still be right.

    It has several `names` when equal values leave several ways to read a line. `expected` and
    `actual` are the two lines. `call` and `comparison` come from a closer look.
    """

    names: tuple[str, ...]
    expected: str = ""
    actual: str = ""
    call: str = ""
    comparison: str = ""


def wording_name(expected: str, actual: str) -> str:
    """Names a wording after its two masked lines: `sum: □ → the total is □`."""
    return expected + _ARROW + actual


def sides_of(name: str) -> tuple[str, str]:
    """The two lines of a wording. Both are empty for another kind of variant."""
    expected, arrow, actual = name.partition(_ARROW)
    return (expected, actual) if arrow else ("", "")


def skeleton(masked: str) -> str:
    """A masked line with all its values alike, whatever part each of them plays."""
    return re.sub(rf"{_ANY_VALUE}(?: {_ANY_VALUE})*", OTHER_VALUE, masked)


def told_of_wording(expected: str, actual: str) -> str:
    """The sentence that tells a student how their line differs. Either line may be absent."""
    if not actual:
        message = _("Your program should print “{expected}”.")
    elif not expected:
        message = _("Your program prints “{actual}”, which is not expected here.")
    else:
        message = _("Your program prints “{actual}” in place of “{expected}”.")
    return message.format(expected=expected, actual=actual)
