"""Constructs that a question forbids or requires, looked for in the code that answers it."""

from collections.abc import Sequence

from msgspec.structs import replace

from bareme.grading.engine.runs.checking import CheckResult, ProgramChecker
from bareme.model.definition import CheckSpec, QuestionSpec
from bareme.model.report import Check, Feedback, Verdict
from bareme.protocol.messages import SourceLine
from bareme.source_text.constructs.meanings import TooIntricate
from bareme.source_text.constructs.uses import AnswerCode, ConstructUse
from bareme.support.i18n import _, localised

_NEVER_RUN = {"global"}  # a declaration


def check(
    question: str, spec: QuestionSpec, checker: ProgramChecker, passed: Sequence[CheckResult]
) -> Check:
    """The check that the question's rules are kept. `passed` are the checks that earn something.

    It earns nothing by itself, and failing it costs the whole question. It is skipped when we
    cannot tell, and the teacher must then decide.
    """
    id, title = f"{question}::rules", _("The rules of the question are respected")
    verdict, feedback = _judge(spec, checker, passed)
    weight = 1.0 if verdict == "wrong_answer" else 0.0
    return Check(id, title, verdict, weight, feedback=feedback)


def draft(
    question: str,
    name: str,
    rule: CheckSpec,
    checker: ProgramChecker,
    passed: Sequence[CheckResult],
) -> Check:
    """The draft check of a rule that was read in the statement. It also fails where we cannot tell,
    so that the answer waits."""
    spec = checker.prepared.exercise.questions[question]
    spec = replace(spec, forbid=rule.forbid, require=rule.require)
    verdict, found = _judge(spec, checker, passed)
    id, title = f"{question}::{name}", localised(rule.title) or name
    if found is None:
        return Check(id, title, verdict, 0.0, draft=True)
    message = _("This code does not seem to keep a rule of the statement. The teacher will judge.")
    feedback = Feedback(message, location=found.location)
    return Check(id, title, "wrong_answer", 0.0, feedback=feedback, draft=True)


def _judge(
    spec: QuestionSpec, checker: ProgramChecker, passed: Sequence[CheckResult]
) -> tuple[Verdict, Feedback | None]:
    program = checker.runner.program
    trees = {name: module.tree for name, module in program.modules.items()}
    try:
        code = AnswerCode(trees, spec.defines)
        uses = {name: code.first_use(name) for name in (*spec.forbid, *spec.require)}
        lines = {name: code.lines_of(name) for name in spec.require if name not in _NEVER_RUN}
    except TooIntricate:
        return "skipped", Feedback(_("The code is too intricate to tell if it keeps the rules."))

    def about(construct: str, message: str, use: ConstructUse | None) -> Feedback:
        location = program.locate((use.file, use.line)) if use else None
        return Feedback(message.format(construct=construct), location=location)

    for construct in spec.forbid:
        if (use := uses[construct]) and use.sure:
            message = _("This question forbids `{construct}`, so it earns nothing as written.")
            return "wrong_answer", about(construct, message, use)
    for construct in spec.require:
        if not uses[construct]:
            message = _("This question requires `{construct}`, so it earns nothing as written.")
            return "wrong_answer", about(construct, message, None)
    for construct, use in uses.items():
        if use and not use.sure:
            message = _("The teacher will judge whether this code uses `{construct}`.")
            return "skipped", about(construct, message, use)
    if lines and passed and (unseen := _never_seen(lines, checker, passed)):
        message = _(
            "This code has `{construct}`, but the checks never make it run. The teacher will judge."
        )
        return "skipped", about(unseen[0], message, uses[unseen[0]])
    return "pass", None


def _never_seen(
    lines: dict[str, set[SourceLine]], checker: ProgramChecker, passed: Sequence[CheckResult]
) -> list[str]:
    """The constructs, given with their lines, that the checks pass without running."""
    lent = next((result.lent for result in passed if result.lent), ())
    checks = checker.leading_to([result.check for result in passed], lent)
    record = checker.runner.first_run(checks, lent, watched=set().union(*lines.values()))

    def is_seen(construct: str) -> bool:
        seen = record.seen("recursed" if construct == "recursion" else "ran")
        return any(f"{file}:{line}" in seen for file, line in lines[construct])

    return [construct for construct in lines if not is_seen(construct)]
