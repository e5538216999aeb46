"""The functions and methods that a question is about, and what the exercise says of each."""

import ast
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from bareme.exercises.deriving.calls import SPECIAL_METHODS
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Module
from bareme.model.exercise import Exercise
from bareme.source_text.reachability import by_name, names_in, reach_by_name
from bareme.source_text.stubs import fingerprint, functions_in
from bareme.source_text.syntax import first_line, is_docstring, last_line, mentions, parse_or_empty
from bareme.support.decoding import decode
from bareme.support.text import margin_of


class Constants(NamedTuple):
    """What a subject's code spells out, which suggests values for one of its parameters."""

    numbers: Sequence[float] = ()
    texts: Sequence[str] = ()
    bounds: Sequence[float] = ()  # what the parameter is compared with
    is_signed: bool = False  # whether the code looks at its sign


@dataclass(frozen=True, eq=False)
class Subject:
    """A function of the reference, or a method of the class `owner`."""

    module: Module
    node: ast.FunctionDef
    owner: ast.ClassDef | None = None

    @property
    def name(self) -> str:
        return f"{self.owner.name}.{self.node.name}" if self.owner else self.node.name

    @property
    def is_constructor(self) -> bool:
        return bool(self.owner) and self.node.name == "__init__"

    @property
    def has_receiver(self) -> bool:
        is_static = not self._decorators.isdisjoint(("staticmethod", "classmethod"))
        return bool(self.owner) and not (self.is_constructor or is_static)

    @property
    def callee(self) -> str:
        """Its name in a `Call`."""
        if self.owner and self.is_constructor:
            return self.owner.name
        return f".{self.node.name}" if self.has_receiver else self.name

    @property
    def pattern(self) -> str:
        """How a method that is not called by its name is written, such as `len({})`. Else empty."""
        if "property" in self._decorators:
            return "{}." + self.node.name
        return SPECIAL_METHODS.get(self.node.name, "") if self.owner else ""

    @property
    def parameters(self) -> list[ast.arg]:
        """One for each argument of a `Call`."""
        every = [*self.node.args.posonlyargs, *self.node.args.args]
        return every[1:] if self.is_constructor or "classmethod" in self._decorators else every

    @property
    def required(self) -> int:
        return len(self.parameters) - len(self.node.args.defaults)

    @property
    def _decorators(self) -> set[str]:
        return set(map(ast.unparse, self.node.decorator_list))

    @cached_property
    def code(self) -> list[ast.stmt]:
        """Its own definition, and the definitions and data that it uses."""
        named = by_name(self.module.tree.body)
        for node in self.module.tree.body:
            if isinstance(node, ast.ClassDef):
                named[node.name] = [m for m in node.body if getattr(m, "name", "") == "__init__"]
                for name, members in by_name(node.body).items():
                    named.setdefault(name, []).extend(members)
        return reach_by_name([self.node], named, names_in)

    @cached_property
    def constants(self) -> Constants:
        values: list[Any] = [node.value for part in self.code for node in _constants_in(part)]
        numbers = sorted({n for n in values if type(n) in (int, float) and 2 < n < 1e9})
        return Constants(numbers, sorted({text for text in values if type(text) is str and text}))

    def constants_for(self, rank: int) -> Constants:
        """Adds to the constants what the code says of the parameter of that rank."""
        name = self.parameters[rank].arg if rank < len(self.parameters) else ""
        comparisons = (n for n in ast.walk(self.node) if isinstance(n, ast.Compare))
        sides = [[n.left, *n.comparators] for n in comparisons]
        beside = (side for both in sides if name in map(ast.unparse, both) for side in both)
        values = (getattr(side, "value", None) for side in beside)
        bounds = [value for value in values if isinstance(value, int | float)]
        sign = rf"abs\({name}\)|\b{name} < 0|\b0 > {name}\b|(return|=) -{name}\b"
        is_signed = bool(name and re.search(sign, ast.unparse(self.node)))
        return self.constants._replace(bounds=bounds, is_signed=is_signed)


def _constants_in(code: ast.AST) -> Iterator[ast.Constant]:
    """Yields the constants in code, without docstrings and error messages."""
    for child in ast.iter_child_nodes(code):
        if isinstance(child, ast.Constant):
            yield child
        elif not (is_docstring(child) or isinstance(child, ast.Raise | ast.Assert)):
            yield from _constants_in(child)


def methods_of(module: Module, owner: ast.ClassDef) -> list[Subject]:
    """Lists the methods of a class that a test may call."""
    methods = {m.name: m for m in reversed(owner.body) if isinstance(m, ast.FunctionDef)}
    return [
        Subject(module, method, owner)
        for name, method in reversed(methods.items())
        if not name.startswith("_") or name in ("__init__", *SPECIAL_METHODS)
    ]


