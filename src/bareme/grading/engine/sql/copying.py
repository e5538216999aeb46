"""Noticing an answer that spells out its result, or values that it should have looked up.

It is run with the reference's on changed copies of the database. Such a copy may not be one that
the statement allows, so it only ever makes the answer wait.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bareme.confined.sql.conditions import AS_USUAL, DatabaseChange, QueryConditions
from bareme.grading.engine.sql.comparing import difference, is_a_change
from bareme.grading.engine.sql.running import RunQuery
from bareme.grading.engine.sql.ties import differs_only_by_ties, with_ties
from bareme.model.queries import QueryResult, Row
from bareme.source_text.sql.literals import Literals, literals_in
from bareme.source_text.sql.statements import words_in

_SMALL_STEP, _LARGE_STEP = 1, 1000
_MOST_HALVES = 8


class Contender(NamedTuple):
    """A query, with its `result` on the database as it is."""

    run: RunQuery
    statements: list[str]
    result: QueryResult

    def on(self, variant: DatabaseChange) -> "Contender":
        def run(statements: list[str], conditions: QueryConditions = AS_USUAL) -> QueryResult:
            return self.run(statements, conditions._replace(variant=variant))

        return Contender(run, self.statements, run(self.statements))


def is_spelt_out(model: Contender, own: Contender) -> bool:
    """Does an answer whose result is right part from the reference's on a changed database?"""
    if words_in(own.statements) == words_in(model.statements):
        return False
    theirs, mine = literals_in(model.statements), literals_in(own.statements)
    if not (model.result.tables and mine.values) or _changes_one_named_row(model.result, theirs):
        return False
    tables = sorted({*model.result.tables, *own.result.tables})
    extra = set(Counter(mine.values) - Counter(theirs.values))
    if not extra:
        return _never_moves(model, own, tables)
    shown = _values_shown(model.result)
    if any(_parts_from(model, own, v) for v in _variants(theirs, mine, shown, tables)):
        return True
    # A count that is spelt out only shows in a half that holds some of its rows, and not all.
    halves = range(2 if extra.isdisjoint(shown) else _MOST_HALVES)
    variants = (DatabaseChange("halve", [t], number=n) for t in model.result.tables for n in halves)
    return any(_ignores(model, own, variant) for variant in variants)


def _changes_one_named_row(model: QueryResult, literals: Literals) -> bool:
    """Does the reference change one row that it names? Picking it by its key is then fair."""
    removed = [row for change in model.changes.values() for row in change.removed]
    texts = (value.lower() for row in removed for value in row if isinstance(value, str))
    return len(removed) == 1 and any(text in literals.sought for text in texts)


def _values_shown(model: QueryResult) -> set[str]:
    added = (row for change in model.changes.values() if not change.removed for row in change.added)
    return {str(value).lower() for row in (*model.rows, *added) for value in row}


def _variants(
    theirs: Literals, mine: Literals, shown: set[str], tables: list[str]
) -> Iterator[DatabaseChange]:
    """The changes to try. The small step moves keys, and the large one a maximum or an average."""
    new = set(mine.values) - set(theirs.values) - set(mine.bounds)
    texts = {text for text in new if text in shown or text in mine.sought}
    # The statement may give two names for one thing, as a town and its postcode.
    is_another_name = len(texts) == 1 and bool(theirs.sought)
    if texts & shown or (texts and not is_another_name):
        yield DatabaseChange("rename", tables, sorted(texts))
    yield DatabaseChange("shift", tables, theirs.values, _SMALL_STEP)
    yield DatabaseChange("shift", tables, theirs.values, _LARGE_STEP)


def _parts_from(model: Contender, own: Contender, variant: DatabaseChange) -> bool:
    varied = model.on(variant)
    if varied.result.error:
        return False
    has_other_rows = _outcome(varied.result).total() != _outcome(model.result).total()
    if variant.number == _LARGE_STEP and has_other_rows:
        return False  # two readings of the statement may part on rows that it never selected
    return _disagree(varied, own.on(variant))


def _never_moves(model: Contender, own: Contender, tables: list[str]) -> bool:
    """Whichever half of the rows goes, the answer's result stays, unlike the reference's."""
    halves = [DatabaseChange("halve", tables, number=number) for number in (0, 1)]
    stays = all(_outcome(own.on(half).result) == _outcome(own.result) for half in halves)
    return stays and any(_ignores(model, own, half) for half in halves)


def _ignores(model: Contender, own: Contender, variant: DatabaseChange) -> bool:
    """The reference's result changes, and the answer's does not."""
    varied = own.on(variant)
    return _outcome(varied.result) == _outcome(own.result) and _disagree(model.on(variant), varied)


def _disagree(model: Contender, own: Contender) -> bool:
    """Do the results differ by more than the duplicates and ties that the change brought?"""
    if model.result.error or _outcome(model.result).keys() == _outcome(own.result).keys():
        return False
    if own.result.error:
        return True
    expected = with_ties(*model)
    if not difference(expected, own.result):
        return False
    return not differs_only_by_ties(expected, with_ties(*own))


def _outcome(result: QueryResult) -> Counter[Row]:
    """The rows to compare. For an UPDATE, those that it picks: the value that it sets may well be
    spelt out."""
    if not is_a_change(result):
        return Counter(result.rows)
    changed = (row for change in result.changes.values() for row in change.removed or change.added)
    return Counter(tuple(sorted(row, key=repr)) for row in changed)
