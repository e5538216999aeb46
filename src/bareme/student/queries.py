"""Running SQL on a fresh copy of a database. This file travels to the confined process as a module.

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
from typing import Any

Row = tuple[Any, ...]
_Table = tuple[list[dict[str, Any]], Counter[Row]]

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
_AFFINITIES = {"INT": "INTEGER", "CHAR": "TEXT", "CLOB": "TEXT", "TEXT": "TEXT", "BLOB": "BLOB"}


def run(database: str, before: list[str], statements: list[str], seconds: float, most: int) -> str:
    """The JSON of a `model.queries.Result`. The statements `before` only set the scene."""
    with closing(fresh_copy(database)) as connection:
        return json.dumps(_Run(connection, seconds, most).result(before, statements))


def fresh_copy(database: str) -> sqlite3.Connection:
    connection = _connect()
    _original(database).backup(connection)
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
    def __init__(self, connection: sqlite3.Connection, seconds: float, most: int) -> None:
        self.connection, self.seconds, self.most = connection, seconds, most
        self.deadline = math.inf
        self.reads = self.writes = False
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LARGEST_VALUE)
        connection.set_progress_handler(lambda: time.process_time() > self.deadline, 10_000)

    def result(self, before: list[str], statements: list[str]) -> dict[str, Any]:
        if "error" in self._execute(before):
            self.connection.rollback()
        with closing(_connect()) as earlier:
            self.connection.commit()
            self.connection.backup(earlier)
            self.reads = self.writes = False
            started = time.process_time()
            result = self._execute(statements)
            result |= {"reads": self.reads, "writes": self.writes}
            if self.writes and "error" not in result:
                result |= self._changes_since(earlier)
            return result | {"seconds": time.process_time() - started}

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
            except (sqlite3.Error, sqlite3.Warning, ValueError) as error:
                result = self._failure(error) | {"failed": rank}
                break
        self.connection.set_authorizer(None)
        self.deadline = math.inf
        return result

    def _failure(self, error: Exception) -> dict[str, Any]:
        return {"error": str(error)[:500], "is_late": time.process_time() > self.deadline}

    def _authorise(self, action: int, name: str | None, *_details: str | None) -> int:
        self.reads |= action == sqlite3.SQLITE_READ
        self.writes |= action not in _ONLY_READING
        if action == sqlite3.SQLITE_ATTACH:  # the only way from SQL to a file
            return sqlite3.SQLITE_DENY
        if action == sqlite3.SQLITE_PRAGMA and str(name).lower() not in (
            "foreign_keys",
            "table_info",
        ):
            return sqlite3.SQLITE_IGNORE
        return sqlite3.SQLITE_OK

    def _changes_since(self, earlier: sqlite3.Connection) -> dict[str, Any]:
        started = time.process_time()
        old = _tables(earlier)
        now = time.process_time()
        self.deadline = now + self.seconds + 3 * (now - started)  # a view can be endless too
        try:
            new = _tables(self.connection)
        except sqlite3.Error as error:
            return self._failure(error)
        changes = {}
        for name in sorted(old.keys() | new.keys()):
            (was, had), (columns, has) = (t.get(name, ([], Counter())) for t in (old, new))
            if (was, had) != (columns, has):
                changes[name] = {
                    "names": [column["name"] for column in columns],
                    "columns": None if columns == was else columns,
                    "added": list((has - had).elements())[: self.most + 1],
                    "removed": list((had - has).elements()),
                }
        return {"changes": changes}


def _tables(connection: sqlite3.Connection) -> dict[str, _Table]:
    query = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB ?"
    tables = {}
    for (name,) in connection.execute(query, ["sqlite_*"]).fetchall():
        quoted = name.replace('"', '""')
        rows = Counter(map(plain, connection.execute(f'SELECT * FROM "{quoted}"')))
        tables[name.lower()] = _columns(connection, name), rows
    return tables


def _columns(connection: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    keys = 'SELECT lower("from"), lower("table") FROM pragma_foreign_key_list(?)'
    references = dict(connection.execute(keys, [table]))
    columns = 'SELECT lower(name), upper(type), pk, "notnull" FROM pragma_table_info(?)'
    return [
        {
            "name": name,
            "type": next((kind for word, kind in _AFFINITIES.items() if word in type), "REAL"),
            "is_key": bool(key),
            "is_required": bool(key or required),
            "references": references.get(name, ""),
        }
        for name, type, key, required in connection.execute(columns, [table]).fetchall()
    ]


def plain(row: Row) -> Row:
    return tuple(map(_value, row))


def _value(value: Any) -> Any:
    """Short, fit for JSON, and equal to another when a teacher would say so."""
    if isinstance(value, float):
        if value.is_integer():
            return int(value) if abs(value) < 2**63 else value
        return float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else str(value)
    if isinstance(value, bytes):
        value = f"x'{value.hex()}'"
    if isinstance(value, str) and len(value) > _LONGEST_TEXT:
        return f"{value[:_LONGEST_TEXT]}… {hashlib.sha256(value.encode()).hexdigest()[:16]}"
    return value
