"""SQL exercises, from a teacher's correction to marks and a kit."""

import sqlite3
import zipfile
from contextlib import closing

import msgspec
import pytest
from courses import bareme, given_to_students, grade, write

from bareme.course.loading import load_exercises
from bareme.grading.engine.sql.expecting import expected_queries
from bareme.grading.engine.sql.judging import QueryJudge
from bareme.model.queries import Query
from bareme.model.submission import SourceFile, Work
from bareme.support.errors import UserError

SCRIPT = """
CREATE TABLE film (id INTEGER PRIMARY KEY, title TEXT, year INTEGER);
INSERT INTO film VALUES (1, 'Alien', 1979), (2, 'Été', 1986), (3, 'Brazil', 1986), (4, 'Up', 2009);
"""
RIGHT = {
    1: "SELECT title FROM film WHERE year < 2000",
    2: "SELECT title FROM film ORDER BY year DESC",
    3: "SELECT DISTINCT year FROM film",
    4: "UPDATE film SET year = 1985 WHERE title = 'Été'",
    5: "CREATE TABLE seen (film INTEGER REFERENCES film, day TEXT)",
    6: "INSERT INTO seen VALUES (1, 'Monday')",
    7: "SELECT title, year FROM film ORDER BY year LIMIT 2",
}
OTHERWISE = {
    1: "select title as name from film where year <= 1999 order by 1 desc",
    2: "SELECT title FROM film ORDER BY -year, title",
    3: "SELECT year::numeric FROM film GROUP BY year",
    4: "UPDATE film SET year = year - 1 WHERE title = 'Été'; SELECT * FROM film",
    5: "CREATE TABLE Seen (day VARCHAR(9), film INT, FOREIGN KEY (film) REFERENCES film(id))",
    6: "INSERT INTO seen (day, film) VALUES ('Monday', 1)",
    7: "SELECT title, year FROM film ORDER BY year, title LIMIT 2",
}
LUCKY = "SELECT title FROM film WHERE id < 4"
WRONG = {
    1: "SELECT title FROM film WHERE year > 1980",
    2: "SELECT title FROM film ORDER BY year",
    3: "SELECT year FROM film",
    4: "UPDATE film SET year = 1985 WHERE year = 1986",
    5: "CREATE TABLE seen (film INTEGER, day TEXT)",
    6: RIGHT[6],
    7: "SELECT title,\n  yaer FROM film",
}
COUNTING = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 300000000) "
UNRULY = RIGHT | {
    1: COUNTING + "SELECT count(*) FROM n",
    2: "DROP TABLE film",
    3: "SELECT 1979 UNION SELECT 1986 UNION SELECT 2009",
    4: "ATTACH 'other.db' AS other",
    5: COUNTING + "SELECT x FROM n",
}
DOUBTFUL = {
    1: RIGHT[1] + ";\nSELECT * FROM film",
    3: "SELECT year FROM film GROUP BY GROUPING SETS ((year))",
    5: RIGHT[5].replace("TEXT", "DATE"),
    7: "SELECT year, title FROM film ORDER BY year LIMIT 2",
}
TOML = 'title = "Films"\nfiles = ["queries.sql"]\ndatabase = "films.sql"\n'


def numbered(queries, heading="-- {}\n"):
    return ";\n".join(heading.format(number) + query for number, query in queries.items())


def sql_course(folder, reference, toml=TOML):
    files = {"graders/ex/exercise.toml": toml, "graders/ex/films.sql": SCRIPT}
    return write(folder, files | {"reference/ex/queries.sql": reference})


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    toml = TOML + "[questions.q2]\npoints = 2\n"
    folder = sql_course(tmp_path_factory.mktemp("sql"), numbered(RIGHT), toml)
    work = {
        "wrong": numbered(WRONG),
        "unruly": numbered(UNRULY),
        "doubtful": numbered(DOUBTFUL),
        "unnumbered": ";\n".join(RIGHT.values()),
        "shifted": numbered({1: RIGHT[1], 2: RIGHT[3]}),
    }
    work["swapped"] = numbered(RIGHT | {1: RIGHT[3], 3: RIGHT[1]})
    write(folder, {f"submissions/{name}/queries.sql": text for name, text in work.items()})
    write(folder, {"submissions/otherwise/films (1).sql": SCRIPT})
    renamed = numbered(OTHERWISE, "/* Q{} */ ").replace("\n", "\r\n").encode("cp1252")
    (folder / "submissions/otherwise/TP Dupont.SQL").write_bytes(renamed)
    (folder / "submissions/loose.sql").write_bytes(numbered(RIGHT, "{}) ").encode("utf-16"))
    return folder


@pytest.fixture(scope="module")
def marks(course):
    return grade(course)


def statuses(report):
    return {int(id[1:]): question["status"] for id, question in report.questions.items()}


def feedback(report, number):
    return report.questions[f"q{number}"]["checks"][0]["feedback"]


def test_right_queries_pass_however_they_are_written_and_handed_in(marks):
    assert (marks["otherwise"].score, marks["loose"].score) == (8, 8)
    assert all(check["tamper_proof"] for check in marks["otherwise"].checks.values())


