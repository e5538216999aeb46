"""Trying a changed program on an exercise's checks, when only a yes or a no is wanted."""

from collections.abc import Sequence

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.runs.runner import Runner
from bareme.model.recording import PlannedCheck
from bareme.model.submission import Work


def passes_all(
    prepared: PreparedExercise, work: Work, checks: Sequence[PlannedCheck], patience: float = 1.0
) -> bool:
    """Does the work pass these checks? `patience` multiplies the time limit.

    They get a first run on their own, with nothing lent, which stops at the first failure.
    """
    runner = Runner(prepared, Program(prepared.exercise, work), patience=patience)
    with prepared.for_one_program():
        return not runner.first_run(checks, stops_at_failure=True).has_failure
