"""The data of what matplotlib is asked to plot, whatever then becomes of its figures."""

import contextlib
import itertools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from bareme.check_runtime.patching import replaced
from bareme.confined.drawing.digests import digest_of
from bareme.protocol.drawing import MOST_POINTS, Drawing, DrawnMark, PlotKind, is_drawable

_ADDERS = ("add_line", "add_patch", "add_collection", "add_image", "_add_text")
_NO_LINE = ("None", "none", "", " ")

Plotted = list[tuple[Any, Any]]
"""Each artist, after its axes."""


def is_axes(value: Any) -> bool:
    """Is it a pair of matplotlib axes, or a stand-in for one?"""
    return any(ancestor.__name__ == "_AxesBase" for ancestor in type(value).__mro__)


def new_axes() -> Any:
    from matplotlib import pyplot

    return pyplot.subplots()[1]


@contextlib.contextmanager
def watched() -> Iterator[Callable[[], Drawing]]:
    """Gives a function that tells what has been plotted. Figures are neither shown nor saved."""
    plotted: Plotted = []
    labels: dict[Any, dict[float, str]] = {}
    with contextlib.ExitStack() as stack:
        if "matplotlib" in sys.modules:
            from matplotlib import axes, figure, pyplot

            pyplot.close("all")
            owners = {
                "show": pyplot,
                "pause": pyplot,
                "savefig": figure.Figure,
                "tight_layout": figure.Figure,
            }
            for name, owner in owners.items():
                stack.enter_context(replaced(owner, name, lambda *_, **__: None))
            for name in _ADDERS:
                adder = _noting(getattr(axes.Axes, name), plotted, labels)
                stack.enter_context(replaced(axes.Axes, name, adder))
        yield lambda: _drawing(plotted or _in_open_figures(), labels)


def _noting(add: Any, plotted: Plotted, labels: dict[Any, dict[float, str]]) -> Any:
    def noting(axes: Any, artist: Any, *arguments: Any, **keywords: Any) -> Any:
        plotted.append((axes, artist))
        # Clearing the axes forgets their categories.
        categories = getattr(axes.xaxis.units or axes.yaxis.units, "_mapping", {})
        if categories:
            labels[axes] = {rank: str(name) for name, rank in categories.items()}
        return add(axes, artist, *arguments, **keywords)

    return noting


def _in_open_figures() -> Plotted:
    """Finds what was plotted unwatched, by a program that was the first to import matplotlib."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if not pyplot:
        return []
    return [
        (axes, artist)
        for number in pyplot.get_fignums()
        for axes in pyplot.figure(number).axes
        for artist in (*axes.lines, *axes.patches, *axes.collections, *axes.images, *axes.texts)
    ]


def _drawing(plotted: Plotted, labels: dict[Any, dict[float, str]]) -> Drawing:
    marks, digests, panels = [], set(), dict[Any, int]()
    for axes, artist in plotted:
        if axes.get_label() == "<colorbar>":
            continue
        digests.add(digest_of(artist, axes))
        if axes.name != "3d":
            for mark in _marks_of(artist, axes, labels.get(axes, {})):
                marks.append(mark._replace(panel=panels.setdefault(axes, len(panels))))
    return Drawing(tuple(marks), digests=tuple(sorted(digests - {""})))


def _marks_of(artist: Any, axes: Any, labels: dict[float, str]) -> Iterator[DrawnMark]:
    """The marks of an artist. One that is not placed by data, or an arrow, only has a digest."""
    from matplotlib import collections, lines, patches

    if isinstance(artist, lines.Line2D):
        if artist.get_transform() == axes.transData:
            kind: PlotKind = "points" if artist.get_linestyle() in _NO_LINE else "curve"
            yield from _series(kind, artist.get_xydata(), artist.get_color())
    elif isinstance(artist, collections.PathCollection):
        yield from _series("points", artist.get_offsets(), artist.get_facecolor())
    elif isinstance(artist, collections.LineCollection | collections.PolyCollection):
        if artist.get_transform() == axes.transData:
            for path in artist.get_paths():
                yield from _series("curve", path.vertices, artist.get_edgecolor())
    elif isinstance(artist, patches.Wedge):
        yield from _series("share", [(artist.theta1, artist.theta2)], artist.get_facecolor())
    elif isinstance(artist, patches.Rectangle) and any(artist.sticky_edges):
        yield from _bar(artist, labels)
    elif isinstance(artist, patches.Polygon | patches.Rectangle | patches.Ellipse):
        is_data = artist.get_data_transform() == axes.transData
        if is_data and not isinstance(artist, patches.FancyArrow):
            outline = artist.get_path().transformed(artist.get_patch_transform())
            for polygon in outline.to_polygons(closed_only=False):
                yield from _series("curve", polygon, artist.get_facecolor())


def _bar(bar: Any, labels: dict[float, str]) -> Iterator[DrawnMark]:
    corner, width, height = complex(*bar.get_xy()), float(bar.get_width()), float(bar.get_height())
    is_upright = bool(bar.sticky_edges.y)
    across, along = (width, height * 1j) if is_upright else (height * 1j, width)
    base = corner + across / 2
    if is_drawable(base + along) and is_drawable(across):
        label = labels.get(round(base.real if is_upright else base.imag), "")
        yield DrawnMark(
            "bar", (base, base + along), _colour(bar.get_facecolor()), abs(across), label
        )


def _series(kind: PlotKind, rows: Any, colour: Any) -> Iterator[DrawnMark]:
    """One mark for each run of points. A value that is not a number leaves a gap."""
    from numpy import ma

    pairs = ma.filled(ma.asarray(rows[: MOST_POINTS + 1], float), float("nan")).tolist()
    for is_drawn, run in itertools.groupby(itertools.starmap(complex, pairs), is_drawable):
        if is_drawn:
            points = tuple(run)
            is_alone = kind == "curve" and len(points) == 1
            yield DrawnMark("points" if is_alone else kind, points, _colour(colour))


def _colour(colours: Any) -> str:
    from matplotlib import colors

    return str(colors.to_hex([*colors.to_rgba_array(colours), "C0"][0]))
