"""A class, from the download to the gradebook."""

from collections.abc import Callable, Collection, Container, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from bareme.classwork.assignment.batching import open_batch, start_workers, trusted_among
from bareme.classwork.assignment.destination import check_destination
from bareme.classwork.intake import Intake, UnreadSubmission, find_submissions
from bareme.classwork.outputs.publisher import Publisher, check_run
from bareme.classwork.results.late_work import LateWork
from bareme.classwork.results.run import ClassRun, InputPath, definitions
from bareme.classwork.results.setting_aside import make_room
from bareme.classwork.results.store import Store
from bareme.classwork.results.summary import Summary
from bareme.course.loading import ExerciseFiles, find_course, load, read_exercises, select
from bareme.grading.engine.needs import refuse_untrusted
from bareme.model.exercise import Exercise
from bareme.model.report import Report
from bareme.support.i18n import language


@dataclass(kw_only=True)
class Request:
    """What to grade, and where the results go.

    Without `course`, it is the nearest. With `copy`, the exercises are those, and `course` only
    says where they came from. `only_folders` restricts the run to the submissions with these names
    in the source."""

    source: Path
    out: Path
    course: Path | None = None
    copy: Sequence[ExerciseFiles] = ()
    exercise_ids: Sequence[str] = ()
    roster: Path | None = None
    canvas_column: str = ""
    scale: float = 20
    jobs: int | None = None
    no_cache: bool = False
    scheduler: str | None = None
    only_folders: Collection[str] | None = None


class StudentGraded(NamedTuple):
    """One more student is graded. Their work is in `folder`."""

    done: int
    total: int
    report: Report
    folder: Path


def grade_class(
    request: Request,
    trusted: Container[str] = (),
    progress: Callable[[StudentGraded], None] = lambda _progress: None,
    waiting: Callable[[], None] = lambda: None,
) -> Summary:
    """Grades the class, stores the results and writes the outputs. For the exercises that are
    `trusted`, students' code runs outside the sandbox if it must.

    Raises `UserError` for unusable input. If `progress` raises, the run stops and the last one
    stands. `waiting` is called if another run has the output folder. A process grades one class at
    a time, since its workers are shared."""
    source, store = request.source, Store(request.out)
    folder = request.course if request.copy else find_course(request.course, outside=source)
    copy = request.copy or read_exercises(folder or Path())
    course = [load(files, folder or Path()) for files in copy]
    exercises = select(course, request.exercise_ids)
    check_destination(request.out, source, course)
    if not request.scheduler:  # a cluster's workers answer for their own systems
        refuse_untrusted(exercises, trusted)
    with ExitStack() as stack:
        late = LateWork(store).all()
        intake = stack.enter_context(_open(request, course, late))
        run = _describe(request, folder, course, intake)
        running = start_workers(len(run.students), stack, request.jobs, request.scheduler)
        stack.enter_context(store.locked(waiting))
        picks = store.folder.picks()
        everyone = {entry.student.id: entry for entry in intake.entries}
        is_kept = make_room(store, run, course, lambda id: everyone[id].read(picks))
        # The late work has gone aside with its assignment, or changed while we waited.
        if (late_now := LateWork(store).all()) != late:
            intake = stack.enter_context(_open(request, course, late_now))
            run = _describe(request, folder, course, intake)
        run.trusted = trusted_among(exercises, trusted)
        publisher = stack.enter_context(Publisher(store, run, request.roster, copy))
        entries = [entry for entry in intake.entries if _is_selected(entry, request)]
        batch = open_batch(store, exercises, running, stack, run.trusted, request.no_cache)
        results = batch.reports((entry.read(picks) for entry in entries), len(entries))
        for done, (entry, result) in enumerate(zip(entries, results, strict=True), 1):
            progress(
                StudentGraded(done, len(entries), publisher.add(*result), source / entry.folder)
            )
        publisher.commit(keep_earlier=not is_kept)
        return publisher.finish()


def _open(request: Request, course: Sequence[Exercise], late: Mapping[str, Path]) -> Intake:
    return find_submissions(
        request.source, course, [request.out], request.roster, late, request.exercise_ids
    )


def _describe(
    request: Request, folder: Path | None, course: list[Exercise], intake: Intake
) -> ClassRun:
    exercises, entries = select(course, request.exercise_ids), intake.entries
    run = ClassRun(
        language=language(),
        exercises=definitions(exercises),
        left_out=definitions([exercise for exercise in course if exercise not in exercises]),
        students=[entry.student for entry in entries if _is_selected(entry, request)],
        other_students=[entry.student for entry in entries if not _is_selected(entry, request)],
        scale=request.scale,
        notes=list(intake.notes),
        course=InputPath.of(folder, request.out) if folder else None,
        source=InputPath.of(request.source, request.out),
        platform=intake.platform,
        canvas_column=request.canvas_column,
        added=[entry.student.id for entry in entries if entry.added_work],
    )
    check_run(run, request.out, request.roster)
    return run


def _is_selected(entry: UnreadSubmission, request: Request) -> bool:
    if request.only_folders is None or not entry.folder:
        return True
    return any(name in request.only_folders for name in entry.names_on_disk())
