"""What a name or an attribute may stand for, read from the source alone.

`self.items.append` is a list's if `items` is only ever given a list, and `self.next.append` is the
student's if `next` is given one of their objects. Where nothing tells, the result says so.
"""

import ast
import builtins
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum

from bareme.source_text.constructs.scopes import AnyFunction, Binding, Scopes
from bareme.source_text.reachability import COMPREHENSIONS, names_in, reach
from bareme.source_text.syntax import Function, called_name

_CONTAINERS = (list, tuple, dict, set, str, deque)
_MAKE_PLAIN_DATA = {*(kind.__name__ for kind in _CONTAINERS), "sorted", "range", "defaultdict"}
_DISPLAYS = (ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Set, ast.JoinedStr, *COMPREHENSIONS)
_MAX_DEPTH = 30
_MAX_STEPS = 1_000_000


class TooIntricate(Exception):
    """Following the program's names takes too many steps."""


class OtherValue(Enum):
    """A value that is none of the student's definitions or objects."""

    FOREIGN = "not the student's"
    UNKNOWN = "anything"


@dataclass(frozen=True)
class OwnObject:
    """An object of one of the student's classes."""

    of: ast.ClassDef


Value = AnyFunction | ast.ClassDef | ast.Module | OwnObject | OtherValue


@dataclass
class Meaning:
    """What a name or an attribute may stand for.

    It surely means the student's bindings in `sure`, and perhaps those in `doubtful`. It
    `is_foreign` if it surely means something that is not theirs, such as a built-in.
    """

    sure: list[Binding] = field(default_factory=list)
    doubtful: list[Binding] = field(default_factory=list)
    is_foreign: bool = False
    may_be_foreign: bool = False


