"""Is this the expected drawing? If it nearly is, the variants say in what it differs."""

import itertools
import math
import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from bareme.confined.drawing import charts
from bareme.confined.drawing.digests import UNREADABLE
from bareme.confined.drawing.ink import STILL, Ink, Margin, Motion, Path, box_of, with_true_arcs
from bareme.confined.drawing.paint import Paint, outline_of
from bareme.protocol.drawing import BLACK, WHITE, Drawing, DrawingDifference, DrawnMark

UNDECIDED = DrawingDifference(variants=("undecided",))
"""The parts that only have digests are not the same. They may still look the same."""

_EXACT = Margin(1e-3, 1e-3)
_ROUNDING = 0.75  # pixels: a point whose two coordinates were rounded
_MOST_TURNS = 48
_LEANS = (0, 1, -1)
_FROM_THE_PLAINEST = ("moved", "turned", "mirrored", "scaled")


def compare(drawn: Drawing, expected: Drawing, minds_style: bool = True) -> DrawingDifference:
    difference = _of_marks(drawn, expected, minds_style)
    has_the_digests = drawn.digests == expected.digests and UNREADABLE not in expected.digests
    if not expected.digests or has_the_digests or drawn.is_blank:
        return difference
    # One mark too many may be the student's way to draw such a part.
    is_wrong_anyway = difference.fault and len(drawn.marks) <= len(expected.marks)
    return difference if is_wrong_anyway else UNDECIDED


def _of_marks(drawn: Drawing, expected: Drawing, minds_style: bool) -> DrawingDifference:
    if drawn == expected or _have_the_same_dots(drawn, expected):
        return DrawingDifference()
    if drawn.is_blank and not expected.is_blank:
        return DrawingDifference("blank")
    if drawn.is_cut:
        return DrawingDifference(variants=("too large",))
    plotted = charts.compare(drawn.plotted, expected.plotted)
    traced = _Comparison(_at_scale(drawn, expected.scale), expected, minds_style).difference()
    if plotted.fault:
        return plotted
    if traced.fault:
        place = None if traced.place is None else _stretched(traced.place, 1 + 1j, expected.scale)
        return traced._replace(place=place)
    return DrawingDifference(variants=tuple(dict.fromkeys((*plotted.variants, *traced.variants))))


def _have_the_same_dots(one: Drawing, other: Drawing) -> bool:
    """Are both the same cloud of dots in one colour? It has too many edges to compare."""
    marks = [*one.marks, *other.marks]
    if any(mark.kind != "dot" or mark.colour != marks[0].colour for mark in marks):
        return False

    def dots_of(drawing: Drawing) -> set[tuple[float, float, float]]:
        centres = ((mark.points[0], mark.size) for mark in drawing.marks)
        return {(round(centre.real, 3), round(centre.imag, 3), size) for centre, size in centres}

    return one._replace(marks=()) == other._replace(marks=()) and dots_of(one) == dots_of(other)


def _stretched(point: complex, new: complex, old: complex) -> complex:
    return complex(point.real * new.real / old.real, point.imag * new.imag / old.imag)


def _at_scale(drawing: Drawing, scale: complex) -> Drawing:
    """Redraws it at another scale: the turtle's coordinates count, not the window's pixels."""
    if drawing.scale == scale:
        return drawing
    marks = (
        mark._replace(points=tuple(_stretched(p, scale, drawing.scale) for p in mark.points))
        for mark in drawing.marks
    )
    return drawing._replace(marks=tuple(marks))


