"""Lines as ink on paper: whatever their order, their direction, and how often they were traced."""

import cmath
import itertools
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

Path = Sequence[complex]

_SMOOTH = math.cos(math.radians(31))
_SHARE_OF_A_SIDE = 0.2
"""A line is never further than this share of its length from its like, so none goes unnoticed."""
_MOST_CELLS_ACROSS = 300
_ARC_STEP = math.radians(5)


class InkSide(NamedTuple):
    """A straight stroke. `reach` is the length of the line or smooth curve that it is part of."""

    start: complex
    end: complex
    reach: float


class Margin(NamedTuple):
    """How far a line may stop short of its like, and how far it may lie beside it. `tilt` is the
    sine of the largest angle between them."""

    along: float
    beside: float
    tilt: float = 0.57


class Motion(NamedTuple):
    """Mirrors a point if asked, multiplies it by `factor`, which turns and scales, and shifts
    it."""

    factor: complex = 1
    shift: complex = 0
    mirrored: bool = False

    def __call__(self, point: complex) -> complex:
        return (point.conjugate() if self.mirrored else point) * self.factor + self.shift

    def undone(self) -> "Motion":
        factor, shift = 1 / self.factor, -self.shift / self.factor
        if self.mirrored:
            return Motion(factor.conjugate(), shift.conjugate(), True)
        return Motion(factor, shift)


STILL = Motion()


def box_of(points: Iterable[complex]) -> tuple[complex, complex]:
    """The lower left corner, and the upper right one."""
    xs, ys = zip(*((point.real, point.imag) for point in points), strict=True)
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))


