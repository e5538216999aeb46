"""What a change of the form does to the files, to what students get, and to the marks."""

import io
import zipfile

import pytest
from courses import write
from editing.workbench import CORRECTION, FIRST_ITEM, cells_of, notebook

from bareme.app.exercises.jobs import ExerciseJobs
from bareme.course import history, saving
from bareme.exercises.editing.changing import FormChanges
from bareme.exercises.editing.handouts import handout
from bareme.exercises.editing.shown_examples import text_without
from bareme.support.errors import UserError

pytestmark = pytest.mark.xdist_group("editing")
WHY = {"question": "Why start at items[0]?", "points": "1,5", "rubric": "Mentions signs"}


def in_the_kit(bench):
    with zipfile.ZipFile(io.BytesIO(handout(bench.files, "kit").content)) as kit:
        return "".join(kit.read(n).decode() for n in kit.namelist() if "/lab/" in n)


def test_points_follow_in_the_marks_the_statement_and_the_template(lab):
    toml = lab.course / "graders/lab/exercise.toml"
    commented = toml.read_text("utf-8").replace("points = 2", "# Hard\nPoints = 2  # as in 2025")
    toml.write_text(commented, "utf-8")
    lab.change({"question/points/maximum": "3,5", "question/title/maximum": "Largest"})
    assert toml.read_text("utf-8") == commented.replace("= 2  #", "= 3.5  #").replace(
        '["lab.maximum"]\n', '["lab.maximum"]\ntitle = "Largest"\n'
    )
    assert lab.scores(CORRECTION) == {"maximum": 3.5, "double": 1}
    assert "(3.5 points)" in lab.text("graders", "statement.md")
    assert "# Question 1 (3.5 points)" in lab.text("student_template", "lab.py")
    saving.restore(lab.course, "lab", 1)
    assert toml.read_text("utf-8") == commented


def test_a_hidden_example_leaves_all_that_students_get_and_a_hint_reaches_them(lab):
    assert "[1, 5, 2]" in in_the_kit(lab)
    lab.change({"check/hidden/test_maximum_1": "on", "check/hint/test_maximum_1": "Look at all."})
    kit = in_the_kit(lab)
    assert "[1, 5, 2]" not in kit
    assert ">>> maximum([7])\n    7\n    '''" in kit
    (_exercise, maximum), _double = lab.report(FIRST_ITEM).questions()
    assert (maximum.checks[0].hidden, maximum.checks[0].feedback.hint) == (True, "Look at all.")


def test_drafts_are_decided_all_together_and_then_one_by_one(lab):
    assert lab.scores(FIRST_ITEM)["double"] is None
    lab.change(drafts="fair")
    assert 0 < lab.scores(FIRST_ITEM)["double"] < 0.5
    lab.change({"check/decision/test_double_derived.py::test_usual_*": "not_asked"})
    assert lab.scores(FIRST_ITEM)["double"] == 1  # 0 and 2 are their own squares, doubled


def test_an_edge_case_that_is_accepted_alone_is_not_worth_the_whole_question(bench):
    bench.bring("def double(n):\n    return 2 * n\n")
    bench.change({"check/decision/test_double_derived.py::test_empty_*": "fair"})
    assert bench.scores("def double(n): return 2 * n or None") == {"double": 0.75}


def test_a_question_whose_checks_are_all_dropped_is_the_teachers_to_mark(lab):
    lab.change({"check/decision/test_double_1": "not_asked"}, drafts="not_asked")
    assert lab.settings.is_marked_by_hand("double")
    assert [q.status for _exercise, q in lab.report(CORRECTION).questions()] == [
        "passed",
        "pending",
    ]


def test_a_helper_is_provided_then_asked_then_not_asked(lab):
    without_it = CORRECTION.split("\n\n\n", 1)[1]
    lab.change({"helper/role/lab.larger": "provided"})
    assert b"return a if a > b else b" in handout(lab.files, "file").content
    assert lab.scores(without_it) == {"maximum": 2, "double": 1}
    lab.change({"question/role/larger": "asked"})
    lab.change(drafts="fair")
    assert "a > b" not in in_the_kit(lab)
    wrong = CORRECTION.replace("a if a > b else b", "None")
    assert lab.scores(wrong) == {"larger": 0, "maximum": 2, "double": 1}  # paid for once
    lab.change({"question/role/larger": "not_asked"})
    assert lab.report(CORRECTION).max_score == 3


def test_asking_for_code_that_the_template_gave_takes_it_out(bench):
    starter = "def half(n):\n    return n // 2\n\ndef quarter(n):\n    pass\n"
    correction = starter.replace("pass", "return half(half(n))") + "assert quarter(8) == 2\n"
    bench.bring(correction, starter=bench.dropped({"start.py": starter}) / "start.py")
    assert bench.settings.helpers == {"lab.half": "provided"}
    bench.change({"helper/role/lab.half": "asked"})
    assert "//" not in bench.text("student_template", "lab.py")
    assert bench.scores(correction) == {"half": 1, "quarter": 1}
    assert bench.scores(correction.replace("n // 2", "n"))["half"] is None  # it fails drafts


