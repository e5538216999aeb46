"""Preparing an exercise, once for the whole class."""

from bareme.engine.prepared import PreparedExercise
from bareme.engine.preparing import calibration
from bareme.engine.preparing.collecting import with_checks
from bareme.engine.preparing.head_starts import with_head_starts
from bareme.engine.preparing.hiding import with_folders
from bareme.engine.preparing.reading import as_written
from bareme.engine.runs.runner import Runner
from bareme.model.exercise import Exercise


def prepare(exercise: Exercise) -> PreparedExercise:
    """A kit has recorded what the stages after the first would find."""
    prepared = as_written(exercise)
    if exercise.test_files:
        Runner(prepared, prepared.reference).get_ready()
    if not prepared.is_kit:
        prepared = with_checks(prepared)
        prepared, rehearsal = calibration.rehearsed(prepared)
        calibration.refuse_missing_libraries(prepared)
        prepared = with_folders(prepared, rehearsal)
        prepared = calibration.confirmed(prepared)
        calibration.try_the_references_own_tests(prepared)
        prepared = with_head_starts(prepared)
    prepared.oracle.settle()
    for versions in prepared.versions.values():
        versions.settle()
    return prepared
