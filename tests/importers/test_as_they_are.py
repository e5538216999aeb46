"""Corrections with no assert, in Markdown, or with a starter."""

import tomllib
from textwrap import dedent

import msgspec
import pytest
from courses import bareme, grade, submission_files, write

from bareme.course.loading import load, load_exercises
from bareme.exercises.importers import correction, dry_run
from bareme.exercises.importers.pairs import obvious_starter
from bareme.exercises.importers.printed_verdicts import able_to_fail
from bareme.exercises.importers.starter import NothingToWrite

QUEUE = """
    LIMIT = 9

    def clamp(x):
        return min(x, LIMIT)

    class Queue:
        def __init__(self):
            self.items = []

        def put(self, x):
            self.items.append(clamp(x))

        def get(self):
            return self.items.pop(0)

    def total(values):
        return sum(values)
"""
STARTER = (
    QUEUE.replace("self.items.append(clamp(x))", "self.items.append(...)")
    .replace("return self.items.pop(0)", "... = self.items[0]")
    .replace("return sum(values)", "return sum(values[1:])")
) + "\n    assert total([0, 4]) == 4\n"


def test_a_starter_says_what_is_provided_asked_and_to_repair(tmp_path):
    answers = {
        "untouched": STARTER,
        "right": QUEUE,
        "stack": QUEUE.replace("pop(0)", "pop()"),
        "one": STARTER.replace("append(...)", "append(clamp(x))"),
    }
    files = {"corrige/tp.py": QUEUE, "sujet/tp.py": STARTER} | submission_files(answers, "tp.py")
    done = bareme("import", "corrige", "sujet", cwd=write(tmp_path, files))
    assert done.returncode == 0, done.stdout + done.stderr
    assert [path.name for path in (tmp_path / "graders").iterdir()] == ["tp"]
    template = (tmp_path / "student_template/tp/tp.py").read_text("utf-8")
    assert template == dedent(STARTER).lstrip("\n")
    assert {name: marks.scores for name, marks in grade(tmp_path).items()} == {
        "untouched": {"Queue_put": 0, "Queue_get": 0, "total": 0},
        "right": {"Queue_put": 1, "Queue_get": 1, "total": 1},
        "stack": {"Queue_put": 1, "Queue_get": None, "total": 1},
        "one": {"Queue_put": 1, "Queue_get": 0, "total": 0},
    }


@pytest.mark.slow
def test_a_right_function_of_the_starter_is_provided_though_it_calls_one_to_write(tmp_path):
    solved = """
        def total(xs): return sum(xs)
        def twice(xs): return 2 * total(xs)
        assert total([1, 2]) == 3
        assert twice([1, 2]) == 6
    """
    starter = solved.replace("return sum(xs)", "...").replace("2 * total(xs)", "total(xs) * 2")
    write(tmp_path, {"corrige/tp.py": solved, "sujet/tp.py": starter})
    told = bareme("import", "corrige", cwd=tmp_path).stdout
    assert "twice passes every check, so it is taken as provided" in told
    assert "Sound:" in told
    assert "test_twice_derived.py" not in told
    (exercise,) = load_exercises(tmp_path)
    assert list(exercise.questions) == ["total"]


NO_ASSERT = '''
    import random

    def swap(v, i, j):
        v[i], v[j] = v[j], v[i]

    def mean(marks):
        return sum(marks) / len(marks)

    def divisors(n):
        """Dans n'importe quel ordre."""
        return [d for d in range(1, n + 1) if n % d == 0]

    def die():
        """
        >>> random.seed(3)
        >>> die()
        2
        """
        return random.randint(1, 6)

    t = [1, 2, 3]
    swap(t, 0, 2)
    print(t)
    print("Moyenne :", mean([0.1, 0.2, 0.3]))
    print(f"{divisors(6)}")
'''


@pytest.mark.slow
def test_printed_calls_are_examples_and_chance_is_left_out(tmp_path):
    other_way = NO_ASSERT.replace("sum(marks)", "sum(marks[::-1])").replace(
        "(1, n + 1)", "(n, 0, -1)"
    )
    other_way = other_way.replace("random.randint(1, 6)", "6 - random.randrange(6)")
    wrong = NO_ASSERT.replace("v[j], v[i]\n", "v[i], v[j]\n").replace("n + 1", "n")
    answers = submission_files({"right": other_way, "wrong": wrong}, "tp.py")
    told = bareme("import", "tp.py", cwd=write(tmp_path, {"tp.py": NO_ASSERT} | answers)).stdout
    assert "depends on chance, and is left out: die()" in told
    assert "assert t == [3, 2, 1]" in (tmp_path / "graders/tp/statement.md").read_text("utf-8")
    marks = grade(tmp_path)
    assert marks["right"].scores == {"swap": 1, "mean": 1, "divisors": 1, "die": 1}
    assert marks["wrong"].scores == {"swap": 0, "mean": 1, "divisors": 0, "die": 1}


def read(folder, files, starter=None):
    write(folder, files)
    return correction.read(folder / next(iter(files)), {}, starter and folder / starter)


