"""Trying the checks on the reference: does it pass them, how fast, and is that pass confirmed?"""

import dataclasses
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from bareme.grading.engine import libraries
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.feedback.judge import Outcome
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.runs.checking import CheckResult, ProgramChecker, first_run
from bareme.grading.engine.runs.explaining import Explainer
from bareme.grading.engine.runs.runner import Runner, rehearser
from bareme.grading.engine.runs.sequence import Record
from bareme.grading.engine.student_tests.proposed import ProposedTestsJudge
from bareme.grading.engine.variants import Vocabulary
from bareme.model.definition import QuestionSpec
from bareme.model.recording import Obstacle, PlannedCheck
from bareme.protocol.ending import Ending
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _

_NOBODYS_FAILURE = ("ask_teacher", "busy_machine")


def rehearsed(prepared: PreparedExercise) -> tuple[PreparedExercise, Record]:
    """Run the reference until the checks are those that students will meet.

    Their inputs are then drawn, and those that the reference fails are faults. With no reference,
    only what the tests do is learnt.
    """
    while True:
        runner = rehearser(prepared)
        checks = rehearsed_checks(runner)
        record = first_run(runner, checks, draws=True)
        prepared = dataclasses.replace(
            prepared,
            inputs=prepared.inputs | record.drawn,
            drawn=prepared.drawn.union(record.drawn),
            reference_troubles=prepared.reference_troubles | runner.session.troubles,
            replaced_by_tests=prepared.replaced_by_tests | record.seen("replaced"),
            asked=prepared.asked | record.seen("asked"),
        )
        failed = [check for check in checks if _is_failure(record.endings[check.id])]
        if failed and prepared.reference.files:
            prepared = _with_faults(prepared, failed, record)
        elif not record.drawn:
            measured = [_measured(prepared, check, record.endings[check.id]) for check in checks]
            prepared = dataclasses.replace(prepared, vocabularies=_vocabularies(checks, record))
            return _with_changed(prepared, measured), record


def _vocabularies(checks: Sequence[PlannedCheck], record: Record) -> dict[str, Vocabulary]:
    dialogues: dict[str, set[str]] = {}
    for check in checks:
        dialogues.setdefault(check.question, set()).update(record.seen("dialogues", [check.id]))
    return {question: Vocabulary.of(seen) for question, seen in dialogues.items() if seen}


def rehearsed_checks(runner: Runner) -> list[PlannedCheck]:
    """The runnable checks, without those of the questions that the reference does not answer."""
    exercise, files = runner.prepared.exercise, runner.program.files
    if not files:  # placeholders answer them all
        return list(runner.prepared.runnable)

    def is_answered(id: str, spec: QuestionSpec) -> bool:
        if spec.answer:
            return id in runner.answers
        return any(file in files for file in exercise.files_of(spec))

    unanswered = {id for id, spec in exercise.questions.items() if not is_answered(id, spec)}
    return [check for check in runner.prepared.runnable if check.question not in unanswered]


def _is_failure(ending: Ending) -> bool:
    if ending.stop:
        return ending.stop.cause not in _NOBODYS_FAILURE
    return not (ending.has_passed or ending.is_skipped)


def _measured(prepared: PreparedExercise, check: PlannedCheck, ending: Ending) -> PlannedCheck:
    check = replace(check, seconds=ending.seconds)
    if not prepared.reference.files:
        return check
    return replace(check, calibrated=ending.has_passed, skipped=ending.is_skipped)


def _with_changed(prepared: PreparedExercise, changed: Sequence[PlannedCheck]) -> PreparedExercise:
    by_id = {check.id: check for check in changed}
    return dataclasses.replace(prepared, checks=[by_id.get(c.id, c) for c in prepared.checks])


