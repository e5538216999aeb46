"""Finding a student's own tests, in whatever form they wrote them."""

import ast
from collections.abc import Iterator
from typing import Any

from bareme.grading.engine.program import Module
from bareme.source_text.own_tests import flattened
from bareme.source_text.syntax import Function, mentions, statements_in

_LIBRARIES = ("doctest", "hypothesis", "pytest", "unittest")
_PYTEST_FIXTURES = {"capsys", "monkeypatch", "tmp_path"}


class TestCode:
    """Where a student's tests are. The first of the `modules` defines the tested `function`.

    `files` has the name, the tests and the doctests of each module. `properties` are the lines
    inside Hypothesis tests.
    """

    def __init__(self, modules: list[Module], function: str) -> None:
        self.function = function
        self.properties: set[tuple[str, int]] = set()
        self._libraries: set[str] = set()
        self.files = tuple(self._plan(module) for module in modules)
        self.libraries = tuple(name for name in _LIBRARIES if name in self._libraries)

    def _plan(self, module: Module) -> tuple[Any, ...]:
        tree = module.tree
        doctests = []
        for node in statements_in(tree):
            match node:
                case ast.Import(names):
                    self._libraries |= {alias.name.partition(".")[0] for alias in names}
                case ast.ImportFrom(str(name)):
                    self._libraries.add(name.partition(".")[0])
                case ast.Expr(ast.Constant(str(text))) if ">>>" in text:
                    doctests.append((node.lineno, text))
                    self._libraries.add("doctest")
        statements = (node for node, _is_main_block in flattened(tree.body))
        tests = [test for node in statements for test in self._tests(module.name, node)]
        return module.name, tests, sorted(doctests)

    def _tests(self, file: str, node: ast.stmt, owner: str = "") -> Iterator[tuple[Any, ...]]:
        """For each test: its line, whether it takes arguments, then its class and its name."""
        if isinstance(node, ast.ClassDef) and not owner:
            for member in node.body:
                if getattr(member, "name", "").startswith("test"):
                    yield from self._tests(file, member, node.name)
        if not isinstance(node, Function) or node.name == self.function:
            return
        decorators = "\n".join(map(ast.unparse, node.decorator_list))
        is_property = "given" in decorators
        if is_property:
            lines = range(node.lineno, (node.end_lineno or 0) + 1)
            self.properties |= {(file, line) for line in lines}
        required = len(node.args.args) - len(node.args.defaults)
        needs_arguments = not is_property and required > (1 if owner else 0)
        is_test = node.name.lower().startswith("test")
        if not needs_arguments:
            asserts = any(isinstance(n, ast.Assert) for n in statements_in(node))
            checks_the_function = asserts and self.function in mentions(node)
            is_test = (is_test or checks_the_function) and "fixture" not in decorators
        elif is_test and any(argument.arg in _PYTEST_FIXTURES for argument in node.args.args):
            self._libraries.add("pytest")
        if is_test:
            yield node.lineno, needs_arguments, *filter(None, (owner, node.name))
