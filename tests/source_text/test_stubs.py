"""All the ways to leave a function unwritten mean the same."""

import ast

import pytest
from courses import grade, make_course

from bareme.exercises.importers.documents import has_a_solution
from bareme.source_text.leaks.marked import markers_in
from bareme.source_text.leaks.phrases import simplified
from bareme.source_text.python_text import filled_definitions
from bareme.source_text.stubs import is_stub, is_unwritten

PLACEHOLDERS = [
    "pass",
    "...",
    '"""Twice n."""  # to do',
    "raise NotImplementedError",
    "raise NotImplementedError()  # to do",
    'raise NotImplementedError("to do (question 1)")',
]


def double(body):
    return f"def double(n):\n    {body}\n"


@pytest.mark.parametrize("body", PLACEHOLDERS)
def test_a_placeholder_is_no_code_to_any_reader(body, tmp_path):
    function = ast.parse(double(body)).body[0]
    assert is_unwritten(function) and is_stub(function.body)
    assert not filled_definitions(double(body))
    (tmp_path / "page.md").write_text(f"## Solution\n```python\n{double(body)}```\n")
    assert not has_a_solution(tmp_path / "page.md")


@pytest.mark.parametrize("body", ["return n", "return 0", "raise ValueError(n)", "print('pass')"])
def test_a_short_answer_is_no_placeholder(body):
    assert not is_unwritten(ast.parse(double(body)).body[0])
    assert filled_definitions(double(body))


@pytest.mark.parametrize(
    ("last", "is_solved"),
    [
        ("pass", False),
        ("...", False),
        ("raise NotImplementedError('x')", False),
        ("f('...')", True),
    ],
)
def test_a_marker_above_a_placeholder_gives_nothing_away(last, is_solved):
    code = f"# SOLUTION\nm = 2 * n + 1\n{last}\n"
    assert bool(list(markers_in(code, simplified(code), []))) is is_solved


def test_an_unwritten_function_is_missing_whatever_its_placeholder(tmp_path):
    toml = """
    questions.double = { points = 1, defines = ["work.double"], tests = ["test_double"] }
    questions.zero = { points = 1, defines = ["work.zero"], tests = ["test_zero"] }
    """
    tests = """
    import work
    def test_double(): assert work.double(2) == 4
    def test_zero(): assert work.zero() == 0
    """
    zero = "def zero():\n    return 0\n"
    template = double(PLACEHOLDERS[-1]) + "def zero():\n    pass\n"
    students = {f"s{rank}": double(body) + zero for rank, body in enumerate(PLACEHOLDERS)}
    students["idle"] = template
    students["notes"] = {"work.py": zero, "notes.md": double("raise NotImplementedError('later')")}
    files = {"student_template/ex/work.py": template}
    marks = grade(
        make_course(tmp_path, tests, double("return 2 * n") + zero, students, toml, files)
    )
    assert {own.questions["double"]["status"] for own in marks.values()} == {"missing"}
    assert marks.pop("idle").flags == ["untouched"]
    assert {own.score for own in marks.values()} == {1}
    assert "code-in-text" not in marks["notes"].flags


def test_a_placeholder_earns_its_points_where_it_is_the_right_answer(tmp_path):
    toml = """
    questions.area = { points = 1, defines = ["work.Shape.area"], tests = ["test_area"] }
    questions.point = { points = 1, defines = ["work.Point"], tests = ["test_point"] }
    """
    tests = """
    import pytest, work
    def test_area():
        with pytest.raises(NotImplementedError): work.Shape().area()
    def test_point(): work.Point().x = 1
    """
    shape = "class Shape:\n    def area(self):\n        {}\n"
    reference = shape.format("name = str(self); raise NotImplementedError(name)")
    point = "class Point:\n    pass\n"
    students = {
        "ann": shape.format("raise NotImplementedError") + point,
        "bob": shape.format("..."),
    }
    files = {"student_template/ex/work.py": shape.format("pass")}
    marks = grade(make_course(tmp_path, tests, reference + point, students, toml, files))
    assert marks["ann"].scores == {"area": 1, "point": 1}
    assert {question["status"] for question in marks["bob"].questions.values()} == {"missing"}
