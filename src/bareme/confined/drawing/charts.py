"""Is this the expected plot? Its data counts, and neither its style nor its layout in panels."""

import math
from collections.abc import Iterable, Sequence

from bareme.confined.drawing.ink import Ink, Margin, box_of
from bareme.protocol.drawing import DrawingDifference, DrawnMark

_SIZE = 1000
"""Plots are compared as if the expected one were that wide and that high."""
_EXACT, _UNSEEN, _NEAR = Margin(0.01, 0.01), Margin(3, 3), Margin(25, 25)
_DENSE = 40  # points: with fewer, the number of them shows


def compare(drawn: Sequence[DrawnMark], expected: Sequence[DrawnMark]) -> DrawingDifference:
    if not (drawn and expected):
        return DrawingDifference("data" if drawn or expected else "")
    if len(drawn) > len(expected) and not any(map(_is_an_axis, expected)):
        drawn = [mark for mark in drawn if not _is_an_axis(mark)]
    own, model = _Chart(drawn, expected), _Chart(expected, expected)
    parts = [_of_bars(own, model), _of_shares(own, model), _of_series(own, model)]
    wrong = next((part for part in parts if part.fault), None)
    if wrong is None:
        return DrawingDifference(variants=tuple(name for part in parts for name in part.variants))
    if own.kinds != model.kinds and _are_equal(own.values, model.values):
        return DrawingDifference(variants=("chart kind",))
    return wrong


def _is_an_axis(mark: DrawnMark) -> bool:
    """Is this a straight line along an axis? Some students plot their own."""
    if mark.kind != "curve" or len(mark.points) != 2:
        return False
    start, end = mark.points
    return start.real == end.real == 0 or start.imag == end.imag == 0


class _Chart:
    def __init__(self, marks: Sequence[DrawnMark], expected: Sequence[DrawnMark]) -> None:
        self.curves = [mark.points for mark in marks if mark.kind == "curve"]
        self.joined = {point for curve in self.curves for point in curve}
        # Points on a curve are only its markers.
        dotted = (point for mark in marks if mark.kind == "points" for point in mark.points)
        self.points = set(dotted) - self.joined
        self.bars = [m for m in marks if m.kind == "bar" and m.points[0] != m.points[1]]
        angles = (mark.points[0] for mark in marks if mark.kind == "share")
        self.shares = _ranked(sorted(filter(None, (abs(z.imag - z.real) for z in angles))))
        self.values = self.joined | self.points | {m.points[1] for m in marks if m.kind == "bar"}
        held = {"curve": self.curves, "points": self.points, "bar": self.bars}
        self.kinds = {kind for kind, data in held.items() if data}
        self._low, high = box_of(point for mark in expected for point in mark.points)
        self._span = high - self._low

    def placed(self, point: complex) -> complex:
        offset, span = (point - self._low) * _SIZE, self._span
        across, up = span.real or abs(self._low.real) or 1, span.imag or abs(self._low.imag) or 1
        return complex(offset.real / across, offset.imag / up)

    def ink(self, shift: float = 0) -> Ink:
        return Ink([self.placed(point + shift) for point in curve] for curve in self.curves)

    @property
    def is_discrete(self) -> bool:
        """Is every x a whole number, as for a sequence and unlike a sampled function?"""
        return all(point.real.is_integer() for point in self.joined)


def _rounded(number: float) -> float:
    return round(float(f"{number:.7g}"), 12)


def _in_order(points: Iterable[complex]) -> list[complex]:
    distinct = {(_rounded(point.real), _rounded(point.imag)) for point in points}
    return [complex(*pair) for pair in sorted(distinct)]


def _are_equal(one: Iterable[complex], other: Iterable[complex], within: float = 0) -> bool:
    """Are they the same points, in any order? Their heights may differ by `within`."""
    points, others = _in_order(one), _in_order(other)
    return len(points) == len(others) and all(
        math.isclose(a.real, b.real, rel_tol=1e-6, abs_tol=1e-9)
        and math.isclose(a.imag, b.imag, rel_tol=1e-6, abs_tol=max(within, 1e-9))
        for a, b in zip(points, others, strict=True)
    )


def _slack(points: Iterable[complex]) -> float:
    """How far rounding may move these values. Whole numbers leave nothing to round."""
    values = [point.imag for point in points]
    return 0 if all(map(float.is_integer, values)) else 0.01 * max(map(abs, values))


