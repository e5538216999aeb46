"""The one owner of an output folder: the last run, and everything that the teacher has given.

    store = Store(Path("reports"))
    answer = store.answer(Queue(store).first())
    saved = store.save([MarkEdit(answer.id, Mark(0.5, "Thin"), answer.version)], by="Ms Roux")
    store.undo(saved.action, by="Ms Roux")
    outputs.publisher.publish(store)  # brings the pages and the gradebook up to date

Any number of threads and processes may use one folder, also while it is being graded. Keep a
`Store` for as long as you can: it remembers marks.csv and the run until they change.
"""

import getpass
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from bareme.classwork.results import editing, marks_csv
from bareme.classwork.results.database import Connection, StoreDatabase, decode, recall
from bareme.classwork.results.folder import OutputFolder
from bareme.classwork.results.ledger import IS_ANSWER, Change, Ledger
from bareme.classwork.results.marks import Answer, AnswerId, Mark, MarkEdit, ReusableComment
from bareme.classwork.results.old_formats import plain_files, sqlite_format_1
from bareme.classwork.results.published import Published
from bareme.classwork.results.recording import Recorder
from bareme.classwork.results.rescaling import rescaled_comment
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.course.loading import ExerciseFiles, find_course, is_course, load, load_exercises
from bareme.model.exercise import Exercise
from bareme.model.report import Report
from bareme.model.submission import Submission
from bareme.support.atomic import WriteError
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.locks import locked

_STUDENTS_A_READ = 50  # no mark can be saved during a read

_IS_IDENTICAL = f"(position, likeness) = (SELECT position, likeness FROM answers WHERE {IS_ANSWER})"


class Saved(NamedTuple):
    """The outcome of a change, with the `action` to undo, which is None if nothing changed.

    With a `warning`, the change is safe, but marks.csv does not have it yet: it is open in Excel,
    or has a bad row.
    """

    action: int | None
    warning: str = ""


def default_marker() -> str:
    """The name under which marks are signed, unless another is given."""
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):
        return _("teacher")


