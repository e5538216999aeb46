"""The usual slips inside a line: a comparison, an operator, a bound, a value, a name."""

import ast
import builtins
import re
from collections.abc import Collection, Iterator
from difflib import get_close_matches
from itertools import pairwise

from bareme.classwork.review.near_misses.edits import EditableFile, EditScope, Kind, TextEdit

_DEF = re.compile(r"def\s+(\w+)\s*\(\s*")
_OPERATOR = re.compile(r"not\s+in\b|is\s+not\b|\b(?:in|is|and|or)\b|[-+*/%<>=!&|^]+")
# What each sign may have been meant to be, likeliest first.
_COMPARISONS = {
    "<": "<=,>,>=,==,!=",
    "<=": "<,>=,==,>",
    ">": ">=,<,<=,==,!=",
    ">=": ">,<=,==,<",
    "==": "!=,<=,>=,in,>,<",
    "!=": "==,not in,<,>",
    "in": "not in,==",
    "not in": "in,!=",
    "is": "==,is not",
    "is not": "!=,is",
}
_OPERATORS = {
    "and": "or",
    "or": "and",
    "&": "and",
    "|": "or",
    "+": "-,*",
    "-": "+",
    "*": "+,**,/",
    "/": "//,*,%",
    "//": "/,%",
    "%": "//",
    "**": "*",
    "^": "**",
    "=": "+=",
    "+=": "=,-=,*=",
    "-=": "+=,=",
    "*=": "+=,=",
    "/=": "//=",
    "//=": "/=,%=",
}
_MISTAKEN_FOR = [
    ("min", "max"),
    ("any", "all"),
    ("list", "tuple", "sorted"),
    ("int", "float", "round"),
    ("append", "extend"),
    ("remove", "pop"),
    ("sort", "reverse"),
    ("keys", "values", "items"),
    ("upper", "lower"),
    ("index", "count"),
    ("randint", "randrange"),
]
_TWINS = {name: [n for n in names if n != name] for names in _MISTAKEN_FOR for name in names}
_METHODS = {name for kind in (list, str, dict, set) for name in dir(kind) if name[0] != "_"}


def expression_slips(
    text: EditableFile, scope: EditScope, expected: Collection[str]
) -> Iterator[TextEdit]:
    """Writes the edits within one line. Misspelt names are also compared with the `expected` ones:
    the attributes and functions of right answers."""
    for node in scope.nodes:
        if isinstance(node, ast.expr | ast.stmt):
            yield from _operators(text, node)
            yield from _bounds(text, node)
            yield from _values(text, node)
            yield from _calls(text, node)
            yield from _wrappings(text, node)
    yield from _names(text, scope)
    yield from _attributes(text, scope, expected)
    yield from _header(text, scope, expected)


def _operators(text: EditableFile, node: ast.AST) -> Iterator[TextEdit]:
    match node:
        case ast.Expr(ast.Compare(left, [ast.Eq()], [right])):
            yield from _between(text, "operator", left, right, {"==": "="})
        case ast.Compare(left, _, others):
            for one, other in pairwise([left, *others]):
                yield from _between(text, "comparison", one, other, _COMPARISONS)
        case (
            ast.BinOp(left, _, right)
            | ast.BoolOp(_, [left, right, *_])
            | ast.AugAssign(left, _, right)
            | ast.Assign([left], right)
        ):
            yield from _between(text, "operator", left, right, _OPERATORS)
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield text.replace("operator", 2, node, text.operand(operand))
        case ast.If(test) | ast.While(test) | ast.Return(ast.Call() | ast.Name() as test):
            if not isinstance(test, ast.Compare | ast.UnaryOp):
                yield text.replace("operator", 3, test, f"not {text.operand(test)}")
    if isinstance(node, ast.BoolOp):
        yield from (text.replace("expression", 3.5, node, text.of(part)) for part in node.values)
    if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Mult):
        swapped = ast.unparse(ast.BinOp(node.right, node.op, node.left))
        yield text.replace("order", 3.5, node, swapped)


def _between(
    text: EditableFile, kind: Kind, left: ast.expr, right: ast.expr, others: dict[str, str]
) -> Iterator[TextEdit]:
    """Writes the edits of the sign between two operands."""
    sign = _OPERATOR.search(text.text, text.end(left), text.start(right))
    if sign and (written := " ".join(sign[0].split())) in others:
        is_tight = text.text[sign.start() - 1] != " "
        cost = 1 if kind == "comparison" else 2
        for rank, other in enumerate(others[written].split(",")):
            spaced = f" {other} " if is_tight and other[0].isalpha() else other
            yield TextEdit(kind, cost + rank / 2, *sign.span(), spaced)


