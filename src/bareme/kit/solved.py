"""Refusing a template in which the reference's code was left, under whatever marker."""

import ast
from collections.abc import Iterator

from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import module_name
from bareme.source_text.dependencies import names_set
from bareme.source_text.leaks.shapes import Shape, shape_of
from bareme.source_text.python_text import taken_from
from bareme.source_text.stubs import is_same_code, is_stub
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import _


def refuse_solved_questions(prepared: PreparedExercise) -> None:
    """Raise if the template already answers a question with the reference's code.

    Having the reference's lines is no leak by itself, since they may be given. It is one when they
    also pass every check of the question that asks for them.
    """
    exercise = prepared.exercise
    solution = _shapes(exercise, exercise.reference)
    if any(solution) and _shapes(exercise, exercise.template) == solution:
        message = _("student_template/{id} is the same as the reference. Take the solution out.")
        raise UserError(message.format(id=exercise.id))
    suspects = dict(_with_the_references_code(prepared))
    if not suspects:
        return
    graded = grade_work(prepared, exercise.template_work, even_untouched=True)
    for question in graded.report.questions:
        passes = question.checks and not any(check.failed for check in question.checks)
        if question.id in suspects and passes:
            message = _(
                "student_template/{id} already answers question {question}, with the reference's "
                "own `{name}`. Take the solution out of it. If students are meant to have it, "
                "write `provided = true` under that question in graders/{id}/exercise.toml."
            )
            name = suspects[question.id]
            raise UserError(message.format(id=exercise.id, question=question.id, name=name))


def _shapes(exercise: Exercise, folder: Files) -> list[Shape]:
    names = [name for name in exercise.definition.files if name.endswith(".py")]
    return [shape_of(parse_or_empty(decode(folder.get(name, b"")))) for name in names]


def _with_the_references_code(prepared: PreparedExercise) -> Iterator[tuple[str, str]]:
    """The questions whose answer is the same in the template, each with one of its names."""
    exercise = prepared.exercise
    earlier: set[str] = set()
    for id, spec in exercise.questions.items():
        paths = spec.defines or sorted(_tested_in(prepared, id) - earlier)
        earlier.update(paths)
        # With no `defines`, a question that builds on others may only put them together.
        if spec.points == 0 or spec.proposed_tests or (spec.builds_on and not spec.defines):
            continue
        solved = {path: _code_of(path, prepared.reference) for path in paths}
        asked = [path for path, code in solved.items() if not all(map(_has_nothing_to_write, code))]
        given = [_code_of(path, prepared.template) for path in paths]
        if asked and is_same_code(given, list(solved.values())):
            yield id, exercise.split_defined(asked[0])[1]


def _tested_in(prepared: PreparedExercise, question: str) -> set[str]:
    exercise = prepared.exercise
    files = {check.file for check in prepared.checks_of(question)}
    tests = "\n".join(exercise.grader_sources[file] for file in files)
    modules = map(module_name, prepared.reference.modules)
    return {f"{m}.{name}" for m in modules for name in taken_from(m.rpartition(".")[2], tests)}


def _code_of(path: str, program: Program) -> list[ast.stmt]:
    if definition := program.find(path):
        return [definition]
    file, name = program.exercise.split_defined(path)
    body = program.modules[file].tree.body if file in program.modules else []
    return [node for node in body if name in names_set(node)]


def _has_nothing_to_write(node: ast.stmt) -> bool:
    return is_stub(node.body) if isinstance(node, ast.FunctionDef) else isinstance(node, ast.Import)
