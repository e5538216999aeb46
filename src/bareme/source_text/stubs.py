"""Telling real code from what a template has where an answer goes.

A *placeholder* says that nothing is written yet: `pass`, `...`, a docstring, or
`raise NotImplementedError`. A *stub* is any body that computes nothing, such as `return 0`. A
teacher's stub is a blank to fill, but a student's may be a real answer.
"""

import ast
import operator
import re
from collections.abc import Iterable, Iterator

from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import Function, is_docstring

PLACEHOLDER = re.compile(r"pass|\.\.\.|…|raise\s*NotImplemented(?:Error)?+\s*(?:\([^()]*\))?+")
"""What `is_placeholder` accepts, in text that may not parse. Mask its strings first."""

_EMPTY_VALUES = {"list", "dict", "set", "tuple", "str", "int", "float", "bool"}


def is_placeholder(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Expr(ast.Constant()):
            return True
        case ast.Raise(ast.Name(error) | ast.Call(ast.Name(error))):
            return error in ("NotImplementedError", "NotImplemented")
    return False


def is_unwritten(definition: ast.AST | None) -> bool:
    """Whether this is a function or a class that holds nothing but placeholders."""
    if not isinstance(definition, Function | ast.ClassDef):
        return False
    return all(map(is_placeholder, definition.body))


def is_stub(body: Iterable[ast.stmt]) -> bool:
    """Whether a body computes nothing: `pass`, `result = []` then `return result`, any `raise`."""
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
            return _is_fixed_value(value)
    return False


def _is_fixed_value(value: ast.expr | None) -> bool:
    match value:
        case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts) | ast.Dict(_, parts):
            return all(map(_is_fixed_value, parts))
        case ast.UnaryOp(operand=ast.Constant()) | ast.Constant() | ast.Name() | None:
            return True
        case ast.Call(ast.Name(name), []):
            return name in _EMPTY_VALUES
    return False


def has_a_blank(node: ast.stmt) -> bool:
    """Whether a teacher's code has a place to fill in, even beside real code."""
    return has_dots(node) or is_set_aside(node)


def has_dots(code: ast.AST) -> bool:
    return any(getattr(node, "value", None) is Ellipsis for node in ast.walk(code))


def is_set_aside(node: ast.stmt) -> bool:
    """Whether salvage has replaced a part of it that does not compile."""
    return "__set_aside__" in global_names(node)


def functions_in(body: Iterable[ast.stmt]) -> Iterator[Function]:
    """The functions among these statements, and the methods of their classes."""
    for statement in body:
        if isinstance(statement, Function):
            yield statement
        elif isinstance(statement, ast.ClassDef):
            yield from functions_in(statement.body)


def fingerprint(code: object) -> object:
    """A value that is equal for code that differs only by layout, comments and docstrings.

    The code is a node, or a list of nodes.
    """
    return tuple(_parts_of(code))


def is_same_code(one: object, other: object) -> bool:
    """Whether the fingerprints are equal. It stops at the first difference, which is often near."""
    return all(map(operator.eq, _parts_of(one), _parts_of(other)))


def _parts_of(code: object) -> Iterator[object]:
    waiting = [code]
    while waiting:  # no recursion, since a chain of `elif` is a deep tree
        part = waiting.pop()
        if isinstance(part, list):
            kept = [item for item in part if not is_docstring(item)]
            yield len(kept)
            waiting += kept
        elif isinstance(part, ast.AST):
            yield type(part)
            waiting += (value for _name, value in ast.iter_fields(part))
        else:
            yield type(part), part  # 1, 1.0 and True are equal, but not the same code
