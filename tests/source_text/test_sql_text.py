"""Finding numbered queries, and what their order depends on."""

from itertools import product

import pytest

from bareme.source_text.sql.numbering import label_of, queries_in, sections_of
from bareme.source_text.sql.ordering import ordering_of
from bareme.source_text.sql.statements import statements_in


def found(text, labels=("1", "2", "3")):
    queries = queries_in(sections_of(text, labels))
    return {label: [" ".join(s.text.split()) for s in own] for label, own in queries.items()}


@pytest.mark.parametrize(
    "heading",
    [
        "-- {}\n",
        "--{}.\n",
        "-- Question {} : l'année\n",
        "-- {} les titres\n",
        "/* Q{} */ ",
        "/*\n * Requête n°{}\n * l'année\n */\n",
        "------ QUESTION 0{} ------\n",
        "# {}\n",
        "{}) ",
        "{})",
        "{}. Donner l'année du film\n",
        "Question {} :\n",
        "Q{}\n",
        "--\u00a0Question\u00a0{}\n",
    ],
)
@pytest.mark.parametrize("end", [";\n", "\n"])
def test_each_way_to_number(heading, end):
    text = heading.format(1) + "SELECT 'a;b'" + end + heading.format(2) + "SELECT b FROM t"
    assert found(text) == {"1": ["SELECT 'a;b'"], "2": ["SELECT b FROM t"]}


@pytest.mark.parametrize(
    "first",
    [
        "SELECT 'O'Brien';",
        "SELECT (1;",
        "SELECT 1 /* never closed",
        "-- 2 rows\nSELECT 1",
        "-- 1990\nSELECT 1",
        "SELECT 1 IN (3,\n2)\nAND 1",
        "SELECT 1\nUNION\nSELECT 2",
        "INSERT INTO t\nSELECT 1",
        "CREATE TRIGGER x AFTER INSERT ON t BEGIN\nDELETE FROM u; END;",
    ],
)
def test_one_query_does_not_spoil_the_next(first):
    queries = found(f"-- 1\n{first}\n-- 2\nSELECT 'b';")
    assert (len(queries.pop("1")), queries) == (1, {"2": ["SELECT 'b'"]})


@pytest.mark.parametrize("labels", [None, ("1", "2", "3")])
@pytest.mark.parametrize("heading", ["-- {}\n", "-- Question {}\n\n", "-- {}. Titles\n", "{})\n"])
@pytest.mark.parametrize(
    "answer",
    [
        "-- 1. join the tables\n-- 2. keep the old ones\nSELECT a FROM t WHERE b;",
        "-- 1) choose\nSELECT a\n-- 2) read\nFROM t\n\n-- 3) keep\nWHERE b",
        "SELECT a\n  -- 1 read\n  FROM t\n  -- 2 keep\n  WHERE b;",
        "SELECT a FROM t WHERE b;\n-- 1. join the tables\n-- 2. keep the old ones",
    ],
)
def test_the_steps_of_an_answer_are_not_questions(labels, heading, answer):
    text = "".join(f"{heading.format(number)}{answer}\n\n" for number in (1, 2, 3))
    assert found(text, labels) == {label: ["SELECT a FROM t WHERE b"] for label in "123"}


def test_steps_may_share_a_comment_or_have_a_statement_each():
    text = (
        "-- 1\n-- 2\n/* 1. join\n2. keep */ SELECT 2;\n-- 3\n-- 1. make\nBEGIN;\n-- 2. end\nCOMMIT"
    )
    assert found(text) == {"2": ["SELECT 2"], "3": ["BEGIN", "COMMIT"]}


@pytest.mark.parametrize("labels", [None, ("1", "2", "3")])
@pytest.mark.parametrize("above", ["-- Exercice 1\n", "-- Exercice 2\n", "-- 1\n-- 2\n-- 3\n\n"])
@pytest.mark.parametrize("first", ["SELECT 1;", "SELECT 1", ""])
def test_questions_under_a_title_are_not_steps(labels, above, first):
    queries = found(f"{above}-- 1. Titles\n{first}\n-- 2. Years\nSELECT 2", labels)
    assert queries == {"2": ["SELECT 2"]} | ({"1": ["SELECT 1"]} if first else {})


def test_statements_keep_their_lines_and_may_lack_a_semicolon():
    statements = statements_in("-- a\nSELECT 1\n\nSELECT 2; ...", first_line=10)
    assert statements == [("SELECT 1", 11), ("SELECT 2", 13)]


WHOLE_STATEMENTS = [
    "SELECT replace(a, 'x', 'y'), truncate(b, 1) FROM t UNION ALL\nSELECT * FROM u",
    "SELECT a FROM t ORDER BY a FETCH FIRST 1 ROW WITH TIES",
    "WITH a(x) AS (SELECT 1), b AS (SELECT 2)\nSELECT * FROM a",
    "WITH a AS (SELECT 1)\nINSERT INTO t\nSELECT * FROM a",
    "INSERT INTO t (a)\nWITH b AS (SELECT 1)\nSELECT * FROM b",
    "INSERT OR ROLLBACK INTO t VALUES (1) ON CONFLICT DO\nUPDATE SET a = 2",
    "REPLACE INTO t DEFAULT VALUES",
    "UPDATE t SET a = CASE WHEN a THEN 'x' END",
    "DELETE FROM t",
    "CREATE TABLE t (a REFERENCES u ON\nDELETE CASCADE)",
    "CREATE VIEW v AS\nSELECT 1",
    'CREATE VIEW v AS WITH RECURSIVE "a b" AS (SELECT 1)\nSELECT 2',
    "SELECT begin FROM t ORDER BY begin",
    "ROLLBACK TO SAVEPOINT a",
    "CREATE TRIGGER x AFTER\nUPDATE ON t BEGIN\nDELETE FROM u; END",
    "ALTER TABLE t\nDROP COLUMN a",
    "ALTER TABLE t ADD a REFERENCES u ON\nUPDATE SET NULL",
    "DROP TABLE IF EXISTS t",
    "TRUNCATE t",
    "PRAGMA foreign_keys = 1",
    "PRAGMA foreign_keys = ON",
    "BEGIN",
    "COMMIT",
]


@pytest.mark.parametrize("gap", ["\n", " "])
def test_a_semicolon_may_be_missing_between_any_two_statements(gap):
    for pair in product(WHOLE_STATEMENTS, repeat=2):
        assert tuple(statement.text for statement in statements_in(gap.join(pair))) == pair


def test_a_subquery_that_lacks_its_parentheses_is_not_a_second_statement():
    for operator in ("=", "IN", "> ALL"):
        assert len(statements_in(f"SELECT a FROM t WHERE a {operator}\nSELECT b FROM t")) == 1


def test_labels():
    assert [label_of(name) for name in ("q3", "3.a", "q2_1", "bonus")] == ["3", "3a", "2.1", ""]


def test_only_the_outer_query_orders_and_limits():
    assert not ordering_of("SELECT 'order by', (SELECT a FROM t ORDER BY a LIMIT 1)").is_ordered
    for limit in ("LIMIT 2 OFFSET 3", "limit 3, 2"):
        assert ordering_of(f"SELECT a ORDER BY a {limit}") == (
            True,
            True,
            "SELECT a ORDER BY a ",
            3,
        )
