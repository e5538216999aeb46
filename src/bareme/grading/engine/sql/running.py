"""The grader's end of the confined process that runs queries."""

from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple, Protocol

import msgspec
from msgspec.structs import replace

from bareme.grading.engine.program import teachers_module
from bareme.grading.sandbox.clock import Budget
from bareme.grading.sandbox.environment import Environment
from bareme.grading.sandbox.session import Payload, Session
from bareme.model.exercise import Exercise
from bareme.model.queries import QueryResult, Value
from bareme.protocol.messages import SourceModule
from bareme.protocol.stop import Stop
from bareme.protocol.values import freeze, thaw
from bareme.support.decoding import decode

MOST_ROWS = 100_000
_SECONDS_TO_LOAD = 20  # the process watches a query's own time; this limit is for all the rest

_MODULES = ("queries.py", "query_schemas.py", "query_variants.py")


class DatabaseChange(NamedTuple):
    """A change to some `tables`, as `confined.query_variants.vary` describes it."""

    kind: Literal["halve", "rename", "reverse", "shift"]
    tables: list[str]
    values: Sequence[str] = ()
    number: int = 0


class QueryConditions(NamedTuple):
    """How a query is run, as `confined.queries.Conditions` describes it."""

    is_backwards: bool = False
    enforces_keys: bool = False
    samples: Mapping[str, list[Value]] = {}
    variant: DatabaseChange | tuple[()] = ()


AS_USUAL = QueryConditions()


class RunQuery(Protocol):
    """Runs statements on one database, after the same earlier ones. A limit gives an error."""

    def __call__(
        self, statements: list[str], conditions: QueryConditions = AS_USUAL
    ) -> QueryResult: ...


@cache
def _module(file: str) -> SourceModule:
    """A module of `bareme.confined`, read and not imported: a Python may come without SQLite."""
    return teachers_module(file, files("bareme.confined").joinpath(file).read_bytes()).source


def as_sent(database: bytes) -> bytes:
    """A database as its process gets it. A script goes in UTF-8, however it was saved."""
    return database if database.startswith(b"SQLite format 3\0") else decode(database).encode()


class Databases:
    """Runs queries on an exercise's databases, each time on a fresh copy.

    `helpers` are other files of `bareme.confined` that the process needs, and `libraries` the
    modules outside the standard library that those import."""

    def __init__(
        self,
        exercise: Exercise,
        owner: Literal["student", "teacher"],
        helpers: Sequence[str] = (),
        libraries: Sequence[str] = (),
    ) -> None:
        self._limits, folder = exercise.definition.limits, exercise.grader | exercise.support
        sent = {n: as_sent(folder[n]) for n in exercise.definition.database if n in folder}
        packages = tuple({name.partition(".")[0] for name in libraries})
        preload = ["sqlite3", "json", "hashlib", "random", *libraries]
        environment = Environment(owner, packages, is_native=exercise.is_native).importing(preload)
        self._payload = Payload(tuple(map(_module, (*_MODULES, *helpers))), sent)
        self.session = Session(environment, self._limits)

    def run(
        self,
        database: str,
        before: Sequence[str],
        statements: Sequence[str],
        seconds: float,
        most_rows: int = MOST_ROWS,
        conditions: QueryConditions = AS_USUAL,
    ) -> QueryResult:
        """Run a query. If the process meets a limit, raise Stop: the next query gets a new one."""
        plain = (*conditions[:-1], tuple(conditions.variant))
        arguments = database, list(before), list(statements), seconds, most_rows, plain
        return msgspec.json.decode(self.call("queries.run", arguments, seconds), type=QueryResult)

    def call(self, function: str, arguments: tuple[Any, ...], seconds: float) -> Any:
        """Call a function in the process. The first argument is the name of a database."""
        budget = Budget.of(replace(self._limits, cpu_seconds=2 * seconds + _SECONDS_TO_LOAD))
        conversation = self.session.resume(self._payload, budget)
        call = freeze((None, arguments, {}))
        answer, _is_repeatable = conversation.request("evaluate", function, call)
        result, raised, *_changes = thaw(answer)
        if raised and raised[0] is MemoryError:
            raise Stop("memory")
        if raised:
            raise Stop("fault", f"{arguments[0]}: {raised[1]}")
        return result

    def close(self) -> None:
        self.session.discard()
