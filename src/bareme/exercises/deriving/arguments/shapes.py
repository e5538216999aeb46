"""Values like those of the examples, which keep what all of those have in common."""

import copy
import itertools
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from bareme.exercises.deriving.arguments import structures
from bareme.exercises.deriving.arguments.dice import Dice, Shape
from bareme.exercises.deriving.arguments.scalars import Numbers, Texts
from bareme.exercises.deriving.calls import Action, Built, Call, as_script, parts_of
from bareme.exercises.deriving.subjects import Constants

_TRIES = 20


class Shapes:
    """Finds the shape of sample values. `actions` are what can be done to each class's objects."""

    def __init__(self, constants: Constants, actions: dict[str, list[Action]]) -> None:
        self.constants, self.actions = constants, actions

    def of(self, samples: Sequence[Any], is_item: bool = True) -> Shape:
        if structures.are_trees(samples):
            return structures.Trees(samples).draw
        groups: dict[object, list[Any]] = {}
        for sample in samples:
            groups.setdefault(_sort_of(sample), []).append(sample)
        shapes = [self._of_one_sort(group, is_item) for group in groups.values()]
        weights = [len(group) for group in groups.values()]

        def draw(dice: Dice) -> Any:
            # An edge has few draws, which would miss a type that the examples seldom have.
            return dice.chance.choices(shapes, weights if dice.kind == "usual" else None)[0](dice)

        return draw

    def columns(self, rows: Sequence[Sequence[Any]]) -> list[Shape]:
        return [self.of(column) for column in zip(*rows, strict=True)]

    def _of_one_sort(self, samples: list[Any], is_item: bool) -> Shape:
        first = samples[0]
        if type(first) is bool:
            return lambda dice: dice.chance.choice([False, True])
        if _sort_of(first) is float:
            return Numbers(samples, self.constants, is_item).draw
        if isinstance(first, str):
            return Texts(samples, self.constants, is_item).draw
        if isinstance(first, Built):
            return _Objects(samples, self).draw
        if not any(map(parts_of, samples)):
            return lambda dice: copy.deepcopy(dice.chance.choice(samples))
        if structures.are_graphs(samples):
            return partial(structures.pruned_graph, samples)
        if isinstance(first, dict):
            return _Dictionaries(samples, self, is_item).draw
        if _are_records(samples):
            return _records(samples, self)
        if _are_grids(samples):
            return _Grids(samples, self).draw
        return _Collections(samples, self, is_item).draw


def _sort_of(value: Any) -> object:
    if isinstance(value, Built):
        return value.maker, len(value.arguments)
    if type(value) is float and not math.isfinite(value):
        return "infinite"
    return float if type(value) is int else type(value)


def _text(value: Any) -> str:
    return as_script(Call("f", (value,))).text


def _are_records(samples: Sequence[Any]) -> bool:
    """Does each place have a meaning of its own, as in `("F", 19)` or the point `(2, 3)`?"""
    if isinstance(samples[0], set) or len(set(map(len, samples))) > 1:
        return False
    sorts = {tuple(map(_sort_of, sample)) for sample in samples}
    if len(sorts) == 1 and len(set(next(iter(sorts)))) > 1:
        return len(samples[0]) <= 6 and (len(samples) > 1 or isinstance(samples[0], tuple))
    holds_records = any(isinstance(part, tuple) for part in samples[0])
    is_short = len(samples[0]) <= (3 if len(samples) < 3 else 4)
    return isinstance(samples[0], tuple) and is_short and not holds_records


def _records(samples: Sequence[Any], shapes: Shapes) -> Shape:
    fields = shapes.columns(samples)
    are_intervals = len(samples) > 2 and all(_direction([sample]) == 1 for sample in samples)
    arranged = sorted if are_intervals else list
    return lambda dice: type(samples[0])(arranged([field(dice) for field in fields]))


def _lengths(samples: Sequence[Any], is_item: bool) -> Shape:
    shortest, longest = min(map(len, samples)), max(map(len, samples))
    if 0 < shortest == longest and len(set(map(_text, samples))) > (2 if is_item else 3):
        return lambda _dice: shortest

    def draw(dice: Dice) -> int:
        if not is_item and shortest > 0 and dice.departs("empty"):
            return 0
        if not is_item and shortest > 1 and dice.departs("single"):
            return 1
        if shortest == 0 and dice.happens(0.08):
            return 0
        fewest = 2 if shortest > 1 else 1
        return dice.chance.randint(fewest, max(fewest, min(dice.size, 4 if is_item else 99)))

    return draw


