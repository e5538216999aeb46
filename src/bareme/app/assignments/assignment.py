"""One output folder: its store, and the work that the app does on it in the background."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bareme.app.assignments import tasks
from bareme.app.assignments.graded import GradedClass
from bareme.app.assignments.publishing import Publishing
from bareme.app.jobs import Job
from bareme.app.uploads import without_folder
from bareme.classwork.assignment.amending import Amendment
from bareme.classwork.assignment.course_copy import (
    changed_since,
    in_course,
    make_missing_copy,
    needed_course,
)
from bareme.classwork.assignment.drafts import Drafts
from bareme.classwork.assignment.grading import Request
from bareme.classwork.assignment.regrading import Regrade
from bareme.classwork.assignment.stored import Progress, download_is_gone
from bareme.classwork.outputs.html.findings import read_review
from bareme.classwork.results.folder import SUMMARY
from bareme.classwork.results.labels import Label, label_of
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.course.loading import nearest_course
from bareme.model.review import Review
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.i18n import _


class Listed(NamedTuple):
    """An assignment on the start page. With a `problem`, it cannot be opened."""

    assignment: "Assignment"
    label: Label = Label(None, False, False)
    title: str = ""
    students: int = 0
    waiting: int = 0
    problem: str = ""


class Assignment:
    """A class's results as the app works on them. `course` is the one that the app was given, if
    any. `proposal` is the regrade that was last rehearsed, with the job that tells what it would
    change. `trusted` gives the exercises that may now run outside the sandbox."""

    def __init__(
        self, folder: Path, key: str, course: Path | None, trusted: Callable[[], list[str]]
    ) -> None:
        self.folder, self.key = folder, key
        self.store = Store(folder)
        self.grading: Job | None = None
        self.reviewing: Job | None = None
        self.proposal: tuple[Regrade, Job] | None = None
        self._publishing = Publishing(self.store)
        self._course, self._trusted = course, trusted
        self._graded: GradedClass | None = None

    @property
    def graded(self) -> GradedClass:
        run = self.store.run()
        if self._graded is None or self._graded.run is not run:
            self._graded = GradedClass(self.store, run, self.course)
        return self._graded

    @property
    def label(self) -> Label:
        return label_of(self.store)

    @property
    def course(self) -> Path | None:
        return self.store.course() or self._course or nearest_course()

    @property
    def is_being_graded(self) -> bool:
        return bool(self.grading and self.grading.running)

    def is_taken(self) -> bool:
        try:
            return self.is_being_graded or self.store.has_run()
        except UserError:
            return True

    def last_change(self) -> datetime:
        """When the results or the marks last changed. The store's own date would not do, since
        opening it may change that."""
        paths = (self.folder / SUMMARY, self.store.folder.marks)
        times = [path.stat().st_mtime for path in paths if path.exists()]
        return datetime.fromtimestamp(max(times)) if times else datetime.now()

    def listed(self) -> Listed:
        if self.is_being_graded:
            return Listed(self, problem=_("Being graded…"))
        try:
            graded, waiting = self.graded, sum(Queue(self.store).counts().values())
            return Listed(self, self.label, graded.title, len(graded.run.students), waiting)
        except UserError as error:
            return Listed(self, problem=str(error))

    # Grading

    def changed_exercises(self) -> list[str]:
        """The exercises that have changed in the course since this class was graded."""
        ids = [exercise.id for exercise in self.graded.run.exercises]
        return changed_since(self.graded.copy, in_course(self.course, ids))

    def last_request(self, source: Path | None = None) -> Request:
        """What grades this class again with its own exercises, from the same download unless
        another is given."""
        run = self.store.run()
        if not (source := source or self.store.source()):
            raise download_is_gone()
        return Request(
            source=source,
            out=self.folder,
            course=self.course,
            copy=needed_course(self.store, self.course),
            exercise_ids=[exercise.id for exercise in run.exercises],
            roster=self.store.class_list(),
            scale=run.scale,
            canvas_column=run.canvas_column,
        )

    def grade(
        self,
        request: Request,
        upload: Path | None = None,
        then: Callable[[], None] = lambda: None,
        language: str = "",
    ) -> Job:
        """Starts grading the class. The feedback keeps its language, unless another is given."""
        language = language or (self.store.run().language if self.is_taken() else i18n.language())
        return self._start_grading(partial(tasks.grade, request, language), upload, then)

    def amend(self, amendment: Amendment, upload: Path | None = None) -> Job:
        make_missing_copy(self.store, self.course)
        return self._start_grading(partial(tasks.amend, self.folder, amendment), upload)

    def rehearse(self, regrade: Regrade) -> Job:
        job = self._start_grading(partial(tasks.rehearse, self.folder, regrade))
        self.proposal = regrade, job
        return job

    def regrade(self, regrade: Regrade) -> Job:
        return self._start_grading(partial(tasks.regrade, self.folder, regrade))

    def drafts(self) -> Drafts:
        return Drafts(Queue(self.store), self.course)

    def _start_grading(
        self,
        work: Callable[[list[str], Progress], object],
        upload: Path | None = None,
        then: Callable[[], None] = lambda: None,
    ) -> Job:
        """Starts `work` with what is trusted now. If it stores a run, `then` is called. If not, the
        `upload` is thrown away."""
        if self.is_being_graded:
            raise UserError(_("This class is already being graded."))
        before = self.store.run() if self.store.has_run() else None

        def conclude(job: Job) -> None:
            self._graded = self.reviewing = None
            # A run that could not write every file, one being open in Excel, is stored even so.
            if self.store.has_run() and self.store.run() is not before:
                then()
            elif upload:
                job.error = without_folder(job.error, upload)
                shutil.rmtree(upload, ignore_errors=True)
            if self.store.has_run() and self._publishing.is_behind:
                self.publish_soon()

        if self.reviewing:
            self.reviewing.stop()
        self.grading = Job(partial(work, self._trusted()), conclude)
        return self.grading

    # Reviewing

    def review(self) -> Review | None:
        """The review of the last run. If there is none, it is started, once for each run."""
        review, graded = read_review(self.folder), self.graded
        if review and review.graded == graded.fingerprint:
            return review
        if not (graded.review_was_started or self.is_being_graded):
            self.start_review()
        return None

    def start_review(self) -> Job:
        if self.reviewing:
            self.reviewing.stop()
        self.graded.review_was_started = True
        course = None if self.graded.copy else self.course
        self.reviewing = Job(partial(tasks.review, self.folder, course))
        return self.reviewing

    # Publishing

    def publish_soon(self) -> None:
        self._publishing.soon()

    def publish_now(self) -> None:
        def busy() -> None:
            if not (self.reviewing and self.reviewing.running):  # which holds it only briefly
                tasks.refuse_to_wait()

        self._publishing.now(busy)

    def catch_up(self) -> None:
        """Writes the marks that the folder's files lack, because the app was stopped too soon. What
        stands in the way is told when the teacher hands back."""
        with suppress(UserError, OSError):
            if self._publishing.is_behind:
                self.publish_now()

    def close(self) -> None:
        for job in (self.grading, self.reviewing):
            if job:
                job.stop()
        if self._publishing.was_asked:
            self.publish_now()
