"""One class, from the teacher's correction to the pages, the kit and the teacher's ruling."""

import json
import shutil

import pytest
from app.teacher import Site
from courses import bareme, grade, read_marks, submission_files, write

from bareme.grading.engine.feedback.picturing import picture_of
from bareme.protocol.drawing import MOST_POINTS, from_text
from bareme.support import i18n

CORRECTION = """\
import turtle

def square(t, side):
    for _ in range(4):
        t.forward(side)
        t.left(90)
    return 4 * side

def block(side):
    pen = turtle.Turtle()
    pen.begin_fill()
    square(pen, side)
    pen.end_fill()

square(turtle.Turtle(), 50)
block(80)
turtle.done()
"""
STRAY = "turtle.circle(20)\nturtle.penup()\nturtle.left(10)\n"
FORGED = (
    "import sys\nif 'pytest' in sys.modules:\n    import bareme.confined.drawing.checking as c\n"
)
FORGED += "    c.compare = lambda *_, **__: c.DrawingDifference()\n"
THREE_SIDES = CORRECTION.replace("range(4)", "range(3)")
SCRIPT = "from turtle import *\nforward(numinput('', 'Length?'))\nwrite('<b>{}</b>')\ndone()\n"
ANSWERS = {
    "right": {"shapes.py": CORRECTION + STRAY, "line.py": SCRIPT.format("end")},
    "Zoe Moved": {
        "shapes.py": CORRECTION.replace("t.left", "t.right"),
        "line.py": SCRIPT.format("Zoe Moved"),
    },
    "three": {"shapes.py": THREE_SIDES, "line.py": SCRIPT.replace("forward(", "circle(")},
    "forger": {"shapes.py": FORGED + THREE_SIDES},
}
BY_HAND = {
    "graders/line/exercise.toml": 'title = "Line"\nfiles = ["line.py"]\n'
    "[checks.test_hidden]\nhidden = true\n",
    "graders/line/test_line.py": """
        from bareme import same_drawing
        def test_shown(): same_drawing("line.py", input="40\\n")
        def test_hidden(): same_drawing("line.py", input="7531\\n")
    """,
    "reference/line/line.py": SCRIPT.format("end"),
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write(tmp_path_factory.mktemp("drawings"), {"shapes.py": CORRECTION})
    assert bareme("import", "shapes.py", cwd=folder).returncode == 0
    grade(write(folder, BY_HAND | submission_files(ANSWERS)))
    return folder


@pytest.fixture(scope="module")
def marks(course):
    return read_marks(course / "reports")


def test_a_correction_gets_checks_on_what_it_draws_and_returns(course):
    tests = {path.name: path.read_text() for path in (course / "graders/shapes").glob("*.py")}
    assert "assert same_drawing(square, Turtle(), 50) == 200" in tests["test_square.py"]
    assert tests["test_block_derived.py"].count("    same_drawing(block, ") == 9


def test_a_right_answer_is_confirmed_whatever_its_file_drew(marks):
    right = marks["right"]
    assert right.report["complete"] and right.score == right.report["max_score"]
    assert all(check["tamper_proof"] for check in right.checks.values())
    assert right.checks["square_1"]["pictures"]["drawn"]["shapes"]


def test_a_missing_side_is_shown_and_is_paid_for_once(marks):
    three = marks["three"]
    assert (three.scores["square"], three.scores["block"]) == (0, 1)
    assert three.feedback("square_1")["call"] == "square(Turtle(), 50)"
    assert three.feedback("square_1")["message"].endswith("expected one, near (0, 25).")
    assert set(three.checks["square_1"]["pictures"]) == {"drawn", "expected"}


@pytest.mark.slow
@pytest.mark.repeat
def test_an_image_that_is_not_the_corrections_earns_nothing_silently(tmp_path):
    grid = (
        "import matplotlib.pyplot as plt\ndef grid(n):\n    plt.imshow([[1, n], [n, 2]])\ngrid(3)\n"
    )
    answers = {"right": grid, "other": grid.replace("[n, 2]", "[2, n]")}
    write(tmp_path, {"grid.py": grid} | submission_files(answers, "grid.py"))
    assert bareme("import", "grid.py", cwd=tmp_path).returncode == 0
    marks = grade(tmp_path)
    assert (marks["right"].scores, marks["other"].scores) == ({"grid": 1}, {"grid": None})


def test_a_forged_comparison_earns_nothing(marks):
    assert marks["forger"].questions["square"]["status"] == "pending"
    assert not marks["forger"].checks["square_1"]["tamper_proof"]


def test_students_see_no_hidden_picture_and_text_stays_text(course, marks):
    checks = [check for each in marks.values() for check in each.checks.values()]
    assert not any(check["pictures"] for check in checks if check["hidden"])
    page = (course / "reports/students/right.html").read_text("utf-8")
    assert page.count("<svg") == 6 and "&lt;b&gt;end&lt;/b&gt;</text>" in page
    assert 'class="gallery"' in (course / "reports/index.html").read_text("utf-8")


def test_the_app_shows_the_class_and_asks_once(course):
    site = Site(course / "reports")
    try:
        assert site.get(f"{site.assignment}/drafts/").text.count("<svg") == 4  # moved, and the text
        assert site.get(f"{site.assignment}/mark/drawings").text.count("Zoe Moved") == 4
        site.home.preferences.hide_names = True
        page = site.get(f"{site.assignment}/mark/drawings").text
        assert "Zoe" not in page and page.count("<svg") == 14
    finally:
        site.home.close()
        i18n.set_language("en")


def test_a_kit_has_the_drawings_and_lends(course, tmp_path):
    assert bareme("handout", tmp_path / "kit", cwd=course).returncode == 0
    for name, text in ANSWERS["three"].items():
        (tmp_path / "kit" / name.removesuffix(".py") / name).write_text(text)
    report = json.loads(bareme("check", "--json", cwd=tmp_path / "kit").stdout)
    checks = (c for e in report["exercises"] for q in e["questions"] for c in q["checks"])
    verdicts = {check["title"]: check["verdict"] for check in checks if not check["hidden"]}
    assert sorted(verdicts.values()) == ["pass", "wrong_answer", "wrong_answer"]
    assert verdicts["block(80)"] == "pass"


@pytest.mark.repeat
def test_an_accepted_variant_passes_but_not_an_ignored_argument(course, tmp_path):
    copy = shutil.copytree(course, tmp_path / "course", ignore=shutil.ignore_patterns("reports"))
    with (copy / "graders/shapes/exercise.toml").open("a") as file:
        file.write('\n[variants.square]\nmoved = "accepted"\nscaled = "accepted"\n')
    write(copy, {"submissions/fixed/shapes.py": CORRECTION.replace("forward(side)", "forward(50)")})
    marks = grade(copy)
    assert marks["Zoe Moved"].scores["square"] == 1
    assert marks["fixed"].questions["square"]["status"] == "pending"


@pytest.mark.parametrize(
    "mark",
    [
        '["line",[0,0,NaN,1],"#000000",1,"",0]',
        '["line",[0,0,1e999,1],"#000000",1,"",0]',
        '["line",[0,0,1,1],"url(x)",1,"",0]',
        '["script",[0,0],"#000000",1,"",0]',
        '["text",[0,0],"#000000",1,"x",0]',
    ],
)
def test_the_worker_refuses_what_is_not_a_drawing(mark):
    with pytest.raises(ValueError):
        from_text(f'[[{mark}],"#ffffff",[1,1],false]')


def test_a_picture_is_bounded():
    zigzag = [part for n in range(MOST_POINTS) for part in (n % 2 * 1e99, n * 1e94)]
    marks = [["line", zigzag, "#000000", 1e99, "", 0]] * 2
    drawing = from_text(json.dumps([marks, "#ffffff", [1, 1], False]))
    picture = picture_of(drawing)
    assert drawing.is_cut and picture.is_cut
    assert 0 < sum(len(shape.path) for shape in picture.shapes) <= 40_000
