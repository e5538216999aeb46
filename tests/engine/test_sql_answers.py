"""Right answers that are written otherwise, and wrong ones that give the right rows."""

import tomllib
from contextlib import closing

import pytest
from courses import ROOT

from bareme.course.queries import with_queries
from bareme.engine.sql.expecting import expected_queries
from bareme.engine.sql.judging import QueryJudge
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.model.submission import SourceFile, Work

CASES = tomllib.loads((ROOT / "tests/data/sql-answers.toml").read_text("utf-8"))


def numbered(*queries):
    return "".join(f"-- {n}\n{query};\n" for n, query in enumerate(filter(None, queries), 1))


def mark(exercise, expected, text):
    """Of the last question."""
    with closing(
        QueryJudge(exercise, expected, Work({"q.sql": SourceFile(text, "q.sql")}))
    ) as judge:
        checks, doubt = [judge.judge(f"q{label}", label) for label in expected][-1]
    assert checks and all(check.verdict != "grader_fault" for check in checks)
    return "waits" if doubt else "zero" if any(check.failed for check in checks) else "full"


@pytest.mark.parametrize("case", CASES["question"], ids=lambda case: case["reference"][:60])
def test_each_answer_gets_the_mark_that_a_teacher_would_give(case):
    definition = Definition("Rowing", ["q.sql"], database=["base.sql"])
    reference = {"q.sql": numbered(case.get("earlier"), case["reference"]).encode()}
    database = {"base.sql": CASES["database"].encode()}
    exercise = with_queries(Exercise("ex", definition, database, reference, {}))
    expected, earlier = expected_queries(exercise), case.get("own_earlier", case.get("earlier"))
    due = {answer: name for name in ("full", "waits", "zero") for answer in case.get(name, ())}
    assert {answer: mark(exercise, expected, numbered(earlier, answer)) for answer in due} == due
