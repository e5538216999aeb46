"""An answer that is there is found, or goes to the teacher. It is never a silent zero."""

import json

import pytest
from courses import Marks, bareme, grade, make_course, submission_files, write

from bareme.grading.engine import answered
from bareme.grading.engine.program import Program
from bareme.model.definition import AnswerSpec, Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.submission import SourceFile, Work
from bareme.source_text.sections import sections

BLANK = "# Answers\n\n## Question 1: cost\n<!-- Your answer -->\n\n## Question 2\nWhy?\n"
FIRST = BLANK.replace("-->\n", "-->\nLinear.\n")


def exercise(template, **questions):
    files = {name: text.encode() for name, text in template.items()}
    return Exercise("ex", Definition("Ex", list(files), questions=questions), {}, {}, files)


def work(files):
    return Work({name: SourceFile(text, name) for name, text in files.items()})


@pytest.mark.parametrize(
    "start",
    ["## Question {}\n", "**Question {}** ", "**Q{} :** ", "__Réponse {}__\n", "**{}.** ", "Q{}: ",
     "Question {}\n", "- Question n°{} - ", "{}. ", "{}) "],
)  # fmt: skip
def test_an_answer_starts_in_any_usual_way(start):
    text = f"Ann Lee\n\n{start.format(1)}-1\n2.5 at most\n\n{start.format(2)}Yes"
    assert sections(text, ["1", "2"]) == {"1": "-1\n2.5 at most", "2": "Yes"}


@pytest.mark.parametrize("inner", ["1. a\n2. b", "Question 2 is easier", "**2** is the least"])
def test_an_answer_is_not_cut_at_what_only_looks_like_a_start(inner):
    assert sections(f"## 1\n{inner}", ["1", "2"]) == {"1": inner}


def test_two_numbered_lists_are_not_guessed():
    assert sections("1. a\n2. b\n\n1. c", ["1", "2"]) == {}


@pytest.mark.parametrize(
    ("text", "code", "is_for_the_teacher"),
    [
        (BLANK, "", False),
        (FIRST, "# Question 2\nx = 1", False),
        ("Ann Lee, TG3\n" + FIRST, "", False),
        (FIRST.replace("Linear.", "Linear.\n2) It halves."), "", True),
        (FIRST.replace("Linear.", "Linear.\n**Question 2** It halves."), "", True),
        (BLANK.replace("Question 2", "Question 2 : it halves"), "", True),
        (BLANK + "<!-- It halves -->", "", True),
        ("For the second one, I think that it halves.\n" + BLANK, "", True),
        ("It halves.", "", True),
        (FIRST, "x = 1\n# Question 2\n# It halves.\n", True),
    ],
)
def test_text_outside_its_section_goes_to_the_teacher(text, code, is_for_the_teacher):
    one, two = (QuestionSpec(answer=AnswerSpec("a.md", label)) for label in "12")
    course = exercise({"a.md": BLANK, "a.py": ""}, one=one, two=two)
    handed_in = work({"a.md": text, "a.py": code})
    assert "two" not in answered.written_answers(course, handed_in)
    stray = answered.stray_answer(course, handed_in, two.answer)
    assert ("halves" in stray.text) if is_for_the_teacher else stray is None


BUGGY = {
    "a.py": """import b
RATE, TABLE, OTHER = 20, {}, 0
def helper(x):
    return floor(x)
def price(x):
    return helper(x * RATE) + TABLE[x] + b.FEE + len(open("fees.csv").read())
def later(x):
    ...
class Cart:
    def __init__(self):
        self.items = None
    def size(self):
        return len(self.items)
    def empty(self):
        return False
""",
    "b.py": "FEE = 1\n",
    "fees.csv": "1\n",
}


@pytest.mark.parametrize(
    ("old", "new", "touched"),
    [
        ("RATE, TABLE, OTHER = 20", "RATE, TABLE, OTHER = 0.2", {"price"}),
        ("floor(x)", "int(x)", {"price"}),
        ("import b", "import b\nfrom math import floor", {"price"}),
        ("import b", "import b\nfrom math import *", {"price"}),
        ("def helper", "TABLE[1] = 2\ndef helper", {"price"}),
        ("FEE = 1\n", "FEE = 2", {"price"}),
        ("self.items = None", "self.items = []", {"Cart.size"}),
        ("def later", "print(price(1))  # a try\ndef unrelated(): return 1\ndef later", set()),
        ("def helper(x):", "def helper(x):\n    'Rounds down.'", set()),
        ("1\n", "2\n", {"price"}),
    ],
)
def test_a_fix_beside_the_function_is_an_answer(old, new, touched):
    names = ["price", "later", "Cart.size", "Cart.empty"]
    course = exercise(BUGGY, **{name: QuestionSpec(defines=[f"a.{name}"]) for name in names})
    file = next(name for name in ("a.py", "fees.csv", "b.py") if old in BUGGY[name])
    program = Program(course, work(BUGGY | {file: BUGGY[file].replace(old, new)}))
    template = Program(course, course.template_work)
    assert touched == {
        name
        for name, spec in course.questions.items()
        if not answered.is_untouched(course, spec, program, template)
    }


