"""The rows that the reference's queries point at: some must stay, and some are worth changing."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice

from bareme.exercises.deriving.database_questions import Question
from bareme.exercises.deriving.database_regularities import Regularities
from bareme.exercises.deriving.database_tables import Edit, Table, spelling

_MOST_ROWS = 200
_LITERAL_WEIGHT = 3


class Landmarks:
    """A row is named when a query picks it by its key or its name. A student may pick it by the
    other one, so it stays, and stays recognisable."""

    def __init__(self, regularities: Regularities, questions: Sequence[Question]) -> None:
        self._shapes, self._links = regularities.shapes, regularities.links
        self._tables = {table.name.lower(): table for table in self._shapes}
        self.literals = {text for question in questions for text in question.literals}
        self._sought = {text for question in questions for text in question.sought}
        self._named_by: dict[tuple[Table, int], list[Question]] = {}
        self._updated: set[tuple[Table, int, int]] = set()
        self.growing = [table for q in questions for table in self._used(q, "inserts")]
        """An INSERT may give the next key or leave it to SQLite, so the last key must not move."""
        self._last_rows = {
            (table, number)
            for table in self.growing
            for column, last in self._shapes[table].last_keys.items()
            for number in table.having((column,), [last])
        }
        for question in questions:
            self._add(question)

    def _add(self, question: Question) -> None:
        named = [
            (table, number)
            for table, columns in self._searched(question).items()
            for number in self._named_in(table, columns, question.sought)
        ]
        updated = self._used(question, "updates")
        for table, number in named:
            self._named_by.setdefault((table, number), []).append(question)
            self._updated.update((table, number, column) for column in updated.get(table, ()))
        changed = updated | self._used(question, "deletes")
        count = sum(table in changed for table, _number in named)
        question.names_its_rows = 0 < question.public.changes <= count

    def _searched(self, question: Question) -> dict[Table, list[int]]:
        """The columns that it uses, and the keys to which those refer."""
        if question.public.error:  # it did not get far enough to tell
            return {table: list(range(len(table.columns))) for table in self._shapes}
        searched = self.columns_read(question)
        inserted, updated = self._used(question, "inserts"), self._used(question, "updates")
        for link in self._links:
            used = {*searched.get(link.child, ()), *updated.get(link.child, ())}
            if link.child in inserted or used.issuperset(link.columns):
                searched[link.parent] = sorted({*searched.get(link.parent, ()), *link.key})
        return searched

    def _named_in(self, table: Table, columns: list[int], sought: list[str]) -> list[int]:
        shape = self._shapes[table]
        found = {
            column: [n for text in dict.fromkeys(sought) for n in table.index(column).get(text, ())]
            for column in columns
        }
        named = [n for c in columns if c in shape.keys | shape.names for n in found[c]]
        # Several values may name a row together: a surname and a first name, or a composite key.
        identifying = {*shape.texts, *shape.foreign, *table.primary_key}
        matches = Counter(n for column in columns if column in identifying for n in found[column])
        together = [number for number, count in matches.items() if count > 1]
        return list(dict.fromkeys(named + together * (len(together) == 1)))

    def allow(self, edit: Edit, target: Question) -> bool:
        table, number, old, new = edit
        shape = self._shapes[table]
        askers = self._named_by.get((table, number), [])
        if not new:
            return not askers and (table, number) not in self._last_rows
        changed = [c for c, value in enumerate(new) if not old or old[c] != value]
        for column in changed:
            is_a_name = column in shape.names | shape.keys
            texts = {spelling(row[column]) for row in (old, new) if row}
            if is_a_name and not self._sought.isdisjoint(texts):
                return False
            if askers and is_a_name and askers != [target]:
                return False
            if askers and old and any(spelling(old[column]) in q.sought for q in askers):
                return False
            if column in shape.keys and (table, number) in self._last_rows:
                return False
            if (table, number, column) in self._updated:
                return False
        return True

    def columns_read(self, question: Question) -> dict[Table, list[int]]:
        return self._used(question, "reads")

    def _used(self, question: Question, verb: str) -> dict[Table, list[int]]:
        used: dict[Table, list[int]] = {}
        for action, name, column in question.public.uses:
            if action == verb and (table := self._tables.get(name.lower())):
                position = table.position(column)
                used.setdefault(table, []).extend([] if position is None else [position])
        return used

    def promising_rows(self, question: Question) -> dict[Table, list[list[int]]]:
        """For each table, groups of rows on which the result is likely to depend."""
        read = self.columns_read(question)
        best = {table: self._most_alike(question, table, read[table]) for table in read}
        groups = {table: [best[table], _extremes(table, read[table])] for table in read}
        for _hop in range(2):
            reached: dict[Table, list[int]] = {table: [] for table in read}
            for link in (link for link in self._links if {link.child, link.parent} <= set(read)):
                for number in best[link.parent][:20]:
                    reached[link.child] += islice(link.children_of(link.parent.rows[number]), 20)
                for number in best[link.child][:20]:
                    reached[link.parent] += link.parents_of(link.child.rows[number])
            best = reached
            for table, numbers in reached.items():
                groups[table].append(numbers)
        return {table: list(filter(None, found)) for table, found in groups.items()}

    def _most_alike(self, question: Question, table: Table, columns: list[int]) -> list[int]:
        """The rows that hold the most of the query's literals, and of the values in its result."""
        shown = dict.fromkeys(spelling(value) for row in question.public.sample for value in row)
        scores: Counter[int] = Counter()
        for column in columns:
            index = table.index(column)
            weights = dict.fromkeys(shown, 1)
            weights |= dict.fromkeys(question.sought, _LITERAL_WEIGHT)
            weights |= dict.fromkeys(_matching(question.patterns, index), _LITERAL_WEIGHT)
            for text, weight in weights.items():
                scores.update(dict.fromkeys(index.get(text, ()), weight))
        top = max(scores.values(), default=0)
        return [number for number, score in scores.items() if score == top][:_MOST_ROWS]


def _matching(patterns: list[str], texts: Iterable[str | None]) -> list[str]:
    """Roughly: those that hold the longest plain part of a pattern."""
    parts = [max(re.split("[%_]", pattern), key=len) for pattern in patterns]
    return [text for part in parts for text in texts if text and part in text]


def _extremes(table: Table, columns: list[int]) -> list[int]:
    numbers = []
    for column in columns:
        values = {
            n: v for n, row in table.rows.items() if isinstance(v := row[column], int | float)
        }
        if values:
            numbers += [min(values, key=values.__getitem__), max(values, key=values.__getitem__)]
    return numbers