def _bounds(text: EditableFile, node: ast.AST) -> Iterator[TextEdit]:
    bounds: list[ast.expr | None] = []
    cost = 3.0
    match node:
        case ast.Call(ast.Name("range") | ast.Attribute(attr="randint" | "randrange"), arguments):
            bounds, cost = list(arguments), 1.5
            if len(arguments) == 1:
                yield text.replace("bound", 2.5, arguments[0], f"1, {text.of(arguments[0])}")
        case ast.Slice(lower, upper):
            bounds, cost = [lower, upper], 1.5
        case ast.Subscript(_, index):
            bounds, cost = [index], 2.5
        case ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE() | ast.Eq()], [right]):
            bounds = [side for side in (left, right) if not isinstance(side, ast.Subscript)]
        case ast.Return(value) | ast.Assign(_, value):
            bounds = [value]
    for bound in bounds:
        match bound:
            case ast.BinOp(left, ast.Add() | ast.Sub(), ast.Constant(int())):
                yield text.replace("bound", 1.5, bound, text.of(left))
            case ast.Name() | ast.Call() | ast.BinOp() | ast.Attribute() | ast.Subscript():
                for step in (" + 1", " - 1"):
                    yield text.replace("bound", cost, bound, text.of(bound) + step)


def _values(text: EditableFile, node: ast.AST) -> Iterator[TextEdit]:
    match node:
        case ast.Constant(bool(truth)):
            yield text.replace("value", 2, node, str(not truth))
        case ast.Constant(int(number) | float(number)) if abs(number) < 1e9:
            for rank, other in enumerate(dict.fromkeys([number - 1, number + 1, 0, -1])):
                yield text.replace("value", 2 + rank / 2, node, str(other))
        case ast.Constant("True" | "False" | "None" as word):
            yield text.replace("value", 1, node, word)
        case ast.Tuple([]) | ast.Dict([]):
            yield text.replace("value", 2.5, node, "[]")
        case ast.List([]):
            yield text.replace("value", 3, node, "()")
        case ast.List([_]):
            yield text.replace("value", 3, node, "[]")


def _calls(text: EditableFile, node: ast.AST) -> Iterator[TextEdit]:
    match node:
        case ast.Expr(ast.Attribute() as method) | ast.Return(ast.Attribute() as method):
            yield text.replace("bracket", 1.5, method, text.of(method) + "()")
        case ast.If(ast.Attribute() as method) | ast.UnaryOp(_, ast.Attribute() as method):
            yield text.replace("bracket", 2, method, text.of(method) + "()")
        case ast.Call(ast.Name("sorted") | ast.Attribute(attr="sort"), arguments, keywords):
            if all(keyword.arg != "reverse" for keyword in keywords):
                more = ", reverse=True)" if arguments or keywords else "reverse=True)"
                yield text.replace("expression", 2.5, node, text.of(node)[:-1] + more)
        case ast.Call(function, [one, other], []):
            swapped = f"{text.of(function)}({text.of(other)}, {text.of(one)})"
            yield text.replace("order", 3, node, swapped)
        case ast.Call(function, [argument], []):
            yield text.replace("bracket", 3, node, f"{text.of(function)}[{text.of(argument)}]")
        case ast.Subscript(value, index, ast.Load()) if not isinstance(index, ast.Slice):
            yield text.replace("bracket", 3.5, node, f"{text.of(value)}({text.of(index)})")


