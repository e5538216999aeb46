"""What a call to the code under test may read, change or print, judged from its source."""

import ast
import builtins
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from bareme.source_text.examples.nodes import FunctionOrClass, contains, methods_of, root_of
from bareme.source_text.examples.steps import is_import
from bareme.source_text.reachability import (
    COMPREHENSIONS,
    bound_names,
    by_name,
    global_names,
    in_scope,
    names_in,
    reach_by_name,
)
from bareme.source_text.syntax import (
    Function,
    attributes_in,
    called_name,
    declared_global,
    mentions,
    nodes_of,
)

_CHANGING = frozenset(
    """
    add append appendleft clear close commit delattr difference_update discard execute executemany
    extend extendleft fetchall fetchmany fetchone fill heapify heappop heappush heapreplace insert
    insort intersection_update move_to_end next pop popitem popleft put read readline readlines
    remove reverse rotate seek send setattr setdefault shuffle sort subtract update write writelines
""".split()
)
_CONTAINERS = frozenset("Counter copy deepcopy defaultdict deque dict list set sorted".split())
_ITERATORS = frozenset("enumerate filter iter map open reversed zip".split())
BUILTINS = frozenset(dir(builtins))
PRINTING = frozenset({"print", "pprint", "stdout"})


class Solution:
    """The reference's modules, by the name that imports each, and the tests' own helpers.

    A method is known by its name alone, so two classes' methods of one name count together.
    """

    def __init__(self, modules: Mapping[str, ast.Module], helpers: Iterable[ast.stmt] = ()) -> None:
        self.modules = modules
        statements = [(module, node) for module, tree in modules.items() for node in tree.body]
        self.home = {
            name: module
            for module, node in statements
            if not is_import(node)
            for name in bound_names(node)
        }
        self.definitions = {n.name: n for _, n in statements if isinstance(n, FunctionOrClass)}
        self._helpers = {node.name: node for node in helpers if isinstance(node, FunctionOrClass)}
        # A script asks about the same few functions at every step.
        self._globals = cache(global_names)
        self._mentions = cache(mentions)
        self._callable_names = cache(_callable_names)
        self._changes = cache(self._may_change)
        self._globals_changed = cache(self._changed_globals)
        self._yields = cache(_yields)
        self._code: dict[str, list[ast.AST]] = {}
        for name, node in (self.definitions | self._helpers).items():
            if isinstance(node, ast.ClassDef):
                self._add_class(node)
            else:
                self._code.setdefault(name, []).append(node)

    def _add_class(self, node: ast.ClassDef) -> None:
        self._code.setdefault(node.name, []).extend(node.bases)
        for member in node.body:
            is_method = isinstance(member, Function) and not member.name.startswith("__")
            name = getattr(member, "name", "") if is_method else node.name
            self._code.setdefault(name, []).append(member)

    def reached(self, code: ast.AST) -> list[ast.AST]:
        """The code, then the functions and methods that it may call."""
        return reach_by_name([code], self._code, self._callable_names)

    def named(self, code: ast.AST) -> list[str]:
        """The solution's top-level names that the code or its helpers use, outermost first."""
        helpers: dict[str, list[ast.AST]] = {name: [node] for name, node in self._helpers.items()}
        names = []
        for part in reach_by_name([code], helpers, self._globals):
            variables = self._globals(part)
            for node in ast.walk(part):
                match node:
                    case ast.Name(name) if name in variables and name not in helpers:
                        names.append(name)
                    case ast.Attribute(ast.Name(module), name) if self._is_module(module, name):
                        names.append(name)
        return [name for name in dict.fromkeys(names) if name in self.home]

    def _is_module(self, variable: str, name: str) -> bool:
        return self.home.get(name, "").rpartition(".")[2] == variable

    def globals_read(self, code: ast.AST) -> set[str]:
        """The top-level names that the functions called by the code use."""
        return set().union(*map(self._globals, self.reached(code)[1:]))

    def behind(self, code: ast.AST) -> set[str]:
        """The top-level names that the code depends on, through definitions and through data."""
        makers = by_name(node for tree in self.modules.values() for node in tree.body)
        return set().union(*map(self._globals, reach_by_name([code], makers, self._globals)[1:]))

    def globals_changed(self, code: ast.AST) -> set[str]:
        """The top-level variables that the functions called by the code assign to or change."""
        return set().union(*map(self._globals_changed, self.reached(code)[1:]))

    def changes_attribute(self, owner: str, attribute: str) -> bool:
        """Whether a definition changes `owner.attribute`, such as a class's count of its
        instances."""
        targets = (target for node in self.definitions.values() for target in self._changed(node))
        owners = (p.value for p in nodes_of(ast.Attribute, *targets) if p.attr == attribute)
        return any(_is_own_class(node) or ast.unparse(node) == owner for node in owners)

    def is_called_by(self, code: ast.AST) -> bool:
        return len(self.reached(code)) > 1 or self._calls_the_unknown(code)

    def runs(self, call: ast.Call) -> bool:
        """Whether the call itself is to the solution, whatever its arguments are."""
        return self.is_called_by(ast.Call(ast.Name(called_name(call)), [], []))

    def has_a_method_in(self, code: ast.AST) -> bool:
        """Whether the code uses a method or a property of one of the solution's classes."""
        methods = {m.name for node in self.definitions.values() for m in methods_of(node)}
        return not methods.isdisjoint(attributes_in(code))

    def may_change(self, code: ast.AST) -> bool:
        """Whether running the code may change an object that exists already."""
        parts = self.reached(code)
        return self._calls_the_unknown(code) or any(map(self._changes, parts))

    def may_print(self, code: ast.AST) -> bool:
        return any(PRINTING & self._mentions(part) for part in self.reached(code)[1:])

    def may_give_an_iterator(self, code: ast.AST) -> bool:
        """Whether the code may give an iterator, which is used up by merely looking at it."""
        if any(map(self._yields, self.reached(code))):
            return True
        return any(isinstance(n, ast.Assign) and _is_iterator(n.value) for n in in_scope(code))

    def _calls_the_unknown(self, code: ast.AST) -> bool:
        """Whether it may call the student's code, as any call may when there is no reference."""
        calls = map(called_name, nodes_of(ast.Call, code))
        return not self.modules and any(name not in BUILTINS for name in calls)

    def _may_change(self, code: ast.AST) -> bool:
        if contains(code, ast.Global | ast.Nonlocal):
            return True
        own = _own_objects(code) if isinstance(code, Function) else set()
        return any(root_of(target) not in own for target in self._changed(code))

    def _changed_globals(self, function: ast.AST) -> set[str]:
        roots = set(map(root_of, self._changed(function)))
        return (roots & global_names(function)) | declared_global(function)

    def _changed(self, code: ast.AST) -> Iterator[ast.expr]:
        return (target for node in ast.walk(code) for target in self._changed_by(node))

    def _changed_by(self, node: ast.AST) -> Iterator[ast.expr]:
        match node:
            case (
                ast.Attribute(ctx=ast.Store() | ast.Del())
                | ast.Subscript(ctx=ast.Store() | ast.Del())
            ):
                yield node
            case ast.AugAssign(ast.Name() as target, ast.Add() | ast.BitOr(), value):
                if not isinstance(value, ast.Constant):
                    yield target
            case ast.Call() if called_name(node) in _CHANGING.difference(self._code):
                if isinstance(node.func, ast.Attribute):
                    yield node.func
                else:
                    yield from node.args[:1]
            case ast.Call(ast.Attribute(ast.Attribute() as owner, name)) if name in _CHANGING:
                yield owner  # `self.items.pop()`, in a method that is itself called `pop`


