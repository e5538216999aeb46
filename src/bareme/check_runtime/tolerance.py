"""Expected values that compare as a teacher would: `assert mean(marks) == about(12.5)`."""

import math
import re
from collections.abc import Callable
from typing import Any

_ROUNDING = 1e-9
_DECIMAL = re.compile(r"(\d+\.\d+)")
_NOISY_DIGITS = 12  # nobody asks for so many decimals in a text


class _Expected:
    __array_ufunc__ = None  # so that numpy leaves the comparison to us

    def __init__(self, value: Any, is_met_by: Callable[[Any], bool]) -> None:
        self._value, self._is_met_by = value, is_met_by

    def __eq__(self, actual: object) -> bool:
        return self._is_met_by(actual)

    def __repr__(self) -> str:
        return repr(self._value)


def about(value: Any, within: float = 0.0) -> Any:
    """Equal to `value` but for rounding, or `within` that distance, at any depth."""
    return _Expected(value, lambda actual: _is_close(actual, value, within))


def any_order(items: Any, within: float = 0.0) -> Any:
    """Equal to a list, tuple or text with the same items in any order, as `about` sees them."""

    def is_met_by(actual: Any) -> bool:
        if not (_are_both(actual, items, list) or _are_both(actual, items, tuple)):
            if _are_both(actual, items, str):
                return sorted(actual) == sorted(items)
            return _is_close(actual, items, within)
        return _can_be_paired(list(actual), list(items), within)

    return _Expected(items, is_met_by)


def _is_close(actual: Any, expected: Any, within: float) -> bool:
    if _are_both(actual, expected, int):
        return bool(actual == expected)
    if _are_both(actual, expected, int | float):
        margin = max(within, 0 if expected else _ROUNDING)
        try:
            return math.isclose(actual, expected, rel_tol=_ROUNDING, abs_tol=margin)
        except OverflowError:
            return False
    if _are_both(actual, expected, list) or _are_both(actual, expected, tuple):
        pairs = zip(actual, expected, strict=False)
        return len(actual) == len(expected) and all(_is_close(*pair, within) for pair in pairs)
    if _are_both(actual, expected, dict):
        has_same_keys = actual.keys() == expected.keys()
        return has_same_keys and all(_is_close(actual[k], expected[k], within) for k in expected)
    if _are_both(actual, expected, set | frozenset):
        return actual == expected or _can_be_paired(list(actual), list(expected), within)
    if _are_both(actual, expected, str):
        return _reads_alike(actual, expected)
    return bool(actual == expected)


def _are_both(one: Any, other: Any, kind: Any) -> bool:
    return isinstance(one, kind) and isinstance(other, kind)


def _can_be_paired(actual: list[Any], expected: list[Any], within: float) -> bool:
    if len(actual) != len(expected):
        return False
    for item in expected:
        twins = (rank for rank, other in enumerate(actual) if _is_close(other, item, within))
        if (rank := next(twins, None)) is None:
            return False
        del actual[rank]
    return True


def _reads_alike(actual: str, expected: str) -> bool:
    """Are the texts the same but for float noise? `3.50` and `3.5` are not."""
    pieces, expected_pieces = _DECIMAL.split(actual), _DECIMAL.split(expected)
    if len(pieces) != len(expected_pieces) or pieces[::2] != expected_pieces[::2]:
        return False
    return all(
        one == other
        or (max(len(one), len(other)) > _NOISY_DIGITS and _is_close(float(one), float(other), 0))
        for one, other in zip(pieces[1::2], expected_pieces[1::2], strict=True)
    )
