"""From a script of examples to questions, each with its test file."""

import ast
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bareme.exercises.deriving.probe import CallScript
from bareme.exercises.deriving.writing import LOOKUP_SHARE
from bareme.exercises.importers.leniency import lenient
from bareme.exercises.importers.sketch import Rewritten, Sketch, Unusable, free_id
from bareme.model.definition import CheckSpec, QuestionSpec
from bareme.source_text.examples.drawings import on_a_blank_sheet, turtles_in
from bareme.source_text.examples.naming import names_used, subject_of, title_of
from bareme.source_text.examples.nodes import contains
from bareme.source_text.examples.selection import Example, select
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step
from bareme.source_text.examples.writing import Writer
from bareme.source_text.syntax import Function, called_name, definition_in, mentions
from bareme.support.i18n import _, ngettext

STATED_POINTS = re.compile(r"(?i)[(\[] *(\d{1,3}(?:[.,]\d+)?) *(?:points?|pts?) *[)\]]")

_MOST_TRIALS = 10
_WEIGHT_OF_A_LOOP = 5  # in single examples


class ExampleQuestions:
    """A question for each of the `answers` that some example is about.

    `examples` lists each question's, in an order where a question follows those that it uses.
    `idle` are the examples that test no answer. Trials only count for an answer that has no other.
    """

    def __init__(
        self,
        module: str,
        modules: dict[str, ast.Module],
        steps: Sequence[Step],
        answers: Sequence[str],
    ) -> None:
        self.module = module
        self.solution = Solution(modules, [node for step in steps for node in step.tree.body])
        self.script = select(steps, self.solution)
        self.answers = list(answers)
        self.idle: list[Example] = []
        self.examples: dict[str, list[Example]] = {}
        turtles = turtles_in([*modules.values(), *(step.tree for step in steps)])
        examples = _without_repeats(
            on_a_blank_sheet(example, self.solution, turtles) for example in self.script.examples
        )
        preference = self._by_preference(examples)
        for example in sorted(examples, key=_precedence):
            subject = self._subject_of(example, preference)
            others = self.examples.get(subject, [])
            has_room = len(others) < _MOST_TRIALS and all(e.check.is_trial for e in others)
            if subject and (has_room or not example.check.is_trial):
                self.examples[subject] = [*others, example]
            elif not example.check.is_trial:
                self.idle.append(example)
        self.examples = {name: self.examples[name] for name in self._ordered(self.examples)}
        self._name_examples()
        self.tested = set(self.examples)
        self.has_own_examples = any(not e.check.is_trial for e in examples)

    def _subject_of(self, example: Example, preference: list[str]) -> str:
        """The answer that the example tests. In a class whose methods are answers, it is the last
        of them that the example uses."""
        tops = list(dict.fromkeys(name.partition(".")[0] for name in preference))
        subject = subject_of(example, self.solution, tops)
        methods = [name for name in preference if name.startswith(f"{subject}.")]
        if not methods:
            return subject
        direct = (_methods_called(step.tree) for step in reversed(example.steps))
        behind = (
            mentions(part) for step in example.steps for part in self.solution.reached(step.tree)
        )
        for used in (*direct, *behind, {"__init__"}):
            if found := [name for name in methods if name.partition(".")[2] in used]:
                return found[-1]
        return ""

    def used_by_examples(self, names: Iterable[str]) -> set[str]:
        examples = (example for name in names for example in self.examples.get(name, ()))
        return {name for example in examples for name in names_used(example, self.solution)}

    def judges(self) -> list[str]:
        """The answers that only ever judge another's result, as in `assert is_sorted(sort(items))`.
        They belong to the tests, since a student's own version could always say yes."""
        judging, others = set(), set()
        for example in (e for e in self.script.examples if not e.check.is_trial):
            used = set(names_used(example, self.solution)).intersection(self.answers)
            tests = (n.test for n in ast.walk(example.check.tree) if isinstance(n, ast.Assert))
            verdicts = {called_name(test) for test in tests if isinstance(test, ast.Call)}
            found = verdicts & used if used - verdicts else set()
            judging |= found
            others |= used - found
        called = (self.solution.behind(ast.Name(name)) for name in others)
        judging = judging.difference(others, *called)
        return [name for name in self.solution.definitions if name in judging]

    def rewrite(self, rewritten: Rewritten) -> None:
        """Replaces or leaves out some checks. An answer that loses all its examples is still
        `tested`, since the teacher asked for it."""
        for name, examples in self.examples.items():
            for example in examples:
                if text := rewritten.get(example.name):
                    example.check = Step(text, is_check=True, hidden=example.check.hidden)
            self.examples[name] = [e for e in examples if rewritten.get(e.name) != ""]

    def add_to(
        self,
        sketch: Sketch,
        points: Mapping[str, float],
        without_examples: Mapping[str, bool] = {},
        in_any_order: Collection[str] = (),
    ) -> None:
        """Gives the sketch its questions and tests. `without_examples` are more answers to ask for,
        each with whether that is a guess."""
        names = self._ordered({*self.tested, *without_examples})
        self.examples = {name: self.examples.get(name, []) for name in names}
        if not self.examples:
            raise Unusable(self._why_none())
        ids: dict[str, str] = {}
        for name, examples in self.examples.items():
            ids[name] = free_id(_as_identifier(name), ids.values())
            question = QuestionSpec(
                title=name if "." in name else "",
                points=points.get(name),
                defines=[f"{self.module}.{n}" for n in self._defined_for(name)],
                builds_on=[ids[other] for other in self._builds_on(name)],
                draft=without_examples.get(name) or None,
            )
            sketch.add_question(ids[name], question)
            sketch.trials |= {e.name: self._script(e) for e in examples if e.check.is_trial}
            if checks := [example for example in examples if not example.check.is_trial]:
                self._add_tests(sketch, ids[name], checks, name in in_any_order)
            else:
                sketch.without_examples.append(ids[name])
        sketch.guesses += self._guesses()

    def _add_tests(self, sketch: Sketch, id: str, examples: list[Example], any_order: bool) -> None:
        written = [
            replace(e, check=lenient(e.check, e.set_up, self.solution, any_order)) for e in examples
        ]
        writer = Writer(self.script, self.solution, shares_globals=True)
        sketch.grader[f"test_{id}.py"] = writer.test_file(written).encode()
        sketch.examples |= {example.name: _quoted(example) for example in examples}
        for name, weight in _weights_of_the_hidden(examples).items():
            stated = None if weight == 1 else weight
            sketch.definition.checks[name] = CheckSpec(hidden=True, weight=stated)

    def _script(self, trial: Example) -> CallScript:
        reads = set().union(*(step.reads for step in trial.steps))
        imports = [step for step in self.script.imports if step.binds & reads]
        return CallScript(tuple(step.text for step in (*imports, *trial.set_up)), trial.check.text)

    def _uses(self, name: str) -> set[str]:
        """What the answer's code calls, and what its examples do. A method may need any of those
        that come before it."""
        owner, _dot, method = name.rpartition(".")
        names = self.solution.globals_read(ast.Name(method)) | self.used_by_examples([name])
        ranked = sorted(self.answers, key=self._rank_in_its_class)
        earlier = ranked[: ranked.index(name)] if owner else ranked
        methods = {other for other in earlier if other.partition(".")[0] in {owner, *names}}
        return (names | methods) - {name}

    def _rank_in_its_class(self, name: str) -> int:
        """Where a method comes in its object's life: that is made, then filled, and only then
        emptied or looked at."""
        method = definition_in(self.solution.modules[self.module], name)
        if not ("." in name and isinstance(method, Function)) or method.name == "__init__":
            return 0
        return 1 if method.args.args[1:] and self.solution.may_change(method) else 2

    def _ordered(self, names: Collection[str]) -> list[str]:
        """The names as in the source, but each after those that it uses, as far as that can be."""
        waiting = [name for name in self.answers if name in names]
        uses = {name: self._uses(name) for name in waiting}
        ordered = []
        while waiting:
            ready = next((name for name in waiting if uses[name].isdisjoint(waiting)), waiting[0])
            waiting.remove(ready)
            ordered.append(ready)
        return ordered

    def _by_preference(self, examples: Iterable[Example]) -> list[str]:
        """The answers, with last those that an example is most likely about. `size(insert(tree,
        3))` is about `insert` if other examples test `size` alone."""
        used = (set(names_used(e, self.solution)).intersection(self.answers) for e in examples)
        alone = set().union(*(names for names in used if len(names) == 1))
        return sorted(self._ordered(self.answers), key=lambda name: name not in alone)

    def _builds_on(self, name: str) -> list[str]:
        names, uses = list(self.examples), self._uses(name)
        earlier = names[: names.index(name)]
        return [other for other in earlier if other in uses and other in self.solution.definitions]

    def _tested_with(self, name: str) -> list[str]:
        """The answers that have no question, and that this one's examples call."""
        used = self.used_by_examples([name]) - self.examples.keys()
        return [n for n in self.answers if n in used and n in self.solution.definitions]

    def _defined_for(self, name: str) -> list[str]:
        is_defined = name.partition(".")[0] in self.solution.definitions
        return [name, *self._tested_with(name)] if is_defined else []

    def _name_examples(self) -> None:
        taken: set[str] = set()
        for name, examples in self.examples.items():
            for rank, example in enumerate(examples, 1):
                example.name = example.check.test_name or f"test_{_as_identifier(name)}_{rank}"
                while example.name in taken:
                    example.name += "_"
                taken.add(example.name)
                example.title = title_of(example, self.solution)
            # Students see the title of a hidden check.
            for rank, example in enumerate((e for e in examples if e.check.hidden), 1):
                example.title = _("Hidden example {number}").format(number=rank)

    def _guesses(self) -> Iterator[str]:
        for name in self.examples:
            if partners := self._tested_with(name):
                message = _("{names}: tested only together with {name}, so in the same question.")
                yield message.format(names=", ".join(partners), name=name)
        if self.idle:
            message = ngettext(
                "{count} example tests nothing that students write, and is left out: {example}",
                "{count} examples test nothing that students write, and are left out: {example}…",
                len(self.idle),
            )
            yield message.format(count=len(self.idle), example=_quoted(self.idle[0]))

    def _why_none(self) -> str:
        if self.idle:
            message = _("no example tests what its solution defines ({names}): {example}")
            names = ", ".join(self.answers) or "∅"
            return message.format(names=names, example=_quoted(self.idle[-1]))
        return _(
            "it defines no function or class for students to write. Put the solution in one, or "
            "add an assert on the variable that holds the result"
        )


