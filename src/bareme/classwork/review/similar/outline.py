"""Code reduced to what a disguise leaves alone.

Comments, docstrings, annotations and dead code go. Temporary variables give way to their values.
Of two spellings of one thing, such as `x += 1` and `x = x + 1`, one is kept.
"""

import ast
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from bareme.source_text.syntax import Function

VARIABLE = "variable"
UNORDERED = {"Eq", "NotEq", "Is", "IsNot", "And", "Or", "Add", "Mult", "Set"}
_MIRRORS = {"Gt": "Lt", "GtE": "LtE"}
_OPPOSITES = {"Eq": "NotEq", "In": "NotIn", "Is": "IsNot"}
_OPPOSITES |= {negative: positive for positive, negative in _OPPOSITES.items()}
_EMPTY_CALLS = {"list": "List", "tuple": "Tuple", "dict": "Dict"}
_EXITS = ("Return", "Raise", "Break", "Continue")
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")
_IGNORED = {*_BLOCKS, "ctx", "annotation", "returns", "type_comment", "type_params", "kind"}


class Term(NamedTuple):
    """An expression of an outline."""

    label: str
    parts: tuple["Term", ...] = ()
    name: str = ""  # of a variable that the student named
    line: int = 0  # where it was written, if it stands in place of a temporary variable


@dataclass
class OutlineStep:
    """A statement of an outline. Its `head` and its lines leave out the `blocks` under it."""

    head: Term
    first: int
    last: int
    blocks: list[list["OutlineStep"]] = field(default_factory=list)


def outline(tree: ast.Module, given: Collection[str]) -> Iterator[OutlineStep]:
    """Gives a step for each function or method, and one for the code outside them. The names that
    are `given` are the teacher's, so a student cannot have changed them."""
    everywhere = _Uses(tree)
    own = everywhere.defined - set(given)
    outside: list[ast.stmt] = []
    for statement in _members(tree.body):
        if isinstance(statement, Function):
            uses = _Uses(statement)
            yield from _Outliner(uses, own | uses.variables, uses.variables).block([statement])
        else:
            outside.append(statement)
    if steps := _Outliner(everywhere, own, own).block(outside):
        yield OutlineStep(Term("Module"), steps[0].first, steps[0].last, [steps])


