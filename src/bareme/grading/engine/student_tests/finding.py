"""Finding a student's own tests, in whatever form they wrote them."""

import ast
from collections.abc import Iterator
from typing import Any

from bareme.grading.engine.program import Module
from bareme.source_text.own_tests import flattened
from bareme.source_text.syntax import Function, mentions, statements_in

_LIBRARIES = ("doctest", "hypothesis", "pytest", "unittest")


class TestCode:
    """`modules` start with the one that defines `function`. `properties` are the lines inside
    Hypothesis tests. `files` has the name, the tests and the doctests of each module."""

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
        if isinstance(node, ast.ClassDef) and not owner:
            for member in node.body:
                if getattr(member, "name", "").startswith("test"):
                    yield from self._tests(file, member, node.name)
        if not isinstance(node, Function) or node.name == self.function:
            return
        is_property = any("given" in ast.unparse(decorator) for decorator in node.decorator_list)
        if is_property:
            lines = range(node.lineno, (node.end_lineno or 0) + 1)
            self.properties |= {(file, line) for line in lines}
        needs_arguments = (
            len(node.args.args) - len(node.args.defaults) > bool(owner) and not is_property
        )
        is_named = node.name.lower().startswith("test")
        asserts = any(isinstance(n, ast.Assert) for n in statements_in(node))
        is_fixture = any("fixture" in ast.unparse(decorator) for decorator in node.decorator_list)
        if is_named and needs_arguments:
            if {argument.arg for argument in node.args.args} & {
                "capsys",
                "monkeypatch",
                "tmp_path",
            }:
                self._libraries.add("pytest")
            yield node.lineno, True, *filter(None, (owner, node.name))
        elif (
            not needs_arguments
            and not is_fixture
            and (is_named or (asserts and self.function in mentions(node)))
        ):
            yield node.lineno, False, *filter(None, (owner, node.name))