class _Figure:
    """The lines of a drawing, and the edges of its dots."""

    def __init__(self, drawing: Drawing, with_fills: bool, speck: float) -> None:
        marks = drawing.of_kind("line", "fill") if with_fills else drawing.of_kind("line")
        self._dots = list(map(outline_of, drawing.of_kind("dot")))
        self._paths, self._speck = _end_to_end(list(map(outline_of, marks))), speck
        self.ink = Ink(self._paths + self._dots, speck)
        self._read: dict[tuple[int, bool], Ink] = {}

    def with_arcs(self, lean: int = 0, is_lax: bool = False) -> Ink:
        if not (is_lax or self.has_arcs):
            return self.ink
        if (lean, is_lax) not in self._read:
            paths = (with_true_arcs(path, lean, is_lax) for path in self._paths)
            self._read[lean, is_lax] = Ink([*paths, *self._dots], self._speck)
        return self._read[lean, is_lax]

    @cached_property
    def has_arcs(self) -> bool:
        return any(with_true_arcs(path, 0) != with_true_arcs(path, 1) for path in self._paths)

    @property
    def is_rounded(self) -> bool:
        return all(part.is_integer() for z in self.ink.corners for part in (z.real, z.imag))


def _end_to_end(paths: Sequence[Path]) -> list[Path]:
    """Joins the paths that follow each other, since a line goes on where the pen changes."""
    joined: list[list[complex]] = []
    for path in paths:
        if joined and joined[-1][-1] == path[0]:
            joined[-1] += path[1:]
        else:
            joined.append(list(path))
    return [*joined]