def inherited_methods_of(module: Module, owner: ast.ClassDef) -> list[Subject]:
    """Lists a class's methods with its parents' in the module, and a dataclass's constructor."""
    methods: dict[str, ast.FunctionDef] = {}
    earlier = module.tree.body[: module.tree.body.index(owner)]
    for parent in (node for node in earlier if isinstance(node, ast.ClassDef)):
        if parent.name in map(ast.unparse, owner.bases):
            methods |= {m.node.name: m.node for m in inherited_methods_of(module, parent)}
    if "dataclass" in "".join(map(ast.unparse, owner.decorator_list)):
        fields = (ast.unparse(node) for node in owner.body if isinstance(node, ast.AnnAssign))
        made = parse_or_empty(f"def __init__(self, {', '.join(fields)}): pass").body
        methods |= {node.name: node for node in made if isinstance(node, ast.FunctionDef)}
    methods |= {method.node.name: method.node for method in methods_of(module, owner)}
    return [Subject(module, node, owner) for node in methods.values()]


def subjects_of(
    prepared: PreparedExercise, question: str, called: Collection[str]
) -> list[Subject]:
    """Finds what a question is about: what it `defines`, or else what its tests call. Code that
    students are given is left out."""
    exercise, spec = prepared.exercise, prepared.exercise.questions[question]
    asked = [exercise.split_defined(path) for path in spec.defines]
    is_the_whole = len(exercise.questions) == 1 and not prepared.checks_of(question)

    def is_asked(subject: Subject) -> bool:
        given = prepared.template.modules.get(subject.module.name)
        if given and fingerprint(given.find(subject.name)) == fingerprint(subject.node):
            return False
        names = (subject.name, subject.name.partition(".")[0])
        if asked:
            return any((subject.module.name, name) in asked for name in names)
        return subject.callee in called or question in names or is_the_whole

    modules = (prepared.reference.modules.get(file) for file in exercise.files_of(spec))
    return [s for module in modules if module for s in _callables(module) if is_asked(s)]


def definitions_of(module: Module) -> dict[str, ast.FunctionDef | ast.ClassDef]:
    return {n.name: n for n in module.tree.body if isinstance(n, ast.FunctionDef | ast.ClassDef)}


def _callables(module: Module) -> Iterator[Subject]:
    for node in definitions_of(module).values():
        if isinstance(node, ast.ClassDef):
            yield from methods_of(module, node)
        else:
            yield Subject(module, node)


def statement_of(exercise: Exercise) -> str:
    names = (name for name in exercise.grader if re.fullmatch(r"(?i)statement[^/]*\.md", name))
    return "\n\n".join(decode(exercise.grader[name]) for name in names)


def tests_about(exercise: Exercise, question: str, files: Iterable[str]) -> str:
    """Joins test files, with a `pass` in place of each test that only names what other questions
    define. What such a test allows, a wide margin for instance, is not meant for this one."""

    def names_of(*questions: str) -> set[str]:
        paths = (path for id in questions for path in exercise.questions[id].defines)
        return {name for path in paths for name in exercise.split_defined(path)[1].split(".")}

    own, every = names_of(question), names_of(*exercise.questions)
    text = "\n".join(exercise.grader_sources[file] for file in files)
    lines = text.split("\n")
    for test in reversed(list(functions_in(parse_or_empty(text).body))):
        if test.name.startswith("test") and (named := mentions(test) & every) and not named & own:
            start = first_line(test) - 1
            lines[start : last_line(test)] = [margin_of(lines[start]) + "pass"]
    return "\n".join(lines)


def words_about(prepared: PreparedExercise, subject: Subject) -> str:
    """Gathers a subject's docstrings, and what the statement says of it."""
    given = prepared.template.modules.get(subject.module.name)
    nodes = [subject.node, subject.owner, given.find(subject.name) if given else None]
    docstrings = [
        ast.get_docstring(n) for n in nodes if isinstance(n, ast.FunctionDef | ast.ClassDef)
    ]
    others = [s.node.name for s in _callables(subject.module) if not s.is_constructor]
    statement = passage_about(statement_of(prepared.exercise), subject.node.name, others)
    return "\n\n".join(dict.fromkeys(filter(None, [*docstrings, statement])))


def passage_about(statement: str, name: str, names: Collection[str]) -> str:
    """Keeps the paragraphs of a statement that are about one function.

    A paragraph is about the first of the `names` that it writes as code, or else about the same
    function as the paragraph before. Those that come before any is named are about all.
    """
    pattern = re.compile(r"`(?:#!py )?(\w+)[`(]|\b(\w+)\(|(?:fonction|function|method)e? (\w+)")
    kept, topic = [], name
    for paragraph in re.split(r"\n\s*\n", statement):
        written = (next(filter(None, found.groups())) for found in pattern.finditer(paragraph))
        topic = next((word for word in written if word in names or word == name), topic)
        if topic == name:
            kept.append(paragraph)
    return "\n\n".join(kept)
