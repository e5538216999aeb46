"""A hidden database catches a result that is spelt out, and no right query."""

import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from bareme.course.queries import with_queries
from bareme.exercises.deriving.sql import trials
from bareme.exercises.deriving.sql.search import hidden_database
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise

KEYS = """
CREATE TABLE director (id INTEGER PRIMARY KEY, name TEXT NOT NULL, city TEXT, zip TEXT, died INT);
CREATE TABLE film (id INTEGER PRIMARY KEY, title TEXT UNIQUE, year INT CHECK (year > 1900),
  minutes INT, maker INT REFERENCES director);
"""
NO_KEYS = """
CREATE TABLE director (id INT, name TEXT, city TEXT, zip TEXT, died INT);
CREATE TABLE film (id INT, title TEXT, year INT, minutes INT, maker INT);
"""
ROWS = """
CREATE VIEW recent AS SELECT * FROM film WHERE year >= 2000;
INSERT INTO director VALUES (11, 'Scott', 'Lyon', '69', NULL), (12, 'Varda', 'Sète', '34', 2019),
  (13, 'Jeunet', 'Lyon', '69', NULL), (14, 'Sciamma', 'Sète', '34', NULL);
INSERT INTO film VALUES (1, 'Alien', 1979, 117, 11), (2, 'Blade Runner', 1982, 118, 11),
  (3, 'Cléo de 5 à 7', 1962, 90, 12), (4, 'L''Été', 2001, 122, 13), (5, 'Tomboy', 2011, 82, 14),
  (6, 'Gladiator', 2001, 155, 11), (7, 'Delicatessen', 1991, 99, 13);
"""
JOINED = "director JOIN film ON director.id = maker"
RIGHT = {
    "SELECT count(*) FROM film": f"SELECT count(DISTINCT title) FROM {JOINED}",
    "SELECT avg(minutes) FROM film": "SELECT sum(minutes) * 1.0 / count(*) FROM film",
    "SELECT max(year) FROM film": "SELECT year FROM film ORDER BY year DESC LIMIT 1",
    "SELECT title FROM film ORDER BY minutes DESC LIMIT 1": (
        "SELECT title FROM film WHERE minutes = (SELECT max(minutes) FROM film)"
    ),
    "SELECT year FROM film WHERE title = 'Alien'": "SELECT year FROM film WHERE title LIKE 'Ali%'",
    f"SELECT name, count(*) FROM {JOINED} GROUP BY maker": (
        f"SELECT name, count(title) FROM {JOINED.replace('JOIN', 'LEFT JOIN')} GROUP BY name"
    ),
    "SELECT name FROM director WHERE zip = '34'": "SELECT name FROM director WHERE city = 'Sète'",
    "SELECT title FROM recent": "SELECT title FROM film WHERE year > 2000",
}
WRITES = {
    "UPDATE film SET minutes = 85 WHERE id = 5": (
        "UPDATE film SET minutes = minutes + 3 WHERE title = 'Tomboy'"
    ),
    "INSERT INTO director VALUES (15, 'Demy', 'Nantes', '44', 1990)": (
        "INSERT INTO director SELECT max(id) + 1, 'Demy', 'Nantes', '44', 1990 FROM director"
    ),
}
DELETION = "DELETE FROM film WHERE year < 1980"


def derive(database, queries):
    reference = "".join(f"-- {number}\n{query};\n" for number, query in enumerate(queries, 1))
    definition = Definition("Films", ["q.sql"], database=["public"])
    content = database.encode() if isinstance(database, str) else database
    exercise = Exercise("ex", definition, {"public": content}, {"q.sql": reference.encode()}, {})
    return hidden_database(with_queries(exercise))


def result(script, query):
    """The rows of a SELECT, else the database afterwards."""
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(script)
        rows = database.execute(query).fetchall()
        return Counter(rows if query.startswith("SELECT") else database.iterdump())


@pytest.fixture(scope="module", params=[KEYS, NO_KEYS], ids=["keys", "no keys"])
def scripts(request):
    hidden, remarks = derive(request.param + ROWS, [*RIGHT, *WRITES, DELETION])
    assert remarks == []
    return request.param + ROWS, hidden


def test_every_result_gains_a_row(scripts):
    public, hidden = scripts
    assert [query for query in RIGHT if not result(hidden, query) - result(public, query)] == []
    assert result(hidden, DELETION) != result(hidden, "DELETE FROM film WHERE id IN (1, 3)")


def test_right_queries_still_agree(scripts):
    for script in scripts:
        for query, otherwise in (RIGHT | WRITES).items():
            assert result(script, query) == result(script, otherwise), query


def test_a_binary_file_with_odd_contents_gives_the_same_script_each_time():
    public = """
    CREATE TABLE "a ""b" (code TEXT PRIMARY KEY, n INT, twice AS (2 * n), raw) WITHOUT ROWID;
    CREATE TABLE log (id INTEGER PRIMARY KEY AUTOINCREMENT, note TEXT);
    INSERT INTO "a ""b" VALUES ('A1', 1, x'00'), ('A2', 5, 9e999), ('A3', 9, 'a' || char(13, 10));
    INSERT INTO log VALUES (1, 'kept'), (9, 'gone'); DELETE FROM log WHERE id = 9;
    CREATE TRIGGER logging AFTER INSERT ON "a ""b" BEGIN INSERT INTO log (note) VALUES (1); END;
    """
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(public)
        file = database.serialize()
    total = 'SELECT sum(twice) FROM "a ""b"'
    queries = ["BEGIN; DELETE FROM log; COMMIT", total]
    hidden, remarks = derive(file, queries)
    assert (hidden, []) == derive(file, queries) == (hidden, remarks)
    assert result(hidden, total) != result(public, total)
    for unchanged in ("log", "sqlite_sequence", "sqlite_master WHERE type = 'trigger'"):
        query = f"SELECT * FROM {unchanged}"
        assert result(hidden, query) == result(public, query)


def test_remarks_name_the_queries_that_are_not_covered(monkeypatch):
    monkeypatch.setattr(trials, "_MOST_STEPS_OF_A_QUERY", 50_000)
    long = (
        "WITH n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 1e6) SELECT max(x) FROM n"
    )
    queries = [
        "SELECT count(*) FROM film",
        "SELECT title FROM film WHERE title = 'Alien'",
        long,
        "SELECT nothing_ FROM film",
        "SELECT title FROM film ORDER BY random() LIMIT 1",
    ]
    hidden, remarks = derive(KEYS + ROWS, queries)
    assert hidden
    causes = ["for query 2:", "3 is too slow", "4 fails", "5 uses chance"]
    assert all(cause in remark for cause, remark in zip(causes, remarks, strict=True))


@pytest.mark.parametrize(
    ("database", "cause"),
    [
        ("CREATE TABLE t (x", "incomplete input"),
        ("CREATE VIRTUAL TABLE t USING fts5(x)", "t is a virtual table"),
        ("CREATE TABLE t (x); INSERT INTO t VALUES (zeroblob(2000000))", "too large"),
        ("CREATE TABLE t (x); INSERT INTO t VALUES (zeroblob(21000000))", "more than 20 MB"),
        ("CREATE TABLE t (x)", "no query has a result"),
    ],
)
def test_the_cause_is_named_when_there_is_no_script(database, cause):
    hidden, (remark,) = derive(database, ["SELECT x FROM t"])
    assert (hidden, cause in remark) == ("", True), remark
