"""What students were given. How the correction differs from it says what they are asked."""

import ast
import re
from collections.abc import Iterable
from pathlib import Path

from bareme.course.names import module_for
from bareme.exercises.importers import templates
from bareme.exercises.importers.documents import TeacherDocument, read_document
from bareme.exercises.importers.sketch import Sketch, Unusable
from bareme.source_text.examples.doctests import PROMPT
from bareme.source_text.examples.nodes import FunctionOrClass, bound_in, methods_of, read_by
from bareme.source_text.examples.solution import BUILTINS
from bareme.source_text.examples.steps import is_import
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.python_text import string_literals
from bareme.source_text.reachability import bound_names, by_name, global_names, reach_by_name
from bareme.source_text.salvage import salvage
from bareme.source_text.stubs import fingerprint, has_a_blank
from bareme.source_text.syntax import Function, definition_in, parse, parse_or_empty
from bareme.support.i18n import _

_TRIPLE_QUOTES = ('"""', "'''")


class NothingToWrite(Unusable):
    """The starter is not one, or not this correction's."""


class Starter:
    """What students were given. `compiling` is its code without the parts that have blanks where
    Python allows none."""

    def __init__(self, document: TeacherDocument, path: Path) -> None:
        self.document, self.path = document, path
        self.compiling, _broken = salvage(document.code, path.name)
        self.tree = parse(self.compiling)

    @classmethod
    def at(cls, path: Path) -> "Starter":
        return cls(read_document(path, is_for_students=True), path)

    @property
    def sessions(self) -> list[str]:
        """Its `>>>` examples, also in the docstring of a function that does not compile."""
        tokens = (found[0] for found in string_literals(self.document.code))
        quoted = (t[3:].removesuffix(t[:3]) for t in tokens if t.startswith(_TRIPLE_QUOTES))
        return [*filter(PROMPT.search, quoted), *self.document.sessions]

    def defines(self, dotted: str) -> bool:
        return definition_in(self.tree, dotted) is not None

    def mentions(self, name: str) -> bool:
        text = f"{self.document.code}\n{self.document.prose}"
        return bool(re.search(rf"\b{re.escape(name)}\b", text))

    def provides(self, name: str, correction: ast.Module) -> bool:
        """Whether it has the correction's code for this name, comments and type hints aside."""

        def makers(tree: ast.Module) -> object:
            found = definition_in(tree, name)
            return fingerprint(
                _without_annotations(found) if found else by_name(tree.body).get(name)
            )

        return makers(self.tree) == makers(correction)

    def asked_in(self, node: FunctionOrClass, correction: ast.Module) -> list[str]:
        """The definition's name, or each method that differs if students were given the class."""
        if self.provides(node.name, correction):
            return []
        if isinstance(node, ast.ClassDef) and self.defines(node.name):
            methods = dict.fromkeys(f"{node.name}.{method.name}" for method in methods_of(node))
            return [name for name in methods if not self.provides(name, correction)] or [node.name]
        return [node.name]

    def completed(self, correction: str) -> str:
        """The correction, with the given data and classes that it uses and leaves out."""
        tree = parse_or_empty(correction)
        own = BUILTINS | bound_in(tree.body)
        given = {n: nodes for n, nodes in by_name(self.tree.body).items() if n not in own}
        examples = (word for text in self.sessions for word in re.findall(r"(\w+)\(", text))
        wanted = sorted({*global_names(tree), *examples})
        starts = [node for name in wanted for node in given.get(name, ())]
        needed = reach_by_name(starts, given, global_names)
        kept = [node for node in self.tree.body if node in needed and not has_a_blank(node)]
        return templates.excerpt(self.compiling, kept) + "\n\n" + correction if kept else correction

    def trying_out(self, correction: ast.Module) -> list[ast.stmt]:
        """Its own asserts and trials, with their data."""
        names = bound_in(correction.body)

        def is_kept(node: ast.stmt) -> bool:
            if is_import(node) or isinstance(node, ast.Assign):
                return True
            if isinstance(node, FunctionOrClass) and not node.name.startswith("test"):
                return False
            return names.isdisjoint(bound_names(node))

        return [node for node in self.tree.body if is_kept(node) and not has_a_blank(node)]

    def leaves_nothing_to_write(self) -> NothingToWrite:
        message = _("it has the same code as {file}, which leaves nothing for students to write")
        return NothingToWrite(message.format(file=self.path.name))

    def become_template_of(self, sketch: Sketch, script: str = "") -> None:
        """Hands it out as it is, so that an answer which was left as given is seen to be. Unless it
        is a notebook, the `script` is its text."""
        (file,) = sketch.definition.files
        if cells := self.document.cells:
            sketch.template[file] = as_notebook(cells, self.path.read_bytes())
        else:
            sketch.template[file] = script.encode()
        sketch.has_starter, sketch.starter_file = True, self.path
        sketch.used.add(self.path)
        message = _("The template of {name} comes from {file}.")
        sketch.guesses.insert(0, message.format(name=file, file=self.path.name))

    def template(self, stubs: Iterable[str] = ()) -> str:
        """Its code as a file. A page's blocks are only a part of one, which the `stubs`
        complete."""
        if self.path.suffix.lower() != ".md":
            return self.document.code
        tree, code = self.tree, self.document.code
        used = read_by(node for node in tree.body if isinstance(node, FunctionOrClass))
        others = (n for n in tree.body if not (isinstance(n, FunctionOrClass) or is_import(n)))
        trials = [node for node in others if used.isdisjoint(bound_names(node))]
        return "\n\n\n".join(filter(None, [templates.without(code, trials).strip(), *stubs])) + "\n"


def file_to_hand_in(id: str, correction: TeacherDocument, starter: Starter | None) -> str:
    """Students hand in a notebook if they get one, and otherwise a script."""
    handed_out = starter.document if starter else correction
    return module_for(id) + (".ipynb" if handed_out.cells else ".py")


def _without_annotations(definition: ast.stmt) -> ast.stmt:
    copy = parse(ast.unparse(definition)).body[0]
    for node in ast.walk(copy):
        if isinstance(node, ast.arg):
            node.annotation = None
        elif isinstance(node, Function):
            node.returns = None
    return copy
