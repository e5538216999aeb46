"""What an exercise's checks are, and whether it can be graded. Quick enough for every change."""

import ast
import textwrap

import msgspec
from msgspec import Struct

from bareme.exercises.verify.soundness import quick_look
from bareme.grading.batch.task import prepare_once
from bareme.grading.batch.worker import workers
from bareme.model.exercise import Exercise
from bareme.model.recording import PlannedCheck
from bareme.source_text.rewriting import code_of
from bareme.source_text.syntax import is_docstring, parse_or_empty
from bareme.support.i18n import localised


class SurveyedTest(Struct):
    """A test function, whatever the number of its cases. `code` is its body."""

    id: str
    question: str
    title: str
    code: str
    hidden: bool
    is_ignored: bool
    is_failed: bool

    @property
    def file(self) -> str:
        return self.id.partition("::")[0]


class Survey(Struct):
    tests: list[SurveyedTest]
    worths: dict[str, float]  # the points of each question
    head_starts: list[str]  # the questions in which the template earns some
    flaws: list[str]


def survey_of(exercise: Exercise) -> Survey:
    return workers.call(_survey, msgspec.msgpack.encode(exercise))


def _survey(encoded: bytes) -> Survey:
    prepared = prepare_once(encoded)
    flaws, reference, template = quick_look(prepared)
    failed = {check.test for check in prepared.checks if check.fault}
    tests = {
        check.test: SurveyedTest(
            id=check.test,
            question=check.question,
            title=localised(check.title).removesuffix(check.id[len(check.test) :][:60]).strip(),
            code=_body_of(prepared.exercise, check),
            hidden=check.hidden,
            is_ignored=check.skipped,
            is_failed=check.test in failed,
        )
        for check in prepared.checks
    }
    return Survey(
        tests=list(tests.values()),
        worths={question.id: question.max_score for question in reference},
        head_starts=[question.id for question in template if question.score],
        flaws=list(dict.fromkeys(flaws)),
    )


def _body_of(exercise: Exercise, check: PlannedCheck) -> str:
    """Gives a test's body, or its whole function if decorators explain its parameters."""
    dotted = ".".join(check.test.split("::")[1:])
    code = textwrap.dedent(code_of(exercise.grader_sources[check.file], dotted))
    match parse_or_empty(code).body:
        case [ast.FunctionDef(body=body, decorator_list=[])] if body[0].lineno > 1:
            start = body[0].end_lineno if is_docstring(body[0]) else body[0].lineno - 1
            return textwrap.dedent("\n".join(code.split("\n")[start:])).strip()
    return code
