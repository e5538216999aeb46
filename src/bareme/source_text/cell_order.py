"""Where the cells of a notebook start, and which of them may change what an earlier one made."""

import ast
import re
from bisect import bisect_right
from collections.abc import Collection, Sequence

from bareme.source_text.examples.nodes import contains
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.syntax import Function

# What Jupyter, VS Code and Spyder write above each cell when they export a notebook.
_EXPORTED_CELL = re.compile(r"# ?(In ?\[[\d ]*\]|%%)")
_DRAWS = re.compile(r"matplotlib|pylab|seaborn|\.(plot|hist|boxplot)\b")
_ONLY_LOOK = frozenset("display len print repr round sorted str sum type".split())


def may_draw(code: str) -> bool:
    return bool(_DRAWS.search(code))


def exported_cells(text: str) -> tuple[int, ...]:
    """The first lines of the cells, in a notebook that was saved as a script."""
    lines = enumerate(text.split("\n"), 1)
    return tuple(number for number, line in lines if _EXPORTED_CELL.match(line))


def paragraphs(text: str) -> tuple[int, ...]:
    """The lines that follow a blank one. In a script that marks no cell, cells may start there."""
    lines = enumerate(text.split("\n"), 2)
    return (1, *(number for number, line in lines if not line.strip()))


def changing_cells(tree: ast.Module, starts: Sequence[int], names: Collection[str]) -> list[int]:
    """The first lines of the cells that may change one of `names`, which an earlier cell made.

    It errs towards yes, since the caller runs the code to find out.
    """
    made_in: dict[str, int] = {}  # the first cell of each name that leads to one of `names`
    changing = []
    for statement in tree.body:
        cell = bisect_right(starts, statement.lineno)
        earlier = {name for name, first in made_in.items() if first < cell}
        if _may_change(statement, earlier, names):
            changing.append(starts[cell - 1])
        used = [made_in[name] for name in global_names(statement) if name in made_in]
        for name in bound_names(statement):
            if used or name in names:  # `b = a` may be another name for the same list
                made_in.setdefault(name, min(used, default=cell))
        if not set(bound_names(statement)).isdisjoint(names):
            for name in _shared_with(statement):
                made_in.setdefault(name, cell)
    return list(dict.fromkeys(changing))


def _shared_with(statement: ast.stmt) -> set[str]:
    """The names whose value an assignment may share: `a` in `b = a`, `b = a[0]` or `b = [a]`."""
    if not isinstance(statement, ast.Assign):
        return set()
    makes_new = contains(statement.value, ast.Call | ast.BinOp)
    return set() if makes_new else global_names(statement.value)


def _may_change(statement: ast.stmt, earlier: set[str], names: Collection[str]) -> bool:
    if not earlier.intersection(names).isdisjoint(bound_names(statement)):
        return True
    if isinstance(statement, Function | ast.ClassDef):
        return False
    uses_them = not earlier.isdisjoint(global_names(statement))
    return uses_them and any(map(_may_mutate, ast.walk(statement)))


def _may_mutate(node: ast.AST) -> bool:
    """Whether a node may change an object: by a call, or by assigning to a part of it."""
    match node:
        case ast.Call(function):
            return getattr(function, "id", "") not in _ONLY_LOOK
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return not isinstance(context, ast.Load)
    return isinstance(node, ast.AugAssign)
