"""Telling real code from the placeholder that a template has where an answer goes."""

import ast
from collections.abc import Iterable, Iterator

from bareme.source_text.syntax import Function, is_docstring

_EMPTY_VALUES = {"list", "dict", "set", "tuple", "str", "int", "float", "bool"}


def is_stub(body: Iterable[ast.stmt]) -> bool:
    """It computes nothing: `pass`, `return 0`, `result = []` then `return result`, a `raise`."""
    return all(map(_computes_nothing, body))


def _computes_nothing(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Raise() | ast.Import() | ast.ImportFrom() | ast.Assert():
            return True
        case ast.Expr(ast.Call(ast.Name("print"), arguments)):
            return all(isinstance(argument, ast.Constant) for argument in arguments)
        case (
            ast.Expr(value) | ast.Return(value) | ast.Assign(_, value) | ast.AnnAssign(_, _, value)
        ):
            return _is_placeholder(value)
    return False


def _is_placeholder(value: ast.expr | None) -> bool:
    match value:
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
            return all(map(_is_placeholder, parts))
        case ast.UnaryOp(operand=ast.Constant()) | ast.Constant() | ast.Name() | None:
            return True
        case ast.Call(ast.Name(name), []):
            return name in _EMPTY_VALUES
    return False


def functions_in(body: Iterable[ast.stmt]) -> Iterator[Function]:
    """The functions among these statements, and the methods of their classes."""
    for statement in body:
        if isinstance(statement, Function):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from functions_in(statement.body)


def fingerprint(node: object) -> object:
    """Equal for two pieces of code that differ only by layout, comments and docstrings."""
    parts: list[object] = []
    waiting = [node]
    while waiting:  # no recursion, since a chain of `elif` is a deep tree
        part = waiting.pop()
        if isinstance(part, list):
            kept = [item for item in part if not is_docstring(item)]
            parts.append(len(kept))
            waiting += kept
        elif isinstance(part, ast.AST):
            parts.append(type(part))
            waiting += (value for _name, value in ast.iter_fields(part))
        else:
            parts.append((type(part), part))  # 1, 1.0 and True are equal, but not the same code
    return tuple(parts)
