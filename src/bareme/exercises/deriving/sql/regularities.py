"""What the public rows have in common. A right query may rely on it, so a hidden database keeps it.

With few rows, much holds by accident. Keeping that too only leaves fewer changes to choose from.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise, permutations
from typing import NamedTuple

from bareme.exercises.deriving.sql.tables import (
    Columns,
    EditableDatabase,
    EditableTable,
    Row,
    RowEdit,
    TableLink,
    Value,
    cells,
)

DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_PAIRS_OF_VALUES = 300_000
_SHARE_OF_DISTINCT_NAMES = 0.7


class _Dependency(NamedTuple):
    """Rows that agree on `cause` agree on `effect`, or at least on whether it is NULL."""

    cause: int
    effect: int
    is_only_about_null: bool

    def effect_in(self, row: Row) -> Value:
        return row[self.effect] is None if self.is_only_about_null else row[self.effect]


class TableProfile:
    """The regularities of one table.

    `keys` are the columns that identify a row for other tables, and `names` those by which a person
    would. No two rows agree on one of the `distinct` groups of columns. A column's `variety` is
    the share of its `values` that are distinct.
    """

    def __init__(self, table: EditableTable, links: Sequence[TableLink]) -> None:
        self.table = table
        columns, rows = range(len(table.columns)), table.rows.values()
        self.values = [
            list(dict.fromkeys(row[c] for row in rows if row[c] is not None)) for c in columns
        ]
        self.links = [link for link in links if link.child is table]
        self.foreign = {column for link in self.links for column in link.columns}
        referred = {column for link in links if link.parent is table for column in link.key}
        self.keys = (referred | set(_own_key(table))) - self.foreign
        self.last_keys = {
            column: max((v for v in self.values[column] if isinstance(v, int)), default=0)
            for column in self.keys
        }
        self.texts = [c for c in columns if self._is_all(c, str) and not self._holds_dates(c)]
        self.variety = [self._share_of_distinct(column) for column in columns]
        self.names = {
            column
            for column in set(self.texts) - self.foreign
            if self.variety[column] >= _SHARE_OF_DISTINCT_NAMES
        }
        most_rows = max(50, _MOST_PAIRS_OF_VALUES // len(columns) ** 2)
        self._sample = list(islice(table.rows.values(), most_rows))
        self.distinct = self._distinct_groups()
        self._dependencies = list(self._find_dependencies())
        self._orders = {
            pair: {_order(*cells(row, pair)) for row in self._sample}
            for pair in combinations(columns, 2)
            if self._are_comparable(*pair)
        }

    def _share_of_distinct(self, column: int) -> float:
        filled = len(self.table.rows) - len(self.table.index(column).get(None, ()))
        return len(self.values[column]) / max(filled, 1)

    def going_with(self, column: int) -> Columns:
        """Gives a column with the rest of its foreign key, and the columns that follow from it."""
        group = {column}.union(*(link.columns for link in self.links if column in link.columns))
        return tuple(sorted(group | {d.effect for d in self._dependencies if d.cause in group}))

    def admits(self, number: int, row: Row) -> bool:
        """Does a row that has just been put in the table keep its regularities?"""
        for dependency in self._dependencies:
            oldest = next(self.table.having((dependency.cause,), [row[dependency.cause]]))
            if dependency.effect_in(self.table.rows[oldest]) != dependency.effect_in(row):
                return False
        return not self.repeated_in(row, number) and all(
            _order(*cells(row, pair)) in seen for pair, seen in self._orders.items()
        )

    def repeated_in(self, row: Row, number: int | None = None) -> Columns:
        """A `distinct` group on which this row agrees with another, if there is one."""
        for group in self.distinct:
            values = cells(row, group)
            is_unknown = values == (None,)
            if not is_unknown and any(n != number for n in self.table.having(group, values)):
                return group
        return ()

    def _distinct_groups(self) -> list[Columns]:
        table, columns = self.table, range(len(self.table.columns))
        groups: list[Columns] = [(c,) for c in columns if self.values[c] and _is_distinct(table, c)]
        foreign = sorted(self.foreign)
        likely: list[Columns] = [
            table.primary_key,
            *table.unique,
            *((a, b) for a, b in pairwise(self.texts) if b == a + 1),  # a surname and a first name
            *islice(combinations(foreign, 2), 10),
            tuple(foreign),
            tuple(column for column in columns if column not in self.keys),
            tuple(columns),
        ]
        for group in likely:
            is_implied = any(
                set(known) <= set(group) and None not in table.index(known[0]) for known in groups
            )
            if len(group) > 1 and not is_implied:
                different = {cells(row, group) for row in table.rows.values()}
                if len(different) == len(table.rows):
                    groups.append(group)
        return groups

    def _find_dependencies(self) -> Iterator[_Dependency]:
        for cause, effect in permutations(range(len(self.table.columns)), 2):
            if len({row[cause] for row in self._sample}) == len(self._sample):
                continue
            possible = [_Dependency(cause, effect, False)]
            if None in self.table.index(effect):
                possible.append(_Dependency(cause, effect, True))
            yield from islice(filter(self._holds, possible), 1)

    def _holds(self, dependency: _Dependency) -> bool:
        effects: dict[Value, Value] = {}
        for row in self._sample:
            effect = dependency.effect_in(row)
            if effects.setdefault(row[dependency.cause], effect) != effect:
                return False
        return True

    def _are_comparable(self, one: int, other: int) -> bool:
        """Are two columns of one sort, like a start and an end, or the two teams of a match?"""
        parents = [[k.parent for k in self.links if c in k.columns] for c in (one, other)]
        if any(parents) or self.keys & {one, other}:
            return any(parent in parents[1] for parent in parents[0])
        are_numbers = self._is_all(one, int, float) and self._is_all(other, int, float)
        return are_numbers or (self._holds_dates(one) and self._holds_dates(other))

    def _is_all(self, column: int, *types: type) -> bool:
        return all(isinstance(value, types) for value in self.values[column][:100])

    def _holds_dates(self, column: int) -> bool:
        return all(DATE.match(str(value)) for value in self.values[column][:100])


class Regularities:
    """The regularities of every table, and of the links between them. Ranges and NULLs need no
    check, because each new value comes from its own column."""

    def __init__(self, database: EditableDatabase) -> None:
        self.links = [*database.links, *_undeclared_links(database)]
        self.profiles = {
            table: TableProfile(table, self.links) for table in database.tables.values()
        }
        self.always_used = [
            link
            for link in self.links
            if all(_has_any(link.children_of(row)) for row in link.parent.rows.values())
        ]

    def hold_after(self, edits: Sequence[RowEdit]) -> bool:
        """Do they all still hold after these edits, which have just been applied?"""
        return all(
            (not edit.new or self.profiles[edit.table].admits(edit.number, edit.new))
            and all(self._keeps(link, edit) for link in self.links)
            for edit in edits
        )

    def _keeps(self, link: TableLink, edit: RowEdit) -> bool:
        old, new = edit.old, edit.new
        if edit.table is link.parent:
            is_gone = old and not _has_any(link.parent.having(link.key, cells(old, link.key)))
            if old and is_gone and _has_any(link.children_of(old)):
                return False
            if new and link in self.always_used and not _has_any(link.children_of(new)):
                return False
        if edit.table is link.child:
            values = cells(new, link.columns) if new else (None,)
            is_changed = not old or cells(old, link.columns) != values
            if new and is_changed and None not in values and not _has_any(link.parents_of(new)):
                return False
            if old and link in self.always_used:
                parents = (link.parent.rows[number] for number in link.parents_of(old))
                return all(_has_any(link.children_of(parent)) for parent in parents)
        return True


def _has_any(numbers: Iterator[int]) -> bool:
    return next(numbers, None) is not None


def _order(one: Value, other: Value) -> int | None:
    """Gives the sign of the difference between two values, if they can be compared."""
    if isinstance(one, int | float) and isinstance(other, int | float):
        return (one > other) - (one < other)
    if isinstance(one, str) and isinstance(other, str):
        return (one > other) - (one < other)
    return None


def _is_distinct(table: EditableTable, column: int) -> bool:
    return all(len(rows) == 1 or text is None for text, rows in table.index(column).items())


def _own_key(table: EditableTable) -> Columns:
    """Gives the column that identifies a table's rows. The parts of a composite key are ordinary
    values, so such a table has none."""
    if table.primary_key:
        return table.primary_key if len(table.primary_key) == 1 else ()
    return (0,) if _is_distinct(table, 0) else ()


def _undeclared_links(database: EditableDatabase) -> Iterator[TableLink]:
    """Guesses foreign keys: columns whose values are all found in a column of distinct values."""
    tables = [table for table in database.tables.values() if table.rows]
    keys = [(t, c) for t in tables for c in range(len(t.columns)) if _is_distinct(t, c)]
    found = list(database.links)
    for child in tables:
        for column in range(len(child.columns)):
            used = child.index(column).keys() - {None}
            if not used or any(k.child is child and column in k.columns for k in found):
                continue
            possible = [
                TableLink(child, (column,), parent, (key,))
                for parent, key in keys
                if (parent, key) != (child, column)
                and used <= parent.index(key).keys()
                and TableLink(parent, (key,), child, (column,)) not in found
            ]
            links = list(filter(_is_suggested_by_names, possible)) or filter(_is_likely, possible)
            for link in islice(links, 3):
                found.append(link)
                yield link


def _is_suggested_by_names(link: TableLink) -> bool:
    name = link.child.columns[link.columns[0]].lower()
    key = link.parent.columns[link.key[0]].lower()
    if link.child is link.parent or link.key != _own_key(link.parent):
        return False
    is_own_key = link.columns == _own_key(link.child)
    if is_own_key and link.child.name.lower()[:4] in name:
        return False
    return link.parent.name.lower()[:4] in name or (name == key and not is_own_key)


def _is_likely(link: TableLink) -> bool:
    """Can a link be believed without its names? Small numbers are found in any column of numbers,
    so they need more than words do."""
    first = next(text for text in link.child.index(link.columns[0]) if text is not None)
    if not first.lstrip("-").isdigit():
        return True
    return link.key == _own_key(link.parent) and link.columns != _own_key(link.child)
