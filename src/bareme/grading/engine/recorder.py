"""Running the reference to record what a students' kit needs in its place."""

import itertools
from collections.abc import Iterator

import msgspec

from bareme.grading.engine.inputs import INPUTS, encode_inputs
from bareme.grading.engine.lending import lend
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.reference.oracle import NoAnswer, Oracle
from bareme.grading.engine.runs.runner import rehearser
from bareme.grading.engine.sql.expecting import fault_of, public_query
from bareme.model.exercise import Exercise
from bareme.model.paths import masked_id
from bareme.model.recording import RECORDING, PlannedCheck, Recording
from bareme.protocol.values import freeze, thaw
from bareme.support.errors import UserError
from bareme.support.i18n import _

_EXTRA_STEPS = 2


def record(prepared: PreparedExercise) -> dict[str, bytes]:
    """The files to put beside the public tests. Nothing in them comes from a hidden check."""
    _refuse_if_unfit(prepared)
    exercise, public = prepared.exercise, prepared.public_folder
    assert public
    with prepared.for_one_program():
        recording = Recording(
            format=1,
            template=exercise.template,
            checks=[_public_view(check) for check in prepared.checks if check.question],
            answers=_answers(prepared) if prepared.reference.files else {},
            versions={id: versions.record() for id, versions in prepared.versions.items()},
            scripts=list(prepared.scripts or ()),
            read_by_code=[name for name in prepared.read_by_code if name in public.grader],
            given=list(prepared.given),
            queries={label: public_query(exercise, q) for label, q in prepared.queries.items()},
        )
    tests = {check.test for check in prepared.runnable if check.question and not check.hidden}
    inputs = {name: kept for name, kept in prepared.inputs.items() if name in tests}
    return {RECORDING: msgspec.json.encode(recording), INPUTS: encode_inputs(exercise, inputs)}


def _refuse_if_unfit(prepared: PreparedExercise) -> None:
    exercise = prepared.exercise
    problems = [check.fault for check in prepared.checks if check.question]
    labels = filter(None, (question.query for question in exercise.questions.values()))
    problems += (fault_of(prepared.queries[label]) for label in labels)
    problems += (versions.problem() for versions in prepared.versions.values())
    if problem := next(filter(None, problems), ""):
        message = _("The grader of {exercise} is faulty, so no kit was made: {problem}")
        raise UserError(message.format(exercise=exercise.id, problem=problem))
    if prepared.hiding_flaws:
        raise UserError(f"{exercise.id}: {prepared.hiding_flaws[0]}")


def _answers(prepared: PreparedExercise) -> dict[str, str]:
    """What the public checks ask of the reference, with each set of functions that may be lent."""
    exercise, oracle = prepared.exercise, prepared.oracle
    answers: dict[str, str] = {}
    calls: list[tuple[str, str, str]] = []
    met: set[str] = set()  # with the present lendable set

    def keep(key: str, path: str, call: str, answer: str) -> None:
        answers[key] = answer
        if key not in met:
            met.add(key)
            calls.append((path, call, answer))

    oracle.on_answer = keep
    runner = rehearser(prepared)
    public = [check for check in prepared.runnable if check.question and not check.hidden]
    runner.first_run(public, folder=prepared.public_folder)
    for id in exercise.questions:
        checks = [check for check in public if check.question == id]
        for paths in _lendable_sets(exercise, id):
            calls.clear()
            met.clear()
            runner.first_run(checks, lend(prepared, paths), folder=prepared.public_folder)
            _explore(oracle, paths, calls)
    oracle.on_answer = None
    return answers


def _lendable_sets(exercise: Exercise, id: str) -> Iterator[list[str]]:
    """Each earlier answer alone, and all of them."""
    each = [exercise.questions[other].defines for other in exercise.prerequisites(id)]
    yield from each
    if len(each) > 1:
        yield list(itertools.chain(*each))


def _explore(oracle: Oracle, paths: list[str], calls: list[tuple[str, str, str]]) -> None:
    """Record a little beyond what the reference asks: a right answer may ask in another order."""
    for _step in range(_EXTRA_STEPS):
        latest, calls[:] = list(calls), []
        for path, call, answer in latest:
            state = thaw(call)[0] if call and path in paths else None
            if state is None:
                continue
            after = state | {name: change[0] for name, change in thaw(answer)[2].items()}
            try:
                _call_each_method(oracle, paths, [state, after, {}])
            except NoAnswer:
                return


def _call_each_method(oracle: Oracle, paths: list[str], states: list[dict[str, object]]) -> None:
    """Call each lent method with no argument, on an object in each of these states."""
    for path in paths:
        kind, reads = oracle.describe(path)
        if kind == "method":
            for state in states:
                attributes = {name: state[name] for name in reads if name in state}
                oracle.ask(path, freeze((attributes, (), {})))


def _public_view(check: PlannedCheck) -> PlannedCheck:
    if not check.hidden:
        return check
    return PlannedCheck(
        masked_id(check.id),
        check.question,
        check.title,
        check.weight,
        hidden=True,
        skipped=check.skipped,
        head_start=check.head_start,
        draft=check.draft,
    )
