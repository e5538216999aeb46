"""Trying small mistakes and a lookup on an exercise's checks, on every core."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import Any

import msgspec
from msgspec import Struct

from bareme.exercises.verify.mutation import Mutant, tried_mutants
from bareme.exercises.verify.strength import Lookup, Strength, lookups
from bareme.grading.batch.task import prepare_once
from bareme.grading.batch.worker import workers
from bareme.model.exercise import Exercise

_SHARES_OF_A_JOB = 4  # so that there is progress to show


class Appraisal(Struct):
    mutants: list[Mutant]
    lookups: dict[str, Lookup]

    @property
    def strengths(self) -> dict[str, Strength]:
        return {id: Strength(id, lookup, self.mutants) for id, lookup in self.lookups.items()}

    @property
    def weak(self) -> list[str]:
        return [id for id, strength in self.strengths.items() if strength.is_weak]

    @property
    def missed(self) -> list[Mutant]:
        """The mutants that nothing notices, in the order of the reference's lines."""
        return sorted((mutant for mutant in self.mutants if mutant.fate == "missed"), key=_line_of)


def appraise(
    exercise: Exercise,
    executor: Executor,
    jobs: int,
    progress: Callable[[int, int], None] = lambda *_: None,
) -> Appraisal:
    encoded, count = msgspec.msgpack.encode(exercise), jobs * _SHARES_OF_A_JOB

    def submit(function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        return executor.submit(workers.call, on_prepared, function, encoded, *arguments)

    shares = [submit(tried_mutants, share, count) for share in range(count)]
    looked_up, mutants = submit(lookups), []
    for done, share in enumerate(shares):
        progress(done, count)
        mutants += share.result()
    return Appraisal(mutants, looked_up.result())


def on_prepared(function: Callable[..., Any], exercise: bytes, *arguments: Any) -> Any:
    return function(prepare_once(exercise), *arguments)


def _line_of(mutant: Mutant) -> tuple[str, int, str]:
    diff = mutant.diff
    line = diff.partition("@@ -")[2].split()[0].partition(",")[0]
    return diff.partition("\n")[0], int(line), diff
