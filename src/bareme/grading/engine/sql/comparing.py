"""A query's result against the reference's, and the words for what differs."""

from collections import Counter

from bareme.grading.engine.sql.comparing_tables import difference_of_tables
from bareme.grading.engine.sql.differences import (
    RowsMismatch,
    listing,
    missing_and_extra,
    only_in_form,
)
from bareme.grading.engine.sql.fitting import fits, fits_in_some_column_order
from bareme.model.queries import ExpectedResult, QueryResult, Row, Tie
from bareme.support.i18n import _


def most_rows(expected: ExpectedResult) -> int:
    """How many rows of a student's result are worth fetching."""
    result = expected.result
    rows = max(map(len, (result.rows, *expected.with_all_tied)))
    return rows + sum(len(change.added) for change in result.changes.values()) + 1000


def is_a_change(model: QueryResult) -> bool:
    """Is the query judged by the tables that it leaves, rather than by the rows that it gives?"""
    return model.writes and (bool(model.changes) or not model.width)


def difference(expected: ExpectedResult, result: QueryResult) -> RowsMismatch | None:
    model = expected.result
    if is_a_change(model):
        return difference_of_tables(model.changes, result.changes)
    if not result.width:
        return RowsMismatch(_("This question asks for rows, and your query is not a SELECT."))
    if result.width != model.width:
        message = _("Columns: {expected} expected, and your query gives {actual}.")
        lines = (*listing(_("Expected"), model.rows), *listing(_("Got"), result.rows))
        return RowsMismatch(
            message.format(expected=model.width, actual=result.width), "\n".join(lines)
        )
    if not fits(result.rows, ties_of(expected)):
        return _of_rows(expected, result.rows)
    if model.reads and not result.reads:
        return RowsMismatch(
            _("Your query reads no table. It must find the answer in the database.")
        )
    return None


def _of_rows(expected: ExpectedResult, rows: list[Row]) -> RowsMismatch:
    model = expected.result.rows
    if len(rows) > most_rows(expected):
        message = _(
            "Your query gives far more rows than the {count} expected. Is a join condition missing?"
        )
        return RowsMismatch(message.format(count=len(model)))
    if fits_in_some_column_order(rows, ties_of(expected)):
        message = _("These are the right rows, with the columns in another order.")
        return RowsMismatch(message, doubt=only_in_form())
    missing, extra = Counter(model) - Counter(rows), Counter(rows) - Counter(model)
    if not (missing or extra):
        start = next(rank for rank, row in enumerate(rows) if row != model[rank])
        lines = (*listing(_("Expected"), model[start:]), *listing(_("Got"), rows[start:]))
        message = _("These are the right rows, in the wrong order. From row {number}:")
        return RowsMismatch(message.format(number=start + 1), "\n".join(lines))
    message = _("Your query does not give the expected rows.")
    if not missing and extra.keys() <= set(model):
        message = _("Your query gives some rows too many times. Is DISTINCT missing?")
    return RowsMismatch(message, missing_and_extra(missing, extra))


def ties_of(expected: ExpectedResult) -> list[Tie]:
    """The runs of rows that may come in any order. If no order is asked, they are all one run."""
    return expected.ties or [Tie(len(expected.result.rows), expected.result.rows)]