def test_rules_are_read_as_a_teacher_types_them(lab):
    lab.change({"question/forbid/maximum": "max(), Boucle while; list.sort"})
    assert lab.exercise.questions["maximum"].forbid == ["max", "while", "sort"]
    assert lab.scores("def maximum(items): return max(items)")["maximum"] == 0


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"question/forbid/maximum": "sortd"}, "Did you mean `sorted`"),
        ({"question/forbid/maximum": "for"}, "The reference fails maximum::rules"),
        ({"question/points/double": "-1"}, "double: “-1” is not a number of points"),
        ({"title": " "}, "needs a title"),
        ({"question/role/maximum": "provided", "question/role/double": "provided"}, "at least one"),
        ({"template/0/lab.py": CORRECTION}, "Nothing was saved"),
    ],
)
def test_a_change_that_would_not_hold_is_refused_whole(lab, fields, cause):
    before = history.tree_of(lab.course, "lab")
    with pytest.raises(UserError, match=cause):
        lab.change({"question/points/maximum": "5"} | fields)
    assert history.tree_of(lab.course, "lab") == before


def test_a_change_that_is_stopped_saves_nothing(lab):
    before = lab.files
    job = ExerciseJobs(lab.folder).change(lab.course, before, FormChanges({"title": "Other"}))
    job.stop()
    assert (job.error, lab.files) == ("Stopped before the end.", before)


def test_a_written_question_is_answered_in_a_page_a_comment_or_the_notebook(lab):
    before = lab.files
    lab.change(written=WHY)
    page = lab.text("student_template", "lab.md")
    assert lab.scores({"lab.py": CORRECTION, "lab.md": page})["written_3"] == 0
    cells = cells_of(handout(lab.files, "notebook").content)
    words = "Zero may be too large."
    for work in (
        {"lab.py": CORRECTION, "lab.md": page + words},
        {"lab.ipynb": notebook(*cells[:-1], CORRECTION, f"{cells[-1]}\n{words}")},
    ):
        *_code, (_exercise, written) = lab.report(work).questions()
        assert (written.status, written.max_score) == ("pending", 1.5)
        assert written.answer.endswith(words)
    assert lab.scores(f"{CORRECTION}# Question 3\n# {words}\n")["written_3"] is None
    assert "Mentions signs" not in in_the_kit(lab)
    lab.change({"question/role/written_3": "removed"})
    assert lab.files == before


def test_a_notebook_is_changed_cell_by_cell(bench):
    cells = "# Lab one\n\nTwice n.", "## Question 2", "def double(n):\n    return n + n"
    bench.bring(notebook(*cells, "assert double(2) == 4\nassert double(3) == 6"), "lab.ipynb")
    fields = {"title": "Lab two", "template/2/lab.ipynb": "## Question 2\n\nNo product."}
    bench.change(fields | {"check/hidden/test_double_1": "on"}, written=WHY)
    title, question, _code, examples, written = cells_of(handout(bench.files, "file").content)
    assert (title, question) == ("# Lab two\n\nTwice n.", "## Question 2\n\nNo product.")
    assert ("double(2)" in examples, "double(3)" in examples) == (False, True)
    assert written.startswith("## Question 3: Why")  # 2 is a heading already
    assert "No product." in bench.text("graders", "statement.md")


def test_the_script_that_a_notebook_wrote_is_not_its_template(bench):
    solution = "def double(n):\n    return n + n\n"
    cells = f"%%writefile lab.py\n{solution}", "from lab import *\nassert double(2) == 4"
    folder = bench.dropped({"lab.ipynb": notebook(*cells), "lab.py": solution})
    bench.outcomes(folder / "lab.ipynb")[0].put_in(bench.course)
    assert (list(bench.files.template), bench.scores(solution)) == (["lab.ipynb"], {"double": 1})


def test_an_exercise_that_names_no_question_and_has_two_languages(bench):
    toml = 'title = { en = "Twice", fr = "Double" }\nfiles = ["lab.py"]\n'
    toml += '[checks.test_a]\nweight = 2\n[checks."test_*"]\nhidden = true\nhint = "All"\n'
    tests = "from lab import f\ndef test_a(): assert f(2) == 4\ndef test_b(): assert f(3) == 6\n"
    files = {"graders/lab/exercise.toml": toml, "graders/lab/test_lab.py": tests}
    write(bench.course, files | {"reference/lab/lab.py": "def f(n): return 2 * n"})
    fields = {"title": "Two times", "check/hidden/test_a": "", "check/hint/test_a": ""}
    bench.change(fields, calls={"lab": ("f(0)", True)})
    assert bench.exercise.definition.title == {"en": "Two times", "fr": "Double"}
    shown = bench.settings.fields
    assert [shown[f"check/{k}/test_{t}"] for t in "ab" for k in ("hidden", "hint")] == [
        *("", ""),
        *("on", "All"),
    ]
    assert bench.scores("def f(n): return n * n") == {"lab": 2.25}  # still out of 3


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("```pycon\n>>> f( 1 )\n2\n```\n\nEnd\n", "End\n"),
        ('def f(n):\n    """Doc\n    >>> f(1)\n    2"""\n', 'def f(n):\n    """Doc\n    """\n'),
        ("assert f(1) == 2, 'no'\nassert f(11) == 3", "assert f(11) == 3"),
        ("def test():\n    assert f(1) == 2\nx = 1\n", "def test():\n    pass\nx = 1\n"),
        ("assert 2 == f(1)\nassert 2 == g(1)\n", "assert 2 == g(1)\n"),
        ("assert f(\n    1) == [\n  2]\nEnd", "End"),
        ("Then f(1) is used.\n", "Then f(1) is used.\n"),
    ],
)
def test_an_example_is_taken_out_of_a_text(text, left):
    assert text_without({("f(1)",)}, text) == left
