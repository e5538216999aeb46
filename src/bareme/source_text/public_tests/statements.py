"""A grader's source as statements, each with the names that it provides and uses."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bareme.source_text.dependencies import names_changed
from bareme.source_text.examples.nodes import bound_in, read_by, strings_in
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.syntax import Function, Import, attributes_in, mentions, nodes_of


@dataclass(eq=False)
class GraderStatement:
    """A top-level statement of a grader's module, or a member of a class of tests.

    `provides` holds the names that it binds or changes, and `variables` the globals that it reads.
    `words` are its attributes, parameters and strings, which may name a member, a fixture or a
    file. A class of tests is split into `members`, whose uses are not the class's.
    """

    file: str
    node: ast.stmt
    provides: set[str]
    variables: set[str]
    words: set[str]
    members: list["GraderStatement"] = field(default_factory=list)

    @property
    def decorators(self) -> str:
        return " ".join(map(ast.unparse, getattr(self.node, "decorator_list", [])))

    def mentions(self) -> set[str]:
        """The names in it, with those of the keyword arguments. An import alone does nothing."""
        if isinstance(self.node, Import) or self.members:
            return set()
        keywords = (node.arg for node in nodes_of(ast.keyword, self.node))
        return mentions(self.node) | set(filter(None, keywords))


def statements_of(file: str, tree: ast.Module) -> list[GraderStatement]:
    own = bound_in(node for node in tree.body if not isinstance(node, Import))
    statements = [_statement(file, node, own) for node in tree.body]
    effects = {node.name: _effects(node) for node in tree.body if isinstance(node, Function)}
    for statement in statements:
        if not is_test(statement.node):
            called = _called(statement.node)
            statement.provides.update(*(effects.get(name, set()) & own for name in called))
    return statements


def is_test(node: ast.AST) -> bool:
    if isinstance(node, ast.ClassDef):
        return node.name.startswith("Test") or any(map(is_test, node.body))
    return isinstance(node, Function) and node.name.startswith("test")


def _statement(file: str, node: ast.stmt, own: set[str]) -> GraderStatement:
    parts: list[ast.AST] = [node]
    members = []
    if isinstance(node, ast.ClassDef) and is_test(node):
        parts = [*node.decorator_list, *node.bases, *node.keywords]
        members = [_statement(file, member, set()) for member in node.body]
    provides = set(bound_names(node)) | (set(names_changed(node)) & own)
    words = {word for part in parts for word in _words(part)}
    return GraderStatement(file, node, provides, read_by(parts), words, members)


def _effects(function: Function) -> set[str]:
    """The globals that calling a function changes."""
    statements = nodes_of(ast.stmt, function)
    written = {name for node in statements for name in (*names_changed(node), *bound_names(node))}
    return written & global_names(function)


def _called(statement: ast.stmt) -> set[str]:
    """The names that may be called while the module is imported."""
    if isinstance(statement, Function | ast.ClassDef):
        return read_by(statement.decorator_list)
    return global_names(statement)


def _words(part: ast.AST) -> Iterator[str]:
    yield from attributes_in(part)
    yield from (node.arg for node in nodes_of(ast.arg, part))
    for text in strings_in(part):
        yield from re.split(r"[/\\]", text)
