"""An exercise built cell by cell, from a notebook that says what is solution and what is test."""

import ast
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bareme.course.names import module_for
from bareme.exercises.importers import neighbours, statements
from bareme.exercises.importers.cell_tests import (
    CellTest,
    example_of,
    helpers,
    import_steps,
    python_of,
    steps_left_by,
)
from bareme.exercises.importers.language import for_students
from bareme.exercises.importers.parts import parsed, touched_by
from bareme.exercises.importers.sketch import Sketch, Unusable
from bareme.exercises.importers.written import Headings, prose_in, rubric_from
from bareme.model.definition import CheckSpec, Definition, QuestionSpec
from bareme.source_text.examples.nodes import FunctionOrClass, bound_in
from bareme.source_text.examples.selection import Example, SlicedScript
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, is_import
from bareme.source_text.examples.writing import Writer
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.notebooks import Cell, as_script, has_syntax_error, read_cells
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode
from bareme.support.i18n import _


def points_error(cell: Cell) -> Unusable:
    return Unusable(_("the points of cell {number} are not a number").format(number=cell.number))


def python_cells(notebook: Path) -> list[Cell]:
    """The cells of a notebook, which must be in Python. These tools also grade R and Julia, which
    would pass here for cells that fail on purpose."""
    text = decode(notebook.read_bytes())
    cells = read_cells(text)
    match json.loads(text, strict=False):
        case {"metadata": {"kernelspec": {"language": str(language)}}}:
            if "python" not in language.lower():
                message = _("it is in {language}, and not in Python")
                raise Unusable(message.format(language=language))
    return cells


@dataclass
class _Tested:
    """A question's tests, with what came before them: the notebook's statements, those that the
    question's own solution cells added, and the steps of earlier tests."""

    tests: Sequence[CellTest]
    module: list[ast.stmt]
    solved: list[ast.stmt]
    earlier: list[Step]


