"""One program, run check after check. Its process is kept only while no check has marked it."""

from typing import Any, NamedTuple

from bareme.definition import Limits
from bareme.sandbox.clock import Budget, History
from bareme.sandbox.conversation import Conversation
from bareme.sandbox.launcher import Sandbox
from bareme.sandbox.process import Process
from bareme.sandbox.stop import Explanation, Stop, as_where

Place = tuple[str, int]


class Payload(NamedTuple):
    """`modules` are (file, text, salvage, compiled steps); `data` are (file, content);
    `trials` are the top-level statements that only try the code out."""

    modules: tuple[tuple[str, str, bool, bytes], ...]
    data: tuple[tuple[str, bytes], ...] = ()
    trials: frozenset[Place] = frozenset()


class Session:
    """`troubles` tells what went wrong with each top-level statement that was set aside."""

    def __init__(self, sandbox: Sandbox, payload: Payload, limits: Limits) -> None:
        self.sandbox, self.payload, self.limits = sandbox, payload, limits
        self.troubles: dict[Place, Stop | Explanation] = {}
        self.skipped: set[Place] = set()
        self.history = History()
        self.protections: list[str] = []
        self._process: Process | None = None
        self._conversation: Conversation | None = None

    def begin(self, budget: Budget, lent: tuple[Any, ...] = ()) -> Conversation:
        """A conversation with a process in which none of the program is loaded yet."""
        last = self._conversation
        is_reused = bool(last and not last.stop and not last.closed)
        if last and is_reused:
            last.close()
        else:
            self.discard()
            self._start()
        assert self._process
        conversation = self._conversation = Conversation(self._process, budget, self.history)
        conversation.begin(tuple(self.skipped), lent, is_reused)
        conversation.handlers["input"] = refuse_input
        return conversation

    def _start(self) -> None:
        process = self._process = self.sandbox.start()
        limits, memory = self.limits, self.limits.memory_mb << 20
        process.limit_memory(memory)
        patient = Budget(cpu=30, short=30, shortest=30, wait=30, memory=2 * memory)
        settings = (memory, limits.output_kb * 1000, limits.wait_seconds)
        if Conversation(process, patient, History()).request("setup", *self.payload[:2], *settings):
            process.protections.append("memory-limit")
        self.protections = ["process", "time-limit", *process.protections]

    def note_failure(self, file: str, line: int, explanation: Any) -> None:
        if (place := as_where((file, line))) and len(self.troubles) < 100:
            self.troubles.setdefault(place, Explanation.of(explanation))

    def must_restart(self, conversation: Conversation) -> bool:
        """Was it stopped by what the last check left, or by a top-level statement? Such a
        statement is skipped from now on."""
        stop = conversation.stop
        if stop and conversation.is_unconfirmed:
            return True
        if (
            not (stop and conversation.running and conversation.may_restart)
            or len(self.skipped) > 200
        ):
            return False
        place = next(reversed(conversation.running.items()))
        if place in self.skipped or stop.cause in ("fault", "unrecorded", "unlendable"):
            return False
        self.skipped.add(place)
        self.troubles[place] = stop
        if stop.cause in ("cpu", "sleep", "wait"):  # the next ones would most likely do the same
            self.skipped |= self.payload.trials
        return True

    def discard(self) -> None:
        if self._conversation:
            self._conversation.close()
        if self._process:
            self.sandbox.release()
        self._process = self._conversation = None


def refuse_input(how: str, size: int, where: Any) -> str:
    raise Stop("input", where=as_where(where))
