"""otter's tests. Each is a cell with the output that was saved with it, or else a function."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bareme.exercises.importers.cell_tests import NUMPY_NUMBER, CellTest, python_of
from bareme.exercises.importers.graded_notebook import points_error
from bareme.exercises.importers.otter_settings import Config, OtterSettings, config_in
from bareme.exercises.importers.parts import parsed
from bareme.source_text.examples.steps import text_of
from bareme.source_text.notebooks import Cell
from bareme.source_text.syntax import called_name

_TEST_CONFIG = re.compile(
    r"(?is)\A[^\n]*# *BEGIN *TEST *CONFIG[^\n]*(.*?)\n[^\n]*# *END *TEST *CONFIG[^\n]*"
)


def weighed(
    cells: list[Cell], config: Config, assignment: OtterSettings
) -> tuple[list[CellTest], float]:
    """A question's tests and its points, by otter's rules."""
    read = [_test(cell, assignment) for cell in cells]
    tests, stated = [test for test, _points in read], [points for _test, points in read]
    total = config.get("points")
    if isinstance(total, dict) and isinstance(each := total.get("each", 1), int | float):
        total = each * len(tests)
    if isinstance(total, list) and len(total) == len(tests):
        stated, total = total, None
    if not all(isinstance(n, int | float | None) for n in (total, *stated)):
        raise points_error(cells[0])
    spent, unstated = sum(filter(None, stated)), stated.count(None)
    if total is None or not unstated:
        total = spent or min(unstated, 1)
    share = max(total - spent, 0) / unstated if spent and unstated else 1.0
    for test, points in zip(tests, stated, strict=True):
        test.weight = share if points is None else points
    if config.get("all_or_nothing"):
        public = [replace(test, weight=0) for test in tests if not test.hidden]
        whole = CellTest("\n".join(test.code for test in tests), hidden=len(public) < len(tests))
        tests = [*public, whole]
    return tests, total


def _test(cell: Cell, assignment: OtterSettings) -> tuple[CellTest, Any]:
    """The test, and the points that it states."""
    found = _TEST_CONFIG.match(cell.source)
    config = config_in(found[1]) if found else {}
    is_hidden = bool(re.match(r"(?i)\s*#.*\bhidden", cell.source))
    code = python_of(cell.source[found.end() if found else 0 :])
    body = parsed(code).body
    function = _test_function(body, assignment.has_test_functions)
    lines = _calling(function, code) if function else _asserting(body, code, cell, assignment)
    test = CellTest(
        "\n".join(lines),
        hidden=bool(config.get("hidden", is_hidden)),
        hint=str(config.get("failure_message") or ""),
        title=function.name if function else ast.unparse(ast.Module(body[-1:], [])),
    )
    return test, config.get("points")


def _test_function(body: list[ast.stmt], is_function: bool) -> ast.FunctionDef | None:
    """The function that is the cell's test, if any. A call after it is only the teacher's trial."""
    match body:
        case [ast.FunctionDef() as function]:
            return function
        case [ast.FunctionDef(name, arguments) as function, ast.Expr(ast.Call() as call)]:
            takes_env = any(argument.arg == "env" for argument in arguments.args)
            if called_name(call) == name and (is_function or takes_env):
                return function
    return None


def _calling(function: ast.FunctionDef, code: str) -> Iterator[str]:
    """The function, then its call as otter makes it: each parameter gets the notebook's variable of
    that name, and `env` gets all of them."""
    names = [argument.arg for argument in function.args.args]
    yield text_of(function, code)
    yield f"{function.name}({', '.join('globals()' if n == 'env' else n for n in names)})"


def _asserting(
    body: list[ast.stmt], code: str, cell: Cell, assignment: OtterSettings
) -> Iterator[str]:
    """The cell's code, with an assertion in place of the saved output."""

    def plain(text: str) -> str:
        return f"without_numpy({text})" if assignment.may_use_numpy else text

    outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    printed = "".join("".join(output.get("text", "")) for output in outputs)
    results = (o.get("data", {}) for o in outputs if o.get("output_type") != "display_data")
    result = _without_numpy("".join("".join(data.get("text/plain", "")) for data in results))
    last = None
    if body and isinstance(body[-1], ast.Expr):
        last, body = body[-1].value, body[:-1]
    if printed:
        yield "capsys.readouterr()"
    yield from (text_of(node, code) for node in body)
    value = ast.unparse(last) if last else None
    if printed:
        expected = _without_numpy(printed) + result
        expected = "\n".join(line.rstrip() for line in expected.rstrip().split("\n"))
        yield f"assert {plain(f'shown({value}, capsys)')} == {expected!r}"
    elif result in ("True", "") and isinstance(last, ast.Compare):
        yield f"assert {value}"
    elif result in ("True", "False"):
        yield ast.unparse(parsed(f"assert ({value}) == {result}"))
    elif result:
        yield f"assert {plain(f'repr({value})')} == {result!r}"
    elif value:  # The cell showed nothing, or was never run.
        yield f"assert {plain(f'repr({value})')} in ('None', 'True')"


def _without_numpy(shown: str) -> str:
    return re.sub(NUMPY_NUMBER, lambda found: found[1] or found[2], shown)
