"""The facts of one run of `grade`: what it takes to write the outputs again."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from msgspec import Struct

from bareme.classwork.results.marks import BONUS, PENALTY
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.model.exercise import Exercise
from bareme.model.report import Note, Student


class InputPath(Struct):
    """Where an input was: its whole path, and its path from the output folder.

    The second still holds when the two were moved together. They are bytes, since a path need not
    be valid text.
    """

    absolute: bytes
    relative: bytes

    @classmethod
    def of(cls, path: Path, out: Path) -> Self:
        absolute = relative = str(path.resolve())
        with suppress(ValueError):  # another drive
            relative = os.path.relpath(absolute, out.resolve())
        return cls(os.fsencode(absolute), os.fsencode(relative))

    def find(self, out: Path) -> Path | None:
        """Where it is now, if it still exists."""
        paths = (out.resolve() / os.fsdecode(path) for path in (self.relative, self.absolute))
        return next((path.resolve() for path in paths if path.exists()), None)

    def is_at(self, other: "InputPath") -> bool:
        return self.absolute == other.absolute or self.relative == other.relative


class ClassRun(Struct, kw_only=True):
    """One grading of a class, as the store keeps it. Its exercises are only their definitions.

    `left_out` and `other_students` exist but were not selected: marks for them are no error, and
    their reports stay. `former_students` and `former_questions` are gone, but may still have rows
    in marks.csv.
    """

    language: str
    exercises: list[Exercise]
    left_out: list[Exercise]
    students: list[Student]
    other_students: list[Student]
    scale: float
    notes: list[Note]
    class_list: str = ""  # the name of the store's copy
    platform: str = ""  # where the submissions came from
    canvas_column: str = ""
    course: InputPath | None = None  # the first release kept neither this nor the source
    source: InputPath | None = None
    added: list[str] = []  # the students whose work the teacher added in the app
    news: list[Note] = []  # what this run changed
    trusted: list[str] = []  # the exercises for which this class may run outside the sandbox
    former_students: list[Student] = []
    former_questions: list[tuple[str, str]] = []
    departed: list[str] = []  # the last run's students who are not in this one

    @property
    def everyone(self) -> list[Student]:
        return [*self.students, *self.other_students]

    @property
    def every_exercise(self) -> list[Exercise]:
        return [*self.exercises, *self.left_out]

    @property
    def attention(self) -> list[Note]:
        return [*self.news, *(note for note in self.notes if note.attention)]

    def marks_file(self, path: Path) -> MarksFile:
        students = [*self.everyone, *self.former_students]
        return MarksFile(path, self.every_exercise, students, self.former_questions, self.departed)

    def positions(self) -> dict[tuple[str, str], int]:
        """The order of the questions, by exercise and question. Bonus and penalty come last."""
        keys = [(exercise.id, id) for exercise in self.exercises for id in exercise.questions]
        return {key: index for index, key in enumerate([*keys, ("", BONUS), ("", PENALTY)])}


def definitions(exercises: Sequence[Exercise]) -> list[Exercise]:
    return [Exercise(exercise.id, exercise.definition, {}, {}, {}) for exercise in exercises]
