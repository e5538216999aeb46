"""From how a test ended to a verdict, and to feedback that a student can act on."""

import ast
import linecache
import re
import traceback
from dataclasses import dataclass, field
from typing import Any

import pytest

from bareme.engine import wording
from bareme.engine.comparison import compare
from bareme.engine.context import Context
from bareme.engine.oracle import NoAnswer
from bareme.engine.plan import describe_error
from bareme.engine.program import Program
from bareme.engine.suite import Skipped
from bareme.engine.syntax import Function
from bareme.engine.watchdog import GraderHangs
from bareme.i18n import _
from bareme.report import Feedback, Location, Verdict
from bareme.runtime.standins import is_stand_in
from bareme.runtime.values import data_base
from bareme.sandbox.stop import Cause, Stop, Where
from bareme.sandbox.transcript import show, without_addresses
from bareme.text import printable

_TEST_IS_BROKEN = (NameError, ImportError, SyntaxError, NoAnswer, pytest.FixtureLookupError)
_UNITTEST_PAIRS = [("first", "second")]
_UNITTEST_PAIRS += [(f"{name}1", f"{name}2") for name in "expr d list tuple set seq".split()]
_UNITTEST_VALUES = {
    "assertTrue": ("expr", True),
    "assertFalse": ("expr", False),
    "assertIsNone": ("obj", None),
}


@dataclass
class Outcome:
    """Failures with the same `signature` have the same cause."""

    verdict: Verdict
    feedback: Feedback | None = None
    stop: Cause | None = None
    signature: tuple[object, ...] = ()
    is_explained: bool = False  # by a sentence of ours, which a hint would only blur
    lacks_attribute: bool = False
    lent: set[str] = field(default_factory=set)
    calls: str = ""  # all of them, when the program is the reference


def locate(program: Program, where: Where) -> Location | None:
    file = program.work.files.get(where[0]) if where else None
    return file.locate(where[1]) if file and where else None


def fault(message: str) -> Outcome:
    return Outcome("grader_fault", Feedback(message), "fault", (message,))


