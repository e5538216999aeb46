"""Examples that compare as a teacher would: floats but for rounding, and lists in any order."""

import ast
import copy
import re

from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, is_literal
from bareme.source_text.syntax import called_name, mentions

_GIVE_FLOATS = {"float", "math", "statistics", "np", "numpy", "sqrt", "pi", "mean", "fmean", "exp"}
_EQUALITIES = ("assertEqual", "assertListEqual", "assertTupleEqual", "assertDictEqual")


def lenient(check: Step, set_up: list[Step], solution: Solution, any_order: bool) -> Step:
    """The check with `about` or `any_order` around what it expects, where one of them applies."""
    reached = (part for step in (*set_up, check) for part in solution.reached(step.tree))
    rewriter = _Lenient(solution, any(map(_may_give_floats, reached)), any_order)
    tree = rewriter.visit(copy.deepcopy(check.tree))
    if ast.dump(tree) == ast.dump(check.tree):
        return check
    return Step(ast.unparse(tree), is_check=True, hidden=check.hidden, test_name=check.test_name)


def _may_give_floats(code: ast.AST) -> bool:
    for node in ast.walk(code):
        if isinstance(node, ast.Div) or type(getattr(node, "value", None)) is float:
            return True
    return not _GIVE_FLOATS.isdisjoint(mentions(code))


class _Lenient(ast.NodeTransformer):
    def __init__(self, solution: Solution, has_floats: bool, any_order: bool) -> None:
        self._solution, self._has_floats, self._any_order = solution, has_floats, any_order

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        conditions = [node.test]
        if isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And):
            conditions = node.test.values
        for condition in conditions:
            match condition:
                case ast.Compare(left, [ast.Eq()], [right]):
                    condition.left, *condition.comparators = self._sides(left, right)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_equality = called_name(node) in _EQUALITIES and len(node.args) > 1
        sides = self._sides(*node.args[:2]) if is_equality else node.args[:2]
        if sides != node.args[:2] and isinstance(node.func, ast.Attribute):
            node.func.attr, node.args[:2] = "assertEqual", sides
        return node

    def _sides(self, left: ast.expr, right: ast.expr) -> list[ast.expr]:
        is_turned = is_literal(left) and not is_literal(right)
        actual, expected = (right, left) if is_turned else (left, right)
        wrapper = self._wrapper(actual, expected)
        return [actual, ast.Call(ast.Name(wrapper), [expected], [])] if wrapper else [left, right]

    def _wrapper(self, actual: ast.expr, expected: ast.expr) -> str:
        if isinstance(expected, ast.Call) and called_name(expected) in ("approx", "len"):
            return ""
        if isinstance(actual, ast.Call) and called_name(actual) in ("len", "type"):
            return ""
        if self._any_order and isinstance(expected, ast.List | ast.Tuple | ast.Name):
            return "any_order"
        return "about" if self._has_floats and self._may_hold_numbers(expected) else ""

    def _may_hold_numbers(self, expected: ast.expr) -> bool:
        """Whether rounding could matter to this value. It does not where a call may make one of the
        solution's objects, which compares in its own way."""
        if not is_literal(expected):
            definitions = self._solution.definitions.values()
            has_classes = any(isinstance(node, ast.ClassDef) for node in definitions)
            return not (has_classes and isinstance(expected, ast.Call))
        values = [node.value for node in ast.walk(expected) if isinstance(node, ast.Constant)]
        has_decimals = any(isinstance(v, str) and re.search(r"\d\.\d", v) for v in values)
        return has_decimals or any(type(value) in (int, float) for value in values)
