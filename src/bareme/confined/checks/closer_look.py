"""A check whose calls and values are recorded, to explain its failure."""

import io
import sys
import types
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import Any

from bareme.check_runtime.failure import read_failure
from bareme.confined.channel import Channel
from bareme.confined.checks.check import PlainCheck
from bareme.confined.checks.code import StudentCode
from bareme.confined.checks.guard import equals_anything
from bareme.confined.checks.local_code import LocalCode
from bareme.confined.checks.own_part import own_part
from bareme.confined.modules import Modules
from bareme.protocol.arrays import ArrayCodec
from bareme.protocol.drawing import Drawing, DrawingDifference, Pictured
from bareme.protocol.ending import Failure, LastCall
from bareme.protocol.messages import Plan, ScriptRun, SourceLine
from bareme.protocol.showing import show
from bareme.protocol.stop import Stop
from bareme.protocol.transcript import Transcript
from bareme.protocol.values import TooLarge, class_name, dumps
from bareme.protocol.variants import Variant

_MAX_RECORDED_CALLS = 2000
_MAX_CHARACTERS_OF_VALUES = 1_000_000
_REAL_STREAMS = io.TextIOWrapper, io.StringIO  # taken now, since a test may patch `io`
_ON_OBJECTS = {repr: "__repr__", str: "__str__", len: "__len__"}


def printed_bytes() -> int:
    """How much pytest has captured so far."""
    stream = sys.stdout
    if not issubclass(type(stream), _REAL_STREAMS) or stream.closed:
        return 0  # such as a mock, which would count the call
    return getattr(stream, "buffer", stream).tell() if stream.seekable() else 0


def _is_traced() -> bool:
    """Is a tracer set? A test that looks for recursion with one would count our calls."""
    return bool(sys.gettrace() or sys.getprofile())


class _Reading:
    """Turns reading any attribute of `target` into a call of `read`."""

    def __init__(self, read: Callable[[Any, str], Any], target: Any) -> None:
        self.parts = read, target

    def __getattribute__(self, name: str) -> Any:
        read, target = object.__getattribute__(self, "parts")
        return read(target, name)


class _ReturnWatch:
    """Finds the line from which the student's function returns, at no cost while it runs."""

    def __init__(self, modules: Modules) -> None:
        self._modules = modules
        self._frame: types.FrameType | None = None

    def start(self) -> None:
        if not sys.getprofile():
            sys.setprofile(self._catch_frame)

    def finish(self) -> SourceLine | None:
        if sys.getprofile() == self._catch_frame:
            sys.setprofile(None)
        frame, self._frame = self._frame, None
        return (frame.f_code.co_filename, frame.f_lineno) if frame else None

    def _catch_frame(self, frame: types.FrameType, event: str, _argument: Any) -> None:
        if event == "call" and frame.f_code.co_filename in self._modules.by_path:
            self._frame = frame
            sys.setprofile(None)


class _AnyValue(ArrayCodec):
    def encode_object(self, value: Any) -> Any:
        return show(value)


