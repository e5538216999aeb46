"""The grader's end of the confined process that runs queries."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from bareme.engine.program import teachers_module
from bareme.model.exercise import Exercise
from bareme.model.queries import Result
from bareme.protocol.messages import SourceModule
from bareme.protocol.stop import Stop
from bareme.protocol.values import freeze, thaw
from bareme.sandbox.clock import Budget
from bareme.sandbox.conversation import Conversation
from bareme.sandbox.environment import Environment
from bareme.sandbox.session import Payload, Session
from bareme.support.text import decode

MOST_ROWS = 100_000
_SECONDS_TO_LOAD = 20  # the process watches a query's own time; this limit is for all the rest


@cache
def _module(file: str) -> SourceModule:
    """Read and not imported, since a Python may come without SQLite."""
    return teachers_module(file, files("bareme.student").joinpath(file).read_bytes()).source


def as_sent(database: bytes) -> bytes:
    """A script goes in UTF-8, however it was saved."""
    return database if database.startswith(b"SQLite format 3\0") else decode(database)[0].encode()


class Databases:
    """Runs queries on an exercise's databases, each time on a fresh copy.

    `helpers` are other files of `bareme.student` that the process needs."""

    def __init__(
        self, exercise: Exercise, owner: Literal["student", "teacher"], helpers: Sequence[str] = ()
    ) -> None:
        self._limits, folder = exercise.definition.limits, exercise.grader | exercise.support
        sent = {n: as_sent(folder[n]) for n in exercise.definition.database if n in folder}
        environment = Environment(owner).importing(["sqlite3", "json", "hashlib"])
        self._payload = Payload(tuple(map(_module, ("queries.py", *helpers))), sent)
        self.session = Session(environment, self._limits)
        self._conversation: Conversation | None = None

    def run(
        self,
        database: str,
        before: Sequence[str],
        statements: Sequence[str],
        seconds: float,
        most_rows: int = MOST_ROWS,
    ) -> Result:
        """Raises Stop if the process meets a limit; the next query then gets a new one."""
        arguments = database, list(before), list(statements), seconds, most_rows
        return msgspec.json.decode(self.call("queries.run", arguments, seconds), type=Result)

    def call(self, function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        """The first of the `arguments` is the name of a database."""
        budget = Budget.of(replace(self._limits, cpu_seconds=2 * seconds + _SECONDS_TO_LOAD))
        if self._conversation is None or self._conversation.stop:
            self._conversation = self.session.begin(self._payload, budget)
        self._conversation.restart_clock(budget)
        call = freeze((None, arguments, {}))
        answer, _is_repeatable = self._conversation.request("evaluate", function, call)
        result, raised, *_changes = thaw(answer)
        if raised and raised[0] is MemoryError:
            raise Stop("memory")
        if raised:
            raise Stop("fault", f"{arguments[0]}: {raised[1]}")
        return result

    def close(self) -> None:
        self.session.discard()
        self._conversation = None
