"""The grader's end of the confined process that runs queries."""

from collections.abc import Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal, Protocol

import msgspec
from msgspec.structs import replace

from bareme.confined.sql.conditions import AS_USUAL, QueryConditions
from bareme.grading.engine.program import teachers_module
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Payload, Session
from bareme.model.exercise import Exercise
from bareme.model.queries import QueryResult
from bareme.protocol.messages import SourceModule
from bareme.protocol.stop import Stop
from bareme.protocol.values import freeze, thaw
from bareme.support.decoding import decode

_SECONDS_TO_LOAD = 20  # the process watches a query's own time; this limit is for all the rest


class RunQuery(Protocol):
    """Runs statements on one database, after the same earlier ones. A limit gives an error."""

    def __call__(
        self, statements: list[str], conditions: QueryConditions = AS_USUAL
    ) -> QueryResult: ...


@cache
def _modules() -> tuple[SourceModule, ...]:
    """`bareme.confined.sql`, read and not imported: a Python may come without SQLite."""
    sources = sorted(files("bareme.confined.sql").iterdir(), key=lambda file: file.name)
    return tuple(
        teachers_module(f"sql/{file.name}", file.read_bytes()).source
        for file in sources
        if file.name.endswith(".py")
    )


def as_sent(database: bytes) -> bytes:
    """A database as its process gets it. A script goes in UTF-8, however it was saved."""
    return database if database.startswith(b"SQLite format 3\0") else decode(database).encode()


class Databases:
    """Runs queries on an exercise's databases, each time on a fresh copy.

    `libraries` are the modules outside the standard library that the process needs."""

    def __init__(
        self,
        exercise: Exercise,
        owner: Literal["student", "teacher"],
        libraries: Sequence[str] = (),
    ) -> None:
        self._limits, folder = exercise.definition.limits, exercise.grader | exercise.support
        sent = {n: as_sent(folder[n]) for n in exercise.definition.database if n in folder}
        packages = tuple({name.partition(".")[0] for name in libraries})
        preload = ["sqlite3", "json", "hashlib", "random", *libraries]
        environment = Environment(owner, packages, is_native=exercise.is_native).importing(preload)
        self._payload = Payload(_modules(), sent)
        self.session = Session(environment, self._limits)

    def run(
        self,
        database: str,
        before: list[str],
        statements: list[str],
        seconds: float,
        most_rows: int,
        conditions: QueryConditions,
    ) -> QueryResult:
        """Run a query. If the process meets a limit, raise Stop: the next query gets a new one."""
        plain = (*conditions[:-1], tuple(conditions.variant))
        arguments = database, before, statements, seconds, most_rows, plain
        return msgspec.json.decode(self.call("running.run", arguments, seconds), type=QueryResult)

    def call(self, function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        """Call a function of `confined.sql`. The first argument is the name of a database."""
        budget = Budget.of(replace(self._limits, cpu_seconds=2 * seconds + _SECONDS_TO_LOAD))
        conversation = self.session.resume(self._payload, budget)
        call = freeze((None, arguments, {}))
        answer, _is_repeatable = conversation.request("evaluate", f"sql.{function}", call)
        result, raised, *_changes = thaw(answer)
        if raised and raised[0] is MemoryError:
            raise Stop("memory")
        if raised:
            raise Stop("fault", f"{arguments[0]}: {raised[1]}")
        return result

    def close(self) -> None:
        self.session.discard()
