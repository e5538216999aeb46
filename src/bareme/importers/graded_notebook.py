"""An exercise built cell by cell, from a notebook that says what is solution and what is test."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bareme.course.names import module_for
from bareme.importers import statements
from bareme.importers.correction import add_neighbours
from bareme.importers.parts import parsed, touched_by
from bareme.importers.sketch import Sketch, Unusable, id_from
from bareme.model.definition import Answer, CheckSpec, Definition, QuestionSpec
from bareme.source.examples.doctests import preamble
from bareme.source.examples.naming import title_of
from bareme.source.examples.selection import Example, Script, select
from bareme.source.examples.solution import Definition as Code
from bareme.source.examples.solution import Solution
from bareme.source.examples.steps import Step, is_import, script_of, text_of
from bareme.source.examples.writing import Writer
from bareme.source.notebook_writing import as_notebook
from bareme.source.notebooks import Cell, as_script, plain_python
from bareme.source.reachability import bound_names, global_names
from bareme.source.sections import sections
from bareme.support.i18n import _

_HEADING = re.compile(r"(?m)^ {0,3}(?:#+[ *_]*|\*\*)(\w[^:*(\[\n]*?)[ .]*(?:[:*(\[].*)?$")
_NUMBERED = re.compile(r"(?i)^(?:question|partie|part|q)[ .]*(?=\d|\b\w)")


@dataclass
class Test:
    """Code that passes or fails as a whole. `leaves` is the code whose effects the question's
    later tests see."""

    code: str
    weight: float = 1.0
    hidden: bool = False
    hint: str = ""
    leaves: str = ""


@dataclass
class _Tested:
    """A question's tests, with what came before them: the notebook's statements, those that the
    question's own solution cells added, and the steps of earlier tests."""

    tests: Sequence[Test]
    module: list[ast.stmt]
    solved: list[ast.stmt]
    earlier: list[Step]


