"""What a piece of Python imports, and what its names then stand for."""

import ast
import copy
from collections.abc import Iterable, Iterator

from bareme.source_text.reachability import bound_by
from bareme.source_text.syntax import Import, statements_in


def imported_modules(code: ast.AST) -> Iterator[tuple[str, int]]:
    """The dotted name and the line of each import.

    `from a import b` gives `a.b`, which may not be a module. A relative import starts with a dot.
    """
    for node in statements_in(code):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((_origin(node, alias), node.lineno) for alias in node.names)


def with_single_imports(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements, with one import for each imported name."""
    for node in body:
        if isinstance(node, Import):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield single
        else:
            yield node


def _origin(node: ast.ImportFrom, alias: ast.alias) -> str:
    return "." * node.level + ".".join(filter(None, (node.module, alias.name)))


class Aliases:
    """What imported names stand for: after `from unittest import mock as m`, `m.patch` is
    `unittest.mock.patch`."""

    def __init__(self, tree: ast.Module) -> None:
        self._origins: dict[str, str] = {}
        for node in statements_in(tree):
            if isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    self._origins[bound_by(alias)] = _origin(node, alias)
            elif isinstance(node, ast.Import):
                for alias in node.names:
                    self._origins[bound_by(alias)] = alias.name if alias.asname else bound_by(alias)

    def resolve(self, node: ast.AST) -> str:
        """The full name of an imported name or of an attribute of one. Empty for any other node."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        origin = self._origins.get(node.id) if isinstance(node, ast.Name) else None
        return ".".join([origin, *attributes]) if origin else ""


def library_names_in(tree: ast.Module) -> set[str]:
    """The packages that a file imports, and the full names of what it uses from them.

    >>> sorted(library_names_in(ast.parse("from os import system as run; run('ls')")))
    ['os', 'os.system']
    """
    packages = {module.partition(".")[0] for module, _line in imported_modules(tree)}
    return (packages | set(map(Aliases(tree).resolve, ast.walk(tree)))) - {""}
