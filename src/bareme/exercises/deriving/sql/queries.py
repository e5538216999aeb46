"""What each of the reference's queries asks of a hidden database."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum

from bareme.exercises.deriving.sql.tables import RowEdit
from bareme.exercises.deriving.sql.trials import DatabaseTrials, QueryOutcome, QueryRun
from bareme.source_text.sql.literals import literals_in
from bareme.source_text.sql.ordering import ordering_of, with_ties_broken
from bareme.source_text.sql.statements import words_in

_MOST_EQUIVALENTS = 12
_REWORDINGS = {
    r"\bdistinct\b": "",
    r"\bcount\s*\((?=\s*(?!distinct)\w)": "count(DISTINCT ",
    r"\bcount\s*\([\w.\s]+\)": "count(*)",
    r"\bleft\s+(outer\s+)?join\b": "JOIN",
    r"\b(inner\s+)?join\b": "LEFT JOIN",
    r"<(?![=>])": "<=",
    r"(?<!<)>(?!=)": ">=",
    r"<=": "<",
    r">=": ">",
    r"(?<![<>!])=\s*'([^']*)'": r" LIKE '%\1%'",
    r"\blike\s+'%([^']*)'": r"LIKE '\1'",
    r"\blike\s+'([^']*)%'": r"LIKE '\1'",
    r"\blike\s+'([^']*)'": r"LIKE '%\1%'",
}
"""Other readings of a statement. The public database may not tell them apart, and then nor should
one that is only there to catch results that are spelt out."""


class Gain(IntEnum):
    """How a result differs from the public one. A row that is lost catches `VALUES (…)`, but it
    takes a new one to catch `WHERE name IN (…)`, and new text to catch `WHERE id = 4`."""

    NONE = 0
    LOST_ROW = 1
    NEW_ROW = 2
    FULL = 3


class ReferenceQuery:
    """One numbered query of the reference, with what it gives on the `public` database."""

    def __init__(self, run: QueryRun, public: QueryOutcome) -> None:
        self.run, self.public = run, public
        self.words = words_in(run.statements)
        self.literals, self.sought, self.patterns, _bounds = literals_in(run.statements)
        self.changes_the_schema = not {"create", "alter", "drop"}.isdisjoint(self.words)
        self.writes = self.changes_the_schema or any(use[0] != "reads" for use in public.uses)
        self._reads = any(use[0] == "reads" for use in public.uses)
        self.names_its_rows = False
        self._equivalents: list[QueryRun] = []

    @property
    def is_usable(self) -> bool:
        return not self.public.error and "random" not in self.words

    @property
    def can_be_spelt_out(self) -> bool:
        """Could a student copy its result? Not for `INSERT … VALUES`, or an UPDATE of a named
        row."""
        if not (self.is_usable and self._reads):
            return False
        if self.writes:
            is_selective = "where" in self.words and not self.names_its_rows
            return is_selective and self.public.changes > 0
        return self.public.count_of_rows > 0

    def find_equivalents(self, trials: DatabaseTrials) -> None:
        """Keeps the other readings that give the same result on the public database."""
        for run in self._readings():
            if len(self._equivalents) < _MOST_EQUIVALENTS and _agree(
                trials.observe(run), self.public
            ):
                self._equivalents.append(run)

    def _readings(self) -> Iterator[QueryRun]:
        *first, last = self.run.statements
        if self.changes_the_schema or not self._reads:
            return
        # These three disagree when there is a tie at a LIMIT or a MAX.
        yield self.run._replace(is_reversed=True)
        ordering = ordering_of(last)
        if ordering.is_ordered and ordering.is_limited and self.public.sample:
            for query in with_ties_broken(last, len(self.public.sample[0])):
                yield self.run._replace(statements=[*first, query])
        for pattern, replacement in _REWORDINGS.items():
            varied = re.sub(pattern, replacement, last, flags=re.IGNORECASE)
            if varied != last:
                yield self.run._replace(statements=[*first, varied])

    def is_fair(
        self, seen: QueryOutcome, trials: DatabaseTrials, edits: Sequence[RowEdit] = ()
    ) -> bool:
        """Would a right query that is written otherwise still give this?"""
        return self._is_alike(seen) and all(
            _agree(trials.observe(equivalent, edits), seen) for equivalent in self._equivalents
        )

    def _is_alike(self, seen: QueryOutcome) -> bool:
        public = self.public
        if seen.error:
            return False
        if self.writes:
            if self.names_its_rows:
                return seen.changes == public.changes
            return bool(seen.changes) or not public.changes
        seeks_a_record = self.words.count("select") > 1 and bool({"max", "min"} & set(self.words))
        return (
            seen.has_duplicates <= public.has_duplicates
            and seen.has_null <= public.has_null
            and _is_empty(seen) <= _is_empty(public)
            and not (seeks_a_record and seen.count_of_rows > public.count_of_rows)
        )

    def gain(self, seen: QueryOutcome) -> Gain:
        if seen.error or not self.can_be_spelt_out:
            return Gain.NONE
        if self.writes:
            return Gain.FULL if seen.changes > self.public.changes else Gain.NONE
        if not seen.has_new_row:
            return Gain.NONE if seen.digest == self.public.digest else Gain.LOST_ROW
        has_text = any(isinstance(value, str) for row in seen.sample for value in row)
        return Gain.NEW_ROW if has_text and not seen.has_new_text else Gain.FULL


def _agree(one: QueryOutcome, other: QueryOutcome) -> bool:
    return (one.error, one.digest, one.changes) == (other.error, other.digest, other.changes)


def _is_empty(seen: QueryOutcome) -> bool:
    """Is the result empty? A count of 0, or the average of nothing, is as empty as no row."""
    return not any(value for row in seen.sample for value in row)
