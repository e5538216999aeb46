"""Writing the outputs: all of them during a run, and afterwards those that new marks change."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Self

from bareme.model.exercise import Exercise
from bareme.model.report import Note, Report, Student
from bareme.model.submission import Submission
from bareme.outputs.class_files import write_class_files
from bareme.outputs.gradebook.platforms import canvas_gradebook
from bareme.outputs.student_files import StudentFiles
from bareme.results import folder as names
from bareme.results.assignments import Peek, make_room
from bareme.results.ledger import Ledger
from bareme.results.marks import AnswerId, SignedMark
from bareme.results.published import Published, outline
from bareme.results.recording import recording
from bareme.results.run import Origin, Run, definitions
from bareme.results.spreadsheets.marks import MarksFile
from bareme.results.spreadsheets.roster import read_roster
from bareme.results.store import Store
from bareme.results.summary import Summary
from bareme.results.teacher_marks import with_marks
from bareme.results.unconfirmed import UnconfirmedPasses
from bareme.support.atomic import WriteError
from bareme.support.errors import UserError
from bareme.support.i18n import _, language, speaking
from bareme.support.text import printable


class Publisher:
    """One run. Students' pages are written as their reports come, but the run replaces the last
    one only in `finish`. Marking goes on meanwhile; another run, or `publish`, waits.

    `left_out` and `other_students` exist but were not selected. With `peek`, a run of another
    assignment first sets the last one aside. `waiting` is called if the folder is busy. `added`
    is None for a run that cannot see the work that the app keeps.
    """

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
        course: Path | None = None,
        source: Path | None = None,
        platform: str = "",
        canvas_column: str = "",
        added: Collection[str] | None = None,
        peek: Peek | None = None,
        waiting: Callable[[], None] = lambda: None,
    ) -> None:
        _check_arguments(out, roster, scale)
        listed = read_roster(roster) if roster else None
        class_list = roster.read_bytes() if roster else b""
        self.store = store = Store(out)
        self._run = run = Run(
            language=language(),
            exercises=definitions(exercises),
            left_out=definitions(left_out),
            students=list(students),
            other_students=list(other_students),
            scale=scale,
            notes=list(notes),
            class_list=f"roster{roster.suffix.lower()}" if roster else "",
            platform=platform,
            canvas_column=canvas_column,
            course=Origin.of(course, out) if course else None,
            source=Origin.of(source, out) if source else None,
            added=list(added or ()),
        )
        self._unconfirmed = UnconfirmedPasses()
        canvas_gradebook(listed, run)  # a wrong column stops the run before anything changes
        with ExitStack() as stack:
            stack.enter_context(store.locked(waiting))
            run.notes[:0] = make_room(store, run, [*exercises, *left_out], peek)
            if added is None and store.has_run():
                _recall_added_work(store.run(), run)
            self._marks_file = MarksFile(store.folder.marks, run.every_exercise, run.everyone)
            self._read_marks()
            self._published = Published(store.database)
            self._published.begin()
            self._published.clear()
            store.folder.claim([student.id for student in students])
            self._recorder = stack.enter_context(recording(store.database, run, class_list))
            self._files = StudentFiles(store, run)
            self._stack = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stack.__exit__(*exception)

    def _read_marks(self) -> None:
        """The marks as they now stand. `finish` redoes the students for whom that has changed."""
        typed = self._marks_file.read()
        with self.store.database.reading() as db:
            ledger = Ledger(db)
            marks = {id: SignedMark(mark) for id, mark in typed.items()} | ledger.marks()
            self._comments = ledger.comments
        self._marks: dict[str, dict[AnswerId, SignedMark]] = defaultdict(dict)
        for id, signed in marks.items():
            self._marks[id.student][id] = signed

    def add(self, report: Report, submission: Submission) -> Report:
        """Write one student's files. Returns the full report, with the teacher's marks so far."""
        prints = self._recorder.add(report, submission)
        self._unconfirmed.add(report)
        marks = self._marks.get(report.student.id, {})
        report = with_marks(report, marks, self._comments, prints)
        self._files.write(report, submission)
        return report

    def finish(self) -> Summary:
        """Make this the last run, and write the files about the whole class."""
        self._files.flush()
        flagged = list(self._unconfirmed.notes())
        for student, note in flagged:
            self._recorder.add_note(student, note)
        self._recorder.commit(self._marks_file)
        everyone = {student.id for student in self._run.students}
        stale = {student for student, _note in flagged}
        return _update(self.store, self._run, missing=stale, written=everyone, unsure=self._marks)


def publish(store: Store, waiting: Callable[[], None] = lambda: None) -> Summary:
    """Bring the outputs up to date with the marks, in the last run's language. It runs no student
    code, and redoes only the pages of the students whose marks changed."""
    store.run()  # says so if nothing has been graded, before any folder is made
    with store.locked(waiting):
        run = store.run()
        with speaking(run.language):
            ids = [student.id for student in run.students]
            store.folder.claim(ids)
            missing = store.folder.without_report(ids) if Published(store.database).begin() else ids
            return _update(store, run, missing=missing, written=set(), unsure=())


def _update(
    store: Store, run: Run, *, missing: Collection[str], written: set[str], unsure: Collection[str]
) -> Summary:
    """Writes the pages that are `missing` or that no longer say what the store does, then the
    class's files. Those in `written` are newer than the class page."""
    problems: list[str] = []
    try:
        store.sync()
    except UserError as error:
        problems.append(str(error))
    published, files = Published(store.database), StudentFiles(store, run)
    outdated, last_change = published.outdated()
    candidates = {*outdated, *unsure, *missing}
    ids, lacking = [s.id for s in run.students if s.id in candidates], set(missing)
    outlines = published.read("outline", ids)
    for (id, report), before in zip(store.reports(ids), outlines, strict=True):
        if id in lacking or outline(report) != before:
            files.write(report, store.submission(id))
            written.add(id)
    files.flush()
    store.folder.keep_only({student.id for student in run.everyone})
    refusals: list[str] = []
    summary = write_class_files(store, run, written, refusals)
    if not refusals:
        published.end(last_change)
    if problems or refusals:
        raise WriteError("\n".join([*problems, *refusals, _("Every other file is up to date.")]))
    return summary


def _recall_added_work(last: Run, run: Run) -> None:
    run.added = last.added
    if run.added:
        message = _(
            "This run does not have the late work that you added in the app for: {names}. "
            "Grade the class again in the app to count it."
        )
        text = message.format(names=printable(", ".join(run.added)))
        run.notes.append(Note("added", text, attention=True))


def _check_arguments(out: Path, roster: Path | None, scale: float) -> None:
    if not (math.isfinite(scale) and 0 < scale <= 1e6):
        raise UserError(_("The scale must be a number above zero, like 20 or 100."))
    if roster and roster.resolve() in (out.resolve() / name for name in names.CLASS_FILES):
        message = _("This run would overwrite the class list {file}. Give a copy of it instead.")
        raise UserError(message.format(file=roster))
