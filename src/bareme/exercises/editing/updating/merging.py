"""Three-way merges: `ours` and `theirs` each began as `base`, and both sets of changes are kept."""

from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_ABSENT = object()


def merged_tables(
    base: Mapping[str, Any], ours: Mapping[str, Any], theirs: Mapping[str, Any]
) -> dict[str, Any]:
    """Merges nested tables. Where both changed a value, ours stands. A table that either of them
    removed is gone."""
    merged = {}
    for key in _in_order(ours, theirs):
        old, own, new = (table.get(key, _ABSENT) for table in (base, ours, theirs))
        if isinstance(own, dict) and isinstance(new, dict):
            value: Any = merged_tables(old if isinstance(old, dict) else {}, own, new)
        elif isinstance(own, list) and isinstance(new, list):
            before = old if isinstance(old, list) else []
            value = [x for x in _in_order(own, new) if x not in before or (x in own and x in new)]
        elif own == old or (isinstance(old, dict) and new is _ABSENT):
            value = new
        else:
            value = own
        if value is not _ABSENT:
            merged[key] = value
    return merged


def _in_order(ours: Iterable[str], theirs: Iterable[str]) -> list[str]:
    """Lists the keys in their order, with each that is only ours after the key that it followed."""
    order, place = list(theirs), 0
    for key in ours:
        if key not in order:
            order.insert(place, key)
        place = order.index(key) + 1
    return order


class _Edit(NamedTuple):
    """New lines in place of those of the base from `start` to `end`."""

    start: int
    end: int
    lines: list[str]

    def clashes_with(self, other: "_Edit") -> bool:
        return self.start < other.end and other.start < self.end


def merged_text(base: str, ours: str, theirs: str, prefer_ours: bool) -> tuple[str, bool]:
    """Merges texts line by line, and says whether both changed the same lines. Where both added
    some, theirs come first."""
    old = base.split("\n")
    own, new = _edits(old, ours.split("\n")), _edits(old, theirs.split("\n"))
    own = [edit for edit in own if edit not in new]
    clashes = [(mine, other) for mine in own for other in new if mine.clashes_with(other)]
    given_up = [other if prefer_ours else mine for mine, other in clashes]
    edits = sorted((e for e in (*new, *own) if e not in given_up), key=lambda edit: edit[:2])
    for edit in reversed(edits):
        old[edit.start : edit.end] = edit.lines
    return "\n".join(old), bool(clashes)


def _edits(old: list[str], new: list[str]) -> list[_Edit]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [_Edit(start, end, new[a:z]) for kind, start, end, a, z in steps if kind != "equal"]
