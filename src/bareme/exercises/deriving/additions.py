"""What an exercise gains from its reference: test files, and the tables that make them drafts."""

from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bareme.exercises.deriving.cases import UNSTEADY
from bareme.exercises.deriving.derived import Derived
from bareme.exercises.deriving.question import Deriver
from bareme.exercises.deriving.remarks import why_not
from bareme.exercises.deriving.sql.search import hidden_database
from bareme.exercises.deriving.writing import in_both_languages
from bareme.grading.batch.task import prepare_once
from bareme.grading.batch.worker import workers
from bareme.model import scoring
from bareme.model.definition import CheckSpec, Definition, Ruling
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import DERIVED_DATABASE, derived_file, is_derived
from bareme.support.hints import in_terminal
from bareme.support.i18n import N_, _, localised

Progress = Callable[[str, int, int], None]
"""Told the question that is begun, how many are done, and out of how many."""


class Additions(Struct):
    """All that is derived for an exercise."""

    files: Files = {}
    tables: dict[str, CheckSpec] = {}
    points: dict[str, float] = {}  # fixed for questions that had none, or drafts would move them
    outdated: list[str] = []  # earlier derived files that the reference now fails
    kept: list[str] = []  # and those that it still passes
    calls: dict[str, int] = {}  # how many were derived for each question
    examples: dict[str, list[str]] = {}  # offered for the statement, by function
    remarks: list[str] = []
    doubted: dict[str, list[str]] = {}  # the leniencies to ask the teacher about, by question

    def summary(self) -> Iterator[str]:
        for question, count in self.calls.items():
            message = _("{question}: {count} cases are derived as drafts, in {file}.")
            yield message.format(question=question, count=count, file=derived_file(question))
        for table in (table for table in self.tables.values() if table.is_rule):
            message = _("{question}: a rule of the statement is a draft: {rule}.")
            yield message.format(question=table.question, rule=localised(table.title))
        if DERIVED_DATABASE in self.files:
            message = _("A hidden database with other rows is derived as a draft, in {file}.")
            yield message.format(file=DERIVED_DATABASE)

    def applied_to(self, exercise: Exercise) -> Definition:
        """Gives the exercise's definition with the drafts added. The teacher's rulings stay."""
        definition, questions = exercise.definition, exercise.declared
        pinned = {id: replace(questions[id], points=points) for id, points in self.points.items()}
        database = list(definition.database)
        if DERIVED_DATABASE in self.files:
            database.append(DERIVED_DATABASE)
        variants = dict(definition.variants)
        for question, names in self.doubted.items():
            asked: dict[str, Ruling] = dict.fromkeys(names, "asked")
            variants[question] = asked | variants.get(question, {})
        return replace(
            definition,
            questions=definition.questions | pinned,
            checks=definition.checks | self.tables,
            database=list(dict.fromkeys(database)),
            variants=variants,
        )


class _Targets(Struct):
    """Which questions can have checks derived, and what stands in the way of the others."""

    points: dict[str, float]  # of each question that can
    with_hidden: list[str]  # the questions that have a hidden check already
    outdated: list[str]  # the derived files that the reference fails
    faulty: list[str]  # the questions whose own tests the reference fails


def additions_to(
    exercise: Exercise,
    progress: Progress = lambda *_: None,
    spare_hidden: bool = False,
    only: Collection[str] | None = None,
) -> Additions:
    """Derives drafts for every question, or `only` for some, in the process's workers. With
    `spare_hidden`, a question that has a hidden check gets no other."""
    targets = workers.call(_find_targets, msgspec.msgpack.encode(exercise))
    exercise = _without(exercise, targets.outdated)
    kept = [name for name in exercise.grader if is_derived_or_database(name)]
    additions = Additions(outdated=targets.outdated, kept=kept)
    message = _("Nothing is derived for {name}: the reference fails it.")
    message += in_terminal("bareme verify")
    additions.remarks += (message.format(name=question) for question in targets.faulty)
    if len(exercise.definition.database) == 1:
        _add_database(additions, *workers.call(hidden_database, exercise))
    questions = [id for id in targets.points if only is None or id in only]
    spared = targets.with_hidden if spare_hidden else []
    encoded, derived = msgspec.msgpack.encode(exercise), dict[str, Derived]()
    for done, question in enumerate(questions):
        progress(question, done, len(questions))
        is_spared = derived_file(question) in kept or question in spared
        derived[question] = workers.call(_derive, encoded, question, not is_spared)
    trial = _gathered(Additions(), derived, targets, exercise)
    if trial.files:
        for question in workers.call(_failed, _encoded_with(exercise, trial)):
            derived[question] = Derived(remarks=[why_not(question, UNSTEADY)])
    return _gathered(additions, derived, targets, exercise)


