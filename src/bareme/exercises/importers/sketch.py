"""An exercise that has been read from a source, and is not in the course yet."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from bareme.course.definition_writer import as_toml
from bareme.course.loading import DEFINITION, ExerciseFiles, as_read
from bareme.course.names import is_exercise_id
from bareme.exercises.deriving.probe import CallScript
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Files
from bareme.model.paths import derived_file
from bareme.support.decoding import with_true_coding_line
from bareme.support.i18n import _
from bareme.support.text import unaccented

CORRECTION_WORDS = "corrections?|corrigee?s?|corr|solutions?|sol|prof|teacher"
STARTER_WORDS = (
    "starters?|templates?|skeletons?|framework|stubs?|squelettes?|[ée]nonc[eé]s?|sujets?|statement"
    "|[ée]l[èe]ves?|students?|etudiants?|acompleter|challenge"
)

Rewritten = Mapping[str, str]
"""The new text of some examples' checks, by the name of their test. Nothing leaves one out."""


class Unusable(Exception):
    """The source gives no exercise. The text says why, to the teacher."""


@dataclass
class Sketch:
    """An exercise under construction, with what the teacher should be told of it.

    `guesses` are choices that the teacher may want to change, and `warnings` tell what was lost.
    `examples` gives the text of each test that may be left out if the solution fails it. `trials`
    are the examples whose expected value is still to be found, and `without_examples` the questions
    that have no check yet. The source gave no points for those that are `unpriced`. `used` are the
    other files that went into the sketch.

    With `keeps_points`, the source said how to score, and nothing may change that. With
    `has_tests_of_a_tool`, the examples gave verdicts in another tool, so that losing one could
    change a mark.
    """

    id: str
    definition: Definition
    grader: Files = field(default_factory=dict)
    reference: Files = field(default_factory=dict)
    template: Files = field(default_factory=dict)
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    examples: dict[str, str] = field(default_factory=dict)
    used: set[Path] = field(default_factory=set)
    trials: dict[str, CallScript] = field(default_factory=dict)
    without_examples: list[str] = field(default_factory=list)
    unpriced: list[str] = field(default_factory=list)
    keeps_points: bool = False
    has_tests_of_a_tool: bool = False
    has_starter: bool = False
    starter_file: Path | None = None

    def leave_out(self, sentence: str) -> None:
        """Tells of a part of the source that is not kept, and that could change a mark."""
        if sentence not in self.definition.left_out:
            self.warnings.append(sentence)
            self.definition.left_out = [*self.definition.left_out, sentence]

    def leave_out_setting(self, tool: str, name: str) -> None:
        message = _("This setting of {tool} is left out: {name}.")
        self.leave_out(message.format(tool=tool, name=name))

    def take_in(self, files: Mapping[str, Path]) -> Files:
        """Reads files that go into the sketch, so that none is imported as a source of its own."""
        self.used.update(files.values())
        return {name: file.read_bytes() for name, file in files.items()}

    def tell(self, message: str, names: Collection[str]) -> None:
        """Tells of a guess about these `{names}`, if there are any."""
        if names:
            self.guesses.append(message.format(names=", ".join(names)))

    def give_files(self, files: Files) -> None:
        """Hands out support files with the template."""
        self.template |= files
        self.tell(_("Students get these files: {names}."), files)

    def add_question(self, id: str, question: QuestionSpec) -> None:
        """Adds a question, which is worth 1 point if the source states none."""
        if question.points is None:
            question.points = 1.0
            self.unpriced.append(id)
        self.definition.questions[id] = question

    def remove_question(self, id: str) -> None:
        """Removes a question with its tests and their tables."""
        definition = self.definition
        files = [*definition.questions.pop(id).tests, f"test_{id}.py", derived_file(id)]
        tests = b"".join(self.grader.pop(file, b"") for file in files)
        definition.checks = {
            name: table
            for name, table in definition.checks.items()
            if table.question != id and name not in files and f"def {name}(".encode() not in tests
        }
        for question in definition.questions.values():
            question.builds_on = [other for other in question.builds_on if other != id]

    def as_files(self) -> ExerciseFiles:
        def as_saved(files: Files) -> Files:
            return {
                name: with_true_coding_line(data) if name.endswith(".py") else data
                for name, data in files.items()
            }

        grader = self.grader | {DEFINITION: as_toml(self.definition).encode()}
        folders = map(as_saved, (grader, self.reference, self.template))
        return ExerciseFiles(self.id, *map(as_read, folders))


def free_id(id: str, taken: Collection[str]) -> str:
    """An id that differs from those `taken` whatever the case, since `Stack` and `stack` would name
    one file on Windows."""
    return free_id(id + "_", taken) if id.lower() in map(str.lower, taken) else id


def id_from(name: str) -> str:
    """An exercise's id from a name, such as `tp3_tris` from `TP3 tris (corrigé)`. Empty if the name
    only says that it is a correction."""
    pieces = re.split(r"([^a-z0-9]+)", unaccented(name))
    pairs = zip(["", *pieces[1::2]], pieces[::2], strict=True)
    id = "".join(
        ("-" if gap == "-" else "_") + word
        for gap, word in pairs
        if word and not re.fullmatch(CORRECTION_WORDS, word)
    )[1:50].rstrip("-_")
    return id if not id or (is_exercise_id(id) and id not in ("graders", "checker")) else f"ex{id}"
