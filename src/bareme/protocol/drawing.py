"""What a program drew, as it crosses between processes: bounded, and only numbers and words."""

import cmath
import re
from collections.abc import Collection, Iterable
from typing import Any, Literal, NamedTuple, get_args

from bareme.protocol.values import dumps, loads

BLACK, WHITE = "#000000", "#ffffff"
MOST_POINTS = 55_000
"""In a drawing, where each mark counts as a few more. A Koch snowflake of depth 7 fits."""

_GREY = "#5c6370"
_POINTS_A_MARK = 4
_MOST_DIGESTS = 5000
_LARGEST, _LONGEST_TEXT = 1e100, 80
_COLOUR = re.compile(r"#[0-9a-f]{6}")

TurtleKind = Literal[
    "line",  # `size` is the pen's width
    "fill",
    "dot",  # its centre, and `size` is its diameter
    "text",  # where the turtle was, then the middle of its base line. `size` is the font's
    "turtle",  # only where nothing was drawn: where it went, then a point ahead of it
]
PlotKind = Literal[
    "curve",
    "points",
    "bar",  # the middle of its base, then of its end. `size` is its width, and `text` its label
    "share",  # of a pie: the angles at which it starts and ends, in degrees, as x and y
]
Fault = Literal[
    "", "blank", "missing", "extra", "other", "text", "place", "data", "bars", "unchanged"
]
_PLOT_KINDS = get_args(PlotKind)
_KINDS = (*get_args(TurtleKind), *_PLOT_KINDS)


class DrawnMark(NamedTuple):
    """One thing drawn. A point is `x + yj`, in pixels, or in the data's units in a plot's
    `panel`."""

    kind: TurtleKind | PlotKind
    points: tuple[complex, ...]
    colour: str = BLACK
    size: float = 1.0
    text: str = ""
    panel: int = 0


class Drawing(NamedTuple):
    """What turtles and matplotlib drew, with its `marks` in the order that they were painted.

    `scale` gives the pixels in a turtle's unit, across and up. One that `is_cut` had more than is
    kept. `digests` stand for the parts that no mark can describe, such as images.
    """

    marks: tuple[DrawnMark, ...] = ()
    background: str = WHITE
    scale: complex = 1 + 1j
    is_cut: bool = False
    digests: tuple[str, ...] = ()

    @property
    def is_blank(self) -> bool:
        return not self.digests and all(mark.kind == "turtle" for mark in self.marks)

    @property
    def paper(self) -> str:
        """The background to show: grey, if all would be lost on the drawing's own."""
        is_all_lost = {mark.colour for mark in self.marks} == {self.background}
        return _GREY if is_all_lost else self.background

    @property
    def plotted(self) -> list[DrawnMark]:
        return self.of_kind(*_PLOT_KINDS)

    def of_kind(self, *kinds: TurtleKind | PlotKind) -> list[DrawnMark]:
        return [mark for mark in self.marks if mark.kind in kinds]


def is_drawable(point: complex) -> bool:
    return cmath.isfinite(point) and max(abs(point.real), abs(point.imag)) < _LARGEST


def bounded(drawing: Drawing) -> Drawing:
    marks: list[DrawnMark] = []
    room = MOST_POINTS
    if len(drawing.digests) > _MOST_DIGESTS:
        drawing = drawing._replace(digests=drawing.digests[:_MOST_DIGESTS], is_cut=True)
    for mark in drawing.marks:
        room -= _POINTS_A_MARK + len(mark.text[:_LONGEST_TEXT])
        if room <= 0:
            return drawing._replace(marks=tuple(marks), is_cut=True)
        marks.append(mark._replace(points=mark.points[:room], text=mark.text[:_LONGEST_TEXT]))
        room -= len(mark.points)
    return drawing._replace(marks=tuple(marks), is_cut=drawing.is_cut or room < 0)


def as_text(drawing: Drawing) -> str:
    marks = [[mark.kind, _numbers(mark.points), *mark[2:]] for mark in drawing.marks]
    return dumps(
        [marks, drawing.background, _numbers([drawing.scale]), drawing.is_cut, *drawing.digests]
    )


def from_text(text: str) -> Drawing:
    """Reads what a confined process sent, which may be anything. Raises unless it fits."""
    marks, background, scale, is_cut, *digests = loads(text)
    [factors] = _points(scale)
    if not (_COLOUR.fullmatch(background) and min(abs(factors.real), abs(factors.imag)) > 1e-100):
        raise ValueError("not a drawing")
    marks = tuple(_mark(*mark) for mark in marks)
    return bounded(Drawing(marks, background, factors, bool(is_cut), tuple(map(str, digests))))


def _numbers(points: Iterable[complex]) -> list[float]:
    return [float(f"{part:.10g}") for point in points for part in (point.real, point.imag)]


def _points(numbers: Any) -> tuple[complex, ...]:
    if not (numbers and all(abs(number) <= _LARGEST for number in numbers)):  # nor NaN
        raise ValueError("not points")
    return tuple(map(complex, numbers[::2], numbers[1::2]))


def _mark(kind: Any, numbers: Any, colour: Any, size: Any, text: Any, panel: Any) -> DrawnMark:
    points = _points(numbers)
    is_whole = len(points) >= (2 if kind in ("text", "turtle", "bar") else 1)
    if not (kind in _KINDS and is_whole and _COLOUR.fullmatch(colour) and type(text) is str):
        raise ValueError("not a mark")
    return DrawnMark(kind, points, colour, size if 0 <= size < _LARGEST else 0.0, text, int(panel))


class DrawingDifference(NamedTuple):
    """How a drawing differs: by a `fault` at a `place`, or only by its `variants`."""

    fault: Fault = ""
    place: complex | None = None
    variants: tuple[str, ...] = ()


class Pictured(NamedTuple):
    """One comparison, as a closer look tells it: in parts, since each may fill a message."""

    drawn: Drawing
    expected: Drawing
    difference: DrawingDifference

    def as_texts(self, rank: int) -> list[str]:
        fault, place, variants = self.difference
        difference = dumps([fault, _numbers([] if place is None else [place]), list(variants)])
        parts = as_text(self.drawn), as_text(self.expected), difference
        return [f"{rank:03}{part}{text}" for part, text in enumerate(parts)]

    @classmethod
    def chosen(cls, texts: Collection[str], variant: str) -> "Pictured":
        """Reads the one with a fault, else the first with that variant, else the first.

        Like `from_text`, this raises an Exception unless the texts fit.
        """
        parts = [text[4:] for text in sorted(texts)]
        told = [loads(text) for text in parts[2::3]]
        rank = max(range(len(told)), key=lambda n: (bool(told[n][0]), variant in told[n][2], -n))
        fault, place, _variants = told[rank]
        if fault not in get_args(Fault):
            raise ValueError("not a fault")
        drawn, expected = map(from_text, parts[3 * rank : 3 * rank + 2])
        return cls(drawn, expected, DrawingDifference(fault, _points(place)[0] if place else None))
