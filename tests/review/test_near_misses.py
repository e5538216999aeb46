"""Near misses, through the real commands. Each student has one kind of slip."""

import json
import shutil
from types import SimpleNamespace

import pytest
from courses import bareme, grade, make_course, write

RIGHT = """\
def position(x, values):
    # où ranger x ?
    for index in range(len(values)):
        if x <= values[index]:  # trouvé
            return index

    return len(values)
"""
TESTS = """
    import pytest
    from work import position

    @pytest.mark.parametrize(
        "x, values, expected",
        [(0, [1, 3], 0), (2, [1, 3], 1), (9, [1, 3, 5], 3), (4, [1, 3, 5], 2), (1, [], 0)],
    )
    def test_position(x, values, expected):
        assert position(x, values) == expected

    def test_secret():
        assert position(3, [1, 3, 5]) == 1
"""
HIDDEN = "[checks.test_secret]\nhidden = true\n"
SLIPS = {
    "comparison": RIGHT.replace("<=", "<"),
    "bound": RIGHT.replace("range(len(values))", "range(len(values) - 1)"),
    "name": RIGHT.replace("return index", "return indx"),
    "indentation": RIGHT.replace("    return len", "        return len"),
    "print": RIGHT.replace("return len(values)", "print(len(values))"),
    "colon": RIGHT.replace("]:  #", "]  #"),
    "bracket": RIGHT.replace("(values)):", "(values):"),
    "outside": RIGHT.replace("    return len", "return len"),
    "misspelt": RIGHT.replace("position", "positon"),
    "two": RIGHT.replace("<=", "<").replace("return index", "return index + 1"),
    "colon-and-comparison": RIGHT.replace("]:  #", "]  #").replace("<=", "<"),
}
TABS = "def position(v, t):\n\tk = 0\n\twhile k < len(t) and t[k] < v:\n\t\tk += 1\n\treturn k\n"
NO_EMPTY_CASE = TABS.replace("\tk = 0", "\tif v > t[-1]:\n\t\treturn len(t)\n\tk = 0")
NOTEBOOK = {
    "nbformat": 4,
    "metadata": {},
    "cells": [
        {"cell_type": "code", "source": source}
        for source in ("import math\nimport random\n", SLIPS["comparison"])
    ],
}
OTHERS = {
    "right": "def position(a, row):\n    return len([b for b in row if b < a])\n",
    "renamed": SLIPS["comparison"].replace("values", "t").replace("index", "i"),
    "no-return": RIGHT.replace("\n    return len(values)\n", ""),
    "no-empty-case": NO_EMPTY_CASE,
    "endless": TABS.replace("k += 1", "k + 1"),
    "borrower": "def position(v, t):\n    return len([e for e in t if e % 2 == 0])\n",
    "broken-elsewhere": "def other(:\n    pass\n\n\n" + SLIPS["comparison"] + "print(input())\n",
    "notebook": {"work.ipynb": json.dumps(NOTEBOOK)},
    "stub": "def position(x, values):\n    return 0\n",
    "far": "def position(x, values):\n    values.sort()\n    return str(values) * 2\n",
    "escape": SLIPS["comparison"].replace("trouvé", "\x1b[2J <script>"),
}


def review(course, *options, code=0):
    done = bareme("review", "--out", course / "reports", *options)
    assert done.returncode == code, done.stdout + done.stderr
    return done


def read_review(course):
    return json.loads((course / "reports" / "review.json").read_bytes())


def mended(course):
    review(course)
    misses = read_review(course)["near_misses"]
    return {(miss["student"], miss["question"]): miss["files"]["work.py"] for miss in misses}


