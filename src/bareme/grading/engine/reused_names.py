"""An answer that the student then overwrote, by giving its name to something else further down.

Python keeps the last value, so the tests never see the answer. A teacher reading the work would.
"""

import ast
from collections.abc import Iterable, Iterator

from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Question
from bareme.source_text.reachability import bound_names, global_names
from bareme.source_text.stubs import is_placeholder, is_stub
from bareme.source_text.syntax import Function
from bareme.support.i18n import _


def reused_name_notes(
    prepared: PreparedExercise, program: Program, questions: Iterable[Question]
) -> Iterator[Note]:
    """Flag the names defined twice in questions that lost points. In others, the last is right."""
    exercise = prepared.exercise
    lost = [exercise.questions[q.id] for q in questions if q.status not in ("passed", "pending")]
    lost = [spec for spec in lost if not spec.answer]
    for file in sorted({file for spec in lost for file in exercise.files_of(spec)}):
        module = program.modules.get(file)
        repeated = _repeated(module.tree.body) if module else {}
        if not repeated:
            continue
        asked = {
            exercise.split_defined(dotted)[1].partition(".")[0]
            for spec in lost
            for dotted in spec.defines
        }
        if not all(spec.defines for spec in lost):
            asked |= _tested_names(prepared, file)
        for name in sorted(asked & repeated.keys()):
            message = _(
                "{name} is defined more than once, and the tests only see its last value. "
                "An earlier one may be the answer."
            )
            where = program.work.files[file].locate(repeated[name].lineno)
            yield NoteKind.NAME_REUSED.note(message.format(name=name), exercise.id, where)


def _repeated(statements: list[ast.stmt]) -> dict[str, ast.stmt]:
    """For each name that loses a value, the last statement that replaces it."""
    current: dict[str, ast.stmt] = {}
    replacing = {}
    for statement in statements:
        for name in _replaced_by(statement):
            earlier, current[name] = current.get(name), statement
            if earlier and _overwrites(statement, earlier, name):
                replacing[name] = statement
    return replacing


def _replaced_by(statement: ast.stmt) -> set[str]:
    """The names that a statement gives a new value. Of a loop, only its own variable counts."""
    if isinstance(statement, ast.For):
        return set(bound_names(statement.target))
    if isinstance(statement, Function | ast.ClassDef | ast.Assign | ast.AnnAssign):
        return set(bound_names(statement))
    return set()


def _overwrites(later: ast.stmt, earlier: ast.stmt, name: str) -> bool:
    if isinstance(earlier, Function | ast.ClassDef):
        return not (_is_blank(earlier.body[-1]) and is_stub(earlier.body))
    if isinstance(later, ast.Assign) and name in global_names(later.value):
        return False  # total = total + 1
    return not _is_blank(earlier)


def _is_blank(statement: ast.stmt) -> bool:
    """Whether it is a placeholder, or only raises, or gives `None` or `...`."""
    match statement:
        case ast.Assign(value=ast.Constant(value)) | ast.Return(ast.Constant(value)):
            return value is None or value is Ellipsis
    return is_placeholder(statement) or isinstance(statement, ast.Raise)


def _tested_names(prepared: PreparedExercise, file: str) -> frozenset[str]:
    """The words of the tests that the reference, if there is one, defines once."""
    words = prepared.whole_folder.words
    if file not in prepared.reference.modules:
        return words
    statements = prepared.reference.modules[file].tree.body
    defined = {name for statement in statements for name in bound_names(statement)}
    return words.intersection(defined).difference(_repeated(statements))
