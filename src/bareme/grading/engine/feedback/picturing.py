"""From drawings to small pictures that every page can show. Only we write their paths."""

import cmath
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bareme.confined.drawing.ink import box_of
from bareme.model.report import Picture, Pictures, Shape
from bareme.protocol.drawing import Drawing, DrawnMark
from bareme.support.text import printable

_SIZE = 800 + 600j
_MARGIN, _ROOM_FOR_NUMBERS = 30 + 30j, 100 + 30j
_COST_OF_A_SHAPE = 40
_TRIES = ((1, 8_000), (3, 8_000), (6, 12_000), (12, 40_000))
"""Points that are closer than the step are left out, until the picture fits in the characters."""
_MOST_PANELS = 6
_SHARED_FRAME = 4
"""Both drawings are shown in one frame, unless that is so many times wider than one of them."""
_GREY, _FONT = "#767676", 34


class _Frame(NamedTuple):
    """Takes a point of the drawing to the picture, where y goes down."""

    middle: complex
    zoom: complex
    centre: complex

    def __call__(self, point: complex) -> complex:
        offset = point - self.middle
        return self.centre + complex(offset.real * self.zoom.real, -offset.imag * self.zoom.imag)


class _Stroke(NamedTuple):
    """A shape whose path is still to be written."""

    points: Sequence[complex]
    stroke: str = ""
    fill: str = ""
    size: float = 0.0
    text: str = ""


def pictures_of(drawn: Drawing, expected: Drawing) -> Pictures:
    own, model = picture_of(drawn, expected), picture_of(expected, drawn)
    return Pictures(own, None if own == model else model)


def picture_of(drawing: Drawing, beside: Drawing | None = None, most_zoom: float = 40) -> Picture:
    if drawing.plotted:
        strokes = list(_plotted(drawing))
    else:
        strokes = list(_traced(drawing, beside or drawing, most_zoom))
    for step, room in _TRIES:
        shapes, is_cut = _shapes(strokes, step, room)
        if not is_cut:
            break
    return Picture(shapes, drawing.paper, is_cut or drawing.is_cut)


def _shapes(strokes: Iterable[_Stroke], step: int, room: int) -> tuple[list[Shape], bool]:
    """The shapes that fit in so many characters, and whether some did not."""
    shapes: list[Shape] = []
    for points, stroke, fill, size, text in strokes:
        path, size = "" if text else _path(points, step), round(size, 1)
        if shapes and stroke and (shapes[-1].stroke, shapes[-1].size) == (stroke, size):
            shapes[-1].path += path
        else:
            at = (round(points[0].real), round(points[0].imag)) if text else (0, 0)
            shapes.append(Shape(path, stroke, fill, size, printable(text), at))
            room -= _COST_OF_A_SHAPE
        room -= len(path) + len(text)
        if room < 0:
            shapes[-1].path = re.sub(r"(M[^ M]*| [^ M]*)$", "", shapes[-1].path[:room])
            return shapes, True
    return shapes, False


def _path(points: Sequence[complex], step: int) -> str:
    kept = [points[0]]
    for point in points[1:-1]:
        if abs(point - kept[-1]) >= step:
            kept.append(point)
    whole = [(round(point.real), round(point.imag)) for point in (*kept, points[-1])]
    moves = (f"{x - a},{y - b}" for (a, b), (x, y) in itertools.pairwise(whole))
    return "M{},{}l".format(*whole[0]) + " ".join(moves)


def _extent(drawing: Drawing) -> list[complex]:
    corners: list[complex] = []
    for mark in drawing.marks:
        reach = mark.size / 2 * (1 + 1j)
        if mark.kind == "text":
            reach = abs(mark.size * 0.4 * len(mark.text)) + 1.4j * mark.size
        # A turtle is shown with the point where it started.
        low, high = box_of([*mark.points, 0j] if mark.kind == "turtle" else mark.points)
        corners += low - reach, high + reach
    return corners


