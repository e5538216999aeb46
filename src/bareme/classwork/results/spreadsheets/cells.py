"""What one cell can hold: a name, a number, or text that must not become a formula."""

import re
from fractions import Fraction

from bareme.support.text import unaccented

_NUMBER = re.compile(r"[+-]?(\d{1,9}([.,]\d{0,20})?|[.,]\d{1,20})([eE][+-]?\d{1,2})?", re.ASCII)
_FORMATTED_INTEGER = re.compile(r"([1-9]\d{0,2}(?:[ ,.'’]\d{3})+|\d+)(?:[.,]00?)?")
_FORMULA = re.compile(r"'*(\s*[=+\-@]|[\t\r])")


def words(text: str) -> list[str]:
    """The words of a name or a heading, without case, accents or punctuation."""
    return re.findall(r"[^\W_]+", unaccented(text))


def key(text: str) -> str:
    """What two spellings of one name have in common, leaving out the leading zeros of a number."""
    joined = "".join(words(text))
    if joined.isdigit():
        return joined.lstrip("0") or "0"
    return joined


def read_number(text: str) -> Fraction | None:
    """A number with a decimal point or comma, exactly as typed."""
    text = text.strip().removeprefix("'").replace("−", "-")
    return Fraction(text.replace(",", ".")) if _NUMBER.fullmatch(text) else None


def plain_code(text: str) -> str:
    """A student's number without what a spreadsheet's format added: 1042 for 1 042 or 1042.00."""
    formatted = _FORMATTED_INTEGER.fullmatch(text)
    return re.sub(r"\D", "", formatted[1]) if formatted else text


def as_text(cell: str) -> str:
    """Put an apostrophe before what looks like a formula, so that a spreadsheet does not run it."""
    return f"'{cell}" if _FORMULA.match(cell) and cell != "-" else cell


def from_text(cell: str) -> str:
    """Undoes `as_text`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
