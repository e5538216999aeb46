"""The worker's end of the talk with one confined process. All that it receives is untrusted."""

from collections.abc import Callable
from typing import Any, ClassVar

import msgspec

from bareme.grading.sandbox.clock import Budget, Clock
from bareme.grading.sandbox.process import Process
from bareme.protocol.messages import Notice, Question, Request
from bareme.protocol.stop import Explanation, Stop, as_line
from bareme.protocol.values import Codec, loads

_OWN_CAUSES = ("memory", "output", "huge", "sleep", "set_aside", "input", "extra_input")
_decode_json = msgspec.json.Decoder().decode
_decode_values = Codec().decode_all


class Raised(Exception):
    """What was asked of the process ended in an exception."""

    def __init__(self, explanation: Explanation) -> None:
        super().__init__(f"{explanation.kind}: {explanation.text}")


class Conversation:
    """Sends requests to one process, and serves it until it replies.

    `handlers` answer its questions, and `listeners` take its notices. `running` has the top-level
    statement of each file that is being loaded. Once there is a `stop`, the process is of no more
    use.
    """

    waits_cut_short: ClassVar[int] = 0
    """How many processes of this worker met the limit on waiting, which depends on the load."""

    def __init__(self, process: Process, budget: Budget, is_overfull: Callable[[], bool]) -> None:
        self.process, self._is_overfull = process, is_overfull
        self.handlers: dict[Question, Callable[..., Any]] = {}
        self.listeners: dict[Notice, Callable[..., None]] = {}
        self.running: dict[str, int] = {}
        self.stop: Stop | None = None
        self.restart_clock(budget)

    def restart_clock(self, budget: Budget) -> None:
        self.clock = Clock(self.process, budget, self._is_overfull)

    def request(self, operation: Request, *arguments: Any) -> Any:
        """Give the process's reply. Raises Stop or Raised if there is none."""
        if self.stop:
            raise self.stop
        self.clock.start_call()
        try:
            self.process.send((operation, arguments))
            kind, values = self.receive()
            while kind not in ("return", "raise"):
                self.serve(kind, values)
                kind, values = self.receive()
        except Stop as stop:
            self.stop = stop
            if stop.cause == "wait":
                Conversation.waits_cut_short += 1
            raise
        if kind == "raise":
            raise Raised(values[0])
        return values[0]

    def receive(self) -> tuple[str, list[Any]]:
        message = self.clock.next_message()
        try:
            kind, trees = _parsed(message)
            if type(kind) is not str or type(trees) is not list:
                raise ValueError("not a message")
            values = _decode_values(trees)
            if kind in ("return", "raise"):
                (value,) = values
                return kind, [Explanation.of(value) if kind == "raise" else value]
        except (RecursionError, MemoryError):
            raise Stop("huge") from None
        except Exception:
            raise Stop("crash") from None
        return kind, values

    def serve(self, kind: Any, values: list[Any]) -> None:
        match kind, *values:
            case "stop", str(cause), line if cause in _OWN_CAUSES:
                raise Stop(cause, line=as_line(line))  # type: ignore[arg-type]
            case "at", str(file), int(line):
                self.running[file] = line
                self.clock.start_call()
            case "loaded", str(file):
                self.running.pop(file, None)
            case "failed", *_ if kind not in self.listeners:
                pass
            case _:
                self._pass_on(kind, values)

    def _pass_on(self, kind: Any, values: list[Any]) -> None:
        try:
            if kind in self.listeners:
                self.listeners[kind](*values)
            else:
                self.process.send(("return", (self.handlers[kind](*values),)))
        except (LookupError, TypeError, ValueError, ArithmeticError, Raised):
            raise Stop("crash") from None  # the message does not have the shape that it should


def _parsed(message: bytes) -> Any:
    try:
        return _decode_json(message)
    except msgspec.DecodeError:  # it is faster, but refuses NaN and lone surrogates
        return loads(message.decode("latin-1"))