def _without(exercise: Exercise, outdated: Collection[str]) -> Exercise:
    """Takes out the outdated files, and the tables of every derived file that is gone."""
    grader = {name: data for name, data in exercise.grader.items() if name not in outdated}
    tables = exercise.definition.checks.items()
    checks = {name: table for name, table in tables if not is_left_over(name, grader)}
    return replace(exercise, grader=grader, definition=replace(exercise.definition, checks=checks))


def is_derived_or_database(file: str) -> bool:
    return is_derived(file) or file == DERIVED_DATABASE


def is_left_over(table: str, files: Collection[str]) -> bool:
    """Is this table of exercise.toml about a derived file that is not among these?"""
    return any(is_derived_or_database(name) and name not in files for name in table.split("::"))


def _add_database(additions: Additions, script: str, remarks: list[str]) -> None:
    additions.remarks += remarks
    if script:
        title = in_both_languages(N_("The same query on other rows"))
        additions.files[DERIVED_DATABASE] = script.encode()
        additions.tables[DERIVED_DATABASE] = CheckSpec(title, hidden=True, draft=True)


def _gathered(
    additions: Additions, derived: dict[str, Derived], targets: _Targets, exercise: Exercise
) -> Additions:
    for question, own in derived.items():
        tables = {n: t for n, t in own.tables.items() if n not in exercise.definition.checks}
        additions.tables |= tables
        additions.examples |= own.examples
        additions.remarks += own.remarks
        if own.doubted:
            additions.doubted[question] = own.doubted
        if own.tests:
            additions.files[derived_file(question)] = own.tests.encode()
            additions.calls[question] = own.calls
        is_declared = question in exercise.definition.questions
        if tables and (exercise.questions[question].points is None or not is_declared):
            additions.points[question] = targets.points[question] or 1
    return additions


def _encoded_with(exercise: Exercise, additions: Additions) -> bytes:
    definition = additions.applied_to(exercise)
    grader = dict(sorted((exercise.grader | additions.files).items()))
    return msgspec.msgpack.encode(replace(exercise, definition=definition, grader=grader))


# In a worker


def _find_targets(encoded: bytes) -> _Targets:
    prepared = prepare_once(encoded)
    # A slip in the reference must not cost the teacher their decisions.
    is_broken = any(module.broken for module in prepared.reference.modules.values())
    failed = [check for check in prepared.checks if check.fault]
    faulty = {check.question for check in failed if is_broken or not is_derived(check.file)} - {""}
    points = {}
    for id, spec in prepared.exercise.questions.items():
        checks = [check for check in prepared.checks_of(id) if not check.skipped]
        is_written = spec.answer or (spec.rubric and not checks)
        is_code = not (is_written or spec.query or spec.proposed_tests)
        if is_code and prepared.reference.modules and id not in faulty:
            points[id] = float(scoring.weigh(check.weight for check in checks))
    with_hidden = [check.question for check in prepared.checks if check.hidden]
    outdated = {c.file for c in failed if is_derived(c.file) and c.question not in faulty}
    return _Targets(points, with_hidden, sorted(outdated), sorted(faulty))


@lru_cache(maxsize=1)
def _deriver(encoded: bytes) -> Deriver:
    return Deriver(prepare_once(encoded))


def _derive(encoded: bytes, question: str, with_checks: bool) -> Derived:
    deriver = _deriver(encoded)
    with prepare_once(encoded).for_one_program():
        derived = deriver.checks(question) if with_checks else Derived()
    derived.tables |= deriver.rules(question)
    return derived


def _failed(encoded: bytes) -> set[str]:
    """Finds the questions whose new checks the reference fails when it is graded on them."""
    checks = prepare_once(encoded).checks
    return {check.question for check in checks if check.fault and is_derived(check.file)}
