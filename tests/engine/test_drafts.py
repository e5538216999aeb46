"""What Bareme guessed never lowers a final mark."""

import pytest
from courses import bareme, grade, make_course

TESTS = """
    from work import total

    def test_total_one(): assert total([4]) == 4
    def test_total_two(): assert total([4, 5]) == 9
    def test_total_empty(): assert total([]) == 0
"""
RIGHT = "def total(v):\n    return v[0] + total(v[1:]) if v else 0\n"
ANSWERS = {
    "right": RIGHT,
    "not_empty": "def total(v):\n    return v[0] + total(v[1:]) if v[1:] else v[0]\n",
    "first": "def total(v):\n    return v[0]\n",
    "builtin": "def total(v):\n    return sum(v)\n",
}
TOML = """
    [questions.total]
    points = 6
    defines = ["work.total"]

    [checks.test_total_empty]
    hidden = true
    {decision}

    [checks.no_sum]
    question = "total"
    forbid = ["sum"]
    {decision}
"""


@pytest.mark.parametrize(
    ("decision", "expected"),
    [
        ("draft = true", {"right": 6, "not_empty": None, "first": 3, "builtin": None}),
        ("draft = false", {"right": 6, "not_empty": 4, "first": 2, "builtin": 0}),
        ("not_asked = true", {"right": 6, "not_empty": 6, "first": 3, "builtin": 6}),
    ],
)
def test_marks_follow_the_decision(tmp_path, decision, expected):
    make_course(tmp_path, TESTS, RIGHT, ANSWERS, TOML.format(decision=decision))
    marks = grade(tmp_path)
    assert {name: m.scores["total"] for name, m in marks.items()} == expected
    assert {m.report["max_score"] for m in marks.values()} == {6}
    assert not any(m.flags for m in marks.values())


def test_a_question_of_drafts_alone_gives_full_marks_or_waits(tmp_path):
    toml = (
        '[questions.total]\npoints = 2\ndefines = ["work.total"]\n[checks."test_*"]\ndraft = true'
    )
    make_course(tmp_path, TESTS, RIGHT, ANSWERS | {"absent": "x = 1\n"}, toml)
    scores = {name: m.scores["total"] for name, m in grade(tmp_path).items()}
    assert scores == {"right": 2, "builtin": 2, "not_empty": None, "first": None, "absent": 0}


def test_a_draft_that_the_reference_fails_costs_nothing_and_verify_names_it(tmp_path):
    reference = ANSWERS["not_empty"]
    toml = TOML.format(decision="draft = true")
    make_course(tmp_path, TESTS, reference, {"right": RIGHT}, toml)
    assert grade(tmp_path)["right"].scores == {"total": 6}
    assert "test_total_empty" in bareme("verify", cwd=tmp_path).stdout


def test_a_bug_that_only_a_draft_shows_is_still_to_repair(tmp_path):
    template = {"student_template/ex/work.py": ANSWERS["not_empty"]}
    answers = ANSWERS | {"edited": ANSWERS["not_empty"].replace("v[0] +", "0 + v[0] +")}
    make_course(tmp_path, TESTS, RIGHT, answers, TOML.format(decision="draft = true"), template)
    scores = {name: m.scores["total"] for name, m in grade(tmp_path).items()}
    assert scores == {"right": 6, "not_empty": 0, "edited": None, "first": 0, "builtin": None}