def handed_back(course):
    paths = [*course.glob("reports/students/*"), *course.glob("reports/*.csv")]
    return {path: path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    vandal = f"try: open({str(course / 'trace')!r}, 'w')\n    except OSError: pass"
    students = SLIPS | OTHERS | {"vandal": SLIPS["comparison"].replace("# où ranger x ?", vandal)}
    grade(make_course(course, TESTS, RIGHT, students, HIDDEN))
    before = handed_back(course)
    output = review(course).stdout
    found = read_review(course)
    misses = {miss["student"]: miss for miss in found["near_misses"]}
    texts = {student: miss["files"]["work.py"] for student, miss in misses.items()}
    return SimpleNamespace(
        course=course, before=before, output=output, found=found, misses=misses, texts=texts
    )


@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_is_undone_and_nothing_else_changes(reviewed, slip):
    assert reviewed.texts[slip] == RIGHT
    assert len(reviewed.misses[slip]["edits"]) == 1 + (slip in ("two", "colon-and-comparison"))


def test_a_missing_line_is_added_in_the_students_own_layout(reviewed):
    assert reviewed.texts["no-return"] == RIGHT.replace("\n\n", "\n")
    guard = "\tif not t:\n\t\treturn 0\n"
    assert reviewed.texts["no-empty-case"] == NO_EMPTY_CASE.replace("\tif v", guard + "\tif v")


def test_an_endless_loop_is_mended(reviewed):
    assert reviewed.texts["endless"] == TABS.replace("k += 1", "k = k + 1")


def test_a_classmates_expression_comes_in_the_students_names(reviewed):
    assert reviewed.texts["borrower"].endswith("return len([e for e in t if e < v])\n")


def test_what_does_not_bear_on_the_question_stays_as_it_is(reviewed):
    assert reviewed.texts["broken-elsewhere"] == OTHERS["broken-elsewhere"].replace("< v", "<= v")


def test_right_work_a_stub_and_another_algorithm_are_no_near_misses(reviewed):
    assert reviewed.misses.keys().isdisjoint({"right", "stub", "far"})
    assert reviewed.found["notes"] == []


def test_every_mended_file_earns_full_marks(reviewed, tmp_path):
    marks = grade(make_course(tmp_path, TESTS, RIGHT, reviewed.texts, HIDDEN))
    assert len(marks) == len(reviewed.found["near_misses"])
    assert {student: report.failures for student, report in marks.items() if report.failures} == {}


def test_the_diff_has_the_students_lines_and_cells(reviewed):
    [hunk] = reviewed.misses["notebook"]["hunks"]
    changed = [(line["kind"], line["number"]) for line in hunk["lines"] if line["kind"] != "kept"]
    assert (hunk["file"], hunk["cell"]) == ("work.ipynb", 2)
    assert changed == [("removed", 4), ("added", None)]
    assert reviewed.misses["indentation"]["edits"] == ["Indent `return len(values)` less."]


def test_the_same_fix_makes_one_group_whatever_the_names(reviewed):
    largest, *others = reviewed.found["fix_groups"]
    same = {"comparison", "renamed", "notebook", "broken-elsewhere", "escape", "vandal"}
    assert (largest["title"], set(largest["students"])) == ("A comparison", same)
    assert {len(group["students"]) for group in others} == {1}


def test_candidates_run_confined(reviewed):
    assert "vandal" in reviewed.misses
    assert not (reviewed.course / "trace").exists()


def test_only_the_teacher_sees_it_and_no_mark_changes(reviewed):
    assert handed_back(reviewed.course) == reviewed.before
    page = (reviewed.course / "reports" / "index.html").read_text(encoding="utf-8")
    assert "A comparison" in page
    assert "answers pass every check" in reviewed.output
    assert "+         if x <= values[index]:  # trouvé" in reviewed.output


def test_the_result_repeats_with_or_without_the_cache(reviewed, monkeypatch):
    from bareme.classwork.review.near_misses import batch
    from bareme.classwork.review.run import review_class

    with monkeypatch.context() as patch:
        patch.setattr(batch, "workers", None)  # so that any search would fail
        review_class(reviewed.course / "reports", jobs=1)
    assert read_review(reviewed.course) == reviewed.found
    (reviewed.course / "reports" / ".bareme" / "review-cache.sqlite").unlink()
    review(reviewed.course, "--jobs=1")
    assert read_review(reviewed.course) == reviewed.found


@pytest.fixture
def small(tmp_path):
    return make_course(tmp_path / "course", TESTS, RIGHT, {"zoé": OTHERS["escape"]})


def test_the_terminal_speaks_french_and_shows_student_text_as_text(small):
    grade(small, "--lang=fr")
    (small / "reports" / "review.json").write_text("my own notes", encoding="utf-8")
    output = review(small, "--lang=fr").stdout
    assert "1 réponse réussit toutes les vérifications" in output
    assert "Une comparaison - zoé" in output
    assert "\x1b" not in output and "\\x1b[2J" in output
    review(small, "--lang=en")
    assert read_review(small)["fix_groups"][0]["title"] == "Une comparaison"  # as the pages are
    [kept] = small.glob("reports/earlier/*/review.json")
    assert kept.read_text(encoding="utf-8") == "my own notes"


def test_the_exercises_are_those_that_were_graded_unless_a_course_is_given(small):
    grade(small)
    write(small, {"graders/ex/test_more.py": "def test_more(): pass"})
    done = bareme("review", "--course", small, cwd=small)
    assert "ex has changed since it was graded" in done.stdout
    assert read_review(small)["near_misses"] == []
    shutil.rmtree(small / "graders")
    review(small)
    assert [miss["student"] for miss in read_review(small)["near_misses"]] == ["zoé"]


def test_there_must_be_a_run_to_review(tmp_path):
    assert "Nothing has been graded" in review(tmp_path, code=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_later_answer_is_mended_on_top_of_a_wrong_earlier_one(tmp_path):
    double = "def double(n):\n    return n * 2\n"
    total = "def total(row):\n    return sum(double(n) for n in row if n >= 1)\n"
    tests = """
        from work import double, total
        def test_double(): assert [double(0), double(3), double(5)] == [0, 6, 10]
        def test_total(): assert total([-4, 1, 3]) == 8
    """
    toml = """
        [questions.double]
        defines = ["work.double"]
        [questions.total]
        defines = ["work.total"]
        builds_on = ["double"]
    """
    wrong_double, wrong_total = double.replace("*", "+"), total.replace(">=", ">")
    hopeless = "def double(n):\n    raise ValueError\n"
    students = {"both": wrong_double + wrong_total, "lent": hopeless + wrong_total}
    grade(make_course(tmp_path, tests, double + total, students, toml))
    assert mended(tmp_path) == {
        ("both", "double"): double + wrong_total,
        ("both", "total"): wrong_double + total,
        ("lent", "total"): hopeless + total,
    }


def test_a_script_is_mended_without_a_reference(tmp_path):
    tests = """
        import importlib
        def test_countdown(capsys):
            importlib.import_module("work")
            assert capsys.readouterr().out.split() == ["3", "2", "1", "go"]
    """
    script = "for n in range(3, 0, -1):\n    print(n)\nprint('go')\n"
    grade(make_course(tmp_path, tests, None, {"ada": script.replace("print('", "    print('")}))
    assert mended(tmp_path) == {("ada", "ex"): script}


def test_a_change_to_an_argument_is_mended_under_a_property(tmp_path):
    tests = """
        from hypothesis import given, strategies as st
        from work import clip

        @given(st.lists(st.integers(-3, 3), max_size=4))
        def test_clip(row):
            expected = [max(n, 0) for n in row]
            clip(row)
            assert row == expected
    """
    clip = "def clip(t):\n    for i in range(len(t)):\n        if t[i] < 0:\n            t[i] = 0\n"
    slips = clip.replace("len(t)", "len(t) - 1").replace("<", ">")
    grade(make_course(tmp_path, tests, clip, {"ada": slips}))
    assert mended(tmp_path) == {("ada", "ex"): clip}


def test_calls_are_read_in_tests_whose_failures_show_none(tmp_path):
    tests = """
        import pytest, work
        CASES = {"position(0, [1])": 0, "position(1, [1, 3])": 0, "position(3, [1, 3])": 1}
        CASES |= {"position(2, [1, 3])": 1, "position(9, [1, 3])": 2, "position(1, [])": 0}

        @pytest.mark.parametrize("call", CASES)
        def test_position(call):
            assert eval(call, vars(work)) == CASES[call]
    """
    slips = RIGHT.replace("<=", ">").replace("return index", "return x")
    grade(make_course(tmp_path, tests, RIGHT, {"ada": slips}))
    assert mended(tmp_path) == {("ada", "ex"): RIGHT}
