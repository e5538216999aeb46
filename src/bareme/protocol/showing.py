"""Values as text for a report: bounded, and the same on every run."""

import itertools
import re
from typing import Any

from bareme.protocol.values import SCALARS, class_name, data_base
from bareme.support.text import abridged

_MAX_ITEMS, _MAX_DEPTH, _MAX_TEXT = 100, 6, 2000
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+| id='\d+'")
_WORKSPACE = re.compile(
    r"(?:\w:)?[/\\][^\s'\"]{0,300}bareme-\w{8}[/\\]+scratch[/\\]+(?:work|(tmp)(?:[/\\]+tmp\w{8})?)"
)
_BRACKETS: dict[type, str] = {list: "[{}]", tuple: "({})", set: "{{{}}}", dict: "{{{}}}"}
_BRACKETS[frozenset] = "frozenset({{{}}})"


class ShownValue:
    """A value that stayed in its process, and came as text."""

    def __init__(self, text: str, type_name: str) -> None:
        self.text, self.type_name = text, type_name

    def __repr__(self) -> str:
        return self.text


def without_addresses(text: str) -> str:
    """Removes what changes from run to run: addresses in memory, and the workspace's path."""
    text = _ADDRESS.sub("", text)
    if "bareme-" not in text:  # the pattern is slow on a long text
        return text
    return _WORKSPACE.sub(lambda found: "tmp" if found[1] else ".", text)


def show(value: Any, names: dict[int, str] | None = None) -> str:
    """Like repr, but bounded. `names` are variables, by the id of values."""
    text = _show(value, names or {}, 0, [20 * _MAX_ITEMS])
    return abridged(text, _MAX_TEXT)


def _show(value: Any, names: dict[int, str], depth: int, fuel: list[int]) -> str:
    kind = type(value)
    fuel[0] -= 1
    if kind in SCALARS:
        if kind is int and value.bit_length() > 10_000:
            return hex(value >> value.bit_length() - 64) + "…"
        return repr(value[: _MAX_TEXT + 1] if kind is str else value)
    if depth > _MAX_DEPTH or fuel[0] < 0 or value is Ellipsis:
        return "..."
    if id(value) in names:
        return names[id(value)]
    base = data_base(kind)
    if base is None or not issubclass(base, tuple(_BRACKETS)):
        return _own_text(value)

    def inner(item: Any) -> str:
        return _show(item, names, depth + 1, fuel)

    if issubclass(base, dict):
        base, pairs = dict, itertools.islice(base.items(value), _MAX_ITEMS)
        parts = [f"{inner(key)}: {inner(item)}" for key, item in pairs]
    else:
        parts = [inner(item) for item in itertools.islice(base.__iter__(value), _MAX_ITEMS)]
    if base in (set, frozenset):
        parts.sort(key=lambda part: (len(part), part))
        if not parts:
            return f"{base.__name__}()"
    comma = "," if base is tuple and len(parts) == 1 else ""
    if base.__len__(value) > _MAX_ITEMS:
        parts.append("...")
    text = _BRACKETS[base].format(", ".join(parts) + comma)
    return text if kind is base else f"{class_name(kind)}({text})"


def _own_text(value: Any) -> str:
    try:
        return without_addresses(repr(value)[: _MAX_TEXT + 1])
    except Exception:
        return f"<{type(value).__name__}>"
