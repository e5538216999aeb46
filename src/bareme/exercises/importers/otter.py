"""The master notebook of `otter assign`."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from bareme.exercises.importers import markers, templates
from bareme.exercises.importers.graded_notebook import GradedNotebook, python_cells
from bareme.exercises.importers.otter_cells import boundary, with_boundaries
from bareme.exercises.importers.otter_settings import Config, OtterSettings, config_in
from bareme.exercises.importers.otter_tests import weighed
from bareme.exercises.importers.sketch import Sketch, Unusable, id_from
from bareme.source_text.notebooks import Cell
from bareme.support.i18n import _

_STAND_IN = '''"""Stands in for otter, so that a notebook made for it runs without it."""


class Notebook:
    def __init__(self, *arguments, **options):
        pass

    def __getattr__(self, name):
        return lambda *arguments, **options: None
'''


def recognises(cells: Sequence[Cell]) -> bool:
    return "BEGIN QUESTION" in map(boundary, with_boundaries(cells))


def read(source: Path) -> Sketch:
    cells = with_boundaries(python_cells(source))
    name, assignment = id_from(source.stem) or "notebook", OtterSettings(source, cells)
    notebook = GradedNotebook(name, name)
    _Master(notebook, assignment).add(iter(cells))
    assignment.apply_to(notebook.sketch)
    notebook.sketch.template["otter.py"] = _STAND_IN.encode()
    return notebook.finish(
        source, assignment.files("files", "student_files"), assignment.files("autograder_files")
    )


def _until(block: str, cells: Iterator[Cell]) -> Iterator[Cell]:
    for cell in cells:
        if boundary(cell) == f"END {block}":
            return
        yield cell
    raise Unusable(_("“# BEGIN {block}” has no “# END {block}” after it").format(block=block))


class _Master:
    def __init__(self, notebook: GradedNotebook, assignment: OtterSettings) -> None:
        self._notebook, self._assignment = notebook, assignment

    def add(self, cells: Iterator[Cell]) -> None:
        for cell in cells:
            match boundary(cell):
                case "BEGIN QUESTION":
                    self._add_question(config_in(cell.source), list(_until("QUESTION", cells)))
                case "BEGIN SOLUTION":
                    for solution in _until("SOLUTION", cells):
                        self._add_cell(solution, is_solution=True)
                case "BEGIN TESTS":  # otter refuses these, and students must not get them
                    message = _("its tests in cell {number} belong to no question")
                    raise Unusable(message.format(number=cell.number))
                case "":
                    self._add_cell(cell)

    def _add_question(self, config: Config, cells: list[Cell]) -> None:
        name, rest = str(config.get("name", "question")), iter(cells)
        tests: list[Cell] = []
        is_manual = bool(config.get("manual"))
        is_asked = not is_manual
        for cell in rest:
            match boundary(cell):
                case "BEGIN TESTS":
                    block = list(_until("TESTS", rest))
                    tests += (test for test in block if test.kind == "code" and test.source.strip())
                case "BEGIN SOLUTION":
                    block = list(_until("SOLUTION", rest))
                    if not is_asked:
                        self._add_manual(name, config, block)
                        is_asked = True
                    for solution in block:
                        self._add_cell(solution, is_solution=True)
                case "":
                    self._add_cell(cell)
        if not is_asked:
            self._add_manual(name, config, [])
        if tests and is_manual:
            message = _("The tests of {question} are left out: you mark that question by hand.")
            self._notebook.sketch.leave_out(message.format(question=name))
        elif tests:
            checks, points = weighed(tests, config, self._assignment)
            self._notebook.add_tests(name, checks, points, f'grader.check("{name}")', mark=True)

    def _add_manual(self, name: str, config: Config, solution: list[Cell]) -> None:
        points = config.get("points")
        if not isinstance(points, int | float):
            points = None
        in_prose = bool(solution) and all(cell.kind == "markdown" for cell in solution)
        rubric = "\n\n".join(cell.source for cell in solution)
        self._notebook.add_manual(name, points, rubric, in_prose=in_prose)

    def _add_cell(self, cell: Cell, *, is_solution: bool = False) -> None:
        if cell.kind != "code":  # otter's own words, which its students' notebooks have
            blank = "_Type your answer here, replacing this text._" if is_solution else None
            self._notebook.add_cell(cell, blank)
            return
        cell = cell._replace(source=self._assignment.without_seeding(cell.source))
        given = markers.without_solutions(cell.source, templates.blank())
        given = self._assignment.for_students(given)
        self._notebook.add_cell(cell, given if is_solution or given != cell.source else None)
