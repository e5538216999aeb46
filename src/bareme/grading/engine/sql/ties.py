"""What a query leaves to SQLite: the order of tied rows, and which of them a LIMIT keeps."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from bareme.confined.sql.conditions import DatabaseChange, QueryConditions
from bareme.grading.engine.sql.comparing import difference, is_a_change, ties_of
from bareme.grading.engine.sql.fitting import fits, fits_in_some_column_order
from bareme.grading.engine.sql.running import RunQuery
from bareme.model.queries import ExpectedResult, QueryResult, Row, Tie
from bareme.source_text.sql.ordering import (
    ordering_of,
    passes_on_an_inner_order,
    with_fewer_keys,
    with_inner_ties_broken,
    with_ties_broken,
)

_MOST_KEYS = 3
_DIRECTIONS = ("ASC", "DESC")


def with_ties(run: RunQuery, statements: list[str], result: QueryResult) -> ExpectedResult:
    """All that these statements might have given as well as their `result`."""
    expected = ExpectedResult(result, backwards=_backwards(run, statements, result))
    *first, last = statements
    ordering = ordering_of(last)
    if not result.rows or not (ordering.is_ordered or ordering.is_limited):
        return expected
    window = range(ordering.offset, ordering.offset + len(result.rows))
    groups = _groups(run, first, ordering.unlimited, result.width)
    expected.ties = list(_within(groups, window))
    if sum(tie.count for tie in expected.ties) != len(window):
        expected.ties = [Tie(1, [row]) for row in result.rows] if ordering.is_ordered else []
    elif ordering.is_ordered and ordering.is_limited:
        # The later keys may only be there to choose among the rows that the first leaves tied.
        queries = islice(with_fewer_keys(ordering.unlimited), _MOST_KEYS)
        coarser = (_groups(run, first, query, result.width) for query in queries)
        for each in (groups, *coarser):
            rows = [row for tie in _within(each, window) for row in tie.rows]
            if len(rows) > len(window):
                expected.with_all_tied.append(rows)
    return expected


def _backwards(run: RunQuery, statements: list[str], result: QueryResult) -> QueryResult | None:
    others = list(_in_other_orders(run, statements, result))
    if result.rows and not result.writes and re.search(r"(?i)\b(max|min)\s*\(", statements[-1]):
        # `SELECT name, max(km)` picks a row, and SQLite will not look for it from the end.
        others.append(
            run(statements, QueryConditions(variant=DatabaseChange("reverse", result.tables)))
        )
    rows = Counter(_affected(result))
    return next((o for o in others if not o.error and Counter(_affected(o)) != rows), None)


def _in_other_orders(
    run: RunQuery, statements: list[str], result: QueryResult
) -> Iterator[QueryResult]:
    if result.tables:
        broken = (tuple(with_inner_ties_broken(s, way) for s in statements) for way in _DIRECTIONS)
        for texts in dict.fromkeys(broken):
            yield run(list(texts), QueryConditions(is_backwards=True))


def _groups(run: RunQuery, first: list[str], query: str, width: int) -> list[list[Row]]:
    """The runs of rows that the query's ORDER BY does not tell apart.

    It may sort on what it does not show. So ties are broken one way, then the other: a run ends
    wherever both results have given the same rows so far.
    """
    if not query:
        return []
    if not ordering_of(query).is_ordered:
        return list(filter(None, [run([*first, query]).rows]))
    upwards, downwards = (run([*first, each]).rows for each in with_ties_broken(query, width))
    groups: list[list[Row]] = []
    unmatched: Counter[Row] = Counter()
    for up, down in zip(upwards, downwards, strict=False):
        if not unmatched:
            groups.append([])
        groups[-1].append(up)
        for row, step in ((up, 1), (down, -1)):
            unmatched[row] += step
            if not unmatched[row]:
                del unmatched[row]
    return groups


def _within(groups: list[list[Row]], window: range) -> Iterator[Tie]:
    """The ties among the rows that a LIMIT keeps. Where it cuts through one, any row will do."""
    start = 0
    for rows in groups:
        shown = min(start + len(rows), window.stop) - max(start, window.start)
        if shown > 0:
            yield Tie(shown, rows)
        start += len(rows)


def differs_only_by_ties(model: ExpectedResult, own: ExpectedResult) -> bool:
    """Do two queries differ only by ties? One gives all the tied rows and the other only some, or
    they choose differently where a subquery had the choice."""
    if is_a_change(model.result) != is_a_change(own.result):
        return False
    theirs, mine = _possible_rows(model), _possible_rows(own)
    pairs = [(one, other) for one in theirs for other in mine][1:]  # not just the two results
    if any(fits_in_some_column_order(one, [Tie(len(other), other)]) for one, other in pairs):
        return True
    if any(_holds_both_choices(rows, model) for rows in mine):
        return True
    return any(_holds_both_choices(rows, own) for rows in theirs)


def _possible_rows(expected: ExpectedResult) -> list[list[Row]]:
    results = filter(None, (expected.result, expected.backwards))
    return [*map(_affected, results), *expected.with_all_tied]


def _holds_both_choices(rows: list[Row], chooser: ExpectedResult) -> bool:
    """Are both of the rows that a subquery was seen to choose among these? Only the first and the
    last that it chooses from are known."""
    if chooser.backwards is None or chooser.ties:
        return False
    return {*_affected(chooser.result), *_affected(chooser.backwards)} <= set(rows)


def _affected(result: QueryResult) -> list[Row]:
    """The rows that it gives. For a change, each row that it adds or removes, as one value."""
    if not is_a_change(result):
        return result.rows
    return [
        (repr((table, is_added, row)),)
        for table, change in result.changes.items()
        for is_added, rows in ((True, change.added), (False, change.removed))
        for row in rows
    ]


def is_right_by_chance(
    run: RunQuery, statements: list[str], result: QueryResult, model: ExpectedResult
) -> bool:
    """Was SQLite as free to give a wrong result as this right one?"""
    *first, last = statements
    order_matters = model.ties or ordering_of(last).is_limited
    if order_matters and not (is_a_change(model.result) or passes_on_an_inner_order(last)):
        for query in with_ties_broken(last, result.width):
            other = run([*first, query])
            if not other.error and not fits(other.rows, ties_of(model)):
                return True
    others = _in_other_orders(run, statements, result)
    return not model.backwards and any(not o.error and difference(model, o) for o in others)
