"""What students were given. How the correction differs from it says what they are asked."""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from bareme.exercises.importers import templates
from bareme.exercises.importers.documents import Document, read_document
from bareme.exercises.importers.sketch import Unusable
from bareme.source_text.examples.doctests import PROMPT
from bareme.source_text.examples.solution import BUILTINS, Definition
from bareme.source_text.examples.steps import is_import
from bareme.source_text.reachability import bound_names, by_name, global_names, reach_by_name
from bareme.source_text.salvage import salvage
from bareme.source_text.stubs import fingerprint
from bareme.source_text.syntax import Function, definition_in, parse, parse_or_empty

_QUOTED = re.compile(r'(?s)"""(.*?)"""' + r"|'''(.*?)'''")


class NothingToWrite(Unusable):
    """The starter is not one, or not this correction's."""


class Starter:
    """`compiling` is its code without the parts that have blanks where Python allows none."""

    def __init__(self, document: Document, path: Path) -> None:
        self.document, self.path = document, path
        self.compiling, _broken = salvage(document.code, path.name)
        self.tree = parse(self.compiling)

    @classmethod
    def at(cls, path: Path) -> "Starter":
        return cls(read_document(path, is_for_students=True), path)

    @property
    def is_a_page(self) -> bool:
        return self.path.suffix.lower() == ".md"

    @property
    def sessions(self) -> list[str]:
        """Its `>>>` examples, also in the docstring of a function that does not compile."""
        quoted = (a or b for a, b in _QUOTED.findall(self.document.code))
        return [*filter(PROMPT.search, quoted), *self.document.sessions]

    def defines(self, dotted: str) -> bool:
        return definition_in(self.tree, dotted) is not None

    def mentions(self, name: str) -> bool:
        text = f"{self.document.code}\n{self.document.prose}"
        return bool(re.search(rf"\b{re.escape(name)}\b", text))

    def provides(self, name: str, correction: ast.Module) -> bool:
        """It has the same code as the correction for this name, comments and type hints aside."""

        def makers(tree: ast.Module) -> object:
            found = definition_in(tree, name)
            return fingerprint(_bare(found) if found else by_name(tree.body).get(name))

        return makers(self.tree) == makers(correction)

    def asked_in(self, node: Definition, correction: ast.Module) -> list[str]:
        """The definition's name, or each method that differs if students were given the class."""
        if self.provides(node.name, correction):
            return []
        if isinstance(node, ast.ClassDef) and self.defines(node.name):
            methods = dict.fromkeys(
                f"{node.name}.{m.name}" for m in node.body if isinstance(m, Function)
            )
            return [name for name in methods if not self.provides(name, correction)] or [node.name]
        return [node.name]

    def completed(self, correction: str) -> str:
        """A correction often leaves out the data and the classes that were given."""
        tree = parse_or_empty(correction)
        own = set(BUILTINS).union(*map(bound_names, tree.body))
        given = {n: nodes for n, nodes in by_name(self.tree.body).items() if n not in own}
        examples = (word for text in self.sessions for word in re.findall(r"(\w+)\(", text))
        wanted = sorted({*global_names(tree), *examples})
        starts = [node for name in wanted for node in given.get(name, ())]
        needed = reach_by_name(starts, given, global_names)
        kept = [node for node in self.tree.body if node in needed and not _has_a_blank(node)]
        return templates.excerpt(self.compiling, kept) + "\n\n" + correction if kept else correction

    def trying_out(self, correction: ast.Module) -> list[ast.stmt]:
        """Its own asserts and trials, with their data."""
        names = set().union(*map(bound_names, correction.body))
        return [
            node
            for node in self.tree.body
            if not _has_a_blank(node)
            if is_import(node) or not isinstance(node, Definition) or node.name.startswith("test")
            if is_import(node)
            or isinstance(node, ast.Assign)
            or names.isdisjoint(bound_names(node))
        ]

    def template(self, stubs: Iterator[str]) -> str:
        """A page's blocks are only a part of a file: the `stubs` complete them."""
        if not self.is_a_page:
            return self.document.code
        tree, code = self.tree, self.document.code
        used = set().union(*(global_names(n) for n in tree.body if isinstance(n, Definition)))
        trials = [
            node
            for node in tree.body
            if not (
                isinstance(node, Definition) or is_import(node) or used & set(bound_names(node))
            )
        ]
        return "\n\n\n".join(filter(None, [templates.without(code, trials).strip(), *stubs])) + "\n"


def _has_a_blank(node: ast.stmt) -> bool:
    has_dots = any(getattr(part, "value", None) is Ellipsis for part in ast.walk(node))
    return has_dots or "__set_aside__" in global_names(node)


def _bare(definition: ast.stmt) -> ast.stmt:
    """A copy with no annotation."""
    copy = parse(ast.unparse(definition)).body[0]
    for node in ast.walk(copy):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, Function):
            node.returns = None
    return copy
