"""One check: what its test may ask of Bareme, and how it ends."""

import sys
import traceback
from collections.abc import Callable
from typing import Any, NoReturn

from bareme.check_runtime.current import RunningCheck
from bareme.check_runtime.failure import (
    SKIPS,
    SkippedCheck,
    describe_error,
    first_error,
    read_failure,
    teachers_traceback,
)
from bareme.confined.channel import Channel
from bareme.confined.checks.code import StudentCode
from bareme.confined.drawing.asking import by_key
from bareme.confined.drawing.checking import DrawingCheck
from bareme.confined.modules import Modules, SetAside
from bareme.protocol.borrowing import key_of
from bareme.protocol.drawing import Drawing, DrawingDifference
from bareme.protocol.ending import Ending, Failure, LastCall
from bareme.protocol.messages import Plan, ScriptRun, Topic
from bareme.protocol.stop import Cause, Stop


class NoInput(OSError):
    """As under pytest, reading the keyboard is an OSError."""


class PlainCheck(RunningCheck):
    """A check that gives a verdict and records no call. Its first failure sets its `ending`."""

    def __init__(self, modules: Modules, code: StudentCode, channel: Channel, plan: Plan) -> None:
        super().__init__(plan.answers)
        self._modules, self._code, self._channel, self._plan = modules, code, channel, plan
        self.ending = Ending()
        self.is_beside_the_code = plan.mode != "second_run"
        self._drawings = DrawingCheck(self, channel, code.on_sheet, self._show_drawings)

    def halt(self, stop: Stop) -> Stop:
        if not self.ending.stop:
            self.ending = Ending(stop=stop, last_call=self._last_call(stop))
        return stop

    def ask_reference(self, path: str, call: str) -> str:
        if self._plan.guards and not self._plan.is_rehearsal and self._is_asked_by_the_student():
            self._channel.tell("observed", "replaced", "bareme.reference")
        known = (self._plan.known or {}).get(key_of(path, call))
        return known or str(self._channel.ask("reference", path, call))

    def _is_asked_by_the_student(self) -> bool:
        for frame, _number in traceback.walk_stack(sys._getframe()):
            if not frame.f_globals.get("__name__", "").startswith("bareme."):
                return bool(self._modules.file_of(frame.f_code))
        return False

    def run_script(self, file: str, input: str, arguments: tuple[str, ...]) -> ScriptRun:
        return self._code.run_script(file, input, arguments)

    def run_as_main(self, file: str) -> bool:
        return self._code.run_as_main(file)

    def end_process(self, cause: Cause) -> NoReturn:
        self._modules.stop(cause)

    def observe(self, topic: Topic, text: Callable[[], str]) -> None:
        if self._plan.is_rehearsal:
            self._channel.tell("observed", topic, text())

    def same_drawing(self, target: Any, arguments: tuple[Any, ...], keywords: Any) -> Any:
        if type(target) is str:
            return self._drawings.of_script(target, *arguments, **keywords)
        return self._drawings.of_function(target, by_key(arguments, keywords))

    def _show_drawings(
        self, drawn: Drawing, expected: Drawing, difference: DrawingDifference
    ) -> None:
        """Sends the pictures to the worker. Only a closer look does."""

    def imported_name(self, function: Any) -> str:
        return self._code.imported_name(function)

    def uses_the_code(self, action: Callable[[], None]) -> bool:
        return self._code.is_used_by(action)

    def call_under_way(self) -> str:
        """Python that makes the current call again. Only a closer look knows it."""
        return ""

    def note_error(self, error: BaseException) -> None:
        """Takes an exception for the ending. A skip gives way to a failure, a failure to a stop."""
        error = first_error(error)
        if isinstance(error, SkippedCheck):
            cause = error.__cause__
            if isinstance(cause, SKIPS) and self._is_students(cause):
                error = cause  # a student cannot excuse themselves from a check
        if isinstance(error, Stop):
            self.halt(error)
        elif isinstance(error, SetAside):
            self.halt(Stop("set_aside", line=error.args[0]))
        elif isinstance(error, MemoryError):
            self.halt(Stop("memory", line=self._modules.line_of(error)))
        elif isinstance(error, NoInput):
            self.halt(Stop("input", line=self._modules.line_of(error)))
        elif not self.ending.stop and (self.ending.is_skipped or not self.ending.failure):
            self.ending = Ending(self._failure(error), None, self._last_call(error))

    def _failure(self, error: BaseException) -> Failure:
        folder = self._modules.folder
        if not self._is_students(error):
            return self._failure_of_the_test(error)
        described, trace = describe_error(error, folder), teachers_traceback(error, folder)
        return Failure("raised", described, trace, explanation=self._modules.explain(error))

    def _failure_of_the_test(self, error: BaseException) -> Failure:
        """Reads the failure without its values, which take time to show."""
        return read_failure(error, None, None, self._modules.folder)._replace(compared=())

    def _is_students(self, error: BaseException) -> bool:
        return self._code.has_raised(error)

    def _last_call(self, error: BaseException) -> LastCall:
        return LastCall()