class Meanings(Scopes):
    def __init__(self, modules: Mapping[str, ast.Module]) -> None:
        super().__init__(modules)
        self._modules: dict[str, ast.Module] = {}
        for file, tree in sorted(modules.items(), key=lambda item: -item[0].count("/")):
            parts = file.removesuffix(".py").removesuffix("/__init__").split("/")
            self._modules |= {".".join(parts[start:]): tree for start in range(len(parts))}
        self._members: dict[str, list[tuple[ast.ClassDef, Binding]]] = {}
        for node, scope in self.opened_by.items():
            if isinstance(node, ast.ClassDef):
                for name in scope.bindings:
                    members = self._members.setdefault(name, [])
                    members += [(node, binding) for binding in scope.current(name)]
        self._known: dict[ast.AST, set[Value]] = {}
        self._depth = self._steps = 0

    def _spend(self, steps: int) -> None:
        self._steps += steps + 1
        if self._steps > _MAX_STEPS:
            raise TooIntricate

    def at_path(self, path: str) -> list[Binding]:
        """The bindings of `module.function` or `module.Class.method`."""
        parts = path.split(".")
        for cut in range(len(parts) - 1, 0, -1):
            if module := self._modules.get(".".join(parts[:cut])):
                found = self._global(module, parts[cut])
                for name in parts[cut + 1 :]:
                    found = self.member(self.values_of(found), name).sure
                return found
        return []

    def module_of(self, alias: ast.alias) -> ast.Module | None:
        """The student's own file that an import reads, if it is one."""
        statement = self.imports[alias]
        package = getattr(statement, "module", None) or ""
        return self._modules.get(f"{package}.{alias.name}".strip(".")) or self._modules.get(package)

    def imported(self, alias: ast.alias) -> list[Binding]:
        """What `from own_file import name` takes."""
        module = self._modules.get(getattr(self.imports[alias], "module", None) or "")
        return self._global(module, alias.name) if module and alias.name != "*" else []

    def of_name(self, name: ast.Name) -> Meaning:
        *_, top = self.around[name].outwards()
        assert isinstance(top.node, ast.Module)
        self._spend(len(top.bindings.get(name.id, ())))
        if found := self.bindings_of(name):
            self._spend(len(found))
            return Meaning(found)
        starred = self._starred(top.node, name.id)
        return Meaning(starred, is_foreign=all(_is_star(binding) for binding in starred))

    def _global(self, module: ast.Module, name: str) -> list[Binding]:
        return self.opened_by[module].current(name) or self._starred(module, name)

    def _starred(self, module: ast.Module, name: str) -> list[Binding]:
        """The bindings of a name that a file may get by `import *`: those in the student's other
        file, or else the imports themselves."""

        def stars(tree: ast.Module) -> list[Binding]:
            return self.opened_by[tree].current("*")

        def sources(tree: ast.Module) -> Iterator[ast.Module]:
            for star in stars(tree):
                if isinstance(star.value, ast.alias) and (source := self.module_of(star.value)):
                    yield source

        trees = reach([module], sources)
        every = [star for tree in trees for star in stars(tree)]
        self._spend(len(every))
        own = [binding for tree in trees[1:] for binding in self.opened_by[tree].current(name)]
        return own if own or hasattr(builtins, name) else every

    def of_attribute(self, owner: ast.expr, name: str) -> Meaning:
        return self.member(self.values(owner), name, self.class_around(owner))

    def member(self, owners: set[Value], name: str, home: ast.ClassDef | None = None) -> Meaning:
        """What an attribute of these values stands for, when it is read in the class `home`."""
        meaning = Meaning()
        for owner in owners or [OtherValue.UNKNOWN]:
            if isinstance(owner, ast.Module):
                meaning.sure += self._global(owner, name)
            elif owner is OtherValue.FOREIGN:
                meaning.is_foreign = True
            elif found := self.inherited(owner, name):
                meaning.sure += found
            elif any(
                OtherValue.FOREIGN in self._bases(cls) for cls in self._class_and_bases(owner)
            ):
                meaning.is_foreign = True
            else:
                self._guess(meaning, name, home)
        return meaning

    def inherited(self, owner: Value, name: str) -> list[Binding]:
        """The bindings of a member in a class, in its bases and on its objects."""
        classes = self._class_and_bases(owner)
        defined = (self.opened_by[cls].current(name) for cls in classes)
        found = next(filter(None, defined), [])
        self._spend(len(classes) + len(self.attributes.get(name, ())))
        if not classes:
            return []
        for binding in self.attributes.get(name, ()):
            holders = self.values(binding.owner)
            if OtherValue.UNKNOWN in holders or any(_class_of(h) in classes for h in holders):
                found.append(binding)
        return found

    def _guess(self, meaning: Meaning, name: str, home: ast.ClassDef | None) -> None:
        """Guess at an attribute of an unknown object, from who has a member of that name."""
        members, stored = self._members.get(name, []), self.attributes.get(name, [])
        self._spend(len(members) + len(stored))
        if not members and not stored:
            meaning.is_foreign = True
        elif any(hasattr(kind, name) for kind in (*_CONTAINERS, int)):
            meaning.may_be_foreign = True
            meaning.doubtful += [*(binding for _, binding in members), *stored]
        else:
            meaning.sure += stored
            is_shared = len({cls for cls, _ in members}) > 1
            for cls, binding in members:
                if is_shared and cls is not home:
                    meaning.doubtful.append(binding)
                else:
                    meaning.sure.append(binding)

    def _bases(self, cls: ast.ClassDef) -> set[Value]:
        named = (base for base in cls.bases if {"object", "ABC"}.isdisjoint(names_in(base)))
        values = (value for base in named for value in self.values(base))
        return {
            value if isinstance(value, ast.ClassDef) else OtherValue.FOREIGN for value in values
        }

    def _class_and_bases(self, value: Value) -> list[ast.ClassDef]:
        cls = _class_of(value)
        return reach([cls] if cls else [], lambda c: filter(None, map(_class_of, self._bases(c))))

    def values_of(self, bindings: Iterable[Binding]) -> set[Value]:
        return {value for binding in bindings for value in self.values(binding.value)}

    def values(self, node: ast.AST | None) -> set[Value]:
        """What an expression, a definition, a parameter or an import may give."""
        self._spend(len(self._known.get(node, ())) if node else 0)
        if node is None or self._depth > _MAX_DEPTH:
            return {OtherValue.UNKNOWN}
        if node not in self._known:
            self._known[node] = set()  # for a value that depends on itself
            self._depth += 1
            self._known[node] = set(self._evaluate(node))
            self._depth -= 1
        return self._known[node]

    def _evaluate(self, node: ast.AST) -> Iterator[Value]:
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda() | ast.ClassDef():
                yield node
            case ast.Name():
                meaning = self.of_name(node)
                yield from (
                    [OtherValue.FOREIGN] if meaning.is_foreign else self.values_of(meaning.sure)
                )
            case ast.Attribute(owner, name):
                meaning = self.of_attribute(owner, name)
                for value in self.values_of(meaning.sure):
                    yield OtherValue.UNKNOWN if is_property(value) else value
                if meaning.is_foreign or meaning.doubtful:
                    yield OtherValue.UNKNOWN
            case ast.alias():
                module = self.module_of(node) if node.name != "*" else None
                yield from self.values_of(self.imported(node)) or [module or OtherValue.FOREIGN]
            case ast.arg():
                yield self._parameter(node)
            case ast.Call():
                yield from self._result(node)
            case ast.IfExp(_, first, second):
                yield from self.values(first) | self.values(second)
            case ast.BoolOp(_, parts):
                yield from (value for part in parts for value in self.values(part))
            case ast.Constant(None):
                pass
            case _:
                yield OtherValue.FOREIGN if isinstance(node, _DISPLAYS) else OtherValue.UNKNOWN

    def _parameter(self, parameter: ast.arg) -> Value:
        function = self.opened_by[parameter].node
        assert isinstance(function, AnyFunction)
        holder = self.around[function].node
        is_first = parameter in [*function.args.posonlyargs, *function.args.args][:1]
        if (
            is_first
            and isinstance(holder, ast.ClassDef)
            and not _is_decorated(function, "staticmethod")
        ):
            return OwnObject(holder)
        return OtherValue.UNKNOWN

    def _result(self, call: ast.Call) -> Iterator[Value]:
        name = called_name(call)
        if name == "super" and (cls := self.class_around(call)):
            bases = self._bases(cls) or {OtherValue.FOREIGN}
            yield from (OwnObject(b) if isinstance(b, ast.ClassDef) else b for b in bases)
            return
        for called in self.values(call.func):
            if isinstance(called, ast.ClassDef):
                yield OwnObject(called)
            elif isinstance(called, ast.Lambda):
                yield from self.values(called.body)
            elif isinstance(called, Function):
                for returned in self.opened_by[called].returned:
                    yield from self.values(returned)
            else:  # `pop` or `max` may give back one of the student's objects; a class does not
                is_new = name[:1].isupper() or name in _MAKE_PLAIN_DATA
                yield OtherValue.FOREIGN if is_new else OtherValue.UNKNOWN


def is_property(value: Value) -> bool:
    return _is_decorated(value, "property") or _is_decorated(value, "cached_property")


def _is_decorated(value: Value, decorator: str) -> bool:
    return any(decorator in names_in(node) for node in getattr(value, "decorator_list", []))


def _is_star(binding: Binding) -> bool:
    return isinstance(binding.value, ast.alias) and binding.value.name == "*"


def _class_of(value: Value) -> ast.ClassDef | None:
    if isinstance(value, OwnObject):
        return value.of
    return value if isinstance(value, ast.ClassDef) else None