def test_feedback_says_what_differs(marks):
    wrong = marks["wrong"]
    assert [number for number, status in statuses(wrong).items() if status != "failed"] == [6]
    assert feedback(wrong, 1)["comparison"] == "Missing rows (1)\n  'Alien'\nExtra rows (1)\n  'Up'"
    assert "wrong order" in feedback(wrong, 2)["message"]
    assert "DISTINCT" in feedback(wrong, 3)["message"]
    assert "Extra rows (1)\n  3 | 'Brazil' | 1985" in feedback(wrong, 4)["comparison"]
    assert "REFERENCES film" in feedback(wrong, 5)["comparison"]
    assert "no such column: yaer" in feedback(wrong, 7)["message"]
    assert feedback(wrong, 7)["location"]["line"] == 15


def test_an_unruly_query_costs_only_its_question(marks):
    verdicts = [q["checks"][0]["verdict"] for q in marks["unruly"].questions.values()]
    wrong = "wrong_answer"
    assert verdicts == ["time", wrong, wrong, "exception", wrong, "pass", "pass"]


def test_what_is_in_doubt_goes_to_the_teacher(marks):
    assert set(statuses(marks["unnumbered"]).values()) == {"pending"}
    assert list(statuses(marks["shifted"]).values())[:4] == [
        "passed",
        "failed",
        "pending",
        "missing",
    ]
    assert [n for n, status in statuses(marks["swapped"]).items() if status == "pending"] == [1, 3]
    assert statuses(marks["doubtful"])[2] == "missing"
    assert {statuses(marks["doubtful"])[number] for number in DOUBTFUL} == {"pending"}


def test_a_kit_checks_queries_and_holds_none(course, tmp_path):
    assert bareme("handout", tmp_path / "kit", cwd=course).returncode == 0
    with zipfile.ZipFile(tmp_path / "kit.zip") as kit:
        text = b"".join(kit.read(name) for name in kit.namelist() if not name.endswith(".whl"))
    assert not any(query.encode() in text for query in RIGHT.values())
    with zipfile.ZipFile(next((tmp_path / "kit").rglob("*.whl"))) as wheel:
        (metadata,) = (name for name in wheel.namelist() if name.endswith("/METADATA"))
        assert "Requires-Dist: sqlglot<" in wheel.read(metadata).decode()
    assert "-- Question 7" in (tmp_path / "kit/ex/queries.sql").read_text()
    write(tmp_path, {"kit/ex/queries.sql": numbered(OTHERWISE | {1: WRONG[1]})})
    shown = bareme("check", cwd=tmp_path / "kit").stdout
    assert "Automatic points: 7/8" in shown
    assert "Missing rows" in shown


def test_a_kit_of_an_earlier_release_has_no_constraints_to_compare(tmp_path):
    (exercise,) = load_exercises(sql_course(tmp_path, numbered({1: RIGHT[5]})))
    columns = [
        {"name": "film", "type": "INTEGER", "references": "film"},
        {"name": "day", "type": "TEXT", "references": ""},
    ]
    columns = [column | {"is_key": False, "is_required": False} for column in columns]
    result = {"writes": True, "changes": {"seen": {"names": ["film", "day"], "columns": columns}}}
    query = {"expected": {"films.sql": {"result": result, "ties": []}}, "after": [], "length": 1}
    work = Work({"queries.sql": SourceFile(numbered({1: OTHERWISE[5]}), "queries.sql")})
    with closing(QueryJudge(exercise, {"1": msgspec.convert(query, Query)}, work)) as judge:
        (check,), doubt = judge.judge("q1", "1")
    assert (check.verdict, doubt) == ("pass", "")


def test_a_second_database_catches_a_query_that_is_right_by_luck(tmp_path):
    toml = TOML.replace('"films.sql"', '["films.sql", "more.sql"]')
    files = {
        "graders/ex/more.sql": SCRIPT.replace("2009", "1999"),
        "submissions/ann/queries.sql": numbered({1: LUCKY}),
    }
    course = write(sql_course(tmp_path / "course", numbered({1: RIGHT[1]}), toml), files)
    ann = grade(course)["ann"]
    assert (ann.score, ann.failures) == (0, {"more.sql": "wrong_answer"})
    assert bareme("handout", tmp_path / "kit", cwd=course).returncode == 0
    assert not list((tmp_path / "kit").rglob("more.sql"))


def test_verify_names_a_query_that_fails_or_tells_nothing(tmp_path):
    reference = numbered({1: "SELECT nothing_ FROM film", 2: "SELECT 1 FROM film WHERE 0"})
    done = bareme("verify", cwd=sql_course(tmp_path, reference))
    assert done.returncode == 1
    assert "no such column: nothing_" in done.stdout
    assert "query 2 gives no row" in done.stdout


