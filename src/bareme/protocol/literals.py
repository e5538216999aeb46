"""Plain data as Python source, the same on every run."""

import math
from collections.abc import Callable
from typing import Any

from bareme.protocol.values import NotPlain


def _refuse(value: Any) -> str:
    raise NotPlain(type(value).__name__)


def literal(value: Any, other: Callable[[Any], str] = _refuse) -> str:
    """The value as source. A part that has no literal is written by `other`."""

    def listed(items: Any) -> list[str]:
        return [literal(item, other) for item in items]

    if type(value) is float and not math.isfinite(value):
        return _refuse(value) if math.isnan(value) else f"float('{value}')"
    if value is None or type(value) in (bool, int, float, str, bytes):
        return repr(value)
    if isinstance(value, list):
        return f"[{', '.join(listed(value))}]"
    if isinstance(value, tuple):
        comma = "," if len(value) == 1 else ""
        return f"({', '.join(listed(value))}{comma})"
    if isinstance(value, dict):
        pairs = zip(listed(value), listed(value.values()), strict=True)
        return "{" + ", ".join(f"{key}: {item}" for key, item in pairs) + "}"
    if isinstance(value, set | frozenset):
        text = "{" + ", ".join(sorted(listed(value))) + "}" if value else "set()"
        return text if isinstance(value, set) else f"frozenset({text})"
    return other(value)