def stated_points(text: str) -> float | None:
    """The points that a text states, as in `(2 points)` or `[1,5 pt]`."""
    found = STATED_POINTS.search(text)
    return float(found[1].replace(",", ".")) if found else None


def _without_repeats(examples: Iterable[Example]) -> list[Example]:
    """Each example once. Hidden tests often repeat public ones, and asserts those of a
    docstring."""
    distinct: dict[tuple[str, ...], Example] = {}
    for example in sorted(examples, key=lambda example: example.check.hidden):
        distinct.setdefault(tuple(ast.dump(step.tree) for step in example.steps), example)
    return list(distinct.values())


def _as_identifier(name: str) -> str:
    """The name with no dot, such as `Stack_len` for `Stack.__len__`."""
    owner, _dot, method = name.rpartition(".")
    return f"{owner}_{method.strip('_')}" if owner else name


def _precedence(example: Example) -> tuple[bool, ...]:
    return example.check.is_trial, example.check.hidden, not example.check.owner


def _methods_called(code: ast.AST) -> set[str]:
    """The names that the code uses, with the methods that its operators and built-ins call."""
    names = mentions(code)
    operators = {type(node).__name__ for node in ast.walk(code)}
    special = {
        "__str__": {"str", "print"},
        "__repr__": {"repr", "shown"},
        "__len__": {"len"},
        "__add__": {"Add"},
        "__sub__": {"Sub"},
        "__mul__": {"Mult"},
        "__lt__": {"Lt"},
        "__contains__": {"In", "NotIn"},
    }
    return names | {method for method, signs in special.items() if signs & (names | operators)}


def _weights_of_the_hidden(examples: Sequence[Example]) -> dict[str, float]:
    """Weights with which the hidden examples together outweigh the visible ones, since a student
    can answer those from a table."""
    units = {
        example.name: _WEIGHT_OF_A_LOOP if contains(example.check.tree, ast.For | ast.While) else 1
        for example in examples
        if example.check.hidden
    }
    needed = (len(examples) - len(units)) * (1 / LOOKUP_SHARE - 1)
    unit = max(math.ceil(10 * needed / (sum(units.values()) or 1)) / 10, 1)
    return {name: round(count * unit, 1) for name, count in units.items()}


def _quoted(example: Example) -> str:
    check = example.check
    return check.test_name or (check.title or check.text).partition("\n")[0][:100]
