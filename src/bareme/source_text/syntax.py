"""Parsing Python safely, and small questions about its syntax that several modules ask.

This module runs in the WebAssembly component too, so it imports nothing else of Bareme.
"""

import ast
import contextlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import TypeVar

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
Node = TypeVar("Node", bound=ast.AST)

_FRAMES = 6000


class TooDeep(SyntaxError):
    """The compiler ran out of stack, as it does on some thousands of `elif` branches."""


@contextlib.contextmanager
def room_to_recurse() -> Iterator[None]:
    """Raise the recursion limit, since a chain of `elif` is a tree as deep as it is long."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _FRAMES))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def syntax_error(source: str | ast.Module) -> SyntaxError | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "<submission>", "exec", dont_inherit=True)
    except SyntaxError as error:
        return error
    except ValueError as error:
        return SyntaxError(str(error))
    except (RecursionError, MemoryError, OverflowError):
        return TooDeep("too complex")
    return None


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def parse_or_empty(text: str) -> ast.Module:
    try:
        return parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def call_at(place: ast.stmt, function: str, *arguments: str | int) -> ast.expr:
    """Make a call to one of our hooks, placed on the line of one of the student's statements."""
    name, *constants = (
        ast.copy_location(node, place)
        for node in (ast.Name(function, ast.Load()), *map(ast.Constant, arguments))
    )
    return ast.copy_location(ast.Call(name, constants, []), place)


def statements_in(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the time spent inside expressions."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        for block in ("cases", "handlers", "finalbody", "orelse", "body"):
            waiting += reversed(getattr(node, block, ()))


def nodes_of(kind: type[Node], *code: ast.AST) -> Iterator[Node]:
    """The nodes of one kind in some pieces of code, at any depth."""
    return (node for piece in code for node in ast.walk(piece) if isinstance(node, kind))


def children_but_hints(node: ast.AST) -> list[ast.AST]:
    hints = getattr(node, "annotation", None), getattr(node, "returns", None)
    return [child for child in ast.iter_child_nodes(node) if child not in hints]


def attributes_in(code: ast.AST) -> set[str]:
    return {node.attr for node in nodes_of(ast.Attribute, code)}


def declared_global(code: ast.AST) -> set[str]:
    return {name for node in nodes_of(ast.Global, code) for name in node.names}


def mentions(node: ast.AST) -> set[str]:
    """The variables and attributes that a piece of code names."""
    named = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    return {part.id if isinstance(part, ast.Name) else part.attr for part in named}


def called_name(call: ast.Call) -> str:
    """The name that a call ends with: `f` for both `f(x)` and `a.b.f(x)`."""
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def preamble(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements that must stay first in a file: its docstring and `__future__` imports."""
    for node in body:
        if not is_docstring(node) and getattr(node, "module", "") != "__future__":
            return
        yield node


def is_main_block(node: ast.AST, module: str = "") -> bool:
    """Whether this is an `if __name__ == "__main__":`, whose body does not run on import.

    Its condition and its `else` do run. Give the name of the `module`, where it is known, to rule
    out a condition such as `__name__ in ("__main__", "work")`.
    """
    return isinstance(node, ast.If) and is_false_on_import(node.test, module)


def is_false_on_import(condition: ast.expr, module: str = "") -> bool:
    """Whether a condition asks for a `__name__` that the imported file does not have."""
    match condition:
        case ast.BoolOp(operator, parts):
            combine = any if isinstance(operator, ast.And) else all
            return combine(is_false_on_import(part, module) for part in parts)
        case ast.Compare(ast.Name("__name__"), [ast.In()], [ast.Constant(str(text))]):
            return not module or module not in text  # `in ("__main__")` lacks its comma
        case ast.Compare(ast.Name("__name__"), [ast.Eq() | ast.Is() | ast.In()], [names]):
            return all(_is_another_name(name, module) for name in getattr(names, "elts", [names]))
        case ast.Compare(name, [ast.Eq() | ast.Is()], [ast.Name("__name__")]):
            return _is_another_name(name, module)
        case ast.Compare(ast.Constant("__main__"), [ast.In()], [ast.Name("__name__")]):
            return True
    return False


def _is_another_name(name: ast.expr, module: str) -> bool:
    """Whether this is not the module's name. Students misspell "__main__" or forget its quotes."""
    if isinstance(name, ast.Constant):
        return str(name.value).rpartition(".")[2] != module
    return isinstance(name, ast.Name) and name.id == "__main__"


def without_main_blocks(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The top-level statements that run on import, which include the `else` of a main block."""
    for node in body:
        if isinstance(node, ast.If) and is_main_block(node):
            yield from node.orelse
        else:
            yield node


def with_main_blocks(body: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    """The top-level statements that run when the file is a program."""
    for node in body:
        yield from node.body if isinstance(node, ast.If) and is_main_block(node) else [node]


def first_line(node: ast.stmt) -> int:
    """The line on which a statement starts, counting its decorators."""
    return min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))


def last_line(node: ast.stmt | ast.expr) -> int:
    return node.end_lineno or node.lineno


def definition_in(tree: ast.Module, dotted: str) -> ast.stmt | None:
    """The last definition of `function`, `Class` or `Class.method`."""
    body, found = tree.body, None
    for name in dotted.split("."):
        matches = [n for n in body if isinstance(n, Function | ast.ClassDef) and n.name == name]
        if not matches:
            return None
        found = matches[-1]
        body = found.body
    return found
