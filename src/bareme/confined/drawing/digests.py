"""The parts of a plot that are no curve, point, bar or share: images, arrows, rules, and all in 3D.

Each is known by a digest of its numbers. That tells when two are the same, but not how they differ.
"""

import hashlib
from typing import Any

UNREADABLE = "unreadable"
"""The digest of a part whose numbers are in a form that we do not know. It equals no other."""


def digest_of(artist: Any, axes: Any) -> str:
    """A digest of an artist's numbers, or nothing if it is not one of those parts."""
    digest = hashlib.sha256()
    try:
        parts = _in_three_dimensions(artist) if axes.name == "3d" else _in_the_plane(artist, axes)
        for part in parts:
            digest.update(part.encode() if isinstance(part, str) else _rounded(part))
    except (TypeError, ValueError, LookupError, AttributeError):
        return UNREADABLE
    return digest.hexdigest()[:16] if parts else ""


def _in_the_plane(artist: Any, axes: Any) -> list[Any]:
    from matplotlib import collections, contour, image, lines, patches, quiver, text

    match artist:
        case image.AxesImage():
            return ["image", artist.origin, artist.get_array()]
        case quiver.Quiver():
            return ["arrows", artist.X, artist.Y, artist.U, artist.V]
        case patches.FancyArrow():
            return ["arrows", *([vars(artist)[name]] for name in ("_x", "_y", "_dx", "_dy"))]
        case text.Annotation() if artist.arrow_patch and not artist.get_text():
            start, tip = artist.xyann, artist.xy  # which may be dates or categories
            x, tip_x = axes.convert_xunits([start[0], tip[0]])
            y, tip_y = axes.convert_yunits([start[1], tip[1]])
            return ["arrows", [x], [y], [tip_x - x], [tip_y - y]]
        case contour.ContourSet():
            return ["contours", *(path.vertices for path in artist.get_paths())]
        case collections.QuadMesh() | collections.PolyCollection() if _has_values(artist):
            return ["mesh", artist.get_array()]
        case lines.Line2D() if hasattr(artist, "get_xy1"):  # `axline`
            return ["slant", artist.get_xy1(), artist.get_xy2() or artist.get_slope()]
        case lines.Line2D():
            return _across_the_axes(artist.get_transform(), artist.get_xydata(), axes)
        case patches.StepPatch():
            return ["stairs", artist.get_path().vertices]
        case patches.Patch():
            outline = artist.get_patch_transform().transform(artist.get_path().vertices)
            return _across_the_axes(artist.get_data_transform(), outline, axes)
    return []


def _has_values(collection: Any) -> bool:
    return collection.get_array() is not None


def _across_the_axes(transform: Any, points: Any, axes: Any) -> list[Any]:
    """The place of a line or a band such as `axhline` draws. One at zero is only an axis."""
    across = {"upright": (axes.get_xaxis_transform(), 0), "lying": (axes.get_yaxis_transform(), 1)}
    for name, (own_transform, column) in across.items():
        if transform is own_transform and points[:, column].any():
            return [name, sorted(set(points[:, column]))]
    return []


def _in_three_dimensions(artist: Any) -> list[Any]:
    """The coordinates, which matplotlib keeps under private names that depend on its version."""
    kept = vars(artist)
    for name in ("_verts3d", "_offsets3d", "_faces", "_vec"):
        if name in kept:
            return ["3d", kept[name]]
    lines = [*kept.get("_segments3d", ()), *(line for line, _ in kept.get("_3dverts_codes", ()))]
    return ["3d", *lines] if lines else []


def _rounded(values: Any) -> bytes:
    """The numbers to six digits of the largest, so that rounding errors do not show."""
    import numpy as np

    numbers = np.ma.filled(np.ma.asarray(values, float), np.nan)
    largest = np.abs(numbers[np.isfinite(numbers)]).max(initial=0) or 1
    rounded = np.nan_to_num(np.round(numbers / largest, 6), nan=2, posinf=3, neginf=-3) + 0.0
    return f"{numbers.shape} {largest:.6g}".encode() + bytes(rounded.tobytes())
