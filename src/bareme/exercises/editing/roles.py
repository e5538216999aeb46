"""Which functions are asked, and which are provided."""

import ast
from collections.abc import Iterator
from functools import partial
from typing import Literal

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.course.notebooks import template_name
from bareme.course.provided import template_tree
from bareme.exercises.editing.texts import in_statements, with_template
from bareme.exercises.importers import statements, templates
from bareme.exercises.importers.sketch import free_id
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.paths import module_name
from bareme.source_text.reachability import by_name, global_names, reach_by_name
from bareme.source_text.rewriting import with_code, with_more, with_texts
from bareme.source_text.stubs import fingerprint
from bareme.source_text.syntax import Function, definition_in, parse_or_empty
from bareme.support.decoding import decode

Role = Literal["asked", "provided", "not_asked", "waiting"]
"""A question is `waiting` while it is a draft."""


def role_of(spec: QuestionSpec) -> Role:
    if spec.provided:
        return "provided"
    if spec.not_asked:
        return "not_asked"
    return "waiting" if spec.draft else "asked"


def helpers_of(exercise: Exercise) -> dict[str, Role]:
    """The reference's functions and classes that answer no question, as `module.name`."""
    coded = [q for q in exercise.declared.values() if not (q.answer or q.query or q.proposed_tests)]
    if not all(question.defines or question.rubric for question in coded):
        return {}  # nothing tells what such a question is about
    defined = (exercise.split_defined(path) for question in coded for path in question.defines)
    asked = {(file, name.partition(".")[0]) for file, name in defined}
    tests = {
        f for q in exercise.declared.values() if q.proposed_tests for f in q.proposed_tests.files
    }
    paths = (
        f"{module_name(file)}.{node.name}"
        for file in exercise.definition.files
        if file.endswith(".py") and file not in tests
        for node in _reference(exercise, file)[1].body
        if isinstance(node, Function | ast.ClassDef) and (file, node.name) not in asked
    )
    return {path: "provided" if _is_given(exercise, path) else "not_asked" for path in paths}


def _reference(exercise: Exercise, file: str) -> tuple[str, ast.Module]:
    text = decode(exercise.reference.get(file, b""))
    return text, parse_or_empty(text)


def _in_the_template(exercise: Exercise, path: str) -> ast.stmt | None:
    file, name = exercise.split_defined(path)
    return definition_in(template_tree(exercise, file), name)


def in_reference(exercise: Exercise, path: str) -> ast.stmt | None:
    file, name = exercise.split_defined(path)
    return definition_in(_reference(exercise, file)[1], name)


def _is_given(exercise: Exercise, path: str) -> bool:
    """Does the template hold the reference's own code for it?"""
    given, solution = _in_the_template(exercise, path), in_reference(exercise, path)
    return fingerprint(given) == fingerprint(solution)


def with_question_for(files: ExerciseFiles, path: str) -> tuple[ExerciseFiles, str]:
    """Makes a helper a question of one point, before those that use it. Also gives its id."""
    exercise, definition = load(files), definition_of(files)
    id = free_id(exercise.split_defined(path)[1], definition.questions)
    questions = list(definition.questions.items())
    users = [
        n for n, (_id, spec) in enumerate(questions) if path in used_by(exercise, spec.defines)
    ]
    rank, used = min(users, default=len(questions)), set(used_by(exercise, [path]))
    earlier = [other for other, spec in questions[:rank] if used.intersection(spec.defines)]
    for user in users:
        questions[user][1].builds_on.append(id)
    _claim_the_tests(definition, exercise)
    questions.insert(rank, (id, QuestionSpec(points=1, defines=[path], builds_on=earlier)))
    definition.questions = dict(questions)
    return with_definition(files, definition), id


def used_by(exercise: Exercise, paths: list[str]) -> Iterator[str]:
    """The reference's definitions that these need, as `module.name`."""
    for file, name in map(exercise.split_defined, paths):
        tree = _reference(exercise, file)[1]
        starts = filter(None, [definition_in(tree, name)])
        for node in reach_by_name(starts, by_name(tree.body), global_names)[1:]:
            yield f"{module_name(file)}.{getattr(node, 'name', '')}"


def _claim_the_tests(definition: Definition, exercise: Exercise) -> None:
    """Names the tests of a lone question, which only has them all while there is no second one."""
    coded = [(id, q) for id, q in definition.questions.items() if not (q.rubric or q.answer)]
    if len(coded) == 1 and not coded[0][1].tests:
        ours = f"test_{coded[0][0]}"
        if not all(name.startswith((f"{ours}.", f"{ours}_")) for name in exercise.test_files):
            coded[0][1].tests = list(exercise.test_files)


def with_role(files: ExerciseFiles, id: str, role: Role) -> ExerciseFiles:
    definition = definition_of(files)
    spec = definition.questions[id]
    spec.provided = role == "provided"
    if role != "provided":
        spec.not_asked = role == "not_asked"
        spec.draft = None if spec.draft is None else role == "waiting"
    if role == "asked" and definition.given:
        definition.given = [path for path in definition.given if path not in spec.defines]
    files = with_definition(files, definition)
    if role == "asked":
        for path in spec.defines:
            files = _with_a_blank(files, path)
    return files


def _with_a_blank(files: ExerciseFiles, path: str) -> ExerciseFiles:
    """Puts a stub in the template, and a section in the statement. A blank that the template
    already has stays, with whatever help it gives."""
    exercise = load(files)
    file, dotted = exercise.split_defined(path)
    text, tree = _reference(exercise, file)
    node, name = definition_in(tree, dotted), template_name(exercise, file)
    if not isinstance(node, Function | ast.ClassDef) or name not in files.template:
        return files
    stub, template = templates.stub(node, text), files.template[name]
    is_absent = _in_the_template(exercise, path) is None
    if is_absent and "." not in dotted:
        template = with_more(name, template, stub)
    elif is_absent or _is_given(exercise, path):
        template = with_texts(name, template, partial(with_code, dotted=dotted, code=stub))
    else:
        return files

    def with_section(statement: str) -> str:
        section = statements.section(node, text, [])
        is_named = f"`{node.name}" in statement or f"{node.name}(" in statement
        return statement if is_named else f"{statement.rstrip()}\n\n{section}\n"

    return in_statements(with_template(files, name, template), with_section)
