"""Writing the outputs: all of them during a run, and afterwards those that new marks change."""

from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from bareme.classwork.outputs.class_files import write_class_files
from bareme.classwork.outputs.gradebook.platforms import canvas_gradebook
from bareme.classwork.outputs.student_files import StudentFiles
from bareme.classwork.results.class_flags import Unanswered, UnconfirmedPasses
from bareme.classwork.results.folder import CLASS_FILES
from bareme.classwork.results.marks_so_far import MarksSoFar
from bareme.classwork.results.published import outline
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.run_changes import RunChanges
from bareme.classwork.results.setting_aside import copy_earlier_state
from bareme.classwork.results.spreadsheets.roster import read_roster
from bareme.classwork.results.store import Store
from bareme.classwork.results.summary import Summary
from bareme.course.loading import ExerciseFiles
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Report
from bareme.model.submission import Submission
from bareme.support.atomic import WriteError
from bareme.support.errors import UserError
from bareme.support.i18n import _, speaking


class Publisher:
    """Writes the outputs of one run, which replaces the last one only in `commit`.

    Students' pages are written as their reports come. The caller holds the folder's lock, and
    marking goes on meanwhile. `course` is what the store keeps a copy of. `withdrawn` are the ids
    of the students whose late work this run removes.
    """

    def __init__(
        self,
        store: Store,
        run: ClassRun,
        roster: Path | None,
        course: Sequence[ExerciseFiles] = (),
        withdrawn: Collection[str] = (),
    ) -> None:
        self._store, self._run = store, run
        self._unconfirmed, self._unanswered = UnconfirmedPasses(), Unanswered(run)
        self._flagged: set[str] = set()
        # `finish` redoes the students whose marks have changed since.
        self._marks = MarksSoFar(store, run, withdrawn)
        store.published.begin()
        store.published.clear()
        store.folder.claim([student.id for student in run.students])
        self._files, self._stack = StudentFiles(store, run), ExitStack()
        run.class_list = f"roster{roster.suffix.lower()}" if roster else ""
        class_list = roster.read_bytes() if roster else b""
        self._recorder = self._stack.enter_context(store.recording(run, class_list, course))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: Any) -> None:
        self._stack.__exit__(*exception)

    def add(self, report: Report, submission: Submission) -> Report:
        """Write one student's files. Returns the full report, with the teacher's marks so far."""
        prints = self._recorder.add(report, submission)
        self._unconfirmed.add(report)
        self._unanswered.add(report, submission)
        report = self._marks.put_on(report, prints)
        self._files.write(report, submission)
        return report

    def commit(self, keep_earlier: bool = True) -> RunChanges:
        """Make this the last run. With `keep_earlier`, a regrade first copies the one before."""
        self._files.flush()
        for student, note in self._unconfirmed.notes():
            self._recorder.add_note(student, note)
            self._flagged.add(student)
        may_regrade = keep_earlier and self._recorder.has_other_scores()
        is_regraded = may_regrade and self._recorder.rehearse(self._marks.file).is_regraded
        news = [_keep_earlier_state(self._store)] if is_regraded else []
        return self._recorder.commit(self._marks.file, [*news, *self._unanswered.notes()])

    def finish(self) -> Summary:
        """After `commit`, write the files about the whole class, and so tell the run's news."""
        store, everyone = self._store, {student.id for student in self._run.students}
        summary = _update(
            store, self._run, missing=self._flagged, written=everyone, unsure=self._marks.by_student
        )
        store.published.news_was_told()
        return summary


def check_run(run: ClassRun, out: Path, roster: Path | None) -> None:
    """Raise if the scale, the class list or its named column is wrong, before anything changes."""
    if not 0 < run.scale <= 1e6:
        raise UserError(_("The scale must be a number above zero, like 20 or 100."))
    if roster and roster.resolve() in (out.resolve() / name for name in CLASS_FILES):
        message = _("This run would overwrite the class list {file}. Give a copy of it instead.")
        raise UserError(message.format(file=roster))
    canvas_gradebook(read_roster(roster) if roster else None, run)


def _keep_earlier_state(store: Store) -> Note:
    folder = copy_earlier_state(store)
    with suppress(WriteError):  # marks.csv may already have rows that only the new run knows
        publish(Store(store.folder.root / folder))
    message = _("The results and marks from before this regrade are kept in {folder}.")
    return NoteKind.EARLIER.note(message.format(folder=folder))


def publish(store: Store, waiting: Callable[[], None] = lambda: None) -> Summary:
    """Bring the outputs up to date with the marks, in the last run's language.

    It runs no student code, and redoes only the pages of the students whose marks changed.
    """
    store.run()  # says so if nothing has been graded, before any folder is made
    with store.locked(waiting):
        run = store.run()
        with speaking(run.language):
            ids = [student.id for student in run.students]
            store.folder.claim(ids)
            missing = store.folder.without_report(ids) if store.published.begin() else ids
            return _update(store, run, missing=missing, written=set(), unsure=())


def _update(
    store: Store,
    run: ClassRun,
    *,
    missing: Collection[str],
    written: set[str],
    unsure: Collection[str],
) -> Summary:
    """Write the pages that are `missing` or no longer say what the store does, then the class's.

    The pages of the `unsure` are checked too. Those already `written` are newer than the class
    page.
    """
    problems: list[str] = []
    try:
        store.sync()
    except UserError as error:
        problems.append(str(error))
    published, files = store.published, StudentFiles(store, run)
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
