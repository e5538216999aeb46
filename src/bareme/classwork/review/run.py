"""Reviewing the last run of an output folder, from its store to review.json and the class page."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import count
from pathlib import Path

import msgspec

from bareme.classwork.outputs.publisher import publish
from bareme.classwork.results.store import Store
from bareme.classwork.review.near_misses.batch import NearMisses
from bareme.classwork.review.similar.clusters import clusters
from bareme.classwork.review.similar.pairs import SimilarWork
from bareme.grading.batch.cache import Cache
from bareme.grading.batch.run import cores, local
from bareme.grading.batch.worker import workers
from bareme.model.exercise import Exercise
from bareme.model.report import Report
from bareme.model.review import FILE, Review, fingerprint
from bareme.model.submission import Work
from bareme.support.atomic import WriteError
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _, speaking

Progress = Callable[[int, int], None]
"""Told how many searches for near misses are done, and out of how many."""


def review_class(
    out: Path,
    progress: Progress = lambda _done, _total: None,
    *,
    course: Path | None = None,
    jobs: int | None = None,
    waiting: Callable[[], None] = lambda: None,
) -> Review:
    """Finds a graded class's near misses and similar work, and publishes them.

    It changes no mark and no student's page, and marking can go on meanwhile. It uses the process's
    workers, as grading does: run the two in different processes, or one after the other.
    """
    store = Store(out)
    exercises = store.exercises(course)
    for exercise in exercises:
        if not (exercise.grader or exercise.reference or exercise.template):
            message = _("The course that has the exercise {id} was not found.")
            raise UserError(message.format(id=exercise.id) + in_terminal("--course DIR"))
    similar = {exercise.id: SimilarWork(exercise) for exercise in exercises}
    trusted = store.run().trusted
    near = {exercise.id: NearMisses(exercise, exercise.id in trusted) for exercise in exercises}
    review = Review()
    with store.locked(waiting):
        review.graded = fingerprint(_read_class(store, exercises, similar, near))
    with speaking(store.run().language):  # that of the pages, and of the students
        review.notes = [_has_changed(id) for id in similar if id not in near]
        _add_similar_work(review, similar)
        _add_near_misses(review, store, list(near.values()), jobs, progress)
    _write(review, store, waiting)
    publish(store, waiting)
    return review


def _read_class(
    store: Store,
    exercises: Sequence[Exercise],
    similar: dict[str, SimilarWork],
    near: dict[str, NearMisses],
) -> Iterator[Report]:
    """Hands each piece of work to both searches. An exercise whose checks may no longer be those
    that gave the marks is taken out of `near`."""
    digests = {exercise.id: exercise.digest for exercise in exercises}
    for report, submission in store.automatic_results():
        for result in (result for result in report.exercises if result.id in digests):
            work = submission.work.get(result.id, Work())
            similar[result.id].add(report.student, work, result)
            if report.provenance.grader_hashes.get(result.id) != digests[result.id]:
                near.pop(result.id, None)
            if result.id in near:
                near[result.id].add(report.student.id, work, result)
        yield report


def _has_changed(exercise: str) -> str:
    message = _("{exercise} has changed since it was graded: grade again to see its near misses.")
    return message.format(exercise=exercise)


def _add_similar_work(review: Review, similar: dict[str, SimilarWork]) -> None:
    for id, class_work in similar.items():
        pairs = list(class_work.pairs())
        review.similar += pairs
        for student, texts in class_work.texts({s for pair in pairs for s in pair.students}):
            review.sources.setdefault(student, {})[id] = texts
    review.similar.sort(key=lambda pair: -pair.score)
    review.clusters = clusters(review.similar)


def _add_near_misses(
    review: Review, store: Store, searches: list[NearMisses], jobs: int | None, progress: Progress
) -> None:
    total, done = sum(map(len, searches)), count(1)
    if not total:
        return
    cache = Cache(store.folder.state / "review-cache.sqlite")
    with closing(cache), local(min(jobs or cores(), total)) as (executor, started):
        workers.start(started)
        for search in searches:
            search.search(executor, cache, lambda: progress(next(done), total))
            review.near_misses += search.found()
            review.fix_groups += search.groups()
            review.notes += search.troubles


def _write(review: Review, store: Store, waiting: Callable[[], None]) -> None:
    content = msgspec.json.format(msgspec.json.encode(review)) + b"\n"
    problems: list[str] = []
    with store.locked(waiting), store.folder.replacing([FILE], problems):
        if problems:
            raise WriteError(problems[0])
        store.folder.write(store.folder.root / FILE, content)
