"""A file of any size is graded, or left to the teacher with the limit named."""

import pytest
from courses import grade, make_course

from bareme.source_text.broken import MAX_TOKENS

RIGHT = "def f(x):\n    return x\n"
TOML = "[questions.ex]\ndefines = ['work.f']\nforbid = ['sorted']"


def branches(count):
    lines = (f"    elif x == {n}: return {n}\n" for n in range(count))
    return "def f(x):\n    if x < 0: return x\n" + "".join(lines)


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    submissions = {
        "branches": branches(600),
        "statements": RIGHT + "a = 1\n" * 20_000,
        "one-error": RIGHT + "a = 1\n" * 20_000 + "def g(:\n",
        "too-long": RIGHT + "a=1\n" * 490_000 + "def g(:\n",
        "too-deep": branches(20_000),
    }
    tests = "from work import f\ndef test_f(): assert f(599) == 599"
    return grade(make_course(tmp_path_factory.mktemp("course"), tests, RIGHT, submissions, TOML))


@pytest.mark.parametrize("count", [600, 1900])
@pytest.mark.slow
def test_a_long_chain_is_graded_or_waits_whatever_reads_it(tmp_path, count):
    """Given code, a template that is as deep, and a failure each have the tree read again."""
    given = "LIMIT = 3\ndef helper(): return LIMIT\n"
    tests = "from work import f, helper\ndef test_f(): assert f(599) == 599 and helper()"
    submissions = {
        "right": given + branches(count),
        "wrong": given.replace("3", "4") + branches(count).replace("599:", "-1:") + "f(1)",
        "in-given": branches(count).replace("def f(x)", "def helper(x=1)") + RIGHT,
    }
    template = {"student_template/ex/work.py": given + branches(count - 5)[:-3] + "None"}
    course = make_course(
        tmp_path, tests, given + RIGHT, submissions, TOML + "\nrepair = false", template
    )
    statuses = {name: m.questions["ex"]["status"] for name, m in grade(course).items()}
    expected = {"right": "passed", "wrong": "failed", "in-given": "passed"}
    assert statuses == expected or (
        count > 600 and set(statuses.values()) <= {*expected.values(), "pending"}
    )


@pytest.mark.parametrize("name", ["branches", "statements", "one-error"])
def test_a_large_file_is_graded(marks, name):
    assert marks[name].score == 1


@pytest.mark.parametrize(("name", "limit"), [("too-long", str(MAX_TOKENS)), ("too-deep", "deeply")])
def test_past_a_limit_the_teacher_decides(marks, name, limit):
    assert marks[name].questions["ex"]["status"] == "pending"
    assert any(limit in note["message"] for note in marks[name].notes)
