"""Trees and graphs like those of the examples.

They obey rules that no sample spells out, such as the order of a search tree or the absence of a
cycle. So they are only pruned, which keeps those.
"""

import copy
from collections.abc import Sequence
from typing import Any

from bareme.exercises.deriving.arguments.dice import Dice
from bareme.exercises.deriving.calls import Action, Built, nested_in, parts_of


def _is_branch(part: Any, node: Any) -> bool:
    if isinstance(node, Built):
        return isinstance(part, Built) and part.maker == node.maker
    return type(part) is type(node) and len(part) == len(node)


def _is_tree(value: Any) -> bool:
    if isinstance(value, Built):
        assigned = (a.arguments[0] for a in value.history if a.name.endswith("="))
        return any(_is_branch(part, value) for part in (*value.arguments, *assigned))
    if not isinstance(value, tuple | list) or not 2 <= len(value) <= 3:
        return False
    has_label = not all(isinstance(part, tuple | list) for part in value)
    branches = [part for part in value if _is_branch(part, value)]
    is_deep = any(_is_branch(p, value) or p in (None, (), []) for b in branches for p in b)
    return has_label and is_deep


def are_trees(samples: Sequence[Any]) -> bool:
    return any(map(_is_tree, samples))


class Trees:
    """Draws trees or linked lists, by pruning the samples and shifting their labels."""

    def __init__(self, samples: Sequence[Any]) -> None:
        model = next(filter(_is_tree, samples))
        parts = [part for sample in samples for part in (sample, *nested_in(sample))]
        self._nodes = [part for part in parts if _is_branch(part, model)]
        self._ends = [part for part in parts if part is None or part in ((), [])][:1]
        self._is_end_seen = any(not _is_branch(sample, model) for sample in samples)
        self._labels = [part for part in parts if type(part) is int]

    def draw(self, dice: Dice) -> Any:
        is_empty = dice.happens(0.05) if self._is_end_seen else dice.departs("empty")
        if is_empty and self._ends:
            return copy.deepcopy(self._ends[0])
        sizes = [len(list(nested_in(node))) for node in self._nodes]
        root = dice.chance.choices(self._nodes, sizes)[0]
        shift = dice.chance.choice([0, 0, 1, 2, 5]) if len(set(self._labels)) > 2 else 0
        return self._pruned(root, dice, shift)

    def _pruned(self, node: Any, dice: Dice, shift: int) -> Any:
        def part(value: Any) -> Any:
            if not _is_branch(value, node):
                return value + shift if type(value) is int else copy.deepcopy(value)
            if self._ends and dice.happens(0.25):
                return copy.deepcopy(self._ends[0])
            return self._pruned(value, dice, shift)

        if not isinstance(node, Built):
            return type(node)(map(part, node))
        kept = (a for a in node.history if a.name.endswith("=") and not dice.happens(0.2))
        history = [Action(name, tuple(map(part, arguments))) for name, arguments in kept]
        return Built(node.maker, tuple(map(part, node.arguments)), history)


def _neighbours(graph: Any) -> dict[Any, Any]:
    return graph if isinstance(graph, dict) else dict(enumerate(graph))


def are_graphs(samples: Sequence[Any]) -> bool:
    """Do the samples give each vertex the list of its neighbours?"""

    def is_graph(sample: Any) -> bool:
        lists = _neighbours(sample).values()
        if not all(isinstance(others, list | set | dict) for others in lists):
            return False
        is_a_grid = not isinstance(sample, dict) and len(set(map(len, lists))) == 1
        vertices = list(_neighbours(sample))
        return not is_a_grid and all(other in vertices for others in lists for other in others)

    filled = [sample for sample in samples if any(map(parts_of, parts_of(sample)))]
    return bool(filled) and isinstance(samples[0], dict | list) and all(map(is_graph, filled))


def pruned_graph(samples: Sequence[Any], dice: Dice) -> Any:
    graph = copy.deepcopy(dice.chance.choice(samples))
    neighbours = _neighbours(graph)
    edges = [(a, b) for a, others in neighbours.items() for b in sorted(others, key=repr)]
    for a, b in edges:
        if dice.happens(0.15):
            _remove(neighbours[a], b)
            _remove(neighbours[b], a)
    return graph


def _remove(neighbours: Any, vertex: Any) -> None:
    if isinstance(neighbours, dict):
        neighbours.pop(vertex, None)
    elif vertex in neighbours:
        neighbours.remove(vertex)
