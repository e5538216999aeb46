"""Is an exercise fit to be given? These run in a worker, for `bareme verify`."""

import re
from collections.abc import Iterator

from msgspec import Struct

from bareme.exercises.verify.failures import explain_failure
from bareme.grading.engine.feedback import wording
from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.head_start import repair
from bareme.grading.engine.inputs import encode_inputs
from bareme.grading.engine.plan import is_for_the_teacher
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.program import Program
from bareme.grading.engine.questions import marks_of
from bareme.grading.engine.sql.expecting import check_id, fault_of, tells_nothing
from bareme.grading.engine.transcripts import transcripts
from bareme.model import drafts
from bareme.model.paths import matches
from bareme.model.report import Question
from bareme.model.submission import Work
from bareme.source_text.syntax import room_to_recurse
from bareme.support import shortcuts
from bareme.support.hints import in_terminal
from bareme.support.i18n import _

_TEMPORARY = re.compile(r"\btmp\w{8}")


class Findings(Struct):
    flaws: list[str]
    verdicts: dict[str, str]  # the reference's
    unrecorded: list[str]  # the tests whose inputs were drawn just now
    inputs: bytes  # what inputs.json should hold
    together: dict[str, str]  # for each test file that is not tamper-proof, the reason
    remarks: list[str]  # which are no flaws
    needs: list[str]  # what keeps it out of the sandbox, which is no flaw either


def examine(prepared: PreparedExercise) -> Findings:
    exercise = prepared.exercise
    flaws, reference, template = quick_look(prepared)
    for work in (exercise.reference_work, exercise.template_work):
        first = _verdicts(prepared, work)
        with shortcuts.switched_off():
            second = _verdicts(prepared, work)
        flaws += (disagreement(id) for id in first if first[id] != second[id])
    flaws += map(disagreement, _asking_differently(prepared))
    verdicts: dict[str, str] = {c.id: c.verdict for question in reference for c in question.checks}
    kept = {name: inputs for name, inputs in prepared.inputs.items() if inputs is not None}
    return Findings(
        flaws=list(dict.fromkeys(flaws)),
        remarks=list(_head_starts(prepared, template)),
        needs=list(prepared.needs),
        verdicts=verdicts,
        unrecorded=sorted(prepared.drawn & kept.keys()),
        inputs=encode_inputs(exercise, kept) if kept else b"",
        together={c.file: wording.obstacle(c.obstacle) for c in prepared.checks if c.obstacle},
    )


def quick_look(prepared: PreparedExercise) -> tuple[list[str], list[Question], list[Question]]:
    """Finds the flaws that a change of settings may bring. Also gives the graded questions of the
    reference and of the template."""
    works = prepared.exercise.reference_work, prepared.exercise.template_work
    reference, template = (
        grade_work(prepared, w, even_untouched=True).report.questions for w in works
    )
    flaws = [*_loose_ends(prepared), *_reference_flaws(prepared, reference)]
    flaws += _template_flaws(prepared, template)
    return [*flaws, *_hiding_flaws(prepared)], reference, template


def _hiding_flaws(prepared: PreparedExercise) -> Iterator[str]:
    yield from prepared.hiding_flaws
    message = _(
        "Public checks use {file}, which holds the solution. Ask `bareme.reference` instead, or "
        "hide the checks that need it."
    )
    if prepared.public_folder:
        for file in prepared.public_folder.unreadable:
            yield message.format(file=f"graders/{prepared.exercise.id}/{file}")


def _template_flaws(prepared: PreparedExercise, questions: list[Question]) -> Iterator[str]:
    for question in questions:
        if any(map(drafts.holds_back, question.checks)):
            continue
        if repair.has_nothing_to_repair(prepared.checks_of(question.id)):
            yield repair.nothing_to_repair(question.id)
        elif question.score and prepared.exercise.questions[question.id].repair is not False:
            message = _(
                "The template earns {score} in {question}. "
                "Make its tests ask for more than a stub gives."
            )
            advice = _("Or write repair = true, so that only the other checks earn points.")
            yield f"{message.format(score=question.score, question=question.id)} {advice}"


