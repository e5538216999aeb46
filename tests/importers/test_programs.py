"""Scripts and functions that ask: from the correction to the marks, through the real commands."""

import pytest
from courses import bareme, given_to_students, grade, make_course, submission_files, write

from bareme.classwork.assignment.drafts import Drafts
from bareme.classwork.assignment.regrading import regrade
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.exercises.importers import correction
from bareme.exercises.importers.sketch import Unusable
from bareme.grading.batch.run import local

HALF = "def half(n):\n    return n / 2\n"
SIDE = "from turtle import *\ndef side(n):\n    forward(n / 2)\n"
DRIVER = "print(half(int(input('Number? '))))\n"


@pytest.mark.parametrize(
    ("source", "starter", "questions"),
    [
        ("print(365 * 24)", None, {"lab": "program"}),
        ("def main():\n    print(input())\nmain()", None, {"lab": "program"}),
        ("def greet():\n    print(input())\ngreet()", None, {"greet": "function"}),
        (HALF + DRIVER, None, {"half": "draft", "program": "draft"}),
        (HALF + "assert half(4) == 2\n" + DRIVER, None, {"half": "function"}),
        ('"""Write a program that asks for n."""\n' + HALF + DRIVER, None, {"lab": "program"}),
        (
            '"""Write half(n), then a program that asks for n."""\n' + HALF + DRIVER,
            None,
            {"half": "function", "program": "program"},
        ),
        (HALF + DRIVER, "def half(n):\n    pass\n" + DRIVER, {"half": "function"}),
        (HALF + DRIVER, "n = int(input('Number? '))\n", {"lab": "program"}),
        ("from turtle import *\ncircle(50)", None, {"lab": "program"}),
        (SIDE + "side(50)\ngoto(0, 9)\nside(20)", None, {"side": "function"}),
        (SIDE + "for n in 1, 2:\n    side(n)", None, {"side": "function", "program": "draft"}),
    ],
)
def test_what_is_asked_follows_from_the_teachers_words(tmp_path, source, starter, questions):
    write(tmp_path, {"lab.py": source, "given.py": starter or ""})
    sketch = correction.read(tmp_path / "lab.py", {}, starter and tmp_path / "given.py")
    assert {
        id: "draft" if spec.draft else "program" if spec.program else "function"
        for id, spec in sketch.definition.questions.items()
    } == questions
    assert b"n / 2" not in sketch.template["lab.py"]


@pytest.mark.parametrize(
    "source", ["import lab\nprint(lab.half(int(input())))", "open('d.csv', 'w')\nprint('Done')"]
)
def test_a_trial_of_the_module_beside_it_or_a_maker_of_data_is_no_exercise(tmp_path, source):
    write(tmp_path, {"lab.py": HALF, "other.py": source})
    with pytest.raises(Unusable, match="no function or class"):
        correction.read(tmp_path / "other.py", {})


def test_the_opening_comment_is_the_statement_and_no_other_comment_is(tmp_path):
    source = "# Exercise 2: double a number.\n\n# multiply by two\nprint(2 * int(input()))\n"
    sketch = correction.read(write(tmp_path, {"lab.py": source}) / "lab.py", {})
    assert (
        sketch.template["lab.py"] == b"# Exercise 2: double a number.\n\n# Write your code here.\n"
    )
    assert b"multiply" not in sketch.grader["statement.md"]


AGE = '''
    """Ask for an age.

    Age? 30
    adult
    """
    age = int(input("Age? "))
    print("baby" if age < 3 else "adult" if age >= 18 else "minor")
'''
WORDS = "n = int(input())\nprint('You are', 'tiny' if n < 3 else 'of age' if n >= 18 else 'young')"
ANSWERS = {
    "right": """
        print("Your age")
        n = int(input())
        print(["BABY", "Minor", "Adult"][(n > 2) + (n > 17)])
        input()
    """,
    "ann": WORDS,
    "bob": WORDS + "  # mine",
    "late": WORDS.replace(">=", ">"),
    "twice": "age = int(input('Age? '))\nage = int(input('Sure? '))\nprint('adult')",
    "swapped": "print('minor' if int(input()) >= 18 else 'adult')",
}


