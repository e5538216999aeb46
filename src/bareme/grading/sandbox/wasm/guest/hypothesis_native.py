"""In Python, the few functions on floats that Hypothesis has in Rust.

tests/wasm/test_component.py compares the two.
"""

import math
import struct
import sys
from importlib import metadata
from types import ModuleType

_FORMATS = {16: ("!e", "!H"), 32: ("!f", "!I"), 64: ("!d", "!Q")}
_SMALLEST_NORMAL = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}


def install() -> None:
    """Puts these functions in place of the compiled ones. Call it before importing Hypothesis."""
    for name in ("", ".internal", ".internal.floats", ".internal.cathetus"):
        module = sys.modules[f"hypothesis._native{name}"] = ModuleType(f"hypothesis._native{name}")
        vars(module).update({key: value for key, value in globals().items() if key[0] != "_"})
        vars(module)["__version__"] = metadata.version("hypothesis")


def float_to_int(value: float, width: int = 64) -> int:
    as_float, as_bits = _FORMATS[width]
    return int(struct.unpack(as_bits, struct.pack(as_float, value))[0])


def int_to_float(value: int, width: int = 64) -> float:
    as_float, as_bits = _FORMATS[width]
    return float(struct.unpack(as_float, struct.pack(as_bits, value))[0])


def float_of(x: float, width: int) -> float:
    return int_to_float(float_to_int(float(x), width), width)


def is_negative(x: float) -> bool:
    return math.copysign(1, x) < 0


def _rank(value: float, width: int) -> int:
    """Its place among the floats of that width, where -0.0 is just below 0.0."""
    magnitude = float_to_int(abs(value), width)
    return -1 - magnitude if is_negative(value) else magnitude


def count_between_floats(x: float, y: float, width: int = 64) -> int:
    return _rank(y, width) - _rank(x, width) + 1


def next_up(value: float, width: int = 64) -> float:
    if math.isnan(value) or value == math.inf:
        return value
    rank = _rank(value, width) + 1
    return -int_to_float(-1 - rank, width) if rank < 0 else int_to_float(rank, width)


def next_down(value: float, width: int = 64) -> float:
    return -next_up(-value, width)


def width_smallest_normals(width: int) -> float:
    return _SMALLEST_NORMAL[width]


def next_up_normal(value: float, width: int, *, allow_subnormal: bool) -> float:
    above = next_up(value, width)
    if allow_subnormal or not 0 < abs(above) < _SMALLEST_NORMAL[width]:
        return above
    return -0.0 if above < 0 else _SMALLEST_NORMAL[width]


def next_down_normal(value: float, width: int, *, allow_subnormal: bool) -> float:
    return -next_up_normal(-value, width, allow_subnormal=allow_subnormal)


def cathetus(h: float, a: float) -> float:
    """The third side of a right triangle."""
    h, a = abs(h), abs(a)
    if math.isinf(h) and not math.isinf(a):
        return math.inf
    if not a <= h or math.isinf(a):
        return math.nan
    if h == 0:
        return 0.0
    scale = math.ldexp(0.5, math.frexp(h)[1])  # so that no product overflows or vanishes
    return min(h, scale * math.sqrt((h / scale - a / scale) * (h / scale + a / scale)))
