"""A table's columns and constraints, in a form that does not depend on how they were written."""

import hashlib
import random
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby, pairwise
from typing import Any, NamedTuple

_AFFINITIES = {"INT": "INTEGER", "CHAR": "TEXT", "CLOB": "TEXT", "TEXT": "TEXT", "BLOB": "BLOB"}
_TOKEN = re.compile(
    r"""--.*|/\*[\s\S]*?\*/|'(?:[^']|'')*'|"[^"]*"|`[^`]*`|\[[^\]]*\]|\d+\.\d+|\w+|\s+|\S"""
)
_USUAL_SAMPLES = [*range(-2, 22), -(10**9), 10**9, "", " ", "a", "Z", "abc", "1900-01-01"]
_LONGEST_SAMPLE = 300
_MIXED_ROWS = 3000


class Schema(NamedTuple):
    """The definition of one table or view.

    `columns` hold the fields of a `model.queries.TableColumn`, by name. `checks` are the conditions
    as they were written. A table `lacks_a_parent` if a foreign key points to no table.
    """

    table: str
    columns: dict[str, dict[str, Any]]
    clauses: list[str]
    checks: list[str]
    refinements: list[str]
    lacks_a_parent: bool
    is_view: bool

    @property
    def names(self) -> list[str]:
        return list(self.columns)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def schemas_of(connection: sqlite3.Connection) -> dict[str, Schema]:
    query = "SELECT name, type, sql FROM sqlite_master WHERE type IN ('table', 'view')"
    found = connection.execute(f"{query} AND name NOT GLOB 'sqlite_*'").fetchall()
    tables = {name.lower() for name, _type, _sql in found}
    schemas = {}
    for name, type, sql in found:
        columns = _columns(connection, name)
        clauses = {
            *_unique_clauses(connection, name),
            *_foreign_clauses(connection, name),
            *_default_clauses(connection, name),
            *_collations_in(sql),
            *_indexes_and_triggers(connection, name),
        }
        parents = {column["references"] for column in columns.values()} - {""}
        schemas[name.lower()] = Schema(
            name,
            columns,
            sorted(clauses),
            list(_checks_in(sql)),
            sorted(_refinements(connection, name, sql)) if type == "table" else [],
            not parents <= tables,
            type == "view",
        )
    return schemas


def _columns(connection: sqlite3.Connection, table: str) -> dict[str, dict[str, Any]]:
    keys = 'SELECT "from", "table" FROM pragma_foreign_key_list(?)'
    references = {own.lower(): other.lower() for own, other in connection.execute(keys, [table])}
    # The columns that are `hidden` in this way are a virtual table's own.
    columns = 'SELECT name, upper(type), pk, "notnull" FROM pragma_table_xinfo(?) WHERE hidden <> 1'
    return {
        name.lower(): {
            "name": name.lower(),
            "type": _affinity(type),
            "is_key": bool(key),
            "is_required": bool(key or required),
            "references": references.get(name.lower(), ""),
        }
        for name, type, key, required in connection.execute(columns, [table]).fetchall()
    }


def _affinity(type: str) -> str:
    return next((kind for word, kind in _AFFINITIES.items() if word in type), "REAL")


def _refinements(connection: sqlite3.Connection, table: str, definition: str) -> Iterator[str]:
    """Its AUTOINCREMENT and its lengths. The 11 of `INT(11)` is only a width on MySQL's screen."""
    if {"autoincrement", "auto_increment"} & set(_words_of(definition)):
        yield "AUTOINCREMENT"
    query = "SELECT name, upper(type) FROM pragma_table_info(?)"
    for name, type in connection.execute(query, [table]):
        if (length := re.search(r"\(.*\)", "".join(type.split()))) and "INT" not in type:
            yield f"{name.lower()} {_affinity(type)}{length[0].replace(',0)', ')')}"


def _primary_key(connection: sqlite3.Connection, table: str) -> list[str]:
    query = "SELECT name FROM pragma_table_info(?) WHERE pk ORDER BY pk"
    return [name.lower() for (name,) in connection.execute(query, [table])]


