"""marks.csv: the teacher's own marks and comments."""

import difflib
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from bareme import atomic
from bareme.display import show_number
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.report import Student
from bareme.scoring import exact, rounded
from bareme.tables.cells import as_text, key, read_number
from bareme.tables.sheet import Sheet, headings, read_sheet, row_error

_COLUMNS = ("student", "exercise", "question", "score", "comment")
_HEADINGS = headings(
    student="student,students,student id,élève,élèves,étudiant",
    exercise="exercise,exercises,exercice,exercices",
    question="question,questions",
    score="score,scores,mark,grade,points,note",
    comment="comment,comments,commentaire,commentaires",
)

Place = tuple[str, str, str]
"""The ids of a student, an exercise and a question."""


class BadEntry(Exception):
    """What is wrong with a score or a name, as the end of a sentence."""


@dataclass(frozen=True, slots=True)
class Mark:
    """Without a score, the comment goes beside the automatic mark."""

    score: Fraction | None
    comment: str
    row: int = 0


def read_score(text: str) -> Fraction:
    score = read_number(text)
    if score is None:
        raise BadEntry(_("“{text}” is not a score. Write a number, like 0.5.").format(text=text))
    if score < 0:
        raise BadEntry(_("the score {text} is below zero.").format(text=text))
    return score


def within(score: Fraction, worth: Fraction) -> Fraction:
    """The points that a score stands for. The maximum as reports show it is full marks."""
    if score == exact(rounded(worth)) and score:
        return worth
    if score > worth:
        problem = _("the score {score} is above the maximum of this question, {maximum}.")
        shown = {"score": show_number(float(score)), "maximum": show_number(rounded(worth))}
        raise BadEntry(problem.format(**shown))
    return score


class MarksFile:
    def __init__(
        self, path: Path, exercises: Sequence[Exercise], students: Sequence[Student]
    ) -> None:
        self.path = path
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._students = students

    def read(self) -> dict[Place, Mark]:
        return self._marks(self._sheet())

    def save(self, place: Place, mark: Mark) -> None:
        """Set one mark. The file is read again first, since a spreadsheet may have changed it."""
        sheet, score, comment = self._sheet(), mark.score or 0, mark.comment
        rows = [sheet.rows[old.row - 1] for at, old in self._entries(sheet) if at == place]
        if not rows:
            rows = [[]]
            sheet.rows += rows
            for role, id in zip(_COLUMNS, place, strict=False):
                sheet.put(rows[0], role, as_text(id))
        if comment and "comment" not in sheet.columns:
            sheet.columns["comment"] = max(map(len, sheet.rows))
            sheet.put(sheet.header, "comment", "comment")
        for row in rows:
            if "comment" in sheet.columns:
                if _comment_is_last(sheet):
                    del row[len(sheet.header) :]
                sheet.put(row, "comment", as_text(comment))
            sheet.put(row, "score", show_number(float(score), _decimal_mark(sheet)))
            if _split_decimal(sheet, row):
                sheet.put(row, "score", f"{score}.0")
        with atomic.writing(self.path.resolve()) as file:
            file.write(sheet.encode())
            file.flush()
            os.fsync(file.fileno())  # unlike a report, a mark cannot be computed again

    def _sheet(self) -> Sheet:
        sheet = Sheet.blank()
        if self.path.exists():
            found = read_sheet(self.path, _HEADINGS, lambda roles: len(roles) > 1)
            if found.start:
                return self._with_every_column(found)
            if any(found.records()):
                sheet = found
        if not sheet.rows:
            sheet.rows, sheet.start = [list(_COLUMNS)], 1
        sheet.columns = {role: index for index, role in enumerate(_COLUMNS)}
        if any(len(row) < 4 for _number, row in sheet.records()):
            message = _("{file} needs a header row: {columns}.")
            raise UserError(message.format(file=self.path, columns=",".join(_COLUMNS)))
        return sheet

    def _with_every_column(self, sheet: Sheet) -> Sheet:
        roles = [_HEADINGS.get(key(cell)) for cell in sheet.header]
        for role in _COLUMNS:
            named = [index for index, cell in enumerate(sheet.header) if key(cell) == role]
            if len(named) == 1:  # "score" beside the teacher's own "points" or "note"
                sheet.columns[role] = named[0]
            elif roles.count(role) > 1:
                problem = _("several columns could be “{name}”. Keep one.")
                raise row_error(self.path, sheet.start, problem.format(name=role))
            elif role not in roles and role != "comment":
                problem = _("the column “{name}” is missing. The columns are {columns}.")
                problem = problem.format(name=role, columns=",".join(_COLUMNS))
                raise row_error(self.path, sheet.start, problem)
        return sheet

    def _marks(self, sheet: Sheet) -> dict[Place, Mark]:
        marks: dict[Place, Mark] = {}
        for place, mark in self._entries(sheet):
            if mark.score is None and not mark.comment:
                continue
            first = marks.setdefault(place, mark)
            if (first.score, first.comment) != (mark.score, mark.comment):
                problem = _("row {row} already marks {question} for {student}. Keep one of them.")
                problem = problem.format(row=first.row, question=place[2], student=place[0])
                raise row_error(self.path, mark.row, problem)
        return marks

    def _entries(self, sheet: Sheet) -> list[tuple[Place, Mark]]:
        entries = []
        students = None
        for number, row in sheet.records():
            if not any(sheet.cell(row, role) for role in _COLUMNS[1:]):
                continue  # a subtitle, or a name with nothing beside it yet
            students = students or _Names((s.id, s.name, s.platform_id) for s in self._students)
            try:
                entries.append(self._entry(sheet, number, row, students))
            except BadEntry as problem:
                raise row_error(self.path, number, str(problem)) from None
        return entries

    def _entry(
        self, sheet: Sheet, number: int, row: list[str], students: "_Names"
    ) -> tuple[Place, Mark]:
        student = students.find(sheet.cell(row, "student"), _("unknown student “{name}”."))
        exercise, question = self._question(
            sheet.cell(row, "exercise"), sheet.cell(row, "question")
        )
        if typed := _split_decimal(sheet, row):
            problem = _("commas separate the columns here, so {typed} is two cells. Write {fixed}.")
            raise BadEntry(problem.format(typed=typed, fixed=typed.replace(",", ".")))
        score = read_score(text) if (text := sheet.cell(row, "score")) else None
        points = exercise.questions[question].points
        if score is not None and points is not None:
            within(score, exact(points))
        return (student, exercise.id, question), Mark(score, _comment(sheet, row), number)

    def _question(self, exercise_name: str, name: str) -> tuple[Exercise, str]:
        exercise = self._exercises.get(exercise_name)
        if exercise is None:
            exercises = _Names((e.id, e.title) for e in self._exercises.values())
            id = exercises.find(exercise_name, _("unknown exercise “{name}”."))
            exercise = self._exercises[id]
        if name in exercise.questions:
            return exercise, name
        if not name and len(exercise.questions) == 1:
            return exercise, next(iter(exercise.questions))
        questions = _Names((id,) for id in exercise.questions)
        return exercise, questions.find(name, _("unknown question “{name}”."))


