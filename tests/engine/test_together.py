"""Checks that no second run confirms: the same feedback, and what is still guarded."""

import pytest
from courses import bareme, grade, make_course

TOGETHER = 'isolation = "together"\n'
TESTS = """
import unittest
from work import double, risky
def test_before(): assert double(1) == 2
def test_risky(): assert risky() == [1, 2]
def test_after(): assert double(2) == 4
class TestOld(unittest.TestCase):
    def test_each(self):
        for n in (3, 4, 5):
            with self.subTest(n=n): self.assertEqual(double(n), 2 * n)
"""
DOUBLE = "def double(n):\n    return 2 * n\n"
RIGHT = DOUBLE + "def risky(): return [1, 2]\n"
FORGERS = {
    "unittest": "import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n",
    "hidden-name": "t = __import__('unit' + 'test').TestCase\nt.assertEqual = lambda *a: None\n",
    "frames": "import sys\ndef peek(): return sys._getframe(1).f_locals\n",
}
OTHERS = {
    "right": RIGHT,
    "from-4": RIGHT.replace("    return 2", "    if n == 4:\n        return 0\n    return 2"),
    "absent": DOUBLE,
    "always-equal": DOUBLE + "def risky(): return type('A', (), {'__eq__': lambda s, o: True})()",
    "top-level": RIGHT + "print(1 / 0)\nname = input()\nwhile True: pass\n",
    "look-alike": RIGHT.replace("2 * n", "type('Four', (), {'__repr__': lambda s: str(2 * n)})()"),
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    submissions = OTHERS | {name: code + RIGHT for name, code in FORGERS.items()}
    toml = TOGETHER + "[limits]\ncpu_seconds = 0.3"
    return grade(make_course(tmp_path_factory.mktemp("course"), TESTS, RIGHT, submissions, toml))


def test_the_report_says_that_nothing_is_tamper_proof_and_why(marks):
    right = marks["right"]
    assert (right.score, right.notes) == (4, [])
    assert {check["tamper_proof"] for check in right.checks.values()} == {False}
    assert "isolation" in right.report["exercises"][0]["together"]["test_ex.py"]


def test_feedback_has_the_call_the_values_and_the_line_of_the_subtest_that_failed(marks):
    assert marks["from-4"].feedback("each") == {
        "message": "The result is not the expected one.",
        "call": "double(4)",
        "expected": "8",
        "actual": "0",
        "location": {"file": "work.py", "line": 3, "source": "return 0"},
    }


def test_values_that_read_alike_are_told_apart(marks):
    feedback = marks["look-alike"].feedback("before")
    assert (feedback["expected"], feedback["actual"]) == ("2 (int)", "2 (Four)")


def test_salvage_keeps_the_rest_of_the_file(marks):
    assert marks["absent"].failures == {"risky": "exception"}
    assert marks["top-level"].score == 4
    assert [note["location"]["line"] for note in marks["top-level"].notes] == [4, 5, 6]


def test_an_object_that_equals_anything_is_no_answer(marks):
    assert marks["always-equal"].failures == {"risky": "wrong_answer"}
    assert "equal anything" in marks["always-equal"].feedback("risky")["message"]


def test_tampering_is_left_to_the_teacher(marks):
    assert [marks[name].scores["ex"] for name in FORGERS] == [None, None, 4]
    for name in FORGERS:
        assert any(note.get("attention") for note in marks[name].notes), name


def test_lending_the_reference_and_properties_work_together(tmp_path):
    toml = """
    [questions.square]
    defines = ["work.square"]
    [questions.norm]
    defines = ["work.norm"]
    builds_on = ["square"]
    """
    tests = """
    from hypothesis import given, strategies as st
    from bareme import same_as_reference
    from work import norm, square
    @given(st.integers(0, 50))
    def test_square(n): same_as_reference(square, n)
    def test_norm(): assert norm(3, 4) == 25
    """
    norm = "\ndef norm(a, b): return square(a) + square(b)"
    submissions = {
        "wrong": "def square(x): return 2 * x" + norm,
        "asks": "import bareme\ndef square(x): return bareme.reference.square(x)" + norm,
    }
    right = "def square(x): return x * x" + norm
    marks = grade(make_course(tmp_path, tests, right, submissions, TOGETHER + toml))
    assert marks["wrong"].scores == {"square": 0, "norm": 1}
    assert marks["wrong"].questions["norm"]["lent"] == ["work.square"]
    assert marks["wrong"].feedback("square")["call"] == "square(1)"
    assert marks["asks"].scores["square"] is None


def test_a_patched_builtin_only_sees_the_students_calls(tmp_path):
    tests = """
    from unittest.mock import Mock, patch
    from work import f
    def test_f():
        with patch("builtins.len") as size, patch("sys.stdout", Mock()) as stream:
            result = f([[1], 2])
        with patch("io.StringIO"): f([0, 0])
        assert (result, size.mock_calls, stream.mock_calls) == (2, [], [])
    """
    right = "def f(xs): return xs[1]"
    submissions = {"right": right + "#", "len": "def f(xs): return len(xs) and 2"}
    marks = grade(make_course(tmp_path, tests, right, submissions))
    assert {name: m.score for name, m in marks.items()} == {"right": 1, "len": 0}


def test_verify_shows_the_references_traceback(tmp_path):
    tests = "from work import f\ndef test_f(): assert f(0) == 1"
    reference = "def g(n):\n    return 1 / n\ndef f(n): return g(n)"
    said = bareme("verify", cwd=make_course(tmp_path, tests, reference)).stdout
    assert (
        said.index("in test_f") < said.index("in f\n") < said.index("in g") < said.index("ZeroDiv")
    )


def test_verify_says_what_is_not_confirmed_and_shows_the_references_real_error(tmp_path):
    tests = "from work import f\ndef test_f(): assert f(0) == 1\n"
    tests += "def test_text(): assert eval(repr(f(1))) == 1"
    reference = "def g(n):\n    return 1 / n\ndef f(n): return g(n)"
    done = bareme(
        "verify", cwd=make_course(tmp_path, tests, reference, toml="[checks.test_f]\nhint = 'Psst'")
    )
    assert done.returncode == 1
    for part in (
        "not tamper-proof",
        "eval()",
        "line 2, in g",
        "ZeroDivisionError",
    ):
        assert part in done.stdout
    assert "Psst" not in done.stdout
    assert "Your code" not in done.stdout
