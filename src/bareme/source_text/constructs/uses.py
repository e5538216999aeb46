"""The places where the code that answers a question uses a construct."""

import ast
import graphlib
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import NamedTuple

from bareme.source_text.constructs.meanings import Meaning, Meanings, is_property
from bareme.source_text.constructs.scopes import AnyFunction, Binding, without_trials
from bareme.source_text.reachability import reach
from bareme.source_text.syntax import Function, children_but_hints

_SYNTAX: dict[str, tuple[type, ...]] = {
    "for": (ast.For, ast.AsyncFor, ast.comprehension),
    "while": (ast.While,),
    "loop": (ast.For, ast.AsyncFor, ast.While, ast.comprehension),
    "comprehension": (ast.comprehension,),
    "if": (ast.If, ast.IfExp),
    "lambda": (ast.Lambda,),
    "try": (ast.Try, ast.TryStar),
    "with": (ast.With, ast.AsyncWith),
    "import": (ast.alias,),
    "global": (ast.Global,),
    "yield": (ast.Yield, ast.YieldFrom),
    "break": (ast.Break,),
    "class": (ast.ClassDef,),
    "slice": (ast.Slice,),
}
CONSTRUCTS = ("recursion", "in", *_SYNTAX)
"""Any other is the name of a function, a method or a module."""

_TAKE_A_NAME = {"eval", "exec", "__import__", "import_module", "methodcaller", "attrgetter"}
_BUILTINS_WITH_A_METHOD = {"len", "str", "repr", "iter", "next", "abs", "hash", "reversed"}
_OPERATORS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Pow: "pow",
    ast.Eq: "eq", ast.NotEq: "eq", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge",
}  # fmt: skip
_CONSTRUCTORS = ("__new__", "__init__", "__post_init__")


class ConstructUse(NamedTuple):
    """Where a construct is used. It is not `sure` if that depends on a type that the source does
    not show."""

    file: str
    line: int
    sure: bool


class AnswerCode:
    """The code that answers a question: the definitions at `paths`, with all that they use.

    A path is `module.function` or `module.Class.method`. With no path, it is everything but the
    student's own trials. Making one may raise TooIntricate, and so may `first_use`.
    """

    def __init__(self, modules: Mapping[str, ast.Module], paths: Sequence[str]) -> None:
        self._names = Meanings(modules)
        self._meanings = cache(lambda node: list(self._read(node)))
        if paths:
            starts = [b.code for path in paths for b in self._names.at_path(path) if b.code]
        else:
            statements = (node for tree in modules.values() for node in without_trials(tree))
            starts = [node for node in statements if not self._is_replaced(node)]
        starts = reach(starts, self._definitions_in)
        self._parts = {
            sure: reach(starts, partial(self._used_by, sure=sure)) for sure in (True, False)
        }

    def first_use(self, construct: str) -> ConstructUse | None:
        """The first sure use of a construct, or else the first doubtful one."""
        for sure in (True, False):
            nodes = (node for part in self._parts[sure] for node in _own_nodes(part))
            if construct == "recursion":
                found = self._recursive([n for n in nodes if isinstance(n, AnyFunction)], sure)
            else:
                name = construct.removesuffix("()")
                found = next((node for node in nodes if self._is_use(node, name, sure)), None)
            if found:
                return ConstructUse(self._names.around[found].file, _line(found), sure)
        return None

    def lines_of(self, construct: str) -> set[tuple[str, int]]:
        """The files and lines of all its uses. For recursion, those of the functions' headers."""
        nodes = [node for part in self._parts[False] for node in _own_nodes(part)]
        if construct == "recursion":
            functions = (node for node in nodes if isinstance(node, AnyFunction))
            starts = ((f, [f, *getattr(f, "decorator_list", ())]) for f in functions)
            return {(self._names.around[f].file, _line(n)) for f, parts in starts for n in parts}
        uses = (node for node in nodes if self._is_use(node, construct.removesuffix("()"), False))
        return {
            (self._names.around[node].file, line)
            for node in uses
            for line in range(_line(node), getattr(node, "end_lineno", _line(node)) + 1)
        }

    def _is_replaced(self, statement: ast.AST) -> bool:
        """Whether this is a definition that a later one of the same name replaces."""
        if not isinstance(statement, Function | ast.ClassDef):
            return False
        current = self._names.around[statement].current(statement.name)
        return all(binding.value is not statement for binding in current)

    def _definitions_in(self, part: ast.AST) -> list[ast.AST]:
        """The definitions that come with a part of the answer, such as the methods of a class."""
        if isinstance(part, ast.alias):
            return [binding.code for binding in self._names.imported(part) if binding.code]
        if isinstance(part, Function):
            return []
        children = (child for node in _own_nodes(part) for child in ast.iter_child_nodes(node))
        definitions = (child for child in children if isinstance(child, Function | ast.ClassDef))
        return [node for node in definitions if not self._is_replaced(node)]

    def _used_by(self, part: ast.AST, sure: bool) -> Iterator[ast.AST]:
        for node in _own_nodes(part):
            yield from (binding.code for binding in self._bindings(node, sure) if binding.code)

    def _bindings(self, node: ast.AST, sure: bool) -> Iterator[Binding]:
        for _name, meaning in self._meanings(node):
            yield from meaning.sure
            if not sure:
                yield from meaning.doubtful

    def _read(self, node: ast.AST) -> Iterator[tuple[str, Meaning]]:
        """The names that a node reads, with their meanings. An implicit call has no name."""
        names = self._names
        match node:
            case ast.Name(name, ast.Load()):
                yield name, names.of_name(node)
            case ast.Attribute(owner, name, ast.Load()) | ast.Call(
                ast.Name("getattr"), [owner, ast.Constant(str(name)), *_]
            ):
                yield name, names.of_attribute(owner, name)
            case ast.alias():
                yield "", Meaning(names.imported(node))
            case ast.Call(function):
                for cls in names.values(function):
                    if isinstance(cls, ast.ClassDef):
                        yield from (("", Meaning(names.inherited(cls, n))) for n in _CONSTRUCTORS)
        for owner, method in _special_calls(node):
            yield "", names.of_attribute(owner, f"__{method}__")

    def _is_use(self, node: ast.AST, construct: str, sure: bool) -> bool:
        if construct in _SYNTAX:
            return isinstance(node, _SYNTAX[construct])
        if construct == "in":
            return any(isinstance(op, ast.In | ast.NotIn) for op in getattr(node, "ops", []))
        if isinstance(node, ast.alias):
            path = f"{getattr(self._names.imports[node], 'module', None) or ''}.{node.name}"
            return construct in path.split(".") and not self._names.module_of(node)
        return construct in _quoted_names(node) or any(
            name == construct and (meaning.is_foreign or (meaning.may_be_foreign and not sure))
            for name, meaning in self._meanings(node)
        )

    def _recursive(self, functions: list[AnyFunction], sure: bool) -> ast.AST | None:
        calls = {function: list(self._called_by(function, sure)) for function in functions}
        try:
            graphlib.TopologicalSorter(calls).prepare()
        except graphlib.CycleError as cycle:
            members: list[AnyFunction] = cycle.args[1]
            return min(members, key=_line)
        return None

    def _called_by(self, function: AnyFunction, sure: bool) -> Iterator[AnyFunction]:
        """What it calls, or hands to another function such as `map` to call."""
        nodes = list(_own_nodes(function, lambdas=False))
        called: set[ast.AST] = set()
        for node in nodes:
            if isinstance(node, ast.Call):
                called.update([node.func, *node.args, *(named.value for named in node.keywords)])
            values = self._names.values_of(self._bindings(node, sure))
            if node in called and isinstance(node, ast.Lambda):
                values.add(node)
            is_read = isinstance(node, ast.Name | ast.Attribute) and node not in called
            for value in values:
                if isinstance(value, AnyFunction) and (not is_read or is_property(value)):
                    yield value


