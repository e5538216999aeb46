"""Given data and code come from the teacher's copy."""

import ast

import pytest
from courses import bareme, grade, make_course, write

from bareme.confined.compiling import whole_code
from bareme.grading.engine.program import Module
from bareme.source_text.given import find_given

GIVEN = """\
import math
MARKS = [12, 8, 16]
def rounded(x):
    return math.floor(x + 0.5)
"""
ANSWER = "def mean(marks):\n    return rounded(sum(marks) / len(marks))\n"
TESTS = """
from work import MARKS, mean, rounded
def test_mean(): assert mean(MARKS) == rounded(12.2)
"""
SUBMISSIONS = {
    "kept": GIVEN + ANSWER,
    "deleted": ANSWER,
    "reassigned": GIVEN + ANSWER + "MARKS = [1]\nassert mean(MARKS) == 1\n",
    "bent": GIVEN.replace("12, 8, 16", "12") + "def mean(marks):\n    return marks[-1]\n",
    "crashes": "def mean(marks):\n    return rounded(marks)\n",
}


@pytest.fixture(scope="module", params=["apart", "together"])
def course(request, tmp_path_factory):
    template = {"student_template/ex/work.py": GIVEN + "def mean(marks):\n    pass\n"}
    toml = f'isolation = "{request.param}"\n'
    folder = tmp_path_factory.mktemp("given")
    return make_course(folder, TESTS, GIVEN + ANSWER, SUBMISSIONS, toml, template)


def test_the_teachers_version_is_used_and_the_student_is_told(course):
    marks = grade(course)
    scores = {name: report.score for name, report in marks.items()}
    assert scores == {"kept": 1, "deleted": 1, "reassigned": 1, "bent": 0, "crashes": 0}
    assert not marks["kept"].notes
    (note,) = marks["reassigned"].notes
    assert (note["code"], note["location"]["line"]) == ("given", 7)
    assert "`MARKS` was given" in str(marks["deleted"].notes)
    assert [note["code"] for note in marks["bent"].notes if note.get("attention")] == [
        "given_changed"
    ]
    assert marks["crashes"].feedback("mean")["location"]["line"] == 2


def test_a_kit_puts_it_back_too(course, tmp_path):
    assert bareme("handout", tmp_path / "kit", cwd=course).returncode == 0
    write(tmp_path, {"kit/ex/work.py": ANSWER})
    assert "Automatic points: 1/1" in bareme("check", cwd=tmp_path / "kit").stdout


def value_of(template, reference, work, listed=None):
    """What the tests see under the name `x`."""
    trees = ast.parse(template), ast.parse(reference)
    given = find_given("work.py", *trees, listed=listed, tested={"x", "f"}, asked=())
    names = {}
    exec(whole_code(Module("work.py", work, True, given).source), names)
    return names["x"]


STUB, SOLVED = "\ndef f(t): pass\n", "\ndef f(t): t.sort()\n"
BUG = "x = 20\ndef f(p): return p * (1 + x)"
FILL = "x = []\ndef f(): x.append(1)\n"
CLASS = "class x:\n    def a(self): return 1\n"


@pytest.mark.parametrize(
    ("template", "reference", "work", "expected"),
    [
        ("x = [2, 1]" + STUB, "x = [2, 1]" + SOLVED, "x = [2, 1]" + SOLVED + "f(x)", [2, 1]),
        ("x = [2, 1]" + STUB, "x = [2, 1]" + SOLVED, "x = [2, 1]\ndel x", [2, 1]),
        ("x = [1]\nx.append(2)", "x = [1]\nx.append(2)", "x = [1]", [1, 2]),
        ("x = [1]\nx.append(2)", "x = [1]\nx.append(2)", "x = [0]\nx.append(2)", [1, 2]),
        (BUG, BUG.replace("+ x", "+ x / 100"), BUG.replace("20", "0.2"), 0.2),
        ("x = 0", "x = 0\nfor n in (1, 2): x += n", "x = 3", 3),
        ("x = []", FILL + "f()", "x = [1]", [1]),
        ("x = [1, 2]", "x = [1, 2]\ny = x.pop()", "x = [1, 2]\ny = x.pop(-1)", [1]),
        ("x = 1", "x = 1", "'Doc.'\nfrom __future__ import annotations", 1),
    ],
    ids=[
        "sorted by a trial",
        "deleted with del",
        "built in steps, one cut",
        "built in steps, one changed",
        "a fix to a constant",
        "an accumulator",
        "filled by a call",
        "worked on by the solution",
        "after a future import",
    ],
)
def test_what_is_given_by_default(template, reference, work, expected):
    assert value_of(template, reference, work) == expected


NODE = """
class Node:
    def __init__(self, value, next=None): self.value, self.next = value, next
    def __repr__(self): return f"{self.value} {self.next}"
"""
BUILT_IN_STEPS = {
    "a cell of a grid": "x = [[0, 0]]\nx[0][1] = 5",
    "an attribute": NODE + "x = Node(1)\nx.next = Node(2)",
    "linked objects": NODE + "x = Node(1)\nb = Node(2)\nx.next = b\nb.next = Node(3)",
    "an object that is passed": NODE + "c = Node(2)\nb = Node(1, c)\nx = Node(0, b)",
    "a call whose result is kept": "x = [1, 2]\nlast = x.pop()",
    "a function that fills it": "x = []\ndef add(v): x.append(v)\nadd(1)\nadd(1)",
    "another name for it": "x = [1]\ny = x\ny.append(2)",
    "a loop over it": "x = [[1]]\nfor row in x: row.append(2)",
}
SPOILS = "\ndef f(t): t.clear() if isinstance(t, list) else setattr(t.next, 'value', 9)\n"


