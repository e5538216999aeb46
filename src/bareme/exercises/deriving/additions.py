"""What an exercise gains from its reference: test files, and the tables that make them drafts."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from bareme.exercises.deriving.cases import UNSTEADY
from bareme.exercises.deriving.databases import hidden_database
from bareme.exercises.deriving.derived import Derived
from bareme.exercises.deriving.question import Deriver
from bareme.exercises.deriving.remarks import why_not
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


@dataclass
class Additions:
    """`points` pin the questions that were worth their tests, so that a draft does not change them.
    `outdated` are the derived files that the reference now fails, and `kept` those that it passes.
    `calls` counts the derived ones by question, and `examples` are for the statement. The teacher
    is to be asked about the leniencies that are `doubted` for a question."""

    files: Files = field(default_factory=dict)
    tables: dict[str, CheckSpec] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    outdated: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    calls: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)
    doubted: dict[str, list[str]] = field(default_factory=dict)

    def summary(self) -> Iterator[str]:
        for question, count in self.calls.items():
            message = _("{question}: {count} calls are derived as drafts, in {file}.")
            yield message.format(question=question, count=count, file=derived_file(question))
        for table in (table for table in self.tables.values() if table.is_rule):
            message = _("{question}: a rule of the statement is a draft: {rule}.")
            yield message.format(question=table.question, rule=localised(table.title))
        if DERIVED_DATABASE in self.files:
            message = _("A hidden database with other rows is derived as a draft, in {file}.")
            yield message.format(file=DERIVED_DATABASE)

    def applied_to(self, exercise: Exercise) -> Definition:
        definition = exercise.definition
        questions = exercise.declared
        pinned = {id: replace(questions[id], points=points) for id, points in self.points.items()}
        database = definition.database + [DERIVED_DATABASE] * (DERIVED_DATABASE in self.files)
        return replace(
            definition,
            questions=definition.questions | pinned,
            checks=definition.checks | self.tables,
            database=list(dict.fromkeys(database)),
            variants=self.variants_after(definition),
        )

    def variants_after(self, definition: Definition) -> dict[str, dict[str, Ruling]]:
        """The teacher's own rulings stay."""
        variants = dict(definition.variants)
        for question, names in self.doubted.items():
            asked: dict[str, Ruling] = dict.fromkeys(names, "asked")
            variants[question] = asked | variants.get(question, {})
        return variants


class _Survey(Struct):
    """`worths` are those of the questions that code answers, but for the `faulty` ones, whose own
    tests the reference fails."""

    worths: dict[str, float]
    with_hidden: list[str]
    outdated: list[str]
    faulty: list[str]


def additions_to(
    exercise: Exercise,
    progress: Progress = lambda *_: None,
    spare_hidden: bool = False,
    only: Collection[str] | None = None,
) -> Additions:
    """With `spare_hidden`, a question that has a hidden check gets no other. `only` names the
    questions to derive for. It uses `batch.worker.workers`."""
    survey = workers.call(_survey, msgspec.msgpack.encode(exercise))
    if only is not None:
        survey.worths = {id: worth for id, worth in survey.worths.items() if id in only}
    additions = Additions(outdated=survey.outdated)
    message = _("Nothing is derived for {name}: the reference fails it.")
    message += in_terminal("bareme verify")
    additions.remarks += (message.format(name=question) for question in survey.faulty)
    exercise = _without(exercise, survey.outdated)
    additions.kept = [
        name for name in exercise.grader if is_derived(name) or name == DERIVED_DATABASE
    ]
    encoded = msgspec.msgpack.encode(exercise)
    if len(exercise.definition.database) == 1:
        _add_database(additions, *workers.call(hidden_database, exercise))
    derived: dict[str, Derived] = {}
    for done, question in enumerate(survey.worths):
        progress(question, done, len(survey.worths))
        is_spared = derived_file(question) in additions.kept or (
            spare_hidden and question in survey.with_hidden
        )
        derived[question] = workers.call(_derive, encoded, question, not is_spared)
    trial = _gathered(Additions(), derived, survey, exercise)
    for question in workers.call(_failed, _encoded_with(exercise, trial)) if trial.files else ():
        derived[question] = Derived(remarks=[why_not(question, UNSTEADY)])
    return _gathered(additions, derived, survey, exercise)


def _without(exercise: Exercise, outdated: Collection[str]) -> Exercise:
    """Nor the tables of the derived files that are gone."""
    grader = {name: data for name, data in exercise.grader.items() if name not in outdated}
    checks = {
        name: table
        for name, table in exercise.definition.checks.items()
        if not is_left_over(name, grader)
    }
    return replace(exercise, grader=grader, definition=replace(exercise.definition, checks=checks))


def is_left_over(table: str, files: Collection[str]) -> bool:
    named = table.split("::")
    return any((is_derived(n) or n == DERIVED_DATABASE) and n not in files for n in named)


def _add_database(additions: Additions, script: str, remarks: list[str]) -> None:
    additions.remarks += remarks
    if script:
        title = in_both_languages(N_("The same query on other rows"))
        additions.files[DERIVED_DATABASE] = script.encode()
        additions.tables[DERIVED_DATABASE] = CheckSpec(title, hidden=True, draft=True)


def _gathered(
    additions: Additions, derived: dict[str, Derived], survey: _Survey, exercise: Exercise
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
            additions.points[question] = survey.worths[question] or 1
    return additions


def _encoded_with(exercise: Exercise, additions: Additions) -> bytes:
    definition = additions.applied_to(exercise)
    grader = dict(sorted((exercise.grader | additions.files).items()))
    return msgspec.msgpack.encode(replace(exercise, definition=definition, grader=grader))


# In a worker


def _survey(encoded: bytes) -> _Survey:
    prepared = prepare_once(encoded)
    # A slip in the reference must not cost the teacher their decisions.
    is_broken = any(module.broken for module in prepared.reference.modules.values())
    failed = [check for check in prepared.checks if check.fault]
    faulty = {check.question for check in failed if is_broken or not is_derived(check.file)} - {""}
    worths = {}
    for id, spec in prepared.exercise.questions.items():
        checks = [check for check in prepared.checks_of(id) if not check.skipped]
        is_written = spec.answer or (spec.rubric and not checks)
        if (
            prepared.reference.modules
            and id not in faulty
            and not (is_written or spec.query or spec.proposed_tests)
        ):
            worths[id] = float(scoring.weigh(check.weight for check in checks))
    with_hidden = [check.question for check in prepared.checks if check.hidden]
    outdated = {c.file for c in failed if is_derived(c.file) and c.question not in faulty}
    return _Survey(worths, with_hidden, sorted(outdated), sorted(faulty))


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
    """The questions whose derived checks the reference fails, once they run as students' will."""
    checks = prepare_once(encoded).checks
    return {check.question for check in checks if check.fault and is_derived(check.file)}
