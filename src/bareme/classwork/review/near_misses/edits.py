"""A small edit of a student's own text, and the parts of a file that edits are made in."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Literal, NamedTuple

from bareme.classwork.review.punctuation import split_comment
from bareme.source_text.reachability import bound_by
from bareme.source_text.syntax import Function, Import, last_line, parse
from bareme.support.text import margin_of

Kind = Literal[
    "colon",
    "bracket",
    "spelling",
    "indentation",
    "comparison",
    "operator",
    "bound",
    "value",
    "name",
    "print",
    "return",
    "empty_case",
    "expression",
    "missing_line",
    "extra_line",
    "order",
]
Node = ast.expr | ast.stmt

_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^]+")
_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Subscript, ast.Attribute, ast.List, ast.ListComp)


class TextEdit(NamedTuple):
    """A change that puts `new` in place of `text[start:end]`. The lower its `cost`, the likelier
    the slip. `shown` is the (before, after) to quote, when the whole range would say less."""

    kind: Kind
    cost: float
    start: int
    end: int
    new: str
    shown: tuple[str, str] | None = None

    def apply(self, text: str) -> str:
        return text[: self.start] + self.new + text[self.end :]


@lru_cache(maxsize=4096)
def tokens(code: str) -> Counter[str]:
    """Counts the names, numbers and operators, which measure the size of a change."""
    return Counter(_TOKEN.findall(code))


class EditableFile:
    """A file that compiles, with the means to edit it around its comments and layout."""

    def __init__(self, text: str) -> None:
        self.text, self.tree, self.lines = text, parse(text), text.split("\n")
        self._starts = [0, *accumulate(len(line) + 1 for line in self.lines)]

    @cached_property
    def names(self) -> set[str]:
        """What the file defines or imports, other than the variables of its functions."""
        names = set()
        for statement in self.tree.body:
            is_definition = isinstance(statement, Function | ast.ClassDef)
            for node in ast.walk(statement):
                if isinstance(node, Function | ast.ClassDef):
                    names.add(node.name)
                elif isinstance(node, ast.alias):
                    names.add(bound_by(node))
                elif isinstance(node, ast.Name) and not is_definition:
                    names.add(node.id)
        return names

    def line_start(self, number: int) -> int:
        return self._starts[number - 1]

    def line_end(self, number: int) -> int:
        return self._starts[number] - 1

    def start(self, node: Node) -> int:
        return self._offset(node.lineno, node.col_offset)

    def end(self, node: Node) -> int:
        return self._offset(last_line(node), node.end_col_offset or 0)

    def _offset(self, number: int, column: int) -> int:
        line = self.lines[number - 1]
        if not line.isascii():  # Python counts columns in bytes
            column = len(line.encode()[:column].decode())
        return self._starts[number - 1] + column

    def of(self, node: Node) -> str:
        return self.text[self.start(node) : self.end(node)]

    def operand(self, node: ast.expr) -> str:
        """The node's text, in brackets unless an operator can follow it as it is."""
        return self.of(node) if isinstance(node, _ATOMS) else f"({self.of(node)})"

    def indent(self, node: ast.stmt) -> str:
        return margin_of(self.lines[node.lineno - 1])

    def starts_its_line(self, node: ast.stmt) -> bool:
        return node.col_offset == len(self.indent(node))

    def replace(self, kind: Kind, cost: float, node: Node, new: str) -> TextEdit:
        return TextEdit(kind, cost, self.start(node), self.end(node), new)

    def insert_before(self, kind: Kind, cost: float, node: ast.stmt, lines: str) -> TextEdit:
        at = self.line_start(node.lineno)
        return TextEdit(kind, cost, at, at, self._indented(lines, node) + "\n")

    def insert_after(self, kind: Kind, cost: float, node: ast.stmt, lines: str) -> TextEdit:
        at = self.line_end(last_line(node))
        return TextEdit(kind, cost, at, at, "\n" + self._indented(lines, node))

    def moved(self, first: int, last: int, old: str, new: str) -> str:
        """Gives the lines from `first` to `last`, with the indentation `new` in place of `old`."""
        lines = self.lines[first - 1 : last]
        return "\n".join(
            new + line[len(old) :] if line.strip() and line.startswith(old) else line
            for line in lines
        )

    @cached_property
    def _level(self) -> str:
        indents = filter(None, (margin_of(line) for line in self.lines if line.strip()))
        return min(indents, key=len, default="    ")

    def _indented(self, lines: str, like: ast.stmt) -> str:
        """Indents lines like a statement. A tab in them becomes one more level."""
        indent = self.indent(like)
        return indent + lines.replace("\t", self._level).replace("\n", "\n" + indent)


