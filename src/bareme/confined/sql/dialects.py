"""Reading a query as other database systems would, with sqlglot, and translating it for SQLite."""

import json
import logging
import re
import sqlite3
from contextlib import closing
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from . import slips
from .rewriting import for_sqlite
from .running import REFUSALS, fresh_copy
from .schemas import quoted, schemas_of

_DIALECTS = ("", "postgres", "mysql", "tsql", "oracle")  # the first is sqlglot's blend of all
_STATEMENTS = (
    *(exp.Query, exp.DML, exp.DDL, exp.Alter, exp.Drop, exp.TruncateTable),
    *(exp.Transaction, exp.Commit, exp.Use),
)
_SQLGLOT_LACKS = re.compile(
    r"""
    ^create\s+(or\s+replace\s+)?(assertion|domain|function|procedure|trigger|type)\b
    | ^rename\s+table\b | ^table\s+\w+$
    | ^insert\s+into\s+\w+\s+set\b | \bcorresponding\s+(by|select)\b | \bunique\s*\(\s*select\b
    | \((leading|trailing|both)\s+from\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SQLITE_LACKS = re.compile(
    r"(?i)not currently supported|may not be dropped|^cannot (add|drop|modify) "
)
_MISSING = re.compile(r"no such (?P<kind>function|column|table): (?:\w+\.)*(?P<name>\w+)")
_SHORT_CAST = re.compile(r"(?i)::|\b(date|time|timestamp)\s*'")


class _Reading(NamedTuple):
    """What one dialect makes of a statement.

    `translation` is empty if there is none. With `is_exact`, sqlglot has mended no slip in it.
    """

    translation: str
    is_exact: bool


def readings(database: str, before: list[str], statements: list[str], error: str) -> str:
    """Reads the statements in each dialect. SQLite gave this `error`, if any.

    Gives the JSON of a `grading.engine.sql.dialects.Readings`.
    """
    logging.getLogger("sqlglot").disabled = True
    known = _names_in(database, [*before, *statements[:-1]])
    missing = _MISSING.fullmatch(error)
    is_lacking = bool(missing or _SQLITE_LACKS.search(error) or any(map(_syntax_error, statements)))
    is_valid = False
    translations: dict[tuple[str, ...], bool] = {}
    # What SQLite runs keeps its operators, or 7 / 2 would pass for MySQL's 3.5.
    dialects = _DIALECTS if error else ["sqlite"]
    for dialect in dialects:
        read = list(filter(None, (_read(text, dialect, known, missing) for text in statements)))
        if len(read) == len(statements):
            is_valid |= is_lacking
            translation = tuple(reading.translation for reading in read)
            is_exact = (is_lacking or not error) and all(reading.is_exact for reading in read)
            if all(translation):
                translations[translation] = translations.get(translation, False) or is_exact
    return json.dumps({"is_valid": is_valid, "translations": list(translations.items())})


def _read(
    text: str, dialect: str, known: set[str], missing: re.Match[str] | None
) -> _Reading | None:
    """Reads a statement in one dialect, or gives None if it is not valid there.

    `missing` is a name that SQLite does not know.
    """
    syntax_error = _syntax_error(text)
    if syntax_error and _SQLGLOT_LACKS.search(text):
        return _Reading("", False)
    try:
        tree = sqlglot.parse_one(text, read=dialect)
    except (SqlglotError, RecursionError):
        tree = None
    if not isinstance(tree, _STATEMENTS):
        is_at_fault = syntax_error or (missing and missing["name"] in text)
        return None if is_at_fault else _Reading(text, True)
    if slips.has_unknown_names(tree, known):
        return None
    if missing and slips.is_only_a_name(missing["kind"], missing["name"], tree):
        return None
    is_exact = True
    if syntax_error or missing:
        # Written back in its own dialect, it must be what the student wrote.
        written_back = tree.sql(dialect)
        later_error = _syntax_error(written_back)
        outlines = [slips.outline_of(each, dialect) for each in (text, written_back)]
        is_mended = syntax_error not in ("", later_error) and slips.was_mended(*outlines)
        if is_mended or any(map(slips.is_malformed, tree.walk())):
            return None
        is_still_foreign = not syntax_error or later_error or _SHORT_CAST.search(text)
        is_exact = bool(is_still_foreign) and outlines[0] == outlines[1]
    try:
        return _Reading(
            for_sqlite(tree).sql("sqlite", unsupported_level=ErrorLevel.RAISE), is_exact
        )
    except SqlglotError:
        return _Reading("", is_exact)


def _syntax_error(text: str) -> str:
    """SQLite's syntax error, if it has one."""
    with closing(sqlite3.connect(":memory:")) as connection:
        error = _compile(connection, text)
        # SQLite looks for the table to alter before it reads the rest.
        if missing := re.fullmatch(r"no such table: (?:main\.)?(\w+)", error):
            connection.execute(f"CREATE TABLE {quoted(missing[1])} (anything)")
            error = _compile(connection, text)
    return error if re.search("syntax error|incomplete input|unrecognized token", error) else ""


def _compile(connection: sqlite3.Connection, text: str) -> str:
    try:
        connection.execute(f"EXPLAIN {text}").close()
    except REFUSALS as error:
        return str(error)
    return ""


def _names_in(database: str, earlier: list[str]) -> set[str]:
    """The database's tables and columns, and any word of an earlier statement that may add some."""
    with closing(fresh_copy(database)) as connection:
        schemas = schemas_of(connection)
    names = {*schemas, *(name for schema in schemas.values() for name in schema.names)}
    defining = (text.lower() for text in earlier if re.match(r"(?i)create|alter", text))
    return names | {word for text in defining for word in re.findall(r"\w+", text)}
