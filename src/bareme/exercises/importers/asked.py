"""Which parts of a correction students write."""

import ast
from collections.abc import Callable, Collection

from bareme.exercises.importers import templates
from bareme.exercises.importers.parts import Parts, touched_by
from bareme.exercises.importers.questions import Questions, stated_points
from bareme.exercises.importers.starter import NothingToWrite, Starter
from bareme.source_text.examples.naming import names_used
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import Function, definition_in, mentions
from bareme.source_text.top_level import reads_the_keyboard
from bareme.support.i18n import _


class Asked:
    """`answers` are functions, classes, methods (`Stack.pop`) and variables.

    With a starter, they are what differs from it; with markers, what is marked. Otherwise students
    write every definition but a class that only holds data and a function that only judges
    results, and they work out the variables that are tested directly.
    """

    def __init__(
        self, text: str, starter: Starter | None, questions: Callable[[Parts, list[str]], Questions]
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
        to_write = {name for name in directly & definitions.keys() if _has_code(definitions[name])}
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
        """A class whose methods say what they are worth has a question for each."""
        answers = []
        for name in names:
            node = self.parts.definitions.get(name)
            members = node.body if isinstance(node, ast.ClassDef) else []
            methods = [
                f"{name}.{member.name}" for member in members if isinstance(member, Function)
            ]
            answers += methods if self.points(methods) else [name]
        return list(dict.fromkeys(answers))

    def points(self, names: Collection[str]) -> dict[str, float]:
        """Those that the correction or the starter states."""
        sources = [(self._starter.tree, self._starter.compiling)] if self._starter else []
        points = {}
        for tree, text in (*sources, (self.parts.tree, self.parts.text)):
            for name in names:
                if isinstance(node := definition_in(tree, name), Function | ast.ClassDef):
                    words = [*templates.comment_above(node, text), ast.get_docstring(node) or ""]
                    if (stated := stated_points("\n".join(words))) is not None:
                        points[name] = stated
        return points

    def _results(self, questions: Questions) -> list[str]:
        """The variables that are checked with no function in between. A list or a dictionary that
        is written out is only data."""
        checked = set().union(*(example.check.reads for example in questions.idle))
        checked -= set().union(*map(global_names, self.parts.definitions.values()))
        results = []
        for node in self.parts.tree.body:
            value = getattr(node, "value", None)
            is_table = value and templates.is_data(value) and not isinstance(value, ast.Constant)
            uses_definitions = global_names(node) & self.parts.definitions.keys()
            computes = isinstance(node, ast.Assign | ast.AnnAssign | ast.For | ast.While | ast.With)
            if computes and not is_table and not uses_definitions:
                results += sorted(touched_by(node) & checked)
        return list(dict.fromkeys(results))

    def without_examples(self, questions: Questions) -> dict[str, bool]:
        """The answers that get a question although no example is about them, each with whether it
        may be no more than the teacher's own helper."""
        starter, found = self._starter, {}
        has_examples = bool(starter) or questions.has_own_examples
        in_examples = questions.used_by_examples(questions.tested)
        for name in self.answers:
            node = definition_in(self.parts.tree, name)
            if node is None or name in questions.tested:
                continue
            last = name.rpartition(".")[2]
            is_named = starter.defines(name) or starter.mentions(last) if starter else "." in name
            is_helper = last.startswith("_") or any(
                last in mentions(other) for other in self._other_answers(name)
            )
            is_shown = isinstance(node, Function) and ">>>" in (ast.get_docstring(node) or "")
            if (
                is_named
                or (is_shown and reads_the_keyboard(node))
                or self.parts.marked
                or self.points([name])
            ):
                found[name] = False
            elif not (name in in_examples or name == "main" or (is_helper and has_examples)):
                found[name] = is_helper or has_examples
        return found

    def _other_answers(self, name: str) -> list[ast.stmt]:
        nodes = (definition_in(self.parts.tree, other) for other in self.answers if other != name)
        # One with no parameter is there to try the others out.
        return [
            n
            for n in nodes
            if isinstance(n, ast.ClassDef) or (isinstance(n, Function) and n.args.args)
        ]


def _has_code(definition: ast.stmt) -> bool:
    return any(isinstance(node, Function) for node in ast.walk(definition))
