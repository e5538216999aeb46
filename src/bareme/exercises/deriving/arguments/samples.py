"""The calls that derived ones start from: the teacher's own, or else guessed ones."""

import ast
import copy
import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

from bareme.exercises.deriving.arguments.guessing import guessed_arguments
from bareme.exercises.deriving.arguments.palette import Sort, likely_sorts
from bareme.exercises.deriving.calls import Action, Arguments, Built, Call, as_script, parts_of
from bareme.exercises.deriving.probe import CallScript, Probe
from bareme.exercises.deriving.subjects import (
    Subject,
    inherited_methods_of,
    statement_of,
    words_about,
)
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Module
from bareme.model.paths import is_derived, module_name
from bareme.protocol.observation import CallObservation, Ways
from bareme.source_text.examples.steps import is_literal
from bareme.source_text.reachability import bound_names
from bareme.source_text.syntax import parse_or_empty

_MOST_SAMPLES, _LONGEST_TABLE = 40, 60
_BRANCH = re.compile(r"(?i)\w*(gauche|droite?|left|right|suivante?|next|suite)\w*|f?[gd]|sa[gd]")
_TREES = ([5, 2, 8, 1, 3, 9, 7], [4, 6, 1, 5], [3, 1], [6, 2, 4, 3, 9])
"""The labels of search trees, in the order of their insertion."""


