"""The work that the app does on exercises in the background, and what it remembers of it."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bareme.app.exercises import tasks
from bareme.app.exercises.ratings import Ratings
from bareme.app.jobs import Job
from bareme.app.keys import key_of
from bareme.app.uploads import without_folder
from bareme.course import history, saving
from bareme.course.loading import ExerciseFiles
from bareme.exercises.editing.arrivals import Arrival
from bareme.exercises.editing.changing import Changed, FormChanges
from bareme.exercises.editing.handouts import Kind
from bareme.exercises.editing.settings import ExerciseForm
from bareme.exercises.importers.importing import ImportRequest, SkippedSource
from bareme.exercises.verify.survey import Survey
from bareme.model.exercise import Exercise
from bareme.support.i18n import language

_REMEMBERED = 200  # states of exercises, whose forms may still be open


class SavedChange(NamedTuple):
    """The outcome of a form. `undo` is the number of the version that was replaced, if anything
    changed."""

    remarks: list[str]
    undo: int | None


@dataclass
class Import:
    """What an import found. An update among the `outcomes` waits for the teacher, until it is no
    longer `pending`."""

    course: Path
    outcomes: list[Arrival | SkippedSource]
    pending: set[int]

    @property
    def ids(self) -> list[str]:
        done = (each for rank, each in enumerate(self.outcomes) if rank not in self.pending)
        return [each.files.id for each in done if isinstance(each, Arrival)]

    def settle(self, rank: int, choice: str) -> None:
        arrival = self.outcomes[rank]
        if rank in self.pending and isinstance(arrival, Arrival):
            id = arrival.files.id
            if choice != "update":
                arrival = arrival.as_imported(
                    id if choice == "replace" else saving.free_id(self.course, id)
                )
            arrival.put_in(self.course)
            self.outcomes[rank] = arrival
            self.pending.remove(rank)


def stamp_of(exercise: Exercise) -> str:
    """A key that changes with anything that a page shows of the exercise."""
    return key_of(f"{exercise.digest} {language()}")


class ExerciseJobs:
    def __init__(self, own: Path) -> None:
        self.ratings, self._handouts = Ratings(own / "ratings"), own / "handouts"
        self._settings: dict[str, ExerciseForm] = {}
        self._rating: tuple[list[ExerciseFiles], Job] | None = None

    def settings(self, stamp: str) -> ExerciseForm | None:
        """The form's values, if the exercise was surveyed in that state."""
        return self._settings.get(stamp)

    @property
    def rating(self) -> Job | None:
        return self._rating[1] if self._rating else None

    def forget_surveys(self) -> None:
        self._settings.clear()

    def _remember(self, files: ExerciseFiles, survey: Survey) -> None:
        settings = ExerciseForm(files, survey)
        self._settings[stamp_of(settings.exercise)] = settings
        if len(self._settings) > _REMEMBERED:
            del self._settings[next(iter(self._settings))]

    def survey(self, files: ExerciseFiles) -> Job:
        def conclude(job: Job) -> None:
            if isinstance(job.result, Survey):
                self._remember(files, job.result)

        return Job(partial(tasks.survey, files), conclude)

    def change(
        self, course: Path, files: ExerciseFiles, changes: FormChanges, survey: Survey | None = None
    ) -> Job:
        """Applies a form, and saves the result. `survey` is that of these very files, if it is
        known."""

        def conclude(job: Job) -> None:
            if isinstance(changed := job.result, Changed):
                saving.save(course, files, changed.files, "changed")
                self._remember(changed.files, changed.survey)
                is_new = changed.files != files
                undo = history.latest_number(course, files.id) if is_new else None
                job.result = SavedChange(changed.remarks, undo)

        return Job(partial(tasks.change, files, survey, changes), conclude)

    def rate(self, exercises: list[ExerciseFiles]) -> Job:
        """Rates exercises. Only one such job runs at a time, since it takes every core."""
        if not (self._rating and self._rating[0] == exercises and self._rating[1].running):
            if self._rating:
                self._rating[1].stop()
            self._rating = exercises, Job(partial(tasks.rate, exercises, self.ratings))
        return self._rating[1]

    def try_answer(
        self, files: ExerciseFiles, upload: Path, answer: Path, trusted: list[str]
    ) -> Job:
        def conclude(job: Job) -> None:
            job.error = without_folder(job.error, upload)
            shutil.rmtree(upload, ignore_errors=True)

        return Job(partial(tasks.try_answer, files, answer, trusted), conclude)

    def hand_out(self, files: ExerciseFiles, kind: Kind) -> Job:
        return Job(partial(tasks.hand_out, files, kind, self.handouts_of(files.id)))

    def handouts_of(self, id: str) -> Path:
        return self._handouts / id

    def import_exercises(self, request: ImportRequest, uploads: Sequence[Path]) -> Job:
        """Starts an import. New exercises are in the course once the job has ended."""

        def conclude(job: Job) -> None:
            outcomes = job.result if isinstance(job.result, list) else []
            for upload in uploads:
                job.error = without_folder(job.error, upload)
                for skipped in (each for each in outcomes if isinstance(each, SkippedSource)):
                    skipped.reason = without_folder(skipped.reason, upload)
                shutil.rmtree(upload, ignore_errors=True)
            arrivals = {n: each for n, each in enumerate(outcomes) if isinstance(each, Arrival)}
            job.result = done = Import(request.course, outcomes, set(arrivals))
            for rank, arrival in arrivals.items():
                if arrival.before in (None, arrival.files):
                    done.settle(rank, "update")

        return Job(partial(tasks.import_exercises, request), conclude)
