"""Compiling a grader's module so that a failure can show its values and its call.

No verdict comes from the rewritten tests. `confined/checks/rewritten.py` supplies the hooks.
Before and after:

    assert f(2) == 4
    assert __asserting__() and __compare__("Eq", __calling__(f)(2), 4)
"""

import ast
import re
from importlib.util import decode_source
from types import CodeType

from bareme.source_text.syntax import parse, room_to_recurse

_MEASURES = re.compile(r"\b(gc|weakref|tracemalloc|timeit|perf_counter|process_time|time\.time)\b")
"""Recording calls takes time and keeps objects alive, which such tests would notice."""


def instrumented(path: str, content: bytes) -> CodeType:
    text = decode_source(content)
    hooks = _Hooks(records_calls=not _MEASURES.search(text))
    with room_to_recurse():
        tree = ast.fix_missing_locations(hooks.visit(parse(text)))
        code: CodeType = compile(tree, path, "exec", dont_inherit=True)
    return code


def _hook(name: str, place: ast.AST, *arguments: ast.expr) -> ast.expr:
    return ast.copy_location(ast.Call(ast.Name(name, ast.Load()), list(arguments), []), place)


def _noting_comparisons(condition: ast.expr) -> ast.expr:
    """Hook the comparisons that fail an assertion by being false, so none under `not` or `or`."""
    match condition:
        case ast.BoolOp(ast.And(), parts):
            return ast.BoolOp(ast.And(), [_noting_comparisons(part) for part in parts])
        case ast.Compare(left, [operator], [right]):
            name = ast.Constant(type(operator).__name__)
            condition = _hook("__compare__", condition, name, left, right)
    return ast.BoolOp(ast.And(), [_hook("__asserting__", condition), condition])


class _Reads(ast.NodeTransformer):
    """Hooks each attribute that is read, so that a wrong one is not blamed on an earlier call."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        node.value = _hook("__reading__", node, node.value)
        return node


class _Hooks(ast.NodeTransformer):
    def __init__(self, records_calls: bool) -> None:
        self._records_calls = records_calls

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        self.generic_visit(node)
        if self._records_calls:
            node.test = _Reads().visit(node.test)
        node.test = _noting_comparisons(node.test)
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if self._records_calls:
            node.func = _hook("__calling__", node, node.func)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if not self._records_calls:
            return node
        for target in node.targets:
            parts = target.elts if isinstance(target, ast.Tuple) else [target]
            for part in parts:
                if isinstance(part, ast.Attribute):
                    part.value = _hook("__assigning__", part, part.value)
        return node

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return node  # its annotation may be read as text
