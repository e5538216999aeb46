"""Public tests as code for a notebook's cell, which has neither pytest nor the test's folder."""

import ast
import copy
import re
import sys
from collections.abc import Collection
from typing import NamedTuple

from bareme.source_text.examples.nodes import bound_in, contains
from bareme.source_text.examples.solution import BUILTINS
from bareme.source_text.imports import imported_modules, with_single_imports
from bareme.source_text.reachability import (
    bound_by,
    by_name,
    global_names,
    reach_by_name,
)
from bareme.source_text.syntax import Import, called_name, definition_in, is_docstring, parse

_MOST_CASES = 5
_UNITTEST = {
    "assertEqual": "({}) == ({})",
    "assertListEqual": "({}) == ({})",
    "assertNotEqual": "({}) != ({})",
    "assertAlmostEqual": "abs(({}) - ({})) < 1e-6",
    "assertIn": "({}) in ({})",
    "assertTrue": "({})",
    "assertFalse": "not ({})",
    "assertIsNone": "({}) is None",
}
_TEST_SUPPORT = {"pytest", "hypothesis", "bareme", "unittest", "sys"}


class CellExample(NamedTuple):
    """A test as plain `code`, with the imports and helpers that it needs as its `set_up`, and the
    student's names that it `uses`."""

    set_up: list[str]
    code: str
    uses: set[str]


class CellWriter:
    """Rewrites the tests of one file, for a notebook that is `module` and will define `names`."""

    def __init__(
        self, tests: ast.Module, module: str, names: Collection[str], libraries: Collection[str]
    ) -> None:
        self._tests, self._names = tests, set(names)
        self._importable = {*sys.stdlib_module_names, *libraries} - _TEST_SUPPORT
        self._renamed: dict[str, str] = {}
        self._modules: set[str] = set()
        top = []
        for node in with_single_imports(tests.body):
            match node:
                case ast.ImportFrom(source, [alias]) if source == module:
                    self._renamed[bound_by(alias)] = alias.name
                case ast.Import([alias]) if alias.name == module:
                    self._modules.add(bound_by(alias))
                case _:
                    top.append(node)
        self._definitions = by_name(top)

    def example(self, path: list[str]) -> CellExample | None:
        """The test at `[class,] function` as plain code. None if it cannot do without its
        runner."""
        test = definition_in(self._tests, ".".join(path))
        if not isinstance(test, ast.FunctionDef) or (cases := _cases(test)) is None:
            return None
        own = self._plain([node for node in test.body if not is_docstring(node)])
        body = [node for case in cases for node in (*self._plain(case), *own)]
        used = reach_by_name(
            body, self._definitions, lambda node: sorted(global_names(self._plain([node])[0]))
        )
        others = (node for node in used if node not in body)
        needed = sorted(others, key=lambda node: 0 if isinstance(node, Import) else node.lineno)
        set_up = self._plain(needed)
        whole = ast.Module([*set_up, *body], [])
        bound = bound_in(whole.body)
        free = global_names(whole) - bound - BUILTINS
        if not own or not free <= self._names or not all(map(self._is_available, needed)):
            return None
        code = "\n".join(map(ast.unparse, body))
        helpers = list(map(ast.unparse, set_up))
        returns = any(contains(part, ast.Return) for part in body)
        if returns or bound & self._names:  # it must not overwrite the student's variables
            function = copy.copy(test)
            function.args = ast.arguments([], [], None, [], [], None, [])
            function.body, function.decorator_list = whole.body, []
            helpers, code = [], f"{ast.unparse(function)}\n{test.name}()"
        return CellExample(helpers, code, global_names(whole) & self._names)

    def _plain(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        rewriter = _WithoutPytest(self._modules, self._renamed)
        return [ast.fix_missing_locations(rewriter.visit(copy.deepcopy(s))) for s in statements]

    def _is_available(self, node: ast.stmt) -> bool:
        modules = imported_modules(node) if isinstance(node, Import) else ()
        return all(module.partition(".")[0] in self._importable for module, _line in modules)


def _cases(test: ast.FunctionDef) -> list[list[ast.stmt]] | None:
    """The assignments that stand for each case of `parametrize`. None if it needs a fixture."""
    cases: list[list[ast.stmt]] = [[]]
    for decorator in test.decorator_list:
        match decorator:
            case ast.Call(
                ast.Attribute(attr="parametrize"),
                [ast.Constant(str(names)), ast.List(values) | ast.Tuple(values)],
            ):
                each = [parse(f"{names.strip()} = {ast.unparse(value)}").body for value in values]
                cases = [[*case, *one] for case in cases for one in each][:_MOST_CASES]
    given = bound_in(node for case in cases[:1] for node in case)
    return cases if {argument.arg for argument in test.args.args} <= {"self", *given} else None


class _WithoutPytest(ast.NodeTransformer):
    """Rewrites the helpers of pytest and unittest in plain Python. It leaves those that it cannot,
    and the example is then left out."""

    def __init__(self, modules: set[str], renamed: dict[str, str]) -> None:
        self._modules, self._renamed = modules, renamed

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.Name(self._renamed.get(node.id, node.id), node.ctx)

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        if isinstance(node.value, ast.Name) and node.value.id in self._modules:
            return ast.Name(node.attr, node.ctx)
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        match node:
            case ast.Compare(left, [ast.Eq()], [ast.Call(args=[value], keywords=[]) as call]):
                is_number = isinstance(value, ast.Constant | ast.UnaryOp | ast.BinOp)
                if called_name(call) in ("approx", "about") and is_number:
                    gap = ast.unparse(ast.BinOp(left, ast.Sub(), value))
                    return ast.parse(f"abs({gap}) < 1e-6", mode="eval").body
                if called_name(call) == "about" and not re.search(r"\d\.\d", ast.unparse(value)):
                    node.comparators = [value]
                if called_name(call) == "any_order":
                    sides = (f"sorted({ast.unparse(side)}, key=str)" for side in (left, value))
                    return ast.parse(" == ".join(sides), mode="eval").body
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        self.generic_visit(node)
        match node.value:
            case ast.Call(ast.Attribute(ast.Name("self"), name), arguments, []):
                pattern = _UNITTEST.get(name)
                if pattern and len(arguments) == pattern.count("{}"):
                    return parse("assert " + pattern.format(*map(ast.unparse, arguments))).body[0]
        return node

    def visit_With(self, node: ast.With) -> ast.AST:
        self.generic_visit(node)
        match node.items:
            case [ast.withitem(ast.Call(args=[error]) as call, None)]:
                if called_name(call) in ("raises", "assertRaises"):
                    handler = ast.ExceptHandler(error, None, [ast.Pass()])
                    failure = ast.Assert(ast.Constant(False), ast.Constant(ast.unparse(error)))
                    return ast.Try(node.body, [handler], [failure], [])
        return node
