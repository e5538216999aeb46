"""Running the reference to record what a students' kit needs in its place."""

import itertools
from collections.abc import Iterator

import msgspec

from bareme.engine import presence
from bareme.engine.grader import Grader
from bareme.engine.lending import lend
from bareme.engine.oracle import NoAnswer, Oracle
from bareme.engine.properties import INPUTS, encode_inputs
from bareme.engine.proposed import ProposedTestsJudge
from bareme.engine.runner import Runner
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.recording import RECORDING, PlannedCheck, Recording
from bareme.runtime.values import freeze, thaw

_EXTRA_STEPS = 2


def record(exercise: Exercise) -> dict[str, bytes]:
    """The files to put beside the public tests. Nothing in them comes from a hidden check."""
    grader = Grader(exercise)
    try:
        with grader.active():
            return _record(grader)
    finally:
        grader.close()


def _record(grader: Grader) -> dict[str, bytes]:
    exercise, oracle = grader.exercise, grader.bench.oracle
    problems = [check.fault for check in grader.checks if check.question]
    if problem := next(
        filter(None, (*problems, *(v.problem() for v in grader.versions.values()))), ""
    ):
        message = _("The grader of {exercise} is faulty, so no kit was made: {problem}")
        raise UserError(message.format(exercise=exercise.id, problem=problem))
    answers: dict[str, str] = {}
    calls: list[tuple[str, str, str]] = []
    met: set[str] = set()  # with the present lendable set

    def keep(key: str, path: str, call: str, answer: str) -> None:
        answers[key] = answer
        if key not in met:
            met.add(key)
            calls.append((path, call, answer))

    oracle.on_answer = keep
    grader.bench.suite.collect()  # empties whatever the tests' helpers have cached
    runner = Runner(
        grader.bench, grader.reference, presence.written_answers(exercise, exercise.reference_work)
    )
    public = [check for check in grader.checks if check.question and not check.hidden]
    for id in exercise.questions:
        checks = [check for check in public if check.question == id]
        for paths in _lendable_sets(exercise, id):
            calls.clear()
            met.clear()
            runner.run(checks, lend(oracle, paths))
            _explore(oracle, paths, calls)
    runner.session.discard()
    oracle.on_answer = None
    for id, versions in grader.versions.items():
        ProposedTestsJudge(id, versions, grader.reference, exercise.definition.limits).assess()
    recording = Recording(
        format=1,
        template=exercise.template,
        checks=[_public_view(check) for check in grader.checks if check.question],
        shares_state=grader.bench.shares_state,
        answers=answers,
        versions={id: versions.record() for id, versions in grader.versions.items()},
    )
    tests = {check.test for check in public}
    drawn = {
        key: entry for key, entry in grader.bench.suite.properties.drawn.items() if key in tests
    }
    return {RECORDING: msgspec.json.encode(recording), INPUTS: encode_inputs(drawn)}


def _lendable_sets(exercise: Exercise, id: str) -> Iterator[list[str]]:
    """Nothing, each earlier answer alone, and all of them."""
    each = [exercise.questions[other].defines for other in exercise.prerequisites(id)]
    yield from ([], *each, *([list(itertools.chain(*each))] if len(each) > 1 else []))


def _explore(oracle: Oracle, paths: list[str], calls: list[tuple[str, str, str]]) -> None:
    """Record a little beyond what the reference asks: a right answer may ask in another order."""
    for _step in range(_EXTRA_STEPS):
        latest, calls[:] = list(calls), []
        for path, call, answer in latest:
            state = thaw(call)[0] if call and path in paths else None
            if state is None:
                continue
            for other in paths:
                kind, reads = oracle.describe(other)
                after = state | {name: change[0] for name, change in thaw(answer)[2].items()}
                states: list[dict[str, object]] = [state, after, {}]
                for known in states if kind == "method" else ():
                    try:
                        oracle.ask(
                            other, freeze(({n: known[n] for n in reads if n in known}, (), {}))
                        )
                    except NoAnswer:
                        return


def _public_view(check: PlannedCheck) -> PlannedCheck:
    if not check.hidden:
        return check
    return PlannedCheck(
        check.id, check.question, check.title, check.weight, hidden=True, skipped=check.skipped
    )