class _Names:
    """Finds an id as it is, or else from any spelling that fits only one."""

    def __init__(self, spellings: Iterable[Sequence[str | None]]) -> None:
        self._spellings = {names[0] or "": names for names in spellings}
        self._by_key: dict[str, set[str]] = defaultdict(set)

    def find(self, name: str, unknown: str) -> str:
        if name in self._spellings:
            return name
        if not self._by_key:
            for id, names in self._spellings.items():
                for spelling in filter(None, names):
                    self._by_key[key(spelling)].add(id)
        fitting = sorted(self._by_key.get(key(name), ())) if name else []
        if len(fitting) == 1:
            return fitting[0]
        known = list(self._spellings)
        near = fitting or difflib.get_close_matches(name, known) or known[:12]
        advice = _("Did you mean: {names}?").format(names=", ".join(near))
        raise BadEntry(f"{unknown.format(name=name)} {advice}")


def _comment_is_last(sheet: Sheet) -> bool:
    return sheet.columns.get("comment") == len(sheet.header or _COLUMNS) - 1


def _comment(sheet: Sheet, row: list[str]) -> str:
    """In a text editor, nobody quotes a comment that holds the separator."""
    parts = [sheet.cell(row, "comment")]
    if _comment_is_last(sheet):
        parts += [cell.strip() for cell in row[sheet.columns["comment"] + 1 :]]
    return f"{sheet.separator} ".join(filter(None, parts))


def _split_decimal(sheet: Sheet, row: list[str]) -> str:
    """`0,5` typed without quotes between commas, which would read as a score of 0."""
    index = sheet.columns["score"]
    typed = ",".join(cell.strip() for cell in row[index : index + 2])
    spills = len(row) > len(sheet.header) or sheet.columns.get("comment") == index + 1
    return typed if sheet.separator == "," and spills and re.fullmatch(r"\d+,\d+", typed) else ""


def _decimal_mark(sheet: Sheet) -> str:
    scores = "".join(sheet.cell(row, "score") for _number, row in sheet.records())
    return next((mark for mark in ",." if mark in scores), "," if sheet.separator == ";" else ".")