@pytest.mark.parametrize("where", ["kit", "with a reference", "with none"])
def test_a_placeholder_earns_the_points_where_it_is_the_answer(tmp_path, where):
    code = "class Point:\n    {}\ndef half(n):\n    {}\n"
    toml = 'questions.point.defines = ["work.Point"]\nquestions.half.defines = ["work.half"]'
    tests = """
    import work
    def test_point(): work.Point().x = 1
    def test_half_of_nothing(): assert not work.half(0)
    def test_half(): assert work.half(4) == 2
    """
    reference = None if where == "with none" else code.format("pass", "return n / 2")
    template = {"student_template/ex/work.py": code.format("...", "...")}
    course = make_course(tmp_path, tests, reference, toml=toml, files=template)
    if where == "kit":
        assert bareme("handout", "kit", cwd=course).returncode == 0
        course /= "kit"
    write(course, submission_files({"ann": code.format("pass", "pass")}))
    questions = grade(course)["ann"].questions
    marks = {id: (question["status"], question["score"]) for id, question in questions.items()}
    assert marks == {"point": ("passed", 1), "half": ("missing", 0)}


DOUBLE, T = "def double(n):\n    return 2 * n\n", "t = 3\n"
WHY = ("markdown", "## Question 2\nWhy?")


def notebook(*cells):
    pairs = (("code", cell) if isinstance(cell, str) else cell for cell in cells)
    return {"dm.ipynb": json.dumps({"cells": [{"cell_type": k, "source": s} for k, s in pairs]})}


FLAGS = {
    "variable": (notebook(DOUBLE, T, "t = 4"), "name-reused"),
    "loop": (DOUBLE + T + "for t in range(2): pass", "name-reused"),
    "result": (DOUBLE + T + "double = double(2)", "name-reused"),
    "stub_below": (notebook(DOUBLE, T, "def double(n):\n    pass"), "name-reused"),
    "ends_with_none": (DOUBLE + "    return None\n" + T + "def double(n): return n", "name-reused"),
    "markdown": (notebook(T, ("markdown", f"```\n{DOUBLE}```")), "code-in-text"),
    "markdown_variable": (notebook(DOUBLE, "t = ...", ("markdown", T)), "code-in-text"),
    "corrected": (notebook("t = 4", DOUBLE, T), None),
    "just_wrong": ("t = None\n" + DOUBLE + "t = 1\nt = t + 1", None),
    "statement": (notebook(T, ("markdown", 'def double(n):\n    """Twice n."""\n    ...')), None),
}
ANSWERS = {
    "comment": notebook(DOUBLE, WHY, "# It halves."),
    "quoted": notebook(DOUBLE, WHY, '"""It halves."""'),
    "sentence": notebook(DOUBLE, WHY, "Well it halves."),
    "bold": notebook(DOUBLE, ("markdown", "**Question 2** Why?"), ("markdown", "It halves.")),
    "list": notebook(DOUBLE, ("markdown", "2. It halves.")),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    toml = """title = "Ex"\nfiles = ["work.py", "why.md"]
    questions.code = { points = 1, tests = ["test_*"] }
    questions.why = { points = 1, rubric = "Halves", answer = { file = "why.md", label = "2" } }"""
    tests = (
        "import work\ndef test_t(): assert work.t == 3\ndef test_d(): assert work.double(2) == 4"
    )
    submissions = {name: files for name, (files, _flag) in FLAGS.items()} | ANSWERS
    files = {"graders/ex/exercise.toml": toml, "student_template/ex/why.md": WHY[1]}
    course = make_course(tmp_path_factory.mktemp("c"), tests, DOUBLE + T, submissions, files=files)
    assert bareme("grade", "--jobs", "1", cwd=course).returncode == 0
    return {name: Marks(course / f"reports/students/{name}.json") for name in submissions}


@pytest.mark.parametrize("student", FLAGS)
def test_code_that_the_tests_cannot_see_is_flagged(graded, student):
    flags = {note["code"] for note in graded[student].notes if note.get("attention")}
    assert flags - {"unmatched"} == {FLAGS[student][1]} - {None}


@pytest.mark.parametrize("student", ANSWERS)
def test_a_written_answer_in_a_notebook_reaches_the_teacher(graded, student):
    question = graded[student].questions["why"]
    assert question["status"] == "pending" and "t halves." in question["answer"]
