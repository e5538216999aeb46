"""A plain correction: one file, notebook or page with the solution, and any examples of it."""

import ast
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from bareme.course.names import module_for
from bareme.exercises.deriving.statement import order_of_result
from bareme.exercises.deriving.subjects import passage_about
from bareme.exercises.importers import markers, statements, stepwise, templates, written_answers
from bareme.exercises.importers.asked import Asked
from bareme.exercises.importers.data_files import is_given_data, loaders_among
from bareme.exercises.importers.documents import TeacherDocument, read_document
from bareme.exercises.importers.neighbours import add_neighbours
from bareme.exercises.importers.parts import Parts, touched_by
from bareme.exercises.importers.printed_verdicts import able_to_fail
from bareme.exercises.importers.programs import MainProgram
from bareme.exercises.importers.questions import ExampleQuestions
from bareme.exercises.importers.sketch import Rewritten, Sketch, id_from
from bareme.exercises.importers.starter import Starter, file_to_hand_in
from bareme.exercises.importers.trials import with_trials
from bareme.model.definition import Definition
from bareme.source_text.cell_order import may_draw
from bareme.source_text.examples.doctests import Doctests, docstrings, preamble
from bareme.source_text.examples.drawings import turtle_names
from bareme.source_text.examples.nodes import FunctionOrClass, read_by
from bareme.source_text.examples.solution import Solution
from bareme.source_text.examples.steps import Step, script_of
from bareme.source_text.notebook_writing import as_notebook
from bareme.source_text.notebooks import Cell, is_meant_to_fail
from bareme.source_text.reachability import global_names
from bareme.source_text.syntax import definition_in
from bareme.source_text.top_level import reads_the_keyboard
from bareme.support.i18n import _


def read(source: Path, rewritten: Rewritten, given: Path | None = None, id: str = "") -> Sketch:
    """Reads a correction, with the file that students were `given` if there is one. The `id` names
    the file that they hand in."""
    starter = Starter.at(given) if given else None
    document = read_document(source, starter=starter.document.cells if starter else ())
    if stepwise.recognises(document):
        return stepwise.read(source, document, starter, id)
    if document.skeleton and not starter:
        starter = Starter(TeacherDocument(document.skeleton, document.prose), source)
    program = MainProgram(source, document, starter)
    if (role := program.role()) == "all":
        return program.sketch(id)
    correction = _Correction(document if role == "none" else program.functions(), starter)
    id = id or id_from(source.stem) or correction.suggested_id()
    file = file_to_hand_in(id, document, starter)
    sketch = correction.sketch(id, file, rewritten)
    if starter:
        starter.become_template_of(sketch, starter.template(correction.stubs_for(starter, sketch)))
        code = f"{starter.compiling}\n{correction.text}"
        add_neighbours(sketch, starter.path, code, starter.document.prose)
        written_answers.add_under(starter.document.cells, sketch, document.cells, document.answers)
    elif document.cells:
        asked = written_answers.with_questions(sketch, document.cells, document.answers)
        cells = _template_cells(correction, document, asked)
        sketch.template[file] = as_notebook(cells, source.read_bytes())
    else:
        template = correction.template(templates.all_lines(correction.text))
        docstring = ast.get_docstring(correction.parts.tree) or ""
        sketch.template[file] = statements.retitled(template, docstring).encode()
    if role != "none":
        program.add_to(sketch, is_a_guess=role == "doubtful")
    elif program.asks and not starter:
        message = _(
            "The lines that ask, outside the functions, are taken for a trial and are not checked. "
            "If students write that program too, show one of its dialogues in the statement."
        )
        sketch.guesses.append(message)
    add_neighbours(sketch, source, correction.text, document.prose)
    return sketch


def _template_cells(
    correction: "_Correction", document: TeacherDocument, cells: Iterable[Cell]
) -> Iterator[Cell]:
    """A notebook's template: its text as it is, and each blank in the cell that it came from."""
    for cell in cells:
        if cell.kind == "markdown":
            yield cell._replace(source=statements.retitled(cell.source, cell.source))
        elif cell in document.mistakes:
            if is_meant_to_fail(cell):
                yield cell
        elif code := correction.template(document.lines_of(cell)).strip():
            yield cell._replace(source=code)


def _is_a_dialogue(step: Step, solution: Solution) -> bool:
    """Whether the example needs the keyboard, so that it is checked as a dialogue. A test function
    does not, since it brings its own answers."""
    reached = solution.reached(step.tree) if step.owner or step.is_trial else []
    return any(map(reads_the_keyboard, reached))


