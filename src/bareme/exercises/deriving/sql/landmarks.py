"""The rows that the reference's queries point at: some must stay, and some are worth changing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from bareme.exercises.deriving.sql.queries import ReferenceQuery
from bareme.exercises.deriving.sql.regularities import Regularities
from bareme.exercises.deriving.sql.tables import EditableTable, RowEdit, spelling

_MOST_ROWS = 200
_LITERAL_WEIGHT = 3


class Landmarks:
    """Knows the rows that the queries name, and refuses the edits that would disturb them.

    A row is named when a query picks it by its key or its name. A student may pick it by the other
    one, so it stays, and stays recognisable.
    """

    def __init__(self, regularities: Regularities, queries: Sequence[ReferenceQuery]) -> None:
        self._profiles, self._links = regularities.profiles, regularities.links
        self._tables = {table.name.lower(): table for table in self._profiles}
        self.literals = {text for query in queries for text in query.literals}
        self._sought = {text for query in queries for text in query.sought}
        self._named_by: dict[tuple[EditableTable, int], list[ReferenceQuery]] = {}
        self._updated: set[tuple[EditableTable, int, int]] = set()
        # An INSERT may give the next key or leave it to SQLite, so the last key must not move.
        self.growing = [table for q in queries for table in self.columns_used(q, "inserts")]
        self._last_rows = {
            (table, number)
            for table in self.growing
            for column, last in self._profiles[table].last_keys.items()
            for number in table.having((column,), [last])
        }
        for query in queries:
            self._add(query)

    def _add(self, query: ReferenceQuery) -> None:
        named = [
            (table, number)
            for table, columns in self._searched(query).items()
            for number in self._named_in(table, columns, query.sought)
        ]
        updated = self.columns_used(query, "updates")
        for table, number in named:
            self._named_by.setdefault((table, number), []).append(query)
            self._updated.update((table, number, column) for column in updated.get(table, ()))
        changed = updated | self.columns_used(query, "deletes")
        count = sum(table in changed for table, _number in named)
        query.names_its_rows = 0 < query.public.changes <= count

    def _searched(self, query: ReferenceQuery) -> dict[EditableTable, list[int]]:
        """Gives the columns that a query uses, and the keys to which those refer."""
        if query.public.error:  # it did not get far enough to tell
            return {table: list(range(len(table.columns))) for table in self._profiles}
        searched = self.columns_used(query, "reads")
        inserted, updated = self.columns_used(query, "inserts"), self.columns_used(query, "updates")
        for link in self._links:
            used = {*searched.get(link.child, ()), *updated.get(link.child, ())}
            if link.child in inserted or used.issuperset(link.columns):
                searched[link.parent] = sorted({*searched.get(link.parent, ()), *link.key})
        return searched

    def _named_in(self, table: EditableTable, columns: list[int], sought: list[str]) -> list[int]:
        profile = self._profiles[table]
        found = {
            column: [n for text in dict.fromkeys(sought) for n in table.index(column).get(text, ())]
            for column in columns
        }
        named = [n for c in columns if c in profile.keys | profile.names for n in found[c]]
        # Several values may name a row together: a surname and a first name, or a composite key.
        identifying = {*profile.texts, *profile.foreign, *table.primary_key}
        matches = Counter(n for column in columns if column in identifying for n in found[column])
        together = [number for number, count in matches.items() if count > 1]
        if len(together) == 1:
            named += together
        return list(dict.fromkeys(named))

    def allow(self, edit: RowEdit, target: ReferenceQuery) -> bool:
        table, number, old, new = edit
        profile = self._profiles[table]
        askers = self._named_by.get((table, number), [])
        if not new:
            return not askers and (table, number) not in self._last_rows
        changed = [c for c, value in enumerate(new) if not old or old[c] != value]
        for column in changed:
            is_a_name = column in profile.names | profile.keys
            texts = {spelling(row[column]) for row in (old, new) if row}
            if is_a_name and not self._sought.isdisjoint(texts):
                return False
            if askers and is_a_name and askers != [target]:
                return False
            if askers and old and any(spelling(old[column]) in q.sought for q in askers):
                return False
            if column in profile.keys and (table, number) in self._last_rows:
                return False
            if (table, number, column) in self._updated:
                return False
        return True

    def columns_used(self, query: ReferenceQuery, verb: str) -> dict[EditableTable, list[int]]:
        used: dict[EditableTable, list[int]] = {}
        for action, name, column in query.public.uses:
            if action == verb and (table := self._tables.get(name.lower())):
                position = table.position(column)
                used.setdefault(table, []).extend([] if position is None else [position])
        return used

    def promising_rows(self, query: ReferenceQuery) -> dict[EditableTable, list[list[int]]]:
        """For each table, groups of rows on which the result is likely to depend."""
        read = self.columns_used(query, "reads")
        best = {table: self._most_alike(query, table, read[table]) for table in read}
        groups = {table: [best[table], _extremes(table, read[table])] for table in read}
        for _hop in range(2):
            reached: dict[EditableTable, list[int]] = {table: [] for table in read}
            for link in (link for link in self._links if {link.child, link.parent} <= set(read)):
                for number in best[link.parent][:20]:
                    reached[link.child] += islice(link.children_of(link.parent.rows[number]), 20)
                for number in best[link.child][:20]:
                    reached[link.parent] += link.parents_of(link.child.rows[number])
            best = reached
            for table, numbers in reached.items():
                groups[table].append(numbers)
        return {table: list(filter(None, found)) for table, found in groups.items()}

    def _most_alike(
        self, query: ReferenceQuery, table: EditableTable, columns: list[int]
    ) -> list[int]:
        """The rows that hold the most of the query's literals, and of the values in its result."""
        shown = dict.fromkeys(spelling(value) for row in query.public.sample for value in row)
        scores: Counter[int] = Counter()
        for column in columns:
            index = table.index(column)
            weights = dict.fromkeys(shown, 1)
            weights |= dict.fromkeys(query.sought, _LITERAL_WEIGHT)
            weights |= dict.fromkeys(_matching(query.patterns, index), _LITERAL_WEIGHT)
            for text, weight in weights.items():
                scores.update(dict.fromkeys(index.get(text, ()), weight))
        top = max(scores.values(), default=0)
        return [number for number, score in scores.items() if score == top][:_MOST_ROWS]


def _matching(patterns: list[str], texts: Iterable[str | None]) -> list[str]:
    """Roughly finds the texts that match LIKE patterns, by the longest plain part of each."""
    parts = [max(re.split("[%_]", pattern), key=len) for pattern in patterns]
    return [text for part in parts for text in texts if text and part in text]


def _extremes(table: EditableTable, columns: list[int]) -> list[int]:
    numbers = []
    for column in columns:
        values = {
            n: v for n, row in table.rows.items() if isinstance(v := row[column], int | float)
        }
        if values:
            numbers += [min(values, key=values.__getitem__), max(values, key=values.__getitem__)]
    return numbers
