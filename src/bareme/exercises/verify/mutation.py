"""Do the checks notice a small change to the reference?"""

import ast
import difflib
import math
from collections.abc import Iterator
from functools import cache, partial
from typing import Literal, NamedTuple, TypeVar

from msgspec.structs import replace

from bareme.grading.engine.cells import names_tested
from bareme.grading.engine.passing import passes_all
from bareme.grading.engine.prepared import PreparedExercise
from bareme.model.recording import PlannedCheck
from bareme.source_text.dependencies import names_set
from bareme.source_text.mutants import mutants
from bareme.source_text.reachability import global_names
from bareme.source_text.stubs import fingerprint
from bareme.source_text.syntax import Function

_MAX_MUTANTS = 300
_MAX_IN_CELLS = 8  # for a question: each runs the notebook again, which may take seconds
_PATIENCE = 0.3  # of a check's time limit: many mutants never end

_Definition = Function | ast.ClassDef | ast.Assign
Item = TypeVar("Item")

Fate = Literal["caught", "noticed", "missed"]
"""One that is only `noticed` fails a draft, and no check that counts."""


class Mutant(NamedTuple):
    question: str
    fate: Fate
    diff: str


def tried_mutants(prepared: PreparedExercise, share: int, shares: int) -> list[Mutant]:
    """Tries one share of the mutants on the checks, so that several workers can divide them."""
    every = list(_mutants(prepared))
    own_checks, tried = cache(partial(_own_checks, prepared)), []
    for file, text, question in _spread(every, _MAX_MUTANTS)[share::shares]:
        before = prepared.reference.modules[file].text.splitlines()
        name = f"reference/{prepared.exercise.id}/{file}"
        diff = difflib.unified_diff(before, text.splitlines(), name, name, n=1, lineterm="")
        fate = _fate(prepared, file, text, question, own_checks(question))
        tried.append(Mutant(question, fate, "\n".join(diff)))
    return tried


def _mutants(prepared: PreparedExercise) -> Iterator[tuple[str, str, str]]:
    """Yields a file, its changed text, and the question most likely to notice."""
    exercise, seen = prepared.exercise, set[tuple[str, str]]()
    for id, spec in exercise.questions.items():
        if spec.answer or spec.not_asked or not (prepared.checks_of(id) or prepared.drafts_of(id)):
            continue
        for module in filter(None, map(prepared.reference.modules.get, exercise.files_of(spec))):
            file, body = module.name, module.tree.body
            paths = (path for path in spec.defines if exercise.split_defined(path)[0] == file)
            defined = filter(None, map(prepared.reference.find, paths))
            roots = body if spec.program else list(defined)
            is_in_cells = not roots and file in exercise.notebooks
            if is_in_cells:
                roots = _cells_behind(prepared, id, file)
            elif not roots:
                roots = [node for node in body if isinstance(node, _Definition)] or body
            texts = [text for text in mutants(module.text, roots) if (file, text) not in seen]
            seen.update((file, text) for text in texts)
            if is_in_cells:
                texts = _spread(texts, _MAX_IN_CELLS)
            yield from ((file, text, id) for text in texts)


def _spread(items: list[Item], most: int) -> list[Item]:
    """Takes at most that many items, evenly spaced."""
    return items[:: math.ceil(len(items) / most) or 1]


def _cells_behind(prepared: PreparedExercise, question: str, file: str) -> list[ast.stmt]:
    """Finds the statements that students write for a question in a notebook, much of which is given
    or only for show."""
    template = prepared.template.modules.get(file)
    given = set(map(fingerprint, template.tree.body if template else []))
    body = prepared.reference.for_question(question).modules[file].tree.body
    wanted, behind = names_tested(prepared, prepared.checks_of(question)), list[ast.stmt]()
    for node in reversed(body):
        if not wanted.isdisjoint(names_set(node)) or getattr(node, "name", "") in wanted:
            wanted |= global_names(node)
            behind.insert(0, node)
    return [node for node in behind or body if fingerprint(node) not in given]


def _fate(
    prepared: PreparedExercise, file: str, text: str, question: str, first: list[PlannedCheck]
) -> Fate:
    """Runs a mutant on the likeliest checks (`first`), then on all, then on the drafts."""
    files = prepared.reference.work.files
    work = replace(prepared.reference.work, files=files | {file: files[file].edited(text)})
    passes, counted = partial(passes_all, prepared, work, patience=_PATIENCE), _counted(prepared)
    if not (passes(first) and (first == counted or passes(counted))):
        return "caught"
    drafts = [check for check in prepared.drafts_of(question) if check.calibrated]
    return "missed" if passes(drafts) else "noticed"


def _counted(prepared: PreparedExercise) -> list[PlannedCheck]:
    coded = {id for id, spec in prepared.exercise.questions.items() if not spec.answer}
    return [c for c in prepared.runnable if c.calibrated and c.weight and c.question in coded]


def _own_checks(prepared: PreparedExercise, question: str) -> list[PlannedCheck]:
    """Lists a question's checks, or none if they only pass after those of other questions."""
    own = [check for check in _counted(prepared) if check.question == question]
    if prepared.exercise.questions[question].until:  # they always have a process of their own
        return own
    return own if passes_all(prepared, prepared.reference.work, own) else []