def _with_faults(
    prepared: PreparedExercise, failed: list[PlannedCheck], record: Record
) -> PreparedExercise:
    runner = rehearser(prepared)
    results = [CheckResult.of(check, record) for check in failed]
    outcomes = Explainer(ProgramChecker(runner)).outcomes(results)
    doubted = [r.check for r in results if r.ending.failure and not r.check.alone]
    alone = runner.first_run([replace(check, alone=True) for check in doubted]).endings
    need_a_fresh_copy = {id for id, ending in alone.items() if ending.has_passed}

    def fault(check: PlannedCheck) -> str:
        if check.id in need_a_fresh_copy:
            return _(
                "The reference only passes this check on a fresh copy of the code and of its "
                "files. Add `fresh_copy = true` at the top of exercise.toml."
            )
        return libraries.with_install_advice(prepared.exercise, _fault(outcomes[check.id]))

    explained = {id: outcome for id, outcome in outcomes.items() if id not in need_a_fresh_copy}
    return dataclasses.replace(
        _with_changed(prepared, [replace(check, fault=fault(check)) for check in failed]),
        reference_failures={**prepared.reference_failures, **explained},
        needs_fresh_copy=prepared.needs_fresh_copy or bool(need_a_fresh_copy),
    )


def _fault(outcome: Outcome) -> str:
    if outcome.verdict == "grader_fault" and outcome.feedback:
        return outcome.feedback.message
    return _("The reference solution fails this check too.") + in_terminal("bareme verify")


def confirmed(prepared: PreparedExercise) -> PreparedExercise:
    """Find the checks that the second run can confirm: it confirms the reference's pass, with only
    such checks before it. The others get an obstacle."""
    isolation = prepared.exercise.definition.isolation
    if isolation == "together":
        return _with_changed(
            prepared, [replace(c, obstacle=Obstacle("chosen")) for c in prepared.checks]
        )
    runner = rehearser(prepared)
    checks = [check for check in prepared.runnable if check.calibrated]
    unconfirmed: list[PlannedCheck] = []
    while True:
        record = runner.second_run(checks)
        failed = [check for check in checks if not record.endings[check.id].has_passed]
        if not failed:
            break
        unconfirmed += (replace(c, obstacle=_obstacle(c, record.endings)) for c in failed)
        checks = [check for check in checks if check not in failed]
    if isolation == "apart":
        unconfirmed = list(map(_refused, unconfirmed))
    checks = [replace(c, trusted=sorted(record.seen("trusted", [c.id]))) for c in checks]
    return _with_changed(prepared, checks + unconfirmed)


def _obstacle(check: PlannedCheck, endings: Mapping[str, Ending]) -> Obstacle:
    stop = endings[check.id].stop
    if stop and stop.cause == "cannot_cross" and stop.detail and not check.hidden:
        return Obstacle("uses", stop.detail)
    return Obstacle("reference")


def _refused(check: PlannedCheck) -> PlannedCheck:
    assert check.obstacle
    fault = wording.must_stay_apart(check.file, check.obstacle)
    return replace(check, fault=fault, obstacle=None, calibrated=False)


def refuse_missing_libraries(prepared: PreparedExercise) -> None:
    """Refuse an exercise that lacks a library. If only some tests import it, those are faults, and
    the others are graded."""
    exercise, faults = prepared.exercise, [check.fault for check in prepared.checks]
    missing = libraries.missing_from_reference(exercise) if any(faults) else []
    if faults and all(faults):
        missing = libraries.missing_libraries(exercise)
    if missing:
        raise UserError(libraries.install_advice(exercise, missing))


def try_the_references_own_tests(prepared: PreparedExercise) -> None:
    """Keep only the derived versions that the reference's own tests catch.

    The others may be equivalent to it. This also asks for the answers that most students will need.
    """
    for id, versions in prepared.versions.items():
        if not prepared.reference.modules or (not versions.spec.derive and versions.problem()):
            continue
        judge = ProposedTestsJudge(id, versions, prepared.reference, prepared.environment)
        verdicts = [check.verdict for check in judge.assess().checks[-len(versions.wrong) :]]
        pairs = zip(versions.wrong, verdicts, strict=False)
        if versions.spec.derive:
            versions.keep_only(
                [v for v, verdict in pairs if verdict == "pass" or v in versions.spec.wrong]
            )