class Judge:
    """`vouched` says that the reference passes this test, so that a failure is the student's."""

    def __init__(self, program: Program, running: Context, folder: str, vouched: bool) -> None:
        self.program, self.running, self.folder, self.vouched = program, running, folder, vouched
        self.conversation = running.conversation

    def outcome(self, error: BaseException | None) -> Outcome:
        stop = self.conversation.stop or (error if isinstance(error, Stop) else None)
        if isinstance(error, GraderHangs):
            return fault(_("The test itself never ends."))
        if stop:
            return self._stopped(stop)
        if error is None:
            return Outcome("pass")
        if isinstance(error, Skipped):
            if not self.vouched:
                return Outcome("skipped")
            return Outcome("wrong_answer", Feedback(_("The test skips itself with your code.")))
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        if id(error) in self.conversation.errors:
            return self._raised(error)
        if isinstance(error, AssertionError | pytest.fail.Exception):
            return self._wrong(error)
        is_broken = isinstance(error, _TEST_IS_BROKEN) and not isinstance(error, UnboundLocalError)
        if is_broken or not (self.vouched or self.conversation.callee):
            return fault(_("The test itself failed: {error}").format(error=self._describe(error)))
        return self._unusable(error)

    def _describe(self, error: BaseException) -> str:
        return describe_error(error).replace(self.folder, ".")

    def _feedback(self, message: str, where: Where) -> Feedback:
        call = printable(self.conversation.transcript.text())
        for module, name in sorted(set(self.running.names.values())):
            if f"{module}.py" not in self.program.modules and f"{name}(" in call:
                call = f"from {module} import {name}\n{call}"  # a support file
        return Feedback(message, call=call, location=locate(self.program, where))

    def _callee(self) -> tuple[Where, ast.stmt | None]:
        """The definition that was called last, which a class may have inherited."""
        callee, modules = self.conversation.callee, self.program.modules.values()
        method = callee.partition(".")[2]
        classes = [n.name for m in modules for n in m.tree.body if isinstance(n, ast.ClassDef)]
        for name in (callee, *(f"{owner}.{method}" for owner in classes)):
            for module in modules:
                if node := module.find(name):
                    return (module.name, node.lineno), node
        return None, None

    def _stopped(self, stop: Stop) -> Outcome:
        verdict, message = wording.VERDICTS[stop.cause], wording.stopped(stop)
        if verdict in ("grader_fault", "skipped"):
            return Outcome(verdict, Feedback(message), stop.cause, (message,))
        where = stop.where
        if stop.cause == "absent":
            home, _dot, name = stop.detail.partition(".")
            module = self.program.modules.get(f"{home}.py")
            defined = [getattr(node, "name", "") for node in module.tree.body] if module else []
            message = f"{message} {wording.nearest(name, defined)}".strip()
        elif stop.cause != "set_aside" and (verdict in ("memory", "output") or not where):
            where = self._callee()[0]  # the line that met a limit is a matter of chance
            loops = [
                n for n in ast.walk(self._callee()[1] or ast.Pass()) if isinstance(n, ast.While)
            ]
            where = (where[0], loops[0].lineno) if where and len(loops) == 1 else where
        feedback = self._feedback(message, where)
        return Outcome(verdict, feedback, stop.cause, (message, where), stop.cause != "cpu")

    def _raised(self, error: BaseException) -> Outcome:
        explanation = self.conversation.errors[id(error)]
        where = explanation.where or self._callee()[0]
        feedback = self._feedback(wording.raised(explanation), where)
        signature = explanation.kind, where, explanation.name
        if "`self`" in feedback.message:
            signature = "self", self._callee()[0], ""
        lacks = explanation.kind == "AttributeError"
        return Outcome("exception", feedback, None, signature, "\n" in feedback.message, lacks)

    def _unusable(self, error: BaseException) -> Outcome:
        """The test tripped over what the student returned."""
        result = self.conversation.result
        slip = self._slip(object(), result)
        message = slip or _("The test could not use your result ({error}).").format(
            error=self._describe(error)
        )
        feedback = self._feedback(message, self._origin())
        feedback.actual = self._show(result)
        return Outcome("wrong_answer", feedback, None, (message, self._origin()), bool(slip))

    def _wrong(self, error: BaseException) -> Outcome:
        conversation = self.conversation
        result, where = conversation.result, self._origin()
        feedback = self._feedback("", where)
        own_words, pair = self._assertion(error)
        slip = ""
        if pair:
            actual, expected = pair[::-1] if pair[1] is result and pair[0] is not result else pair
            slip = self._slip(expected, actual)
            feedback.comparison = printable(compare(expected, actual))
            feedback.expected, feedback.actual = self._show(expected), self._show(actual)
        elif conversation.callee and not own_words:
            slip = self._slip(object(), result) if result is not None else ""
            feedback.actual = self._show(result)
        general = _("The result is not the expected one.") if pair else self._failed_line(error)
        feedback.message = "\n".join(filter(None, (own_words, slip))) or general
        same_call = feedback.call, feedback.expected, feedback.actual, feedback.message
        signature = (slip, where) if slip else same_call
        if pair and feedback.actual == "None":
            signature = "None", where
        return Outcome("wrong_answer", feedback, None, signature, bool(slip))

    def _origin(self) -> Where:
        """The `return` that gave the last result, else the function that ended without one."""
        where = self.conversation.returned_from
        location = locate(self.program, where)
        return where if location and "return" in location.source else self._callee()[0] or where

    def _assertion(self, error: BaseException) -> tuple[str, tuple[Any, Any] | None]:
        """The teacher's own message, and the two values that should have been equal."""
        text = without_addresses(str(error)).replace(self.folder, ".")
        frames = [frame for frame, _line in traceback.walk_tb(error.__traceback__)]
        inside = [
            f
            for f in frames
            if f.f_globals.get("__unittest") and f.f_code.co_name.startswith("assert")
        ]
        if raises := re.match(r"DID NOT RAISE (?:<class ')?([\w.]+)|(\w+) not raised", text):
            name = (raises[1] or raises[2]).rpartition(".")[2]
            return _("This call should raise {error}, and it does not.").format(error=name), None
        if inside:
            name, values = inside[0].f_code.co_name, inside[0].f_locals
            words = printable(str(values.get("msg") or ""))[:1000]
            if name in _UNITTEST_VALUES:
                return words, (values[_UNITTEST_VALUES[name][0]], _UNITTEST_VALUES[name][1])
            if name == "assertIs" or re.fullmatch(r"assert(?!Not|Less|Greater)\w*Equal", name):
                found = [(values[a], values[b]) for a, b in _UNITTEST_PAIRS if a in values]
                return words, found[0] if found else None
            return printable(text[:500]), None
        words = printable(
            re.split(r"(?:^|\n)assert\b", text)[0].replace("\n  ", "\n").strip()[:2000]
        )
        match self.running.comparison:
            case "==" | "is", left, right:
                return words, (left, right)
        return words, None

    def _failed_line(self, error: BaseException) -> str:
        steps = [(f.f_code.co_filename, n) for f, n in traceback.walk_tb(error.__traceback__)]
        lines = [
            linecache.getline(*step).strip() for step in steps if step[0].startswith(self.folder)
        ]
        condition = lines[-1].removeprefix("assert ") if lines else ""
        return _("This condition does not hold: {condition}").format(condition=printable(condition))

    def _slip(self, expected: Any, actual: Any) -> str:
        """A beginner's usual reason for getting this value."""
        node = self._callee()[1]
        dots = (
            (n for n in ast.walk(node) if isinstance(n, ast.Constant))
            if isinstance(node, Function)
            else ()
        )
        text = show(actual)
        if (actual is None or "..." in text) and any(n.value is Ellipsis for n in dots):
            return wording.dots_left()
        if (
            actual is None
            and self.conversation.result is None
            and self.conversation.result_is_returned
        ):
            if self.conversation.printed:
                return _(
                    "Your function prints its result but returns nothing: use return, not print."
                )
            return _("Your function returns None. Is a return missing?")
        if text.startswith("<function "):
            return _("This is the function itself, not its result. Are the parentheses missing?")
        if type(actual) is str and type(expected) is not str and actual == show(expected):
            return _("This is a string, not the value itself. Remove the quotes, or str().")
        return ""

    def _show(self, value: Any) -> str:
        if is_stand_in(value) and data_base(type(value)) not in (list, tuple, dict, set):
            try:
                return printable(without_addresses(repr(value))[:500])
            except (Stop, Exception):
                pass  # the verdict is already decided
        return printable(show(value))
