"""A query's result against the reference's, and the words for what differs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bareme.grading.engine.sql.fitting import fits, fits_in_some_column_order
from bareme.model.queries import Change, ExpectedResult, QueryResult, Row, TableColumn, Tie
from bareme.support.i18n import _
from bareme.support.text import abridged, printable

_MOST_LINES = 30
_ROWS_SHOWN = 5
_LONGEST_ROW = 160


class RowsMismatch(NamedTuple):
    """How a result is wrong. `rows` is for a fixed-width font. With a `doubt`, the teacher decides
    what it costs."""

    message: str
    rows: str = ""
    doubt: str = ""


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
        return _of_tables(model.changes, result.changes)
    if not result.width:
        return RowsMismatch(_("This question asks for rows, and your query is not a SELECT."))
    if result.width != model.width:
        message = _("Columns: {expected} expected, and your query gives {actual}.")
        message = message.format(expected=model.width, actual=result.width)
        return RowsMismatch(message, _both_results(model.rows, result.rows))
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
        return RowsMismatch(message, doubt=_only_in_form())
    missing, extra = Counter(model) - Counter(rows), Counter(rows) - Counter(model)
    if not (missing or extra):
        start = next(rank for rank, row in enumerate(rows) if row != model[rank])
        message = _("These are the right rows, in the wrong order. From row {number}:")
        return RowsMismatch(
            message.format(number=start + 1), _both_results(model[start:], rows[start:])
        )
    message = _("Your query does not give the expected rows.")
    if not missing and extra.keys() <= set(model):
        message = _("Your query gives some rows too many times. Is DISTINCT missing?")
    return RowsMismatch(message, _missing_and_extra(missing, extra))


def ties_of(expected: ExpectedResult) -> list[Tie]:
    """The runs of rows that may come in any order. If no order is asked, they are all one run."""
    return expected.ties or [Tie(len(expected.result.rows), expected.result.rows)]


def _of_tables(model: dict[str, Change], own: dict[str, Change]) -> RowsMismatch | None:
    tables = dict.fromkeys([*model, *own])
    found = (_of_table(t, model.get(t, Change()), own.get(t, Change())) for t in tables)
    return min(filter(None, found), key=lambda found: bool(found.doubt), default=None)


def _of_table(table: str, model: Change, own: Change) -> RowsMismatch | None:
    table = printable(table[:100])
    if _is_the_same_view_in_another_form(model, own):
        message = _("The view {table} has the right rows, under other names or in another order.")
        return RowsMismatch(message.format(table=table), _both_schemas(model, own), _only_in_form())
    if not _has_columns_and_keys(own.columns, model.columns):
        if own.columns is None and model.columns:
            message = _("Your query does not create or alter the table {table}.")
        elif model.columns == []:
            message = _("The table {table} should no longer exist.")
        elif model.columns is None:
            message = _("Your query creates, alters or drops {table}, which was not asked.")
        else:
            message = _("The table {table} does not have the expected columns and keys.")
        return RowsMismatch(message.format(table=table), _both_schemas(model, own))
    added, removed = Counter(model.added), Counter(model.removed)
    own_added, own_removed = (Counter(_by_name(r, own, model)) for r in (own.added, own.removed))
    missing = (added - own_added) + (own_removed - removed)
    extra = (own_added - added) + (removed - own_removed)
    if missing or extra:
        message = _("After your query, the table {table} does not hold the expected rows.")
        return RowsMismatch(message.format(table=table), _missing_and_extra(missing, extra))
    if not _has_constraints(own, model) or set(model.columns or ()) != set(own.columns or ()):
        message = _("The table {table} has the right columns, with other types or constraints.")
        return RowsMismatch(message.format(table=table), _both_schemas(model, own), _only_in_form())
    return None


def _by_name(rows: list[Row], own: Change, model: Change) -> list[Row]:
    """The rows with their columns in the reference's order."""
    if sorted(model.names) != sorted(own.names) or any(len(r) != len(own.names) for r in rows):
        return rows
    order = [own.names.index(name) for name in model.names]
    return [tuple(row[n] for n in order) for row in rows]


def _is_the_same_view_in_another_form(model: Change, own: Change) -> bool:
    # SQLite names a view's columns after their text, and numbers those that share a name.
    if not (model.is_view and own.is_view and model.columns and own.columns):
        return False
    is_the_same = Counter(model.added) == Counter(_by_name(own.added, own, model))
    if is_the_same and set(model.names) == set(own.names):
        return False
    return fits_in_some_column_order(own.added, [Tie(len(model.added), model.added)])


def _has_columns_and_keys(own: list[TableColumn] | None, model: list[TableColumn] | None) -> bool:
    """Does the table have the reference's columns and keys? An extra key is only debatable."""
    if not own or not model:
        return own == model
    by_name = {column.name: column for column in own}
    return by_name.keys() == {column.name for column in model} and all(
        column.is_key <= by_name[column.name].is_key
        and column.references in ("", by_name[column.name].references)
        for column in model
    )


def _has_constraints(own: Change, model: Change) -> bool:
    theirs, mine = model.constraints, own.constraints
    if not (theirs and mine):
        return not theirs  # the kits of earlier releases recorded none
    is_as_refined = set(theirs.refinements) <= set(mine.refinements)
    return is_as_refined and replace(mine, refinements=theirs.refinements) == theirs


def _both_schemas(model: Change, own: Change) -> str:
    lines = [*_schema(_("Expected"), model), *_schema(_("Got"), own)]
    theirs, mine = model.constraints, own.constraints
    if theirs and mine and theirs.checked_columns == mine.checked_columns:
        are_alike = (theirs.samples, theirs.refusals) == (mine.samples, mine.refusals)
        if not are_alike:
            lines.append(_("The CHECK constraints do not accept the same values."))
    return printable("\n".join(lines))


def _schema(heading: str, change: Change) -> Iterator[str]:
    if change.columns:
        yield heading
    for column in (change.columns or [])[:_MOST_LINES]:
        words = [column.name[:60], column.type]
        if column.is_key:
            words.append("PRIMARY KEY")
        elif column.is_required:
            words.append("NOT NULL")
        if column.references:
            words.append(f"REFERENCES {column.references}")
        yield "  " + " ".join(filter(None, words))
    if change.constraints:
        clauses = [*change.constraints.clauses, *change.constraints.refinements]
        yield from (f"  {clause[:160]}" for clause in clauses[:_MOST_LINES])
        checked = change.constraints.checked_columns[:_MOST_LINES]
        yield from (f"  CHECK ({name[:60]} …)" for name in checked)


def _only_in_form() -> str:
    return _("The result differs only in form: the teacher will decide.")


def _both_results(model: list[Row], own: list[Row]) -> str:
    return "\n".join([*_listing(_("Expected"), model), *_listing(_("Got"), own)])


def _missing_and_extra(missing: Counter[Row], extra: Counter[Row]) -> str:
    sides = ((_("Missing rows"), missing), (_("Extra rows"), extra))
    return "\n".join(
        line for name, rows in sides if rows for line in _listing(name, list(rows.elements()))
    )


def _listing(heading: str, rows: Sequence[Row]) -> Iterator[str]:
    yield f"{heading} ({len(rows)})"
    for row in rows[:_ROWS_SHOWN]:
        text = " | ".join("NULL" if value is None else repr(value) for value in row)
        yield "  " + printable(abridged(text, _LONGEST_ROW))
    if len(rows) > _ROWS_SHOWN:
        yield "  …"
