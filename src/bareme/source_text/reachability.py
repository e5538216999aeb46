"""Which definitions a piece of code reaches, by name.

Nothing here recurses or visits a definition twice, so a huge or deeply nested file costs time in
proportion to its size.
"""

import ast
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import TypeVar

from bareme.source_text.syntax import Function, declared_global, nodes_of

Item = TypeVar("Item", bound=Hashable)

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, *COMPREHENSIONS)


def reach(starts: Iterable[Item], follow: Callable[[Item], Iterable[Item]]) -> list[Item]:
    """All that can be reached from `starts` by `follow`: each item once, the nearest first."""
    reached = list(dict.fromkeys(starts))
    seen = set(reached)
    for item in reached:  # grows as it goes
        for other in follow(item):
            if other not in seen:
                seen.add(other)
                reached.append(other)
    return reached


def reach_by_name(
    starts: Iterable[Item],
    definitions: Mapping[str, Iterable[Item]],
    names_used: Callable[[Item], Iterable[str]],
) -> list[Item]:
    """The items of `starts`, the definitions that they name, those that these name, and so on.

    The order is that of first mention. The hashes in inputs.json depend on it.

    >>> tree = ast.parse("def f(): return g()\\ndef g(): pass\\ndef h(): pass")
    >>> [node.name for node in reach_by_name(tree.body[:1], by_name(tree.body), names_in)]
    ['f', 'g']
    """
    unused = dict(definitions)

    def follow(item: Item) -> Iterator[Item]:
        for name in names_used(item):
            yield from unused.pop(name, ())

    return reach(starts, follow)


def by_name(statements: Iterable[ast.stmt]) -> dict[str, list[ast.stmt]]:
    """The statements that bind each name."""
    definitions: dict[str, list[ast.stmt]] = {}
    for statement in statements:
        for name in dict.fromkeys(bound_names(statement)):
            definitions.setdefault(name, []).append(statement)
    return definitions


def names_in(code: ast.AST) -> Iterator[str]:
    """Every variable and attribute that the code names, in the order of `ast.walk`."""
    for node in ast.walk(code):
        if isinstance(node, ast.Name):
            yield node.id
        elif isinstance(node, ast.Attribute):
            yield node.attr


def in_scope(code: ast.AST) -> Iterator[ast.AST]:
    """The node and those below it, without the insides of functions, classes and comprehensions."""
    waiting = [code]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, _SCOPES):
            waiting += reversed(list(ast.iter_child_nodes(node)))


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def bound_names(statement: ast.AST) -> Iterator[str]:
    """The names that a statement binds in its own scope."""
    for node in in_scope(statement):
        if isinstance(node, Function | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield bound_by(node)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id


def local_names(function: Function | ast.Lambda) -> set[str]:
    """A function's parameters and variables."""
    local = {argument.arg for argument in nodes_of(ast.arg, function.args)}
    return local.union(*map(bound_names, body_of(function))) - declared_global(function)


def body_of(function: Function | ast.Lambda) -> list[ast.AST]:
    return [*function.body] if isinstance(function, Function) else [function.body]


def global_names(code: ast.AST) -> set[str]:
    """The variables that the code names, without those of its functions and comprehensions."""
    found = set()
    waiting: list[tuple[ast.AST, set[str]]] = [(code, set())]
    while waiting:
        node, hidden = waiting.pop()
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Name) and node.id not in hidden:
            found.add(node.id)
        elif isinstance(node, Function | ast.Lambda):
            body, inside = set(body_of(node)), hidden | local_names(node)
            waiting += [(child, inside if child in body else hidden) for child in children]
        elif isinstance(node, COMPREHENSIONS):
            inside = hidden.union(*(bound_names(loop.target) for loop in node.generators))
            waiting += [(child, inside) for child in children]
            waiting.append((node.generators[0].iter, hidden))
        else:
            waiting += [(child, hidden) for child in children]
    return found
