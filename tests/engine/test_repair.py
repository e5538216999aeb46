"""Fix the bug, and fill in the blanks."""

import ast
import json

import pytest
from courses import bareme, grade, make_course, write

from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.source_text.leaks.look import Secrets, refuse_leaks
from bareme.source_text.stubs import is_stub
from bareme.support.errors import UserError

BUGGY = """
def largest(values):
    best = 0
    for value in values[1:]:
        best = max(best, value)
    return best
"""
RIGHT = BUGGY.replace("best = 0", "best = values[0]")
BLANKS = """
def double(x):
    return ... *

def triple(x):
    return x ...
"""
FILLED = "def double(x):\n    return 2 * x\n\ndef triple(x):\n    return 3 * x\n"
TESTS = """
from work import double, largest, triple
def test_largest_last(): assert largest([1, 2]) == 2
def test_largest_middle(): assert largest([1, 5, 2]) == 5
def test_largest_first(): assert largest([7, 1]) == 7
def test_largest_negative(): assert largest([-3, -2]) == -2
def test_double(): assert double(4) == 8
def test_triple(): assert triple(4) == 12
"""
TOML = """
[questions.largest]
points = 4
defines = ["work.largest"]
[questions.double]
defines = ["work.double"]
[questions.triple]
defines = ["work.triple"]
[checks.test_largest_middle]
hidden = true
[checks.test_largest_negative]
hidden = true
"""
HALF = BUGGY.replace("values[1:]", "values")
SUBMISSIONS = {
    "renamed": BUGGY.replace("best", "top") + BLANKS,
    "half": HALF + BLANKS.replace("... *", "x * 2"),
    "traded": RIGHT.replace("values[1:]", "values[-1:]") + BLANKS.replace("... *", "2 *"),
    "wrecked": "def largest(values):\n    return values[0]\n" + BLANKS,
    "right": RIGHT + FILLED,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    template = {"student_template/ex/work.py": BUGGY + BLANKS}
    folder = tmp_path_factory.mktemp("repair")
    return make_course(folder, TESTS, RIGHT + FILLED, SUBMISSIONS, TOML, template)


@pytest.fixture(scope="module")
def marks(course):
    return grade(course)


def test_only_what_was_repaired_earns_points_and_what_was_broken_costs(marks):
    scores = {name: report.scores["largest"] for name, report in marks.items()}
    assert scores == {"renamed": 0, "half": 2, "traded": 2, "wrecked": 0, "right": 4}


def test_a_note_explains_the_score(marks):
    (note,) = (note["message"] for note in marks["traded"].notes if note["code"] == "repair")
    assert "passed 2 of the 4 checks" in note
    assert "largest middle" not in note  # broken too, but hidden
    assert "Now broken: largest last." in str(marks["wrecked"].notes)


def test_the_planted_bug_is_no_near_miss(course, marks):
    assert bareme("review", cwd=course).returncode == 0
    misses = json.loads((course / "reports/review.json").read_text())["near_misses"]
    students = {miss["student"] for miss in misses if miss["question"] == "largest"}
    assert "renamed" not in students
    assert "half" in students


def test_blanks_are_graded_one_function_at_a_time(marks):
    assert (marks["half"].scores["double"], marks["half"].scores["triple"]) == (1, 0)
    assert marks["wrecked"].questions["double"]["status"] == "missing"  # it only moved up
    assert marks["traded"].questions["double"]["status"] == "failed"  # tried, and still broken


def test_a_fix_that_shortens_a_line_is_no_leak():
    right = "def f(marks):\n    return sum(mark * weight for mark, weight in marks.values())"
    reference, template = {"work.py": right.encode()}, {"work.py": f"{right} / 2".encode()}
    exercise = Exercise("ex", Definition("T", ["work.py"]), {}, reference, template)
    refuse_leaks([Secrets(exercise)], {"ex/work.py": template["work.py"]})
    with pytest.raises(UserError):
        refuse_leaks([Secrets(exercise)], {"ex/work.py": reference["work.py"]})


def test_verify_accepts_the_template(course):
    done = bareme("verify", cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "largest is a repair: the template passes 2 of its 4 checks" in done.stdout


def test_a_kit_scores_on_the_same_scale(course, tmp_path):
    assert bareme("handout", tmp_path / "kit", cwd=course).returncode == 0
    recorded = json.loads((tmp_path / "kit/graders/ex/recorded.json").read_text())
    assert sum(check.get("head_start", 0) for check in recorded["checks"]) == 2
    for name, points in (("renamed", "0/2"), ("half", "2/2")):
        write(tmp_path, {"kit/ex/work.py": SUBMISSIONS[name]})
        assert f"largest  {points}" in bareme("check", cwd=tmp_path / "kit").stdout


def one_question(folder, template, toml, work):
    tests = TESTS.replace("double, largest, triple", "largest").partition("def test_double")[0]
    files = {"student_template/ex/work.py": template}
    return make_course(folder, tests, RIGHT, {"ann": work}, "[questions.largest]\n" + toml, files)


@pytest.mark.parametrize(("toml", "status"), [("repair = true", "pending"), ("", "passed")])
def test_nothing_to_repair_is_a_flaw_and_the_teacher_is_told(tmp_path, toml, status):
    course = one_question(tmp_path, RIGHT, toml, RIGHT.replace("best", "top"))
    done = bareme("verify", cwd=course)
    assert (done.returncode, done.stdout.count("Flaw")) == (1, 1)
    assert "nothing to repair" in done.stdout
    marks = grade(course)["ann"]
    assert marks.questions["largest"]["status"] == status
    assert [note["code"] for note in marks.notes if note.get("attention")] == ["nothing_to_repair"]


@pytest.mark.parametrize(
    ("template", "toml"),
    [(BUGGY, "repair = false"), (BUGGY.replace("[1:]", "[1:][::-1]"), 'forbid = ["slice"]')],
    ids=["turned off", "a template that earns nothing"],
)
def test_every_check_counts_without_a_head_start(tmp_path, template, toml):
    assert grade(one_question(tmp_path, template, toml, HALF))["ann"].score == 3


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("pass", True),
        ("'Doc.'; return -1", True),
        ("result = []; return result", True),
        ("raise NotImplementedError", True),
        ("return x + 1", False),
        ("return sorted(x)", False),
    ],
)
def test_a_stub_computes_nothing(body, expected):
    assert is_stub(ast.parse(f"def f(x): {body}").body[0].body) is expected


def test_the_template_is_measured_on_tests_that_the_reference_has_not_used(tmp_path):
    tests = """
    from work import largest
    LEFT = [[7, 1], [1, 2]]
    def test_last(): values = LEFT.pop(); assert largest(values) == max(values)
    def test_first(): assert largest([7, 1]) == 7
    """
    submissions = {"renamed": BUGGY.replace("best", "top"), "repaired": RIGHT}
    files = {"student_template/ex/work.py": BUGGY}
    marks = grade(make_course(tmp_path, tests, RIGHT, submissions, files=files))
    assert {name: m.score for name, m in marks.items()} == {"renamed": 0, "repaired": 2}
