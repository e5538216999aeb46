"""Given data and code come from the teacher's copy, whatever the student did to theirs."""

import ast
from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from bareme.grading.engine.program import Program
from bareme.grading.engine.reference.oracle import NoAnswer, Oracle
from bareme.model.exercise import Exercise
from bareme.model.notes import NoteKind
from bareme.model.paths import module_name
from bareme.model.recording import GivenName
from bareme.model.report import Note
from bareme.protocol.stop import Stop
from bareme.source_text.given import find_given
from bareme.source_text.imports import Aliases, imported_modules
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.syntax import parse_or_empty
from bareme.support.i18n import _

_MAX_NOTES = 10


def given_in(exercise: Exercise, template: Program, reference: Program) -> list[GivenName]:
    """The names that the template gives: those that exercise.toml lists under `given`, or else
    those that the reference shows to be given."""
    listed = exercise.definition.given
    if listed == [] or (listed is None and not (template.modules and reference.modules)):
        return []
    asked = [path for spec in exercise.questions.values() for path in spec.defines]
    asked += [s.proposed_tests.function for s in exercise.questions.values() if s.proposed_tests]

    def names_in(file: str, paths: list[str]) -> set[str]:
        return {name for home, name in map(exercise.split_defined, paths) if home == file}

    def tree(program: Program, file: str) -> ast.Module:
        return program.modules[file].tree if file in program.modules else ast.Module([], [])

    return [
        entry
        for file in exercise.definition.files
        if file not in exercise.test_files and (listed or file in reference.modules)
        for entry in find_given(
            file,
            tree(template, file),
            tree(reference, file),
            listed=None if listed is None else names_in(file, listed),
            tested=_names_in_tests(exercise, file),
            asked={name.partition(".")[0] for name in names_in(file, asked)},
        )
    ]


def as_the_reference_shows(given: list[GivenName], oracle: Oracle) -> list[GivenName]:
    """Correct the entries whose data the reference only reads. The source cannot tell whether
    `total = f(MARKS)` changes the data, but running it does."""

    def is_only_read(entry: GivenName) -> bool:
        try:
            return bool(
                oracle.request("is_as_given", module_name(entry.file), entry.name, entry.source)
            )
        except (NoAnswer, Stop):
            return False

    return [
        replace(entry, is_worked_on=False)
        if entry.is_imposed and entry.is_worked_on and is_only_read(entry)
        else entry
        for entry in given
    ]


def _names_in_tests(exercise: Exercise, file: str) -> set[str]:
    """The names that the tests take from the file, without their own namesakes."""
    module, names = module_name(file).rpartition(".")[2], set()
    for tree in map(parse_or_empty, exercise.grader_sources.values()):
        aliases = Aliases(tree)
        used = [dotted for dotted, _line in imported_modules(tree)]
        used += [aliases.resolve(n) for n in ast.walk(tree) if isinstance(n, ast.Attribute)]
        taken = {b for dotted in used for a, b in pairwise(dotted.split(".")) if a == module}
        if "*" in taken:
            own = {name for statement in tree.body for name in bound_names(statement)}
            taken |= global_names(tree) - own
        names |= taken
    return names


def restored_notes(program: Program) -> Iterator[Note]:
    for file, module in program.modules.items():
        for name, line in module.restored[:_MAX_NOTES]:
            if line is None:
                message = _("`{name}` was given, and {file} no longer has it. It was put back.")
            else:
                message = _(
                    "`{name}` was given, and this line changes it. The checks use the teacher's "
                    "version."
                )
            location = program.locate((file, line)) if line else None
            text = message.format(name=name, file=file)
            yield NoteKind.GIVEN.note(text, program.exercise.id, location)