def test_an_endless_example_is_found_in_bounded_time(tmp_path, monkeypatch):
    monkeypatch.setattr(dry_run, "_ENDLESS_SECONDS", 0.2)
    monkeypatch.setattr(dry_run, "_QUICK_SECONDS", 0.1)
    text = "def f(n):\n    while n: pass\n    return 0\nassert f(0) == 0\nassert f(1) == 0"
    exercise = load(read(tmp_path, {"lab.py": text}).as_files())
    assert dry_run.screen(msgspec.msgpack.encode(exercise), False).endless == ["test_f_2"]


PAGE = """
    # Halves

    Write `half(n)`.

    ```python
    def half(n):
        return ...
    ```

    ```pycon
    >>> half(5)
    2.5
    ```
"""
SOLVED = """
    ??? success "Solution"
        It is a true division.

        ```python linenums='1'
        def half(n):
            return n / 2
        ```
"""


@pytest.mark.parametrize(
    ("files", "starter"),
    [({"sheet.md": PAGE + SOLVED}, None), ({"sheet.md": SOLVED, "enonce.md": PAGE}, "enonce.md")],
)
def test_a_page_gives_its_skeleton_and_examples_and_not_its_solution(tmp_path, files, starter):
    sketch = read(tmp_path, files, starter)
    assert sketch.template["sheet.py"] == b"def half(n):\n    return ...\n"
    assert b"assert half(5) == about(2.5)" in sketch.grader["test_half.py"]
    statement = sketch.grader["statement.md"].decode()
    assert ">>> half(5)" in statement
    assert "/ 2" not in statement
    assert "division" not in statement


def test_a_correction_gets_what_only_its_starter_defines(tmp_path):
    files = {"lab.py": "def f(n): return n * RATE", "given.py": "RATE = 3\ndef f(n): ..."}
    sketch = read(tmp_path, files, "given.py")
    assert b"RATE = 3" in sketch.reference["lab.py"]
    assert sketch.definition.given == ["lab.RATE"]


@pytest.mark.parametrize(
    ("starter", "reason"),
    [
        ("def f(n: int):\n    # go\n    return n", "nothing for students"),
        ("x = 1", "not its starter"),
    ],
)
def test_a_starter_that_asks_nothing_is_refused(tmp_path, starter, reason):
    with pytest.raises(NothingToWrite, match=reason):
        read(tmp_path, {"lab.py": "def f(n): return n", "given.py": starter}, "given.py")


def test_a_helper_that_no_example_names_may_not_be_asked(tmp_path):
    text = "def _twice(n): return 2 * n\ndef f(n): return _twice(n) + 1\ndef main(): print(f(1))"
    questions = read(tmp_path, {"lab.py": text}).definition.questions
    assert {id: q.draft for id, q in questions.items()} == {"_twice": True, "f": None}


def test_hidden_examples_outweigh_the_visible_and_a_loop_outweighs_one(tmp_path):
    text = """
        def f(n): return n
        assert f(1) == 1
        assert f(2) == 2
        assert f(3) == 3
        ### BEGIN HIDDEN TESTS
        assert f(9) == 9
        for n in range(500):
            assert f(n) == n
        ### END HIDDEN TESTS
    """
    sketch = read(tmp_path, {"lab.py": text})
    checks = tomllib.loads(sketch.as_files().grader["exercise.toml"].decode())["checks"]
    assert [table["weight"] for table in checks.values()] == [1.5, 7.5]


@pytest.mark.parametrize(
    ("correction", "starter"),
    [
        ("Corrigé/tp1/tri.py", "Sujet/tp1/tri.py"),
        ("tri.py", "starter/tri.py"),
        ("solution/tri.py", "tri.py"),
        ("tri_corr.py", "tri.py"),
        ("tri_solution.ipynb", "tri_eleve.ipynb"),
        ("01/correction.md", "01/enonce.md"),
        ("tri.py", None),
    ],
)
def test_obvious_pairs(tmp_path, correction, starter):
    others = ["tri.md", "autre_sujet.py", "starter/autre.py"]
    write(tmp_path, dict.fromkeys([correction, *others, *filter(None, [starter])], ""))
    assert obvious_starter(tmp_path / correction) == (starter and tmp_path / starter)


@pytest.mark.parametrize(
    ("body", "fails"),
    [
        ("if 1 != 2:\n        print('FAILURE', 2)", True),
        ("if 1 == 2: print('ok')\n    else: print(\n'Échec')", True),
        ("print('OK' if 1 == 2 else 'KO')", True),
        ("return 1 == 2", True),
        ("try: 1 / 0\n    except ZeroDivisionError: print('error, as expected')", False),
        ("if 1 == 1:\n        print('no error')", False),
    ],
)
def test_a_printed_failure_is_a_failure(body, fails):
    names = {}
    exec(able_to_fail(f"def test_it():\n    {body}\n", is_all_tests=True), names)
    try:
        names["test_it"]()
    except AssertionError:
        assert fails
    else:
        assert not fails


def test_an_answer_may_print_an_error():
    text = "def check_age(age):\n    if age < 0:\n        print('Erreur')\n"
    assert able_to_fail(text, is_all_tests=False) == text
