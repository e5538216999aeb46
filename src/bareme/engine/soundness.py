"""Is an exercise fit to be given? These run in a grader process, for `bareme verify`."""

import ast
import difflib
import re
from collections.abc import Iterator

from msgspec import Struct

from bareme.display import show_place
from bareme.engine.grader import Grader
from bareme.engine.marking import mark
from bareme.engine.mutants import mutants
from bareme.engine.plan import is_for_the_teacher, matches
from bareme.engine.program import Program
from bareme.engine.properties import encode_inputs
from bareme.engine.runner import Runner
from bareme.engine.syntax import Function
from bareme.i18n import _
from bareme.report import Feedback, Question
from bareme.submission import SourceFile, Work

_MAX_MUTANTS = 300
_TEMPORARY = re.compile(r"\btmp\w{8}")


class Findings(Struct):
    """`verdicts` are the reference's; `inputs` is what inputs.json should hold."""

    flaws: list[str]
    verdicts: dict[str, str]
    unrecorded: list[str]
    inputs: bytes


def examine(grader: Grader) -> Findings:
    exercise, properties = grader.exercise, grader.bench.suite.properties
    reference, template = (
        [mark(grader, work, even_untouched=True).report.questions for _run in range(2)]
        for work in (exercise.reference_work, exercise.template_work)
    )
    flaws = [*_loose_ends(grader), *_reference_flaws(grader, reference[0])]
    for question in template[0]:
        if question.score:
            message = _(
                "The template earns {score} in {question}. "
                "Make its tests ask for more than a stub gives."
            )
            flaws.append(message.format(score=question.score, question=question.id))
    for first, second in (*zip(*reference, strict=True), *zip(*template, strict=True)):
        if first != second:
            flaws.append(disagreement(first.id))
    flaws += map(disagreement, _asking_differently(grader))
    verdicts: dict[str, str] = {
        c.id: c.verdict for question in reference[0] for c in question.checks
    }
    inputs = encode_inputs(properties.drawn) if properties.drawn else b""
    return Findings(list(dict.fromkeys(flaws)), verdicts, sorted(properties.unrecorded), inputs)


def disagreement(name: str) -> str:
    return _("Two runs of {name} disagree. Does a test use the clock, or unseeded chance?").format(
        name=name
    )


def _asking_differently(grader: Grader) -> list[str]:
    """The checks whose inputs change from run to run, and so from student to student."""
    with grader.active():
        runs = []
        for _run in range(2):
            grader.bench.suite.refresh()
            outcomes = grader.try_reference().items()
            runs.append({id: _TEMPORARY.sub("", outcome.calls) for id, outcome in outcomes})
    return [id for id, calls in runs[0].items() if calls != runs[1][id]]


def _loose_ends(grader: Grader) -> Iterator[str]:
    exercise = grader.exercise
    tests = dict.fromkeys(check.test for check in grader.checks)
    for check in grader.checks_of(""):
        message = _(
            "{test} belongs to no question. Add it to a question's `tests` in exercise.toml."
        )
        yield message.format(test=check.test)
    patterns = {f"checks.{pattern}": pattern for pattern in exercise.definition.checks}
    for id, spec in exercise.questions.items():
        patterns |= {f"questions.{id}.tests ({pattern})": pattern for pattern in spec.tests}
        for path in spec.defines:
            if grader.reference.modules and not grader.reference.find(path):
                message = _("exercise.toml: questions.{id}.defines: the reference has no {name}.")
                yield message.format(id=id, name=path)
        if is_for_the_teacher(spec, grader.checks_of(id)) and spec.points is None:
            yield _("exercise.toml: questions.{id} needs `points`.").format(id=id)
    for key, pattern in patterns.items():
        if not any(matches(pattern, test) for test in tests):
            yield _("exercise.toml: {key} matches no test. Correct the name, or remove it.").format(
                key=key
            )


def _reference_flaws(grader: Grader, questions: list[Question]) -> Iterator[str]:
    if not grader.reference.work.files:
        message = _("There is no reference. Put a solution in reference/{exercise}/.")
        yield message.format(exercise=grader.exercise.id)
        return
    for question in questions:
        failed = [c for c in question.checks if c.failed and c.weight]
        for check in failed[:5]:
            outcome = grader.reference_failures.get(check.id)
            head = _("The reference fails {check}:").format(check=check.id)
            yield "\n".join([head, *_details(outcome.feedback if outcome else check.feedback)])
        has_tests = question.automatic or question.checks
        if has_tests and not failed and question.status != "passed":
            yield _("The reference does not earn the points of {question}.").format(
                question=question.id
            )


def _details(feedback: Feedback | None) -> Iterator[str]:
    if feedback:
        yield from filter(None, (feedback.message, feedback.call))
        if feedback.expected:
            yield f"{_('expected')} {feedback.expected}, {_('got')} {feedback.actual}"
        if feedback.location:
            yield show_place(feedback.location)


def surviving_mutants(grader: Grader, share: int, shares: int) -> tuple[int, list[str]]:
    """How many mutants this share of the work tried, and the diff of each that lost no point."""
    every = list(_mutants(grader))
    step = -(-len(every) // _MAX_MUTANTS) or 1
    mine, diffs = every[::step][share::shares], []
    with grader.active():
        for file, text, question in mine:
            if _survives(grader, file, text, question):
                before = grader.reference.modules[file].text.splitlines()
                name = f"reference/{grader.exercise.id}/{file}"
                diff = difflib.unified_diff(before, text.splitlines(), name, name, n=1, lineterm="")
                diffs.append("\n".join(diff))
    return len(mine), diffs


def _mutants(grader: Grader) -> Iterator[tuple[str, str, str]]:
    """A file, its changed text, and the question most likely to notice."""
    exercise, seen = grader.exercise, set()
    for id, spec in exercise.questions.items():
        if spec.answer or not grader.checks_of(id):
            continue
        for file in exercise.files_of(spec):
            if module := grader.reference.modules.get(file):
                named = [grader.reference.find(p) for p in spec.defines if p.startswith(file[:-2])]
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


def _survives(grader: Grader, file: str, text: str, question: str) -> bool:
    work = Work(grader.reference.work.files | {file: SourceFile(text, file)})
    grader.bench.refresh()
    runner = Runner(grader.bench, Program(grader.exercise, work), {}, explains=False)
    coded = [
        c
        for c in grader.checks
        if c.calibrated
        and c.weight
        and c.question
        and not grader.exercise.questions[c.question].answer
    ]
    groups = (
        [coded]
        if grader.bench.shares_state
        else [[c] for c in sorted(coded, key=lambda c: c.question != question)]
    )
    try:
        return all(o.verdict == "pass" for group in groups for o in runner.run(group).values())
    finally:
        runner.session.discard()