def _head_starts(prepared: PreparedExercise, questions: list[Question]) -> Iterator[str]:
    for question in questions:
        checks = [c for c in prepared.checks_of(question.id) if c.weight and not c.skipped]
        if passed := sum(check.head_start > 0 for check in checks):
            message = _(
                "{question} is a repair: the template passes {passed} of its {total} checks, and "
                "only the others earn points."
            )
            yield message.format(question=question.id, passed=passed, total=len(checks))
        elif question.score and prepared.exercise.questions[question.id].repair is False:
            message = _(
                "With repair = false, any edit of the template earns {score} in {question}."
            )
            yield message.format(score=question.score, question=question.id)
    if imposed := [entry.name for entry in prepared.given if entry.is_imposed]:
        yield _("Taken from the teacher's copy: {names}.").format(names=", ".join(imposed))


def _verdicts(prepared: PreparedExercise, work: Work) -> dict[str, object]:
    """Grades work without feedback, which would take most of the time and is no part of a mark."""
    program = Program(prepared.exercise, work, prepared.given)
    with prepared.for_one_program(), room_to_recurse():
        graded = marks_of(prepared, program, prepared.exercise.questions, even_untouched=True)
    return {
        id: (question.exact_score, [(check.id, check.verdict) for check in question.checks])
        for id, question in graded.items()
    }


def disagreement(name: str) -> str:
    message = _("Two runs of {name} disagree. Does a test use the clock, or unseeded chance?")
    return message.format(name=name)


def _asking_differently(prepared: PreparedExercise) -> list[str]:
    """The checks whose inputs change from run to run, and so from student to student."""

    def calls_made() -> dict[str, str]:
        return {id: _TEMPORARY.sub("", text) for id, text in transcripts(prepared).items()}

    runs = [calls_made(), calls_made()]
    return [id for id, calls in runs[0].items() if calls != runs[1][id]]


def _loose_ends(prepared: PreparedExercise) -> Iterator[str]:
    """Finds where exercise.toml, the tests and the reference do not match up."""
    exercise = prepared.exercise
    tests = dict.fromkeys(check.test for check in prepared.checks)
    queries = (id for id, spec in exercise.questions.items() if spec.query)
    tests |= {check_id(id, name): None for id in queries for name in exercise.definition.database}
    for check in prepared.checks_of(""):
        message = _(
            "{test} belongs to no question. Add it to a question's `tests` in exercise.toml."
        )
        yield message.format(test=check.test)
    tables = exercise.definition.checks.items()
    patterns = {f"checks.{pattern}": pattern for pattern, spec in tables if not spec.is_rule}
    for id, spec in exercise.questions.items():
        patterns |= {f"questions.{id}.tests ({pattern})": pattern for pattern in spec.tests}
        for path in spec.defines:
            if prepared.reference.modules and not prepared.reference.find(path):
                message = _("exercise.toml: questions.{id}.defines: the reference has no {name}.")
                yield message.format(id=id, name=path)
        query = prepared.queries.get(spec.query)
        if query and tells_nothing(query) and not fault_of(query):
            message = _(
                "The reference's query {label} gives no row and changes no table. Add rows to the "
                "database, or give the question a rubric."
            )
            yield message.format(label=spec.query)
        if is_for_the_teacher(spec, prepared.checks_of(id)) and spec.points is None:
            yield _("exercise.toml: questions.{id} needs `points`.").format(id=id)
    found = {(entry.file, entry.name) for entry in prepared.given}
    for path in exercise.definition.given or []:
        if exercise.split_defined(path) not in found:
            message = _(
                "exercise.toml: given: {name} is not a top-level name of the teacher's copy."
            )
            yield message.format(name=path)
    for key, pattern in patterns.items():
        if not any(matches(pattern, test) for test in tests):
            message = _("exercise.toml: {key} matches no test. Correct the name, or remove it.")
            yield message.format(key=key)


def _reference_flaws(prepared: PreparedExercise, questions: list[Question]) -> Iterator[str]:
    if not prepared.reference.files:
        message = _("There is no reference. Put a solution in reference/{exercise}/.")
        yield message.format(exercise=prepared.exercise.id)
        return
    message = _("The reference fails the draft {check}, which is ignored. Look for more checks.")
    message += in_terminal("bareme strengthen")
    yield from (message.format(check=c.id) for c in prepared.checks if c.draft and c.fault)
    for question in questions:
        failed = [c for c in question.checks if c.failed and c.weight]
        for check in failed[:5]:
            head = _("The reference fails {check}:").format(check=check.id)
            yield "\n".join([head, *explain_failure(prepared, check)])
        has_tests = question.automatic or question.checks
        is_moot = repair.has_nothing_to_repair(prepared.checks_of(question.id))
        if has_tests and not (failed or is_moot) and question.status != "passed":
            message = _("The reference does not earn the points of {question}.")
            yield message.format(question=question.id)
