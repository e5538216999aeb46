"""Small random changes to a database, aimed at the result of one query."""

from collections.abc import Callable, Iterable
from itertools import islice
from random import Random
from typing import TypeVar

from bareme.exercises.deriving.sql.landmarks import Landmarks
from bareme.exercises.deriving.sql.queries import ReferenceQuery
from bareme.exercises.deriving.sql.regularities import Regularities
from bareme.exercises.deriving.sql.tables import (
    Columns,
    EditableTable,
    Row,
    RowEdit,
    Value,
    cells,
    spelling,
    with_cells,
)
from bareme.exercises.deriving.sql.values import resembling

T = TypeVar("T")

_MOST_DEPTH = 4
_ATTEMPTS = 12
_VARIETY_OF_A_NAME = 0.9  # above it, a repeated value would be a surprise


class _Impossible(Exception):
    """This move leads nowhere, and another will be drawn."""


class Mover:
    """Draws moves, and applies them to the tables. Whoever refuses a move must undo it."""

    def __init__(
        self,
        regularities: Regularities,
        landmarks: Landmarks,
        target: ReferenceQuery,
        chance: Random,
    ) -> None:
        self._regularities, self._profiles = regularities, regularities.profiles
        self._landmarks, self._target, self._chance = landmarks, target, chance
        self._read = landmarks.columns_used(target, "reads")
        self._promising = landmarks.promising_rows(target)
        self._numbers = {table: list(table.rows) for table in self._profiles}
        self._edits: dict[tuple[EditableTable, int], RowEdit] = {}
        self._is_bold, self._most_edits = False, 0

    @property
    def edits_made(self) -> int:
        """The work that the last move took, even if it came to nothing."""
        return len(self._edits)

    def move(self, is_bold: bool, most_edits: int) -> list[RowEdit]:
        """Makes a random move and gives its edits, or none if it would break a regularity. Only a
        bold move changes a row's name or key, or copies a row that has a NULL."""
        self._edits, self._is_bold, self._most_edits = {}, is_bold, most_edits
        kinds: list[Callable[[EditableTable, int], None]] = [self._add, self._add, self._remove]
        kinds += [self._copy, self._copy, self._swap, self._swap, self._nudge]
        kinds += [self._exchange, self._merge]
        if is_bold:
            kinds += [self._rename] * 4
        try:
            table = self._choice(self._read)
            self._chance.choice(kinds)(table, self._likely_row(table))
            edits = [edit for edit in self._edits.values() if edit.old != edit.new]
            if self._regularities.hold_after(edits):
                return edits
        except _Impossible:
            pass
        for edit in self._edits.values():
            edit.table.put(edit.number, edit.old)
        return []

    def _add(self, table: EditableTable, number: int) -> None:
        self._add_like(table, table.rows[number], (), 0)

    def _remove(self, table: EditableTable, number: int) -> None:
        """Removes a row, with the rows that refer to it."""
        doomed = [(table, number)]
        for table, number in doomed:
            if row := table.rows.get(number):
                self._put(table, number, None)
                for link in (link for link in self._regularities.links if link.parent is table):
                    doomed += [(link.child, child) for child in link.children_of(row)]

    def _copy(self, table: EditableTable, number: int) -> None:
        columns = self._columns(table)
        source, target = self._chance.sample([number, self._any_row(table)], 2)
        self._set(table, target, columns, cells(table.rows[source], columns))

    def _swap(self, table: EditableTable, number: int) -> None:
        columns, other = self._columns(table), self._any_row(table)
        own, others = (cells(table.rows[n], columns) for n in (number, other))
        self._set(table, number, columns, others)
        self._set(table, other, columns, own)

    def _nudge(self, table: EditableTable, number: int) -> None:
        """Changes a number or a date to one that the column does not have."""
        profile = self._profiles[table]
        column = self._choice(c for c in self._columns(table) if c not in profile.foreign)
        if column in profile.texts:
            raise _Impossible
        value = self._fresh(table, column, table.rows[number][column])
        self._set(table, number, (column,), [value])

    def _merge(self, table: EditableTable, number: int) -> None:
        """Replaces a value with another everywhere, which changes a DISTINCT or a MAX."""
        columns = self._columns(table)
        own, others = (cells(table.rows[n], columns) for n in (number, self._any_row(table)))
        for each in self._group(table, columns, own):
            self._set(table, each, columns, others)

    def _exchange(self, table: EditableTable, number: int) -> None:
        """Swaps two values everywhere, which changes the largest group."""
        columns = self._columns(table)
        own, others = (cells(table.rows[n], columns) for n in (number, self._any_row(table)))
        groups = self._group(table, columns, own), self._group(table, columns, others)
        for group, values in zip(groups, (others, own), strict=True):
            for each in group:
                self._set(table, each, columns, values)

    def _group(self, table: EditableTable, columns: Columns, values: Row) -> list[int]:
        numbers = list(islice(table.having(columns, values), self._most_edits + 1))
        if len(numbers) > self._most_edits:
            raise _Impossible
        return numbers

    def _rename(self, table: EditableTable, number: int) -> None:
        """Gives a row a new name or key, which the rows that refer to it follow."""
        profile, old = self._profiles[table], table.rows[number]
        column = self._choice(c for c in self._read[table] if c in profile.names | profile.keys)
        new = with_cells(old, (column,), [self._fresh(table, column, old[column])])
        if column == table.rowid_column:
            if not self._landmarks.allow(RowEdit(table, number, old, new), self._target):
                raise _Impossible
            self._write(table, number, None)
            self._write(table, self._number_for(table, new), new)
        else:
            self._put(table, number, new)
        for link in self._regularities.links:
            if link.parent is table and column in link.key:
                for child in list(link.children_of(old)):
                    row = with_cells(link.child.rows[child], link.columns, cells(new, link.key))
                    self._put(link.child, child, row)

    def _add_like(self, table: EditableTable, model: Row, fixed: Columns, depth: int) -> None:
        """Adds a row made of the model's values and other rows', with children if it needs some."""
        profile, row = self._profiles[table], model
        if depth > _MOST_DEPTH:
            raise _Impossible
        self._refuse_nulls(model)
        for column in sorted((profile.keys | profile.names).difference(fixed)):
            row = self._redrawn(table, row, column)
        for _attempt in range(_ATTEMPTS):
            if repeated := profile.repeated_in(row):
                row = self._redrawn(table, row, self._choice(c for c in repeated if c not in fixed))
        self._put(table, self._number_for(table, row), row)
        for link in self._regularities.links:
            is_needed = link in self._regularities.always_used
            if link.parent is table and (is_needed or (link.child in self._read and not depth)):
                children = list(islice(link.children_of(model), 50))
                if is_needed and not children:
                    children = [self._any_row(link.child)]
                if children and link.child is not table:
                    child = link.child.rows[self._chance.choice(children)]
                    child = with_cells(child, link.columns, cells(row, link.key))
                    self._add_like(link.child, child, link.columns, depth + 1)

    def _redrawn(self, table: EditableTable, row: Row, column: int) -> Row:
        profile = self._profiles[table]
        if row[column] is None:
            return row
        if column in profile.foreign and (column,) in profile.distinct:
            link = next(link for link in profile.links if column in link.columns)
            parent = link.parent.rows[self._any_row(link.parent)]
            return with_cells(row, link.columns, cells(parent, link.key))
        if column not in profile.foreign and profile.variety[column] > _VARIETY_OF_A_NAME:
            return with_cells(row, (column,), [self._fresh(table, column, row[column])])
        columns = profile.going_with(column)
        return with_cells(row, columns, cells(table.rows[self._any_row(table)], columns))

    def _fresh(self, table: EditableTable, column: int, model: Value) -> Value:
        """Draws a value that is neither in the column nor in a query, which may insert it."""
        profile, taken = self._profiles[table], table.index(column)
        if model is None:
            raise _Impossible
        values = [resembling(model, profile.values[column], self._chance) for _ in range(_ATTEMPTS)]
        if (
            column in profile.keys
            and isinstance(model, int)
            and table not in self._landmarks.growing
        ):
            last = profile.last_keys[column]
            values = [*range(last + 1, min(last + 100, 2**63)), *values]
        for value in values:
            if spelling(value) not in taken and spelling(value) not in self._landmarks.literals:
                return value
        raise _Impossible

    def _number_for(self, table: EditableTable, row: Row) -> int:
        number = max(table.rows) + 1 if table.rowid_column is None else row[table.rowid_column]
        if not isinstance(number, int) or number in table.rows:
            raise _Impossible
        return number

    def _columns(self, table: EditableTable) -> Columns:
        """Draws a column that the query reads, with those that must change along with it."""
        profile = self._profiles[table]
        # A row that is given another parent in its own table could become its own ancestor.
        loops = (link.columns for link in profile.links if link.parent is table)
        fixed = profile.keys.union(*loops, () if self._is_bold else profile.names)
        columns = profile.going_with(self._choice(c for c in self._read[table] if c not in fixed))
        if not profile.keys.isdisjoint(columns):
            raise _Impossible
        return columns

    def _likely_row(self, table: EditableTable) -> int:
        groups = self._promising[table]
        if groups and self._chance.random() < 0.8:
            number = self._choice(
                groups[0] if self._chance.random() < 0.4 else self._choice(groups)
            )
            if number in table.rows:
                return number
        return self._any_row(table)

    def _any_row(self, table: EditableTable) -> int:
        number = self._choice(self._numbers[table])
        if number not in table.rows:
            raise _Impossible
        return number

    def _choice(self, items: Iterable[T]) -> T:
        options = items if isinstance(items, list) else list(items)
        if not options:
            raise _Impossible
        return self._chance.choice(options)

    def _refuse_nulls(self, row: Row) -> None:
        """Refuses to copy a NULL, which could make COUNT(*) and COUNT(x) begin to differ."""
        if None in row and not (self._is_bold or "null" in self._target.words):
            raise _Impossible

    def _set(
        self, table: EditableTable, number: int, columns: Columns, values: Iterable[Value]
    ) -> None:
        self._put(table, number, with_cells(table.rows[number], columns, list(values)))

    def _put(self, table: EditableTable, number: int, row: Row | None) -> None:
        old = table.rows.get(number)
        if not self._landmarks.allow(RowEdit(table, number, old, row), self._target):
            raise _Impossible
        key = table.rowid_column
        if old and row and key is not None and old[key] != row[key]:
            raise _Impossible  # the row would no longer be found under its number
        self._write(table, number, row)

    def _write(self, table: EditableTable, number: int, row: Row | None) -> None:
        if len(self._edits) >= self._most_edits:
            raise _Impossible
        earlier = self._edits.get((table, number))
        old = earlier.old if earlier else table.rows.get(number)
        self._edits[table, number] = RowEdit(table, number, old, row)
        table.put(number, row)
