"""The checks that were made from typed calls. Each keeps its call as its docstring."""

import ast
import re

import msgspec
from msgspec.structs import replace

from bareme.course.definition_editor import definition_of, with_definition
from bareme.course.loading import ExerciseFiles, load
from bareme.exercises.deriving.typed_calls import TypedCheck, check_for
from bareme.exercises.deriving.writing import file_of, function_of, in_both_languages
from bareme.grading.batch.worker import workers
from bareme.model.definition import CheckSpec
from bareme.model.paths import typed_file
from bareme.source_text.rewriting import code_of
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode
from bareme.support.errors import UserError
from bareme.support.i18n import N_, _


class _File:
    def __init__(self, files: ExerciseFiles, name: str) -> None:
        text = decode(files.grader.get(name, b""))
        body = parse_or_empty(text).body
        if text.strip() and not body:
            message = _("{file} has a syntax error. Correct it, or delete it.")
            raise UserError(message.format(file=f"graders/{files.id}/{name}"))
        tests = [n for n in body if isinstance(n, ast.FunctionDef) and n.name != "printed"]
        imports = (node for node in body if isinstance(node, ast.ImportFrom))
        self.name = name
        self.functions = {test.name: code_of(text, test.name) for test in tests}
        self.calls = {test.name: ast.get_docstring(test) or "" for test in tests}
        self.homes = {alias.name: node.module or "" for node in imports for alias in node.names}

    def set(self, test: str, call: str, check: TypedCheck) -> None:
        self.functions[test] = function_of(test, f"{call.strip()!r}\n{check.body}")
        self.homes |= check.homes

    def put_in(self, files: ExerciseFiles) -> ExerciseFiles:
        grader = {name: data for name, data in files.grader.items() if name != self.name}
        if self.functions:
            introduction = _(
                "Checks made from the calls that you typed in the app, which rewrites this file. "
                "The reference gave the expected values."
            )
            text = file_of(introduction, [*self.functions.values()], self.homes)
            grader[self.name] = text.encode()
        return replace(files, grader=grader)


def _check(files: ExerciseFiles, question: str, call: str) -> TypedCheck:
    return workers.call(check_for, msgspec.msgpack.encode(load(files)), question, call)


def with_call(files: ExerciseFiles, question: str, call: str, hidden: bool) -> ExerciseFiles:
    """Adds the check for a typed call. The question must be declared, with its points."""
    check, file = _check(files, question, call), _File(files, typed_file(question))
    number = 1 + max(map(int, re.findall(r"\d+", " ".join(file.functions))), default=0)
    file.set(f"test_call_{number}", call, check)
    definition = definition_of(files)
    # Students see the title of a hidden check, so it is not the call.
    title = in_both_languages(N_("Added call {number}"), number=str(number))
    table = CheckSpec(title, question=question, weight=1, hidden=hidden)
    definition.checks[f"{file.name}::test_call_{number}"] = table
    spec = definition.questions[question]
    spec.builds_on = list(dict.fromkeys([*spec.builds_on, *check.builds_on]))
    return with_definition(file.put_in(files), definition)


def without_check(files: ExerciseFiles, test: str) -> ExerciseFiles:
    """Removes a typed check, which is named `file::function`."""
    name, _colons, function = test.partition("::")
    file, definition = _File(files, name), definition_of(files)
    file.functions.pop(function, None)
    definition.checks.pop(test, None)
    return with_definition(file.put_in(files), definition)


def refreshed(files: ExerciseFiles, question: str, test: str) -> tuple[ExerciseFiles, str]:
    """Remakes a check for a new reference, or removes it. Also gives a warning for the teacher."""
    name, _colons, function = test.partition("::")
    file = _File(files, name)
    call = file.calls.get(function, "")
    try:
        file.set(function, call, _check(files, question, call))
    except UserError as error:
        return without_check(files, test), _("A check is removed. {cause}").format(cause=error)
    message = _("`{call}` now expects what the new correction gives.")
    return file.put_in(files), message.format(call=call)
