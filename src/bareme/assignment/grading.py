"""A class, from the download to the gradebook."""

from collections.abc import Callable, Collection, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bareme.assignment.destination import check_destination
from bareme.batch import cluster
from bareme.batch.cache import Cache
from bareme.batch.run import Batch, cores, local
from bareme.batch.worker import workers
from bareme.course.loading import find_course, load_exercises, select
from bareme.intake import Entry, find_submissions
from bareme.model.exercise import Exercise
from bareme.model.report import Report
from bareme.outputs.publisher import Publisher
from bareme.results.store import Store
from bareme.results.summary import Summary
from bareme.support.errors import UserError
from bareme.support.i18n import _, speaking


@dataclass(kw_only=True)
class Request:
    """Without `course`, it is the nearest. `only_folders` restricts the run to the submissions with
    these names in the source. `late` gives folders of work to add to it, by student."""

    source: Path
    out: Path
    course: Path | None = None
    exercise_ids: Sequence[str] = ()
    roster: Path | None = None
    canvas_column: str = ""
    scale: float = 20
    jobs: int | None = None
    no_cache: bool = False
    scheduler: str | None = None
    only_folders: Collection[str] | None = None
    late: Mapping[str, Path] | None = None


class Progress(NamedTuple):
    """One more student is graded. Their work is in `folder`."""

    done: int
    total: int
    report: Report
    folder: Path


def grade_class(
    request: Request,
    progress: Callable[[Progress], None] = lambda _progress: None,
    waiting: Callable[[], None] = lambda: None,
) -> Summary:
    """Raises `UserError` for unusable input. If `progress` raises, the run stops and the last one
    stands. `waiting` is called if another run has the output folder. A process grades one class at
    a time, since its workers are shared."""
    source, out = request.source, request.out
    course_folder = find_course(request.course, outside=source)
    course = load_exercises(course_folder)
    exercises = select(course, request.exercise_ids)
    check_destination(out, source, course)
    with ExitStack() as stack:
        intake = stack.enter_context(
            find_submissions(
                source, course, [out], request.roster, request.late, request.exercise_ids
            )
        )
        everyone = {entry.student.id: entry for entry in intake.entries}
        entries = [entry for entry in intake.entries if _is_selected(entry, request)]
        chosen = {entry.student.id for entry in entries}
        running = _start_workers(request, len(entries), stack)
        publisher = Publisher(
            out,
            exercises,
            [entry.student for entry in entries],
            roster=request.roster,
            scale=request.scale,
            notes=intake.notes,
            left_out=[exercise for exercise in course if exercise not in exercises],
            other_students=[e.student for id, e in everyone.items() if id not in chosen],
            course=course_folder,
            source=source,
            platform=intake.platform,
            canvas_column=request.canvas_column,
            added=request.late,
            peek=lambda id: everyone[id].read(),
            waiting=waiting,
        )
        stack.enter_context(publisher)
        submissions = (entry.read() for entry in entries)
        results = _batch(request, exercises, publisher, running, stack).reports(
            submissions, len(entries)
        )
        for done, (entry, result) in enumerate(zip(entries, results, strict=True), 1):
            progress(Progress(done, len(entries), publisher.add(*result), source / entry.folder))
        return publisher.finish()


def grade_again(
    store: Store, course: Path | None, progress: Callable[[int, int], None] = lambda *_: None
) -> list[str]:
    """The work that was last graded, with the exercises as they now are. It does not need the
    download. Gives the names of the students whose marks moved."""
    run, folder = store.run(), find_course(course or store.course())
    exercises = load_exercises(folder, [exercise.id for exercise in run.exercises])
    ids = [student.id for student in run.students]
    before = {id: _standing(report) for id, report in store.reports(ids)}
    request, moved = Request(source=folder, out=store.folder.root), []
    with speaking(run.language), ExitStack() as stack:
        running = _start_workers(request, len(ids), stack)
        publisher = Publisher(
            request.out,
            exercises,
            run.students,
            roster=store.class_list(),
            scale=run.scale,
            notes=run.notes,
            left_out=run.left_out,
            other_students=run.other_students,
            course=folder,
            source=store.source(),
            platform=run.platform,
            canvas_column=run.canvas_column,
            added=run.added,
        )
        stack.enter_context(publisher)
        if store.run() is not run:
            raise UserError(_("The class was graded again meanwhile. Try once more."))
        batch = _batch(request, exercises, publisher, running, stack)
        for done, result in enumerate(batch.reports(map(store.submission, ids), len(ids)), 1):
            report = publisher.add(*result)
            if _standing(report) != before[report.student.id]:
                moved.append(report.student.name)
            progress(done, len(ids))
        publisher.finish()
    return moved


def _standing(report: Report) -> tuple[float, float, bool]:
    return report.score, report.max_score, report.complete


def _batch(
    request: Request,
    exercises: Sequence[Exercise],
    publisher: Publisher,
    running: tuple[Executor, int],
    stack: ExitStack,
) -> Batch:
    cache = Cache(None if request.no_cache else publisher.store.folder.state / "cache.sqlite")
    stack.callback(cache.close)
    return Batch(exercises, *running, cache)


def _is_selected(entry: Entry, request: Request) -> bool:
    if request.only_folders is None or not entry.folder:
        return True
    return any(name in request.only_folders for name in entry.names_on_disk())


def _start_workers(request: Request, students: int, stack: ExitStack) -> tuple[Executor, int]:
    if request.scheduler:
        return stack.enter_context(cluster.connect(request.scheduler))
    executor, jobs = stack.enter_context(local(min(request.jobs or cores(), students or 1)))
    workers.start(jobs)
    return executor, jobs