class _Correction:
    def __init__(self, document: TeacherDocument, starter: Starter | None) -> None:
        self._starter, self._document = starter, document
        text = able_to_fail(document.code, is_all_tests=False)
        self.text = starter.completed(text) if starter else text
        # What students read is theirs: the correction's own prose may explain the solution.
        self.prose = starter.document.prose if starter else document.prose
        self.unreadable: list[str] = []
        self._asked = Asked(self.text, starter, lambda *given: self._questions("module", *given))
        self.parts, self.answers = self._asked.parts, self._asked.answers

    def suggested_id(self) -> str:
        """An id from its title or its first question, for a file only called `correction.py`."""
        questions = self._questions("module", self.parts, self.answers)
        name = [*questions.examples, *self.answers, "exercise"][0].partition(".")[0]
        return id_from(statements.title_in(self._introduction(), "")) or id_from(name) or "ex"

    def sketch(self, id: str, file: str, rewritten: Rewritten) -> Sketch:
        """The exercise, all but its template. Students hand in `file`."""
        module, title = module_for(id), statements.title_in(self._introduction(), id)
        questions = self._questions(module, self.parts, self.answers)
        questions.rewrite(rewritten)
        sketch = Sketch(id, Definition(title, [file]))
        in_any_order = [name for name in self.answers if self._is_in_any_order(name)]
        points, untested = self._asked.points(self.answers), self._asked.without_examples(questions)
        questions.add_to(sketch, points, untested, in_any_order)
        sketch.definition.given = [f"{module}.{name}" for name in self._given(questions)] or None
        sketch.reference[f"{module}.py"] = self._whole_reference().encode()
        sections = list(self._sections(questions))
        statement = statements.statement(title, file, self._introduction(), sections)
        sketch.grader[statements.STATEMENT] = statement
        self._tell_roles(sketch, questions)
        sketch.tell(_("The statement allows any order in the result of: {names}."), in_any_order)
        message = _("This example is not Python, and is left out: {example}")
        sketch.warnings += [message.format(example=example) for example in self.unreadable]
        return sketch

    def _introduction(self) -> str:
        tree = self._starter.tree if self._starter else self.parts.tree
        return self.prose or ast.get_docstring(tree) or ""

    def _as_students_see(self, name: str) -> tuple[FunctionOrClass | None, str]:
        """A definition, and the text of its file."""
        tree, text = self.parts.tree, self.text
        if self._starter and self._starter.defines(name):
            tree, text = self._starter.tree, self._starter.compiling
        node = definition_in(tree, name)
        return node if isinstance(node, FunctionOrClass) else None, text

    def _sections(self, questions: ExampleQuestions) -> Iterator[str]:
        for name in self.answers:
            node, text = self._as_students_see(name)
            if node and (not self.prose or (ast.get_docstring(node) and not self._starter)):
                yield statements.section(node, text, questions.examples.get(name, []))

    def _is_in_any_order(self, name: str) -> bool:
        """Whether the statement may allow any order in this answer's result. Where that is
        doubtful, derived checks keep to the order, and the teacher is asked."""
        node, text = self._as_students_see(name)
        if node is None:
            return False
        passage = passage_about(self._introduction(), node.name, self.parts.definitions)
        words = [*templates.comment_above(node, text), ast.get_docstring(node) or "", passage]
        return order_of_result("\n".join(words)) != "fixed"

    def _questions(self, module: str, parts: Parts, answers: list[str]) -> ExampleQuestions:
        modules = {module: ast.Module(parts.module, [])}
        solution = Solution(modules)
        reader, starter = Doctests(solution, exact=False), self._starter
        sessions = [*docstrings(parts.tree), *(("", text) for text in self._document.sessions)]
        doctests = [s for owner, text in sessions for s in reader.steps(text, owner or module)]
        steps = parts.script(doctests)
        if starter:
            given = (step for text in starter.sessions for step in reader.steps(text, module))
            steps += script_of(starter.compiling, starter.trying_out(parts.tree), (), given)
        self.unreadable = list(dict.fromkeys([*self._document.unreadable, *reader.unreadable]))
        steps = [s for s in with_trials(steps, solution) if not _is_a_dialogue(s, solution)]
        return ExampleQuestions(module, modules, [*preamble(), *steps], answers)

    def stubs_for(self, starter: Starter, sketch: Sketch) -> Iterator[str]:
        """Stubs for the questions that the starter has no skeleton of."""
        questions = sketch.definition.questions.values()
        asked = {path.partition(".")[2] for q in questions if not q.draft for path in q.defines}
        for name, node in self.parts.definitions.items():
            if name in asked and not starter.defines(name):
                yield templates.stub(node, self.text)

    def _given(self, questions: ExampleQuestions) -> list[str]:
        """The data that the solution relies on, and the definitions that are no answer."""
        worked_out = self._worked_out()
        data = [
            name
            for node in self.parts.state
            if isinstance(node, ast.Assign | ast.AnnAssign) and node not in worked_out
            if not self._uses_an_answer(node, questions.solution)
            for name in sorted(touched_by(node) - turtle_names(self.parts.tree))
        ]
        names = dict.fromkeys([*data, *self.parts.definitions])
        if self._starter:
            return [name for name in names if self._starter.provides(name, self.parts.tree)]
        return [name for name in names if name not in self._written]

    @property
    def _written(self) -> set[str]:
        """The top-level names that are answers, or that hold some."""
        return {name.partition(".")[0] for name in self.answers}

    def _uses_an_answer(self, node: ast.stmt, solution: Solution) -> bool:
        return not (global_names(node) | solution.globals_read(node)).isdisjoint(self._written)

    def _worked_out(self) -> list[ast.stmt]:
        """The statements that compute the results. What they start from is given."""
        if self.parts.marked or not self.parts.results:
            return self.parts.marked
        shared = read_by(self.parts.definitions.values())
        loaders = loaders_among(self.parts.tree.body)
        return [
            node
            for node in self.parts.state
            if touched_by(node) & self.parts.results
            or not (node in loaders or is_given_data(node) or touched_by(node) & shared)
        ]

    def _whole_reference(self) -> str:
        """The reference. It keeps a notebook's cells, as an export does, if they change what it
        draws."""
        document = self._document
        if not (document.cells and may_draw(self.text)) or self.text != document.code:
            return self._reference()
        every_line = templates.all_lines(self.text)
        others = (set(every_line) - set(document.lines_of(cell)) for cell in document.cells)
        cells = filter(None, (self._reference(lines).strip() for lines in others))
        return "\n".join(f"# %%\n{code}\n" for code in cells)

    def _reference(self, left_out: Collection[int] = ()) -> str:
        """The solution's code, without the lines whose numbers are `left_out`."""
        if not self.parts.marked:
            kept_nodes = (node for node in self.parts.module if node.lineno not in left_out)
            return templates.excerpt(self.text, kept_nodes)
        # The markers stand between statements, so keep every comment.
        kept = set(self.parts.module)
        prompts = {node for node in self.parts.tree.body if markers.is_prompt(node, self.text)}
        dropped = [node for node in self.parts.tree.body if node not in kept | prompts]
        lines = markers.hidden_lines(self.text).union(left_out)
        return templates.without(self.text, dropped, lines)

    def template(self, lines: range) -> str:
        """What students get in place of those lines."""
        if self.parts.marked:
            others = [number for number in templates.all_lines(self.text) if number not in lines]
            return markers.as_template(self._reference(others))
        written = (node for name, node in self.parts.definitions.items() if name in self._written)
        rewritten = templates.stubs_of(written, self.text)
        waiting, dropped = set(self.parts.results), set()
        for node in self._worked_out():
            if names := sorted(touched_by(node) & waiting):
                rewritten[node] = "\n".join(f"{name} = ..." for name in names)
                waiting -= set(names)
            else:
                dropped.add(node)
        body = [node for node in self.parts.module if node not in dropped and node.lineno in lines]
        return templates.excerpt(self.text, body, rewritten)

    def _tell_roles(self, sketch: Sketch, questions: ExampleQuestions) -> None:
        """Tells what became of each definition that is no question."""
        definitions = self.parts.definitions
        tested = {*questions.examples, *questions.used_by_examples(questions.examples)}
        untested = [name for name in self.answers if name in definitions.keys() - tested]
        if self._starter:
            message = _("Your own helpers, which are worth no point: {names}.")
        else:
            message = _("No example tests {names}: in the template, but worth no point.")
        sketch.tell(message, untested)
        given = [name for name in definitions if name not in self._written]
        sketch.tell(_("Given to students: {names}."), given)
        judges = [*self.parts.helpers, *self._asked.judges]
        sketch.tell(_("Part of the tests, since it only judges other results: {names}."), judges)
