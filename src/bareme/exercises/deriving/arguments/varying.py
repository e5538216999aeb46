"""New arguments for a function, from those of its examples."""

import copy
import itertools
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple

from bareme.exercises.deriving.arguments.dice import Dice
from bareme.exercises.deriving.arguments.shapes import Shapes
from bareme.exercises.deriving.calls import Action, Arguments, nested_in
from bareme.exercises.deriving.selection import Kind
from bareme.exercises.deriving.subjects import Constants

_SIZES = (2, 3, 3, 4, 4, 5, 6, 8)


class _Relation(NamedTuple):
    """Something that holds between two arguments, such as one being found in the other. `mended`
    gives a pair for which it holds. Calls of the kind `given_up_by` do without it."""

    holds: Callable[[Any, Any], bool]
    mended: Callable[[Any, Any, random.Random], tuple[Any, Any]]
    given_up_by: Kind = "branches"


def _is_sized(value: Any) -> bool:
    return isinstance(value, list | tuple | str)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _findable(value: Any, holder: Any) -> list[Any]:
    """What the holder has of the same type as the value."""
    if isinstance(holder, str) and isinstance(value, str):
        return [holder[n : n + len(value)] for n in range(len(holder) - len(value) + 1) if value]
    found = [part for part in nested_in(holder) if type(part) is type(value)]
    if isinstance(value, str):  # a day is not a month
        found = [text for text in found if text.isdigit() == value.isdigit()]
    return found


def _found(value: Any, holder: Any, chance: random.Random) -> tuple[Any, Any]:
    return copy.deepcopy(chance.choice(_findable(value, holder) or [value])), holder


def _cut_alike(one: Any, other: Any, _chance: random.Random) -> tuple[Any, Any]:
    return one[: len(other)], other[: len(one)]


def _rank(extra: int) -> _Relation:
    """The relation of a rank to its sequence. With one `extra`, it may be a count of the items."""
    return _Relation(
        lambda n, items: type(n) is int and _is_sized(items) and 0 <= n < len(items) + extra,
        lambda n, items, _chance: (n % max(len(items) + extra, 1), items),
    )


_SAME_LENGTH = _Relation(
    lambda a, b: _is_sized(a) and _is_sized(b) and len(a) == len(b) > 1, _cut_alike
)
_FOUND = _Relation(lambda value, holder: value in _findable(value, holder), _found, "absent")
_DIFFERENT = _Relation(
    lambda a, b: _is_number(a) and _is_number(b) and a != b, lambda a, b, _c: (a, b), "repeats"
)
_LESS = _Relation(
    lambda a, b: _is_number(a) and _is_number(b) and a <= b, lambda a, b, _c: (b, a), "unordered"
)


class Variations:
    """Draws arguments like the samples, which all have the same number of them. The arguments whose
    rank is `fixed` are not varied."""

    def __init__(
        self,
        samples: Sequence[Arguments],
        constants: Callable[[int], Constants],
        actions: dict[str, list[Action]],
        fixed: Sequence[int],
    ) -> None:
        self._samples, self._fixed = samples, fixed
        columns = list(zip(*samples, strict=True))
        self._shapes = [
            Shapes(constants(rank), actions).of(column, is_item=False)
            for rank, column in enumerate(columns)
        ]
        free = [rank for rank in range(len(columns)) if rank not in fixed]
        self._pairs = list(itertools.permutations(free, 2))
        self._relations = [(i, j, r) for i, j in self._pairs for r in self._relations_of(i, j)]

    def _relations_of(self, i: int, j: int) -> Iterator[_Relation]:
        def holds(relation: _Relation) -> bool:
            return all(relation.holds(sample[i], sample[j]) for sample in self._samples)

        # A value that is found in a list is not also a rank in it.
        yield from itertools.islice(filter(holds, (_FOUND, _rank(0), _rank(1))), 1)
        yield from filter(holds, (_SAME_LENGTH, _LESS, _DIFFERENT))

    def draw(self, kind: Kind, barred: Collection[Kind], tries: int) -> Iterator[Arguments]:
        """Yields calls of one kind: the same on every run, and some more than once."""
        chance = random.Random(kind)
        for size in itertools.islice(itertools.cycle(_SIZES), tries):
            dice = Dice(chance, size, kind, barred, is_all_negative=chance.random() < 0.5)
            arguments = self._arguments(dice)
            if self._relate(arguments, dice) and (kind == "usual" or dice.has_departed):
                yield tuple(arguments)

    def _arguments(self, dice: Dice) -> list[Any]:
        """Draws one call. Sometimes only one argument of an example changes, in case the others
        obey a rule that we did not see."""
        sample = dice.chance.choice(self._samples)
        ranks = range(len(sample))
        varied = [dice.chance.choice(ranks)] if sample and dice.happens(0.25) else ranks
        arguments = [copy.deepcopy(value) for value in sample]
        # The first to be drawn is the likeliest to take the edge, so any of them may be first.
        for rank in dice.chance.sample(varied, len(varied)):
            if rank not in self._fixed:
                arguments[rank] = self._shapes[rank](dice)
        if dice.kind not in ("usual", "repeats", "negative", "single"):
            return arguments
        for i, j in self._pairs:
            is_ever_found = any(_FOUND.holds(s[i], s[j]) for s in self._samples)
            if is_ever_found and dice.happens(0.5):
                arguments[i], _holder = _found(arguments[i], arguments[j], dice.chance)
            elif i < j and type(arguments[i]) is type(arguments[j]):
                are_alike = all(_magnitude(s[i]) == _magnitude(s[j]) for s in self._samples)
                if dice.happens(0.1) and are_alike:  # two arguments of one sort may be equal
                    arguments[i] = copy.deepcopy(arguments[j])
        return arguments

    def _relate(self, arguments: list[Any], dice: Dice) -> bool:
        """Mends the relations that this kind of call keeps, and says whether they all hold."""

        def is_broken(i: int, j: int, relation: _Relation) -> bool:
            is_binding = relation.given_up_by in ("branches", *dice.barred)
            is_moot = dice.kind == "empty" and not is_binding  # nothing is found in an empty list
            return not is_moot and not relation.holds(arguments[i], arguments[j])

        for i, j, relation in self._relations:
            if is_broken(i, j, relation):
                if dice.may_depart(relation.given_up_by):
                    dice.has_departed = True
                    continue
                pair = arguments[i], arguments[j]
                try:
                    arguments[i], arguments[j] = relation.mended(*pair, dice.chance)
                except TypeError:  # the examples had no such pair of types
                    return False
        kept = (r for r in self._relations if not dice.may_depart(r[2].given_up_by))
        return not any(is_broken(*relation) for relation in kept)


def _magnitude(value: Any) -> object:
    """Tells a year from a month, a letter from a word, and a list of marks from one of names."""
    if isinstance(value, str):
        return len(value) == 1
    if _is_number(value):
        return abs(value) > 100
    return type(value), {type(part) for part in nested_in(value)}