def _traced(drawing: Drawing, beside: Drawing, most_zoom: float) -> Iterator[_Stroke]:
    """The strokes of a turtle's drawing. Its frame also fits the drawing `beside` it, which shows
    that one is moved or scaled."""
    own = _extent(drawing) or [0j]
    boxes = [box_of(own), box_of(_extent(beside) or own)]
    low, high = box_of([*boxes[0], *boxes[1]])
    if abs(high - low) > _SHARED_FRAME * min(abs(b - a) for a, b in boxes):
        low, high = boxes[0]
    span, room = high - low, _SIZE - 2 * _MARGIN
    zoom = min(room.real / (span.real or 1), room.imag / (span.imag or 1), most_zoom)
    frame = _Frame((low + high) / 2, zoom * (1 + 1j), _SIZE / 2)
    for mark in drawing.marks:
        points, size = [frame(point) for point in mark.points], mark.size * zoom
        if mark.kind == "fill":
            yield _Stroke(points, fill=mark.colour)
        elif mark.kind == "text":
            yield _Stroke(points[1:], fill=mark.colour, size=size * 1.33, text=mark.text)
        elif mark.kind == "turtle":
            tip, back = points[0], 24 * cmath.rect(1, cmath.phase(points[0] - points[1]))
            yield _Stroke([frame(0j)], _GREY, size=10)
            yield _Stroke([tip, tip + back * (1 + 0.5j), tip + back * (1 - 0.5j)], fill=mark.colour)
        else:  # the usual pen stays thin, however close the picture is
            is_thin = mark.kind == "line" and mark.size < 1.5
            yield _Stroke(points, mark.colour, size=3 if is_thin else max(size, 4))


def _plotted(drawing: Drawing) -> Iterator[_Stroke]:
    panels: dict[int, list[DrawnMark]] = {}
    for mark in drawing.plotted:
        panels.setdefault(mark.panel, []).append(mark)
    shown = list(panels.values())[-_MOST_PANELS:]
    columns = 1 if len(shown) < 3 else 2
    size = complex(_SIZE.real / columns, _SIZE.imag / math.ceil(len(shown) / columns))
    for rank, marks in enumerate(shown):
        centre = complex((rank % columns + 0.5) * size.real, (rank // columns + 0.5) * size.imag)
        if shares := [mark for mark in marks if mark.kind == "share"]:
            yield from (_slice(mark, centre, 0.45 * min(size.real, size.imag)) for mark in shares)
        else:
            yield from _panel(marks, centre, size - _ROOM_FOR_NUMBERS - 2 * _MARGIN)


def _slice(share: DrawnMark, centre: complex, radius: float) -> _Stroke:
    first, last = share.points[0].real, share.points[0].imag
    angles = (math.radians(first + (last - first) * step / 40) for step in range(41))
    return _Stroke([centre, *(centre + cmath.rect(radius, -a) for a in angles)], fill=share.colour)


def _corners(mark: DrawnMark) -> Sequence[complex]:
    if mark.kind != "bar":
        return mark.points
    base, end = mark.points[:2]
    half = mark.size / 2 * (1 if base.real == end.real else 1j)
    return base - half, end - half, end + half, base + half


def _panel(marks: list[DrawnMark], centre: complex, room: complex) -> Iterator[_Stroke]:
    low, high = box_of(point for mark in marks for point in _corners(mark))
    width, height = (high - low).real, (high - low).imag
    span = complex(_with_margin(width), _with_margin(height))
    centre += _ROOM_FOR_NUMBERS.conjugate() / 2
    frame = _Frame((low + high) / 2, complex(room.real / span.real, room.imag / span.imag), centre)
    corner = centre - room.conjugate() / 2
    yield _Stroke([corner - room.imag * 1j, corner, corner + room.real], _GREY, size=2)
    named = [(mark.points[0], mark.points[-1], mark.text) for mark in marks if mark.text]
    across = {a.real: text[: max(36 // len(named), 1)] for a, b, text in named if a.real == b.real}
    up = {a.imag: text[:6] for a, b, text in named if a.real != b.real}
    for x, text in (across or _ticks(low.real, high.real)).items():
        yield _Stroke([complex(frame(x).real, corner.imag + 42)], "", _GREY, _FONT, text)
    for y, text in (up or _ticks(low.imag, high.imag)).items():
        yield _Stroke([complex(corner.real - 62, frame(y * 1j).imag + 12)], "", _GREY, _FONT, text)
    for mark in marks:
        points = [frame(point) for point in _corners(mark)]
        if mark.kind == "points":
            yield from (_Stroke([point], mark.colour, size=14) for point in points)
        elif mark.kind == "bar":
            yield _Stroke(points, fill=mark.colour)
        else:
            yield _Stroke(points, mark.colour, size=4)


def _with_margin(length: float) -> float:
    return max(1.08 * length, 1e-100) if length else 2


def _ticks(low: float, high: float) -> dict[float, str]:
    """A few round numbers between the two."""
    if high - low <= max(1e-9 * abs(low), 1e-100):
        return {low: f"{low:.5g}"}
    power = 10.0 ** math.floor(math.log10((high - low) / 5))
    step = next(power * n for n in (1, 2, 5, 10) if power * n >= (high - low) / 5.001)
    ranks = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {rank * step: f"{rank * step:.5g}" for rank in ranks}
