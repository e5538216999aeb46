"""From how a test ended to a verdict, and to feedback that a student can act on."""

import ast
from dataclasses import dataclass, field
from typing import Any

from bareme.grading.engine.feedback import wording
from bareme.grading.engine.feedback.comparison import compare
from bareme.grading.engine.program import Program
from bareme.model.report import Feedback, Pictures, Undecided, Verdict
from bareme.protocol.ending import Ending, Failure, LastCall
from bareme.protocol.messages import SourceLine
from bareme.protocol.showing import ShownValue, show, without_addresses
from bareme.protocol.stop import Cause, Explanation, Stop
from bareme.protocol.values import class_name
from bareme.protocol.variants import Variant
from bareme.source_text.stubs import has_dots
from bareme.source_text.syntax import Function, statements_in
from bareme.support.i18n import _
from bareme.support.text import printable

_DISK_IS_FULL = ("ENOSPC", "EDQUOT")


@dataclass
class Outcome:
    """One check's verdict and feedback, with what later stages need to know about it."""

    verdict: Verdict
    feedback: Feedback | None = None
    stop: Cause | None = None
    signature: tuple[object, ...] = ()  # the same for failures that have the same cause
    is_explained: bool = False  # by a sentence of ours, which a hint would only blur
    ending: Ending = field(default_factory=Ending)
    partial_credit: float = 0.0
    lent: frozenset[str] = frozenset()
    is_unconfirmed: bool = False  # it earns something that the second run did not confirm
    pictures: Pictures | None = None

    @property
    def has_failed(self) -> bool:
        """Did it fail through the program's doing?"""
        return self.verdict not in ("pass", "skipped", "grader_fault")


def fault(message: str) -> Outcome:
    return Outcome("grader_fault", Feedback(message), "fault", (message,))


