"""What one of nbgrader's test cells asks, and what it scores."""

import ast
import re
from collections.abc import Iterator

from bareme.exercises.importers.cell_tests import CellTest, python_of, steps_left_by
from bareme.exercises.importers.parts import parsed
from bareme.source_text.examples.steps import text_of
from bareme.source_text.notebooks import Cell
from bareme.source_text.python_text import masked
from bareme.source_text.syntax import called_name, is_docstring, mentions, parse_or_empty
from bareme.support.i18n import _

_AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED +)?AUTOTEST (.*)$")


def keeping_autotests(cell: Cell) -> str:
    """The cell as the reference has it, or nothing if it has no `AUTOTEST` line.

    nbgrader compares each expression of such a line with its value in the solution, at that cell.
    So the reference keeps that value in a variable, which the test then asks for.
    """
    keeping = "{name} = __import__('copy').deepcopy({value})"
    return _with_autotests_as(keeping, cell.source, cell) if _AUTOTEST.search(cell.source) else ""


def without_autotests(text: str) -> str:
    return _AUTOTEST.sub(r"\1", text)


def _with_autotests_as(statement: str, text: str, cell: Cell) -> str:
    """Some `text` of the cell, with the `statement` for each expression of an `AUTOTEST` line."""
    autotests = [found[0] for found in _AUTOTEST.finditer(cell.source)]

    def rewrite(found: re.Match[str]) -> str:
        name = f"autotest_{cell.number}_{autotests.index(found[0])}"
        values = map(ast.unparse, parsed(found[2].strip()).body)
        lines = (statement.format(name=f"{name}_{n}", value=v) for n, v in enumerate(values))
        return "\n".join(found[1] + line for line in lines)

    return _AUTOTEST.sub(rewrite, text)


def tests_of(cell: Cell, public: str, points: float) -> Iterator[CellTest]:
    """The tests of a cell. One with a hidden part is a hidden check, and its `public` part
    advice."""
    check = "assert ({value}) == about(reference.{name})"
    code, advice = (python_of(_with_autotests_as(check, t, cell)) for t in (cell.source, public))
    if advice != code and any(not is_docstring(node) for node in parse_or_empty(advice).body):
        yield CellTest(advice, weight=0)
    leaves = steps_left_by(code, advice)
    yield CellTest(_scored(code, points), points, hidden=advice != code, leaves=leaves)


def _scored(code: str, points: float) -> str:
    """The cell's code, made to score as nbgrader does from its outputs: a number is its score, and
    text on stderr makes it fail."""
    tree = parsed(code)
    lines = [text_of(node, code) for node in tree.body]
    is_silenced = masked(code).replace("#", "").rstrip().endswith(";")
    match tree.body[-1:]:
        case [ast.Expr(ast.Compare() | ast.BoolOp() as value)]:
            # nbgrader would give every point for False, which is hardly what the teacher meant.
            reason = _("This test cell shows False, for which nbgrader gives every point.")
            lines[-1] = f"if str({ast.unparse(value)}) == 'False':\n    ask_teacher({reason!r})"
        case [ast.Expr(value) as last] if points and not (is_silenced or is_docstring(last)):
            if not (isinstance(value, ast.Call) and _returns_nothing(called_name(value))):
                lines[-1] = f"cell_score({ast.unparse(value)}, {points:g})"
    if "stderr" in mentions(tree):
        lines.append("assert not capsys.readouterr().err")
    return "\n".join(lines)


def _returns_nothing(function: str) -> bool:
    return function in ("print", "display") or function.startswith("assert")
