"""Finding the questions whose template is to be repaired, and the checks that it already passes."""

import ast
import dataclasses

from msgspec.structs import replace

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.questions import marks_of
from bareme.model.definition import QuestionSpec
from bareme.source_text.stubs import fingerprint, functions_in, is_stub
from bareme.source_text.syntax import Function


def with_head_starts(prepared: PreparedExercise) -> PreparedExercise:
    """Note the share of each check that the template already earns.

    The template is graded as a student's work would be, with lending and rules. A question in which
    it earns nothing has no head start, whichever checks it passes.
    """
    exercise = prepared.exercise
    to_repair = [id for id, spec in exercise.questions.items() if _is_to_repair(prepared, spec)]
    if not to_repair:
        return prepared
    template = Program(exercise, exercise.template_work, prepared.given)
    graded = marks_of(prepared, template, to_repair, even_untouched=True)
    head_starts = {
        check.id: 1.0 if check.verdict == "pass" else check.partial_credit
        for id in to_repair
        if graded[id].score or any(check.draft for check in graded[id].checks)
        for check in graded[id].checks
        if check.weight
    }
    checks = [
        replace(check, head_start=head_starts.get(check.id, 0.0)) for check in prepared.checks
    ]
    return dataclasses.replace(prepared, checks=checks)


def _is_to_repair(prepared: PreparedExercise, spec: QuestionSpec) -> bool:
    if spec.answer or spec.proposed_tests or spec.query:
        return False
    if spec.repair is not None:
        return spec.repair
    given, solved = _code_of(spec, prepared.template), _code_of(spec, prepared.reference)
    finished = set(map(fingerprint, functions_in(solved)))
    functions = list(functions_in(given))
    # A helper that is given whole does not make a repair of the stub beside it.
    unfinished = [function for function in functions if fingerprint(function) not in finished]
    if unfinished:
        return not all(is_stub(function.body) for function in unfinished)
    if {f.name for f in functions_in(solved)} - {f.name for f in functions}:
        return False  # what is left to do is to write those
    script = [node for node in given if not isinstance(node, Function | ast.ClassDef)]
    return not all(map(is_stub, (script, *(function.body for function in functions))))


def _code_of(spec: QuestionSpec, program: Program) -> list[ast.stmt]:
    if spec.defines:
        return list(filter(None, map(program.find, spec.defines)))
    files = program.exercise.files_of(spec)
    modules = (module for name, module in program.modules.items() if name in files)
    return [statement for module in modules for statement in module.tree.body]