def _callable_names(code: ast.AST) -> list[str]:
    names = global_names(code) | attributes_in(code)
    return [name for name in dict.fromkeys(names_in(code)) if name in names]


def _yields(code: ast.AST) -> bool:
    for node in ast.walk(code):
        match node:
            case ast.Yield() | ast.YieldFrom() | ast.FunctionDef("__next__"):
                return True
            case ast.Return(value) if _is_iterator(value):
                return True
    return False


def _is_iterator(value: ast.expr | None) -> bool:
    is_call = isinstance(value, ast.Call) and called_name(value) in _ITERATORS
    return is_call or isinstance(value, ast.GeneratorExp)


def _own_objects(function: Function) -> set[str]:
    """The variables that only ever hold an object which the function made."""
    made, others = set(), {argument.arg for argument in function.args.args}
    if function.name == "__init__":
        made, others = {a.arg for a in function.args.args[:1]}, others - {"self"}
    for node in (part for statement in function.body for part in in_scope(statement)):
        match node:
            case ast.Assign([ast.Name(name)], value) if _is_new(value):
                made.add(name)
            case ast.Assign(targets):
                others.update(*map(bound_names, targets))
            case ast.For(target):
                others.update(bound_names(target))
    return made - others


def _is_new(value: ast.expr) -> bool:
    match value:
        case ast.Call():
            return called_name(value) in _CONTAINERS
        case ast.List(parts):  # `todo = [tree]` gives a way to `tree`, but is seldom used for that
            return not any(isinstance(part, ast.Starred) for part in parts)
        case ast.Subscript(slice=index):
            return isinstance(index, ast.Slice)
    return isinstance(value, (ast.Constant, ast.Dict, ast.Set, ast.BinOp, *COMPREHENSIONS))


def _is_own_class(node: ast.expr) -> bool:
    """Whether it is one of the ways in which a method means its class without naming it."""
    match node:
        case ast.Name("cls") | ast.Call(ast.Name("type")) | ast.Attribute(attr="__class__"):
            return True
    return False
