"""What to show as the call, when a check failed and no call was recorded."""

import ast
import builtins
import linecache
import traceback
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any

from bareme.confined.modules import Modules
from bareme.protocol.values import SCALARS
from bareme.source_text.syntax import parse_or_empty, statements_in

Loaded = Mapping[str, ModuleType]
"""The modules of the program, by the name under which they were imported."""

_LONGEST = 500
_VERDICTS = (ast.Compare, ast.BoolOp, ast.UnaryOp)


def own_part(error: BaseException, modules: Modules, loaded: Loaded) -> str:
    """The part of the test's failing statement that students could type in their own file:
    `sorted(words, key=size)`, in `assert is_right(sorted(words, key=size))`. Else nothing."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        path = frame.f_code.co_filename
        if path.startswith(modules.folder) and not modules.file_of(frame.f_code):
            tree = parse_or_empty("".join(linecache.getlines(path)))
            theirs = set(_imported_from_the_program(tree, loaded))
            if statement := _statement_at(tree, line):
                statement = _WithValues(frame.f_locals, theirs).visit(statement)
                tests_own = {*frame.f_globals, *frame.f_locals}
                if part := next(_parts(statement, theirs, set(vars(builtins)) - tests_own), None):
                    return ast.unparse(part)[:_LONGEST]
    return ""


def _imported_from_the_program(tree: ast.Module, loaded: Loaded) -> Iterator[str]:
    for node in statements_in(tree):
        if isinstance(node, ast.Import):
            names = (alias.name for alias in node.names if not alias.asname)
            yield from (name.partition(".")[0] for name in names if name in loaded)
        elif isinstance(node, ast.ImportFrom) and node.module and node.module in loaded:
            yield from (alias.name for alias in node.names if not alias.asname)
            if node.names[0].name == "*":
                yield from vars(loaded[node.module])


def _statement_at(tree: ast.Module, line: int) -> ast.stmt | None:
    """The innermost statement that covers the line."""
    statements = [node for node in statements_in(tree) if isinstance(node, ast.stmt)]
    around = [node for node in statements if node.lineno <= line <= (node.end_lineno or 0)]
    return around[-1] if around else None


class _WithValues(ast.NodeTransformer):
    """Spells out the test's own variables, if the code cannot have changed them."""

    def __init__(self, variables: Mapping[str, Any], theirs: set[str]) -> None:
        self._variables, self._theirs = variables, theirs

    def visit_Name(self, node: ast.Name) -> ast.expr:
        if node.id in self._variables and node.id not in self._theirs:
            value = self._variables[node.id]
            if type(value) in SCALARS and not (type(value) is int and value.bit_length() > 1000):
                return ast.Constant(value)
        return node


def _parts(node: ast.AST, theirs: set[str], built_in: set[str]) -> Iterator[ast.expr]:
    """The largest expressions that use some of the student's names, and none of the test's."""
    if isinstance(node, ast.expr) and not isinstance(node, _VERDICTS):
        names = [part for part in ast.walk(node) if isinstance(part, ast.Name)]
        loop_variables = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        used = {name.id for name in names} - loop_variables
        if used & theirs and used <= theirs | built_in:
            yield node
            return
    for child in ast.iter_child_nodes(node):
        if not (isinstance(node, ast.Call) and child is node.func):  # its name alone is no call
            yield from _parts(child, theirs, built_in)