def _unique_clauses(connection: sqlite3.Connection, table: str) -> Iterator[str]:
    """The table's UNIQUE clauses, without those that follow from its key or from another."""
    indexes = 'SELECT name FROM pragma_index_list(?) WHERE "unique" AND NOT partial'
    parts = "SELECT coalesce(name, '…') FROM pragma_index_info(?)"
    groups = [
        {name.lower() for (name,) in connection.execute(parts, index)}
        for index in connection.execute(indexes, [table]).fetchall()
    ]
    key = set(_primary_key(connection, table))
    for group in groups:
        if not (key and key <= group) and not any(other < group for other in groups):
            yield f"UNIQUE ({', '.join(sorted(group))})"


def _foreign_clauses(connection: sqlite3.Connection, table: str) -> Iterator[str]:
    query = 'SELECT id, "table", on_delete, on_update, "from", "to" FROM pragma_foreign_key_list(?)'
    parts = connection.execute(f"{query} ORDER BY id, seq", [table]).fetchall()
    for (_id, parent, *actions), group in groupby(parts, key=lambda part: part[:4]):
        sources, targets = zip(*(part[4:] for part in group), strict=True)
        if None in targets:
            targets = (*_primary_key(connection, parent), *"?" * len(sources))
        pairs = sorted(zip(map(str.lower, sources), map(str.lower, targets), strict=False))
        own, others = (", ".join(names) for names in zip(*pairs, strict=True))
        yield f"FOREIGN KEY ({own}) REFERENCES {parent.lower()} ({others})" + "".join(
            f" ON {event} {action}"
            for event, action in zip(("DELETE", "UPDATE"), actions, strict=True)
            if action not in ("NO ACTION", "RESTRICT")
        )


def _default_clauses(connection: sqlite3.Connection, table: str) -> Iterator[str]:
    query = "SELECT name, dflt_value FROM pragma_table_info(?) WHERE dflt_value NOT NULL"
    for name, written in connection.execute(query, [table]).fetchall():
        if (value := _default(connection, written)) is not None:
            yield f"{name.lower()} DEFAULT {value}"


def _default(connection: sqlite3.Connection, written: str) -> str | None:
    """One spelling for a default value: the same on any day, and for `0`, `'0'` and `FALSE`."""
    clocks = "CURRENT_DATE", "CURRENT_TIME", "CURRENT_TIMESTAMP"
    try:
        query = f"SELECT ({written}), ({written}), {', '.join(clocks)}"
        value, again, *times = connection.execute(query).fetchone()
    except sqlite3.OperationalError:  # a bare word, which SQLite takes as text
        return written
    if value != again or re.search(r"(?i)current_|'now'|\(\)", written):
        return clocks[times.index(value)] if value in times else "".join(written.lower().split())
    if value is None:
        return None
    return re.sub(r"^(-?\d+)\.0*$", r"\1", str(value))


def _words_of(definition: str) -> list[str]:
    """The tokens of a definition, without its comments, and with its names in lower case."""
    tokens = (token for token in _TOKEN.findall(definition) if token.strip())
    kept = (token for token in tokens if not token.startswith(("--", "/*")))
    return [token if token[0] == "'" else token.strip('"`[]').lower() for token in kept]


def _collations_in(definition: str) -> Iterator[str]:
    """The COLLATE clauses. A column's name is the word after a comma or the first parenthesis."""
    column, depth = "", 0
    for word, following in pairwise(_words_of(definition)):
        depth += (word == "(") - (word == ")")
        if depth == 1 and word in ("(", ","):
            column = following
        elif depth == 1 and word == "collate" and following != "binary":
            yield f"{column} COLLATE {following.upper()}"


def _indexes_and_triggers(connection: sqlite3.Connection, table: str) -> Iterator[str]:
    """The table's triggers and indexes, without their names, but for plain unique indexes."""
    query = """
        SELECT type, sql FROM sqlite_master WHERE tbl_name = :table COLLATE NOCASE AND (
            type = 'trigger'
            OR name IN (SELECT name FROM pragma_index_list(:table) WHERE partial OR NOT "unique")
        )
    """
    for type, sql in connection.execute(query, {"table": table}).fetchall():
        words = _words_of(sql)
        del words[words.index(type) + 1]  # SQLite stores the name just after
        text = " ".join(word for word in words[1:] if word != "asc")
        yield text.replace(" for each row ", " ")