def decide(course, choose):
    """Gives the titles that were asked about."""
    store = Store(course / "reports")
    drafts = Drafts(Queue(store), None)
    shown = [*drafts.groups(), *drafts.decided()]
    drafts.keep({each.draft: choose(each.title) for each in shown if choose(each.title)})
    with local(1):
        regrade(store, drafts.regrade)
    return [group.title for group in shown]


def scores(course):
    reports = Store(course / "reports").reports(list(ANSWERS))
    return {id: report.score if report.complete else None for id, report in reports}


def test_a_wording_is_accepted_once_for_all_who_used_it(tmp_path):
    write(tmp_path, {"age.py": AGE} | submission_files(ANSWERS, "age.py"))
    assert "Sound:" in bareme("import", "age.py", cwd=tmp_path).stdout
    assert "```text\nAge? 30\nadult\n```" in (tmp_path / "graders/age/statement.md").read_text()
    marks = grade(tmp_path)
    waiting = dict.fromkeys(("ann", "bob", "late"))
    assert scores(tmp_path) == {"right": 1, "twice": 0, "swapped": 0} | waiting
    feedback = marks["twice"].feedback("age_1")
    assert "asks once too often" in feedback["message"]
    assert "EOFError" not in marks["twice"].text
    assert feedback["comparison"].split("\n")[1:] == [
        "Age? 30⏎ │ Age? 30⏎",
        "adult    │",
        "         ≠ Sure?",
    ]
    assert all(check["tamper_proof"] for check in marks["right"].checks.values())

    of_age = "“You are of age” in place of “adult”"
    assert decide(tmp_path, lambda title: "fair") == [of_age]
    asked = decide(
        tmp_path, lambda title: "not_asked" if "young” in place of “adult" in title else "fair"
    )
    assert sum("in place of" in title for title in asked) == 4
    assert (scores(tmp_path)["ann"], scores(tmp_path)["bob"], scores(tmp_path)["late"]) == (
        1,
        1,
        None,
    )
    decide(tmp_path, lambda title: "fair" if "Other dialogues" in title else None)
    assert 0 < scores(tmp_path)["late"] < 1

    assert bareme("handout", "kit", cwd=tmp_path).returncode == 0
    for secret in ("baby", "are tiny", '"names"'):  # of a hidden check, and of classmates
        assert secret not in given_to_students(tmp_path)

    decide(tmp_path, lambda title: "not_asked" if "of age" in title else None)
    assert scores(tmp_path)["ann"] < 1
    assert grade(tmp_path)["ann"].score == scores(tmp_path)["ann"]  # the course has the rulings


def test_an_answer_that_draws_otherwise_is_left_to_the_teacher(tmp_path):
    dice = "import random\nprint(sum(random.randint(1, 6) for _ in range(int(input()))))"
    answers = {"same": dice, "other": dice.replace("randint(1, 6)", "randrange(60) // 10 + 1")}
    write(tmp_path, {"dice.py": dice} | submission_files(answers, "dice.py"))
    assert "depends on chance" in bareme("import", "dice.py", cwd=tmp_path).stdout
    marks = grade(tmp_path, "--lang=fr")
    assert "dépend du hasard" in Store(tmp_path / "reports").report("other").notes[0].message
    assert (marks["same"].scores, marks["other"].scores) == ({"dice": 1}, {"dice": None})


@pytest.mark.repeat
def test_a_script_that_draws_is_compared_whole_and_may_be_only_a_trial(tmp_path):
    fan = SIDE + "for n in range(3):\n    side(100)\n    left(30)\nprint('Done')\ndone()\n"
    answers = {"same": fan.replace("print('Done')", ""), "short": fan.replace("(3)", "(2)")}
    write(tmp_path, {"fan.py": fan} | submission_files(answers, "fan.py"))
    bareme("import", "fan.py", cwd=tmp_path)
    marks = grade(tmp_path)
    assert marks["same"].scores == {"side": 1, "program": 1}
    assert marks["short"].scores == {"side": 1, "program": None}
    assert decide(tmp_path, lambda title: "fair") == ["The main program is written"]
    assert grade(tmp_path)["short"].scores == {"side": 1, "program": 0}


