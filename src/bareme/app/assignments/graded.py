"""What the app remembers of a run, so that a page takes no longer in a larger class."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from bareme.app.assignments.attachments import Attachments
from bareme.app.assignments.classroom import Classroom
from bareme.app.keys import key_of
from bareme.classwork.assignment.course_copy import kept_course
from bareme.classwork.outputs.html.pages import Pages
from bareme.classwork.results.late_work import LateWork
from bareme.classwork.results.names import NameIndex
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.roster import ListedPerson, read_roster
from bareme.classwork.results.store import Store
from bareme.course.loading import ExerciseFiles, load
from bareme.model.exercise import Exercise
from bareme.model.report import Student
from bareme.model.review import fingerprint
from bareme.support.errors import UserError
from bareme.support.i18n import _, language


class GradedClass:
    """A stored run, with what is slow to derive from it. Only another run can change any of it.
    `course` serves if the store has no copy."""

    def __init__(self, store: Store, run: ClassRun, course: Path | None) -> None:
        self.run = run
        with store.reading() as ledger:
            self.id = ledger.assignment
        self.review_was_started = False
        self._by_key = {key_of(student.id): student for student in run.students}
        self._store, self._course = store, course
        self._pages: dict[str, Pages] = {}

    @property
    def title(self) -> str:
        return " · ".join(exercise.title for exercise in self.run.exercises)

    @property
    def pages(self) -> Pages:
        if language() not in self._pages:
            self._pages[language()] = Pages(self.run.scale)
        return self._pages[language()]

    @cached_property
    def copy(self) -> list[ExerciseFiles]:
        """The course as it was graded, if that is known."""
        return kept_course(self._store, self._course)

    @cached_property
    def exercises(self) -> dict[str, Exercise]:
        course = None if self.copy else self._course
        return {exercise.id: exercise for exercise in self._store.exercises(course)}

    @cached_property
    def attachments(self) -> Attachments:
        course = list(map(load, self.copy)) or [*self.exercises.values(), *self.run.left_out]
        return Attachments(self._store, course, LateWork(self._store).all())

    @cached_property
    def classroom(self) -> Classroom:
        entries: Sequence[ListedPerson] = ()
        with suppress(UserError):  # the class page says what is wrong with the list
            if class_list := self._store.class_list():
                entries = read_roster(class_list).entries
        return Classroom(self.run, entries)

    @cached_property
    def fingerprint(self) -> str:
        ids = [student.id for student in self.run.students]
        return fingerprint(report for _id, report in self._store.reports(ids))

    def work_of(self, name: str) -> str:
        """The id under which the download has this student's or their team's work, since the class
        list may call them otherwise. A name that is not one student's is left as it is."""
        students = self.run.students
        ids = NameIndex(((s.id, s.name) for s in students), from_a_spreadsheet=False).fitting(name)
        found = [student for student in students if student.id in ids]
        return (found[0].group_id or found[0].id) if len(found) == 1 else name

    def student(self, key: str) -> Student:
        if key not in self._by_key:
            raise UserError(_("This student is no longer in the class."))
        return self._by_key[key]
