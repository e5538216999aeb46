"""What a query did to the tables, against what the reference's did."""

from collections import Counter
from collections.abc import Iterator

from msgspec.structs import replace

from bareme.grading.engine.sql.differences import RowsMismatch, missing_and_extra, only_in_form
from bareme.grading.engine.sql.fitting import fits_in_some_column_order
from bareme.model.queries import Change, Row, TableColumn, Tie
from bareme.support.i18n import _
from bareme.support.text import printable

_MOST_LINES = 30


def difference_of_tables(model: dict[str, Change], own: dict[str, Change]) -> RowsMismatch | None:
    tables = dict.fromkeys([*model, *own])
    found = (_of_table(t, model.get(t, Change()), own.get(t, Change())) for t in tables)
    return min(filter(None, found), key=lambda found: bool(found.doubt), default=None)


def _of_table(table: str, model: Change, own: Change) -> RowsMismatch | None:
    table = printable(table[:100])
    if _is_the_same_view_in_another_form(model, own):
        message = _("The view {table} has the right rows, under other names or in another order.")
        return RowsMismatch(message.format(table=table), _both_schemas(model, own), only_in_form())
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
        return RowsMismatch(message.format(table=table), missing_and_extra(missing, extra))
    # The kits of earlier releases recorded no constraints.
    has_other_constraints = model.constraints and model.constraints != own.constraints
    if has_other_constraints or set(model.columns or ()) != set(own.columns or ()):
        message = _("The table {table} has the right columns, with other types or constraints.")
        return RowsMismatch(message.format(table=table), _both_schemas(model, own), only_in_form())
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


def _both_schemas(model: Change, own: Change) -> str:
    lines = [*_schema(_("Expected"), model), *_schema(_("Got"), own)]
    if model.constraints and own.constraints:
        checked = model.constraints.checked_columns
        are_alike = replace(own.constraints, clauses=[]) == replace(model.constraints, clauses=[])
        if checked and checked == own.constraints.checked_columns and not are_alike:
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
        yield from (f"  {clause[:160]}" for clause in change.constraints.clauses[:_MOST_LINES])
        checked = change.constraints.checked_columns[:_MOST_LINES]
        yield from (f"  CHECK ({name[:60]} …)" for name in checked)