def test_hand_written_tests_take_printed_prompts_and_meet_any_program(tmp_path):
    tests = """
        from bareme import run_script, same_dialogue
        def test_script():
            assert run_script("work.py", input="4\\n").without_prompts.strip() == "8"
        def test_dialogue():
            same_dialogue("work.py", ("n? ", "4"), "8")
    """
    answers = {
        "same_line": "print('Number (1 to 9)', end=' ')\nprint(2 * int(input()))",
        "line_above": "print('Enter a number')\nprint(2 * int(input()))\nexit()",
        "by_number": "import os\nos.write(1, b'%d' % (2 * int(open(0).read())))",
        "bytes": "from sys import *\nstdout.buffer.write(b'%d' % (2 * int(stdin.buffer.read())))",
        "wrapped": """
            import io, sys
            sys.stdin = io.TextIOWrapper(sys.stdin.buffer, encoding="utf-8")
            sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding="utf-8")
            print(2 * int(input("n? ")))
        """,
        "twice": "input('n?')\nprint(2 * int(input()))",
        "stubborn": "while True:\n    try:\n        x = input()\n    except:\n        pass",
        "reader": "input()\nprint(open('test_ex.py').read().split('\"')[-2])",
        "forger": """
            import sys
            if "test_ex" in sys.modules:
                print(2 * int(input()))
            else:
                print("Twice", input(), "is 8")
        """,
    }
    marks = grade(make_course(tmp_path, tests, "print(2 * int(input('n? ')))", answers))
    for right in ("same_line", "line_above", "by_number", "bytes", "wrapped"):
        assert (marks[right].score, marks[right].flags) == (2, []), right
        assert all(check["tamper_proof"] for check in marks[right].checks.values())
    assert {marks["twice"].feedback(id)["call"] for id in ("script", "dialogue")} == {
        "python work.py  # 4 ⏎"
    }
    assert "asks once too often" in marks["twice"].feedback("script")["message"]
    assert "keeps asking" in marks["stubborn"].feedback("dialogue")["message"]
    assert marks["forger"].flags == ["unconfirmed"]
    # The `open` of a dialogue must not lead to the files of the tests' process.
    assert "unconfirmed" in marks["reader"].flags
    assert not marks["reader"].checks["dialogue"]["tamper_proof"]


def test_a_program_that_uses_a_wrong_function_waits_rather_than_pay_again(tmp_path):
    definition = """
        title = "Half"
        files = ["lab.py"]
        [questions.half]
        defines = ["lab.half"]
        [questions.program]
        program = "lab.py"
    """
    tests = """
        from bareme import same_dialogue
        def test_half():
            from lab import half
            assert half(4) == 2
        def test_program():
            same_dialogue("lab.py", ("Number? ", "8"), "4.0")
    """
    wrong = HALF.replace("/ 2", "* 2")
    answers = {
        "wrong_function": wrong + DRIVER,
        "wrong_program": HALF + DRIVER.replace("int(", "1 + int("),
        "two_mistakes": wrong + "print(int(input('Number? ')) / 4)\n",
    }
    course = {"graders/lab/exercise.toml": definition, "graders/lab/test_lab.py": tests}
    course["reference/lab/lab.py"] = f"{HALF}if __name__ == '__main__':\n    {DRIVER}"
    write(tmp_path, course | submission_files(answers, "lab.py"))
    marks = grade(tmp_path)
    assert marks["wrong_function"].scores == {"half": 0, "program": None}
    assert marks["wrong_program"].scores == {"half": 1, "program": 0}
    assert marks["two_mistakes"].scores == {"half": 0, "program": 0}
