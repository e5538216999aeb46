"""Answers from the teacher's code, which runs in a sandbox of its own or was recorded for a kit.

Students choose some of the arguments, so that code never runs in the grader's process either.
"""

import hashlib
from collections.abc import Callable
from typing import Any

from msgspec.structs import replace

from bareme.definition import Limits
from bareme.i18n import _
from bareme.runtime.values import thaw
from bareme.sandbox.clock import Budget
from bareme.sandbox.conversation import Conversation
from bareme.sandbox.launcher import shared_sandbox
from bareme.sandbox.session import Payload, Session
from bareme.sandbox.stop import Stop

_MEMORY = 20_000_000
"""Characters of answers to remember."""


class NoAnswer(Exception):
    """The teacher's code ran out of time or memory, or made something that is not plain data."""


class Oracle:
    _speaking: "Oracle | None" = None  # they take turns in one sandbox

    def __init__(
        self, payload: Payload | None, limits: Limits, recorded: dict[str, str] | None = None
    ) -> None:
        self.answers = dict(recorded or {})
        self.on_answer: Callable[[str, str, str, str], None] | None = None
        self._is_recording = recorded is not None
        self._size = 0
        self._session = None
        if payload and payload.modules:
            self._session = Session(shared_sandbox("teacher"), payload, limits)
        self._conversation: Conversation | None = None
        self._budget = Budget.of(replace(limits, cpu_seconds=10 * limits.cpu_seconds))

    def get_ready(self) -> None:
        """Have its Python start now, on another core, rather than at the first question."""
        if self._session and not self._is_recording:
            self._session.sandbox.get_ready()

    def describe(self, path: str) -> tuple[str, Any]:
        kind, detail = thaw(self.ask(path, ""))
        return kind, detail

    def ask(self, path: str, call: str) -> str:
        """The answer to a call; with no call, the description of what `path` names."""
        key = hashlib.blake2b(f"{path} {call}".encode(), digest_size=10).hexdigest()
        answer = self.answers.get(key)
        if answer is None:
            if call:
                answer, repeatable = self.request("evaluate", path, call)
            else:
                answer, repeatable = self.request("describe", path), True
            if not repeatable:
                return str(answer)
            self._size += len(answer) + 200
            if self._size > _MEMORY:
                self.answers, self._size = {}, 0
            self.answers[key] = answer
        if self.on_answer:
            self.on_answer(key, path, call, answer)
        return answer

    def request(self, operation: str, *arguments: Any, budget: Budget | None = None) -> Any:
        """Ask the teacher's process, with no memory of earlier answers."""
        if self._is_recording:
            raise Stop("unrecorded")
        if self._session is None:
            raise Stop("fault", _("This needs a solution in reference/, and there is none."))
        other = Oracle._speaking
        if other is not self and other and other._session:
            other._session.discard()
            other._conversation = None
        Oracle._speaking = self
        while True:
            if self._conversation is None or self._conversation.stop:
                self._conversation = self._session.begin(self._budget)
            self._conversation.next_check(budget or self._budget)
            try:
                return self._conversation.request(operation, *arguments)
            except Stop as stop:
                if not self._session.must_restart(self._conversation):
                    raise NoAnswer(f"{arguments[0]}: {stop.cause}") from None
            except Exception as error:
                raise NoAnswer(f"{arguments[0]}: {error}") from None
