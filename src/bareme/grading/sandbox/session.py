"""The processes that a program gets, one after the other, and what they found at its top level."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Conversation
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.launcher import Sandbox
from bareme.grading.sandbox.pool import shared_sandbox
from bareme.grading.sandbox.workspace import Workspace
from bareme.model.definition import Limits
from bareme.protocol.messages import Lent, Setup, SourceLine, SourceModule
from bareme.protocol.stop import Explanation, Stop, as_line

_MAX_TROUBLES = 100
_MAX_SKIPPED = 50
_SETUP_SECONDS = 30

Troubles = dict[SourceLine, Stop | Explanation]
"""What went wrong with each top-level statement that was set aside."""


class Payload(NamedTuple):
    """The code and data that a process is given. Modules travel in a message, and files are put in
    its workspace."""

    modules: tuple[SourceModule, ...]
    files: Mapping[str, bytes]


class Session:
    """Starts a program's processes, each without the top-level statements that stopped the last."""

    def __init__(self, environment: Environment, limits: Limits) -> None:
        self.environment, self.limits = environment, limits
        self.troubles: Troubles = {}
        self.skipped: set[SourceLine] = set()
        self.protections: list[str] = []
        self._in_use: Sandbox | None = None
        self._resumed: Conversation | None = None

    @property
    def workspace(self) -> Workspace:
        return shared_sandbox(self.environment).workspace

    def get_ready(self) -> None:
        shared_sandbox(self.environment).get_ready()

    def is_disk_full(self) -> bool:
        return bool(self.protections) and self.workspace.is_disk_full()

    def begin(self, payload: Payload, budget: Budget, lent: Lent = ()) -> Conversation:
        """A conversation with a new process, in which none of the program is loaded yet."""
        sandbox = self._in_use = shared_sandbox(self.environment)
        process = sandbox.start(payload.files)
        limits, memory = self.limits, self.limits.memory_mb << 20
        process.limit_memory(memory)

        def is_overfull() -> bool:
            left = (limits.disk_mb << 20) - process.deleted_bytes()
            shared = self.environment.shared_folder
            return left < 0 or sandbox.workspace.holds_more_than(left, shared)

        largest = max(map(len, payload.files.values()), default=0)
        setup = Setup(
            modules=tuple(map(tuple, payload.modules)),
            skipped=tuple(self.skipped),
            lent=lent,
            memory_bytes=memory,
            file_bytes=largest + (limits.disk_mb << 20),
            output_bytes=limits.output_kb * 1000,
            sleep_seconds=limits.wait_seconds,
        )
        patient = Budget(_SETUP_SECONDS, _SETUP_SECONDS, 2 * memory)
        conversation = sandbox.converse(process, patient, is_overfull)
        if conversation.request("setup", *setup):
            process.protections.append("memory-limit")
        self.protections = ["process", "time-limit", *process.protections]
        conversation.restart_clock(budget)
        return conversation

    @property
    def can_resume(self) -> bool:
        return self._resumed is not None and not self._resumed.stop

    def resume(self, payload: Payload, budget: Budget) -> Conversation:
        """The same conversation as last time with a new budget, or a new one if that has ended."""
        if self._resumed is None or self._resumed.stop:
            self._resumed = self.begin(payload, budget)
        self._resumed.restart_clock(budget)
        return self._resumed

    def note_failure(self, file: str, number: int, explanation: Any) -> None:
        if (line := as_line((file, number))) and len(self.troubles) < _MAX_TROUBLES:
            self.troubles.setdefault(line, Explanation.of(explanation))

    def must_restart(self, conversation: Conversation) -> bool:
        """Was it stopped by a top-level statement? That statement is skipped from now on."""
        stop = conversation.stop
        if not (stop and conversation.running):
            return False
        line = next(reversed(conversation.running.items()))
        if line in self.skipped or len(self.skipped) > _MAX_SKIPPED:
            return False
        if stop.cause in ("fault", "unrecorded", "unlendable"):
            return False
        self.skipped.add(line)
        self.troubles[line] = stop
        return True

    def discard(self) -> None:
        """Kill the process, without waiting for its end."""
        if self._in_use:
            self._in_use.release()
        self._in_use = self._resumed = None

    def end(self) -> None:
        """Kill the process, and wait until it can no longer write anything."""
        if self._in_use:
            self._in_use.end_current()
        self._in_use = self._resumed = None
