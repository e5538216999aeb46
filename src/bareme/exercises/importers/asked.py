"""Which parts of a correction students write."""

import ast
from collections.abc import Callable, Collection

from bareme.exercises.importers import templates
from bareme.exercises.importers.parts import Parts, touched_by
from bareme.exercises.importers.questions import ExampleQuestions, stated_points
from bareme.exercises.importers.starter import NothingToWrite, Starter
from bareme.source_text.examples.naming import names_used
from bareme.source_text.examples.nodes import FunctionOrClass, contains, methods_of, read_by
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import Function, definition_in, mentions
from bareme.source_text.top_level import reads_the_keyboard
from bareme.support.i18n import _


class Asked:
    """Works out the `answers`: the functions, classes, methods (`Stack.pop`) and variables that
    students write.

    With a starter, they are what differs from it; with markers, what is marked. Otherwise students
    write every definition but a class that only holds data and a function that only judges results,
    and they work out the variables that are tested directly.
    """

    def __init__(
        self,
        text: str,
        starter: Starter | None,
        questions: Callable[[Parts, list[str]], ExampleQuestions],
    ) -> None:
        self._starter, self.parts = starter, Parts(text)
        self.judges: list[str] = []
        if self.parts.marked and not starter:
            marked = (name for node in self.parts.marked for name in sorted(touched_by(node)))
            self.answers = self._by_method(list(dict.fromkeys(marked)))
            return
        definitions = self.parts.definitions
        written = [n for n, node in definitions.items() if not templates.only_holds_data(node)]
        written = written or list(definitions)
        first = questions(self.parts, written)
        results = self._results(first)
        self.judges = [name for name in first.judges() if not (starter and starter.defines(name))]
        self.parts = Parts(text, results, self.judges)
        if starter:
            self.answers = self._missing_from(starter, results)
            return
        # A class with no method, such as a dataclass, leaves nothing to write.
        directly = {name for e in first.idle for name in names_used(e, first.solution)}
        to_write = {n for n in directly & definitions.keys() if contains(definitions[n], Function)}
        asked = [name for name in self.parts.definitions if name in (*written, *to_write)]
        self.answers = self._by_method(asked) + results

    def _missing_from(self, starter: Starter, results: list[str]) -> list[str]:
        tree, definitions = self.parts.tree, self.parts.definitions
        if not any(map(starter.mentions, [*definitions, *results])):
            message = _("{file} names none of its functions, so it is not its starter")
            raise NothingToWrite(message.format(file=starter.path.name))
        answers = [name for node in definitions.values() for name in starter.asked_in(node, tree)]
        answers += (name for name in results if not starter.provides(name, tree))
        if not answers:
            raise starter.leaves_nothing_to_write()
        return answers

    def _by_method(self, names: list[str]) -> list[str]:
        """The names, with its methods in place of a class whose methods state their points."""
        answers = []
        for name in names:
            methods = [f"{name}.{m.name}" for m in methods_of(self.parts.definitions.get(name))]
            answers += methods if self.points(methods) else [name]
        return list(dict.fromkeys(answers))

    def points(self, names: Collection[str]) -> dict[str, float]:
        """The points that the correction or the starter states for these answers."""
        sources = [(self._starter.tree, self._starter.compiling)] if self._starter else []
        points = {}
        for tree, text in (*sources, (self.parts.tree, self.parts.text)):
            for name in names:
                if isinstance(node := definition_in(tree, name), FunctionOrClass):
                    words = [*templates.comment_above(node, text), ast.get_docstring(node) or ""]
                    if (stated := stated_points("\n".join(words))) is not None:
                        points[name] = stated
        return points

    def _results(self, questions: ExampleQuestions) -> list[str]:
        """The variables that are checked with no function in between. A list or a dictionary that
        is written out is only data."""
        checked = set().union(*(example.check.reads for example in questions.idle))
        checked -= read_by(self.parts.definitions.values())
        results = []
        for node in self.parts.tree.body:
            value = getattr(node, "value", None)
            is_table = value and templates.is_data(value) and not isinstance(value, ast.Constant)
            uses_definitions = global_names(node) & self.parts.definitions.keys()
            computes = isinstance(node, ast.Assign | ast.AnnAssign | ast.For | ast.While | ast.With)
            if computes and not is_table and not uses_definitions:
                results += sorted(touched_by(node) & checked)
        return list(dict.fromkeys(results))

    def without_examples(self, questions: ExampleQuestions) -> dict[str, bool]:
        """The answers that get a question although no example is about them, each with whether it
        may be no more than the teacher's own helper."""
        found = {}
        has_examples = bool(self._starter) or questions.has_own_examples
        in_examples = questions.used_by_examples(questions.tested)
        for name in self.answers:
            node = definition_in(self.parts.tree, name)
            if node is None or name in questions.tested:
                continue
            last = name.rpartition(".")[2]
            is_helper = last.startswith("_") or last in self._used_by_other_answers(name)
            if self._is_plainly_asked(name, node):
                found[name] = False
            elif not (name in in_examples or name == "main" or (is_helper and has_examples)):
                found[name] = is_helper or has_examples
        return found

    def _is_plainly_asked(self, name: str, node: ast.stmt) -> bool:
        """Markers, points, the starter or a dialogue in its docstring say that it is a question."""
        if self.parts.marked or self.points([name]):
            return True
        is_shown = isinstance(node, Function) and ">>>" in (ast.get_docstring(node) or "")
        if is_shown and reads_the_keyboard(node):
            return True
        if self._starter:
            return self._starter.defines(name) or self._starter.mentions(name.rpartition(".")[2])
        return "." in name

    def _used_by_other_answers(self, name: str) -> set[str]:
        """The names that the other answers use. A function with no parameter does not count, since
        it is there to try the others out."""
        used: set[str] = set()
        for other in set(self.answers) - {name}:
            node = definition_in(self.parts.tree, other)
            if isinstance(node, ast.ClassDef) or (isinstance(node, Function) and node.args.args):
                used |= mentions(node)
        return used
