"""Trying changes to a database against the reference's queries, to derive a hidden one.

The other end is `exercises.deriving.sql.trials`. Work is counted in SQLite's steps, which do not
depend on the machine's load.
"""

import hashlib
import sqlite3
import time
from collections import Counter
from contextlib import closing
from functools import cache
from typing import Any

from .running import REFUSALS, Row, fresh_copy, plain

Statement = tuple[str, Row]
"""Its text and its parameters."""

_STEPS_PER_TICK = 1000
_STEPS_PER_VALUE = 40  # what it costs to bring a value into Python
_PAGE = 500_000
_SAMPLE = 30
_TRANSACTIONS = (sqlite3.SQLITE_TRANSACTION, sqlite3.SQLITE_SAVEPOINT, sqlite3.SQLITE_PRAGMA)
_WRITING = {
    sqlite3.SQLITE_INSERT: "inserts",
    sqlite3.SQLITE_UPDATE: "updates",
    sqlite3.SQLITE_DELETE: "deletes",
}
_first_results: dict[str, tuple[set[Row], set[Row]]] = {}
_unread: dict[str, sqlite3.Cursor] = {}
_copy = cache(fresh_copy)


def page(database: str, query: str, parameters: Row) -> list[Row] | None:
    """The next rows of one of Bareme's own queries, until there are none. None if a row is too
    large to be sent."""
    if query not in _unread:
        _unread[query] = _copy(database).execute(query, parameters)
    rows, size = [], 0
    for row in _unread[query]:
        rows.append(row)
        size += sum(len(value) + 1 if isinstance(value, str | bytes) else 8 for value in row)
        if size > _PAGE:
            return rows if size < 2 * _PAGE else None
    if not rows:
        del _unread[query]
    return rows


def keep(database: str, edits: list[Statement]) -> None:
    """Applies the edits to this process's copy of the database, for good."""
    connection = _copy(database)
    connection.execute("BEGIN")
    for edit in edits:
        connection.execute(*edit)
    connection.commit()


def observe(
    database: str,
    edits: list[Statement],
    label: str,
    before: list[str],
    statements: list[str],
    is_reversed: bool,
    most_steps: int,
) -> dict[str, Any]:
    """Runs the statements on an edited database, and then undoes everything.

    Gives the fields of an `exercises.deriving.sql.trials.QueryOutcome`. Rows are new if the
    first result that had some under this `label` did not have them.
    """
    connection = _copy(database)
    watcher = _Watcher(most_steps)
    connection.execute(f"PRAGMA reverse_unordered_selects = {is_reversed}")
    connection.execute("BEGIN")
    try:
        for edit in edits:
            connection.execute(*edit)
        connection.set_progress_handler(watcher.tick, _STEPS_PER_TICK)
        connection.set_authorizer(watcher.authorise)
        watcher.rows_of(connection, before)
        watcher.uses.clear()
        changes = connection.total_changes
        seen = _summary(label, watcher.rows_of(connection, statements))
        seen |= {"changes": connection.total_changes - changes, "uses": list(watcher.uses)}
    except REFUSALS as error:
        seen = {"error": str(error)[:500], "is_slow": watcher.steps > most_steps}
    finally:
        connection.set_authorizer(None)
        connection.set_progress_handler(None, 0)
        connection.rollback()
    return seen | {"steps": watcher.steps, "seconds_so_far": time.process_time()}


class _Watcher:
    """Counts the steps of a trial, and notes the columns that it reads and writes."""

    def __init__(self, most_steps: int) -> None:
        self.steps, self._most_steps = 0, most_steps
        self.uses: dict[tuple[str, str, str], None] = {}

    def tick(self) -> bool:
        self.steps += _STEPS_PER_TICK
        return self.steps > self._most_steps

    def authorise(self, action: int, table: str | None, column: str | None, *_where: Any) -> int:
        if action == sqlite3.SQLITE_ATTACH:
            return sqlite3.SQLITE_DENY
        if action in _TRANSACTIONS:  # a COMMIT would keep what is only being tried
            return sqlite3.SQLITE_IGNORE
        if verb := "reads" if action == sqlite3.SQLITE_READ else _WRITING.get(action):
            self.uses[verb, table or "", column or ""] = None
        return sqlite3.SQLITE_OK

    def rows_of(self, connection: sqlite3.Connection, statements: list[str]) -> list[Row]:
        """Runs the statements, and gives the rows of the last one that has a result."""
        rows: list[Row] = []
        for statement in statements:
            with closing(connection.execute(statement)) as cursor:
                rows = [] if cursor.description else rows
                for row in cursor:
                    rows.append(plain(row))
                    self.steps += _STEPS_PER_VALUE * (1 + len(row))
                    if self.steps > self._most_steps:
                        raise sqlite3.OperationalError("interrupted")
        return rows


def _summary(label: str, rows: list[Row]) -> dict[str, Any]:
    counts = Counter(rows)
    texts = {tuple(value for value in row if isinstance(value, str)) for row in counts}
    if rows:
        _first_results.setdefault(label, (set(counts), texts))
    first_rows, first_texts = _first_results.get(label, (set(), set()))
    return {
        "digest": hashlib.sha256(repr(sorted(map(repr, rows))).encode()).hexdigest(),
        "count_of_rows": len(rows),
        "sample": [row[:_SAMPLE] for row in rows[:_SAMPLE]],
        "has_duplicates": len(counts) < len(rows),
        "has_null": any(None in row for row in counts),
        "has_new_row": not counts.keys() <= first_rows,
        "has_new_text": not texts <= first_texts,
    }
