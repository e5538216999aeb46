"""Choosing a few of the cases that were tried: enough to reach every line and catch the mutants."""

import ast
import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set, Sized
from typing import Literal, NamedTuple, TypeVar, get_args

from bareme.exercises.deriving.probe import Probe
from bareme.exercises.deriving.subjects import Subject
from bareme.source_text.mutants import mutants

_KEPT_OF_AN_EDGE = 8
_MOST_MUTANTS = 60

Item = TypeVar("Item")

Kind = Literal[
    "usual",
    "empty",
    "single",
    "repeats",
    "negative",
    "decimals",
    "absent",
    "unordered",
    "branches",
    "errors",
]
"""A usual case keeps all that the examples have in common. Each other kind is an edge, which gives
up one thing, so that the teacher can refuse it alone. `branches` gives up anything, to reach a line
of the reference that no other case does. `errors` are calls that the reference refuses."""

Form = tuple[int, type, int]
"""An argument's rank, its type, and its sign or whether it holds nothing, one item or more."""


class DerivedCase(NamedTuple):
    """One call or dialogue, with what the reference answers."""

    kind: Kind
    text: str  # Python that asserts
    outcome: str  # the same for cases that expect the same values
    steps: frozenset[tuple[int, int]] = frozenset()  # the reference's lines that follow each other
    forms: frozenset[Form] = frozenset()


def covering(
    items: Iterable[Item], features: Callable[[Item], Set[object]], kept: Iterable[Item] = ()
) -> list[Item]:
    """Picks each item that has a feature which no earlier one has, nor any that is `kept`."""
    covered, picked = set[object]().union(*map(features, kept)), []
    for item in items:
        if new := features(item) - covered:
            picked.append(item)
            covered |= new
    return picked


def with_mutants_caught(
    kept: list[Item],
    spare: list[Item],
    versions: Iterable[str],
    first_to_catch: Callable[[str, list[Item]], int | None],
    most_tried: int | None = None,
) -> list[Item]:
    """For each mutant that the kept items miss, adds the first spare item that catches it."""
    kept, spare = list(kept), list(spare)
    for mutant in itertools.islice(versions, _MOST_MUTANTS):
        rank = first_to_catch(mutant, [*kept, *spare[:most_tried]])
        if rank is not None and rank >= len(kept):
            kept.append(spare.pop(rank - len(kept)))
    return kept


def forms_of(arguments: Sequence[object]) -> frozenset[Form]:
    """Sums up arguments by what students' code often tells apart, such as `[]` and `()`."""

    def measure(value: object) -> int:
        if isinstance(value, int | float):
            return (value > 0) - (value < 0)
        return min(len(value), 2) if isinstance(value, Sized) else 0

    return frozenset((rank, type(value), measure(value)) for rank, value in enumerate(arguments))


def selected(
    candidates: list[DerivedCase], usual: int, subject: Subject, probe: Probe
) -> list[DerivedCase]:
    """Keeps that many `usual` calls, a few of each edge, and those that a mutant calls for. The
    smallest come first, so that a student's first failure is their smallest."""

    def first_to_catch(mutant: str, cases: list[DerivedCase]) -> int | None:
        return probe.first_to_catch(mutant, [case.text for case in cases])

    candidates = sorted(candidates, key=size_of)
    kept: list[DerivedCase] = []
    for kind in get_args(Kind):
        own = [case for case in candidates if case.kind == kind]
        if kind == "branches":
            kept += covering(own, lambda case: {line for _earlier, line in case.steps}, kept)
        else:
            kept += varied(own, usual if kind == "usual" else _KEPT_OF_AN_EDGE)
    spare = [case for case in candidates if case.kind != "branches" and case not in kept]
    spare.sort(key=lambda case: case.kind != "usual")
    functions = [node for node in subject.code if isinstance(node, ast.FunctionDef)]
    kept = with_mutants_caught(kept, spare, mutants(subject.module.text, functions), first_to_catch)
    probe.start_afresh()
    return [case for case in candidates if case in kept]


def size_of(case: DerivedCase) -> tuple[int, str]:
    return len(case.text), case.text


def varied(cases: list[DerivedCase], count: int) -> list[DerivedCase]:
    """Picks about `count` cases from a list that starts with the smallest.

    Every step of the reference and every form of an argument is covered first. The rest are shared
    evenly among the outcomes: half of them small, and half of every size.
    """
    kept = covering(cases, lambda case: case.steps | case.forms)
    stride = max(len(cases) // count, 1)
    mixed = itertools.chain.from_iterable(zip(cases, cases[::-stride] + cases, strict=False))
    turns, order = Counter[str](), dict[DerivedCase, int]()
    for case in dict.fromkeys(mixed):
        turns[case.outcome] += 1
        order[case] = turns[case.outcome]
    ranked = (case for case in sorted(order, key=order.__getitem__) if case not in kept)
    return kept + list(itertools.islice(ranked, max(count - len(kept), 0)))
