"""The master notebook of `otter assign`. A test is a cell and the output that was saved with it."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from bareme.importers import markers, templates
from bareme.importers.graded_notebook import GradedNotebook, Test, python_of
from bareme.importers.parts import parsed
from bareme.importers.sketch import Rewritten, Sketch, Unusable, id_from
from bareme.source.examples.steps import text_of
from bareme.source.notebooks import Cell, read_cells
from bareme.support.i18n import _
from bareme.support.text import decode

_BOUNDARY = re.compile(
    r"(?:```otter\s*)?# *(BEGIN|END|ASSIGNMENT) +(QUESTION|SOLUTION|TESTS|PROMPT|CONFIG)\b", re.I
)
_TEST_CONFIG = re.compile(r"(?is)\A[^\n]*# *BEGIN TEST CONFIG(.*?)\n[^\n]*# *END TEST CONFIG[^\n]*")
_IGNORED = re.compile(r"(?i)\s*##? *ignore *#*\s*(\n|$)")
_STAND_IN = '''"""Stands in for otter, so that a notebook made for it runs without it."""


class Notebook:
    def __init__(self, *arguments, **options):
        pass

    def __getattr__(self, name):
        return lambda *arguments, **options: None
'''


def recognises(cells: Sequence[Cell]) -> bool:
    return any(_boundary(cell) == ("BEGIN", "QUESTION") for cell in cells)


def read(source: Path, rewritten: Rewritten) -> Sketch:
    cells = read_cells(decode(source.read_bytes())[0])
    name = id_from(source.stem) or "notebook"
    notebook = GradedNotebook(name, name)
    rest = (cell for cell in cells if not _IGNORED.match(cell.source))
    for cell in rest:
        if _boundary(cell) == ("BEGIN", "QUESTION"):
            _add_question(notebook, _config(cell.source), list(_until("QUESTION", rest)))
        elif _boundary(cell) == ("BEGIN", "SOLUTION"):
            for solution in _until("SOLUTION", rest):
                _add_solution(notebook, solution)
        elif not _boundary(cell):
            _add_given(notebook, cell)
    sketch = notebook.finish(source)
    sketch.template["otter.py"] = _STAND_IN.encode()
    return sketch


def _boundary(cell: Cell) -> tuple[str, str] | None:
    found = _BOUNDARY.match(cell.source.strip()) if cell.kind != "code" else None
    return (found[1].upper(), found[2].upper()) if found else None


def _until(block: str, cells: Iterator[Cell]) -> Iterator[Cell]:
    for cell in cells:
        if _boundary(cell) == ("END", block):
            return
        yield cell
    raise Unusable(_("“# BEGIN {block}” has no “# END {block}” after it").format(block=block))


def _add_question(notebook: GradedNotebook, config: dict[str, Any], cells: list[Cell]) -> None:
    name, rest = str(config.get("name", "question")), iter(cells)
    tests: list[Cell] = []
    solutions: list[Cell] = []
    is_manual = bool(config.get("manual"))
    for cell in rest:
        match _boundary(cell):
            case "BEGIN", "TESTS":
                tests += [test for test in _until("TESTS", rest) if test.kind == "code"]
            case "BEGIN", "SOLUTION":
                block = list(_until("SOLUTION", rest))
                if is_manual and not solutions:
                    _add_manual(notebook, name, config, block)
                solutions += block
                for solution in block:
                    _add_solution(notebook, solution)
            case None:
                _add_given(notebook, cell)
    if is_manual and not solutions:
        _add_manual(notebook, name, config, [])
    if tests and not is_manual:
        weighed, points = _weighed(tests, config)
        question = notebook.add_tests(name, weighed, points)
        question.until = [f'grader.check("{name}")']
        notebook.add_marker(question)


def _add_manual(
    notebook: GradedNotebook, name: str, config: dict[str, Any], solution: list[Cell]
) -> None:
    points = config.get("points")
    if not isinstance(points, int | float):
        points = 1
        notebook.sketch.guesses.append(_("1 point for each of: {names}.").format(names=name))
    in_prose = bool(solution) and all(cell.kind == "markdown" for cell in solution)
    rubric = "\n\n".join(cell.source for cell in solution)
    notebook.add_manual(name, points, rubric, in_prose=in_prose)


def _add_solution(notebook: GradedNotebook, cell: Cell) -> None:
    if cell.kind == "code":
        notebook.add_cell(cell, markers.without_solutions(cell.source, templates.blank()))
    else:  # otter's own words, which its students' notebooks have
        notebook.add_cell(cell, "_Type your answer here, replacing this text._")


def _add_given(notebook: GradedNotebook, cell: Cell) -> None:
    if cell.kind == "code" and markers.solution_lines(cell.source):
        _add_solution(notebook, cell)
    else:
        notebook.add_cell(cell)


def _config(text: str) -> dict[str, Any]:
    """The little YAML that a question or a test has: `key: value`, and lists of numbers."""
    config: dict[str, Any] = {}
    for key, written in re.findall(r"(?m)^\s*(\w+):(.*(?:\n\s*- .*)*)", text):
        items = re.findall(r"\n\s*- (.*)", written)
        config[key] = list(map(_scalar, items)) if items else _scalar(written)
    return config


def _scalar(text: str) -> Any:
    text = text.strip()
    with suppress(ValueError, SyntaxError):
        return ast.literal_eval(text)
    bare = text.partition(" #")[0].strip()
    return {"true": True, "false": False, "null": None, "": None}.get(bare.lower(), bare)


def _weighed(cells: list[Cell], config: dict[str, Any]) -> tuple[list[Test], float]:
    """The tests and the question's points, by otter's rules."""
    read = [_test(cell) for cell in cells]
    tests, stated = [test for test, _points in read], [points for _test, points in read]
    total = config.get("points")
    if isinstance(config.get("each"), int | float):
        total = config["each"] * len(tests)
    if isinstance(total, list) and len(total) == len(tests):
        stated, total = total, None
    if not all(isinstance(n, int | float | None) for n in (total, *stated)):
        raise Unusable(
            _("the points of cell {number} are not a number").format(number=cells[0].number)
        )
    spent, unstated = sum(filter(None, stated)), stated.count(None)
    if total is None or not unstated:
        total = spent or min(unstated, 1)
    share = (total - spent) / unstated if spent and unstated else 1.0
    for test, points in zip(tests, stated, strict=True):
        test.weight = share if points is None else points
    if config.get("all_or_nothing"):
        public = [replace(test, weight=0) for test in tests if not test.hidden]
        whole = Test("\n".join(test.code for test in tests), hidden=len(public) < len(tests))
        tests = [*public, whole]
    return tests, total


def _test(cell: Cell) -> tuple[Test, Any]:
    """The test, and the points that it states."""
    found = _TEST_CONFIG.match(cell.source)
    config = _config(found[1]) if found else {}
    is_hidden = bool(re.match(r"(?i)\s*#.*\bhidden\b", cell.source))
    code = python_of(cell.source[found.end() if found else 0 :])
    test = Test(
        "\n".join(_asserting(code, cell)),
        hidden=bool(config.get("hidden", is_hidden)),
        hint=str(config.get("failure_message") or ""),
    )
    return test, config.get("points")


def _asserting(code: str, cell: Cell) -> Iterator[str]:
    """The cell's code, with an assertion in place of the saved output."""
    body = parsed(code).body
    printed = "".join("".join(output.get("text", "")) for output in cell.outputs)
    result = "".join("".join(o.get("data", {}).get("text/plain", "")) for o in cell.outputs)
    last = None
    if body and isinstance(body[-1], ast.Expr):
        last, body = body[-1].value, body[:-1]
    yield from ["capsys.readouterr()"] if printed else []
    yield from (text_of(node, code) for node in body)
    value = ast.unparse(last) if last else None
    if printed:
        expected = "\n".join(line.rstrip() for line in (printed + result).rstrip().split("\n"))
        yield f"assert shown({value}, capsys) == {expected!r}"
    elif result in ("True", "np.True_", "") and isinstance(last, ast.Compare):
        yield f"assert {value}"
    elif result in ("True", "False", "np.True_", "np.False_"):  # numpy 2 shows its own otherwise
        yield ast.unparse(parsed(f"assert ({value}) == {'True' in result}"))
    elif result:
        yield f"assert repr({value}) == {result!r}"
    elif value:
        yield value
    elif len(body) == 1 and isinstance(function := body[0], ast.FunctionDef):
        yield f"{function.name}({', '.join(argument.arg for argument in function.args.args)})"
