"""Grading a stored class again, with other exercises or other decisions."""

from collections.abc import Container, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from bareme.classwork.assignment.batching import open_batch, start_workers, trusted_among
from bareme.classwork.assignment.stored import Progress, SameWork, taking
from bareme.classwork.outputs.publisher import Publisher
from bareme.classwork.results.marks_so_far import MarksSoFar
from bareme.classwork.results.run import ClassRun, InputPath, definitions
from bareme.classwork.results.run_changes import RunChanges
from bareme.classwork.results.store import Store
from bareme.course.loading import ExerciseFiles, load, select
from bareme.model.report import Report
from bareme.model.submission import Submission
from bareme.support.errors import UserError
from bareme.support.i18n import _

Results = Iterator[tuple[Report, Submission]]


@dataclass
class Regrade:
    """The exercises with which to grade a stored class again.

    `copy` is the course, of which the exercises `ids` are graded. It comes from `course`, if that
    is not the last run's. `follows` is the `Store.run_key` that this was worked out for."""

    copy: Sequence[ExerciseFiles]
    ids: Sequence[str]
    follows: str
    course: Path | None = None
    is_decision: bool = False
    """A decision on this class's drafts keeps no earlier state: the teacher can take it back."""


def regrade(
    store: Store,
    asked: Regrade,
    trusted: Container[str] | None = None,
    progress: Progress = lambda *_: None,
) -> RunChanges:
    """Unless it is given, what is `trusted` is what the last run trusted."""
    with taking(store) as (last, stack):
        run, results = _regraded(store, last, asked, trusted, progress, stack)
        publisher = stack.enter_context(Publisher(store, run, store.class_list(), asked.copy))
        for result in results:
            publisher.add(*result)
        changes = publisher.commit(keep_earlier=not asked.is_decision)
        publisher.finish()
    return changes


def rehearse(
    store: Store, asked: Regrade, trusted: Container[str], progress: Progress
) -> RunChanges:
    """What `regrade` would change. Only the cache is written, which makes that quick."""
    with taking(store) as (last, stack):
        run, results = _regraded(store, last, asked, trusted, progress, stack)
        marks = MarksSoFar(store, run, withdrawn=())
        recorder = stack.enter_context(store.recording(run))
        for result in results:
            recorder.add(*result)
        return recorder.rehearse(marks.file)


def _regraded(
    store: Store,
    last: ClassRun,
    asked: Regrade,
    trusted: Container[str] | None,
    progress: Progress,
    stack: ExitStack,
) -> tuple[ClassRun, Results]:
    if asked.follows != store.run_key():
        raise UserError(_("The class was graded again meanwhile. Try once more."))
    course = [load(files, asked.course or Path()) for files in asked.copy]
    exercises = select(course, asked.ids)
    run = replace(
        last,
        exercises=definitions(exercises),
        left_out=definitions([exercise for exercise in course if exercise not in exercises]),
        course=InputPath.of(asked.course, store.folder.root) if asked.course else last.course,
        trusted=trusted_among(course, last.trusted if trusted is None else trusted),
    )
    work = SameWork(store, course, asked.ids, stack)
    run.notes = work.notes
    running = start_workers(len(run.students), stack)

    def results() -> Results:
        batch = open_batch(store, exercises, running, stack, run.trusted)
        reports = batch.reports(map(work.of, run.students), len(run.students))
        for done, result in enumerate(reports, 1):
            yield result
            progress(done, len(run.students))

    return run, results()
