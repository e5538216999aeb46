"""What the jobs of the Exercises tab do. Each runs in a process of its own, and leaves the course
as it is: stopping one changes nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from bareme.app.exercises.ratings import Rating, Ratings
from bareme.app.jobs import give_way
from bareme.classwork.assignment.stored import Progress
from bareme.classwork.intake import read_submission
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.editing import arrivals, changing, handouts
from bareme.exercises.importers.importing import ImportRequest, SkippedSource
from bareme.exercises.verify.appraisal import appraise
from bareme.exercises.verify.survey import Survey, survey_of
from bareme.grading.batch.run import cores, grade_one, local
from bareme.grading.batch.worker import WorkerDied
from bareme.model.report import Report
from bareme.model.submission import Submission
from bareme.source_text.leaks.look import Leaking
from bareme.support import atomic
from bareme.support.errors import UserError


class Tried(NamedTuple):
    report: Report
    submission: Submission


class Stopped(NamedTuple):
    """A handout that was not made: why, and the `may_show` that would let it be."""

    told: list[str]
    may_show: list[str]


def survey(files: ExerciseFiles, _progress: Progress) -> Survey:
    return survey_of(load(files))


def change(
    files: ExerciseFiles, survey: Survey | None, changes: changing.FormChanges, progress: Progress
) -> changing.Changed:
    return changing.changed(files, survey, changes, lambda _what, *count: progress(*count))


def rate(exercises: Sequence[ExerciseFiles], ratings: Ratings, progress: Progress) -> None:
    give_way()
    with local(cores()) as (executor, jobs):
        for rank, exercise in enumerate(map(load, exercises)):

            def advance(done: int, total: int, rank: int = rank) -> None:
                progress(rank * total + done, len(exercises) * total)

            try:
                found = survey_of(exercise)
                appraisal = None if found.flaws else appraise(exercise, executor, jobs, advance)
                ratings.keep(exercise, Rating(sum(found.worths.values()), appraisal))
            except (UserError, WorkerDied):  # its own page says why
                ratings.keep(exercise, Rating(None, None))


def try_answer(
    files: ExerciseFiles, answer: Path, trusted: list[str], _progress: Progress
) -> Tried:
    exercise = load(files)
    submission = read_submission(answer, [exercise], [exercise.id])
    with local(1) as (executor, _jobs):
        return Tried(next(grade_one([exercise], submission, executor, trusted)), submission)


def hand_out(
    files: ExerciseFiles, kind: handouts.Kind, folder: Path, _progress: Progress
) -> handouts.Handout | Stopped:
    """Writes a handout in `folder`, under the name of its kind. What comes back has no content."""
    try:
        made = handouts.handout(files, kind)
    except Leaking as leaking:
        return Stopped(leaking.told, leaking.consents.get(files.id, []))
    folder.mkdir(parents=True, exist_ok=True)
    atomic.write(folder / kind, made.content)
    return made._replace(content=b"")


def import_exercises(
    request: ImportRequest, progress: Progress
) -> list[arrivals.Arrival | SkippedSource]:
    return list(arrivals.arrivals(request, lambda _what, done, total: progress(done, total)))
