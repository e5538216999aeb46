"""Answers from the teacher's code, which runs in a sandbox of its own or was recorded for a kit.

Students choose some of the arguments, so that code never runs in the worker either.
"""

from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.conversation import Raised
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Payload, Session
from bareme.model.definition import Limits
from bareme.protocol.borrowing import key_of
from bareme.protocol.messages import Request
from bareme.protocol.stop import Stop
from bareme.protocol.values import thaw
from bareme.support import shortcuts
from bareme.support.i18n import _

_MEMORY = 20_000_000
"""Characters of answers to remember."""


class NoAnswer(Exception):
    """The teacher's code ran out of time or memory, or made something that is not plain data."""


class Oracle:
    """Asks the reference, and remembers its answers. A kit only has `recorded` ones, by the hash of
    the call."""

    def __init__(
        self,
        environment: Environment,
        payload: Payload,
        limits: Limits,
        recorded: dict[str, str] | None = None,
    ) -> None:
        self.on_answer: Callable[[str, str, str, str], None] | None = None
        self._is_recorded, self._payload = recorded is not None, payload
        self._settled, self._recent = dict(recorded or {}), dict[str, str]()
        self._size = 0
        self._session = Session(environment._replace(owner="teacher"), limits)
        self._budget = Budget.of(replace(limits, cpu_seconds=10 * limits.cpu_seconds))

    def get_ready(self) -> None:
        """Have its Python start now, on another core, rather than at the first question."""
        if self._payload.modules and not self._is_recorded:
            self._session.get_ready()

    def settle(self) -> None:
        """Keep the answers so far for good."""
        self._settled |= self._recent
        self.forget()

    def forget(self) -> None:
        """End its process, and with it whatever the reference remembers of a student's calls."""
        self._session.discard()
        self._recent, self._size = {}, 0

    @property
    def is_running(self) -> bool:
        return self._session.can_resume

    def usual_answers(self) -> dict[str, str]:
        """The answers to give a process at its start, which is quicker than to ask for each."""
        is_small = sum(map(len, self._settled.values())) < _MEMORY // 20
        return self._settled if is_small and shortcuts.allowed("remember_the_reference") else {}

    def describe(self, path: str) -> tuple[str, Any]:
        kind, detail = thaw(self.ask(path, ""))
        return kind, detail

    def ask(self, path: str, call: str) -> str:
        """The answer to a call; with no call, the description of what `path` names."""
        key = key_of(path, call)
        remembers = self._is_recorded or shortcuts.allowed("remember_the_reference")
        answer = self._settled.get(key, self._recent.get(key)) if remembers else None
        if answer is None:
            if call:
                answer, repeatable = self.request("evaluate", path, call)
            else:
                answer, repeatable = self.request("describe", path), True
            if not repeatable:
                return str(answer)
            self._size += len(answer) + 200
            if self._size > _MEMORY:
                self._recent, self._size = {}, 0
            self._recent[key] = answer
        if self.on_answer:
            self.on_answer(key, path, call, answer)
        return answer

    def request(self, operation: Request, *arguments: Any, budget: Budget | None = None) -> Any:
        """Ask the teacher's process, with no memory of earlier answers."""
        if self._is_recorded:
            raise Stop("unrecorded")
        if not self._payload.modules:
            raise Stop("fault", _("This needs a solution in reference/, and there is none."))
        while True:
            conversation = self._session.resume(self._payload, budget or self._budget)
            try:
                return conversation.request(operation, *arguments)
            except Stop as stop:
                if not self._session.must_restart(conversation):
                    raise NoAnswer(f"{arguments[0]}: {stop.cause}") from None
            except Raised as error:
                raise NoAnswer(f"{arguments[0]}: {error}") from None
