"""Running a sketch's solution and template through the engine, in a worker."""

import re

import msgspec
from msgspec import Struct

from bareme.grading.batch.task import prepare_once
from bareme.grading.batch.worker import workers
from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.collecting import with_checks
from bareme.grading.engine.preparing.reading import as_written
from bareme.grading.engine.runs.runner import Runner
from bareme.grading.engine.runs.sequence import Record
from bareme.model.exercise import Exercise
from bareme.model.recording import PlannedCheck
from bareme.model.report import Feedback
from bareme.support.i18n import _

_QUICK_SECONDS, _ENDLESS_SECONDS = 0.5, 8
_DRAWS_OF_LUCK = 24


class Screening(Struct):
    """The tests that the reference does not finish, and those that it passes only with luck."""

    endless: list[str]
    by_chance: list[str]


class DryRun(Struct):
    """How the reference and the template fare in an exercise.

    `failures` says how the reference fails each test that it does, by the test's name.
    `head_starts` are the questions in which the template earns something, and `solved` those in
    which it passes everything, drafts included, once it is lent what it builds on.
    """

    failures: dict[str, str]
    head_starts: list[str]
    solved: list[str]
    checks: int
    needs_fresh_copy: bool


def screen(encoded: bytes, looks_for_chance: bool) -> Screening:
    """Finds the endless and the lucky tests. It comes before the exercise is prepared, which is
    patient with the reference and would wait for each endless test."""
    prepared = with_checks(as_written(msgspec.msgpack.decode(encoded, type=Exercise)))
    with prepared.for_one_program():
        endless = _stopped(prepared, prepared.runnable, _QUICK_SECONDS)
        if endless and not _stopped(prepared, endless[:1], _ENDLESS_SECONDS):
            endless = _stopped(prepared, endless[1:], _ENDLESS_SECONDS)
        others = [check for check in prepared.runnable if check not in endless]
        by_chance = _passed_by_chance(prepared, others) if looks_for_chance else []
    return Screening(list(map(_name, endless)), list(map(_name, by_chance)))


def _run(
    prepared: PreparedExercise, checks: list[PlannedCheck], seconds: float, luck: int = 0
) -> Record:
    runner = Runner(prepared, prepared.reference, is_rehearsal=True, patience=seconds)
    return runner.first_run(checks, luck=luck)


def _stopped(
    prepared: PreparedExercise, checks: list[PlannedCheck], seconds: float
) -> list[PlannedCheck]:
    stops = {id: ending.stop for id, ending in _run(prepared, checks, seconds).endings.items()}
    return [check for check in checks if (stop := stops[check.id]) and stop.cause == "cpu"]


def _passed_by_chance(prepared: PreparedExercise, checks: list[PlannedCheck]) -> list[PlannedCheck]:
    """The checks whose verdict depends on luck. A seed would not mend them, since a right answer
    may draw its numbers in another way."""
    code = [*prepared.exercise.reference.values(), *prepared.exercise.support.values()]
    if not any(re.search(rb"\brandom\b", text) for text in code):
        return []
    records = [_run(prepared, checks, _ENDLESS_SECONDS, luck) for luck in range(_DRAWS_OF_LUCK)]
    return [c for c in checks if len({r.endings[c.id].has_passed for r in records}) > 1]


def tried(exercise: Exercise) -> DryRun:
    return workers.call(_tried, msgspec.msgpack.encode(exercise))


def _tried(encoded: bytes) -> DryRun:
    prepared = prepare_once(encoded)
    failures = {}
    for check in prepared.checks:
        if check.fault:
            outcome = prepared.reference_failures.get(check.id)
            reason = _summary(outcome.feedback) if outcome and outcome.feedback else check.fault
            failures[_name(check)] = reason
    template = grade_work(prepared, prepared.exercise.template_work, even_untouched=True)
    questions = template.report.questions
    head_starts = [
        q.id for q in questions if q.score or any(c.head_start for c in prepared.checks_of(q.id))
    ]
    solved = [q.id for q in questions if q.checks and not any(c.failed for c in q.checks)]
    count = sum(not check.draft for check in prepared.checks) + len(prepared.queries)
    return DryRun(failures, head_starts, solved, count, prepared.needs_fresh_copy)


def _name(check: PlannedCheck) -> str:
    return check.test.rpartition("::")[2]


def _summary(feedback: Feedback) -> str:
    if feedback.expected:
        return f"{_('expected')} {feedback.expected}, {_('got')} {feedback.actual}"
    return feedback.message.partition("\n")[0]
