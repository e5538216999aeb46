"""marks.csv: the teacher's own marks and comments, read and written in the teacher's dialect."""

import hashlib
import os
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from bareme.classwork.results.marks import BONUS, PENALTY, AnswerId, BadEntry, Mark, check_mark
from bareme.classwork.results.names import ClassNames, NameIndex
from bareme.classwork.results.spreadsheets.cells import as_text, key, read_number
from bareme.classwork.results.spreadsheets.people import NumberedIds
from bareme.classwork.results.spreadsheets.sheet import Spreadsheet, headings, read_sheet, row_error
from bareme.model.display import show_number
from bareme.model.exercise import Exercise
from bareme.model.report import Student
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _

_COLUMNS = ("student", "exercise", "question", "score", "comment")
_HEADINGS = headings(
    student="student,students,student id,élève,élèves,étudiant",
    exercise="exercise,exercises,exercice,exercices",
    question="question,questions",
    score="score,scores,mark,grade,points,note",
    comment="comment,comments,commentaire,commentaires",
)
_ADJUSTMENTS = {"bonus": BONUS, "penalty": PENALTY, "penalite": PENALTY, "malus": PENALTY}


def read_score(text: str, comment: str = "") -> Mark:
    """A number, or a percentage. `check_mark` tells whether it is allowed."""
    score = read_number(text.removesuffix("%"))
    if score is None:
        raise BadEntry(_("“{text}” is not a score. Write a number, like 0.5.").format(text=text))
    return Mark(float(score), comment, percent=text.endswith("%"))


@dataclass
class _Contents:
    """One state of the file.

    `rows` gives the rows of the sheet that name each answer's student, and `by_team` those that
    name their whole team.
    """

    digest: str
    sheet: Spreadsheet
    numbered: NumberedIds
    marks: dict[AnswerId, Mark] = field(default_factory=dict)
    rows: dict[AnswerId, list[list[str]]] = field(default_factory=dict)
    by_team: dict[AnswerId, list[list[str]]] = field(default_factory=dict)

    @cached_property
    def decimal_separator(self) -> str:
        sheet = self.sheet
        scores = "".join(sheet.cell(row, "score") for _number, row in sheet.records())
        usual = "," if sheet.separator == ";" else "."
        return next((sign for sign in ",." if sign in scores), usual)

    def student_cell(self, id: str) -> str:
        """An apostrophe keeps a spreadsheet from turning 007 into 7, where that is a classmate."""
        return f"'{id}" if id.startswith("0") and self.numbered.lookalikes(id) else as_text(id)


