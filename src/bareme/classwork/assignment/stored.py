"""Taking up a class that is already in the store, and reading its work again."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from bareme.classwork.intake import Intake, UnreadSubmission, find_submissions
from bareme.classwork.results.late_work import LateWork
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.store import Store
from bareme.course.loading import load, select
from bareme.model.exercise import Exercise
from bareme.model.report import Student
from bareme.model.submission import Submission
from bareme.support.errors import UserError
from bareme.support.i18n import _, speaking

Progress = Callable[[int, int], None]
"""Told how many are done, and out of how many."""


@contextmanager
def taking(store: Store) -> Iterator[tuple[ClassRun, ExitStack]]:
    """The last run, with the folder's lock, and in the language of its feedback."""
    store.run()  # converts a folder of the first release, which needs the lock
    with store.locked(), ExitStack() as stack:
        last = store.run()
        stack.enter_context(speaking(last.language))
        yield last, stack


def open_download(
    store: Store, course: Sequence[Exercise], ids: Sequence[str], late: Mapping[str, Path]
) -> Intake:
    if (source := store.source()) is None:
        raise download_is_gone()
    return find_submissions(source, course, [store.folder.root], store.class_list(), late, ids)


def download_is_gone() -> UserError:
    message = _("The download that was graded is no longer where it was.")
    return UserError(message + " " + _("Drop the whole class again."))


class SameWork:
    """Gives each student's work for a regrade. Other exercises may find other answers in the same
    files, so these are read again from the download. A folder may have been filled with other work
    since: the stored work then serves. `notes` are those on the class as a whole."""

    def __init__(
        self, store: Store, course: list[Exercise], ids: Sequence[str], stack: ExitStack
    ) -> None:
        last, kept = store.run(), list(map(load, store.course_copy()))
        self._store, self._picks, self.notes = store, store.folder.picks(), last.notes
        self._ids, self._last_ids = list(ids), [exercise.id for exercise in last.exercises]
        files = {exercise.id: exercise.definition.files for exercise in last.every_exercise}
        self._asks_the_same = all(
            files.get(e.id) == e.definition.files for e in select(course, ids)
        )
        self._as_before: dict[str, UnreadSubmission] = {}
        self._anew: dict[str, UnreadSubmission] = {}
        reads_the_same = self._ids == self._last_ids and _sought(kept) == _sought(course)
        if not reads_the_same:
            with suppress(UserError):  # the download is gone, or holds no class any more
                self._open(kept or course, course, stack)

    def _open(self, kept: list[Exercise], course: list[Exercise], stack: ExitStack) -> None:
        store, late = self._store, LateWork(self._store).all()
        before = stack.enter_context(open_download(store, kept, self._last_ids, late))
        anew = stack.enter_context(open_download(store, course, self._ids, late))
        self._as_before = {entry.student.id: entry for entry in before.entries}
        self._anew = {entry.student.id: entry for entry in anew.entries}
        self.notes = anew.notes

    def of(self, student: Student) -> Submission:
        stored = self._store.submission(student.id)
        can_serve = self._asks_the_same and stored.work.keys() >= set(self._ids)
        if student.id in self._anew and (not can_serve or self._is_still_there(stored)):
            return replace(self._anew[student.id].read(self._picks), student=student)
        if not can_serve:
            raise download_is_gone()
        return stored

    def _is_still_there(self, stored: Submission) -> bool:
        entry = self._as_before.get(stored.student.id)
        work = entry.read(self._picks).work if entry else {}
        return all(id in work and work[id].files == stored.work[id].files for id in self._last_ids)


def _sought(course: list[Exercise]) -> list[object]:
    """What decides which file is the answer to what."""
    return [
        (e.id, e.definition.files, e.reference, e.template, list(e.questions), e.grader)
        for e in course
    ]