class GradedNotebook:
    """Call the `add_` methods from the top of the notebook down, then `finish`."""

    def __init__(self, id: str, name: str) -> None:
        self.module = module_for(name)
        self.file = f"{self.module}.ipynb"
        self.sketch = Sketch(id, Definition(id, [self.file]), keeps_points=True)
        self._reference: list[Cell] = []
        self._template: list[Cell] = []
        self._statements: list[ast.stmt] = []
        self._from_tests: list[ast.stmt] = []
        self._solved: list[ast.stmt] = []
        self._locked: set[str] = set()
        self._students: set[str] = set()  # the answers, and what is made from them
        self._earlier: list[Step] = []
        self._tested: dict[str, _Tested] = {}
        self._last_written: QuestionSpec | None = None
        self._heading = ""

    def add_cell(self, cell: Cell, template: str | None = None, *, locked: bool = False) -> None:
        """`template` is what students get in place of the cell's source, if not the same."""
        self._reference.append(cell)
        self._template.append(cell if template is None else cell._replace(source=template))
        if cell.kind == "markdown" and template is None:
            self._heading = [self._heading, *_HEADING.findall(cell.source)][-1]
        if cell.kind != "code":
            return
        body = parsed(python_of(cell.source)).body
        names = {name for node in body for name in bound_names(node)}
        self._statements += body
        self._solved += body if template is not None else []
        self._earlier = [step for step in self._earlier if not step.binds & names]
        for node in body:
            if template is not None or global_names(node) & self._students:
                self._students |= set() if is_import(node) else touched_by(node)
            elif locked and isinstance(node, Code | ast.Assign):
                self._locked.update(bound_names(node))

    def add_tests(self, id: str, tests: Sequence[Test], points: float) -> QuestionSpec:
        """A question that is graded on the notebook as it stands. Mark that place next."""
        id = self._free(id)
        module = self._from_tests + self._statements
        self._tested[id] = _Tested(tests, module, self._solved, self._earlier[:])
        self._solved = []
        return self.sketch.definition.questions.setdefault(id, QuestionSpec(points=points))

    def add_test_cell(self, cell: Cell, public: str) -> None:
        """Students keep the public part. Later questions' tests may use the cell's variables: they
        make them again, unless these depend on a state that the notebook may have left behind."""
        self._reference.append(cell._replace(source=public))
        self._template.append(cell._replace(source=public))
        data = (
            node for node in self._statements if not isinstance(node, Code) and not is_import(node)
        )
        passing = {name for node in (*data, *self._from_tests) for name in bound_names(node)}
        for step in script_of(python_of(cell.source)):
            if step.reads & passing:
                passing |= step.binds
                self._from_tests += step.tree.body
                self._earlier = [other for other in self._earlier if not other.binds & step.binds]
            elif step.binds or any(step.reads & other.binds for other in self._earlier):
                passing -= step.binds
                self._earlier.append(step)

    def add_manual(self, id: str, points: float, rubric: str, *, in_prose: bool) -> None:
        """Call it before adding the answer's cell. A written answer with no heading of its own
        joins the one above, since it is read with it."""
        rubric = rubric.strip() or _("Read the student's notebook.")
        label = self._label() if in_prose else ""
        self._solved = []
        if in_prose and not label and (same := self._last_written):
            same.points, same.rubric = (same.points or 0) + points, f"{same.rubric}\n\n{rubric}"
            return
        id = self._free(id)
        question = QuestionSpec(points=points, rubric=rubric)
        self.sketch.definition.questions[id] = question
        if in_prose:
            if not label:
                self.add_cell(Cell(0, "markdown", f"### {id}", {}, []))
            question.answer = Answer(self.file, label or id)
            self._last_written, self._heading = question, ""

    def add_marker(self, question: QuestionSpec) -> None:
        """A comment that tells where the question's tests come in."""
        id = next(id for id, q in self.sketch.definition.questions.items() if q is question)
        marker = f"[bareme: {id}]"
        comment = "# " + _("{marker} Your answer is checked here. Leave this line in place.")
        question.until = [*question.until, marker]
        cell = Cell(0, "code", comment.format(marker=marker), {}, [])
        self.add_test_cell(cell, cell.source)

    def finish(self, source: Path) -> Sketch:
        sketch, definition = self.sketch, self.sketch.definition
        if not definition.questions:
            raise Unusable(_("none of its cells is worth any point"))
        code, prose = as_script(self._reference).text, _prose(self._template)
        sketch.reference[self.file] = as_notebook(self._reference, source.read_bytes())
        sketch.template[self.file] = as_notebook(self._template, source.read_bytes())
        if prose.lstrip().startswith("# "):
            definition.title = statements.title_in(prose, sketch.id)
        sketch.grader[statements.STATEMENT] = prose.encode()
        bindings = Counter(name for node in self._statements for name in touched_by(node))
        for id, tested in self._tested.items():
            self._write_tests(id, tested, bindings)
        given = sorted(name for name in self._locked if bindings[name] == 1)
        definition.given = [f"{self.module}.{name}" for name in given]
        add_neighbours(sketch, source, code, prose)
        return sketch

    def _free(self, wanted: str) -> str:
        id = re.sub(r"\W+", "_", wanted or id_from(self._heading)).strip("_") or "question"
        while id.lower() in map(str.lower, self.sketch.definition.questions):
            id += "_"
        return id

    def _label(self) -> str:
        """`C` under the heading `Part C`, unless an earlier heading could be taken for it."""
        label = _NUMBERED.sub("", self._heading)
        prose = _prose(self._template)
        before = prose.rpartition(self._heading)[0] if label else ""
        is_found = label and sections(prose, [label], lists=False)
        return label if is_found and not sections(before, [label], lists=False) else ""

    def _write_tests(self, id: str, tested: _Tested, bindings: Counter[str]) -> None:
        solution = Solution({self.module: ast.Module(tested.module, [])})
        imports = [Step(ast.unparse(node)) for node in tested.module if is_import(node)]
        imports.append(Step("from bareme import same_as_reference"))
        steps, examples = [*preamble(), *imports, *tested.earlier], []
        script = Script([], [], set())
        for rank, test in enumerate(tested.tests, 1):
            example, script = _example(test, steps, solution)
            example.name = f"test_{id}_{rank}"
            if test.hidden:
                example.title = _("Hidden example {number}").format(number=rank)
            examples.append(example)
            steps += script_of(test.leaves)
            weight = None if test.weight == 1 else test.weight
            spec = CheckSpec(hint=test.hint, weight=weight, hidden=test.hidden or None)
            if spec != CheckSpec():
                self.sketch.definition.checks[example.name] = spec
        script.changed.update(*(step.binds for step in steps))
        writer = Writer(script, solution, shares_globals=True)
        self.sketch.grader[f"test_{id}.py"] = writer.test_file(examples).encode()
        names = _functions_tested(tested, examples, solution)
        if all(bindings[name] == 1 for name in names):
            self.sketch.definition.questions[id].defines = [f"{self.module}.{n}" for n in names]


def python_of(source: str) -> str:
    return "\n".join(plain_python(source)[0])


def _prose(cells: Sequence[Cell]) -> str:
    return "\n\n".join(cell.source for cell in cells if cell.kind == "markdown") + "\n"


def _example(test: Test, before: list[Step], solution: Solution) -> tuple[Example, Script]:
    """The test's imports go to the top of the file, and its docstring is its title."""
    tree = parsed(test.code)
    title = ast.get_docstring(tree) or ""
    body = tree.body[bool(title) :]
    before += [Step(text_of(node, test.code)) for node in body if is_import(node)]
    text = "\n".join(text_of(node, test.code) for node in body if not is_import(node))
    script = select([*before, Step(text or "pass", is_check=True)], solution)
    example = script.examples[-1]
    example.title = title.partition("\n")[0] or title_of(example, solution)
    return example, script


def _functions_tested(tested: _Tested, examples: list[Example], solution: Solution) -> list[str]:
    """The question's functions, if it has nothing else and every test uses one of them."""
    solved = [node for node in tested.solved if not is_import(node)]
    names = [node.name for node in solved if isinstance(node, Code)]
    all_use_them = all(set(names) & set(solution.named(e.check.tree)) for e in examples)
    return names if len(names) == len(solved) and all_use_them else []