def _of_series(own: _Chart, model: _Chart) -> DrawingDifference:
    if _has_the_series(own, model, 0):
        return DrawingDifference()
    xs, expected_xs = ({p.real for p in chart.joined | chart.points} for chart in (own, model))
    if xs and expected_xs and _has_the_series(own, model, min(expected_xs) - min(xs)):
        return DrawingDifference(variants=("moved",))
    is_near = model.ink().is_like(own.ink(), _NEAR)
    if own.is_discrete and model.is_discrete:
        is_near &= own.kinds == model.kinds
        is_near &= _are_equal(own.joined, model.joined, _slack(model.joined))
    if is_near and _are_equal(own.points, model.points, _slack(model.points)):
        return DrawingDifference(variants=("approximate",))
    return DrawingDifference("data")


def _has_the_series(own: _Chart, model: _Chart, shift: float) -> bool:
    """Does it have the model's curves and points, once it is shifted along x?

    Small values may be lost beside large ones, so those at the same x are also compared.
    """
    joined = {point + shift for point in own.joined}
    is_sampled = min(len(joined), len(model.joined)) >= _DENSE and not model.is_discrete
    shared = {p.real for p in joined} & {p.real for p in model.joined}
    if len(own.curves) != len(model.curves) or len(model.curves) > 1:  # each has its own samples
        shared &= _shared_by_all(own.curves, shift) & _shared_by_all(model.curves, 0)
    return (
        _are_equal((point + shift for point in own.points), model.points)
        and model.ink().is_like(own.ink(shift), _UNSEEN if is_sampled else _EXACT)
        and _are_equal(
            (p for p in joined if p.real in shared), (p for p in model.joined if p.real in shared)
        )
    )


def _shared_by_all(curves: Sequence[Sequence[complex]], shift: float) -> set[float]:
    each = [{point.real + shift for point in curve} for curve in curves]
    return set.intersection(*each) if each else set()


def _of_shares(own: _Chart, model: _Chart) -> DrawingDifference:
    return DrawingDifference("" if _are_equal(own.shares, model.shares, within=0.01) else "data")


def _of_bars(own: _Chart, model: _Chart) -> DrawingDifference:
    """Compares bars by their place, length and label. Their width is a matter of style."""
    if not (own.bars and model.bars):
        return DrawingDifference("bars" if own.bars or model.bars else "")
    is_turned = _is_upright(own.bars[0]) != _is_upright(model.bars[0])
    turned = ("turned",) if is_turned else ()
    bars, expected = _lengths(own.bars), _lengths(model.bars)
    slack, labels = _slack(expected), sorted({bar.text for bar in model.bars})
    if all(labels) and labels == sorted({bar.text for bar in own.bars}):
        if not _are_equal(_by_label(own.bars, labels), _by_label(model.bars, labels), slack):
            return DrawingDifference("bars")
        if not _are_equal(bars, expected, slack):
            return DrawingDifference(variants=(*turned, "moved"))
    if _are_equal(bars, expected):
        is_stacked_alike = _are_equal(_ends(own.bars), _ends(model.bars))
        return DrawingDifference(variants=turned if is_stacked_alike else (*turned, "moved"))
    if _are_equal(bars, expected, slack):
        return DrawingDifference(variants=(*turned, "approximate"))
    in_a_row = [_ranked(bar.imag for bar in _in_order(each)) for each in (bars, expected)]
    if _are_equal(in_a_row[0], in_a_row[1]):
        return DrawingDifference(variants=(*turned, "moved"))
    return DrawingDifference("bars")


def _ranked(values: Iterable[float]) -> list[complex]:
    return [complex(rank, value) for rank, value in enumerate(values)]


def _by_label(bars: Sequence[DrawnMark], labels: list[str]) -> list[complex]:
    pairs = zip(bars, _lengths(bars), strict=True)
    return [complex(labels.index(bar.text), length.imag) for bar, length in pairs]


def _is_upright(bar: DrawnMark) -> bool:
    return bar.points[0].real == bar.points[1].real


def _upright(bar: DrawnMark) -> tuple[complex, ...]:
    return bar.points if _is_upright(bar) else tuple(complex(p.imag, p.real) for p in bar.points)


def _lengths(bars: Sequence[DrawnMark]) -> list[complex]:
    return [end - base.imag * 1j for base, end, *_ in map(_upright, bars)]


def _ends(bars: Sequence[DrawnMark]) -> list[complex]:
    return [_upright(bar)[1] for bar in bars]
