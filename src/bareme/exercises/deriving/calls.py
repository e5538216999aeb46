"""Calls as data: read from what the teacher's tests did, and written back as Python."""

import ast
import copy
import keyword
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from bareme.exercises.deriving.probe import CallScript
from bareme.protocol.literals import literal
from bareme.protocol.observation import RESULT
from bareme.source_text.examples.drawings import NEW_TURTLE
from bareme.source_text.syntax import parse_or_empty

SPECIAL_METHODS = {
    "__str__": "str({})",
    "__repr__": "repr({})",
    "__len__": "len({})",
    "__iter__": "list({})",
    "__abs__": "abs({})",
    "__neg__": "(-{})",
    "__getitem__": "{}[{}]",
    "__contains__": "({1} in {0})",
    "__add__": "({} + {})",
    "__sub__": "({} - {})",
    "__mul__": "({} * {})",
    "__truediv__": "({} / {})",
    "__eq__": "({} == {})",
    "__lt__": "({} < {})",
    "__le__": "({} <= {})",
    "__gt__": "({} > {})",
}
"""How each is called, from its arguments."""

_NAMES_IN_TESTS = (RESULT, "about", "any_order", "printed", "capsys", "list", "str", "len")


Arguments = tuple[Any, ...]


class Action(NamedTuple):
    """A method's call, or an assignment if the name ends with `=`."""

    name: str
    arguments: tuple[Any, ...]


@dataclass(eq=False)
class Built:
    """An object: the call that made it, and what was done to it since."""

    maker: str
    arguments: tuple[Any, ...]
    history: list[Action] = field(default_factory=list)


@dataclass(frozen=True)
class Verbatim:
    """A value that only source can give, such as a function."""

    text: str


class Call(NamedTuple):
    """A call with its arguments as values. A method's name starts with a dot, and its object is the
    first argument."""

    name: str
    arguments: tuple[Any, ...]


def calls_in(transcript: str) -> Iterator[Call]:
    """Reads the calls in a test's transcript, but for those that cannot be written again."""
    objects: dict[str, Built] = {}
    for line in transcript.split("\n"):
        for statement in parse_or_empty(line).body:
            try:
                yield from _follow(statement, objects)
            except (ValueError, KeyError, TypeError, RecursionError):
                continue


def _follow(statement: ast.stmt, objects: dict[str, Built]) -> Iterator[Call]:
    """Yields the call that one line makes, and notes what the line does to the `objects`."""

    def values(nodes: Sequence[ast.expr]) -> tuple[Any, ...]:
        return tuple(_value(node, objects) for node in nodes)

    def as_it_is_now(name: str, arguments: tuple[Any, ...]) -> Call:
        call = Call(name, copy.deepcopy(arguments))
        as_script(call)  # raises for an object that holds itself
        return call

    match statement:
        case ast.Assign([ast.Attribute(ast.Name(variable), attribute)], value):
            objects[variable].history.append(Action(f"{attribute}=", values([value])))
        case ast.Assign(value=ast.Call() as call) | ast.Expr(ast.Call() as call):
            arguments = values([*call.args, *(named.value for named in call.keywords)])
            match call.func:
                case ast.Name("str" | "repr" | "len" as name):
                    yield as_it_is_now(f".__{name}__", arguments)
                case ast.Attribute(ast.Name(variable), name) if variable in objects:
                    yield as_it_is_now(f".{name}", (objects[variable], *arguments))
                    objects[variable].history.append(Action(name, arguments))
                case function:
                    yield as_it_is_now(ast.unparse(function), arguments)
                    for target in getattr(statement, "targets", ()):
                        objects[ast.unparse(target)] = Built(ast.unparse(function), arguments)


def _value(node: ast.expr, objects: dict[str, Built]) -> Any:
    match node:
        case ast.Name(name):
            return objects[name]
        case ast.Call(ast.Name("Turtle"), [], []):
            return Verbatim(NEW_TURTLE)
        case ast.List(items):
            return [_value(item, objects) for item in items]
        case ast.Tuple(items):
            return tuple(_value(item, objects) for item in items)
        case ast.Dict(keys, items):
            pairs = zip(keys, items, strict=True)
            return {ast.literal_eval(key or item): _value(item, objects) for key, item in pairs}
    value = ast.literal_eval(node)
    if value is Ellipsis or isinstance(value, complex) or "..." in ast.unparse(node).split():
        raise ValueError("cut short")
    return value


def as_script(
    call: Call,
    parameters: Sequence[str] = (),
    watched: Collection[int] = (),
    pattern: str = "",
    taken: Collection[str] = (),
) -> CallScript:
    """Writes a call as Python.

    The arguments whose rank is `watched` get a variable, named after their parameter unless that
    name is `taken`. A call that is not written `name(…)`, such as `a + b`, needs a `pattern`.
    """
    writer = _Writer({*taken, *_NAMES_IN_TESTS})
    texts, variables = [], []
    for rank, argument in enumerate(call.arguments):
        if rank in watched:
            variables.append(writer.variable(argument, parameters[rank]))
            texts.append(variables[-1])
        else:
            texts.append(writer.source(argument))
    if pattern:
        text = pattern.format(*texts)
    elif call.name.startswith("."):
        text = f"{texts[0]}{call.name}({', '.join(texts[1:])})"
    else:
        text = f"{call.name}({', '.join(texts)})"
    return CallScript(tuple(writer.lines), text, tuple(variables))


class _Writer:
    """Writes values as expressions, and collects the lines that must run before those."""

    def __init__(self, taken: set[str]) -> None:
        self.lines: list[str] = []
        self._taken = taken

    def source(self, value: Any) -> str:
        return literal(value, self._object)

    def variable(self, value: Any, name: str) -> str:
        if not isinstance(value, Built):
            return self._assign(name, self.source(value))
        name = self._assign(re.sub(r"\W", "_", value.maker.lower()), self._making(value))
        for action in value.history:
            arguments = ", ".join(map(self.source, action.arguments))
            if action.name.endswith("="):
                self.lines.append(f"{name}.{action.name[:-1]} = {arguments}")
            else:
                self.lines.append(f"{name}.{action.name}({arguments})")
        return name

    def _object(self, value: Built | Verbatim) -> str:
        if isinstance(value, Verbatim):
            return value.text
        return self.variable(value, "") if value.history else self._making(value)

    def _making(self, value: Built) -> str:
        return f"{value.maker}({', '.join(map(self.source, value.arguments))})"

    def _assign(self, stem: str, text: str) -> str:
        name, count = stem, 1
        while name in self._taken or keyword.iskeyword(name):
            count += 1
            name = f"{stem}{count}"
        self._taken.add(name)
        self.lines.append(f"{name} = {text}")
        return name


def parts_of(value: Any) -> list[Any]:
    """What a value holds directly."""
    if isinstance(value, Built):
        return [*value.arguments, *(part for action in value.history for part in action.arguments)]
    if isinstance(value, dict):
        return [*value, *value.values()]
    if isinstance(value, set):
        return sorted(value, key=repr)
    return list(value) if isinstance(value, list | tuple) else []


def nested_in(value: Any) -> Iterator[Any]:
    """What a value holds at any depth."""
    for part in parts_of(value):
        yield part
        yield from nested_in(part)
