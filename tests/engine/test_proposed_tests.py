"""The question that grades a student's own tests of partie_stable."""

import pytest
from courses import ROOT, grade, grade_builtin, make_course

SOLUTION = (ROOT / "reference/partie/partie.py").read_text(encoding="utf-8")
BLANK = (ROOT / "student_template/partie/partie.py").read_text(encoding="utf-8")
WRONG_SOLUTION = "def partie_stable(nb_cartes):\n    return nb_cartes == 9\n"
FIVE = [(1, True), (3, True), (6, True), (9, False), (12, False)]
IMPORT = "from partie import partie_stable\n"


def lines(form, cases=FIVE):
    return "".join(form.format(n=n, r=r, no="" if r else "not ") + "\n" for n, r in cases)


ASSERTS = lines("assert partie_stable({n}) == {r}")
FULL = {
    "bare": IMPORT + ASSERTS,
    "no-import": lines("assert {no}partie_stable({n})"),
    "module": "import partie\n" + lines("assert partie.partie_stable(nb_cartes={n}) is {r}"),
    "star": "from partie import *\n" + ASSERTS,
    "variables": IMPORT + lines("r{n} = partie_stable({n})") + lines("assert r{n} == {r}"),
    "loop": IMPORT + f"for n, r in {FIVE}:\n    assert partie_stable(n) == r",
    "formula": IMPORT
    + "for n in range(0, 40):\n    assert partie_stable(n) == (n in [1, 3, 6, 10, 15, 21, 28, 36])",
    "functions": IMPORT + lines("def test_{n}():\n    assert partie_stable({n}) == {r}"),
    "uncalled": IMPORT + "def verifier():\n" + lines("    assert partie_stable({n}) == {r}"),
    "helper": IMPORT + "def v(n, r):\n    assert partie_stable(n) == r\n" + lines("v({n}, {r})"),
    "raise": IMPORT + lines("if partie_stable({n}) != {r}: raise AssertionError"),
    "class": IMPORT
    + "class TestP:\n"
    + lines("  def test_{n}(self): assert {no}partie_stable({n})"),
    "parametrize": f"import pytest\n{IMPORT}@pytest.mark.parametrize('n, r', {FIVE})\n"
    "def test_p(n, r):\n    assert partie_stable(n) == r\n"
    "if __name__ == '__main__':\n    pytest.main()",
    "fixture": f"import pytest\n{IMPORT}@pytest.fixture(params={FIVE})\n"
    "def case(request): return request.param\n"
    "def test_p(case):\n    assert partie_stable(case[0]) == case[1]",
    "unittest": f"import unittest\n{IMPORT}class T(unittest.TestCase):\n  def test_p(self):\n"
    + lines("    self.assert{r}(partie_stable({n}))")
    + "unittest.main()",
    "subtests": f"import unittest\n{IMPORT}class T(unittest.TestCase):\n  def test_p(self):\n"
    f"    for n, r in {FIVE}:\n      with self.subTest(n): self.assertEqual(partie_stable(n), r)",
    "hypothesis": f"from hypothesis import given, strategies as st\n{IMPORT}"
    "@given(st.integers(1, 20))\n"
    "def test_p(n):\n    assert partie_stable(n) == (n in (1, 3, 6, 10, 15))",
    "unspecified": IMPORT
    + "assert partie_stable(0) == True\nassert partie_stable(-1) == 3\n"
    + ASSERTS,
    "expects-an-error": f"import pytest\n{IMPORT}{ASSERTS}def test_zero():\n"
    "    with pytest.raises(ValueError): partie_stable(0)",
    "other-subjects": "from partie import *\nassert Partie(3).courant == [4]\n" + ASSERTS,
    "noise": IMPORT + "input()\nwhile True: pass\n" + ASSERTS + "exit()\nassert (",
    "own-copy": WRONG_SOLUTION + ASSERTS,
    "own-is-wrong": {"partie.py": WRONG_SOLUTION, "test_partie.py": IMPORT + ASSERTS},
    "own-is-absent": {"test_partie.py": IMPORT + ASSERTS},
    "under-the-function": {"partie.py": WRONG_SOLUTION + ASSERTS},
    "main-block": {
        "partie.py": SOLUTION
        + "if __name__ == '__main__':\n"
        + lines("    assert partie_stable({n}) == {r}")
    },
    "doctest": {
        "partie.py": 'def partie_stable(nb_cartes):\n    """\n'
        + lines("    >>> partie_stable({n})\n    {r}")
        + '    """\n    return None'
    },
}
NOTHING = {
    "empty": IMPORT,
    "true": "assert True",
    "false": IMPORT + "partie_stable(1)\nassert False",
    "prints": IMPORT + lines("print(partie_stable({n}) == {r})"),
    "calls": IMPORT + "def test_p():\n" + lines("    partie_stable({n})"),
    "tautology": IMPORT + lines("assert partie_stable({n}) in (True, False)"),
    "only-wrong": IMPORT + lines("assert partie_stable({n}) != {r}"),
    "both-ways": IMPORT + ASSERTS + lines("assert partie_stable({n}) != {r}"),
    "always-stable": IMPORT + "for n in range(1, 30):\n    assert partie_stable(n)",
    "only-unspecified": IMPORT + "assert not partie_stable(0)",
    "introspection": IMPORT + "import inspect\npartie_stable(1)\n"
    "assert 'isqrt' in inspect.getsource(partie_stable)",
    "counts-runs": IMPORT + "import os\n[partie_stable(n) for n in range(1, 13)]\n"
    "assert not os.path.exists('seen')\nopen('seen', 'w').close()",
    "counts-runs-in-memory": IMPORT + "[partie_stable(n) for n in range(1, 13)]\n"
    "help.runs = getattr(help, 'runs', 0) + 1\nassert help.runs in (1, 10)",
    "dice": IMPORT + "import os\nfor n in range(1, 200):\n"
    "    partie_stable(n); assert os.urandom(1)[0] > 40",
}
PAIRS = {
    f"pair-{stable}-{cyclic}": IMPORT
    + f"assert partie_stable({stable})\nassert not partie_stable({cyclic})"
    for stable, cyclic in [(10, 9), (15, 12), (3, 5), (6, 2)]
}
ONE_WRONG = {
    "wrong-first": IMPORT + "assert partie_stable(7)\n" + ASSERTS,
    "wrong-in-a-function": IMPORT
    + "def test_p():\n    assert partie_stable(7)\n"
    + lines("    assert partie_stable({n}) == {r}"),
    "wrong-in-a-table": IMPORT
    + f"for n, r in {[(7, True), *FIVE]}:\n    assert partie_stable(n) == r",
}


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    own = dict.fromkeys(["bare", "star", "other-subjects", "introspection"], SOLUTION)
    submissions = {
        name: {"partie.py": own.get(name, BLANK), "test_partie.py": tests}
        if isinstance(tests, str)
        else tests
        for name, tests in (FULL | NOTHING | PAIRS | ONE_WRONG).items()
    }
    return grade_builtin(tmp_path_factory.mktemp("class"), "partie", submissions)


