"""Small questions about the syntax tree of a teacher's code."""

import ast
from collections.abc import Iterable
from types import UnionType

from bareme.source_text.reachability import bound_names, global_names, local_names
from bareme.source_text.syntax import Function, nodes_of, parse

FunctionOrClass = Function | ast.ClassDef


def read_by(code: Iterable[ast.AST]) -> set[str]:
    """The global names that these pieces of code use."""
    return set().union(*map(global_names, code))


def bound_in(code: Iterable[ast.AST]) -> set[str]:
    """The names that these statements bind."""
    return set().union(*map(bound_names, code))


def methods_of(node: ast.AST | None) -> list[Function]:
    """The methods of a class. Anything else has none."""
    members = node.body if isinstance(node, ast.ClassDef) else []
    return [member for member in members if isinstance(member, Function)]


def strings_in(code: ast.AST) -> list[str]:
    return [node.value for node in nodes_of(ast.Constant, code) if isinstance(node.value, str)]


def contains(code: ast.AST, kind: type | UnionType) -> bool:
    return any(isinstance(node, kind) for node in ast.walk(code))


def root_of(node: ast.expr) -> str:
    """The `a` of `a.b[0].c()`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


class InModule(ast.NodeTransformer):
    """Makes code read and set some variables in another module: `name` becomes `module.name`."""

    def __init__(self, module: str, names: set[str]) -> None:
        self._module, self._names = module, names

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._names:
            return ast.Attribute(ast.Name(self._module, ast.Load()), node.id, node.ctx)
        return node

    def visit_Global(self, node: ast.Global) -> ast.stmt:
        others = [name for name in node.names if name not in self._names]
        return ast.Global(others) if others else ast.Pass()

    def visit_Lambda(self, node: ast.Lambda | ast.FunctionDef) -> ast.AST:
        return InModule(self._module, self._names - local_names(node)).generic_visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> list[ast.AST]:
        function = self.visit_Lambda(node)
        if node.name not in self._names:
            return [function]
        return [function, *parse(f"{self._module}.{node.name} = {node.name}").body]
