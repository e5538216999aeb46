"""Small questions about Python source that several modules ask."""

import ast
import warnings
from collections.abc import Iterator

Function = ast.FunctionDef | ast.AsyncFunctionDef


def parse(text: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text)


def parse_or_empty(text: str) -> ast.Module:
    try:
        return parse(text)
    except (SyntaxError, ValueError):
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
    yield node
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for inner in getattr(node, block, ()):
            yield from statements_in(inner)


def mentions(node: ast.AST) -> set[str]:
    """The variables and attributes that a piece of code names."""
    named = (part for part in ast.walk(node) if isinstance(part, ast.Name | ast.Attribute))
    return {part.id if isinstance(part, ast.Name) else part.attr for part in named}
