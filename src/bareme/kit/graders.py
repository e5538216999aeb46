"""An exercise's graders/ folder, as students get it."""

from collections.abc import Sequence

import msgspec
import tomli_w
from msgspec.structs import replace

from bareme.course.loading import DEFINITION
from bareme.grading.engine.grading import grade_work
from bareme.grading.engine.libraries import libraries_of
from bareme.grading.engine.prepared import PreparedExercise
from bareme.grading.engine.preparing.stages import prepare
from bareme.grading.engine.recorder import record
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import matches
from bareme.model.recording import PlannedCheck
from bareme.protocol.variants import sides_of
from bareme.source_text.public_tests.cutting import public_modules
from bareme.support.errors import UserError
from bareme.support.i18n import _


def public_grader(prepared: PreparedExercise) -> Files:
    """The public tests, with only the files that they name or were seen to read."""
    exercise = prepared.exercise
    _refuse_imported_versions(exercise, prepared.checks)
    recorded = record(prepared)
    assert prepared.public_folder
    definition = _public_definition(exercise.definition, prepared.checks)
    if libraries := libraries_of(exercise):  # a kit has no reference whose imports would tell
        definition = replace(definition, libraries=libraries)
    grader = dict(sorted((prepared.public_folder.grader | recorded).items()))
    public = replace(exercise, definition=definition, grader=grader)
    if exercise.reference_work.files:
        _refuse_if_the_reference_fails(public)
    return grader | {DEFINITION: as_toml(public.definition_to_write)}


def _refuse_imported_versions(exercise: Exercise, checks: Sequence[PlannedCheck]) -> None:
    specs = [question.proposed_tests for question in exercise.questions.values()]
    versions = {spec.versions for spec in specs if spec}
    if versions and (imported := versions & public_modules(exercise.grader, checks)[0].keys()):
        message = _("A public test imports graders/{id}/{file}, which students must not get.")
        raise UserError(message.format(id=exercise.id, file=min(imported)))


def _refuse_if_the_reference_fails(public: Exercise) -> None:
    """Checks it with the kit, as a student with a right answer would."""
    prepared = prepare(replace(public, reference={}))
    graded = grade_work(prepared, public.reference_work)
    for check in (check for question in graded.report.questions for check in question.checks):
        if check.id in prepared.keys and check.failed:
            message = _(
                "{id}: {test} does not work in a kit. If it uses a file or a function whose name "
                "it computes, spell that name out; otherwise hide it. {cause}"
            )
            cause = check.feedback.message if check.feedback else ""
            raise UserError(message.format(id=public.id, test=check.id, cause=cause))


def as_toml(definition: Definition) -> bytes:
    return tomli_w.dumps(msgspec.to_builtins(definition)).encode()


def _public_definition(definition: Definition, checks: Sequence[PlannedCheck]) -> Definition:
    """The definition without the teacher's secrets. The recording says which checks are hidden, and
    what of them students may see."""
    public = [check for check in checks if not check.hidden]
    hints = [check.hint for check in public]

    def is_public(pattern: str) -> bool:
        return any(matches(pattern, check.test) for check in public)

    return replace(
        definition,
        left_out=[],  # it may quote a hidden test
        may_show=[],
        variants={  # a wording quotes a classmate, and may be that of a hidden case
            id: {name: ruling for name, ruling in own.items() if not any(sides_of(name))}
            for id, own in definition.variants.items()
        },
        questions={id: _public_question(spec) for id, spec in definition.questions.items()},
        checks={
            pattern: spec if spec.hint in hints else replace(spec, hint="")
            for pattern, spec in definition.checks.items()
            if spec.is_rule or is_public(pattern)
        },
    )


def _public_question(question: QuestionSpec) -> QuestionSpec:
    """The question without its rubric, which often states the answer. A stand-in remains, since
    having a rubric is what leaves a question to the teacher."""
    proposed = question.proposed_tests
    return replace(
        question,
        rubric=_("Marked by your teacher.") if question.rubric else "",
        proposed_tests=replace(proposed, versions="") if proposed else None,
    )
