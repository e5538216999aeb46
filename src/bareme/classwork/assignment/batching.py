"""The workers and the cache that grade one class."""

from collections.abc import Container, Sequence
from concurrent.futures import Executor
from contextlib import ExitStack

from bareme.classwork.results.store import Store
from bareme.grading.batch import cluster
from bareme.grading.batch.cache import Cache
from bareme.grading.batch.run import Batch, cores, local
from bareme.grading.batch.worker import workers
from bareme.model.exercise import Exercise


def start_workers(
    students: int, stack: ExitStack, jobs: int | None = None, scheduler: str | None = None
) -> tuple[Executor, int]:
    if scheduler:
        return stack.enter_context(cluster.connect(scheduler))
    executor, started = stack.enter_context(local(min(jobs or cores(), students or 1)))
    workers.start(started)
    return executor, started


def trusted_among(exercises: Sequence[Exercise], trusted: Container[str]) -> list[str]:
    """What a run stores of the teacher's agreement, so that it holds for `mark` and `review`."""
    return [exercise.id for exercise in exercises if exercise.id in trusted]


def open_batch(
    store: Store,
    exercises: Sequence[Exercise],
    running: tuple[Executor, int],
    stack: ExitStack,
    trusted: Container[str],
    no_cache: bool = False,
) -> Batch:
    cache = Cache(None if no_cache else store.folder.state / "cache.sqlite")
    stack.callback(cache.close)
    return Batch(exercises, *running, cache, trusted)