class Judge:
    """Turns an ending into an outcome. When the reference passes the test, a failure is the
    student's, whatever it looks like."""

    def __init__(self, program: Program, reference_passes: bool) -> None:
        self._program, self._reference_passes = program, reference_passes
        self._call = LastCall()

    def outcome(self, ending: Ending) -> Outcome:
        self._call = ending.last_call
        outcome = self._stopped(ending.stop) if ending.stop else self._ended(ending)
        outcome.ending = ending
        if outcome.feedback and ending.cause == "ask_teacher":
            outcome.feedback.message = printable(ending.remark) or outcome.feedback.message
        if outcome.feedback:
            outcome.feedback.variants = list(map(_as_reported, ending.variants))
        if outcome.has_failed and not ending.stop:
            outcome.partial_credit = ending.credit or 0.0
        return outcome

    def _ended(self, ending: Ending) -> Outcome:
        failure = ending.failure
        if failure is None and ending.credit is not None and ending.credit < 1:
            message = _("The test gives your code {percent}% of its points.")
            percent = round(100 * ending.credit)
            return Outcome("wrong_answer", self._feedback(message.format(percent=percent), None))
        if failure is None:
            return Outcome("pass")
        if failure.kind == "skipped" and self._reference_passes:
            return Outcome("wrong_answer", Feedback(_("The test skips itself with your code.")))
        if failure.kind == "skipped":
            return Outcome("skipped")
        if failure.kind == "unexplained":
            message = _("This check fails, but running it again on its own did not show why.")
            return Outcome("wrong_answer", Feedback(message))
        if failure.explanation:
            return self._raised(failure.explanation)
        if failure.kind == "assertion":
            return self._wrong(failure)
        if self._is_the_tests_fault(failure):
            message = _("The test itself failed: {error}")
            return fault(message.format(error=printable(failure.error)))
        return self._unusable(failure)

    def _is_the_tests_fault(self, failure: Failure) -> bool:
        if self._reference_passes:  # except for a slip in a line that only a failure reaches
            return failure.kind == "broken" and failure.error.startswith("NameError")
        return failure.kind == "broken" or not self._call.callee

    def _feedback(self, message: str, line: SourceLine | None) -> Feedback:
        return Feedback(
            message,
            call=printable(without_addresses(self._call.text)),
            comparison=printable(self._call.comparison),
            location=self._program.locate(line),
        )

    def _callee(self) -> tuple[SourceLine | None, ast.stmt | None]:
        """The definition that was called last, which a class may have inherited."""
        callee, modules = self._call.callee, self._program.modules.values()
        method = callee.partition(".")[2]
        classes = [n.name for m in modules for n in m.tree.body if isinstance(n, ast.ClassDef)]
        for name in (callee, *(f"{owner}.{method}" for owner in classes if method)):
            for module in modules:
                if node := module.find(name):
                    return (module.name, node.lineno), node
        return None, None

    def _stopped(self, stop: Stop) -> Outcome:
        verdict, message = wording.VERDICTS[stop.cause], wording.stopped(stop)
        if verdict in ("grader_fault", "skipped"):
            return Outcome(verdict, Feedback(message), stop.cause, (message,))
        if stop.cause == "variant":
            return Outcome(verdict, self._feedback(message, None), stop.cause, (message,), True)
        line = stop.line
        if stop.cause == "absent":
            file, _colon, name = stop.detail.partition(":")
            module = self._program.modules.get(file)
            defined = [getattr(node, "name", "") for node in module.tree.body] if module else []
            message = f"{message} {wording.nearest(name, defined)}".strip()
        elif stop.cause != "set_aside" and (verdict in ("memory", "output") or not line):
            line = self._likely_loop()  # the line that met a limit is a matter of chance
        feedback = self._feedback(message, line)
        return Outcome(verdict, feedback, stop.cause, (message, line), stop.cause != "cpu")

    def _likely_loop(self) -> SourceLine | None:
        """The only `while` of the function that was called last, or else that function."""
        line, callee = self._callee()
        loops = [n for n in statements_in(callee or ast.Pass()) if isinstance(n, ast.While)]
        return (line[0], loops[0].lineno) if line and len(loops) == 1 else line

    def _raised(self, error: Explanation) -> Outcome:
        if error.errno in _DISK_IS_FULL:
            return fault(_("The disk of the machine that grades is full."))
        if error.errno == "EFBIG":
            return self._stopped(Stop("disk"))
        line = error.line or self._callee()[0]
        feedback = self._feedback(wording.raised(error), line)
        signature = error.kind, line, error.name
        if wording.lacks_self(error):
            signature = "self", self._callee()[0], ""
        return Outcome("exception", feedback, None, signature, bool(wording.advice(error)))

    def _unusable(self, failure: Failure) -> Outcome:
        """The test tripped over what the student returned."""
        slip = self._slip(object(), self._call.result)
        general = _("The test could not use your result ({error}).")
        message = slip or general.format(error=printable(failure.error))
        feedback = self._feedback(message, self._origin())
        feedback.actual = printable(show(self._call.result)) if self._call.callee else ""
        return Outcome("wrong_answer", feedback, None, (message, self._origin()), bool(slip))

    def _wrong(self, failure: Failure) -> Outcome:
        result, line = self._call.result, self._origin()
        feedback = self._feedback("", line)
        words, slip = printable(failure.teachers_words), ""
        general = _("This condition does not hold: {condition}")
        general = general.format(condition=printable(failure.condition))
        if failure.not_raised:
            error = printable(failure.not_raised)
            words = _("This call should raise {error}, and it does not.").format(error=error)
        elif failure.compared:
            actual, expected = failure.compared
            slip, general = self._slip(expected, actual), _show_values(feedback, expected, actual)
        elif self._call.is_returned and not words:
            slip = self._slip(object(), result) if result is not None else ""
            feedback.actual = printable(show(result))
        feedback.message = "\n".join(filter(None, (words, slip))) or general
        same_call = feedback.call, feedback.expected, feedback.actual, feedback.message
        signature = (slip, line) if slip else same_call
        if failure.compared and failure.compared[0] is None:
            signature = "None", line
        return Outcome("wrong_answer", feedback, None, signature, bool(slip))

    def _origin(self) -> SourceLine | None:
        """The `return` that gave the last result, else the function that ended without one."""
        line = self._call.returned_from
        location = self._program.locate(line)
        if location and "return" in location.source:
            return line
        return self._callee()[0] or line

    def _slip(self, expected: Any, actual: Any) -> str:
        """A beginner's usual reason for getting this value."""
        node, text = self._callee()[1], show(actual)
        if (actual is None or "..." in text) and isinstance(node, Function) and has_dots(node):
            return wording.dots_left()
        if actual is None and self._call.result is None and self._call.is_returned:
            if self._call.has_printed:
                return _(
                    "Your function prints its result but returns nothing: use return, not print."
                )
            return _("Your function returns None. Is a return missing?")
        if text.startswith("<function "):
            return _("This is the function itself, not its result. Are the parentheses missing?")
        if type(actual) is str and type(expected) is not str and actual == show(expected):
            return _("This is a string, not the value itself. Remove the quotes, or str().")
        return ""


def _as_reported(variant: Variant) -> Undecided:
    texts = variant.expected, variant.actual, variant.call, variant.comparison
    return Undecided(list(map(printable, variant.names)), *map(printable, texts))


def _show_values(feedback: Feedback, expected: Any, actual: Any) -> str:
    """Fills in the two values, which must not read the same. Gives the sentence for them."""
    feedback.comparison = feedback.comparison or printable(compare(expected, actual))
    wanted, got = printable(show(expected)), printable(show(actual))
    if wanted == got and _type_name(expected) != _type_name(actual):
        wanted, got = f"{wanted} ({_type_name(expected)})", f"{got} ({_type_name(actual)})"
    if wanted != got:
        feedback.expected, feedback.actual = wanted, got
    elif not feedback.comparison:
        feedback.actual = got
        return _("The result reads like the expected one, but the test finds that they differ.")
    return _("The result is not the expected one.")


def _type_name(value: Any) -> str:
    name = value.type_name if isinstance(value, ShownValue) else class_name(type(value))
    return printable(name)[:80]
