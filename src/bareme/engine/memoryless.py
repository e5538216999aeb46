"""Recognising tests that cannot tell one run from another, and so need no new process for each.

They only compute with plain values. With no attribute, import, set or function as a value, they
reach nothing that outlives their module, and see no address, clock or chance.
"""

import ast
import builtins
from collections.abc import Collection, Sequence

_HARMLESS = frozenset(
    """
    abs all any bool dict float int isinstance len list max min print range sorted str sum tuple
""".split()
)
_BUILTINS = frozenset(vars(builtins)) | {"exit", "quit", "help", "copyright", "credits", "license"}
_PLAIN = frozenset(
    {
        *(ast.Assert, ast.Expr, ast.Assign, ast.AugAssign, ast.For, ast.If, ast.Return, ast.Pass),
        *(ast.Constant, ast.List, ast.Tuple, ast.Dict, ast.Subscript, ast.Slice, ast.IfExp),
        *(ast.Compare, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.JoinedStr, ast.FormattedValue),
        *(ast.ListComp, ast.comprehension, ast.keyword, ast.arguments),
    }
)
_SIGNS = (ast.operator, ast.boolop, ast.cmpop, ast.unaryop, ast.expr_context)


class _NotPlain(Exception):
    pass


def is_memoryless(
    statements: Sequence[ast.stmt], tests: Collection[str], home: str, function: str
) -> bool:
    """`statements` are run, then the functions named in `tests`. `function` is the grader's."""
    reader = _Reader(home, function)
    try:
        for node in statements:
            reader.top_level(node)
        for name in tests:
            reader.call(name)
        reader.follow_calls()
    except (_NotPlain, RecursionError):
        return False
    taken = {home, function, *reader.functions, *reader.classes}
    return (
        taken.isdisjoint(_HARMLESS | reader.stored)
        and _BUILTINS.isdisjoint(reader.stored - _HARMLESS)
        and not any(name.startswith("_") for name in (*reader.stored, *taken))
        and reader.loaded <= reader.stored | _HARMLESS
        # In a later method's defaults, the name of a method means that method.
        and reader.methods.isdisjoint({home, function, *reader.called, *reader.loaded, *_HARMLESS})
    )


class _Reader:
    """Reads only what runs: the body of a function that nobody calls may be anything."""

    def __init__(self, home: str, function: str) -> None:
        self.home, self.function = home, function
        self.functions: dict[str, list[ast.FunctionDef]] = {}
        self.classes: set[str] = set()
        self.methods: set[str] = set()
        self.stored: set[str] = set()
        self.loaded: set[str] = set()
        self.called: list[str] = []

    def top_level(self, node: ast.stmt) -> None:
        match node:
            case ast.FunctionDef():
                self._signature(node)
                self.functions.setdefault(node.name, []).append(node)
            case ast.ClassDef(name, bases=[], keywords=[], decorator_list=[], body=body):
                self.classes.add(name)
                for member in body:
                    self._member(member)
            case ast.Import([ast.alias(self.home, None)]):
                pass
            case ast.ImportFrom(self.home, names, 0) if all(_is_as_it_is(a) for a in names):
                pass
            case _:
                self._read(node)

    def call(self, name: str) -> None:
        if name not in (self.function, *self.called) and name not in _HARMLESS:
            self.called.append(name)

    def follow_calls(self) -> None:
        for name in self.called:  # grows as it goes
            if name not in self.functions or name in self.classes or name in _BUILTINS:
                raise _NotPlain
            for function in self.functions[name]:
                self.stored |= {a.arg for a in ast.walk(function.args) if isinstance(a, ast.arg)}
                for node in function.body:
                    self._read(node)

    def _member(self, node: ast.stmt) -> None:
        if isinstance(node, ast.FunctionDef):
            self.methods.add(node.name)
            self._signature(node)
        elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
            raise _NotPlain

    def _signature(self, node: ast.FunctionDef) -> None:
        if node.decorator_list or getattr(node, "type_params", None):
            raise _NotPlain
        for part in filter(None, (node.args, node.returns)):
            self._read(part)

    def _read(self, node: ast.AST) -> None:
        parts = list(ast.iter_child_nodes(node))
        match node:
            case ast.Name(name, context):
                (self.loaded if isinstance(context, ast.Load) else self.stored).add(name)
            case ast.Call(ast.Attribute(ast.Name(self.home), self.function)):
                del parts[0]
            case ast.Call(ast.Name(name)):
                self.call(name)
                del parts[0]
            case _ if type(node) not in _PLAIN and not isinstance(node, (ast.arg, *_SIGNS)):
                raise _NotPlain
        for part in parts:
            self._read(part)


def _is_as_it_is(alias: ast.alias) -> bool:
    return alias.asname is None and not alias.name.startswith("_")
