"""A student's own trials of their code: they run at each import, before every check."""

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.protocol.messages import SourceLine
from bareme.source_text.top_level import trials_in
from bareme.support.i18n import _


class Trials:
    """`lines` are those of the trials. A script has none."""

    def __init__(self, prepared: PreparedExercise, program: Program) -> None:
        self._prepared, self._program = prepared, program
        self.lines: set[SourceLine] = {
            (name, line)
            for name, module in program.modules.items()
            if name not in (prepared.scripts or ())
            for trial in trials_in(module.tree, prepared.expected_names.get(name, ()))
            for line in range(trial.lineno, (trial.end_lineno or trial.lineno) + 1)
        }

    def left_out(self) -> Program:
        texts = {}
        for name, module in self._program.modules.items():
            numbered = enumerate(module.text.split("\n"), 1)
            kept = ("" if (name, number) in self.lines else line for number, line in numbered)
            texts[name] = "\n".join(kept)
        return self._program.with_texts(texts)

    def costly_note(self, questions: list[str]) -> Note:
        message = _(
            "This file tries out its own code, and those trials leave something behind that the "
            "checks see. Without them, it earns more in: {questions}."
        )
        text = message.format(questions=", ".join(questions))
        note = NoteKind.TRIALS.note(text, self._prepared.exercise.id)
        note.location = self._program.locate(min(self.lines))
        return note
