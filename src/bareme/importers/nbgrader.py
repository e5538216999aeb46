"""An nbgrader source notebook. As there, a test cell earns all of its points or none."""

import ast
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from bareme.importers import markers, templates
from bareme.importers.graded_notebook import GradedNotebook, Test, python_of
from bareme.importers.parts import parsed
from bareme.importers.sketch import Rewritten, Sketch, Unusable, id_from
from bareme.source.notebooks import Cell, read_cells
from bareme.source.syntax import parse_or_empty
from bareme.support.i18n import _
from bareme.support.text import decode

_MARK_SCHEME = re.compile(
    r"(?ms)^.{0,8}?BEGIN MARK SCHEME[^\n]*\n(.*?)^[^\n]*END MARK SCHEME[^\n]*"
)
_AUTOTEST = re.compile(r"(?m)^([ \t]*)#+ *(?:HASHED +)?AUTOTEST (.*)$")


def recognises(cells: Sequence[Cell]) -> bool:
    return any(_role(cell).get("grade") or _role(cell).get("task") for cell in cells)


def read(source: Path, rewritten: Rewritten) -> Sketch:
    cells = read_cells(decode(source.read_bytes())[0])
    solutions = [cell for cell in cells if _role(cell).get("solution")]
    has_markers = any(markers.solution_lines(cell.source) for cell in solutions)
    if solutions and not has_markers and all("checksum" in _role(cell) for cell in solutions):
        raise Unusable(_("it is the students' copy of a notebook; give the teacher's"))
    name = id_from(source.stem) or "notebook"
    assignment = source.resolve().parent
    in_a_course = assignment.parent.name == "source" and id_from(assignment.name)
    notebook = GradedNotebook(f"{in_a_course}-{name}"[:60] if in_a_course else name, name)
    answered = ""
    for are_tests, group in groupby(cells, _is_test):
        if are_tests:
            _add_tests(notebook, list(group), answered, cells)
            answered = ""
            continue
        for cell in group:
            _add_cell(notebook, cell)
            answered = _name(cell) if _role(cell).get("solution") else answered
    return notebook.finish(source)


def _role(cell: Cell) -> dict[str, Any]:
    role = cell.metadata.get("nbgrader")
    return role if isinstance(role, dict) else {}


def _is_test(cell: Cell) -> bool:
    role = _role(cell)
    return cell.kind == "code" and bool(role.get("grade")) and not role.get("solution")


def _points(cell: Cell) -> float:
    try:
        return float(_role(cell).get("points") or 0)
    except (TypeError, ValueError):
        raise Unusable(
            _("the points of cell {number} are not a number").format(number=cell.number)
        ) from None


def _name(cell: Cell) -> str:
    """The teacher's id for the cell. One that nbgrader made up says less than the code, or
    than the heading above it."""
    id = str(_role(cell).get("grade_id") or "")
    if id and not re.fullmatch(r"cell-[0-9a-f]+", id):
        return id
    defined = re.search(r"(?m)^(?:def|class) (\w+)", cell.source) if cell.kind == "code" else None
    return defined[1] if defined else ""


def _add_cell(notebook: GradedNotebook, cell: Cell) -> None:
    role = _role(cell)
    if role.get("task"):
        scheme = "\n".join(_MARK_SCHEME.findall(cell.source))
        notebook.add_cell(cell._replace(source=_MARK_SCHEME.sub("", cell.source)))
        notebook.add_manual(_name(cell), _points(cell), scheme, in_prose=False)
    elif role.get("solution"):
        is_code = cell.kind == "code"
        blank = templates.blank() if is_code else _("*Write your answer here.*")
        if markers.solution_lines(cell.source):
            blank = markers.without_solutions(cell.source, blank)
        if role.get("grade"):
            notebook.add_manual(_name(cell), _points(cell), cell.source, in_prose=not is_code)
        notebook.add_cell(cell, _MARK_SCHEME.sub("", blank))
    elif markers.solution_lines(cell.source):
        notebook.add_cell(cell, markers.without_solutions(cell.source, templates.blank()))
    else:
        notebook.add_cell(cell, locked=bool(role.get("locked")))


def _add_tests(
    notebook: GradedNotebook, group: list[Cell], answered: str, cells: list[Cell]
) -> None:
    """Test cells that follow each other are one question, named after the answer above them."""
    tests = [test for cell in group for test in _tests(cell, notebook.sketch)]
    question = notebook.add_tests(answered or _name(group[0]), tests, sum(map(_points, group)))
    lines = map(str.strip, _public(group[0]).split("\n"))
    if line := next((line for line in lines if _is_a_landmark(line, cells)), ""):
        question.until = [line]
    else:
        notebook.add_marker(question)
    for cell in group:
        notebook.add_test_cell(cell, _public(cell))


def _public(cell: Cell) -> str:
    return _AUTOTEST.sub(r"\1", markers.without_hidden_tests(cell.source))


def _is_a_landmark(line: str, cells: list[Cell]) -> bool:
    """Whether the line tells its cell from the others, in a student's notebook too."""
    is_common = len(line) < 8 or line.startswith(("import ", "from "))
    return not is_common and sum(c.source.count(line) for c in cells if c.kind == "code") == 1


def _tests(cell: Cell, sketch: Sketch) -> Iterator[Test]:
    """A cell with a hidden part is a hidden check. Its public part is then advice."""
    code = python_of(_AUTOTEST.sub(lambda found: _autotest(found, sketch), cell.source))
    public = markers.without_hidden_tests(code)
    match parsed(code).body[-1:]:
        case [ast.Expr(ast.Name() | ast.BinOp())]:
            message = _(
                "Cell {number} may give partial credit in nbgrader. Here it is all or none."
            )
            sketch.warnings.append(message.format(number=cell.number))
    if public != code and any(not _is_text(node) for node in parse_or_empty(public).body):
        yield Test(public, weight=0)
    yield Test(code, _points(cell), hidden=public != code, leaves=code)


def _is_text(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _autotest(found: re.Match[str], sketch: Sketch) -> str:
    """nbgrader compares each expression with its value in the solution."""
    lines = []
    for node in parse_or_empty(found[2].strip()).body:
        match node:
            case ast.Expr(ast.Call(ast.Name() as function, arguments, keywords)):
                call = ast.Call(ast.Name("same_as_reference"), [function, *arguments], keywords)
                lines.append(found[1] + ast.unparse(call))
            case _:
                message = _("This AUTOTEST is not a plain call, and is left out: {example}")
                sketch.warnings.append(message.format(example=ast.unparse(node)))
    return "\n".join(lines)
