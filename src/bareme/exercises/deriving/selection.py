"""Of all the calls that were tried, a few that reach every line and catch the mutants."""

import ast
import itertools
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from typing import NamedTuple, get_args

from bareme.exercises.deriving.dice import Kind
from bareme.exercises.deriving.probe import Probe
from bareme.exercises.deriving.subjects import Subject
from bareme.source_text.mutants import mutants

_KEPT_OF_AN_EDGE = 8
_MOST_MUTANTS = 60

Form = tuple[int, type, int]
"""An argument's rank, its type, and its sign or whether it holds nothing, one item or more."""


class Case(NamedTuple):
    """`text` is Python that asserts. Cases with the same `outcome` expect the same values."""

    kind: Kind
    text: str
    outcome: str
    steps: frozenset[tuple[int, int]] = frozenset()
    forms: frozenset[Form] = frozenset()


def forms_of(arguments: Sequence[object]) -> frozenset[Form]:
    """Students' code often tells apart what the reference does not, such as `[]` and `()`."""

    def measure(value: object) -> int:
        if isinstance(value, int | float):
            return (value > 0) - (value < 0)
        return min(len(value), 2) if isinstance(value, Sized) else 0

    return frozenset((rank, type(value), measure(value)) for rank, value in enumerate(arguments))


def selected(candidates: list[Case], usual: int, subject: Subject, probe: Probe) -> list[Case]:
    """That many `usual` ones, a few of each other kind, and those that a mutant calls for. The
    smallest come first, so that a student's first failure is their smallest."""
    candidates = sorted(candidates, key=lambda case: (len(case.text), case.text))
    kept: list[Case] = []
    for kind in get_args(Kind):
        own = [case for case in candidates if case.kind == kind]
        if kind == "branches":
            kept += _reaching_further(own, kept)
        else:
            kept += varied(own, usual if kind == "usual" else _KEPT_OF_AN_EDGE)
    others = [case for case in candidates if case.kind != "branches" and case not in kept]
    others.sort(key=lambda case: case.kind != "usual")
    functions = [node for node in subject.code if isinstance(node, ast.FunctionDef)]
    for mutant in itertools.islice(mutants(subject.module.text, functions), _MOST_MUTANTS):
        rank = probe.first_to_catch(mutant, [case.text for case in (*kept, *others)])
        if rank is not None and rank >= len(kept):
            kept.append(others.pop(rank - len(kept)))
    probe.start_afresh()
    return [case for case in candidates if case in kept]


def varied(cases: list[Case], count: int) -> list[Case]:
    """`cases` go from the smallest. Each step of the reference and each form of an argument is
    kept, then as many of each outcome as of the others: half small, and half of every size."""
    kept: list[Case] = []
    covered: set[object] = set()
    for case in cases:
        if new := (case.steps | case.forms) - covered:
            kept.append(case)
            covered |= new
    stride = max(len(cases) // count, 1)
    mixed = itertools.chain.from_iterable(zip(cases, cases[::-stride] + cases, strict=False))
    turns, order = Counter[str](), dict[Case, int]()
    for case in dict.fromkeys(mixed):
        turns[case.outcome] += 1
        order[case] = turns[case.outcome]
    ranked = (case for case in sorted(order, key=order.__getitem__) if case not in kept)
    return kept + list(itertools.islice(ranked, max(count - len(kept), 0)))


def _steps(cases: Iterable[Case]) -> frozenset[tuple[int, int]]:
    return frozenset[tuple[int, int]]().union(*(case.steps for case in cases))


def _reaching_further(cases: list[Case], kept: list[Case]) -> list[Case]:
    further: list[Case] = []
    for case in cases:
        reached = {line for _earlier, line in _steps([*kept, *further])}
        if not {line for _earlier, line in case.steps} <= reached:
            further.append(case)
    return further
