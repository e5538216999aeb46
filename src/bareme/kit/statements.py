"""A grader's source as statements, each with the names that it provides and uses."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bareme.engine.syntax import Function

Import = ast.Import | ast.ImportFrom
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class Statement:
    """`provides` holds the names bound or changed. `variables` are the globals read; `words` are
    attributes, parameters and strings, which may name a member, a fixture or a file. A class of
    tests is split into `members`, whose uses are not the class's."""

    file: str
    node: ast.stmt
    provides: set[str]
    variables: set[str]
    words: set[str]
    members: list["Statement"] = field(default_factory=list)

    @property
    def decorators(self) -> str:
        return " ".join(map(ast.unparse, getattr(self.node, "decorator_list", [])))


def statements_of(file: str, tree: ast.Module) -> list[Statement]:
    own = {name for node in tree.body if not isinstance(node, Import) for name in _bound(node)}
    statements = [_statement(file, node, own) for node in tree.body]
    effects = {node.name: _effects(node) for node in tree.body if isinstance(node, Function)}
    for statement in statements:
        if not is_test(statement.node):
            called = _called(statement.node)
            statement.provides.update(*(effects.get(name, set()) & own for name in called))
    return statements


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def is_test(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") or any(map(is_test, node.body))
    return isinstance(node, Function) and node.name.startswith("test")


def _statement(file: str, node: ast.stmt, own: set[str]) -> Statement:
    parts: list[ast.AST] = [node]
    members = []
    if isinstance(node, ast.ClassDef) and is_test(node):
        parts = [*node.decorator_list, *node.bases, *node.keywords]
        members = [_statement(file, member, set()) for member in node.body]
    provides = set(_bound(node)) | (set(_changed(node)) & own)
    variables = {name for part in parts for name in _free(part)}
    words = {word for part in parts for word in _words(part)}
    return Statement(file, node, provides, variables, words, members)


def _in_scope(node: ast.AST) -> Iterator[ast.AST]:
    """The node and those below it, short of the scopes that it opens."""
    yield node
    if not isinstance(node, (Function, ast.ClassDef, ast.Lambda, *_COMPREHENSIONS)):
        for child in ast.iter_child_nodes(node):
            yield from _in_scope(child)


def _bound(statement: ast.AST) -> Iterator[str]:
    for node in _in_scope(statement):
        if isinstance(node, Function | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield bound_by(node)
        elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id


def _changed(statement: ast.stmt) -> Iterator[str]:
    """The `X` of `X[k] = v`, `X.append(v)` and `fill(X)`."""
    for node in _in_scope(statement):
        targets: list[ast.expr] = []
        if isinstance(node, ast.Attribute | ast.Subscript) and not isinstance(node.ctx, ast.Load):
            targets = [node]
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            targets = [call.func] if isinstance(call.func, ast.Attribute) else call.args[:1]
        for target in targets:
            while isinstance(target, ast.Attribute | ast.Subscript):
                target = target.value
            if isinstance(target, ast.Name):
                yield target.id


def _effects(function: Function) -> set[str]:
    """The globals that calling a function changes."""
    statements = [node for node in ast.walk(function) if isinstance(node, ast.stmt)]
    return {name for node in statements for name in (*_changed(node), *_bound(node))} & _free(
        function
    )


def _called(statement: ast.stmt) -> set[str]:
    """The names that may be called while the module is imported."""
    if isinstance(statement, Function | ast.ClassDef):
        return set().union(*map(_free, statement.decorator_list))
    return _free(statement)


def _free(node: ast.AST) -> set[str]:
    if isinstance(node, ast.Name):
        return {node.id}
    if isinstance(node, Function | ast.Lambda):
        body = node.body if isinstance(node.body, list) else [node.body]
        local = {argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg)}
        local.update(*map(_bound, body))
        local.difference_update(*(n.names for n in ast.walk(node) if isinstance(n, ast.Global)))
        outside = [child for child in ast.iter_child_nodes(node) if child not in body]
        return (set().union(*map(_free, body)) - local).union(*map(_free, outside))
    names: set[str] = set().union(*map(_free, ast.iter_child_nodes(node)))
    if isinstance(node, _COMPREHENSIONS):
        names.difference_update(*(_bound(loop.target) for loop in node.generators))
        names |= _free(node.generators[0].iter)
    return names


def _words(part: ast.AST) -> Iterator[str]:
    for node in ast.walk(part):
        if isinstance(node, ast.Attribute):
            yield node.attr
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield from re.split(r"[/\\]", node.value)
