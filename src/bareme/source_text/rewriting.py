"""Changing one definition of a script or a notebook, and leaving the rest as it is."""

import ast
import re
from collections.abc import Callable

from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.notebooks import Cell, read_cells
from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import definition_in, first_line, last_line, parse_or_empty
from bareme.support.decoding import decode, with_true_coding_line
from bareme.support.text import margin_of


def with_texts(name: str, data: bytes, change: Callable[[str], str]) -> bytes:
    """The file, once its text or that of each of its cells has been through `change`."""
    text = decode(data)
    if name.endswith(".ipynb"):
        cells = read_cells(text)
        changed = [cell._replace(source=change(cell.source)) for cell in cells]
        return data if changed == cells else as_notebook(changed, data)
    new = change(text)
    return data if new == text else with_true_coding_line(new.encode())


def with_more(name: str, data: bytes, text: str, kind: str = "code") -> bytes:
    """The file with a text added at its end. In a notebook, that is a new cell of this `kind`."""
    old = decode(data)
    if name.endswith(".ipynb"):
        return as_notebook([*read_cells(old), Cell(0, kind, text, {}, [])], data)
    gap = "\n\n\n" if kind == "code" else "\n\n"
    return with_true_coding_line((old.rstrip() + gap + text + "\n").lstrip("\n").encode())


def tree_with_blanks(text: str) -> ast.Module:
    """Parse what compiles of a text. A template may have blanks where Python allows none."""
    tree = parse_or_empty(text)
    return tree if tree.body else parse_or_empty(salvage(text, "template")[0])


def lines_of_definition(text: str, dotted: str) -> slice | None:
    """The indexes of a definition's lines, with the comments that are indented below it."""
    node, lines = definition_in(tree_with_blanks(text), dotted), text.split("\n")
    if node is None:
        return None
    start, end = first_line(node) - 1, last_line(node)
    for number, line in enumerate(lines[end:], end + 1):
        if line.strip():
            if len(margin_of(line)) <= len(margin_of(lines[start])):
                break
            end = number
    return slice(start, end)


def code_of(text: str, dotted: str) -> str:
    place = lines_of_definition(text, dotted)
    return "\n".join(text.split("\n")[place]) if place else ""


def with_code(text: str, dotted: str, code: str, above: str = "") -> str:
    """Put `code` in place of a definition, or add it to its class as a new method.

    What it needs is put `above` the function or the class. A text that has neither is left as it
    is.
    """
    lines, owner = text.split("\n"), lines_of_definition(text, dotted.partition(".")[0])
    if owner is None:
        return text
    if place := lines_of_definition(text, dotted):
        lines[place] = [_indented(code, margin_of(lines[place.start]))]
    else:
        margins = filter(None, map(margin_of, filter(str.strip, lines[owner])))
        lines.insert(owner.stop, "\n" + _indented(code, next(margins, "    ")))
    if above:
        start = owner.start
        while start and lines[start - 1].startswith("#"):
            start -= 1
        lines.insert(start, above + "\n\n")
    return "\n".join(lines)


def _indented(code: str, margin: str) -> str:
    return re.sub(f"(?m)^{margin_of(code)}(?=.)", margin, code)