class Store:
    def __init__(self, out: Path) -> None:
        self.folder = OutputFolder(out)
        self.database = StoreDatabase(self.folder.state / "store.sqlite", sqlite_format_1.upgrade)
        self.published = Published(self.database)
        self._known: tuple[object, ClassRun, MarksFile] | None = None

    # The last run

    def has_run(self) -> bool:
        if not self.database.path.is_file():
            return plain_files.holds_a_run(self.folder)
        with self.database.reading() as db:
            return bool(Ledger(db).run_number) or plain_files.holds_a_run(self.folder)

    def run(self) -> ClassRun:
        with self.reading() as ledger:
            return self._current(ledger.db)[0]

    def run_key(self) -> str:
        """A text that differs for each run, of this assignment or of another."""
        with self.reading() as ledger:
            return f"{ledger.assignment}:{ledger.run_number}"

    def course(self) -> Path | None:
        """The course that the results came from, if it is still there."""
        origin = self.run().course
        path = origin.find(self.folder.root) if origin else None
        return path if path and is_course(path) else None

    def source(self) -> Path | None:
        origin = self.run().source
        return origin.find(self.folder.root) if origin else None

    def class_list(self) -> Path | None:
        """A copy of the last run's class list, which can be given to the next."""
        with self.reading() as ledger:
            name = self._current(ledger.db)[0].class_list
            content = recall(ledger.db, "class_list", bytes) or b""
        if name:
            self.folder.write(self.folder.state / name, content)
        return self.folder.state / name if name else None

    def course_copy(self) -> list[ExerciseFiles]:
        """The course as the last run read it. Empty for a run of a release that kept none."""
        with self.reading() as ledger:
            rows = ledger.db.execute("SELECT files FROM exercises ORDER BY id")
            return [decode(files, ExerciseFiles) for (files,) in rows]

    def exercises(self, course: Path | None = None) -> list[Exercise]:
        """The graded exercises, from `course`, or else from the copy. With no copy, they come from
        the course of the last run, or the nearest. One that is not found has its definition,
        rubrics included, but no grader and no reference."""
        exercises = {exercise.id: exercise for exercise in self.run().exercises}
        if not course and (copy := self.course_copy()):
            return [load(files) for files in copy if files.id in exercises]
        try:
            for exercise in load_exercises(find_course(course or self.course())):
                known = exercises.get(exercise.id)
                if known and known.questions.keys() <= exercise.questions.keys():
                    exercises[exercise.id] = exercise
        except UserError:
            if course:
                raise
        return list(exercises.values())

    # One student at a time

    def report(self, student: str) -> Report:
        """A student's report, with the teacher's marks and the feedback of hidden checks."""
        with self.reading() as ledger:
            return ledger.report(student)

    def reports(self, students: Sequence[str]) -> Iterator[tuple[str, Report]]:
        """Like `report`, and quicker for many."""
        for start in range(0, len(students), _STUDENTS_A_READ):
            with self.reading() as ledger:
                some = students[start : start + _STUDENTS_A_READ]
                reports = [(id, ledger.report(id)) for id in some]
            yield from reports

    def submission(self, student: str) -> Submission:
        with self.reading() as ledger:
            return ledger.submission(student)

    def automatic_result(self, student: str) -> tuple[Report, Submission]:
        """A student's report without the teacher's marks, and their work."""
        with self.database.reading() as db:
            ledger = Ledger(db)
            return ledger.automatic_report(student), ledger.submission(student)

    def automatic_results(self) -> Iterator[tuple[Report, Submission]]:
        return (self.automatic_result(student.id) for student in self.run().students)

    # Answers

    def answer(self, id: AnswerId) -> Answer:
        with self.reading() as ledger:
            return editing.existing(ledger, id)

    def whole_answer(self, id: AnswerId) -> tuple[Answer, Report, Submission]:
        """An answer with its report and work, all read at one moment."""
        with self.reading() as ledger:
            answer = editing.existing(ledger, id)
            return answer, ledger.report(id.student), ledger.submission(id.student)

    def answers_of(self, student: str) -> list[Answer]:
        """A student's answer to every question, then their bonus and their penalty."""
        with self.reading() as ledger:
            return ledger.answers("student = ?", (student,))

    def identical(self, id: AnswerId) -> list[Answer]:
        """The answers with the very same text and automatic score, this one included."""
        with self.reading() as ledger:
            return ledger.answers(_IS_IDENTICAL, id) or [editing.existing(ledger, id)]

    def count_identical(self, id: AnswerId) -> int:
        """As many as `identical` gives, without reading them."""
        with self.reading() as ledger:
            query = f"SELECT count(*) FROM answers WHERE {_IS_IDENTICAL}"
            return int(ledger.db.execute(query, id).fetchone()[0]) or 1

    def teammates(self, id: AnswerId, in_step: bool = False) -> list[Answer]:
        """The teammates' answers. With `in_step`, only those that have the same mark."""
        with self.reading() as ledger:
            answer = editing.existing(ledger, id)
            members = editing.teammates(ledger, answer)
        return [member for member in members if not in_step or member.mark == answer.mark]

    # Marks

    def save(self, edits: Sequence[MarkEdit], by: str, *, alone: bool = False) -> Saved:
        """Saves all the edits as one action, or raises `BadEntry` or `Conflict` and saves none.

        A mark also goes to the teammates who had the same one, unless it is for this student
        `alone`. If the work was replaced since it was seen, the mark is saved as `changed`.
        """
        return self._change(by, lambda ledger: editing.save(ledger, edits, alone))

    def dispute(self, id: AnswerId, mark: Mark, by: str) -> Saved:
        """Keeps a mark that met a conflict beside the one that stands, for someone to choose."""

        def add_rival(ledger: Ledger) -> None:
            answer = editing.existing(ledger, id)
            ledger.put(id, replace(answer.signed, rival=ledger.sign(id, mark)))

        return self._change(by, add_rival)

    def undo(self, action: int, by: str) -> Saved:
        """Undo an action, or redo an undone one. Raises `Conflict` if its marks changed since."""
        return self._change(by, lambda ledger: editing.undo(ledger, action))

    def history(self, about: AnswerId | str | None = None, most: int | None = None) -> list[Change]:
        """The changes to one answer, to one student's, or to all. The latest come first."""
        with self.reading() as ledger:
            if isinstance(about, str):
                changes = ledger.history("student = ?", (about,))
            else:
                changes = ledger.history(IS_ANSWER, about) if about else ledger.history()
            return list(islice(changes, most))

    # Reusable comments

    def comments(self, exercise: str, question: str) -> list[ReusableComment]:
        with self.reading() as ledger:
            comments = sorted(ledger.comments.items())
        return [c for _id, c in comments if (c.exercise, c.question) == (exercise, question)]

    def add_comment(
        self, exercise: str, question: str, text: str, points: float | None, by: str
    ) -> ReusableComment:
        """Make a reusable comment. To give it to someone, put its id in a `Mark`."""
        self._open()
        with self.database.writing() as db:
            [id] = db.execute("SELECT ifnull(max(id), 0) + 1 FROM comments").fetchone()
            comment = editing.checked_comment(ReusableComment(id, exercise, question, text, points))
            ledger = Ledger(db, by)
            comment = rescaled_comment(comment, ledger.worth(exercise, question))
            ledger.put_comment(id, comment)
        return comment

    def change_comment(
        self, seen: ReusableComment, text: str, points: float | None, by: str
    ) -> Saved:
        """Change a reusable comment for everyone who has it."""
        comment = editing.checked_comment(replace(seen, text=text, points=points))
        return self._change(by, lambda ledger: editing.swap_comment(ledger, seen.id, seen, comment))

    def remove_comment(self, seen: ReusableComment, by: str) -> Saved:
        return self._change(by, lambda ledger: editing.swap_comment(ledger, seen.id, seen, None))

    # marks.csv

    def sync(self) -> None:
        """Brings marks.csv and the store in step, or raises the reason why they are not. Every
        other method takes in the file's edits too, but goes on without them if a row is wrong."""
        self._open()
        refusal = None
        with self.database.writing() as db:
            file = self._current(db)[1]
            marks_csv.take_in(db, file)
            try:
                marks_csv.write_out(db, file)
            except WriteError as error:  # what was taken in is still to be committed
                refusal = error
        if refusal:
            raise refusal

    # For the queue, the publisher and the rest of this package

    @contextmanager
    def reading(self) -> Iterator[Ledger]:
        """The store at one moment, after taking in what was typed in marks.csv. Call no other
        method of the store meanwhile: it could wait for a writer that waits for this read."""
        self._open()
        with self.database.reading() as db:
            if marks_csv.is_in_step(db, self._current(db)[1]):
                yield Ledger(db)
                return
        with self.database.writing() as db:
            self._take_in(db)
        with self.database.reading() as db:
            yield Ledger(db)

    @contextmanager
    def locked(self, waiting: Callable[[], None] = lambda: None) -> Iterator[None]:
        """Take the lock that lets one process grade or write outputs. Marking never needs it."""
        self.folder.make()
        with locked(self.folder.state / "lock", waiting):
            self.folder.forget_kept()
            yield

    @contextmanager
    def recording(
        self, run: ClassRun, class_list: bytes = b"", course: Sequence[ExerciseFiles] = ()
    ) -> Iterator[Recorder]:
        """Start to store a run. The caller holds the folder's lock."""
        with self.database.connected() as db:
            yield Recorder(db, run, class_list, course)

    def _change(self, by: str, change: Callable[[Ledger], None]) -> Saved:
        self._open()
        with self.database.writing() as db:
            self._take_in(db)
            ledger = Ledger(db, by)
            change(ledger)
            action = ledger.action if ledger.has_changed else None
        try:
            self.sync()
        except UserError as error:
            return Saved(action, str(error))
        return Saved(action)

    def _take_in(self, db: Connection) -> None:
        file = self._current(db)[1]
        with suppress(UserError):  # `sync` tells what is wrong with the file
            marks_csv.take_in(db, file)

    def _open(self) -> None:
        if plain_files.holds_a_run(self.folder):
            with self.locked():
                plain_files.convert(self.folder, self.database, regrading=False)
        if not self.database.path.is_file():
            raise self._nothing_graded()

    def _current(self, db: Connection) -> tuple[ClassRun, MarksFile]:
        known = self._known
        which = recall(db, "assignment", str), recall(db, "run_number", int)
        if known is None or known[0] != which:
            if (run := recall(db, "run", ClassRun)) is None:
                raise self._nothing_graded()
            known = self._known = which, run, run.marks_file(self.folder.marks)
        return known[1:]

    def _nothing_graded(self) -> UserError:
        message = _("Nothing has been graded in {folder}. Run `bareme grade`, or give --out.")
        return UserError(message.format(folder=self.folder.root))
