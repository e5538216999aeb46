"""One output folder: its store, and the work that the app does on it in the background."""

import shutil
import threading
from collections.abc import Callable
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bareme.app import tasks
from bareme.app.graded import Graded
from bareme.app.jobs import Job, Progress
from bareme.app.uploads import without_folder
from bareme.assignment.drafts import Drafts
from bareme.assignment.grading import Request
from bareme.model.review import Review
from bareme.outputs.html.findings import read_review
from bareme.outputs.publisher import publish
from bareme.results.queue import Queue
from bareme.results.store import Store
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.i18n import _

_QUIET_SECONDS = 5  # after the last change, before the folder's pages and gradebook follow


class Listed(NamedTuple):
    """An assignment on the start page. With a `problem`, it cannot be opened."""

    assignment: "Assignment"
    title: str = ""
    students: int = 0
    waiting: int = 0
    problem: str = ""


class Assignment:
    """`course` is the one that the app was given, if any, and `late` where late work is kept."""

    def __init__(self, folder: Path, key: str, course: Path | None, late: Path) -> None:
        self.folder, self.key = folder, key
        self.store = Store(folder)
        self.grading: Job | None = None
        self.reviewing: Job | None = None
        self._publishing: Job | None = None
        self._course, self._late = course, late
        self._graded: Graded | None = None
        self._timer: threading.Timer | None = None

    @property
    def graded(self) -> Graded:
        run = self.store.run()
        if self._graded is None or self._graded.run is not run:
            self._graded = Graded(self.store, run, self._course, self._late)
        return self._graded

    @property
    def is_being_graded(self) -> bool:
        return bool(self.grading and self.grading.running)

    def is_taken(self) -> bool:
        try:
            return self.is_being_graded or self.store.has_run()
        except UserError:
            return True

    def last_change(self) -> datetime:
        path = self.store.database.path
        return datetime.fromtimestamp(path.stat().st_mtime) if path.exists() else datetime.now()

    def listed(self) -> Listed:
        if self.is_being_graded:
            return Listed(self, problem=_("Being graded…"))
        try:
            waiting = sum(Queue(self.store).counts().values())
            return Listed(self, self.graded.title, len(self.graded.run.students), waiting)
        except UserError as error:
            return Listed(self, problem=str(error))

    # Grading

    def last_request(self, source: Path | None = None) -> Request:
        """What grades this class again, from the same download unless another is given."""
        run = self.store.run()
        if not (source := source or self.store.source()):
            message = _("The download that was graded is no longer where it was.")
            raise UserError(message + " " + _("Drop the whole class again."))
        return Request(
            source=source,
            out=self.folder,
            course=self.store.course() or self._course,
            exercise_ids=[exercise.id for exercise in run.exercises],
            roster=self.store.class_list(),
            scale=run.scale,
            canvas_column=run.canvas_column,
            late=self.graded.latecomers.all(),
        )

    def grade(
        self,
        request: Request,
        upload: Path | None = None,
        then: Callable[[], None] = lambda: None,
        language: str = "",
    ) -> Job:
        """`then` follows a run that was stored. After any other, the `upload` is thrown away.
        The feedback keeps its language, unless another is given."""
        before = self.store.run() if self.store.has_run() else None

        def conclude(job: Job) -> None:
            # A run that could not write every file, one being open in Excel, is stored even so.
            if self.store.has_run() and self.store.run() is not before:
                then()
                self._graded = self.reviewing = None
            elif upload:
                job.error = without_folder(job.error, upload)
                shutil.rmtree(upload, ignore_errors=True)

        language = language or (before.language if before else i18n.language())
        return self._start_grading(partial(tasks.grade, request, language), conclude)

    def drafts(self) -> Drafts:
        return Drafts(Queue(self.store), self.store.course() or self._course)

    def grade_again(self, course: Path | None) -> Job:
        """The same work, once the teacher has decided on drafts."""

        def conclude(_job: Job) -> None:
            self._graded = self.reviewing = None

        return self._start_grading(partial(tasks.grade_again, self.folder, course), conclude)

    def _start_grading(
        self, work: Callable[[Progress], object], conclude: Callable[[Job], None]
    ) -> Job:
        if self.is_being_graded:
            raise UserError(_("This class is already being graded."))
        if self.reviewing:
            self.reviewing.stop()
        self.grading = Job(work, conclude)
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
        self.reviewing = Job(partial(tasks.review, self.folder, self._course))
        return self.reviewing

    # Publishing

    def publish_soon(self) -> None:
        """A mark is safe as soon as it is saved. The files that derive from it wait for a pause."""
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_QUIET_SECONDS, self._start_publishing)
        self._timer.daemon = True
        self._timer.start()

    def publish_now(self) -> None:
        def busy() -> None:
            if not (self.reviewing and self.reviewing.running):  # which holds it only briefly
                tasks.refuse_to_wait()

        while timer := self._timer:
            self._timer = None
            timer.cancel()
            timer.join()
        if self._publishing:
            self._publishing.wait()
        publish(self.store, busy)

    def close(self) -> None:
        for job in (self.grading, self.reviewing):
            if job:
                job.stop()
        if self._timer:
            self.publish_now()

    def _start_publishing(self) -> None:
        if self._publishing and self._publishing.running:
            self.publish_soon()
        else:
            self._publishing = Job(partial(tasks.publish, self.folder))
