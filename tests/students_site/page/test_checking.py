"""The Check button."""

import pytest
from students_site.small_course import MEAN, SOLUTION, shares_the_site

pytestmark = shares_the_site

ZERO, ONE, TWO, BIG = (f"test_double.py::test_{name}" for name in ("zero", "one", "two", "big"))
STUBBORN = """while True:
            try:
                while True: pass
            except: pass"""


def test_feedback_stays_text_and_leads_to_the_line(student):
    student.write("double.py", "def double(n):\n    raise ValueError('<img src=x>')\n")
    assert student.check() == {
        ZERO: "exception",
        ONE: "exception",
        TWO: "exception",
        BIG: "skipped",
    }
    result = student.page.inner_text("#result")
    assert "<img src=x>" in result and "for practice" in result
    student.show("why.md")
    student.page.locator("#report .place").first.click()
    assert "raise ValueError" in student.page.text_content(".cm-focused .cm-activeLine")
    assert student.page.is_hidden("#outdated")
    student.page.keyboard.type("#")
    assert student.page.is_visible("#outdated")


@pytest.mark.parametrize(
    ("trouble", "verdict"),
    [
        pytest.param("while True: pass", "time", marks=pytest.mark.repeat),
        (STUBBORN, "time"),
        pytest.param("import time; time.sleep(60)", "time", marks=pytest.mark.repeat),
        ("while True: print('x' * 10000)", "output"),
        ("import os; os._exit(0)", "crash"),
        ("return double(n)", "exception"),
    ],
)
def test_trouble_costs_only_its_check(student, trouble, verdict):
    code = f"def double(n):\n    if n == 1:\n        {trouble}\n    return 2 * n\n"
    student.write("double.py", code)
    assert student.check() == {ZERO: "pass", ONE: verdict, TWO: "pass", BIG: "skipped"}
    assert student.read("double.py") == code


def test_a_python_that_hangs_is_replaced_even_offline(student, web_space):
    """Python never looks up from this sum."""
    student.write(
        "double.py", "def double(n):\n    return 2 * n if n != 1 else sum(range(10**12))\n"
    )
    with student.offline(web_space[0]):
        assert student.check() == {ZERO: "pass", ONE: "time", TWO: "pass", BIG: "skipped"}


def test_what_one_attempt_replaces_is_back_for_the_next(student):
    student.write("double.py", f"import math\nmath.floor = str\n{SOLUTION}")
    assert student.check()[TWO] != "pass"
    student.write("double.py", SOLUTION)
    assert student.check()[TWO] == "pass"


def test_a_property_is_checked_and_what_a_browser_cannot_run_is_left_to_the_teacher(student):
    student.choose("hello")
    student.write("src/hello.py", "def greet(name):\n    return 'Hello, Ada'\n")
    assert list(student.check().values()) == ["wrong_answer", "pass", "skipped", "pass", "skipped"]
    assert "greet('aaaaa')" in student.page.inner_text("#report")  # the smallest that fails
    assert "judged only in the teacher's run" in student.page.inner_text("#report")


def test_a_question_whose_checks_are_all_hidden_says_when_it_is_checked(student):
    student.choose("lab")
    student.write("lab.py", MEAN)
    assert list(student.check().values()) == ["skipped"]
    question = student.page.inner_text("[data-question=mean]")
    assert "Checked when you hand it in" in question and "cannot tell whether" in question
    assert "/ 0" not in student.page.inner_text("#report")


def test_the_call_is_never_the_tests_own_line(student):
    student.write("double.py", "import functools\ndouble = functools.partial(pow, 3)\n")
    student.check()
    call = student.page.locator("[data-check$=test_two] dd").first
    assert call.inner_text() == "double(2)"
