"""Checking a student's work with the engine, as `bareme check` does in a kit."""

import gc
import tempfile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from bareme.classwork.intake import read_submission
from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.stages import prepare
from bareme.grading.sandbox import pool
from bareme.kit.site.browser.feedback import as_html
from bareme.kit.site.browser.running import write_files
from bareme.kit.site.browser.sandbox import BrowserSandbox
from bareme.kit.site.browser.supervisor import Supervisor
from bareme.kit.site.browser.worker import WebWorker, post
from bareme.model import scoring
from bareme.model.exercise import Exercise, Files
from bareme.model.report import Provenance
from bareme.protocol.stop import Cause
from bareme.support import packages


class BrowserChecker:
    def __init__(self, worker: WebWorker) -> None:
        self._supervisor = supervisor = Supervisor(worker)
        self._prepared: dict[str, PreparedExercise] = {}
        pool.make_sandboxes_with(lambda environment, _: BrowserSandbox(supervisor, environment))

    def prepare(self, exercise: Exercise) -> PreparedExercise:
        if exercise.id not in self._prepared:
            prepared = prepare(_without_absent_libraries(exercise))
            pool.shared_sandbox(prepared.tests_environment).get_ready()
            self._prepared[exercise.id] = prepared
            gc.freeze()  # pytest's many objects would make each collection slow
        return self._prepared[exercise.id]

    def check(
        self, exercise: Exercise, files: Files, absent: list[str], fatal: dict[str, Cause]
    ) -> dict[str, Any]:
        prepared, supervisor = self.prepare(exercise), self._supervisor
        post(supervisor.worker, "checking")
        with tempfile.TemporaryDirectory() as folder:
            write_files(folder, files)
            submission = read_submission(Path(folder), [exercise])
        supervisor.begin(exercise.definition.limits, absent, fatal)
        graded = grade_work(prepared, submission.work[exercise.id])
        notes = submission.notes + graded.notes
        report = scoring.student_report(submission.student, [graded.report], notes, Provenance())
        return {"html": as_html(report), "has_grown_large": supervisor.has_grown_large()}


_checkers: list[BrowserChecker] = []


def checker(worker: WebWorker) -> BrowserChecker:
    """This interpreter's only checker."""
    if not _checkers:
        _checkers.append(BrowserChecker(worker))
    return _checkers[0]


def _without_absent_libraries(exercise: Exercise) -> Exercise:
    """Drops the declared libraries that have no wheel, which would be an error."""
    declared = exercise.definition.libraries
    libraries = declared and [
        name for name in declared if packages.location(packages.module_name(name))
    ]
    definition = replace(exercise.definition, libraries=libraries)
    return replace(exercise, definition=definition)
