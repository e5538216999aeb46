"""A mistake is paid for once: where an earlier answer is wrong, the reference's stands in."""

from collections.abc import Mapping, Sequence

from bareme.engine.feedback import Outcome
from bareme.engine.oracle import NoAnswer, Oracle
from bareme.engine.program import Program
from bareme.engine.runner import Lent, Runner
from bareme.i18n import _
from bareme.recording import PlannedCheck
from bareme.report import Note, Question
from bareme.sandbox.stop import Stop


def lend(oracle: Oracle, paths: Sequence[str], own: Program | None = None) -> Lent:
    """What the student's process needs to borrow these functions or methods."""
    lent = []
    for path in paths:
        try:
            kind, reads = oracle.describe(path)
        except (NoAnswer, Stop):
            continue
        home, _dot, dotted = path.partition(".")
        module = own.modules.get(f"{home}.py") if own else None
        if kind == "method":
            lent.append((path, tuple(reads), module.careful(dotted) if module else b""))
        elif kind == "function":
            lent.append((path, reads, b""))
    return tuple(lent)


def best_outcomes(
    runner: Runner, id: str, checks: list[PlannedCheck], earlier: Mapping[str, Question]
) -> tuple[dict[str, Outcome], list[Note]]:
    """A check that fails with lent code is tried with the student's own too, so that lending
    never lowers a mark."""
    exercise, oracle = runner.bench.exercise, runner.bench.oracle
    wrong = [other for other in exercise.prerequisites(id) if earlier[other].status != "passed"]
    paths = [path for other in wrong for path in exercise.questions[other].defines]
    lent = lend(oracle, paths)
    if not lent:
        return runner.run(checks), []
    best, notes = runner.run(checks, lent), []
    if lacking := [check for check in checks if best[check.id].lacks_attribute]:
        best |= runner.run(lacking, lend(oracle, paths, own=runner.program))
    endless = {  # code that ended in none of its own checks is not worth another try
        path
        for other in wrong
        if {check.verdict for check in earlier[other].checks} == {"time"}
        for path in exercise.questions[other].defines
    }
    failed = [check for check in checks if best[check.id].verdict != "pass"]
    again = [c for c in failed if best[c.id].lent and not best[c.id].lent & endless]
    if any(best[check.id].stop == "unlendable" for check in checks):
        again = failed
        message = _(
            "The reference could not stand in for {names}, so that mistake may cost points "
            "in {question} too."
        )
        text = message.format(names=", ".join(paths), question=id)
        notes.append(Note("not_lent", text, exercise.id, attention=True))
    for check, own in runner.run(again).items():
        if own.verdict == "pass" or best[check].stop == "unlendable":
            best[check] = own
    return best, notes
