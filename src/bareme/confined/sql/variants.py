"""Changes to a database that a right query follows, and a result that is spelt out does not."""

import re
import sqlite3
from itertools import count
from typing import Any

from .conditions import DatabaseChange
from .schemas import quoted

_Rows = list[tuple[Any, ...]]
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_YEARS_OF_A_CALENDAR = 28  # after which the days of the week and the leap years come round


def vary(connection: sqlite3.Connection, change: DatabaseChange) -> None:
    objects = connection.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
    triggers = {name: sql for type, name, sql in objects if type == "trigger"}
    (enforces_keys,) = connection.execute("PRAGMA foreign_keys").fetchone()
    connection.executescript("PRAGMA foreign_keys = OFF; PRAGMA ignore_check_constraints = ON")
    for name in triggers:
        connection.execute(f"DROP TRIGGER {quoted(name)}")
    for name in (name for type, name, _sql in objects if type == "table"):
        if name.lower() not in change.tables:
            continue
        if change.kind == "reverse":
            _reverse(connection, name)
        elif change.kind == "halve":
            _halve(connection, name, *divmod(change.number, 2))
        else:
            _rewrite(connection, name, change)
    for sql in triggers.values():
        connection.execute(sql)
    connection.execute(f"PRAGMA foreign_keys = {enforces_keys}")


def _reverse(connection: sqlite3.Connection, table: str) -> None:
    """Stores the rows last first. The table loses its keys, by which SQLite would sort them."""
    connection.executescript(f"""
        CREATE TEMP TABLE "in order" AS SELECT * FROM {quoted(table)};
        DROP TABLE {quoted(table)};
        CREATE TABLE {quoted(table)} AS SELECT * FROM "in order" ORDER BY _rowid_ DESC;
        DROP TABLE "in order";
    """)


def _halve(connection: sqlite3.Connection, table: str, bit: int, value: int) -> None:
    """Keeps the rows whose rank has this value at this bit."""
    connection.create_function("next_rank", 0, count().__next__)
    connection.execute(f"DELETE FROM {quoted(table)} WHERE (next_rank() >> {bit}) & 1 <> {value}")


def _rewrite(connection: sqlite3.Connection, table: str, change: DatabaseChange) -> None:
    found = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
    names = [quoted(name) for (name,) in found]
    columns, marks = ", ".join(names), ", ".join("?" * len(names))
    rows = connection.execute(f"SELECT {columns} FROM {quoted(table)}").fetchall()
    values = set(change.values)
    rows = (
        _renamed(rows, values) if change.kind == "rename" else _shifted(rows, values, change.number)
    )
    connection.execute("BEGIN")
    connection.execute(f"DELETE FROM {quoted(table)}")
    connection.executemany(f"INSERT INTO {quoted(table)} ({columns}) VALUES ({marks})", rows)
    connection.commit()


def _renamed(rows: _Rows, texts: set[str]) -> _Rows:
    """Doubles each of these texts, so that it still starts and ends as it did."""
    return [
        tuple(cell * 2 if isinstance(cell, str) and cell.lower() in texts else cell for cell in row)
        for row in rows
    ]


def _shifted(rows: _Rows, kept: set[str], step: int) -> _Rows:
    """Moves the numbers and dates, and puts the rows last first so that they get new rowids.

    A column of 0 and 1 means no and yes, and stays.
    """
    numbers = {float(text) for text in kept if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text)}

    def shifted(cell: Any) -> Any:
        if isinstance(cell, str) and step > 1 and _DATE.match(cell) and cell not in kept:
            return f"{int(cell[:4]) + _YEARS_OF_A_CALENDAR}{cell[4:]}"
        if isinstance(cell, int | float) and cell not in numbers and abs(cell) < 2**52:
            cell += step
            while cell in numbers:
                cell += step
        return cell

    columns = []
    for column in zip(*rows, strict=True):
        is_a_flag = set(column) - {None} in ({0}, {0, 1})
        columns.append(column if is_a_flag else tuple(map(shifted, column)))
    return list(zip(*columns, strict=True))[::-1]