class GradedNotebook:
    """Builds a notebook's exercise. Call the `add_` methods from the top down, then `finish`."""

    def __init__(self, id: str, name: str) -> None:
        self.module = module_for(name)
        self.file = f"{self.module}.ipynb"
        self.sketch = Sketch(id, Definition(id, [self.file]), keeps_points=True)
        self._reference: list[Cell] = []
        self._template: list[Cell] = []
        self._statements: list[ast.stmt] = []
        self._from_tests: list[ast.stmt] = []
        self._test_cells: set[int] = set()
        self._imports: list[ast.stmt] = []  # of the test cells
        self._solved: list[ast.stmt] = []
        self._locked: set[str] = set()
        self._from_answers: set[str] = set()  # the answers, and what is made from them
        self._earlier: list[Step] = []
        self._tested: dict[str, _Tested] = {}
        self._headings = Headings(self.sketch)

    def add_cell(self, cell: Cell, template: str | None = None, *, locked: bool = False) -> None:
        """Adds a cell that is no test. Students get the `template` in its place, if there is
        one."""
        self._reference.append(cell)
        self._template.append(cell if template is None else cell._replace(source=template))
        if cell.kind == "markdown" and template is None:
            self._headings.see(cell.source)
        # A course may show a mistake, which Jupyter then does not run.
        if cell.kind != "code" or (template in (None, cell.source) and has_syntax_error(cell)):
            return
        body = parsed(python_of(cell.source)).body
        if template is not None:
            body = _with_imports_asked_for(body, template)
            self._solved += body
        self._statements += body
        self._outdate(bound_in(body))
        for node in body:
            if template is not None or global_names(node) & self._from_answers:
                if not is_import(node):
                    self._from_answers |= touched_by(node)
            elif locked and isinstance(node, FunctionOrClass | ast.Assign):
                self._locked.update(bound_names(node))

    def _outdate(self, names: set[str]) -> None:
        """Forgets the steps of earlier tests that used these names, which a cell has just bound.

        Such a step cannot be made again. Its variables are then those that its own cell left in the
        notebook.
        """
        kept, outdated = [], set(names)
        for step in self._earlier:
            if step.reads & outdated and not step.is_definition and not step.binds & names:
                outdated |= step.binds
                self._from_tests += step.tree.body
            elif not step.binds & names:
                kept.append(step)
        self._earlier = kept

    def add_tests(
        self, name: str, tests: Sequence[CellTest], points: float | None, line: str, *, mark: bool
    ) -> None:
        """Adds a question that is graded on the notebook as it stands.

        In a student's notebook, that place is found by the `line`, if there is one, and by a
        comment of our own if we `mark` it.
        """
        id = self._headings.id_for(name)
        module = self._imports + self._from_tests + self._statements
        self._tested[id] = _Tested(tests, module, self._solved, self._earlier[:])
        self._solved = []
        marker = f"[bareme: {id}]" if mark else ""
        landmarks = list(filter(None, (line, marker)))
        self.sketch.add_question(id, QuestionSpec(points=points, until=landmarks))
        if mark:
            with for_students():
                comment = _("{marker} Your answer is checked here. Leave this line in place.")
            cell = Cell(0, "code", "# " + comment.format(marker=marker), {}, [])
            self.add_test_cell(cell, cell.source)

    def add_test_cell(self, cell: Cell, public: str, in_reference: str = "") -> None:
        """Adds a test cell, of which students keep the public part. By default, so does the
        reference.

        Later questions' tests may use the cell's variables. They make them again, unless these
        depend on a state that the notebook may have left behind.
        """
        self._reference.append(cell._replace(source=in_reference or public))
        self._template.append(cell._replace(source=public))
        data = (n for n in self._statements if not (isinstance(n, FunctionOrClass) or is_import(n)))
        changeable = bound_in([*data, *self._from_tests])
        self._test_cells.add(cell.number)
        code = python_of(cell.source)
        self._imports += filter(is_import, parsed(code).body)
        for step in steps_left_by(code, python_of(public)):
            if step.reads & changeable:
                changeable |= step.binds
                self._from_tests += step.tree.body
                self._earlier = [other for other in self._earlier if not other.binds & step.binds]
            elif step.binds or any(step.reads & other.binds for other in self._earlier):
                changeable -= step.binds
                self._earlier.append(step)

    def add_manual(self, name: str, points: float | None, rubric: str, *, in_prose: bool) -> None:
        """Adds a question that the teacher marks. Call it before adding the answer's cell."""
        self._solved = []
        if in_prose:
            heading = self._headings.add_written(name, points, rubric, self._template)
            self._reference += heading
            self._template += heading
        else:
            question = QuestionSpec(points=points, rubric=rubric_from(rubric))
            self.sketch.add_question(self._headings.id_for(name), question)

    def finish(
        self, source: Path, listed: Mapping[str, Path] = {}, secret: Mapping[str, Path] = {}
    ) -> Sketch:
        """Writes the files. The source may have `listed` some for students, and `secret` ones for
        its tests."""
        sketch, definition = self.sketch, self.sketch.definition
        if not definition.questions:
            raise Unusable(_("none of its cells is worth any point"))
        prose = prose_in(self._template)
        sketch.reference[self.file] = as_notebook(self._reference, source.read_bytes())
        sketch.template[self.file] = as_notebook(self._template, source.read_bytes())
        if prose.lstrip().startswith("# "):
            definition.title = statements.title_in(prose, sketch.id)
        sketch.grader[statements.STATEMENT] = prose.encode()
        bindings = Counter(name for node in self._statements for name in touched_by(node))
        for id, tested in self._tested.items():
            self._write_tests(id, tested, bindings, source.parent)
        given = sorted(name for name in self._locked if bindings[name] == 1)
        definition.given = [f"{self.module}.{name}" for name in given]
        self._add_files(source, prose, listed, secret)
        return sketch

    def _add_files(
        self, source: Path, prose: str, listed: Mapping[str, Path], secret: Mapping[str, Path]
    ) -> None:
        """Adds the files beside the notebook. Students do not get those that only hidden tests
        name."""
        sketch = self.sketch
        pairs = zip(self._reference, self._template, strict=True)
        cells = (public if own.number in self._test_cells else own for own, public in pairs)
        code = as_script(cell for cell in cells if not has_syntax_error(cell)).text
        needed = neighbours.needed_by_code(code, source, in_folders=True)
        support = {name: file for name, file in {**needed, **listed}.items() if name not in secret}
        neighbours.add_support(sketch, source, support, prose)
        tests = "\n".join(test.code for tested in self._tested.values() for test in tested.tests)
        of_tests = neighbours.needed_by_code(f"{code}\n{tests}", source, in_folders=True)
        own = {*sketch.template, *sketch.grader, f"{self.module}.py"}
        hidden = {name: file for name, file in (of_tests | dict(secret)).items() if name not in own}
        sketch.grader |= sketch.take_in(hidden)

    def _write_tests(self, id: str, tested: _Tested, bindings: Counter[str], folder: Path) -> None:
        solution = Solution({self.module: ast.Module(tested.module, [])})
        imports = [s for n in tested.module if is_import(n) for s in import_steps(n, folder)]
        ours = helpers()
        steps, examples = [*ours, *imports, *tested.earlier], []
        script = SlicedScript([], [], set())
        for rank, test in enumerate(tested.tests, 1):
            example, script = example_of(test, steps, solution, folder)
            example.name, is_hidden = f"test_{id}_{rank}", example.check.hidden
            if is_hidden:
                example.title = _("Hidden example {number}").format(number=rank)
            examples.append(example)
            steps += test.leaves
            weight = None if test.weight == 1 else test.weight
            spec = CheckSpec(hint=test.hint, weight=weight, hidden=is_hidden or None)
            if spec != CheckSpec():
                self.sketch.definition.checks[example.name] = spec
        script.changed.update(*(step.binds for step in steps if step not in ours))
        writer = Writer(script, solution, shares_globals=True)
        self.sketch.grader[f"test_{id}.py"] = writer.test_file(examples).encode()
        names = _functions_tested(tested, examples, solution)
        if all(bindings[name] == 1 for name in names):
            self.sketch.definition.questions[id].defines = [f"{self.module}.{n}" for n in names]


def _with_imports_asked_for(body: list[ast.stmt], template: str) -> list[ast.stmt]:
    """The cell's statements, with variables in place of imports that are the whole answer. A test
    takes variables from the student, whereas it would make the imports again by itself."""
    given = {ast.dump(node) for node in parse_or_empty(python_of(template)).body}
    own = [node for node in body if ast.dump(node) not in given]
    if not all(map(is_import, own)):
        return body
    names = [name for node in own for name in bound_names(node) if name != "*"]
    variables = parsed("\n".join(f"{name} = ..." for name in names)).body
    return [node for node in body if node not in own or "*" in bound_names(node)] + variables


def _functions_tested(tested: _Tested, examples: list[Example], solution: Solution) -> list[str]:
    """The question's functions, if it has nothing else and every test uses one of them."""
    solved = [node for node in tested.solved if not is_import(node)]
    names = [node.name for node in solved if isinstance(node, FunctionOrClass)]
    all_use_them = all(set(names) & set(solution.named(e.check.tree)) for e in examples)
    return names if len(names) == len(solved) and all_use_them else []
