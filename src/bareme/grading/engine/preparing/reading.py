"""What an exercise's files say, before any of its tests has run."""

from collections.abc import Collection

from msgspec.structs import replace

from bareme.grading.engine import libraries
from bareme.grading.engine.folder import WorkingFolder
from bareme.grading.engine.head_start.given import as_the_reference_shows, given_in
from bareme.grading.engine.inputs import recorded_inputs
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Module, Program
from bareme.grading.engine.reference.oracle import Oracle
from bareme.grading.engine.sql.expecting import expected_queries
from bareme.grading.engine.student_tests.versions import FunctionVersions, extra_modules
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Payload
from bareme.model.exercise import Exercise
from bareme.model.paths import module_name
from bareme.model.recording import RECORDING, Obstacle, PlannedCheck, Recording, read_recording
from bareme.source_text.imports import imported_modules
from bareme.source_text.public_tests.clocks import timed_tests
from bareme.source_text.reachability import bound_names
from bareme.source_text.syntax import parse_or_empty
from bareme.source_text.top_level import is_script

_WAYS_TO_READ_OUTPUT = ("run_script", "capsys", "stdout", "redirect_stdout")


def as_written(exercise: Exercise) -> PreparedExercise:
    """The exercise as its files give it. It has no check yet, except in a kit."""
    recording = read_recording(exercise.grader[RECORDING]) if RECORDING in exercise.grader else None
    reference = Program(exercise, exercise.reference_work)
    template = Program(exercise, exercise.template_work)
    folder = WorkingFolder.whole(exercise)
    environment = libraries.code_environment(exercise)
    oracle, versions = _teachers_code(reference, environment, recording)
    if versions or not folder.words.isdisjoint(("reference", "same_as_reference")):
        oracle.get_ready()
    given = recording.given if recording else given_in(exercise, template, reference)
    checks = _recorded_checks(exercise, recording) if recording else []
    return PreparedExercise(
        exercise=exercise,
        reference=reference,
        template=template,
        is_kit=recording is not None,
        given=as_the_reference_shows(given, oracle),
        queries=recording.queries if recording else expected_queries(exercise),
        oracle=oracle,
        versions=versions,
        environment=environment,
        tests_environment=libraries.tests_environment(exercise),
        expected_names=_expected_names(reference, template, folder.words),
        scripts=recording.scripts if recording else _scripts(reference, folder.words),
        whole_folder=folder,
        public_folder=folder,
        read_by_code=recording.read_by_code if recording else (),
        checks=checks,
        timed=timed_tests(folder.files, checks),
        inputs=recorded_inputs(exercise),
    )


def _recorded_checks(exercise: Exercise, recording: Recording) -> list[PlannedCheck]:
    """The checks of a kit, in pytest's order. Earlier releases listed them by question."""
    ranks = {file: rank for rank, file in enumerate(exercise.test_files)}
    checks = sorted(recording.checks, key=lambda check: ranks.get(check.file, 0))
    if exercise.definition.isolation == "together":  # as the students' site asks
        return [replace(check, obstacle=Obstacle("chosen"), trusted=None) for check in checks]
    return checks


def _teachers_code(
    reference: Program, environment: Environment, recording: Recording | None
) -> tuple[Oracle, dict[str, FunctionVersions]]:
    """What answers for the reference, and the versions that students' own tests run against."""
    exercise = reference.exercise
    proposed = [id for id, spec in exercise.questions.items() if spec.proposed_tests]
    extras = {id: extra_modules(exercise, id, reference) for id in proposed}
    more = tuple(module.source for modules in extras.values() for module in modules)
    modules, files = reference.payload
    payload = Payload(modules + more if reference.modules or more else (), files)
    answers, tables = (recording.answers, recording.versions) if recording else (None, {})
    oracle = Oracle(environment, payload, exercise.definition.limits, answers)
    versions = {
        id: FunctionVersions(exercise, id, oracle, extras[id], tables.get(id)) for id in proposed
    }
    return oracle, versions


def _scripts(reference: Program, words: frozenset[str]) -> list[str] | None:
    if not reference.modules:
        return None
    scripts = [name for name, module in reference.modules.items() if is_script(module.tree)]
    if words.isdisjoint(_WAYS_TO_READ_OUTPUT):  # a notebook prints to try things out
        return [name for name in scripts if name not in reference.exercise.notebooks]
    return scripts


def _expected_names(
    reference: Program, template: Program, words: Collection[str]
) -> dict[str, tuple[str, ...]]:
    exercise = reference.exercise
    trees = map(parse_or_empty, exercise.grader_sources.values())
    imported = [dotted.split(".") for tree in trees for dotted, _line in imported_modules(tree)]
    expected = {}
    for file in exercise.definition.files:
        if file.endswith(".py") and file not in exercise.test_files:
            model = reference.modules.get(file) or template.modules.get(file)
            names = [name for name in _names_of(model) if name in words]
            if file not in reference.modules and not file.endswith("__init__.py"):
                stem = module_name(file).rpartition(".")[2]
                names += [
                    path[-1] for path in imported if path[-2:-1] == [stem] and path[-1] != "*"
                ]
            expected[file] = tuple(dict.fromkeys(names))
    return expected


def _names_of(module: Module | None) -> list[str]:
    return [name for node in module.tree.body for name in bound_names(node)] if module else []