def _keys(samples: Sequence[Any]) -> list[Callable[[Any], Any]]:
    """The ways to tell items apart, or to sort them: whole, or by one of their fields."""
    items = [item for sample in samples for item in parts_of(sample)]
    are_rows = all(isinstance(item, tuple | list) for item in items)
    width = min(map(len, items)) if are_rows and len(set(map(len, items))) == 1 else 0
    return [lambda item: item, *(lambda item, rank=rank: item[rank] for rank in range(width))]


def _direction(columns: Sequence[Sequence[Any]]) -> int:
    """Gives 1 if the columns all go up, -1 if they all go down, and 0 otherwise."""
    pairs = [pair for column in columns for pair in itertools.pairwise(column)]
    try:
        ups, downs = any(a < b for a, b in pairs), any(a > b for a, b in pairs)
    except TypeError:
        return 0
    return ups - downs


class _Collections:
    """Lists, tuples and sets of any length."""

    def __init__(self, samples: Sequence[Any], shapes: Shapes, is_item: bool) -> None:
        self._type, self._length = type(samples[0]), _lengths(samples, is_item)
        lists = list(map(parts_of, samples))
        self._item = shapes.of([item for items in lists for item in items])
        keys = _keys(samples) if any(len(items) > 1 for items in lists) else []
        self._distinct_by = [key for key in keys if all(_are_distinct(v, key) for v in lists)]
        directions = ((key, _direction([list(map(key, v)) for v in lists])) for key in keys)
        self._order = next(((key, way) for key, way in directions if way), None)
        self._holds_ranks = all(map(_holds_ranks, lists)) and any(len(v) > 3 for v in lists)
        firsts = {_first_rank(items) for items in lists if items}
        is_permutation = len(firsts) == 1 and not self._order and max(map(len, lists)) > 3
        self._first_rank = firsts.pop() if is_permutation else None

    def draw(self, dice: Dice) -> Any:
        chance, length = dice.chance, self._length(dice)
        if self._first_rank is not None and not dice.departs("repeats", 0.5):
            ranks = range(self._first_rank, self._first_rank + length)
            return self._type(chance.sample(ranks, length))
        items: list[Any] = []
        for _try in range(_TRIES * length):
            item = self._item(dice)
            candidate = [*items, tuple(n % length for n in item) if self._holds_ranks else item]
            if all(_are_distinct(candidate, k) for k in self._distinct_by):
                items = candidate
            if len(items) == length:
                break
        if self._type is set:
            return set(items)
        if len(items) > 1 and self._may_repeat(dice):
            for _copy in range(chance.randint(1, len(items) // 2)):
                source, target = chance.sample(range(len(items)), 2)
                items[target] = copy.deepcopy(items[source])
        return self._type(self._arranged(items, dice))

    def _may_repeat(self, dice: Dice) -> bool:
        return dice.departs("repeats", 1) if self._distinct_by else dice.happens(0.3)

    def _arranged(self, items: list[Any], dice: Dice) -> list[Any]:
        try:
            if not self._order:
                return _in_a_telling_order(items, dice) if dice.happens(0.35) else items
            key, direction = self._order
            ordered = sorted(items, key=key, reverse=direction < 0)
            return items if items != ordered and dice.departs("unordered", 1) else ordered
        except TypeError:
            return items


def _in_a_telling_order(items: list[Any], dice: Dice) -> list[Any]:
    """Sorts the items, or almost, which chance seldom does."""
    items = sorted(items, reverse=dice.happens(0.25))
    if len(items) > 1 and dice.happens(0.5):
        rank = dice.chance.choice([0, len(items) - 2, dice.chance.randrange(len(items) - 1)])
        items[rank : rank + 2] = items[rank + 1], items[rank]
    return items


def _are_distinct(items: Sequence[Any], key: Callable[[Any], Any]) -> bool:
    try:
        return len({_text(key(item)) for item in items}) == len(items)
    except IndexError:
        return True


def _holds_ranks(items: Sequence[Any]) -> bool:
    """Are the items tuples of ranks in the list, like the cells of a grid with as many rows?"""
    are_pairs = all(isinstance(item, tuple) and item for item in items)
    return are_pairs and all(n in range(len(items)) for item in items for n in item)


def _first_rank(items: Sequence[Any]) -> int | None:
    """Gives 0 or 1 if the items are the ranks from there on, in some order."""
    numbers = sorted(item for item in items if type(item) is int)
    return next((n for n in (0, 1) if numbers == list(range(n, n + len(items)))), None)


def _are_grids(samples: Sequence[Any]) -> bool:
    if not isinstance(samples[0], list | tuple):
        return False
    rows = [row for sample in samples for row in sample]
    if not all(isinstance(row, list) and row for row in rows) or _are_records(rows):
        return False
    is_regular = all(len(set(map(len, sample))) <= 1 for sample in samples)
    return is_regular and any(len(sample) > 1 for sample in samples)


class _Grids:
    def __init__(self, samples: Sequence[Any], shapes: Shapes) -> None:
        grids = [sample for sample in samples if sample]
        self._type = type(samples[0])
        self._cell = shapes.of([cell for grid in grids for row in grid for cell in row])
        self._is_square = all(len(grid) == len(grid[0]) for grid in grids)
        self._is_symmetric = all(list(map(list, zip(*g, strict=True))) == list(g) for g in grids)
        diagonals = [grid[n][n] for grid in grids for n in range(len(grid)) if self._is_symmetric]
        self._diagonal = diagonals[:1] if len(set(map(_text, diagonals))) == 1 else []
        heights, widths = {len(grid) for grid in grids}, {len(grid[0]) for grid in grids}
        are_several = len(set(map(_text, grids))) > 1
        self._height = heights.pop() if are_several and len(heights) == 1 else 0
        self._width = widths.pop() if are_several and len(widths) == 1 else 0

    def draw(self, dice: Dice) -> Any:
        height = self._height or dice.chance.randint(2, min(dice.size, 4))
        width = self._width or dice.chance.randint(2, min(dice.size, 4))
        width = height if self._is_square else width
        grid = [[self._cell(dice) for _column in range(width)] for _row in range(height)]
        if self._is_symmetric:
            for row in range(height):
                mirrored = [grid[n][row] for n in range(row)]
                grid[row][: row + 1] = mirrored + (self._diagonal or [grid[row][row]])
        return self._type(grid)


class _Dictionaries:
    """Dictionaries with new keys, or with the samples' keys if those are the fields of a record."""

    def __init__(self, samples: Sequence[dict[Any, Any]], shapes: Shapes, is_item: bool) -> None:
        names = list(samples[0])
        values = [value for sample in samples for value in sample.values()]
        are_fields = all(sample.keys() == samples[0].keys() for sample in samples) and (
            set(names) <= set(shapes.constants.texts)
            or len(set(map(_sort_of, values))) > 1
            or len(set(map(_text, samples))) > 1
        )
        self._fields = {n: shapes.of([s[n] for s in samples]) for n in names if are_fields}
        self._keys = _Collections([set(sample) for sample in samples], shapes, is_item)
        self._value = shapes.of(values)
        self._are_distinct = all(_are_distinct(list(s.values()), lambda v: v) for s in samples)

    def draw(self, dice: Dice) -> dict[Any, Any]:
        if self._fields:
            return {name: shape(dice) for name, shape in self._fields.items()}
        keys = parts_of(self._keys.draw(dice))
        dice.chance.shuffle(keys)
        drawn = {key: self._value(dice) for key in keys}
        if len(keys) > 1 and self._are_distinct and dice.departs("repeats", 1):
            return drawn | {keys[-1]: copy.deepcopy(drawn[keys[0]])}
        firsts = {_text(value): key for key, value in reversed(drawn.items())}
        return {k: v for k, v in drawn.items() if not self._are_distinct or k in firsts.values()}


class _Objects:
    """Objects that are made as the samples were, then put through some of the same actions."""

    def __init__(self, samples: Sequence[Built], shapes: Shapes) -> None:
        self._maker = samples[0].maker
        self._arguments = shapes.columns([sample.arguments for sample in samples])
        done = [action for s in samples for action in s.history if action.name.endswith("=")]
        groups: dict[tuple[str, int], list[tuple[Any, ...]]] = {}
        for name, arguments in (*done, *shapes.actions.get(self._maker, ())):
            groups.setdefault((name, len(arguments)), []).append(arguments)
        # Without the actions, an object that is given to one of its own methods ends the descent.
        inner = Shapes(shapes.constants, {})
        self._actions = [(name, inner.columns(rows)) for (name, _count), rows in groups.items()]

    def draw(self, dice: Dice) -> Built:
        built = Built(self._maker, tuple(shape(dice) for shape in self._arguments))
        # An action that has arguments usually adds something, for the others to work on.
        weights = [3 if arguments else 1 for _name, arguments in self._actions]
        for _step in range(dice.chance.randint(0, dice.size) if self._actions else 0):
            name, arguments = dice.chance.choices(self._actions, weights)[0]
            built.history.append(Action(name, tuple(shape(dice) for shape in arguments)))
        return built
