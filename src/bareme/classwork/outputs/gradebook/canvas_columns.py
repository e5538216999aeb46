"""How an assignment of a Canvas gradebook is graded, which the export shows only by its cells.

Canvas exports “complete” as full points and “incomplete” as zero. When it imports such a column,
any number above zero is “complete”, so a mark of 1/20 would earn all the points.
"""

import re
from dataclasses import dataclass
from fractions import Fraction

from bareme.classwork.results.spreadsheets.cells import key, read_number

_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,'’\s]*%?")
# Canvas writes EX, and N/A where the work is not assigned. Teachers type the others.
_EXEMPT = re.compile(r"ex|exc|excused?|excusee|exempt(ee?|ed)?|disp|dispensee?|na")


def is_exempt(cell: str) -> bool:
    return bool(_EXEMPT.fullmatch(key(cell)))


@dataclass(frozen=True)
class CanvasColumn:
    """An assignment's column, whose heading is “title (number)”, with a cell for each student."""

    index: int
    heading: str
    title: str
    number: str
    maximum: Fraction | None
    cells: list[str]

    @property
    def grades(self) -> list[str]:
        return [cell for cell in self.cells if cell not in ("", "-") and not is_exempt(cell)]

    @property
    def word(self) -> str:
        """A grade that is no number, if there is one: “complete” in any language, or a letter."""
        return next((grade for grade in self.grades if not _NUMBER.fullmatch(grade)), "")

    @property
    def shows_points(self) -> bool:
        """Whether someone has a part of the points, which complete/incomplete never gives."""
        return any(read_number(grade) not in (0, self.maximum or 0) for grade in self.grades)

    @property
    def looks_all_or_nothing(self) -> bool:
        """Whether it may be complete/incomplete. Zeros are no sign: missing work gets them."""
        has_full_marks = self.maximum in map(read_number, self.grades)
        return not self.shows_points and (has_full_marks or not self.maximum)