class _Comparison:
    """Compares what turtles drew. Margins shrink with the figure, so that its size is no help."""

    def __init__(self, drawn: Drawing, expected: Drawing, minds_style: bool) -> None:
        self._drawn, self._expected = drawn, expected
        self._minds_style = minds_style and _has_style(expected)
        marks = expected.of_kind("line", "dot", "fill")
        low, high = box_of([point for mark in marks for point in outline_of(mark)] or [0])
        size = abs(high - low)
        self._near = min(max(_ROUNDING, 0.004 * size), 0.025 * size) or _ROUNDING
        self._far = max(min(max(2.0, 0.02 * size), 0.05 * size, 5.0), 2 * self._near)
        with_fills = _has_bare_fills(expected)
        self._own, self._model = (_Figure(d, with_fills, self._near) for d in (drawn, expected))

    def difference(self) -> DrawingDifference:
        if self._expected.is_blank:
            return self._of_the_turtles()
        if self._expected.of_kind("text") and not self._drawn.of_kind("text"):
            return DrawingDifference("text")
        own, model, near, far = self._own.ink, self._model.ink, self._near, self._far
        gaps = own.lacks(model, _EXACT), model.lacks(own, _EXACT)
        if gaps == (None, None):
            return self._right_but_for((), STILL)
        # Rounding moves lines. When none has moved, a line beside another is one more line.
        margin = Margin(near, min(near, _ROUNDING) if None in gaps else near)
        fault, is_a_part = DrawingDifference("other"), False
        for own, model in self._readings(is_lax=False):
            missing, extra = own.lacks(model, margin), model.lacks(own, margin)
            if missing is None and extra is None:
                return self._right_but_for((), STILL)
            if not is_a_part and (missing is None or extra is None):
                is_a_part = True
                if missing is None:
                    fault = DrawingDifference("extra", extra)
                else:
                    fault = DrawingDifference("missing", missing)
        may_have_moved = not is_a_part or abs(own.size - model.size) > near
        if may_have_moved and (moved := self._moved(Margin(near, near), ())):
            return moved
        wide = Margin(far, far)
        if None in gaps:
            wide = Margin(min(far, 0.03 * model.size), margin.beside)
        if any(b.is_like(a, wide) for a, b in self._readings(is_lax=True)):
            return self._right_but_for(("approximate",), STILL)
        if may_have_moved and (moved := self._moved(Margin(far, far, tilt=0.15), ("approximate",))):
            return moved
        return self._as_images(None in gaps) or fault

    def _readings(self, is_lax: bool) -> Iterator[tuple[Ink, Ink]]:
        own, model = self._own, self._model
        if not (own.has_arcs or model.has_arcs):
            yield own.ink, model.ink
            return
        leans = (_LEANS if figure.has_arcs or is_lax else (0,) for figure in (own, model))
        for lean, other in itertools.product(*leans):
            yield own.with_arcs(lean, is_lax), model.with_arcs(other, is_lax)
        yield own.ink, model.ink

    def _moved(self, margin: Margin, more: tuple[str, ...]) -> DrawingDifference | None:
        """Looks for the plainest motion that brings the drawing onto the expected one."""
        own, model = self._own.with_arcs(), self._model.with_arcs()
        motions = _motions(own, model, margin) if own.sides and model.sides else ()
        named = [(_names_of(motion, model, 2 * self._near), motion) for motion in motions]
        named.sort(key=lambda each: (len(each[0]), list(map(_FROM_THE_PLAINEST.index, each[0]))))
        for names, motion in named:
            if model.is_like(own, margin, motion):
                return self._right_but_for((*names, *more) or ("approximate",), motion)
        return None

    def _as_images(self, is_a_part: bool) -> DrawingDifference | None:
        """Compares the two as images, for lines that differ under the paint or by rounding."""
        pair = self._drawn, self._expected
        hides = any(
            m.kind in ("fill", "dot") or m.colour == d.background for d in pair for m in d.marks
        )
        if not (hides or (self._own.is_rounded != self._model.is_rounded and not is_a_part)):
            return None
        own, model = map(Paint, pair)
        if not (own.has_the_colours_of(model) or (not is_a_part and own.has_the_edges_of(model))):
            return None
        factor = model.size / own.size
        motion = Motion(factor, model.low - own.low * factor)
        names = _names_of(motion, self._model.ink, self._far)
        return self._right_but_for((*names, "approximate"), motion)

    def _right_but_for(self, names: Sequence[str], motion: Motion) -> DrawingDifference:
        style = self._style(motion) if self._minds_style else ()
        texts = () if self._has_the_texts(motion) else ("text",)
        return DrawingDifference(variants=(*names, *style, *texts))

    def _style(self, motion: Motion) -> Iterator[str]:
        pair = self._drawn, self._expected
        own, model = Paint(self._drawn, motion), Paint(self._expected)
        inks = [({mark.colour for mark in d.of_kind("text")}, d.background) for d in pair]
        if not own.has_the_fills_of(model):
            yield "fill"
        elif not own.has_the_colours_of(model) or inks[0] != inks[1]:
            yield "colours"
        if not self._has_the_widths(motion):
            yield "pen width"

    def _has_the_widths(self, motion: Motion) -> bool:
        lines = self._drawn.of_kind("line"), self._expected.of_kind("line")
        widths, expected = ({max(round(mark.size), 1) for mark in each} for each in lines)
        if widths != expected or len(widths) < 2:
            return widths == expected or not (widths and expected)

        def in_shades(marks: list[DrawnMark]) -> Drawing:
            shaded = (
                m._replace(colour=f"#{9 * max(round(m.size), 1) % 256:02x}0000") for m in marks
            )
            return Drawing(tuple(shaded))

        return Paint(in_shades(lines[0]), motion).has_the_colours_of(Paint(in_shades(lines[1])))

    def _has_the_texts(self, motion: Motion) -> bool:
        """Is each expected text written, and no other, within a line's height of its place?"""

        def are_alike(own: DrawnMark, model: DrawnMark) -> bool:
            pairs = zip(own.points, model.points, strict=False)
            return min(abs(motion(a) - b) for a, b in pairs) <= max(model.size, self._near)

        own, model = (_by_words(d.of_kind("text")) for d in (self._drawn, self._expected))
        return own.keys() == model.keys() and all(
            all(any(are_alike(a, b) for b in model[words]) for a in own[words])
            and all(any(are_alike(a, b) for a in own[words]) for b in model[words])
            for words in own
        )

    def _of_the_turtles(self) -> DrawingDifference:
        """Compares where the turtles end, when nothing is to be drawn."""
        if drawn := self._drawn.of_kind("line", "dot", "fill", "text"):
            return DrawingDifference("extra", drawn[0].points[0])
        own = [mark.points for mark in self._drawn.of_kind("turtle")] or [(0j, 10 + 0j)]
        variants: tuple[str, ...] = ()
        for place, ahead, *_ in (mark.points for mark in self._expected.of_kind("turtle")):
            there = [points for points in own if abs(points[0] - place) <= _ROUNDING]
            if not there:
                return DrawingDifference("place", place)
            if all(abs(points[1] - points[0] - (ahead - place)) > 0.1 for points in there):
                variants = ("turned",)
        return DrawingDifference(variants=variants)


