"""The worker's end of the confined process in which changes to a database are tried."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from bareme.confined.sql.schemas import quoted
from bareme.exercises.deriving.sql.tables import (
    Columns,
    EditableDatabase,
    EditableTable,
    Row,
    RowEdit,
    TableLink,
)
from bareme.grading.engine.sql.running import Databases
from bareme.model.exercise import Exercise
from bareme.support.i18n import _

_MOST_VALUES = 1_000_000
_MOST_BYTES = 20_000_000
_MOST_COLUMNS = 500
_MOST_STEPS_OF_A_QUERY = 20_000_000
_STEPS_PER_REQUEST = 20_000
_STEPS_PER_EDIT = 2000
_MOST_STEPS = 500_000_000
_MOST_SECONDS = 60  # for the rare query that is slow in few steps


class Unsuitable(Exception):
    """No database can be derived. The message says why, as the end of a sentence."""


class QueryRun(NamedTuple):
    label: str
    before: list[str]  # statements that set the scene
    statements: list[str]
    is_reversed: bool = False  # whether tables are read backwards


class QueryOutcome(NamedTuple):
    """What a run gave. `digest` ignores the order of the rows. `changes` is a number of rows.
    Each of `uses` is a verb (reads, inserts, updates or deletes), a table and maybe a column."""

    error: str = ""
    is_slow: bool = False
    digest: str = ""
    count_of_rows: int = 0
    sample: Sequence[Row] = ()
    has_duplicates: bool = False
    has_null: bool = False
    has_new_row: bool = False
    has_new_text: bool = False
    changes: int = 0
    uses: Sequence[tuple[str, str, str]] = ()


class DatabaseTrials(Databases):
    """Runs queries on one copy of the exercise's first database, and counts the work in `steps`."""

    def __init__(self, exercise: Exercise) -> None:
        super().__init__(exercise, "teacher")
        self._name = exercise.definition.database[0]
        self._triggers: dict[str, str] = {}
        self.steps = 0

    def observe(self, run: QueryRun, edits: Sequence[RowEdit] = ()) -> QueryOutcome:
        seen = self._call("observe", self._statements(edits), *run, _MOST_STEPS_OF_A_QUERY)
        self.steps += seen.pop("steps") + _STEPS_PER_REQUEST + _STEPS_PER_EDIT * len(edits)
        if seen.pop("seconds_so_far") > _MOST_SECONDS or self.steps > _MOST_STEPS:
            raise Unsuitable(_("the reference's queries take too long"))
        return QueryOutcome(**seen)

    def keep(self, edits: Sequence[RowEdit]) -> None:
        self._call("keep", self._statements(edits))

    def read(self) -> EditableDatabase:
        objects = self._rows(
            "SELECT type, name, sql, rootpage FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid"
        )
        own = [entry for entry in objects if not entry[1].startswith("sqlite_")]
        pages = {name: page for kind, name, _sql, page in own if kind == "table"}
        if virtual := [name for name, page in pages.items() if not page]:
            raise Unsuitable(_("{table} is a virtual table").format(table=virtual[0]))
        self._refuse_if_huge(list(pages))
        tables = {name.lower(): self._table(name) for name in pages}
        self._triggers = {name: sql for kind, name, sql, _page in own if kind == "trigger"}
        has_counters = any(entry[1] == "sqlite_sequence" for entry in objects)
        counters = "SELECT name, CAST(seq AS INTEGER) FROM sqlite_sequence"
        return EditableDatabase(
            tables,
            [sql for kind, _name, sql, _page in own if kind != "trigger"],
            self._triggers,
            [link for table in tables.values() for link in self._links(table, tables)],
            dict(self._rows(counters)) if has_counters else {},
        )

    def _refuse_if_huge(self, tables: list[str]) -> None:
        pages = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        if self._rows(pages)[0][0] > _MOST_BYTES:
            message = _("the database takes more than {count} MB")
            raise Unsuitable(message.format(count=_MOST_BYTES // 1_000_000))
        columns = values = 0
        for name in tables:
            width = self._rows("SELECT count(*) FROM pragma_table_info(?)", name)[0][0]
            columns += width
            values += width * self._rows(f"SELECT count(*) FROM {quoted(name)}")[0][0]
            if columns > _MOST_COLUMNS:
                message = _("the database has more than {count} columns")
                raise Unsuitable(message.format(count=_MOST_COLUMNS))
            if values > _MOST_VALUES:
                message = _("the database holds more than {count} values")
                raise Unsuitable(message.format(count=_MOST_VALUES))

    def _table(self, name: str) -> EditableTable:
        described = self._rows("SELECT name, pk FROM pragma_table_info(?)", name)
        columns = [column for column, _rank in described]
        ranks = sorted((rank, place) for place, (_name, rank) in enumerate(described) if rank)
        key = tuple(place for _rank, place in ranks)
        indexes = self._rows('SELECT name, origin FROM pragma_index_list(?) WHERE "unique"', name)
        unique: list[Columns] = []
        has_rowid = True
        for index, origin in indexes:
            parts = self._rows("SELECT name, cid, key FROM pragma_index_xinfo(?)", index)
            if origin == "pk":
                has_rowid = any(place == -1 for _name, place, _is_key in parts)
            names = [column for column, _place, is_key in parts if is_key]
            if set(names) <= set(columns):
                unique.append(tuple(map(columns.index, names)))
        is_rowid = bool(key) and all(origin != "pk" for _index, origin in indexes)
        number = "_rowid_" if has_rowid else "row_number() OVER ()"
        found = self._rows(
            f"SELECT {number}, {', '.join(map(quoted, columns))} FROM {quoted(name)}"
        )
        rows = {row[0]: row[1:] for row in found}
        return EditableTable(
            name, columns, rows, has_rowid, key[0] if is_rowid else None, key, unique
        )

    def _links(self, child: EditableTable, tables: dict[str, EditableTable]) -> list[TableLink]:
        """Reads a table's foreign keys, but for those that name a missing table or column."""
        query = 'SELECT id, "table", "from", "to" FROM pragma_foreign_key_list(?) ORDER BY id, seq'
        links = []
        for _id, group in groupby(self._rows(query, child.name), key=lambda part: part[0]):
            _ids, names, sources, targets = zip(*group, strict=True)
            if parent := tables.get(names[0].lower()):
                columns = _positions(child, sources)
                key = parent.primary_key if None in targets else _positions(parent, targets)
                if len(key) == len(columns) == len(sources):
                    links.append(TableLink(child, columns, parent, key))
        return links

    def _statements(self, edits: Sequence[RowEdit]) -> list[tuple[str, Row]]:
        """Writes edits as SQL. All the old rows go first, so that two may swap a unique value."""
        if not edits:
            return []
        return [
            *((f"DROP TRIGGER {quoted(name)}", ()) for name in self._triggers),
            *(_deletion(edit.table, edit.number, edit.old) for edit in edits if edit.old),
            *(_insertion(edit.table, edit.number, edit.new) for edit in edits if edit.new),
            *((sql, ()) for sql in self._triggers.values()),
        ]

    def _rows(self, query: str, *parameters: str) -> list[Any]:
        rows = []
        while page := self._call("page", query, parameters):
            rows += page
        if page is None:
            raise Unsuitable(_("one of the database's rows is too large"))
        return rows

    def _call(self, function: str, *arguments: object) -> Any:
        return self.call(f"trials.{function}", (self._name, *arguments), 0)


def _positions(table: EditableTable, names: Sequence[str]) -> Columns:
    return tuple(place for place in map(table.position, names) if place is not None)


def _deletion(table: EditableTable, number: int, row: Row) -> tuple[str, Row]:
    if table.has_rowid:
        return f"DELETE FROM {quoted(table.name)} WHERE _rowid_ = ?", (number,)
    condition = " AND ".join(f"{quoted(column)} IS ?" for column in table.columns)
    return f"DELETE FROM {quoted(table.name)} WHERE {condition}", row


def _insertion(table: EditableTable, number: int, row: Row) -> tuple[str, Row]:
    columns = list(map(quoted, table.columns))
    if table.has_rowid and table.rowid_column is None:
        columns, row = ["_rowid_", *columns], (number, *row)
    names, marks = ", ".join(columns), ", ".join("?" * len(row))
    return f"INSERT OR ABORT INTO {quoted(table.name)} ({names}) VALUES ({marks})", row
