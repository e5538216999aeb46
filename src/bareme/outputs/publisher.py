"""Everything that `grade` writes, one student at a time."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Self

import msgspec

from bareme import scoring
from bareme.atomic import WriteError
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _, language, set_language
from bareme.outputs.class_page import ClassPage
from bareme.outputs.folder import Folder, Run
from bareme.outputs.gradebook import Gradebook
from bareme.outputs.pages import Pages
from bareme.outputs.register import Register, call_register
from bareme.outputs.summary import Summary, Tally
from bareme.outputs.teacher_marks import TeacherMarks
from bareme.outputs.worksheet import WORKSHEET, filled_worksheet, worksheet_warnings
from bareme.report import Note, Report, Student
from bareme.submission import Submission
from bareme.tables.roster import read_roster
from bareme.text import printable


class _Unfinished(Exception):
    pass


class Publisher:
    """`left_out` and `other_students` exist but were not selected for this run: marks for them
    are no error, and their reports stay."""

    def __init__(
        self,
        out: Path,
        exercises: Sequence[Exercise],
        students: Sequence[Student],
        *,
        roster: Path | None,
        scale: float,
        notes: Sequence[Note],
        left_out: Sequence[Exercise] = (),
        other_students: Sequence[Student] = (),
    ) -> None:
        _check_arguments(out, roster, scale)
        self._folder = folder = Folder(out)
        self._everyone = [*students, *other_students]
        self._teacher_marks = TeacherMarks(folder, [*exercises, *left_out], self._everyone)
        self._roster = read_roster(roster) if roster else None
        self._roster_copy = roster.read_bytes() if roster else b""
        self._tally = Tally(scale)
        self._notes = [_line("", note) for note in notes if note.attention]
        self._pages = Pages(scale)
        folder.prepare()
        folder.claim([student.id for student in students])
        self._files = ExitStack()
        self._class_page = ClassPage(
            folder, self._files, self._pages, exercises, len(students), notes
        )
        self._record = self._files.enter_context(folder.writing(folder.run))
        self._shown = self._files.enter_context(folder.writing(folder.shown))
        self._exercises = {exercise.id for exercise in exercises}
        run = Run(
            format=1,
            language=language(),
            exercises=_definitions(exercises),
            left_out=_definitions(left_out),
            students=list(students),
            other_students=list(other_students),
            has_roster=bool(roster),
            scale=scale,
            notes=list(notes),
        )
        self._record.write(msgspec.json.encode(run) + b"\n")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        # Without `finish`, the files in progress are dropped and the last whole run stands.
        with suppress(_Unfinished), self._files:
            raise _Unfinished

    def add(self, report: Report, submission: Submission) -> Report:
        """Write one student's files. Returns the full report, with the teacher's marks."""
        self._record.write(msgspec.json.encode((report, submission)) + b"\n")
        report = self._teacher_marks.apply(report, submission, self._shown)
        result = self._tally.add(report)
        public = scoring.for_student(report)
        feedback = [self._pages.feedback(exercise) for exercise in public.exercises]
        folder, id = self._folder, report.student.id
        folder.write(folder.report(id, ".json"), _json(public))
        page = self._pages.student(public, result.row, feedback)
        folder.write(folder.report(id, ".html"), page)
        for index, exercise in enumerate(report.exercises):
            if exercise != public.exercises[index]:
                feedback[index] = self._pages.feedback(exercise)
        self._class_page.add(report, submission, result, feedback)
        return report

    def finish(self) -> Summary:
        """Write the files about the whole class."""
        folder, root = self._folder, self._folder.root
        register = call_register(self._tally.results, self._roster, self._everyone)
        general = [*self._notes, *register.attention]
        general += worksheet_warnings(self._roster, register.lines, root)
        summary = self._summary(register, general)
        gradebook = Gradebook(summary, register.lines)
        self._class_page.write(summary, register.lines, general)
        if self._roster:
            folder.write(folder.roster, self._roster_copy)
        self._teacher_marks.finish(self._shown, self._tally.results, self._exercises)
        self._files.close()
        folder.keep_only({student.id for student in self._everyone})
        files: dict[str, Callable[[], bytes]] = {
            "summary.json": lambda: _json(summary),
            "grades.csv": gradebook.csv,
            "grades.xlsx": gradebook.xlsx,
        }
        if (roster := self._roster) and roster.is_worksheet:
            files[WORKSHEET] = lambda: filled_worksheet(roster, register.lines)
        refusals = []
        for name, content in files.items():
            try:
                folder.write(root / name, content())
            except WriteError as error:  # one file open in Excel does not hold the others back
                refusals.append(str(error))
        if refusals:
            raise WriteError("\n".join([*refusals, _("Every other file is up to date.")]))
        return summary

    def _summary(self, register: Register, general: list[str]) -> Summary:
        mean, median = self._tally.averages()
        personal = [_line(result.row.id, note) for result, note in self._class_page.flagged]
        return Summary(
            scale=float(self._tally.scale),
            mean=mean,
            median=median,
            students=[line.result.row for line in register.lines if line.result],
            questions=self._tally.questions(),
            absent=register.absent,
            unmatched=register.unmatched,
            attention=[printable(text).replace("\n", " ") for text in (*general, *personal)],
        )


def publish_again(folder: Folder) -> Summary:
    """Write the last run's outputs with today's marks.csv, in that run's language."""
    run, spoken = folder.last_run(), language()
    set_language(run.language)
    try:
        with Publisher(
            folder.root,
            run.exercises,
            run.students,
            roster=folder.roster if run.has_roster else None,
            scale=run.scale,
            notes=run.notes,
            left_out=run.left_out,
            other_students=run.other_students,
        ) as publisher:
            for report, submission in folder.last_results():
                publisher.add(report, submission)
            return publisher.finish()
    finally:
        set_language(spoken)


def _check_arguments(out: Path, roster: Path | None, scale: float) -> None:
    if not (math.isfinite(scale) and 0 < scale <= 1e6):
        raise UserError(_("The scale must be a number above zero, like 20 or 100."))
    if roster and roster.resolve() in (out.resolve() / n for n in (WORKSHEET, "grades.csv")):
        message = _("This run would overwrite the class list {file}. Give a copy of it instead.")
        raise UserError(message.format(file=roster))


def _definitions(exercises: Sequence[Exercise]) -> list[Exercise]:
    return [Exercise(exercise.id, exercise.definition, {}, {}, {}) for exercise in exercises]


def _json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n"


def _line(student: str, note: Note) -> str:
    about = ", ".join(filter(None, [student, note.exercise]))
    return (
        _("{subject}: {text}").format(subject=about, text=note.message) if about else note.message
    )
