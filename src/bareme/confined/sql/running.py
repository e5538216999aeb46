"""Running SQL on a fresh copy of a database.

It is given queries and a database, and never the result to expect.
"""

import hashlib
import json
import math
import sqlite3
import time
from collections import Counter
from contextlib import closing
from functools import cache
from itertools import count
from typing import Any

from .conditions import DatabaseChange, QueryConditions
from .schemas import Schema, constraints_of, quoted, schemas_of
from .variants import vary

Row = tuple[Any, ...]

REFUSALS = (sqlite3.Error, sqlite3.Warning, ValueError)
_LONGEST_TEXT = 200
_LARGEST_VALUE = 10_000_000
_DIGITS = 10  # a sum of floats depends on the order of the rows
_ONLY_READING = {
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
    sqlite3.SQLITE_TRANSACTION,
    sqlite3.SQLITE_PRAGMA,
}


def run(
    database: str,
    before: list[str],
    statements: list[str],
    seconds: float,
    most: int,
    conditions: tuple[Any, ...],
) -> str:
    """Runs the statements, and gives the JSON of a `model.queries.QueryResult`.

    The statements `before` only set the scene.
    """
    with closing(fresh_copy(database)) as connection:
        runner = _Run(connection, seconds, most, QueryConditions(*conditions))
        return json.dumps(runner.result(before, statements))


def fresh_copy(database: str) -> sqlite3.Connection:
    connection = _connect()
    _original(database).backup(connection)
    connection.execute("PRAGMA temp_store = MEMORY")
    return connection


def _connect() -> sqlite3.Connection:
    connection = sqlite3.connect(":memory:", isolation_level=None, cached_statements=0)
    connection.text_factory = lambda data: data.decode(errors="replace")
    return connection


@cache
def _original(database: str) -> sqlite3.Connection:
    with open(database, "rb") as file:
        data = file.read()
    connection = _connect()
    if data.startswith(b"SQLite format 3\0"):
        connection.deserialize(data[:18] + b"\1\1" + data[20:])  # memory has no write-ahead log
    else:
        connection.executescript(data.decode())
        connection.commit()
    return connection