class FollowedCheck(PlainCheck):
    """Records what the test does with the student's code.

    In a rehearsal, `values` has the text of what the test gave to the code and got from it.
    """

    def __init__(self, modules: Modules, code: StudentCode, channel: Channel, plan: Plan) -> None:
        super().__init__(modules, code, channel, plan)
        assert isinstance(code, LocalCode)
        self._defines, self._loaded = code.defines, code.loaded
        self._transcript = Transcript(code.defines)
        self._last = LastCall()
        self._raised: BaseException | None = None
        self._calls = self._depth = 0
        self._pictured: list[str] = []  # the variants
        self.values: set[str] = set()
        self._room_for_values = _MAX_CHARACTERS_OF_VALUES if plan.is_rehearsal else 0

    def _note_value(self, value: Any) -> None:
        if self._room_for_values > 0:
            try:
                text = dumps(_AnyValue().encode_all([value]))[: self._room_for_values]
            except (TooLarge, RecursionError):
                text = show(value)
            self._room_for_values -= len(text)
            self.values.add(text)

    def run_script(self, file: str, input: str, arguments: tuple[str, ...]) -> ScriptRun:
        with self._transcript.typing(input.splitlines()):
            self._note_script(file, *arguments)
        run = super().run_script(file, input, arguments)
        self._note_value((input, arguments, run.stdout))
        return run

    def run_as_main(self, file: str) -> bool:
        self._note_script(file)
        return super().run_as_main(file)

    def _note_script(self, file: str, *arguments: str) -> None:
        self._transcript.add_script(file, *arguments)
        self._last, self._calls = LastCall(callee=file), self._calls + 1

    def typing(self, lines: Sequence[str]) -> AbstractContextManager[None]:
        self._note_value(" ".join(lines))
        return self._transcript.typing(lines)

    def show_comparison(self, comparison: Callable[[], str]) -> None:
        self._last = self._last._replace(comparison=comparison())

    def _show_drawings(
        self, drawn: Drawing, expected: Drawing, difference: DrawingDifference
    ) -> None:
        """Sends the first pair of pictures, and each that has something new to show."""
        if not self._pictured or difference.fault or set(difference.variants) - {*self._pictured}:
            for text in Pictured(drawn, expected, difference).as_texts(len(self._pictured)):
                self._channel.tell("observed", "pictures", text)
            self._pictured += difference.variants or [""]

    def compared(self, operator: str, left: Any, right: Any) -> None:
        super().compared(operator, left, right)
        self._note_value((left, right))
        self._refuse_always_equal([left, right])

    def calling(self, function: Any) -> Any:
        if self._depth or _is_traced():  # at some depth, the student's code is calling back
            return function
        kind, defines = type(function), self._defines
        if kind is types.MethodType and defines(function.__self__):
            owner = function.__self__ if isinstance(function.__self__, type) else None
            name = getattr(function, "__name__", "")
            callee = f"{class_name(owner or type(function.__self__))}.{name}"
            return self._recorded(function, callee, "method", function.__self__, name)
        if function is setattr or function is repr or function is str or function is len:
            return lambda *arguments, **keywords: self._on_object(function, arguments, keywords)
        if defines(function) and hasattr(function, "__name__"):
            callee = function.__name__ + (".__init__" if issubclass(kind, type) else "")
            return self._recorded(function, callee, "call", function)
        return function

    def reading(self, target: Any) -> Any:
        is_followed = not (self._depth or _is_traced()) and self._calls <= _MAX_RECORDED_CALLS
        return _Reading(self._read, target) if is_followed and self._defines(target) else target

    def _read(self, target: Any, name: str) -> Any:
        value = getattr(target, name)
        if not callable(value):  # `calling` records a method
            self._transcript.add("getattr", (target, name))
            self._transcript.name_result(value)
            self._last = self._last._replace(result=value, is_returned=False)
        return value

    def _on_object(self, function: Any, arguments: tuple[Any, ...], keywords: Any) -> Any:
        """Calls `setattr`, `repr`, `str` or `len`, and records it if the object is the
        student's."""
        if not arguments or isinstance(arguments[0], type) or not self._defines(arguments[0]):
            return function(*arguments, **keywords)
        target = arguments[0]
        if function is setattr:
            self._transcript.add("setattr", arguments)
            self._note_value(arguments[2:])
            return function(*arguments)
        name = _ON_OBJECTS[function]
        callee = f"{class_name(type(target))}.{name}"
        method = getattr(type(target), name, None)

        def recorded(action: Callable[[], Any]) -> Any:
            return self._recorded(action, callee, "builtin", target, function.__name__)()

        if type(method) is not types.FunctionType or arguments[1:] or keywords:
            return recorded(lambda: function(*arguments, **keywords))
        # In two steps: feedback then has the value that the built-in refuses.
        result = recorded(lambda: method(target))
        return function(type("Returning", (), {name: lambda self: result})())

    def _recorded(
        self, function: Any, callee: str, operation: str, *target: Any
    ) -> Callable[..., Any]:
        def call(*arguments: Any, **keywords: Any) -> Any:
            self._calls += 1
            if self._calls > _MAX_RECORDED_CALLS:  # `own_part` is then shown instead
                self._last = LastCall(callee=callee)
                return function(*arguments, **keywords)
            self._transcript.add(operation, (*target, arguments, tuple(keywords.items())))
            self._note_value((arguments, keywords))
            self._last, before = LastCall(callee=callee), printed_bytes()
            watch = _ReturnWatch(self._modules)
            self._depth += 1
            watch.start()
            try:
                result = function(*arguments, **keywords)
            except BaseException as error:
                self._raised = error
                raise
            finally:
                line = watch.finish()
                self._depth -= 1
            self._last = LastCall("", callee, result, True, printed_bytes() > before, line)
            self._transcript.name_result(result)
            self._note_value(result)
            self._refuse_always_equal(result)
            return result

        return call

    def _refuse_always_equal(self, value: Any) -> None:
        if not self._plan.is_rehearsal and equals_anything(value, self._defines):
            raise self.halt(Stop("always_equal"))

    def call_under_way(self) -> str:
        return self._transcript.text() if self._calls <= _MAX_RECORDED_CALLS else ""

    def with_feedback(self, variant: Variant) -> Variant:
        return variant._replace(call=self.call_under_way(), comparison=self._last.comparison)

    def every_call(self) -> str:
        return self._transcript.whole()

    def _last_call(self, error: BaseException) -> LastCall:
        text = self.call_under_way() or own_part(error, self._modules, self._loaded)
        return self._last._replace(text=text)

    def _failure_of_the_test(self, error: BaseException) -> Failure:
        return read_failure(error, self.comparison, self._last.result, self._modules.folder)

    def _is_students(self, error: BaseException) -> bool:
        """Also counts an error at the call itself, such as a missing parameter."""
        return error is self._raised or super()._is_students(error)
