"""Finding the reference in files that are about to be given out."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass

from bareme.model.exercise import Exercise, Files
from bareme.source.syntax import Function, parse_or_empty
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.text import decode

# Below these sizes, two authors write the same thing by chance.
TELLING_NODES = 15
TELLING_CHARACTERS = 40
TELLING_SHARE = 0.8
_LONGEST_TEXT = 1_000_000


@dataclass
class _Secret:
    """A function or file of the reference. `lines` are those that the template lacks."""

    where: str
    lines: set[str]
    name: str = ""
    shape: tuple[str, ...] = ()


def refuse_leaks(exercise: Exercise, kit: Files) -> None:
    """Raise if a file of the kit holds a part of the exercise's reference that students are to
    write: its lines in any kind of file, or one of its functions under other names."""
    _refuse_solved_template(exercise)
    for path, secret in _leaks(exercise, kit):
        message = _(
            "{file} would give away {secret}. Take the solution out of it, or hide the checks "
            "that need it."
        )
        raise UserError(message.format(file=path, secret=secret))


def holding_the_solution(exercise: Exercise, grader: Files) -> Iterator[str]:
    """Among these files of its grader."""
    folder = f"graders/{exercise.id}/"
    files = {folder + name: data for name, data in grader.items() if len(data) < _LONGEST_TEXT}
    return (path.removeprefix(folder) for path, _secret in _leaks(exercise, files))


def _leaks(exercise: Exercise, files: Files) -> Iterator[tuple[str, str]]:
    secrets = list(_secrets(exercise)) if files else []
    if not secrets:
        return
    for path, data in files.items():
        text = decode(data)[0]
        dense = "".join(text.split())
        functions = _functions(text) if path.endswith(".py") else []
        shapes = {(function.name, _shape(function)) for function in functions}
        own = exercise.id in path.split("/")[:2]
        for secret in secrets:
            copied = any(
                shape == secret.shape
                and (len(shape) >= TELLING_NODES or (own and name == secret.name))
                for name, shape in shapes
            )
            if copied or _is_quoted(secret.lines, dense):
                yield path, secret.where


def _refuse_solved_template(exercise: Exercise) -> None:
    def code(folder: Files) -> list[tuple[str, ...]]:
        names = [name for name in exercise.definition.files if name.endswith(".py")]
        return [_shape(parse_or_empty(decode(folder.get(name, b""))[0])) for name in names]

    if any(code(exercise.reference)) and code(exercise.template) == code(exercise.reference):
        message = _("student_template/{id} is the same as the reference. Take the solution out.")
        raise UserError(message.format(id=exercise.id))


def _secrets(exercise: Exercise) -> Iterator[_Secret]:
    for file, data in exercise.reference.items():
        handed_in = file in exercise.definition.files
        if not handed_in and file in exercise.support:
            continue
        where = f"reference/{exercise.id}/{file}"
        text, template = decode(data)[0], decode(exercise.template.get(file, b""))[0]
        given = _lines(template)
        given_shapes = set(map(_shape, _functions(template)))
        lines = text.split("\n")
        for function in _functions(text) if file.endswith(".py") else []:
            if (shape := _shape(function)) not in given_shapes and (body := _body(function)):
                own = _lines("\n".join(lines[body[0].lineno - 1 : function.end_lineno]))
                yield _Secret(
                    f"{where} ({function.name})", _not_within(own, given), function.name, shape
                )
        if handed_in or file.endswith(".py"):
            yield _Secret(where, _not_within(_lines(text), given))


def _not_within(lines: set[str], given: set[str]) -> set[str]:
    """The fix for a bug may be to take something out of a line."""
    joined = "\n".join(given)
    return {line for line in lines - given if line not in joined}


def _lines(text: str) -> set[str]:
    """The lines without spaces or comments."""
    return {"".join(line.partition("#")[0].split()) for line in text.split("\n")} - {""}


def _is_quoted(lines: set[str], dense: str) -> bool:
    found = sum(len(line) for line in lines if line in dense)
    return found >= max(TELLING_CHARACTERS, TELLING_SHARE * sum(map(len, lines)))


def _functions(text: str) -> list[Function]:
    return [node for node in ast.walk(parse_or_empty(text)) if isinstance(node, Function)]


def _body(node: Function | ast.Module) -> list[ast.stmt]:
    return node.body[ast.get_docstring(node) is not None :]


def _shape(code: Function | ast.Module) -> tuple[str, ...]:
    """The body's nodes, with its own variables numbered instead of named."""
    own = {getattr(code, "name", "")}
    for node in ast.walk(code):
        if isinstance(node, ast.arg):
            own.add(node.arg)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
    numbers: dict[str, int] = {}
    shape = []
    for node in (node for statement in _body(code) for node in ast.walk(statement)):
        if isinstance(node, ast.Name) and node.id in own:
            shape.append(f"${numbers.setdefault(node.id, len(numbers))}")
        elif not isinstance(node, ast.expr_context):
            leaves = [
                v for v in dict(ast.iter_fields(node)).values() if not isinstance(v, ast.AST | list)
            ]
            shape.append(f"{type(node).__name__}{leaves}")
    return tuple(shape)