class Samples:
    """Finds sample calls for the functions and methods of one module of the reference. They are the
    `calls` that the teacher's checks make, or else guesses."""

    def __init__(self, prepared: PreparedExercise, module: Module, calls: Sequence[Call]) -> None:
        self._prepared, self._module, self._calls = prepared, module, calls
        self.probe = Probe(prepared, module_name(module.name))
        self.actions: dict[str, list[Action]] = {}  # what changes the objects of each class
        self.errors: dict[str, str] = {}  # why a subject has no sample
        self._known: dict[str, list[Arguments]] = {}
        self._objects: dict[str, list[Built]] = {}
        self._taken = {name for node in module.tree.body for name in bound_names(node)}
        self._classes = {n.name: n for n in module.tree.body if isinstance(n, ast.ClassDef)}
        self.probe.ways = Ways(self._visible_attributes())
        for owner in self._classes.values():
            self._learn(owner)

    def of(self, subject: Subject) -> list[Arguments]:
        """Gives arguments on which the reference runs."""
        if not self._known.get(subject.name):
            self._known[subject.name] = self.given(subject) or self._guessed(subject)
        return self._known[subject.name]

    def given(self, subject: Subject) -> list[Arguments]:
        """Gives the teacher's own arguments, on which the reference runs."""
        others = self._classes.keys() - {subject.owner.name if subject.owner else ""}
        calls = (call for call in self._calls if call.name == subject.callee)
        own = (c for c in calls if not (subject.has_receiver and _maker(c) in others))
        distinct = list({as_script(call).text: call.arguments for call in own}.values())
        spread = distinct[:: len(distinct) // _MOST_SAMPLES + 1]
        return [arguments for arguments in spread if not self.observe(subject, arguments).error]

    def script(self, subject: Subject, arguments: Arguments, watched: Sequence[int]) -> CallScript:
        names = [parameter.arg for parameter in subject.parameters] + ["items"] * len(arguments)
        call = Call(subject.callee, arguments)
        return as_script(call, names, watched, subject.pattern, self._taken)

    def observe(self, subject: Subject, arguments: Arguments) -> CallObservation:
        """Runs a call on the reference, watching every argument that could change."""
        return self.probe.observe(self.script(subject, arguments, changeable(arguments)))

    def _visible_attributes(self) -> tuple[str, ...]:
        """Lists the attributes that checks may look at: those that the tests, the template or the
        statement name, and all those of a class that has no method. Students name the others as
        they like."""
        exercise = self._prepared.exercise
        tests = (text for name, text in exercise.grader_sources.items() if not is_derived(name))
        given = (module.text for module in self._prepared.template.modules.values())
        classes = self._classes.values()
        records = (c for c in classes if len(inherited_methods_of(self._module, c)) == 1)
        code = "\n".join([*tests, *given, statement_of(exercise), *map(ast.unparse, records)])
        return tuple(sorted({a or b for a, b in re.findall(r"\.(\w+)\b(?!\()|`(\w+)`", code)}))

    def _guessed(self, subject: Subject) -> list[Arguments]:
        words, known = words_about(self._prepared, subject), list(self._own_sorts())
        parameters = subject.parameters[: subject.required]
        choices = [likely_sorts(subject, parameter, words, known) for parameter in parameters]
        if subject.owner and subject.has_receiver:
            if not (receivers := self._in_use(subject.owner.name)):
                return []
            choices[:1] = [[(0, Sort(receivers))]]
        if subject.node.args.vararg:
            choices += [likely_sorts(subject, ast.arg("item"), words, known)] * 2
        observe = partial(self.observe, subject)
        found, self.errors[subject.name] = guessed_arguments(subject, choices, observe)
        return found

    def _own_sorts(self) -> Iterator[Sort]:
        """Makes sorts of the reference's objects and data, and of what the examples pass to a
        parameter of the same name."""
        for maker in self._objects:
            objects, name = self._in_use(maker), re.escape(maker.lower())
            members = "|".join(_members(self._classes[maker])) or "$^"
            names = rf"(?i){name}\w*|{name[0]}\d?|other|autre"
            yield Sort(
                objects, objects[::-1], name, names, rf"P\.({members})\b", rf"\b{name}s?\b", 0.6
            )
            lists = [objects[:2], objects[1:], objects]
            yield Sort(lists, [], rf"list\[{name}\]", rf"(?i){name}s", r"in P\b", odds=0.1)
        yield from self._data
        for function in (n for n in self._module.tree.body if isinstance(n, ast.FunctionDef)):
            calls = [call for call in self._calls if call.name == function.name]
            for rank, parameter in enumerate(function.args.args):
                if values := [call.arguments[rank] for call in calls if call.arguments[rank:]]:
                    odds = 2 if parts_of(values[0]) else 0
                    yield Sort(values, name=re.escape(parameter.arg), odds=odds)

    @cached_property
    def _data(self) -> list[Sort]:
        """Sorts made of the exercise's own tables, which are often there to be passed."""
        blocks = re.findall(r"(?s)```[^\n]*\n(.*?)```", statement_of(self._prepared.exercise))
        given = (module.repaired for module in self._prepared.template.modules.values())
        sorts = {}
        for text in (*blocks, *given, self._module.text):
            for node in parse_or_empty(text).body:
                if isinstance(node, ast.Assign) and is_literal(node.value):
                    name, value = ast.unparse(node.targets[0]), ast.literal_eval(node.value)
                    if 1 < len(parts_of(value)) < _LONGEST_TABLE:
                        sorts[name] = Sort(_excerpts(value), name=rf"(?i){re.escape(name)}", odds=2)
        return list(sorts.values())

    def _in_use(self, maker: str) -> list[Built]:
        """Makes a few objects of a class, with something put in them if there is a way to."""
        fillings = [action for action in self.actions.get(maker, ()) if action.arguments]
        objects = copy.deepcopy(self._objects.get(maker, []) * 4)[:4]
        return [
            Built(built.maker, built.arguments, [*built.history, *fillings[rank : rank + 3]])
            for rank, built in enumerate(objects)
        ]

    def _learn(self, owner: ast.ClassDef) -> None:
        """Finds out how to make the objects of a class, change them and look at them."""
        methods = inherited_methods_of(self._module, owner)
        constructor = next((method for method in methods if method.is_constructor), None)
        made = [call.arguments for call in self._calls if call.name == owner.name]
        trees = _trees(constructor) if constructor and not made else []
        if constructor and not trees:
            made = self.of(constructor)
        if not (made or constructor):
            made = [()]
        if trees or made:
            self._objects[owner.name] = trees or [Built(owner.name, each) for each in made]
        # Those that take something come first: the others may fail on an empty object.
        for method in sorted(methods, key=lambda method: method.required < 2):
            if method.has_receiver:
                self._learn_method(owner.name, method)
        changing = {action.name for action in self.actions.get(owner.name, ())}
        rows = (row for method in methods for row in self._known.get(method.name, ()))
        for built in (value for row in rows for value in row if isinstance(value, Built)):
            if built.maker == owner.name:  # what a test only looked at is no part of its making
                built.history = [
                    a for a in built.history if a.name in changing or a.name.endswith("=")
                ]

    def _learn_method(self, maker: str, method: Subject) -> None:
        seen = [(arguments, self.observe(method, arguments)) for arguments in self.of(method)]
        changing = [arguments for arguments, o in seen if set(o.changed) & set(list(o.after)[:1])]
        if not method.pattern:
            actions = (Action(method.node.name, arguments[1:]) for arguments in changing)
            self.actions.setdefault(maker, []).extend(actions)
        is_telling = any(not (o.gives_none or o.uses_chance) for _arguments, o in seen)
        if is_telling and method.required == 1 and method.node.name not in ("__str__", "__repr__"):
            pattern, ways = method.pattern or f"{{}}.{method.node.name}()", self.probe.ways
            if changing:
                self.probe.ways = ways._replace(drains=(*ways.drains, pattern))
            else:
                self.probe.ways = ways._replace(readers=(*ways.readers, pattern))


def _excerpts(table: Any) -> list[Any]:
    """Gives a table, and a part of it that may get another answer."""
    if isinstance(table, list) and not isinstance(table[0], list):
        return [table, table[len(table) // 2 :]]
    return [table]


def changeable(arguments: Arguments) -> list[int]:
    kinds = (list, dict, set, Built)
    return [rank for rank, argument in enumerate(arguments) if isinstance(argument, kinds)]


def _maker(call: Call) -> str:
    return str(getattr(call.arguments[0], "maker", "")) if call.arguments else ""


def _members(owner: ast.ClassDef) -> list[str]:
    stored = (n for n in ast.walk(owner) if isinstance(n, ast.Attribute))
    attributes = (node.attr for node in stored if isinstance(node.ctx, ast.Store))
    return sorted({*attributes, *(name for node in owner.body for name in bound_names(node))})


def _trees(constructor: Subject) -> list[Built]:
    """Builds sample trees or linked lists, if the class's objects have branches."""
    assert constructor.owner
    maker, names = constructor.owner.name, [parameter.arg for parameter in constructor.parameters]
    branches = [name for name in names if _BRANCH.fullmatch(name)]
    stores = (n for n in constructor.node.body if isinstance(n, ast.Assign))
    empty = (getattr(n.targets[0], "attr", "") for n in stores if ast.unparse(n.value) == "None")
    attributes = list(filter(_BRANCH.fullmatch, empty))
    if len(names) - len(branches) != 1 or not (branches or attributes):
        return []

    def tree(labels: list[int]) -> Built | None:
        if not labels:
            return None
        root, *rest = labels
        sides = [[n for n in rest if n < root], [n for n in rest if n > root]]
        is_binary = len(branches or attributes) > 1
        below = map(tree, sides if is_binary else [rest])
        children = dict(zip(branches or attributes, below, strict=False))
        arguments = tuple(children.get(name) if name in branches else root for name in names)
        later = [Action(f"{name}=", (child,)) for name, child in children.items() if child]
        return Built(maker, arguments, [] if branches else later)

    return [built for built in map(tree, map(list, _TREES)) if built]
