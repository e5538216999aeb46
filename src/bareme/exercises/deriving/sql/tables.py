"""A database as plain rows that can be edited, and the SQL that makes it again."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bareme.confined.sql.schemas import quoted

Value = int | float | str | bytes | None
Row = tuple[Value, ...]
Columns = tuple[int, ...]
"""Positions in a row."""

_ROWS_PER_INSERT = 500


def spelling(value: Value) -> str | None:
    """Gives one text for values that SQLite may take as equal: 1, 1.0 and '1', or 'a' and 'A'."""
    if isinstance(value, str):
        return value.lower()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return None if value is None else str(value)


@dataclass(eq=False)
class EditableTable:
    name: str
    columns: list[str]
    rows: dict[int, Row]  # by number, which is the rowid if there is one
    has_rowid: bool
    rowid_column: int | None  # its INTEGER PRIMARY KEY
    primary_key: Columns
    unique: list[Columns]  # the groups of columns that are declared so
    _indexes: dict[int, dict[str | None, dict[int, None]]] = field(default_factory=dict)

    def position(self, column: str) -> int | None:
        names = [name.lower() for name in self.columns]
        return names.index(column.lower()) if column.lower() in names else None

    def index(self, column: int) -> dict[str | None, dict[int, None]]:
        """Gives the rows' numbers by the `spelling` of a column, in dicts so that order repeats."""
        if column not in self._indexes:
            index = self._indexes[column] = {}
            for number, row in self.rows.items():
                index.setdefault(spelling(row[column]), {})[number] = None
        return self._indexes[column]

    def having(self, columns: Columns, values: Sequence[Value]) -> Iterator[int]:
        wanted = [(column, spelling(value)) for column, value in zip(columns, values, strict=True)]
        fewest, *others = sorted((self.index(c).get(text, {}) for c, text in wanted), key=len)
        return (number for number in fewest if all(number in other for other in others))

    def put(self, number: int, row: Row | None) -> None:
        old = self.rows.pop(number, None)
        for column, index in self._indexes.items():
            if old:
                del index[text := spelling(old[column])][number]
                if not index[text]:
                    del index[text]
            if row:
                index.setdefault(spelling(row[column]), {})[number] = None
        if row:
            self.rows[number] = row


class RowEdit(NamedTuple):
    """A change to one row. An added row has no `old` version, and a removed one no `new`."""

    table: EditableTable
    number: int
    old: Row | None
    new: Row | None


class TableLink(NamedTuple):
    """A foreign key, declared or not."""

    child: EditableTable
    columns: Columns
    parent: EditableTable
    key: Columns

    def parents_of(self, row: Row) -> Iterator[int]:
        values = cells(row, self.columns)
        return iter(()) if None in values else self.parent.having(self.key, values)

    def children_of(self, row: Row) -> Iterator[int]:
        values = cells(row, self.key)
        return iter(()) if None in values else self.child.having(self.columns, values)


class EditableDatabase(NamedTuple):
    tables: dict[str, EditableTable]
    schema: list[str]  # the statements that create all but the triggers
    triggers: dict[str, str]  # by name
    links: list[TableLink]  # the declared foreign keys
    counters: dict[str, int]  # of AUTOINCREMENT, by table


def cells(row: Row, columns: Columns) -> Row:
    return tuple(row[column] for column in columns)


def with_cells(row: Row, columns: Columns, values: Sequence[Value]) -> Row:
    changed = dict(zip(columns, values, strict=True))
    return tuple(changed.get(column, value) for column, value in enumerate(row))


def apply(edits: Sequence[RowEdit]) -> None:
    for edit in edits:
        edit.table.put(edit.number, edit.new)


def undoing(edits: Sequence[RowEdit]) -> list[RowEdit]:
    return [RowEdit(table, number, new, old) for table, number, old, new in reversed(edits)]


def script_of(database: EditableDatabase) -> str:
    """Writes the SQL of a database. Triggers come last, so that rows do not set them off."""
    statements = list(database.schema)
    for table in database.tables.values():
        rows = [table.rows[number] for number in sorted(table.rows)]
        lines = ["  (" + ", ".join(map(_literal, row)) + ")" for row in rows]
        head = (
            f"INSERT INTO {quoted(table.name)} ({', '.join(map(quoted, table.columns))}) VALUES\n"
        )
        for start in range(0, len(lines), _ROWS_PER_INSERT):
            statements.append(head + ",\n".join(lines[start : start + _ROWS_PER_INSERT]))
    for name, counter in database.counters.items():
        statements.append(
            f"UPDATE sqlite_sequence SET seq = max(seq, {counter}) WHERE name = {_literal(name)}"
        )
    statements += database.triggers.values()
    return "\n".join(map(_ended, statements))


def _ended(statement: str) -> str:
    may_end_in_a_comment = "--" in statement.rpartition("\n")[2]
    return statement + ("\n;\n" if may_end_in_a_comment else ";\n")


def _literal(value: Value) -> str:
    if isinstance(value, str):
        if "\0" in value or "\r" in value:  # a text file would not keep them
            return f"CAST({_literal(value.encode())} AS TEXT)"
        return "'" + value.replace("'", "''") + "'"
    if isinstance(value, bytes):
        return f"x'{value.hex()}'"
    if isinstance(value, float) and math.isinf(value):
        return "9e999" if value > 0 else "-9e999"
    return "NULL" if value is None else repr(value)
