"""Right answers that are written otherwise, and wrong ones that give the right rows."""

import tomllib
from contextlib import closing

import pytest
from courses import ROOT

from bareme.course.queries import with_queries
from bareme.grading.engine.sql.expecting import expected_queries
from bareme.grading.engine.sql.judging import QueryJudge
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.model.submission import SourceFile, Work

CASES = tomllib.loads((ROOT / "tests/data/sql-answers.toml").read_text("utf-8"))


def numbered(queries):
    return "".join(f"-- {number}\n{query};\n" for number, query in enumerate(queries, 1))


def marks(references, answers):
    definition = Definition("Rowing", ["q.sql"], database=["base.sql"])
    database, reference = CASES["database"].encode(), numbered(references).encode()
    exercise = with_queries(
        Exercise("ex", definition, {"base.sql": database}, {"q.sql": reference}, {})
    )
    expected, work = expected_queries(exercise), SourceFile(numbered(answers), "q.sql")
    with closing(QueryJudge(exercise, expected, Work({"q.sql": work}))) as judge:
        return [mark_of(*judge.judge(f"q{label}", label)) for label in expected]


def mark_of(checks, doubt):
    (check,) = checks
    assert check.verdict != "grader_fault", check.feedback.message
    assert "another number" not in doubt  # the answers to one question must not excuse each other
    return "waits" if doubt else "zero" if check.failed else "full"


@pytest.mark.parametrize("case", CASES["question"], ids=lambda case: case["reference"][:60])
def test_each_answer_gets_the_mark_that_a_teacher_would_give(case):
    due = {answer: name for name in ("full", "waits", "zero") for answer in case.get(name, ())}
    if "earlier" in case:
        references, own = [case["earlier"], case["reference"]], case.get("own_earlier")
        given = [marks(references, [own or case["earlier"], answer])[1] for answer in due]
    else:  # asking the question once for each answer takes far fewer processes
        given = marks([case["reference"]] * len(due), due)
    assert dict(zip(due, given, strict=True)) == due


@pytest.mark.parametrize(
    "definition",
    [
        "INDEX {} ON boat (name)",
        "TRIGGER {} AFTER INSERT ON boat BEGIN UPDATE boat SET name = upper(name); END",
    ],
)
def test_a_table_alone_does_not_earn_the_points_of_its_index_or_trigger(definition):
    table = "CREATE TABLE boat (name TEXT, seats INTEGER)"
    reference = f"{table}; CREATE {definition.format('by_name')}"
    renamed = f"{table}; create {definition.format('mine').lower()}"
    answers = [renamed, table, reference.replace("(name)", "(seats)")]
    assert marks([reference] * 3, answers) == ["full", "waits", "waits"]


def test_an_answer_waits_if_its_steps_cannot_be_told_from_questions():
    table, row = "CREATE TABLE boat (name TEXT)", "INSERT INTO boat VALUES ('Skiff')"
    definition = Definition("Rowing", ["q.sql"], database=["base.sql"])
    reference = numbered([f"{table}; {row}", "SELECT name FROM rower"]).encode()
    files = {"base.sql": CASES["database"].encode()}
    exercise = with_queries(Exercise("ex", definition, files, {"q.sql": reference}, {}))
    work = SourceFile(f"-- Question 1\n-- 1. make\n{table};\n-- 2. fill\n{row};", "q.sql")
    with closing(QueryJudge(exercise, expected_queries(exercise), Work({"q.sql": work}))) as judge:
        assert "another number" in judge.judge("q1", "1").doubt
