"""Other ways to read a student's work, in which its questions may earn other scores.

Each is a changed program that is graded in its turn. Its scores never replace those of the work as
it was handed in: they only tell which questions the teacher should look at.
"""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from bareme.grading.engine import cells
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.model.notes import NoteKind
from bareme.model.report import Location, Note, Question
from bareme.source_text.given import is_data
from bareme.source_text.top_level import trials_in
from bareme.support.i18n import _


class OtherReading(NamedTuple):
    """A changed program, and the note to make if it changes some scores."""

    program: Program
    kind: NoteKind
    message: str  # with a place for the `questions`
    location: Location | None = None
    only: Collection[str] | None = None  # the ids of the questions that it may change, if not all

    def bears_on(self, question: Question) -> bool:
        return self.only is None or question.id in self.only

    def note(self, questions: Iterable[Question]) -> Note:
        text = self.message.format(questions=", ".join(question.title for question in questions))
        return self.kind.note(text, self.program.exercise.id, self.location)


def with_own_given_code(prepared: PreparedExercise, program: Program) -> OtherReading | None:
    """The work with the student's version of each given function or class that they changed.

    Unless the teacher listed it, that code is only given by our guess, which may hide a bug.
    """
    modules = program.modules.items()
    changed = {(file, name) for file, module in modules for name, line in module.restored if line}
    kept = [
        each for each in prepared.given if is_data(each) or (each.file, each.name) not in changed
    ]
    if prepared.exercise.definition.given is not None or len(kept) == len(prepared.given):
        return None
    message = _(
        "{questions}: the student changed code that was given, and their version fails checks "
        "that the teacher's passes. The teacher will decide."
    )
    return OtherReading(
        Program(program.exercise, program.work, kept), NoteKind.GIVEN_BROKEN, message
    )


def with_nothing_put_back(program: Program) -> Iterator[OtherReading]:
    """The work with all that was given as the student left it, which may be a fair answer."""
    if any(source.insertions for source in program.sources):
        message = _(
            "{questions}: this would earn more with the student's own version of what was given. "
            "The teacher will have a look."
        )
        yield OtherReading(Program(program.exercise, program.work), NoteKind.GIVEN_CHANGED, message)


def above_later_cells(
    prepared: PreparedExercise, program: Program, lost: Iterable[Question]
) -> Iterator[OtherReading]:
    """The notebook as it stood above each cell that changes what the failed checks look at.

    A teacher reads an answer under its question, whatever becomes of its data below.
    """
    message = _(
        "This cell changes what an earlier one had made, and the checks only see the end of "
        "the notebook. As it stood above this cell, the work earns more in: {questions}."
    )
    for (file, line), ids in sorted(cells.changing_answers(prepared, program, lost).items()):
        above = program.modules[file].text.split("\n")[: line - 1]
        cut = program.with_texts({file: "\n".join(above) + "\n"})
        yield OtherReading(cut, NoteKind.CHANGED_LATER, message, program.locate((file, line)), ids)


def without_trials(prepared: PreparedExercise, program: Program) -> Iterator[OtherReading]:
    """The work without the top-level statements with which the student tries out their code.

    That is good practice, but they run at each import, and may move a counter or fill a file.
    """
    trials = {
        (name, line)
        for name, module in program.modules.items()
        if name not in (prepared.scripts or ())
        for trial in trials_in(module.tree, prepared.expected_names.get(name, ()))
        for line in range(trial.lineno, (trial.end_lineno or trial.lineno) + 1)
    }
    if not trials:
        return
    texts = {}
    for name, module in program.modules.items():
        lines = enumerate(module.text.split("\n"), 1)
        texts[name] = "\n".join("" if (name, number) in trials else line for number, line in lines)
    message = _(
        "This file tries out its own code, and those trials leave something behind that the "
        "checks see. Without them, it earns more in: {questions}."
    )
    first = program.locate(min(trials))
    yield OtherReading(program.with_texts(texts), NoteKind.TRIALS, message, first)


def cell_by_cell(program: Program) -> Iterator[OtherReading]:
    """The work run as in Jupyter, where it was run as one script."""
    if cell_starts := cells.overlooked(program):
        message = _(
            "This work was run as one script. Run cell by cell, as in Jupyter, it earns more in: "
            "{questions}."
        )
        yield OtherReading(program.with_cells(cell_starts), NoteKind.CELLS, message)