class EditScope:
    """A function, a method, or the statements of a script. `name` is `function`, `Class.method`,
    or empty for a script."""

    def __init__(self, name: str, body: list[ast.stmt], function: Function | None = None) -> None:
        self.name, self.body, self.function = name, body, function
        self.parameters = [argument.arg for argument in function.args.args] if function else []
        self.statements = [node for node in body if not is_bare_constant(node)]

    @cached_property
    def nodes(self) -> list[ast.AST]:
        """Its nodes in reading order. Docstrings are left out, and so is the inside of an f-string,
        whose positions cannot be trusted before Python 3.12."""
        found, waiting = [], list[ast.AST](reversed(self.body))
        while waiting:
            node = waiting.pop()
            if not is_bare_constant(node):
                found.append(node)
                if not isinstance(node, ast.JoinedStr):
                    waiting += reversed(list(ast.iter_child_nodes(node)))
        return found

    @cached_property
    def blocks(self) -> list[tuple[ast.AST | None, list[ast.stmt]]]:
        """Each list of statements, with the statement that it is under."""
        inner = (
            (node, block)
            for node in self.nodes
            if isinstance(node, ast.stmt | ast.ExceptHandler)
            for block in (getattr(node, "body", []), getattr(node, "orelse", []))
            if block
        )
        return [(None, self.body), *inner]

    @cached_property
    def roles(self) -> dict[str, str]:
        """What each variable is for, judging by how it first gets a value."""
        roles = {name: f"parameter {index}" for index, name in enumerate(self.parameters)}
        for node in self.nodes:
            match node:
                case ast.For(ast.Name(name), source) | ast.comprehension(ast.Name(name), source):
                    counts = isinstance(source, ast.Call) and "range(" in ast.unparse(source)
                    roles.setdefault(name, "number" if counts else "item")
                case ast.Assign([ast.Name(name)], ast.Constant(int())):
                    roles.setdefault(name, "number")
                case ast.Assign([ast.Name(name)], ast.List() | ast.Tuple() | ast.ListComp()):
                    roles.setdefault(name, "list")
                case ast.Name(name, ast.Store()) | ast.arg(name):
                    roles.setdefault(name, "any")
        return roles

    def size(self, text: EditableFile, given: set[str]) -> int:
        """Counts the tokens that the student wrote, outside the template's lines (`given`)."""
        lines = (line for s in self.statements for line in text.lines[s.lineno - 1 : last_line(s)])
        codes = (split_comment(line)[0].strip() for line in lines if line.strip() not in given)
        return sum(tokens(code).total() for code in codes)


def is_bare_constant(node: ast.AST) -> bool:
    """Is it a constant alone on its line, such as a docstring or `...`?"""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def scopes(tree: ast.Module) -> Iterator[EditScope]:
    script = []
    for node in tree.body:
        if isinstance(node, Function):
            yield EditScope(node.name, node.body, node)
        elif isinstance(node, ast.ClassDef):
            methods = (member for member in node.body if isinstance(member, Function))
            yield from (EditScope(f"{node.name}.{m.name}", m.body, m) for m in methods)
        elif not isinstance(node, Import | ast.Assert):
            script.append(node)
    if script:
        yield EditScope("", script)
