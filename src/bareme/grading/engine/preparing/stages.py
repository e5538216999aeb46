"""Preparing an exercise, once for the whole class."""

import dataclasses

from msgspec.structs import replace

from bareme.grading.engine.needs import described, native_needs
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing import calibration
from bareme.grading.engine.preparing.collecting import with_checks
from bareme.grading.engine.preparing.head_starts import with_head_starts
from bareme.grading.engine.preparing.hiding import with_folders
from bareme.grading.engine.preparing.reading import as_written
from bareme.grading.engine.runs.runner import Runner
from bareme.grading.sandbox import lacks
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError


def prepare(exercise: Exercise) -> PreparedExercise:
    """Prepare the exercise, natively if it needs what the sandbox lacks.

    Only the teacher's own code runs here. Whoever runs a student's must look at `needs` first.
    """
    needs = native_needs(exercise)
    if not needs:
        with lacks.recorded() as lacked:
            try:
                prepared = _through_the_stages(exercise)
            except UserError:
                if not lacked:
                    raise
        if not lacked:
            return prepared
        needs = described(lacked)
    return dataclasses.replace(_through_the_stages(replace(exercise, is_native=True)), needs=needs)


def _through_the_stages(exercise: Exercise) -> PreparedExercise:
    prepared = as_written(exercise)
    if exercise.test_files:
        Runner(prepared, prepared.reference).get_ready()
    if not prepared.is_kit:  # which has recorded what these stages would find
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
