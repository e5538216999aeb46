"""An nbgrader source notebook."""

import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from bareme.exercises.importers import markers, templates, written
from bareme.exercises.importers.graded_notebook import GradedNotebook, points_error, python_cells
from bareme.exercises.importers.nbgrader_settings import NbgraderSettings
from bareme.exercises.importers.nbgrader_tests import keeping_autotests, tests_of, without_autotests
from bareme.exercises.importers.sketch import Sketch, Unusable, id_from
from bareme.source_text.notebooks import Cell
from bareme.support.i18n import _

_SET_APART = re.compile(
    r"(?m)^([ \t]*#[^\w\n]*(?:BEGIN|START|D[EÉ]BUT)\b(?!.*(?:PUBLI|VISIBLE)).*)\n"
    r"(?s:.*?)^[ \t]*#[^\w\n]*(?:END|STOP|FIN)\b.*\n?"
)


def recognises(cells: Sequence[Cell]) -> bool:
    return any(_role(cell).get("grade") or _role(cell).get("task") for cell in cells)


def read(source: Path) -> Sketch:
    settings = NbgraderSettings(source)
    header, footer = settings.included("header"), settings.included("footer")
    cells = [*_included(header), *python_cells(source), *_included(footer)]
    name = id_from(source.stem) or "notebook"
    assignment = source.resolve().parent
    in_a_course = assignment.parent.name == "source" and id_from(assignment.name)
    notebook = GradedNotebook(f"{in_a_course}-{name}"[:60] if in_a_course else name, name)
    _Source(notebook, settings, cells).add_all()
    notebook.sketch.used |= set(filter(None, (settings.file, header, footer)))
    for setting in settings.left_out():
        notebook.sketch.leave_out_setting("nbgrader", setting)
    return notebook.finish(source)


def _included(notebook: Path | None) -> list[Cell]:
    """The cells of a header or a footer, without numbers, which would point into the wrong
    notebook."""
    return [cell._replace(number=0) for cell in python_cells(notebook)] if notebook else []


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
        raise points_error(cell) from None


def _name(cell: Cell) -> str:
    """The teacher's id for the cell. One that nbgrader made up says less than the code, or
    than the heading above it."""
    id = str(_role(cell).get("grade_id") or "")
    if id and not re.fullmatch(r"cell-[0-9a-f]+", id):
        return id
    defined = re.search(r"(?m)^(?:def|class) (\w+)", cell.source) if cell.kind == "code" else None
    return defined[1] if defined else ""


class _Source:
    def __init__(
        self, notebook: GradedNotebook, settings: NbgraderSettings, cells: list[Cell]
    ) -> None:
        self._notebook, self._settings, self._cells = notebook, settings, cells
        self._solution, self._hidden, self._scheme = map(
            settings.region, ("SOLUTION", "HIDDEN TESTS", "MARK SCHEME")
        )

    def add_all(self) -> None:
        self._refuse_a_students_copy()
        answered = ""
        for are_tests, group in groupby(self._cells, _is_test):
            if are_tests:
                self._add_tests(list(group), answered)
                answered = ""
                continue
            for cell in group:
                self._add_cell(cell)
                answered = _name(cell) if _role(cell).get("solution") else answered

    def _refuse_a_students_copy(self) -> None:
        solutions = [cell for cell in self._cells if _role(cell).get("solution")]
        is_marked = any(self._blanked(cell.source, "") != cell.source for cell in solutions)
        if solutions and not is_marked and all("checksum" in _role(cell) for cell in solutions):
            raise Unusable(_("it is the students' copy of a notebook; give the teacher's"))

    def _blanked(self, text: str, blank: str) -> str:
        return markers.without_solutions(self._solution.split(text, blank)[0], blank)

    def _without_secrets(self, text: str) -> str:
        return markers.without_hidden_tests(self._hidden.split(self._scheme.split(text)[0])[0])

    def _public_part(self, test: Cell) -> str:
        """What students see of a test cell. With no settings to tell, whatever is set apart is
        taken to be hidden."""
        public = self._without_secrets(self._blanked(test.source, ""))
        if not self._settings.file and (found := _SET_APART.search(public)):
            message = _("The tests under “{marker}” are taken to be hidden.")
            guess = message.format(marker=found[1].strip())
            if guess not in self._notebook.sketch.guesses:
                self._notebook.sketch.guesses.append(guess)
            return _SET_APART.sub("", public)
        return public

    def _add_cell(self, cell: Cell) -> None:
        role, notebook, is_code = _role(cell), self._notebook, cell.kind == "code"
        blank = templates.blank() if is_code else written.invitation()
        given = self._without_secrets(self._blanked(cell.source, blank))
        if role.get("task"):
            notebook.add_cell(cell._replace(source=given))
            scheme = self._scheme.split(cell.source)[1]
            notebook.add_manual(_name(cell), _points(cell), scheme, in_prose=False)
        elif role.get("solution"):
            if role.get("grade"):
                notebook.add_manual(_name(cell), _points(cell), cell.source, in_prose=not is_code)
            has_a_region = self._solution.begin in cell.source or markers.has_a_region(cell.source)
            notebook.add_cell(cell, given if has_a_region else blank)
        else:
            is_as_given = given == cell.source
            notebook.add_cell(cell, None if is_as_given else given, locked=bool(role.get("locked")))

    def _add_tests(self, group: list[Cell], answered: str) -> None:
        """Adds test cells that follow each other as one question, named after the answer above."""
        notebook = self._notebook
        public = [self._public_part(cell) for cell in group]
        tests = [
            test
            for cell, shown in zip(group, public, strict=True)
            for test in tests_of(cell, shown, _points(cell))
        ]
        lines = map(str.strip, without_autotests(public[0]).split("\n"))
        line = next((line for line in lines if _is_a_landmark(line, self._cells)), "")
        name, points = answered or _name(group[0]), sum(map(_points, group))
        notebook.add_tests(name, tests, points, line, mark=not line)
        for cell, shown in zip(group, public, strict=True):
            notebook.add_test_cell(cell, without_autotests(shown), keeping_autotests(cell))


def _is_a_landmark(line: str, cells: list[Cell]) -> bool:
    """Whether the line tells its cell from the others, in a student's notebook too."""
    is_common = len(line) < 8 or line.startswith(("import ", "from "))
    return not is_common and sum(c.source.count(line) for c in cells if c.kind == "code") == 1
