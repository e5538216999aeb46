"""Do the checks notice a small change to the reference?"""

import ast
import difflib
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal, NamedTuple

from msgspec.structs import replace

from bareme.engine.passing import passes_all
from bareme.engine.prepared import PreparedExercise
from bareme.model.recording import PlannedCheck
from bareme.model.submission import SourceFile
from bareme.source.mutants import mutants
from bareme.source.syntax import Function

_MAX_MUTANTS = 300
_PATIENCE = 0.3  # of a check's time limit: many mutants never end

Fate = Literal["caught", "noticed", "missed"]
"""One that is only `noticed` fails a draft, and no check that counts."""


class Mutant(NamedTuple):
    question: str
    fate: Fate
    diff: str


def tried_mutants(prepared: PreparedExercise, share: int, shares: int) -> list[Mutant]:
    """Those of this share of the work."""
    every = list(_mutants(prepared))
    step = -(-len(every) // _MAX_MUTANTS) or 1
    own_checks, tried = cache(partial(_own_checks, prepared)), []
    for file, text, question in every[::step][share::shares]:
        before = prepared.reference.modules[file].text.splitlines()
        name = f"reference/{prepared.exercise.id}/{file}"
        diff = difflib.unified_diff(before, text.splitlines(), name, name, n=1, lineterm="")
        fate = _fate(prepared, file, text, question, own_checks(question))
        tried.append(Mutant(question, fate, "\n".join(diff)))
    return tried


def _mutants(prepared: PreparedExercise) -> Iterator[tuple[str, str, str]]:
    """A file, its changed text, and the question most likely to notice."""
    exercise, seen = prepared.exercise, set()
    for id, spec in exercise.questions.items():
        if spec.answer or spec.not_asked or not (prepared.checks_of(id) or prepared.drafts_of(id)):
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


def _fate(
    prepared: PreparedExercise, file: str, text: str, question: str, first: list[PlannedCheck]
) -> Fate:
    """`first` are the checks that are most likely to notice."""
    work = replace(
        prepared.reference.work,
        files=prepared.reference.work.files | {file: SourceFile(text, file)},
    )
    passes, counted = partial(passes_all, prepared, work, patience=_PATIENCE), _counted(prepared)
    if not (passes(first) and (first == counted or passes(counted))):
        return "caught"
    drafts = [check for check in prepared.drafts_of(question) if check.calibrated]
    return "missed" if passes(drafts) else "noticed"


def _counted(prepared: PreparedExercise) -> list[PlannedCheck]:
    coded = {id for id, spec in prepared.exercise.questions.items() if not spec.answer}
    return [c for c in prepared.runnable if c.calibrated and c.weight and c.question in coded]


def _own_checks(prepared: PreparedExercise, question: str) -> list[PlannedCheck]:
    """Empty if they count on those of other questions."""
    own = [check for check in _counted(prepared) if check.question == question]
    return own if passes_all(prepared, prepared.reference.work, own) else []