class Ink:
    """The straight sides of some paths, indexed so as to find those near a point.

    Sides that are shorter than `speck`, and much shorter than the others, come from rounding and
    are left out.
    """

    def __init__(self, paths: Iterable[Path], speck: float = 0) -> None:
        sides = [side for path in paths for side in _sides(path)]
        usual = sorted(side.reach for side in sides)[len(sides) // 2] if sides else 0
        self.sides = [side for side in sides if side.reach >= min(speck, usual / 20)]
        self.corners = [point for side in self.sides for point in side[:2]]
        self.low, self.high = box_of(self.corners or [0])
        self.size = abs(self.high - self.low)
        self._grids: dict[float, dict[tuple[int, int], list[InkSide]]] = {}

    def is_like(self, other: "Ink", margin: Margin, motion: Motion = STILL) -> bool:
        """Do both have the same lines, once the other has made that motion?

        Both ways are tried in turn, to fail early.
        """
        scale = abs(motion.factor)
        back = Margin(margin.along / scale, margin.beside / scale, margin.tilt)
        ways = self._gaps(other, margin, motion), other._gaps(self, back, motion.undone())
        return all(pair == (None, None) for pair in itertools.zip_longest(*ways))

    def lacks(self, other: "Ink", margin: Margin) -> complex | None:
        """A point of the other's where this has no such line."""
        return next((gap for gap in self._gaps(other, margin, STILL) if gap is not None), None)

    def _gaps(self, other: "Ink", margin: Margin, motion: Motion) -> Iterator[complex | None]:
        scale, stride = abs(motion.factor), 1 + len(other.sides) // 16
        for first in range(stride):  # from all over the drawing
            for start, end, reach in other.sides[first::stride]:
                side = InkSide(motion(start), motion(end), reach * scale)
                yield None if self._key(side) in self._keys else self._gap_in(side, margin)

    def _key(self, side: InkSide) -> tuple[int, ...]:
        """A side's key, the same in both directions. The offset keeps round numbers off an edge."""
        unit = 1e6 / (self.size or 1)
        middle, span = (side.start + side.end) * unit, (side.end - side.start) * unit
        span = span * span / (abs(span) or 1)
        return tuple(int(part + 0.5**0.5) for z in (middle, span) for part in (z.real, z.imag))

    @cached_property
    def _keys(self) -> set[tuple[int, ...]]:
        return set(map(self._key, self.sides))

    def _gap_in(self, side: InkSide, margin: Margin) -> complex | None:
        middle = (self.low + self.high) / 2
        for point in side[:2]:
            if not self.sides or abs(point - middle) > self.size / 2 + 2 * margin.along:
                return point
        span, reached = side.end - side.start, 0.0
        cell, grid = self._grid(margin.along)
        slack = min(margin.beside, margin.along, abs(span) * _SHARE_OF_A_SIDE)
        for start, end, _reach in grid.get(_cell_of(side.start + span / 2, cell), ()):
            if abs(start - side.start) > slack:
                start, end = end, start
            if abs(start - side.start) <= slack and abs(end - side.end) <= slack:
                return None  # the usual case: the same side, but for rounding
        steps = (-1, 0, 1)
        places = {(x + i, y + j) for x, y in _cells(side, cell) for i in steps for j in steps}
        around = {own for place in places for own in grid.get(place, ())}
        covered = (_covered(side, own, margin) for own in around)
        for first, last in sorted(filter(None, covered)):
            if first > reached:
                return side.start + span * (reached + first) / 2
            reached = max(reached, last)
        return None if reached >= 1 else side.start + span * (reached + 1) / 2

    @cached_property
    def _lengths(self) -> tuple[float, float]:
        """The mean of the sides, and the longest reach."""
        mean = sum(abs(side.end - side.start) for side in self.sides) / len(self.sides)
        return mean, max(side.reach for side in self.sides)

    def _grid(self, distance: float) -> tuple[float, dict[tuple[int, int], list[InkSide]]]:
        """The width of a cell, and the sides in each: any within that distance is next door."""
        mean, longest = self._lengths
        distance = min(distance, longest * _SHARE_OF_A_SIDE)
        cell = max(3 * distance, min(mean, self.size / 40), self.size / _MOST_CELLS_ACROSS)
        if cell not in self._grids:
            grid = self._grids[cell] = defaultdict(list)
            for own in self.sides:
                for place in _cells(own, cell):
                    grid[place].append(own)
        return cell, self._grids[cell]

    @cached_property
    def hull(self) -> list[complex]:
        """The corners of an elastic band around it."""
        points = sorted(set(self.corners), key=lambda point: (point.real, point.imag))
        hull: list[complex] = []
        for half in (points, points[::-1]):
            floor = len(hull) + 1
            for point in half:
                while hull[floor:] and _turn(hull[-2], hull[-1], point) <= 0:
                    hull.pop()
                hull.append(point)
            hull.pop()
        return hull


def _turn(first: complex, second: complex, third: complex) -> float:
    return ((second - first).conjugate() * (third - second)).imag


def _cells(side: InkSide, cell: float) -> set[tuple[int, int]]:
    span = side.end - side.start
    count = 2 + 2 * int(abs(span) / cell)
    return {_cell_of(side.start + span * step / count, cell) for step in range(count + 1)}


def _cell_of(point: complex, cell: float) -> tuple[int, int]:
    return math.floor(point.real / cell), math.floor(point.imag / cell)


def _covered(side: InkSide, by: InkSide, margin: Margin) -> tuple[float, float] | None:
    """The part of a side that lies on the other, as two shares of its length."""
    length = abs(by.end - by.start)
    to_its_axes = length / (by.end - by.start)
    span = (side.end - side.start) * to_its_axes
    if abs(span.imag) > margin.tilt * abs(span):
        return None
    start = (side.start - by.start) * to_its_axes
    most = _SHARE_OF_A_SIDE * min(side.reach, by.reach)
    along, beside = min(margin.along, most), min(margin.beside, _SHARE_OF_A_SIDE * side.reach)
    first, last = sorted(
        ((-along - start.real) / span.real, (length + along - start.real) / span.real)
    )
    if span.imag:
        enters, leaves = sorted((edge - start.imag) / span.imag for edge in (-beside, beside))
        first, last = max(first, enters), min(last, leaves)
    elif abs(start.imag) > beside:
        return None
    return (first, last) if first < last and first < 1 and last > 0 else None


def _sides(path: Path) -> Iterator[InkSide]:
    """The sides of a path. Steps in a straight line make one."""
    run: list[tuple[complex, complex]] = []
    for start, end in itertools.pairwise(path):
        if abs(end - start) < 1e-7:
            continue
        turn = (end - start) / (run[-1][1] - run[-1][0]) if run else 0j
        if turn.real > 0 and abs(turn.imag) < 1e-6 * turn.real:
            start = run.pop()[0]
        elif turn.real < _SMOOTH * abs(turn):
            yield from _with_reach(run)
            run = []
        run.append((start, end))
    yield from _with_reach(run)


def _with_reach(run: list[tuple[complex, complex]]) -> list[InkSide]:
    reach = sum(abs(end - start) for start, end in run)
    return [InkSide(start, end, reach) for start, end in run]


def with_true_arcs(path: Path, lean: int, is_lax: bool = False) -> Path:
    """Replaces each run of equal steps and equal small turns by the arc that it stands for.

    `circle` turns by half a step first. A loop that goes forward first draws the arc that it means
    tilted by that much, which a `lean` of 1 undoes; -1 is for one that turns first. With `is_lax`,
    even a polygon of ten sides is a circle.
    """
    steps = [end - start for start, end in itertools.pairwise(path) if abs(end - start) > 1e-7]
    points, rank = [path[0]], 0
    while rank < len(steps):
        count, turn = _equal_steps(steps, rank)
        step, degrees = steps[rank], abs(math.degrees(turn))
        is_round = degrees <= 10.5 or (degrees <= 31 and abs(step * math.tan(turn / 4)) <= 2)
        if count < 3 or degrees < 0.01 or not (is_round or (is_lax and degrees <= 36.5)):
            count = max(count - 1, 1)  # the last step may begin an arc
            points += itertools.accumulate(steps[rank : rank + count], initial=points.pop())
        else:
            radius = step * cmath.rect(1, lean * turn / 2) / (cmath.rect(1, turn) - 1)
            points += _arc(points[-1] - radius, radius, turn * count)
        rank += count
    return points


def _arc(centre: complex, radius: complex, angle: float) -> list[complex]:
    """The points of an arc, at round angles so that two arcs of one circle have the same sides."""
    first = cmath.phase(radius) / _ARC_STEP
    low, high = sorted((first, first + angle / _ARC_STEP))
    ranks = range(math.ceil(low + 0.1), math.floor(high - 0.1) + 1)[:: 1 if angle > 0 else -1]
    between = (centre + cmath.rect(abs(radius), rank * _ARC_STEP) for rank in ranks)
    return [*between, centre + radius * cmath.rect(1, angle)]


def _equal_steps(steps: list[complex], first: int) -> tuple[int, float]:
    """How many equal steps there are from this one on, and the turn between them."""
    turns: list[float] = []
    for rank in range(first + 1, len(steps)):
        turn = cmath.phase(steps[rank] / steps[rank - 1])
        has_another_length = abs(abs(steps[rank] / steps[first]) - 1) > 1e-4
        if has_another_length or (turns and abs(turn - turns[0]) > 1e-4):
            break
        turns.append(turn)
    return len(turns) + 1, sum(turns) / max(len(turns), 1)