def _checks_in(definition: str) -> Iterator[str]:
    tokens = iter(_TOKEN.findall(definition))
    for token in tokens:
        if token.lower() == "check":
            condition, depth = "", 0
            for part in tokens:
                condition += part
                depth += (part == "(") - (part == ")")
                if part == ")" and not depth:
                    break
            yield condition


def constraints_of(
    schema: Schema, samples: list[Any] | None, is_late: Callable[[], bool]
) -> dict[str, Any]:
    """Tries a table's CHECKs, and gives the fields of a `model.queries.Constraints`.

    To compare two tables, the second is given the `samples` of the first. They gain any value that
    it spells and they lack, and so differ.
    """
    tokens = [token for check in schema.checks for token in _TOKEN.findall(check)]
    # SQLite tells É from é, so a column keeps the spelling that the condition gives it.
    words = {word.lower(): word for word in (token.strip('"`[]') for token in tokens)}
    checked = [words[name] for name in sorted(words.keys() & schema.columns.keys())]
    spelt = list(_values_in(tokens, schema))
    if samples is None:
        samples = [*_USUAL_SAMPLES, *(near for value in spelt for near in _near(value))]
    samples = sorted({*samples, *spelt}, key=repr) if checked else []
    refused = _refused(schema, checked, samples, is_late) if checked else []
    return {
        "clauses": schema.clauses,
        "checked_columns": [name.lower() for name in checked],
        "samples": samples,
        "refusals": hashlib.sha256(repr(refused).encode()).hexdigest()[:16],
        "lacks_a_parent": schema.lacks_a_parent,
        "refinements": schema.refinements,
    }


def _values_in(tokens: list[str], schema: Schema) -> Iterator[int | float | str]:
    """The numbers and texts that the conditions spell out. A pattern gives a text that matches."""
    for token in tokens:
        if re.fullmatch(r"[0-9]{1,15}(\.[0-9]+)?", token):
            yield int(float(token)) if float(token).is_integer() else float(token)
        elif token[0] == "'" or (token[0] == '"' and token[1:-1].lower() not in schema.columns):
            text = token[1:-1].replace("''", "'")
            yield re.sub(r"[%*]", "", text)


def _near(value: int | float | str) -> list[int | float | str]:
    """Values on either side of a bound, which may be one on a text's length."""
    if isinstance(value, str):
        return [f"{value}a", f"a{value}", f"a{value}a", value[:-1]]
    numbers = [sign * value + step for sign in (1, -1) for step in (-1, -0.001, 0, 0.001, 1)]
    lengths = [n for n in numbers if isinstance(n, int) and 0 < n <= _LONGEST_SAMPLE]
    return [*numbers, *("a" * length for length in lengths)]


def _refused(
    schema: Schema, checked: list[str], samples: list[Any], is_late: Callable[[], bool]
) -> list[Any]:
    types = [schema.columns[name.lower()]["type"] for name in checked]
    table = quoted(schema.table)
    columns = ", ".join(f"{quoted(n)} {type}" for n, type in zip(checked, types, strict=True))
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.set_progress_handler(is_late, 10_000)
        connection.execute(f"CREATE TABLE {table} ({columns})")
        marks = ", ".join("?" * len(checked))
        connection.executemany(f"INSERT INTO {table} VALUES ({marks})", _rows(types, samples))
        condition = " AND ".join(schema.checks)
        query = f"SELECT _rowid_ FROM {table} WHERE NOT ({condition}) ORDER BY 1"
        try:
            return connection.execute(query).fetchall()
        except sqlite3.OperationalError:  # as when a JSON function meets a sample
            return ["".join(condition.lower().split())]


def _rows(types: list[str], samples: list[Any]) -> Iterator[list[Any]]:
    """Rows to try: each sample alone among NULLs, which a CHECK lets pass, and then mixed."""
    kinds = {"INTEGER": int, "TEXT": str}
    suited = [[s for s in samples if isinstance(s, kinds.get(type, object))] for type in types]
    for place, values in enumerate(suited):
        for value in (None, *values):
            yield [value if other == place else None for other in range(len(types))]
    draw = random.Random(0).random  # the one method that is the same in every Python
    if len(types) == 1:
        return
    for number in range(_MIXED_ROWS):
        share_of_nulls = 0.5 if number % 2 else 0.0
        yield [
            None if draw() < share_of_nulls else values[int(draw() * len(values))]
            for values in suited
        ]