class MarksFile:
    """Reads and changes marks.csv, and parses it again only when its bytes have changed.

    Rows for `former_questions` are no error, and rows for the `departed` always are. A score's
    maximum is not checked here, since it depends on when the row was typed.
    """

    def __init__(
        self,
        path: Path,
        exercises: Sequence[Exercise],
        students: Sequence[Student],
        former_questions: Collection[tuple[str, str]] = (),
        departed: Collection[str] = (),
    ) -> None:
        self.path, self.former_questions = path, former_questions
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._names = ClassNames(students, departed)
        self._numbered = NumberedIds(student.id for student in students)
        self._contents: _Contents | None = None

    def digest(self) -> str:
        try:
            return _digest(self.path.read_bytes())
        except FileNotFoundError:
            return ""
        except OSError as error:
            message = _("Cannot read {file}: {cause}.")
            raise UserError(message.format(file=self.path, cause=error.strerror)) from None

    def is_empty(self) -> bool:
        return self._load().digest == _digest(b"")

    def read(self) -> dict[AnswerId, Mark]:
        return self._load().marks

    def error(self, id: AnswerId, problem: BadEntry) -> UserError:
        """An error that names the row of this answer."""
        contents = self._load()
        row = (contents.by_team.get(id) or contents.rows[id])[0]
        return row_error(self.path, _number_of(row, contents.sheet), str(problem))

    def check_zeros(self, before: Mapping[AnswerId, Mark]) -> None:
        """Raise if a row that `before` had for 007 now seems to be there for the classmate 7."""
        contents = self._load()
        problem = _(
            "this row may be that of {student}, whose zeros a spreadsheet has dropped. Write "
            "'{student} or '{other}, with the apostrophe."
        )
        for id in sorted(before.keys() - contents.marks.keys()):
            other = id._replace(student=key(id.student))
            if other.student not in self._numbered.lookalikes(id.student):
                continue
            cells = [contents.sheet.cell(row, "student") for row in contents.rows.get(other, [])]
            bare_rows = cells.count(other.student)
            if bare_rows > 1 or (bare_rows and contents.marks.get(other) != before.get(other)):
                text = problem.format(student=id.student, other=other.student)
                raise self.error(other, BadEntry(text))

    def write(self, marks: Mapping[AnswerId, Mark]) -> str:
        """Changes the rows of these answers and no other. Returns the file's new digest."""
        contents, self._contents = self._load(), None  # forgotten if the write fails
        for id, mark in marks.items():
            _split_team_row(contents, id)
            if mark == Mark():
                _erase(contents, id)
            else:
                _put(contents, id, mark)
        data = contents.sheet.encode()
        with atomic.writing(self.path.resolve()) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # unlike a report, a mark cannot be computed again
        contents.digest, self._contents = _digest(data), contents
        return contents.digest

    def _load(self) -> _Contents:
        digest = self.digest()
        if self._contents is None or self._contents.digest != digest:
            self._contents = self._parse(_Contents(digest, self._sheet(), self._numbered))
        return self._contents

    def _sheet(self) -> Spreadsheet:
        sheet = Spreadsheet.blank()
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

    def _with_every_column(self, sheet: Spreadsheet) -> Spreadsheet:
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

    def _parse(self, contents: _Contents) -> _Contents:
        sheet = contents.sheet
        of_teams: dict[AnswerId, Mark] = {}
        for number, row in sheet.records():
            if not any(sheet.cell(row, role) for role in _COLUMNS[1:]):
                continue  # a subtitle, or a name with nothing beside it yet
            try:
                ids, mark = self._entry(sheet, row)
                if not self._names.team(sheet.cell(row, "student")):
                    [id] = ids
                    contents.rows.setdefault(id, []).append(row)
                    _add_mark(contents.marks, id, mark, contents.rows[id][0], sheet)
                elif mark != Mark():
                    for id in ids:
                        contents.by_team.setdefault(id, []).append(row)
                        _add_mark(of_teams, id, mark, contents.by_team[id][0], sheet)
            except BadEntry as problem:
                raise row_error(self.path, number, str(problem)) from None
        contents.marks = of_teams | contents.marks  # a member's own row adjusts the team's
        return contents

    def _entry(self, sheet: Spreadsheet, row: list[str]) -> tuple[list[AnswerId], Mark]:
        students = self._names.find(sheet.cell(row, "student"))
        exercise, question = self._question(
            sheet.cell(row, "exercise"), sheet.cell(row, "question")
        )
        if typed := _split_decimal(sheet, row):
            problem = _("commas separate the columns here, so {typed} is two cells. Write {fixed}.")
            raise BadEntry(problem.format(typed=typed, fixed=typed.replace(",", ".")))
        ids = [AnswerId(student, exercise, question) for student in students]
        text, comment = sheet.cell(row, "score"), _comment(sheet, row)
        if (exercise, question) == ("", PENALTY):
            text = text.lstrip("-−")  # people write a penalty with or without its sign
        mark = read_score(text, comment) if text else Mark(None, comment)
        check_mark(mark, ids[0], None)
        return ids, mark

    def _question(self, exercise_name: str, name: str) -> tuple[str, str]:
        if (exercise_name, name) in self.former_questions:
            return exercise_name, name
        exercise = self._exercises.get(exercise_name)
        if exercise is None:
            exercises = NameIndex((e.id, e.title) for e in self._exercises.values())
            kind = _ADJUSTMENTS.get(key(exercise_name + name))
            if kind and not exercises.fitting(exercise_name):
                return "", kind
            id = exercises.find(exercise_name, _("unknown exercise “{name}”."))
            exercise = self._exercises[id]
        if name in exercise.questions:
            return exercise.id, name
        if not name and len(exercise.questions) == 1:
            return exercise.id, next(iter(exercise.questions))
        questions = NameIndex((id,) for id in exercise.questions)
        return exercise.id, questions.find(name, _("unknown question “{name}”."))


