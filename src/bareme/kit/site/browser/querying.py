"""Running a student's SQL file as its checks do: each question on a copy of the database."""

import os
import sqlite3
import tempfile
from contextlib import closing, suppress

from bareme.confined.sql.running import REFUSALS, fresh_copy
from bareme.grading.engine.sql.running import as_sent
from bareme.kit.site.browser.running import write_files
from bareme.kit.site.browser.whereabouts import place
from bareme.kit.site.browser.worker import WebWorker, post
from bareme.model.exercise import Exercise
from bareme.model.recording import RECORDING, read_recording
from bareme.model.report import Location
from bareme.source_text.sql.numbering import queries_in, sections_of
from bareme.source_text.sql.statements import Statement
from bareme.support.i18n import _, ngettext
from bareme.support.text import abridged

_MOST_ROWS = 100
_WIDEST_CELL = 60


def run_queries(worker: WebWorker, exercise: Exercise, file: str, text: str) -> None:
    """Each statement's rows or error, under a link to its line."""
    expected = read_recording(exercise.grader[RECORDING]).queries
    answers = queries_in(sections_of(text, expected))
    has_changed = False
    for label, statements in answers.items():
        after = expected[label].after if label in expected else []
        if after or has_changed:
            post(worker, "output", stream="note", text=_starting_point(after))
        with closing(_database_of(exercise)) as database:
            with suppress(*REFUSALS):
                for statement in (s for earlier in after for s in answers.get(earlier, ())):
                    database.execute(statement.text).close()
            before = _state(database)
            for statement in statements:
                _show(worker, database, file, statement)
            has_changed |= _state(database) != before


def _starting_point(after: list[str]) -> str:
    if not after:
        return _("As in the checks, this question starts again from the original database.")
    return _(
        "As in the checks, this question starts from the original database, changed only by your "
        "answers to: {numbers}."
    ).format(numbers=", ".join(after))


def _state(database: sqlite3.Connection) -> tuple[int, object]:
    return database.total_changes, database.execute("PRAGMA schema_version").fetchone()


def _show(worker: WebWorker, database: sqlite3.Connection, file: str, statement: Statement) -> None:
    post(worker, "place", **place(Location(file, statement.line)))
    try:
        outcome = _outcome(database.execute(statement.text))
    except REFUSALS as error:
        refusal = _("SQLite refuses your query: {error}").format(error=error)
        post(worker, "output", stream="stderr", text=f"{refusal}\n")
    else:
        post(worker, "output", stream="stdout", text=f"{outcome}\n")


def _database_of(exercise: Exercise) -> sqlite3.Connection:
    name = exercise.definition.database[0]
    with tempfile.TemporaryDirectory() as folder:
        write_files(folder, {name: as_sent((exercise.grader | exercise.support)[name])})
        return fresh_copy(os.path.join(folder, name))


def _outcome(cursor: sqlite3.Cursor) -> str:
    if not cursor.description:
        count = max(cursor.rowcount, 0)
        return ngettext("{count} row changed.", "{count} rows changed.", count).format(count=count)
    rows = cursor.fetchmany(_MOST_ROWS + 1)
    names = [column[0] for column in cursor.description]
    cursor.close()  # or a table that was not read to its end stays locked
    table = [list(map(_cell, row)) for row in (names, *rows[:_MOST_ROWS])]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [" | ".join(map(str.ljust, row, widths)).rstrip() for row in table]
    lines.insert(1, "-+-".join("-" * width for width in widths))
    if len(rows) > _MOST_ROWS:
        lines.append(_("Only the first {count} rows are shown.").format(count=_MOST_ROWS))
    return "\n".join(lines)


def _cell(value: object) -> str:
    text = "NULL" if value is None else str(value).replace("\n", " ")
    return abridged(text, _WIDEST_CELL)
