"""The special methods through which Python applies operators and built-in functions."""

_ARITHMETIC = """
    add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor
""".split()
COMPARISONS = frozenset(f"__{name}__" for name in ("eq", "ne", "lt", "le", "gt", "ge"))
BINARY = COMPARISONS | {"__contains__"}
BINARY |= {f"__{side}{name}__" for name in _ARITHMETIC for side in ("", "r", "i")}
SPECIAL = BINARY | {
    f"__{name}__"
    for name in """
    repr str format bytes hash bool int float complex index round trunc floor ceil neg pos abs
    invert len iter next reversed getitem setitem delitem call enter exit fspath copy
""".split()
}