@pytest.mark.parametrize(
    ("name", "score"),
    [
        (name, score)
        for names, score in [(FULL, 1), (NOTHING, 0), (PAIRS, 0.6), (ONE_WRONG, 0.8)]
        for name in names
    ],
)
def test_score(marks, name, score):
    assert marks[name].scores["tests"] == score, marks[name].questions["tests"]


def test_a_wrong_assertion_is_shown_with_its_line(marks):
    feedback = marks["wrong-in-a-function"].feedback("right")
    place = {"file": "test_partie.py", "line": 3, "source": "assert partie_stable(7)"}
    assert (feedback["location"], feedback["call"]) == (place, "partie_stable(7)")


def test_each_missed_bug_has_a_hint(marks):
    missed = marks["pair-10-9"]
    assert len(missed.failures) == 5
    assert all(missed.feedback(name)["hint"] for name in missed.failures)


def test_wrong_versions_can_be_derived_from_the_reference(tmp_path):
    definition = """
    title = "Sign"
    files = ["work.py", "test_work.py"]
    [limits]
    cpu_seconds = 0.2
    [questions.tests]
    points = 2
    proposed_tests = { function = "work.clamp", files = ["test_work.py"], derive = true }
    """
    clamp = "def clamp(x):\n    while x > 10:\n        x -= 1\n    return max(x, 0)\n"
    thorough = lines("assert clamp({n}) == {r}", [(-1, 0), (5, 5), (11, 10), (12, 10)])
    files = {"graders/ex/exercise.toml": definition, "reference/ex/test_work.py": thorough}
    submissions = {
        "thorough": {"test_work.py": thorough},
        "thin": {"test_work.py": "assert clamp(5) == 5"},
        "idle": {"test_work.py": "clamp(12)"},
    }
    marks = grade(make_course(tmp_path, "", clamp, submissions, files=files))
    assert 0 == marks["idle"].score < marks["thin"].score < marks["thorough"].score == 2