class _Run:
    def __init__(
        self, connection: sqlite3.Connection, seconds: float, most: int, conditions: QueryConditions
    ) -> None:
        self.connection, self.seconds, self.most = connection, seconds, most
        self.conditions = conditions
        self.deadline = math.inf
        self.tables_read: set[str] = set()
        self.writes = False
        self.allowed_pragmas = {"foreign_keys", "defer_foreign_keys", "table_info"}
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LARGEST_VALUE)
        connection.set_progress_handler(self._is_late, 10_000)

    def result(self, before: list[str], statements: list[str]) -> dict[str, Any]:
        if "error" in self._execute(before):
            self.connection.rollback()
        self.connection.commit()
        try:
            self._meet_conditions()
        except sqlite3.Error as error:
            return self._failure(error)
        with closing(_connect()) as earlier:
            self.connection.backup(earlier)
            self.tables_read, self.writes = set(), False
            started = time.process_time()
            result = self._execute(statements)
            if self.writes and "error" not in result:
                result |= self._changes_since(earlier)
            return result | {
                "reads": bool(self.tables_read),
                "tables": sorted(n for n in self.tables_read if not n.startswith("sqlite_")),
                "writes": self.writes,
                "seconds": time.process_time() - started,
            }

    def _meet_conditions(self) -> None:
        if self.conditions.variant:
            vary(self.connection, DatabaseChange(*self.conditions.variant))
        if self.conditions.is_backwards:
            self.connection.execute("PRAGMA reverse_unordered_selects = ON")
            self.connection.create_function("rank_of_arrival", 0, count().__next__)
        if self.conditions.enforces_keys:
            self.connection.execute("PRAGMA foreign_keys = ON")
            self.allowed_pragmas.remove("foreign_keys")

    def _execute(self, statements: list[str]) -> dict[str, Any]:
        result: dict[str, Any] = {}
        self.deadline = time.process_time() + self.seconds
        self.connection.set_authorizer(self._authorise)
        for rank, statement in enumerate(statements):
            try:
                with closing(self.connection.execute(statement)) as cursor:
                    if cursor.description:
                        rows = [plain(row) for row in cursor.fetchmany(self.most + 1)]
                        result = {"width": len(cursor.description), "rows": rows}
            except REFUSALS as error:
                result = self._failure(error) | {"failed": rank}
                break
        self.connection.set_authorizer(None)
        self.deadline = math.inf
        return result

    def _is_late(self) -> bool:
        return time.process_time() > self.deadline

    def _failure(self, error: Exception) -> dict[str, Any]:
        return {"error": str(error)[:500], "is_late": self._is_late()}

    def _authorise(self, action: int, name: str | None, *_details: str | None) -> int:
        if action in (sqlite3.SQLITE_READ, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE):
            self.tables_read.add(str(name).lower())
        self.writes |= action not in _ONLY_READING
        if action == sqlite3.SQLITE_ATTACH:  # the only way from SQL to a file
            return sqlite3.SQLITE_DENY
        if action == sqlite3.SQLITE_PRAGMA and str(name).lower() not in self.allowed_pragmas:
            return sqlite3.SQLITE_IGNORE
        return sqlite3.SQLITE_OK

    def _changes_since(self, earlier: sqlite3.Connection) -> dict[str, Any]:
        started = time.process_time()
        old = schemas_of(earlier)
        old_rows = {name: _rows(earlier, schema, schema.names) for name, schema in old.items()}
        now = time.process_time()
        self.deadline = now + self.seconds + 3 * (now - started)  # a view can be endless too
        try:
            new = schemas_of(self.connection)
            changes = {
                name: self._change(
                    name, old.get(name), old_rows.get(name, Counter()), new.get(name)
                )
                for name in sorted(old.keys() | new.keys())
            }
        except sqlite3.Error as error:
            return self._failure(error)
        return {"changes": {name: change for name, change in changes.items() if change}}

    def _change(
        self, table: str, old: Schema | None, had: Counter[Row], new: Schema | None
    ) -> dict[str, Any]:
        if new is None:
            return {"columns": [], "removed": list(had.elements())}
        # A table that is made again with its columns in another order still has the same rows.
        names = old.names if old and set(old.names) == set(new.names) else new.names
        if new.is_view and new != old:  # what it reads is only known once it is used
            self.connection.set_authorizer(self._authorise)
        has = _rows(self.connection, new, names)
        self.connection.set_authorizer(None)
        if (old, had) == (new, has):
            return {}
        change = {
            "names": names,
            "is_view": new.is_view,
            "added": list((has - had).elements())[: self.most + 1],
            "removed": list((had - has).elements()),
        }
        if new != old:
            samples = self.conditions.samples.get(table)
            constraints = constraints_of(new, samples, self._is_late)
            return change | {"columns": list(new.columns.values()), "constraints": constraints}
        return change


def _rows(connection: sqlite3.Connection, schema: Schema, names: list[str]) -> Counter[Row]:
    """A table's rows, with their columns in the order of the `names`."""
    rows = map(plain, connection.execute(f"SELECT * FROM {quoted(schema.table)}"))
    if names == schema.names:
        return Counter(rows)
    order = list(map(schema.names.index, names))
    return Counter(tuple(row[n] for n in order) for row in rows)


def plain(row: Row) -> Row:
    return tuple(map(_value, row))


def _value(value: Any) -> Any:
    """A cell made short and fit for JSON. Two are equal when a teacher would say so."""
    if isinstance(value, float):
        if value.is_integer():
            return int(value) if abs(value) < 2**63 else value
        return float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else str(value)
    if isinstance(value, bytes):
        value = f"x'{value.hex()}'"
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value[:_LONGEST_TEXT]}… {hashlib.sha256(value.encode()).hexdigest()[:16]}"
    return value