def _members(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in body:
        yield from _members(statement.body) if isinstance(statement, ast.ClassDef) else [statement]


class _Uses:
    """How often each name is set and read. Neither `x = x + 1` nor filling a list that starts
    empty counts as reading it."""

    def __init__(self, root: ast.AST) -> None:
        self.stores: Counter[str] = Counter()
        self.loads: Counter[str] = Counter()
        others, shared, lists = set(), set(), set()
        appends: Counter[str] = Counter()
        for node in ast.walk(root):
            if isinstance(node, ast.Name):
                counts = self.stores if isinstance(node.ctx, ast.Store) else self.loads
                counts[node.id] += 1
            elif isinstance(node, ast.arg):
                self.stores[node.arg] += 1
            elif isinstance(node, ast.Assign):
                match node:
                    case ast.Assign([ast.Name(name)], ast.BinOp(ast.Name(same))) if name == same:
                        self.loads[name] -= 1
                    case ast.Assign([ast.Name(name)], ast.List([])):
                        lists.add(name)
            elif isinstance(node, ast.Expr):
                appends[_appended_to(node)] += 1
            elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                others.add("." + node.attr)
            elif isinstance(node, Function | ast.ClassDef):
                others |= {node.name, "." + node.name}
            elif isinstance(node, ast.Global):
                shared.update(node.names)
        for name in lists:
            if self.stores[name] == 1 and self.loads[name] == appends[name]:
                self.loads[name] = 0
        self.variables = self.stores.keys() - shared
        self.defined = self.stores.keys() | others


def _appended_to(statement: ast.Expr) -> str:
    match statement.value:
        case ast.Call(ast.Attribute(ast.Name(name), "append")):
            return name
    return ""


class _Outliner:
    """Turns statements into steps.

    The `own` names are those that the student chose, and become anonymous. The `local` ones are
    read nowhere but in `uses`, so they can be dropped or replaced by their values.
    """

    def __init__(self, uses: _Uses, own: set[str], local: set[str]) -> None:
        self._uses, self._own, self._local = uses, own, local
        self._temporaries: dict[str, tuple[Term, int]] = {}
        self._inlined_from: list[int] = []

    def block(self, statements: list[ast.stmt]) -> list[OutlineStep]:
        steps: list[OutlineStep] = []
        for statement, following in zip(statements, [*statements[1:], None], strict=False):
            steps += self._steps(statement, following)
            if _exits(steps):
                break
        return _with_else_restored(steps)

    def _steps(self, node: ast.stmt, following: ast.stmt | None) -> list[OutlineStep]:
        match node:
            case ast.Pass() | ast.Import() | ast.ImportFrom() | ast.AnnAssign(value=None):
                return []
            case ast.Expr(value) if not isinstance(value, ast.Call | ast.Yield | ast.Await):
                return []
            case ast.Expr() if self._is_unread(_appended_to(node)):
                return []
            case ast.Assert(ast.Constant(truth)) if truth:
                return []
            case ast.If(ast.Constant(truth)):
                return self.block(node.body if truth else node.orelse)
            case ast.While(ast.Constant(truth)) if not truth:
                return []
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return self._assignment(node, target, value, following)
            case ast.AugAssign(target, operator, value):
                return self._assignment(node, target, ast.BinOp(target, operator, value), None)
        step = self._step(node, Term(type(node).__name__, tuple(self._parts(node))))
        step.blocks = [self.block(getattr(node, name)) for name in _BLOCKS if hasattr(node, name)]
        if isinstance(node, ast.If | ast.For) and not any(step.blocks):
            return []
        return [step]

    def _assignment(
        self, node: ast.stmt, target: ast.expr, value: ast.expr, following: ast.stmt | None
    ) -> list[OutlineStep]:
        if isinstance(target, ast.Name) and target.id in self._local:
            if self._is_unread(target.id):
                return []
            if self._is_temporary(target.id, value, following):
                self._temporaries[target.id] = self._term(value), node.lineno
                return []
        left, right = self._term(target), self._term(value)
        return [] if left == right else [self._step(node, Term("Assign", (left, right)))]

    def _is_unread(self, name: str) -> bool:
        return name in self._local and self._uses.loads[name] <= 0

    def _is_temporary(self, name: str, value: ast.expr, following: ast.stmt | None) -> bool:
        stores, loads = self._uses.stores[name], self._uses.loads[name]
        if stores == 1:
            return loads == 1 or isinstance(value, ast.Name)
        is_read_at_once = isinstance(following, ast.Return | ast.If) and any(
            isinstance(part, ast.Name) and part.id == name
            for part in ast.iter_child_nodes(following)
        )
        return stores == loads and is_read_at_once and not isinstance(value, ast.Name)

    def _step(self, node: ast.stmt, head: Term) -> OutlineStep:
        start = getattr(node, "pattern", node).lineno
        last = start if hasattr(node, "body") else node.end_lineno or start
        nearby = [line for line in self._inlined_from if start - 2 <= line < start]
        self._inlined_from.clear()
        return OutlineStep(head, min(nearby, default=start), last)

    def _parts(self, node: ast.AST) -> Iterator[Term]:
        for name, value in ast.iter_fields(node):
            if name not in _IGNORED or (name in _BLOCKS and isinstance(value, ast.expr)):
                parts = value if isinstance(value, list) else [value]
                for part in parts:
                    if isinstance(part, ast.AST):
                        yield self._term(part)
                    elif isinstance(part, str):
                        yield self._name(part)
                    elif part is None and isinstance(node, ast.Slice):
                        yield Term("None")

    def _name(self, name: str) -> Term:
        return Term(VARIABLE, name=name) if name in self._own else Term(name)

    def _term(self, node: ast.AST) -> Term:
        match node:
            case ast.Name(name) if name in self._temporaries and isinstance(node.ctx, ast.Load):
                value, line = self._temporaries[name]
                self._inlined_from.append(line)
                return value._replace(line=value.line or line) if value.parts else value
            case ast.Name(name) | ast.arg(name):
                return self._name(name)
            case ast.Constant(value):
                return Term(hex(value) if type(value) is int else ascii(value))
            case ast.Attribute(value, name):
                return Term("Attribute", (self._term(value), self._name("." + name)))
            case ast.BinOp(left, operator, right):
                return Term(type(operator).__name__, (self._term(left), self._term(right)))
            case ast.BoolOp(operator, values):
                return Term(type(operator).__name__, tuple(map(self._term, values)))
            case ast.UnaryOp(ast.Not(), operand):
                return _negated(self._term(operand))
            case ast.Compare():
                return self._comparison(node)
            case ast.Call(ast.Name(name), [], []) if name in _EMPTY_CALLS:
                return Term(_EMPTY_CALLS[name])
            case ast.Call(ast.Name("range") as function, [ast.Constant(0), stop]):
                return self._term(ast.Call(function, [stop], []))
        return Term(type(node).__name__, tuple(self._parts(node)))

    def _comparison(self, node: ast.Compare) -> Term:
        operands = [self._term(operand) for operand in (node.left, *node.comparators)]
        links = []
        for operator, left, right in zip(node.ops, operands, operands[1:], strict=False):
            label = type(operator).__name__
            if label in _MIRRORS:
                links.append(Term(_MIRRORS[label], (right, left)))
            else:
                links.append(Term(label, (left, right)))
        return _as_truth(links[0]) if len(links) == 1 else Term("And", tuple(links))


def _as_truth(comparison: Term) -> Term:
    """Rewrites `len(x) > 0` as `x`, and `len(x) == 0` as `not x`."""
    match comparison:
        case Term("Lt" | "NotEq" | "Eq", (Term("0x0"), Term("Call", (Term("len"), sized)))) | Term(
            "NotEq" | "Eq", (Term("Call", (Term("len"), sized)), Term("0x0"))
        ):
            return _negated(sized) if comparison.label == "Eq" else sized
    return comparison


def _negated(test: Term) -> Term:
    if test.label in _OPPOSITES:
        return Term(_OPPOSITES[test.label], test.parts)
    if test.label in ("Lt", "LtE"):
        return Term("LtE" if test.label == "Lt" else "Lt", test.parts[::-1])
    if test.label in ("And", "Or"):
        return Term("Or" if test.label == "And" else "And", tuple(map(_negated, test.parts)))
    return test.parts[0] if test.label == "Not" else Term("Not", (test,))


def _exits(steps: list[OutlineStep]) -> bool:
    """Is nothing after these steps ever run?"""
    if not steps:
        return False
    last = steps[-1]
    return all(map(_exits, last.blocks)) if last.head.label == "If" else last.head.label in _EXITS


def _with_else_restored(steps: list[OutlineStep]) -> list[OutlineStep]:
    """Gives every `if` one form. When one branch returns, what follows the `if` moves into the
    other branch. Each test is then put the same way round, so that swapped branches match."""
    for index in reversed(range(len(steps))):
        step = steps[index]
        if step.head.label != "If":
            continue
        if _exits(step.blocks[0]) != _exits(step.blocks[1]):
            other = int(_exits(step.blocks[0]))
            step.blocks[other] = step.blocks[other] + steps[index + 1 :]
            del steps[index + 1 :]
        test = step.head.parts[0]
        if test.label in ("Not", "NotEq", "NotIn", "IsNot", "LtE", "Or"):
            step.head = Term("If", (_negated(test),))
            step.blocks.reverse()
    return steps