def _by_words(texts: Sequence[DrawnMark]) -> dict[str, list[DrawnMark]]:
    found: dict[str, list[DrawnMark]] = {}
    for mark in texts:
        found.setdefault(re.sub(r"\s|\.0\b", "", mark.text).casefold(), []).append(mark)
    return found


def _has_style(drawing: Drawing) -> bool:
    return drawing.background != WHITE or any(
        mark.colour != BLACK or mark.kind == "fill" or (mark.kind == "line" and mark.size >= 1.5)
        for mark in drawing.of_kind("line", "dot", "fill", "text")
    )


def _has_bare_fills(drawing: Drawing) -> bool:
    """Was a fill painted with the pen up, so that only its edge gives its shape?"""
    fills = Ink(map(outline_of, drawing.of_kind("fill")))
    if not fills.sides:
        return False
    lines = Ink(mark.points for mark in drawing.of_kind("line"))
    return lines.lacks(fills, Margin(_ROUNDING, _ROUNDING)) is not None


def _middle_and_girth(hull: list[complex]) -> tuple[complex, float]:
    """The middle and the length of a band around a figure, which retracing does not change."""
    edges = list(itertools.pairwise([*hull, hull[0]]))
    girth = sum(abs(end - start) for start, end in edges)
    return sum((start + end) / 2 * abs(end - start) for start, end in edges) / girth, girth


def _motions(own: Ink, model: Ink, margin: Margin) -> Iterator[Motion]:
    """The motions that bring the middle onto the middle, and a far corner onto the farthest."""
    (middle, girth), (target, wanted) = map(_middle_and_girth, (own.hull, model.hull))
    scale = wanted / girth
    tip = max((corner - target for corner in model.hull), key=abs)
    corners = [(corner - middle) * scale for corner in own.hull]
    corners = [
        corner for corner in corners if corner and abs(abs(corner) - abs(tip)) <= 2 * margin.along
    ]
    corners.sort(key=lambda corner: round(abs(abs(corner) - abs(tip)), 3))
    sizes = [1.0, scale] if abs(scale - 1) * model.size <= 2 * margin.along else [scale]
    for is_mirrored, size in itertools.product((False, True), sizes):
        seen = [corner.conjugate() if is_mirrored else corner for corner in corners[:_MOST_TURNS]]
        for turn in (1, 1j, -1, -1j, *(tip / corner / abs(tip / corner) for corner in seen)):
            unshifted = Motion(turn * size, 0, is_mirrored)
            yield unshifted._replace(shift=target - unshifted(middle))


def _names_of(motion: Motion, model: Ink, margin: float) -> list[str]:
    """The variants that a motion stands for. Turning or scaling around home is not moving."""
    scale, angle = abs(motion.factor), math.atan2(motion.factor.imag, motion.factor.real)
    has = {
        "moved": abs(motion.shift) > margin,
        "turned": not motion.mirrored and abs(angle) * model.size > margin,
        "mirrored": motion.mirrored,
        "scaled": abs(scale - 1) * model.size > margin,
    }
    return [name for name in _FROM_THE_PLAINEST if has[name]]