@pytest.mark.parametrize(
    ("reference", "toml", "words"),
    [
        ("SELECT 1", TOML, "no numbered query"),
        ("-- 1\nSELECT 1;\n-- 1\nSELECT 2", TOML, "two queries with the number 1"),
        ("-- 1\nSELECT 1", TOML.replace("films.sql", "films.db"), "no file “films.db”"),
        ("-- 1\nSELECT 1", TOML.replace("queries.sql", "work.py"), "exactly one .sql"),
    ],
)
def test_a_mistake_in_the_exercise_is_named(tmp_path, reference, toml, words):
    with pytest.raises(UserError, match=words):
        load_exercises(sql_course(tmp_path, reference, toml))


def test_the_only_database_needs_no_key(tmp_path):
    toml = TOML.replace('database = "films.sql"', '[questions.2]\npoints = 3\nrubric = "Read it."')
    (exercise,) = load_exercises(sql_course(tmp_path, "-- 1\nSELECT 1;\n-- 2\nSELECT 2", toml))
    assert exercise.definition.database == ["films.sql"]
    assert {id: spec.query for id, spec in exercise.questions.items()} == {"q1": "1", "2": ""}


def test_a_correction_beside_a_database_file_imports_and_verifies(tmp_path):
    with closing(sqlite3.connect(tmp_path / "films.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL;" + SCRIPT)
    text = "-- Films\n" + numbered(RIGHT, "-- {}. Which ones?\n") + "; -- the answer is Alien"
    write(tmp_path, {"correction.sql": text})
    done = bareme("import", "correction.sql", cwd=tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    template = (tmp_path / "student_template/films/films.sql").read_text()
    assert set(template.split("\n")) == {"", "-- Which ones?", *(f"-- Question {n}" for n in RIGHT)}


def test_a_correction_may_build_its_own_database(tmp_path):
    files = {"films.sql": SCRIPT + numbered(RIGHT), "submissions/ann/films.sql": numbered(WRONG)}
    files["submissions/bob/films.sql"] = SCRIPT + numbered(OTHERWISE | {1: LUCKY})
    done = bareme("import", "films.sql", cwd=write(tmp_path, files))
    assert done.returncode == 0, done.stdout + done.stderr
    given = (tmp_path / "student_template/films/database.sql").read_text("utf-8")
    assert given == SCRIPT.lstrip()
    ann, bob = grade(tmp_path).values()
    assert (ann.score, bob.score) == (1, 6)
    assert bob.scores["q1"] is None  # `id < 4` only spells out the films before 2000


GUESSED = TOML.replace('"films.sql"', '["films.sql", "derived.sql"]') + (
    '[checks."derived.sql"]\nhidden = true\n'
)


def course_with_a_guess(folder, decision):
    """On the guessed database, query 2 fails, and query 3 has a row at last."""
    reference = {
        1: RIGHT[1],
        2: "SELECT abs(-9223372036854775807 - (upper(title) = 'SECRET')) > 0 FROM film",
        3: "SELECT title FROM film WHERE year = 1999",
    }
    work = {"right": reference, "lucky": reference | {1: LUCKY}, "wrong": {1: WRONG[1]}}
    files = {f"submissions/{name}/queries.sql": numbered(text) for name, text in work.items()}
    files["graders/ex/derived.sql"] = SCRIPT.replace("'Up', 2009", "'Secret', 1999")
    return write(sql_course(folder, numbered(reference), GUESSED + decision), files)


def test_a_draft_database_makes_an_answer_wait_and_decides_nothing_else(tmp_path):
    marks = grade(course_with_a_guess(tmp_path, "draft = true"))
    assert statuses(marks["right"]) == {1: "passed", 2: "passed", 3: "pending"}
    assert statuses(marks["lucky"]) == {1: "pending", 2: "passed", 3: "pending"}
    assert marks["lucky"].flags == marks["right"].flags == ["query"]  # for the empty result
    draft = marks["lucky"].questions["q1"]["checks"][1]
    assert (draft["id"], draft["draft"], draft["weight"]) == ("q1::derived.sql", True, 0)
    assert (marks["wrong"].scores["q1"], list(marks["wrong"].checks)) == (0, ["films.sql"])
    assert bareme("handout", tmp_path / "kit", cwd=tmp_path).returncode == 0
    assert "Secret" not in given_to_students(tmp_path)
    write(tmp_path, {"kit/ex/queries.sql": numbered({1: RIGHT[1]})})
    assert "derived.sql" not in bareme("check", cwd=tmp_path / "kit").stdout


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        ("draft = true", [(1, False), (0, True)]),
        ("draft = false", [(1, False), (1, True)]),
        ("draft = false\nnot_asked = true", [(1, False)]),
        ('draft = false\n[checks."q1::derived.sql"]\nnot_asked = true', [(1, False)]),
    ],
)
def test_a_guessed_database_follows_the_decision(tmp_path, decision, expected):
    (exercise,) = load_exercises(course_with_a_guess(tmp_path, decision))
    work = Work({"queries.sql": SourceFile(numbered({1: LUCKY}), "queries.sql")})
    judge = QueryJudge(exercise, expected_queries(exercise), work)
    with closing(judge):
        checks, doubt = judge.judge("q1", "1")
    assert ([(check.weight, check.failed) for check in checks], doubt) == (expected, "")
    assert all("Secret" in check.feedback.comparison for check in checks if check.failed)
