"""Do the checks notice a small change to the reference?"""

import ast
import difflib
from collections.abc import Iterator
from functools import cache, partial

from msgspec.structs import replace

from bareme.engine.passing import passes_all
from bareme.engine.prepared import PreparedExercise
from bareme.model.recording import PlannedCheck
from bareme.model.submission import SourceFile
from bareme.source.mutants import mutants
from bareme.source.syntax import Function

_MAX_MUTANTS = 300


def surviving_mutants(prepared: PreparedExercise, share: int, shares: int) -> tuple[int, list[str]]:
    """How many mutants this share of the work tried, and the diff of each that lost no point."""
    every = list(_mutants(prepared))
    step = -(-len(every) // _MAX_MUTANTS) or 1
    mine, diffs = every[::step][share::shares], []
    own_checks = cache(partial(_own_checks, prepared))
    for file, text, question in mine:
        if _survives(prepared, file, text, own_checks(question)):
            before = prepared.reference.modules[file].text.splitlines()
            name = f"reference/{prepared.exercise.id}/{file}"
            diff = difflib.unified_diff(before, text.splitlines(), name, name, n=1, lineterm="")
            diffs.append("\n".join(diff))
    return len(mine), diffs


def _mutants(prepared: PreparedExercise) -> Iterator[tuple[str, str, str]]:
    """A file, its changed text, and the question most likely to notice."""
    exercise, seen = prepared.exercise, set()
    for id, spec in exercise.questions.items():
        if spec.answer or not prepared.checks_of(id):
            continue
        for file in exercise.files_of(spec):
            if module := prepared.reference.modules.get(file):
                named = [
                    prepared.reference.find(p)
                    for p in spec.defines
                    if exercise.split_defined(p)[0] == file
                ]
                whole = [
                    n
                    for n in module.tree.body
                    if isinstance(n, Function | ast.ClassDef | ast.Assign)
                ]
                roots = list(filter(None, named)) or whole or module.tree.body
                for text in mutants(module.text, roots):
                    if (file, text) not in seen:
                        seen.add((file, text))
                        yield file, text, id


def _survives(prepared: PreparedExercise, file: str, text: str, first: list[PlannedCheck]) -> bool:
    """`first` are the checks that are most likely to notice."""
    work = replace(
        prepared.reference.work,
        files=prepared.reference.work.files | {file: SourceFile(text, file)},
    )
    return passes_all(prepared, work, first) and passes_all(prepared, work, _counted(prepared))


def _counted(prepared: PreparedExercise) -> list[PlannedCheck]:
    coded = {id for id, spec in prepared.exercise.questions.items() if not spec.answer}
    return [c for c in prepared.runnable if c.calibrated and c.weight and c.question in coded]


def _own_checks(prepared: PreparedExercise, question: str) -> list[PlannedCheck]:
    """Empty if they count on those of other questions."""
    own = [check for check in _counted(prepared) if check.question == question]
    return own if passes_all(prepared, prepared.reference.work, own) else []
