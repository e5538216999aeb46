"""A turtle's drawing as a small image, which tells what is in sight and in which colour."""

import cmath
import functools
import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Iterable, Sequence

from bareme.confined.drawing.ink import STILL, Motion, box_of
from bareme.protocol.drawing import Drawing, DrawnMark

_PIXELS = 160
_ROW = _PIXELS + 8
_NEAR_COLOURS = 4  # of 255, for rounding

Pixels = int
"""One bit each, row after row."""


def outline_of(mark: DrawnMark) -> Sequence[complex]:
    if mark.kind == "dot":
        steps = 12 if mark.size <= 6 else 72
        angles = (math.tau * step / steps for step in range(steps + 1))
        return [mark.points[0] + cmath.rect(mark.size / 2, angle) for angle in angles]
    return (*mark.points, mark.points[0]) if mark.kind == "fill" else mark.points


class Paint:
    """The pixels of each colour, in an image that just fits the drawing.

    Its place and its size therefore do not count. A fill hides what is under it. Lines do not hide
    each other, or their order would count.
    """

    def __init__(self, drawing: Drawing, motion: Motion = STILL) -> None:
        marks = drawing.of_kind("line", "fill", "dot")
        outlines = [[motion(point) for point in outline_of(mark)] for mark in marks]
        self.low, high = box_of([point for outline in outlines for point in outline] or [0])
        self.size = max((high - self.low).real, (high - self.low).imag) or 1
        self.by_colour: dict[str, Pixels] = defaultdict(int)
        self.filled = 0
        for mark, outline in zip(marks, outlines, strict=True):
            points = [(point - self.low) * _PIXELS / self.size + 2.3 + 2.3j for point in outline]
            is_eraser = mark.colour == drawing.paper
            pixels = _along(points) if mark.kind == "line" else _inside(points)
            if is_eraser or mark.kind != "line":
                kept = ~pixels
                self.filled &= kept
                for colour in self.by_colour:
                    self.by_colour[colour] &= kept
            if not is_eraser:
                self.by_colour[mark.colour] |= pixels
                if mark.kind != "line":
                    self.filled |= pixels

    def has_the_colours_of(self, other: "Paint") -> bool:
        return self._shows(other) and other._shows(self)

    def has_the_fills_of(self, other: "Paint") -> bool:
        return _are_alike(self.filled, other.filled)

    def has_the_edges_of(self, other: "Paint") -> bool:
        return _are_alike(self._edges(), other._edges())

    def _shows(self, other: "Paint") -> bool:
        for colour, pixels in other.by_colour.items():
            if pixels & ~_widened(self.by_colour.get(colour, 0)):
                near = (own for name, own in self.by_colour.items() if _are_near(name, colour))
                if pixels & ~_widened(_union(near)):
                    return False
        return True

    def _edges(self) -> Pixels:
        return _union(pixels & _widened(~pixels) for pixels in self.by_colour.values())


def _are_near(one: str, other: str) -> bool:
    return math.dist(bytes.fromhex(one[1:]), bytes.fromhex(other[1:])) <= _NEAR_COLOURS


def _are_alike(one: Pixels, other: Pixels) -> bool:
    return not (one & ~_widened(_widened(other)) or other & ~_widened(_widened(one)))


def _union(images: Iterable[Pixels]) -> Pixels:
    return functools.reduce(operator.or_, images, 0)


def _widened(pixels: Pixels) -> Pixels:
    pixels |= pixels << 1 | pixels >> 1
    return pixels | pixels << _ROW | pixels >> _ROW


def _along(points: Sequence[complex]) -> Pixels:
    rows: dict[int, int] = defaultdict(int)
    for start, end in itertools.pairwise(points):
        count = 1 + int(abs(end - start))
        for step in range(count + 1):
            point = start + (end - start) * step / count
            rows[int(point.imag)] |= 1 << int(point.real)
    return _union(row << y * _ROW for y, row in rows.items())


def _inside(points: Sequence[complex]) -> Pixels:
    """The pixels in a polygon. As in Tk, each edge inverts the filling of all to its left."""
    rows: dict[int, int] = defaultdict(int)
    for edge in itertools.pairwise(points):
        low, high = sorted(edge, key=lambda point: point.imag)
        for y in range(math.ceil(low.imag - 0.5), math.ceil(high.imag - 0.5)):
            x = low.real + (high - low).real * (y + 0.5 - low.imag) / (high - low).imag
            rows[y] ^= (1 << round(x)) - 1
    return _union(row << y * _ROW for y, row in rows.items())
