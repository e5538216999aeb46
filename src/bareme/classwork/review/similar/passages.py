"""Where two pieces of work are alike, line by line."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from bareme.classwork.review.similar.traits import Kind, Trait
from bareme.model.review import Span

_LEAST_WEIGHT = 1.5  # a lone expression in common is not worth marking
_GAP = 3  # lines

Unit = dict[int, list[Trait]]
"""The traits of one function or text, by key."""


class SharedPassage(NamedTuple):
    kind: Kind
    one: Span
    other: Span
    weight: float


def passages(
    one: Iterable[Trait], other: Iterable[Trait], weight: Callable[[int], float]
) -> list[SharedPassage]:
    """Finds the shared passages, by laying each function or text of one student beside the most
    alike of the other's."""
    theirs, found = _units(other), []
    for unit in _units(one):
        shared = [sum(map(weight, unit.keys() & candidate.keys())) for candidate in theirs]
        if shared and max(shared) >= _LEAST_WEIGHT:
            found += _joined(_links(unit, theirs[shared.index(max(shared))], weight))
    return sorted((p for p in found if p.weight >= _LEAST_WEIGHT), key=lambda p: p.one)


def _units(traits: Iterable[Trait]) -> list[Unit]:
    units: dict[str, Unit] = defaultdict(lambda: defaultdict(list))
    for trait in traits:
        if trait.kind in ("code", "comment", "answer"):
            units[trait.unit][trait.key].append(trait)
    return list(units.values())


def _links(one: Unit, other: Unit, weight: Callable[[int], float]) -> Iterator[SharedPassage]:
    """Makes a small passage of each shared trait. Common traits weigh nothing, but they fill in a
    passage that rare ones have found."""
    for key, mine in one.items():
        theirs = other.get(key, [])
        if len(theirs) == len(mine):
            for left, right in zip(mine, theirs, strict=True):
                yield SharedPassage(left.kind, _span(left), _span(right), weight(key) / len(mine))


def _span(trait: Trait) -> Span:
    return Span(trait.file, trait.first, trait.last)


def _joined(links: Iterable[SharedPassage]) -> list[SharedPassage]:
    """Joins the passages that are close to each other on both sides."""
    joined: list[SharedPassage] = []
    for link in sorted(links):
        apart = []
        for passage in joined:
            if _is_near(passage.one, link.one) and _is_near(passage.other, link.other):
                spans = _around(passage.one, link.one), _around(passage.other, link.other)
                link = SharedPassage(link.kind, *spans, passage.weight + link.weight)
            else:
                apart.append(passage)
        joined = [*apart, link]
    return joined


def _is_near(one: Span, other: Span) -> bool:
    return one.first - other.last <= _GAP and other.first - one.last <= _GAP


def _around(one: Span, other: Span) -> Span:
    return Span(one.file, min(one.first, other.first), max(one.last, other.last))
