"""What a piece of Python imports, and what its names then stand for."""

import ast
from collections.abc import Iterator

from bareme.source_text.syntax import statements_in


def imported_modules(code: ast.AST) -> Iterator[tuple[str, int]]:
    """Each dotted name with its line. `from a import b` gives `a.b`, which may not be a module.
    A relative import starts with a dot."""
    for node in statements_in(code):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((_origin(node, alias), node.lineno) for alias in node.names)


def _origin(node: ast.ImportFrom, alias: ast.alias) -> str:
    return "." * node.level + ".".join(filter(None, (node.module, alias.name)))


class Aliases:
    """After `from unittest import mock as m`, `m.patch` stands for `unittest.mock.patch`."""

    def __init__(self, tree: ast.Module) -> None:
        self._origins: dict[str, str] = {}
        for node in statements_in(tree):
            for alias in node.names if isinstance(node, ast.Import | ast.ImportFrom) else ():
                if isinstance(node, ast.ImportFrom):
                    self._origins[alias.asname or alias.name] = _origin(node, alias)
                else:
                    top = alias.name.partition(".")[0]
                    self._origins[alias.asname or top] = alias.name if alias.asname else top

    def resolve(self, node: ast.AST) -> str:
        """Nothing unless the expression is an imported name, or an attribute of one."""
        attributes: list[str] = []
        while isinstance(node, ast.Attribute):
            attributes.insert(0, node.attr)
            node = node.value
        origin = self._origins.get(node.id) if isinstance(node, ast.Name) else None
        return ".".join([origin, *attributes]) if origin else ""
