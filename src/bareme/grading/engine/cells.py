"""Other ways to read a notebook, in which a question that lost points may earn them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program, cells_in
from bareme.model.notes import NoteKind
from bareme.model.recording import PlannedCheck
from bareme.model.report import Note, Question
from bareme.source_text.cell_order import changing_cells, may_draw, paragraphs
from bareme.source_text.reachability import by_name, names_in, reach_by_name
from bareme.source_text.syntax import definition_in, parse_or_empty
from bareme.support.i18n import _


@dataclass
class Cut:
    """The work without the cell that starts at `line`, nor those below it. That cell may have
    changed what the tests of the `questions` look at."""

    whole: Program
    file: str
    line: int
    questions: set[str]

    def program(self) -> Program:
        lines = self.whole.modules[self.file].text.split("\n")
        return self.whole.with_texts({self.file: "\n".join(lines[: self.line - 1]) + "\n"})

    def costly_note(self, questions: list[str]) -> Note:
        message = _(
            "This cell changes what an earlier one had made, and the checks only see the end of "
            "the notebook. As it stood above this cell, the work earns more in: {questions}."
        )
        text, where = message.format(questions=", ".join(questions)), (self.file, self.line)
        exercise = self.whole.exercise.id
        return NoteKind.CHANGED_LATER.note(text, exercise, self.whole.locate(where))


def cuts(prepared: PreparedExercise, program: Program, lost: Iterable[Question]) -> list[Cut]:
    """From the top down. A question whose `until` is found is already judged at its own cell."""
    found: dict[tuple[str, int], set[str]] = {}
    notebooks = list(_notebooks(program))
    for question in lost if notebooks else ():
        until = program.exercise.questions[question.id].until
        failed = {check.id for check in question.checks if check.failed}
        tested = names_tested(prepared, (c for c in prepared.checks if c.id in failed))
        for file, starts in notebooks:
            module = program.modules[file]
            if not any(marker in module.text for marker in until):
                variables = tested.intersection(prepared.expected_names.get(file, ()))
                for line in changing_cells(module.tree, starts, variables):
                    found.setdefault((file, line), set()).add(question.id)
    return [Cut(program, file, line, ids) for (file, line), ids in sorted(found.items())]


def _notebooks(program: Program) -> Iterator[tuple[str, tuple[int, ...]]]:
    """The files that are notebooks or stand for one, with the lines where their cells may start."""
    for name, module in program.modules.items():
        file = program.work.files[name]
        if file.cells or name in program.cell_starts:
            known = cells_in(file)
            yield name, known if file.cells or len(known) > 1 else paragraphs(module.text)


def names_tested(prepared: PreparedExercise, checks: Iterable[PlannedCheck]) -> set[str]:
    """The names in these checks' tests, and in the helpers that those use."""
    names: set[str] = set()
    for check in checks:
        tree = parse_or_empty(prepared.exercise.grader_sources.get(check.file, ""))
        test = definition_in(tree, check.test.split("::")[1])
        parts = reach_by_name([test] if test else tree.body, by_name(tree.body), names_in)
        names.update(*map(names_in, parts))
    return names


def other_reading(program: Program) -> Program | None:
    """For a notebook that answers a script's exercise, or a script that answers a notebook's.
    Cells only matter to figures and to the seed."""
    is_seeded = program.exercise.definition.seed is not None
    other = {
        name: starts
        for name, starts in _notebooks(program)
        if starts != program.cell_starts.get(name)
        if is_seeded or may_draw(program.modules[name].text)
    }
    return program.with_cells(other) if other else None


def other_reading_note(exercise: str, questions: list[str]) -> Note:
    message = _(
        "This work was run as one script. Run cell by cell, as in Jupyter, it earns more in: "
        "{questions}."
    )
    return NoteKind.CELLS.note(message.format(questions=", ".join(questions)), exercise)