def _add_mark(
    marks: dict[AnswerId, Mark], id: AnswerId, mark: Mark, first_row: list[str], sheet: Spreadsheet
) -> None:
    if mark != Mark() and marks.setdefault(id, mark) != mark:
        problem = _("row {row} already marks {question} for {student}. Keep one of them.")
        row = _number_of(first_row, sheet)
        raise BadEntry(problem.format(row=row, question=id.question, student=id.student))


def _put(contents: _Contents, id: AnswerId, mark: Mark) -> None:
    sheet = contents.sheet
    if id not in contents.rows:
        contents.rows[id] = [[]]
        sheet.rows += contents.rows[id]
        sheet.put(sheet.rows[-1], "student", contents.student_cell(id.student))
        sheet.put(sheet.rows[-1], "exercise", as_text(id.exercise))
        sheet.put(sheet.rows[-1], "question", as_text(id.question))
    if mark.comment and "comment" not in sheet.columns:
        sheet.columns["comment"] = max(map(len, sheet.rows))
        sheet.put(sheet.header, "comment", "comment")
    score = "" if mark.score is None else show_number(mark.score, contents.decimal_separator)
    for row in contents.rows[id]:
        if "comment" in sheet.columns:
            if _comment_is_last(sheet):
                del row[len(sheet.header or _COLUMNS) :]
            sheet.put(row, "comment", as_text(mark.comment))
        sheet.put(row, "score", f"{score}%" if mark.percent else score)
        if _split_decimal(sheet, row):
            sheet.put(row, "score", f"{score}.0")
    contents.marks[id] = mark


def _erase(contents: _Contents, id: AnswerId) -> None:
    """Remove an answer's rows. One stays, emptied, if the teacher wrote in their own column."""
    sheet = contents.sheet
    if id in contents.rows:
        _put(contents, id, Mark())
        ours = sheet.columns.values()
        rows = contents.rows.pop(id)
        for row in rows:
            if any(cell.strip() for index, cell in enumerate(row) if index not in ours):
                contents.rows.setdefault(id, []).append(row)
            else:
                del sheet.rows[_number_of(row, sheet) - 1]
    contents.marks.pop(id, None)


def _split_team_row(contents: _Contents, id: AnswerId) -> None:
    """Give each member of a team a row of their own, before one member's mark changes."""
    sheet = contents.sheet
    if (shared := contents.by_team.get(id)) is None:
        return
    members = [member for member, rows in contents.by_team.items() if rows[0] is shared[0]]
    sheet.rows = [row for row in sheet.rows if row not in shared]
    for member in members:
        del contents.by_team[member]
        if member not in contents.rows:
            contents.rows[member] = [list(row) for row in shared]
            sheet.rows += contents.rows[member]
            for row in contents.rows[member]:
                sheet.put(row, "student", contents.student_cell(member.student))
        _put(contents, member, contents.marks[member])


def _number_of(row: list[str], sheet: Spreadsheet) -> int:
    return next(number for number, other in enumerate(sheet.rows, 1) if other is row)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _comment_is_last(sheet: Spreadsheet) -> bool:
    return sheet.columns.get("comment") == len(sheet.header or _COLUMNS) - 1


def _comment(sheet: Spreadsheet, row: list[str]) -> str:
    """The comment of a row. In a text editor, nobody quotes one that holds the separator."""
    parts = [sheet.cell(row, "comment")]
    if _comment_is_last(sheet):
        parts += [cell.strip() for cell in row[sheet.columns["comment"] + 1 :]]
    return f"{sheet.separator} ".join(filter(None, parts))


def _split_decimal(sheet: Spreadsheet, row: list[str]) -> str:
    """Find a `0,5` that was typed without quotes between commas, and would read as a score of 0."""
    index = sheet.columns["score"]
    typed = ",".join(cell.strip() for cell in row[index : index + 2])
    spills = len(row) > len(sheet.header) or sheet.columns.get("comment") == index + 1
    return typed if sheet.separator == "," and spills and re.fullmatch(r"\d+,\d+", typed) else ""
