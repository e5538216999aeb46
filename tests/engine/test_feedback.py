"""What a student is told."""

import pytest
from courses import bareme, grade, make_course

from bareme.grading.engine.feedback.comparison import compare

TESTS = """
import unittest
from hypothesis import given, strategies as st
from work import Counter, double
def test_double(): assert double(2) == 4
@given(st.integers(0, 1000))
def test_any(n): assert 2 * n == double(n)
def test_counter():
    other, counter = Counter(), Counter()
    for _ in range(5): counter.add(2); other.add(1)
    assert counter.total == 10
class TestOld(unittest.TestCase):
    def test_old(self): self.assertEqual(double(3), 6)
"""
RIGHT = """\
def double(n):
    return 2 * n
class Counter:
    def __init__(self):
        self.total = 0
    def add(self, step):
        self.total += step
"""
SLIPS = {
    "print": ("return 2 * n", "print(2 * n)", "double", "use return, not print"),
    "no-return": ("return 2 * n", "2 * n", "double", "return missing"),
    "dots": ("2 * n", "...", "double", "`...`"),
    "dots-in-a-sum": ("+= step", "+= ...", "counter", "`...`"),
    "string": ("2 * n", "str(2 * n)", "double", "a string"),
    "parameter": ("add(self, step)", "add(step)", "counter", "forget `self`"),
    "attribute": ("self.total += step", "self.total = total + step", "counter", "self.total"),
    "variable": ("+= step", "+= stpe", "counter", "`step`"),
    "method": ("def add", "def addd", "counter", "`addd`"),
    "function": ("def double", "def doubel", "double", "`doubel`"),
}
OTHERS = {
    "from-37": RIGHT.replace("return 2 * n", "if n >= 37:\n        return 0\n    return 2 * n"),
    "subtracts": RIGHT.replace("+=", "-=").replace("2 * n", "n"),
    "escapes": RIGHT.replace("return 2 * n", "raise ValueError('\\x1b[2J[bold]\\n::error::x')"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    submissions = {name: RIGHT.replace(*slip[:2]) for name, slip in SLIPS.items()}
    return make_course(tmp_path_factory.mktemp("course"), TESTS, RIGHT, submissions | OTHERS)


@pytest.fixture(scope="module")
def marks(course):
    return grade(course)


@pytest.mark.parametrize("name", SLIPS)
def test_a_usual_slip_gets_a_plain_sentence(marks, name):
    assert SLIPS[name][3] in marks[name].feedback(SLIPS[name][2])["message"]


def test_the_smallest_failing_call_is_shown_with_the_students_line(marks):
    assert marks["from-37"].feedback("any") == {
        "message": "The result is not the expected one.",
        "call": "double(37)",
        "expected": "74",
        "actual": "0",
        "location": {"file": "work.py", "line": 3, "source": "return 0"},
    }


def test_the_call_can_be_pasted(marks):
    feedback = marks["subtracts"].feedback("counter")
    assert feedback["call"] == "c = Counter()\nfor _ in range(5): c.add(2)\nc.total"
    assert (feedback["expected"], feedback["actual"]) == ("10", "-10")


def test_the_call_shows_its_arguments_as_they_were(tmp_path):
    tests = """
    from work import drain
    def test_lists(): assert drain([[1], [2]], bytearray(b"a")) == 1
    def test_list(): assert drain([[3]], []) == 1
    """
    wrong = "def drain(rows, rest): rows[0].clear(); rest.clear(); return 0"
    marks = grade(make_course(tmp_path, tests, "def drain(*_): return 1", {"a": wrong}))["a"]
    assert marks.feedback("lists")["call"] == "drain([[1], [2]], bytearray(b'a'))"
    assert marks.feedback("list")["call"] == "drain([[3]], [])"


def test_a_call_that_was_not_recorded_is_shown_without_the_tests_own_code(tmp_path):
    tests = """
    from work import double, total
    def agrees(found, wanted): assert found == wanted
    def test_variable(): assert total == 6
    def test_passed_on():
        n = 4
        agrees(
            list(map(double, [n])), [8]
        )
    def test_only_ours():
        table = {"f": double}
        assert list(map(table["f"], [1])) == [2]
    """
    right, wrong = (f"total = {3 * n}\ndef double(n): return {n} * n" for n in (2, 3))
    marks = grade(make_course(tmp_path, tests, right, {"a": wrong}))["a"]
    calls = [marks.feedback(name).get("call") for name in ("variable", "passed_on", "only_ours")]
    assert calls == ["total", "list(map(double, [4]))", None]


def test_unittest_failures_show_their_values(marks):
    feedback = marks["subtracts"].feedback("old")
    assert (feedback["call"], feedback["expected"], feedback["actual"]) == ("double(3)", "6", "3")


def test_one_cause_is_told_once(marks):
    first = marks["print"].checks["double"]["id"]
    assert [marks["print"].feedback(name)["same_as"] for name in ("any", "old")] == [first] * 2


def test_the_terminal_shows_student_text_as_text_and_no_harness(course):
    done = bareme("check", "submissions/escapes", cwd=course)
    assert done.returncode == 1
    assert "\\x1b[2J[bold]" in done.stdout
    assert not any(line.lstrip().startswith("::") for line in done.stdout.split("\n"))
    assert "Traceback" not in done.stdout + done.stderr


def test_french_and_a_legacy_console(course):
    done = bareme("check", "submissions/print", cwd=course, LC_ALL="fr_FR.UTF-8")
    assert "utilisez return, pas print" in done.stdout
    assert "2 autres vérifications échouent" in done.stdout
    legacy = bareme("check", "submissions/print", "--lang=fr", cwd=course, PYTHONIOENCODING="ascii")
    assert (legacy.returncode, legacy.stderr) == (1, "")


def test_the_first_difference_is_marked_and_invisible_characters_shown():
    assert compare("a b", "a\u00a0b").split("\n") == [
        "expected  'a b'",
        "got       'a\\xa0b'",
        "            ^",
    ]
    long = compare(list(range(500)), [*range(400), 0, *range(401, 500)]).split("\n")
    assert long[0][long[2].index("^") :].startswith("400")


def test_grids_are_drawn_side_by_side():
    expected, actual = [["A", ""], ["B", ""], ["C", "D"]], [["A", ""], ["", "B"], ["C", "D"]]
    assert compare(expected, actual).split("\n")[1:3] == [
        " A  .         A  .",
        "[B][.]       [.][B]",
    ]