def _own_nodes(part: ast.AST, lambdas: bool = True) -> Iterator[ast.AST]:
    """The nodes of a part, parents first, without the definitions in it: those count once used.

    Type hints are left out too, since `def parse(text) -> int` makes no use of `int`.
    """
    waiting = [part]
    while waiting:
        node = waiting.pop()
        yield node
        if node is part or lambdas or not isinstance(node, ast.Lambda):
            children = reversed(children_but_hints(node))
            waiting += [c for c in children if not isinstance(c, Function | ast.ClassDef)]


def _special_calls(node: ast.AST) -> Iterator[tuple[ast.expr, str]]:
    """The objects whose special methods Python calls for a node: `len(x)` calls `x.__len__`."""
    match node:
        case ast.Call(ast.Name(name), [owner]) if name in _BUILTINS_WITH_A_METHOD:
            yield owner, name
        case ast.FormattedValue(owner):
            yield from [(owner, "str"), (owner, "repr")]
        case ast.For(iter=owner) | ast.comprehension(iter=owner) | ast.YieldFrom(owner):
            yield owner, "iter"
        case ast.Subscript(owner, _, ast.Load()):
            yield owner, "getitem"
        case ast.Compare(_, [ast.In() | ast.NotIn()], [owner]):
            yield owner, "contains"
        case ast.Compare(owner, [operator]) | ast.BinOp(owner, operator):
            if type(operator) in _OPERATORS:
                yield owner, _OPERATORS[type(operator)]


def _quoted_names(node: ast.AST) -> list[str]:
    """The words of `eval("sorted(x)")`, `__import__("heapq")` or `__builtins__["sorted"]`."""
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [ast.Constant(str(text)), *_]):
            return re.findall(r"\w+", text) if name in _TAKE_A_NAME else []
        case ast.Subscript(ast.Name("__builtins__"), ast.Constant(str(text))):
            return [text]
    return []


def _line(node: ast.AST) -> int:
    if isinstance(node, ast.comprehension):  # it has no line of its own
        node = node.target
    return int(getattr(node, "lineno", 1))
