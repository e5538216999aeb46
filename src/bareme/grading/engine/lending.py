"""A mistake is paid for once: where an earlier answer is wrong, the reference's stands in."""

from collections.abc import Sequence

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.reference.oracle import NoAnswer
from bareme.grading.engine.runs.checking import CheckResult, ProgramChecker
from bareme.model.notes import NoteKind
from bareme.model.recording import PlannedCheck
from bareme.model.report import Note
from bareme.protocol.messages import Lent
from bareme.protocol.stop import Stop
from bareme.source_text.reachability import by_name, names_in, reach_by_name
from bareme.source_text.top_level import program_of
from bareme.support.i18n import _


def lend(prepared: PreparedExercise, paths: Sequence[str], runs_own: bool = False) -> Lent:
    """What the student's process needs to borrow these functions or methods."""
    lent = []
    for path in paths:
        try:
            kind, reads = prepared.oracle.describe(path)
        except (NoAnswer, Stop):
            continue
        file, dotted = prepared.exercise.split_defined(path)
        if kind == "method":
            lent.append((path, file, dotted, tuple(reads), runs_own))
        elif kind == "function":
            lent.append((path, file, dotted, reads, False))
    return tuple(lent)


def with_loans(
    checker: ProgramChecker, own: Sequence[CheckResult], paths: Sequence[str]
) -> tuple[list[CheckResult], list[Note]]:
    """Try the checks that the student's own code fails again, with `paths` lent.

    That result counts if the check called one of them, and earns no less.
    """
    failed = [result.check for result in own if not result.ending.has_passed]
    tried = _tried_with(checker, failed, paths) if failed else {}
    notes = []
    if any(result.ending.cause == "unlendable" for result in tried.values()):
        notes.append(not_lent(paths, failed[0].question, checker.prepared.exercise.id))
    tried = {id: r for id, r in tried.items() if r.borrowed and r.ending.cause != "unlendable"}
    passed = {id for id, result in tried.items() if result.ending.has_passed}
    put_off = [r.check for r in own if r.ending.cause == "put_off" and r.check.id not in passed]
    finished = checker.results(put_off)

    def best(result: CheckResult) -> CheckResult:
        result, other = finished.get(result.check.id, result), tried.get(result.check.id)
        return other if other and other.ending.share >= result.ending.share else result

    return list(map(best, own)), notes


def not_lent(paths: Sequence[str], question: str, exercise: str) -> Note:
    message = _(
        "The reference could not stand in for {names}, so that mistake may cost points "
        "in {question} too."
    )
    text = message.format(names=", ".join(paths), question=question)
    return NoteKind.NOT_LENT.note(text, exercise)


def used_by_program(program: Program, file: str, paths: Sequence[str]) -> list[str]:
    """Those of the definitions that a student's main program names, itself or through others."""
    if file not in program.modules:
        return []
    definitions = by_name(node for module in program.modules.values() for node in module.tree.body)
    code = reach_by_name(program_of(program.modules[file].tree), definitions, names_in)
    names = {name for statement in code for name in names_in(statement)}
    dotted = {path: program.exercise.split_defined(path)[1] for path in paths}
    return [path for path, name in dotted.items() if not names.isdisjoint(name.split("."))]


def _tried_with(
    checker: ProgramChecker, checks: Sequence[PlannedCheck], paths: Sequence[str]
) -> dict[str, CheckResult]:
    lent = lend(checker.prepared, paths)
    if not lent:
        return {}
    tried = checker.results(checks, lent)
    # A later method may need an attribute that only the student's own constructor sets.
    if lacking := [result.check for result in tried.values() if _lacks_attribute(result)]:
        tried |= checker.results(lacking, lend(checker.prepared, paths, runs_own=True))
    return tried


def _lacks_attribute(result: CheckResult) -> bool:
    error = result.ending.explanation
    return error is not None and error.kind == "AttributeError"
