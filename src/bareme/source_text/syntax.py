"""Small questions about Python source that several modules ask."""

import ast
import contextlib
import sys
import warnings
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef

_FRAMES = 6000


class TooDeep(SyntaxError):
    """The compiler ran out of stack, as it does on some thousands of `elif` branches."""


@contextlib.contextmanager
def room_to_recurse() -> Iterator[None]:
    """A chain of `elif` is a tree as deep as it is long, and a walk takes frames for each level."""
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
    """A call of our own, on the line of one of the student's statements."""
    name, *constants = (
        ast.copy_location(node, place)
        for node in (ast.Name(function, ast.Load()), *map(ast.Constant, arguments))
    )
    return ast.copy_location(ast.Call(name, constants, []), place)


def statements_in(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk`, without the time spent inside expressions."""
    waiting = [node]
    while waiting:
        yield (node := waiting.pop())
        for block in ("cases", "handlers", "finalbody", "orelse", "body"):
            waiting += reversed(getattr(node, block, ()))


def mentions(node: ast.AST) -> set[str]:
    """The variables and attributes that a piece of code names."""
    named = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    return {part.id if isinstance(part, ast.Name) else part.attr for part in named}


def called_name(call: ast.Call) -> str:
    """The `f` of `f(x)` and of `a.b.f(x)`."""
    return str(getattr(call.func, "id", None) or getattr(call.func, "attr", ""))


def is_docstring(node: object) -> bool:
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def preamble(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """What Python wants first in a file."""
    for node in body:
        if not is_docstring(node) and getattr(node, "module", "") != "__future__":
            return
        yield node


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