def _wrappings(text: EditableFile, node: ast.AST) -> Iterator[TextEdit]:
    """Writes the edits that add or remove something around an expression, such as `len(…)`."""

    def wrapped(inner: ast.expr, cost: float, *forms: str) -> Iterator[TextEdit]:
        for form in forms:
            bare = text.operand(inner) if form.startswith("{}") else text.of(inner)
            yield text.replace("expression", cost, inner, form.format(bare))

    match node:
        case ast.For(_, source) if not text.of(source).startswith("range("):
            yield from wrapped(source, 2.5, "range({})", "range(len({}))", "{}[:]", "enumerate({})")
        case ast.For(_, ast.Call(_, [ast.Call(ast.Name("len"), [sized])]) as source):
            yield text.replace("expression", 2.5, source, text.of(sized))
        case ast.Call(ast.Name("range"), [*_, ast.Name() as stop]):
            yield from wrapped(stop, 2.5, "len({})")
        case ast.Return(ast.expr() as value) if not isinstance(value, ast.Constant):
            yield from wrapped(value, 3.5, "list({})", "tuple({})", "{}[::-1]")
        case ast.AugAssign(_, ast.Add(), value) | ast.BinOp(_, ast.Add(), value):
            if not isinstance(value, ast.Constant):
                yield from wrapped(value, 3, "[{}]", "({},)")
        case ast.Assign(_, ast.Name() | ast.Attribute() as value):
            yield from wrapped(value, 3, "{}[:]")
        case ast.Call(ast.Attribute(attr="append"), [ast.Name() | ast.Attribute() as value]):
            yield from wrapped(value, 3.5, "{}[:]")
        case ast.Compare(left, _, [right]):
            for side in (left, right):
                if isinstance(side, ast.Name | ast.Subscript):
                    yield from wrapped(side, 4, "{}[0]", "{}[1]")
            sign = text.text[text.end(left) : text.start(right)]
            for key in ("[0]", "[1]"):
                both = text.operand(left) + key + sign + text.operand(right) + key
                yield TextEdit("expression", 3.5, text.start(left), text.end(right), both)
    match node:
        case (
            ast.Call(ast.Name(), [inner])
            | ast.Subscript(inner, _, ast.Load())
            | ast.List([inner], ast.Load())
            | ast.Tuple([inner], ast.Load())
        ):
            yield text.replace("expression", 3.5, node, text.operand(inner))


def _names(text: EditableFile, scope: EditScope) -> Iterator[TextEdit]:
    variables = list(scope.roles)
    known = {*variables, *text.names, *dir(builtins)}
    uses = [n for n in scope.nodes if isinstance(n, ast.Name)]

    def as_attribute(name: str) -> list[str]:
        return [f"self.{name}"] if "self" in variables else []

    for name in dict.fromkeys(use.id for use in uses if use.id not in known):
        close = get_close_matches(name, sorted(known), 3)
        for rank, other in enumerate(dict.fromkeys([*as_attribute(name), *close, *variables])):
            yield _renamed(text, [use for use in uses if use.id == name], other, 0.5 + rank / 10)
        for start in ("[]", "0"):
            yield text.insert_before("missing_line", 2, scope.statements[0], f"{name} = {start}")
    for use in uses:
        for other in _TWINS.get(use.id, ()):
            yield text.replace("name", 2.5, use, other)
        if use.id in variables and use.id != "self":
            cost = 3 if isinstance(use.ctx, ast.Load) else 4
            others = [*variables, *as_attribute(use.id)]
            yield from (text.replace("name", cost, use, o) for o in others if o != "self")


def _renamed(text: EditableFile, uses: list[ast.Name], new: str, cost: float) -> TextEdit:
    """Replaces every use of a name in one edit: a name that does not exist is a single slip."""
    uses = sorted(uses, key=text.start)
    gaps = (text.text[text.end(a) : text.start(b)] for a, b in pairwise(uses))
    renamed = new.join(["", *gaps, ""])
    span = text.start(uses[0]), text.end(uses[-1])
    return TextEdit("name", cost, *span, renamed, (uses[0].id, new))


def _attributes(
    text: EditableFile, scope: EditScope, expected: Collection[str]
) -> Iterator[TextEdit]:
    known = sorted({*expected, *_METHODS})
    attributes = [node for node in scope.nodes if isinstance(node, ast.Attribute)]
    own = sorted({node.attr for node in attributes if text.of(node.value) == "self"})
    for node in attributes:
        misspelt = [] if node.attr in known else get_close_matches(node.attr, known, 3, 0.5)
        others = _TWINS.get(node.attr, own if node.attr in own else [])
        start, end = text.end(node) - len(node.attr), text.end(node)
        yield from (TextEdit("name", 1, start, end, other) for other in misspelt)
        yield from (TextEdit("name", 2.5, start, end, other) for other in others)


def _header(text: EditableFile, scope: EditScope, expected: Collection[str]) -> Iterator[TextEdit]:
    """Writes the edits of a `def` line: a misspelt name, or a missing `self`."""
    function = scope.function
    if not function or not (header := _DEF.search(text.text, text.start(function))):
        return
    if function.name not in expected:
        absent = sorted(set(expected) - text.names - _METHODS)
        for other in get_close_matches(function.name, absent, 2):
            yield TextEdit("name", 0.5, *header.span(1), other)
    if "." in scope.name and scope.parameters[:1] != ["self"]:
        at = header.end()
        yield TextEdit("name", 0.5, at, at, "self, " if scope.parameters else "self")