@pytest.mark.parametrize("work", ["{}" + SPOILS, "{}" + SPOILS + "f(x)", SPOILS], ids=range(3))
@pytest.mark.parametrize("case", BUILT_IN_STEPS)
def test_data_is_whole_whether_it_was_left_alone_tried_out_or_deleted(case, work):
    source, plain = BUILT_IN_STEPS[case], {}
    exec(source, plain)
    assert repr(value_of(source + STUB, source + SOLVED, work.format(source))) == repr(plain["x"])


@pytest.mark.parametrize("trial", ["", "f(x[0])"])
def test_linked_objects_stay_linked(trial):
    source = NODE + "b = Node(2)\na = Node(1, b)\nx = [a, b]"
    a, b = value_of(source + STUB, source + SOLVED, source + SPOILS + trial)
    assert (a.next is b, b.value) == (True, 2)


def test_no_step_runs_twice_on_data_that_the_solution_works_on():
    source, answer = "x = [1]\ndef add(v): x.append(v)\nadd(2)\n", "last = x.pop(0)"
    assert value_of(source, source + answer, source.replace("1", "0") + answer) == [2]


def test_data_that_the_template_fills_with_an_answer_keeps_it():
    template, fills = "x = [[0]]\ndef f(): {}\n", "x[0][0] = f()"
    blank, solved = template.format("pass") + fills, template.format("return 7") + fills
    assert value_of(blank, solved, solved) == [[7]]


def test_a_given_class_keeps_the_methods_that_it_gained():
    assert value_of(CLASS, CLASS, CLASS + "    def b(self): return 2")().b() == 2
    assert value_of(CLASS, CLASS, CLASS.replace("1", "2"))().a() == 1


def test_a_listed_name_is_imposed_even_where_a_fix_could_be():
    assert value_of(BUG, BUG.replace("+ x", "+ x / 100"), "x = 0.2", listed={"x"}) == 20


@pytest.mark.parametrize(
    ("answer", "toml"),
    [
        ("total = sum(MARKS)\n", ""),
        ("total = 0\nfor mark in MARKS:\n    total += mark\n", 'given = ["work.MARKS"]'),
    ],
)
def test_data_that_the_solution_only_reads_is_put_back(tmp_path, answer, toml):
    data = "MARKS = [12, 8]\n"
    tests = "import work\ndef test_total(): assert (work.total, work.MARKS) == (20, [12, 8])"
    submissions = {
        "changed": f"{data}{answer}MARKS.append(1)\n",
        "reassigned": f"{data}{answer}MARKS = []\n",
        "own-way": f"{data}total = MARKS[0] + MARKS[1]\n",
        "no-answer": f"{data}total = 0\nprint(1)\n",
    }
    template = {"student_template/ex/work.py": f"{data}total = ...\n"}
    course = make_course(tmp_path / "course", tests, data + answer, submissions, toml, template)
    scores = {name: marks.score for name, marks in grade(course).items()}
    assert scores == {"changed": 1, "reassigned": 1, "own-way": 1, "no-answer": 0}
    assert bareme("handout", tmp_path / "kit", cwd=course).returncode == 0
    assert "+= mark" not in (tmp_path / "kit/graders/ex/recorded.json").read_text("utf-8")


def test_data_that_the_solution_changes_is_left_as_the_student_leaves_it(tmp_path):
    data = "MARKS = [12, 8]\n"
    tests = "import work\ndef test_last(): assert (work.last, work.MARKS) == (8, [12])"
    submissions = {"right": data + "last = MARKS.pop(1)", "wrong": data + "last = MARKS[1]"}
    template = {"student_template/ex/work.py": f"{data}last = ...\n"}
    course = make_course(tmp_path, tests, data + "last = MARKS.pop()", submissions, "", template)
    assert [marks.score for marks in grade(course).values()] == [1, 0]


@pytest.mark.parametrize(("toml", "score"), [("", None), ('given = ["work.rounded"]', 2)])
def test_given_code_that_the_student_broke_waits_for_the_teacher_unless_listed(
    tmp_path, toml, score
):
    tests = TESTS + "def test_rounded(): assert rounded(2.5) == 3"
    submissions = {
        "broke": GIVEN.replace("math.floor(x + 0.5)", "round(x)") + ANSWER,
        "rewrote": GIVEN.replace("math.floor", "int") + ANSWER,
    }
    template = {"student_template/ex/work.py": GIVEN + "def mean(marks):\n    pass\n"}
    marks = grade(make_course(tmp_path, tests, GIVEN + ANSWER, submissions, toml, template))
    assert (marks["broke"].scores["ex"], marks["broke"].flags) == (
        score,
        [] if score else ["given_broken"],
    )
    assert (marks["rewrote"].score, marks["rewrote"].flags) == (2, [])
