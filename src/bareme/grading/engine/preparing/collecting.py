"""Finding an exercise's tests, by loading them with the reference or with placeholders."""

import dataclasses

from msgspec.structs import replace

from bareme.grading.engine import libraries
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.plan import plan
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.runs.runner import rehearser
from bareme.protocol.ending import Ending
from bareme.protocol.messages import FoundTest
from bareme.source_text.public_tests.clocks import timed_tests
from bareme.support.i18n import _
from bareme.support.text import printable


def with_checks(prepared: PreparedExercise) -> PreparedExercise:
    exercise, runner = prepared.exercise, rehearser(prepared)
    found: dict[str, list[FoundTest]] = {}
    endings: dict[str, Ending] = {}
    while files := [file for file in exercise.test_files if file not in endings]:
        attempt = runner.collect(files)
        found |= attempt.found
        endings |= attempt.collections
        if len(attempt.collections) < len(files):
            endings[attempt.file or files[len(attempt.collections)]] = attempt.stopped_ending()
    faults = {
        file: libraries.with_install_advice(exercise, _cannot_load(file, ending))
        for file, ending in endings.items()
        if not (ending.has_passed or ending.is_skipped)
    }
    # The first file paid for importing the code, and in a later run any file may come first.
    loading = sum(ending.seconds for ending in endings.values())
    checks = [replace(check, loading_seconds=loading) for check in plan(exercise, found, faults)]
    timed = timed_tests(prepared.whole_folder.files, checks)
    return dataclasses.replace(prepared, checks=checks, timed=timed)


def _cannot_load(file: str, ending: Ending) -> str:
    error = ending.failure.error if ending.failure else ""
    if ending.stop:
        error = wording.for_the_teacher(ending.stop)
    return _("{file} cannot be loaded: {error}").format(file=file, error=printable(error))
