"""A plain notebook whose checks only hold where they stand: a later cell changes a variable that
was checked, or they read a file that it writes. Each question is judged at its own cell."""

import ast
from functools import partial
from itertools import groupby
from pathlib import Path

from bareme.exercises.importers import markers, templates
from bareme.exercises.importers.cell_tests import CellTest, python_of
from bareme.exercises.importers.data_files import (
    files_written,
    is_given_data,
    loaders_among,
    names_a_file,
)
from bareme.exercises.importers.documents import TeacherDocument
from bareme.exercises.importers.graded_notebook import GradedNotebook
from bareme.exercises.importers.parts import parsed, touched_by
from bareme.exercises.importers.questions import stated_points
from bareme.exercises.importers.sketch import Sketch, id_from
from bareme.exercises.importers.starter import Starter
from bareme.source_text.examples.nodes import FunctionOrClass, read_by
from bareme.source_text.examples.steps import Step, is_import, text_of
from bareme.source_text.examples.testing import asserts
from bareme.source_text.notebooks import Cell, is_meant_to_fail
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.syntax import parse_or_empty


def recognises(document: TeacherDocument) -> bool:
    """Whether a notebook has a check that only holds where it stands. What is done to an object of
    the notebook's own functions does not count, since it only sets up their next example."""
    if not document.cells:
        return False
    tree = parse_or_empty(document.code)
    written, loaders = files_written(tree), loaders_among(tree.body)
    examples = {node.name for node in tree.body if isinstance(node, FunctionOrClass)}
    computed, checked, changed, read_back = set[str](), set[str](), set[str](), set[str]()
    for node in (node for node in tree.body if not isinstance(node, FunctionOrClass)):
        used = global_names(node)
        if _is_a_check(node):
            if used.isdisjoint(examples):
                if used & (changed | read_back) or names_a_file(node, written):
                    return True
                checked |= used & computed
        elif not used.isdisjoint(examples):
            examples.update(bound_names(node))
        elif not is_import(node):
            if node in loaders and names_a_file(node, written):
                read_back |= touched_by(node)
            changed |= touched_by(node) if used & changed else touched_by(node) & checked
            is_a_table = isinstance(getattr(node, "value", None), ast.List | ast.Dict | ast.Tuple)
            if not (is_a_table and is_given_data(node)):
                computed |= touched_by(node)
    return False


def _is_a_check(node: ast.stmt) -> bool:
    return not isinstance(node, FunctionOrClass) and asserts(node)


def read(source: Path, document: TeacherDocument, starter: Starter | None, id: str = "") -> Sketch:
    id = id or id_from(source.stem) or "notebook"
    notebook = GradedNotebook(id, id)
    steps = _Steps(notebook, document)
    for cell in document.cells:
        steps.add(cell)
    steps.close_question()
    sketch = notebook.finish(source)
    sketch.keeps_points = False
    if starter and starter.document.cells:
        starter.become_template_of(sketch)
    return sketch


class _Steps:
    """Feeds a notebook's cells to a `GradedNotebook`. Checks that follow each other are one
    question."""

    def __init__(self, notebook: GradedNotebook, document: TeacherDocument) -> None:
        self._notebook, self._document = notebook, document
        tree = parsed(document.code)
        self._written = files_written(tree)
        self._checked = read_by(node for node in tree.body if _is_a_check(node))
        self._loaders = set(map(ast.dump, loaders_among(tree.body)))
        self._is_marked = bool(markers.solution_lines(document.code))
        self._tests: list[CellTest] = []
        self._set_up: list[Step] = []
        self._asked: list[str] = []
        self._prompt = ""

    def add(self, cell: Cell) -> None:
        if cell in self._document.mistakes:
            if is_meant_to_fail(cell):
                self.close_question()
                self._notebook.add_cell(cell)
        elif cell.kind == "code":
            code = python_of(cell.source)
            is_of_a_test = partial(self._is_of_a_test, markers.hidden_lines(code))
            for are_tests, group in groupby(parsed(code).body, is_of_a_test):
                if are_tests:
                    self._add_tests(list(group), code)
                else:
                    self._add_work(list(group), code, cell)
        elif cell.kind == "markdown":
            self.close_question()
            self._add_text(cell)

    def _is_of_a_test(self, hidden_lines: set[int], node: ast.stmt) -> bool:
        reads_back = self._is_a_loader(node) and names_a_file(node, self._written)
        return _is_a_check(node) or reads_back or node.lineno in hidden_lines

    def _is_a_loader(self, node: ast.stmt) -> bool:
        return ast.dump(node) in self._loaders

    def _add_text(self, cell: Cell) -> None:
        self._prompt += f"\n{cell.source}"
        if cell.number in self._document.answers:
            rubric = self._document.answers[cell.number]
            self._notebook.add_manual("", stated_points(self._prompt), rubric, in_prose=True)
            self._prompt = ""
        self._notebook.add_cell(cell)

    def _add_tests(self, nodes: list[ast.stmt], code: str) -> None:
        hidden = markers.hidden_lines(code)
        for node in nodes:
            if _is_a_check(node):
                is_hidden = node.lineno in hidden
                set_up = (step.text for step in self._set_up if is_hidden or not step.hidden)
                text = "\n".join([*set_up, text_of(node, code)])
                self._tests.append(CellTest(text, hidden=is_hidden))
            else:
                self._set_up.append(Step(text_of(node, code), hidden=node.lineno in hidden))

    def _add_work(self, nodes: list[ast.stmt], code: str, cell: Cell) -> None:
        self.close_question()
        if self._is_marked:
            lines = {node.lineno for node in nodes}
            others = [node for node in parsed(code).body if node.lineno not in lines]
            solved = markers.without_hidden_tests(templates.without(code, others))
            given = markers.as_template(solved)
        else:
            solved = templates.excerpt(code, nodes)
            blanks = {n: blank for n in nodes if (blank := self._blank(n, code)) is not None}
            kept = [node for node in nodes if blanks.get(node) != ""]
            given = templates.excerpt(code, kept, blanks).strip() or templates.invitation()
        is_given = given.strip() == solved.strip()
        self._notebook.add_cell(
            cell._replace(source=solved.strip()), None if is_given else given.strip()
        )

    def _blank(self, node: ast.stmt, code: str) -> str | None:
        """What students get in place of a statement, unless it is given."""
        if isinstance(node, FunctionOrClass):
            self._asked.append(node.name)
            return None if templates.only_holds_data(node) else templates.stub(node, code)
        asked = sorted(set(bound_names(node)) & self._checked)
        if is_import(node) or (not asked and (self._is_a_loader(node) or is_given_data(node))):
            return None
        self._asked += sorted(touched_by(node) & self._checked)
        # `df = ...` would wipe out what an earlier question made, and this one works on.
        read = Step(ast.unparse(node)).reads
        return "\n".join(f"{name} = ..." for name in asked if name not in read)

    def close_question(self) -> None:
        if not self._tests:
            return
        name = self._asked[-1] if self._asked else ""
        # The teacher's own handout may have these checks, and not our marker.
        first = self._tests[0].code.split("\n")[-1].strip()
        line = first if not self._tests[0].hidden and self._document.code.count(first) == 1 else ""
        self._notebook.add_tests(name, self._tests, stated_points(self._prompt), line, mark=True)
        self._tests, self._set_up, self._asked, self._prompt = [], [], [], ""
