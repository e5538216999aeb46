"""Copies of a program with one small change each."""

import ast
import copy
from collections.abc import Iterable, Iterator

from bareme.source_text.syntax import called_name, children_but_hints, last_line, syntax_error

_SWAPS: dict[type, tuple[type, ...]] = {
    ast.Add: (ast.Sub,),
    ast.Sub: (ast.Add,),
    ast.Mult: (ast.Add,),
    ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Mult,),
    ast.Mod: (ast.FloorDiv,),
    ast.And: (ast.Or,),
    ast.Or: (ast.And,),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.Lt: (ast.LtE, ast.Gt),
    ast.LtE: (ast.Lt, ast.GtE),
    ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_TWINS = {"all": "any", "any": "all", "min": "max", "max": "min", "sorted": "list"}

_PLOTTERS = ("plt", "pyplot", "ax", "fig")
_OF_PLOTS = """
    axhline axis axvline close figure grid legend savefig show tight_layout title xlabel xlim xticks
    ylabel ylim yticks
""".split()
_OF_TURTLES = ("exitonclick", "hideturtle", "mainloop", "showturtle", "speed", "tracer")
_STYLE_KEYWORDS = ("edgecolor", "figsize", "label", "linestyle", "linewidth", "marker")


def mutants(source: str, roots: Iterable[ast.AST]) -> Iterator[str]:
    """Each different text that compiles after one small change under one of the nodes `roots`."""
    lines, seen = source.encode().split(b"\n"), {source}
    for root in roots:
        for node in _changeable(root):
            for changed in _variants(node):
                try:
                    text = ast.unparse(changed)
                except RecursionError:  # a sum of hundreds of terms
                    continue
                if isinstance(changed, ast.BinOp | ast.BoolOp | ast.UnaryOp | ast.Compare):
                    text = f"({text})"
                mutant = _replaced(lines, node, text)
                if mutant not in seen and not syntax_error(mutant):
                    seen.add(mutant)
                    yield mutant


def _changeable(root: ast.AST) -> Iterator[ast.expr | ast.stmt]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if _is_left_alone(node):
            continue
        if isinstance(node, ast.expr | ast.stmt):
            yield node
        waiting += reversed(children_but_hints(node))


def _is_left_alone(node: ast.AST) -> bool:
    """Whether changing this would make no wrong program: wording, assertions, a drawing's style."""
    match node:
        case ast.Expr(ast.Constant()) | ast.JoinedStr() | ast.Assert():
            return True
        case ast.Call():
            return called_name(node) == "input"
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(owner), name))) if owner in _PLOTTERS:
            return name.removeprefix("set_") in _OF_PLOTS
        case ast.Expr(ast.Call() as call):
            return called_name(call) in _OF_TURTLES
        case ast.keyword(name):
            return name in _STYLE_KEYWORDS
    return False


def _variants(node: ast.AST) -> Iterator[ast.AST]:
    def with_field(name: str, value: object) -> ast.AST:
        changed = copy.copy(node)
        setattr(changed, name, value)
        return changed

    match node:
        case ast.Constant(bool(truth)):
            yield ast.Constant(not truth)
        case ast.Constant(int(number) | float(number)):
            yield from (ast.Constant(number + step) for step in (1, -1))
        case ast.Constant(str(text)):
            yield ast.Constant(text + "X")
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (with_field("op", other()) for other in _SWAPS.get(type(op), ()))
        case ast.Compare(ops=ops):
            for index, comparison in enumerate(ops):
                for other in _SWAPS[type(comparison)]:
                    yield with_field("ops", [*ops[:index], other(), *ops[index + 1 :]])
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield operand
        case ast.Name(name, ast.Load()) if name in _TWINS:
            yield ast.Name(_TWINS[name])
        case ast.Return(None | ast.Constant(None)):
            pass
        case ast.Return():
            yield ast.Return()
        case ast.Expr() | ast.Raise() | ast.Break() | ast.Continue():
            yield ast.Pass()
        case ast.Assign([ast.Attribute() | ast.Subscript()]):
            yield ast.Pass()


def _replaced(lines: list[bytes], node: ast.expr | ast.stmt, text: str) -> str:
    first, last = node.lineno - 1, last_line(node) - 1
    middle = lines[first][: node.col_offset] + text.encode() + lines[last][node.end_col_offset :]
    return b"\n".join([*lines[:first], middle, *lines[last + 1 :]]).decode()
