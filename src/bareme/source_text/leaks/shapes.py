"""Recognising a function whose names were changed."""

import ast
import re
from collections.abc import Iterator
from itertools import chain

from bareme.source_text.syntax import Function, nodes_of, parse_or_empty

Shape = tuple[str, ...]

_MARGIN = " \t\u00a0#>."
_MOST_LINES = 300
_HEADER = re.compile(rf"[{_MARGIN}]*(?=def \w+ *\()")


def body_without_docstring(node: Function | ast.Module) -> list[ast.stmt]:
    return node.body if ast.get_docstring(node) is None else node.body[1:]


def shape_of(code: Function | ast.Module) -> Shape:
    """The body's nodes, with its own variables numbered instead of named."""
    own = {getattr(code, "name", ""), *(node.arg for node in nodes_of(ast.arg, code))}
    own |= {node.id for node in nodes_of(ast.Name, code) if isinstance(node.ctx, ast.Store)}
    numbers: dict[str, int] = {}
    shape = []
    for node in chain.from_iterable(map(ast.walk, body_without_docstring(code))):
        if isinstance(node, ast.Name) and node.id in own:
            shape.append(f"${numbers.setdefault(node.id, len(numbers))}")
        elif not isinstance(node, ast.expr_context):
            leaves = [v for _field, v in ast.iter_fields(node) if not isinstance(v, ast.AST | list)]
            shape.append(f"{type(node).__name__}{leaves}")
    return tuple(shape)


def functions_at_any_depth(code: str) -> list[Function]:
    return [node for node in ast.walk(parse_or_empty(code)) if isinstance(node, Function)]


def definitions_written_in(text: str) -> Iterator[tuple[int, str]]:
    """The text of each function, with the number of its first line. They may lie amid prose, in a
    comment or in a doctest."""
    if "def " not in text:
        return
    lines = [(n, part) for n, line in enumerate(text.split("\n"), 1) for part in line.split("\r")]
    for index, (number, line) in enumerate(lines):
        if header := _HEADER.match(line):
            block, width = [line[header.end() :]], header.end()
            for _number, below in lines[index + 1 : index + _MOST_LINES]:
                if below[:width].strip(_MARGIN) or below[width : width + 1].strip(" \t\u00a0)"):
                    break
                block.append(below[width:])
            yield number, "\n".join(block).replace("\u00a0", " ")


def functions_written_in(text: str) -> Iterator[tuple[int, Function]]:
    for number, code in definitions_written_in(text):
        if found := functions_at_any_depth(code):
            yield number, found[0]
