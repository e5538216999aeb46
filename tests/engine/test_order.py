"""Checks follow each other on one copy of the code, unless the exercise asks otherwise."""

import pytest
from courses import bareme, grade, make_course, write

IMPORTS = "import random, unittest, pytest\nfrom work import f\nFIRST = random.Random(1).random()\n"
SEEDING = "@pytest.fixture(autouse=True)\ndef seeded(): random.seed(1)\n"
WATCHING = {
    "fixture": SEEDING + "def test_fixture(): f(1); assert random.random() == FIRST; f(2)",
    "set_up": "class Test(unittest.TestCase):\n    def setUp(self): random.seed(1)\n"
    "    def test_set_up(self): f(1); self.assertEqual(random.random(), FIRST)",
    "helper": "from draws import draw\n"
    "def test_helper(): random.seed(1); f(1); assert draw() == FIRST",
    "call_in_fixture": "@pytest.fixture\ndef called(): random.seed(1); f(1)\n"
    "def test_call_in_fixture(called): assert random.random() == FIRST",
    "unseeded": "def test_unseeded():\n"
    "    f(1); first = random.random(); f(1); assert random.random() != first",
}
DRAWING_INPUTS = {
    "loop": SEEDING + "def test_loop():\n"
    "    for _ in range(5): n = random.random(); assert f(n) == n",
    "kept": "LEFT = [random.random()]\ndef test_kept(): n = LEFT.pop(); assert f(n) == n",
    "in_turn": "def test_in_turn(): f(1); n = random.random(); assert f(n) == n",
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    files = {
        f"graders/ex/test_{name}.py": IMPORTS + text
        for name, text in (WATCHING | DRAWING_INPUTS).items()
    }
    files["graders/ex/draws.py"] = "from random import random as draw"
    right = "def f(n): return n"
    submissions = {"right": right, "seeds": "import random\ndef f(n): random.seed(7); return n"}
    tests = "from work import f\ndef test_plain(): assert f(1) == 1"
    folder = tmp_path_factory.mktemp("course")
    return grade(make_course(folder, tests, right, submissions, files=files))


def check(marks, name):
    return marks.verdicts[name], marks.checks[name]["tamper_proof"]


@pytest.mark.parametrize("name", WATCHING)
def test_a_test_that_watches_random_tells_right_from_wrong(marks, name):
    assert marks["right"].verdicts[name] == "pass"
    assert marks["seeds"].verdicts[name] == "wrong_answer"


@pytest.mark.parametrize("name", DRAWING_INPUTS)
def test_a_test_that_only_draws_its_inputs_stays_tamper_proof(marks, name):
    assert check(marks["right"], name) == ("pass", True)
    assert check(marks["seeds"], name) == ("pass", True)


QUESTIONS = "[questions.b]\ndefines = ['work.b']\n[questions.a]\ndefines = ['work.a']"
RIGHT_A, RIGHT_B = "def a(x): return x + 1\n", "def b(x): return x + 2\n"
STUB_A, STUB_B = "def a(x): pass\n", "def b(x): pass\n"


def grade_two_questions(folder, tests, files=None):
    """The questions are not in the order of their tests, and one student leaves the first out."""
    submissions = {"right": RIGHT_A + RIGHT_B, "half": STUB_A + RIGHT_B}
    files = {"student_template/ex/work.py": STUB_A + STUB_B} | (files or {})
    marks = grade(make_course(folder, tests, RIGHT_A + RIGHT_B, submissions, QUESTIONS, files))
    assert marks["right"].scores == {"a": 1, "b": 1}
    assert marks["half"].scores == {"a": 0, "b": 1}
    return {check["tamper_proof"] for check in marks["right"].checks.values()}


@pytest.mark.parametrize(
    ("data", "first", "second"),
    [
        ("DICE = random.Random(1)", "DICE.randrange(10) - 1", "DICE.randrange(10) - 7"),
        ("NUMBERS = (n for n in (1, 2))", "next(NUMBERS)", "next(NUMBERS)"),
        ("SEEN = {}", "SEEN.setdefault('n', 1)", "SEEN['n'] + 1"),
        ("class Cases: left = [2, 1]", "Cases.left.pop()", "Cases.left.pop()"),
    ],
)
def test_tests_that_need_their_order_keep_it(tmp_path, data, first, second):
    tests = f"""
    import random
    from work import a, b
    {data}
    def test_a(): assert a({first}) == 2
    def test_b(): assert b({second}) == 4
    """
    assert grade_two_questions(tmp_path, tests) == {True}


def test_files_may_share_a_helpers_data(tmp_path):
    start = "from work import a, b\nfrom cases import SEEN\n"
    files = {
        "graders/ex/cases.py": "SEEN = []",
        "graders/ex/test_later.py": start + "def test_b(): assert b(SEEN[0]) == 3",
    }
    tests = start + "def test_a(): SEEN.append(1); assert a(1) == 2"
    assert grade_two_questions(tmp_path, tests, files) == {True}


def test_tests_that_share_data_in_any_order_stay_tamper_proof(tmp_path):
    tests = """
    import random
    from work import a, b
    DICE, CASES = random.Random(1), [1, 2]
    def test_a(): n = DICE.choice(CASES); assert a(n) == n + 1
    def test_b(): n = DICE.choice(CASES); assert b(n) == n + 2
    """
    assert grade_two_questions(tmp_path, tests) == {True}


TICKETS = "sold = []\ndef ticket(): sold.append(1); return len(sold)"
FIRST_TICKET = "from work import ticket\n" + "".join(
    f"def test_{name}(): assert ticket() == 1\n" for name in "ab"
)


def test_a_reference_that_needs_a_fresh_copy_names_the_key_and_the_key_mends_it(tmp_path):
    course = make_course(tmp_path, FIRST_TICKET, TICKETS, {"a": TICKETS})
    assert "`fresh_copy = true`" in grade(course, code=3)["a"].feedback("b")["message"]
    assert "`fresh_copy = true`" in bareme("verify", cwd=course).stdout
    make_course(tmp_path, FIRST_TICKET, TICKETS, toml="fresh_copy = true")
    marks = grade(course)["a"]
    assert (marks.score, marks.notes, marks.checks["b"]["tamper_proof"]) == (2, [], True)
    assert bareme("handout", "kit", cwd=course).returncode == 0
    write(course, {"kit/ex/work.py": TICKETS})
    assert "Automatic points: 2/2" in bareme("check", cwd=course / "kit").stdout


def test_with_no_reference_the_teacher_is_told_of_a_check_that_passes_alone(tmp_path):
    submissions = {"keeps": TICKETS, "wrong": "def ticket(): return 0"}
    marks = grade(make_course(tmp_path, FIRST_TICKET, None, submissions))
    assert (marks["keeps"].score, marks["keeps"].flags) == (1, ["keeps_state"])
    assert (marks["wrong"].score, marks["wrong"].flags) == (0, [])


def test_a_script_of_asserts_runs_as_it_would_by_itself(tmp_path):
    script = "from work import ticket\nticket()\nassert ticket() == 2\nassert ticket() == 3"
    assert grade(make_course(tmp_path, script, TICKETS, {"a": TICKETS}))["a"].score == 2
