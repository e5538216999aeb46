"""A mark depends on one student's files and the course: not on classmates, order or shortcuts."""

import random
import subprocess
import sys

import pytest
from courses import bareme, grade, make_course

from bareme.grading.engine.feedback.judge import Judge
from bareme.grading.engine.program import Program
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.model.submission import Work
from bareme.protocol.ending import Ending, Failure
from bareme.protocol.stop import Explanation

TOML = """
[questions.count]
defines = ["work.count"]
[questions.total]
defines = ["work.total"]
builds_on = ["count"]
"""
TESTS = """
import functools, pytest, work
SEEN, DATA = [], [1, 2, 3]
@functools.cache
def first(): return work.count(DATA)
@pytest.mark.parametrize("xs", [[], [4, 5]])
def test_count(xs): assert work.count(xs) == len(xs)
def test_count_once():
    SEEN.append(first())
    assert SEEN == [3]
def test_count_x(capsys): pass
def test_total(): assert work.total([DATA, [1.0]]) == 4
"""
COUNTS = [
    "return len(xs)",
    "n = len(xs); xs.clear(); return n",
    "return 0",
    "return 1 / 0",
    "open('f', 'x'); return len(xs)",
]
TOTALS = ["return sum(map(count, rows))", "return count(rows[0]) + 1.0", "return count(rows)"]


def program(count, total):
    return f"def count(xs):\n    {count}\ndef total(rows):\n    {total}\n"


@pytest.mark.slow
def test_marks_depend_neither_on_the_order_of_students_nor_on_shortcuts(tmp_path):
    programs = [program(count, total) for count in COUNTS for total in TOTALS]
    runs = []
    for seed, settings in enumerate([{}, {"BAREME_SHORTCUTS": "off"}]):
        order = random.Random(seed).sample(range(len(programs)), len(programs))
        submissions = {f"s{rank:02}": programs[index] for rank, index in enumerate(order)}
        course = make_course(tmp_path / str(seed), TESTS, programs[0], submissions, TOML)
        marks = grade(course, "--jobs=1", **settings).values()
        runs.append({index: m.report["exercises"] for index, m in zip(order, marks, strict=True)})
    assert runs[0] == runs[1]
    assert len({exercises[0]["score"] for exercises in runs[0].values()}) >= 4


def test_slow_code_keeps_its_whole_time_after_running_out_of_it_elsewhere(tmp_path):
    tests = """
    import pytest
    from work import f
    @pytest.mark.parametrize("seconds", [9, 9, 9, 0.1])
    def test_f(seconds): assert f(seconds)
    """
    slow = """
    from time import process_time
    def f(seconds):
        end = process_time() + seconds
        while process_time() < end: sum(range(10000))
        return True
    """
    course = make_course(
        tmp_path, tests, "def f(s): return 1", {"a": slow}, "[limits]\ncpu_seconds = 0.3"
    )
    assert list(grade(course)["a"].verdicts.values()) == ["time"] * 3 + ["pass"]


@pytest.mark.parametrize("how", ["read", "imported"])
def test_the_cache_does_not_outlive_a_file_outside_the_course(tmp_path, how):
    outside = tmp_path / "outside"
    outside.mkdir()
    tests = {
        "read": f"N = int(open({str(outside / 'number.py')!r}).read()[4:])",
        "imported": f"import sys\nsys.path.insert(0, {str(outside)!r})\nfrom number import N",
    }[how] + "\nfrom work import f\ndef test_f(): assert f() == N"
    course, scores = make_course(tmp_path / "course", tests, None, {"a": "def f(): return 1"}), []
    for number in (1, 22):
        (outside / "number.py").write_text(f"N = {number}")
        scores.append(grade(course)["a"].score)
    assert scores == [1, 0]


def test_a_full_disk_is_never_the_students_fault():
    full = Explanation("OSError", "No space left on device", None, "", (), "ENOSPC")
    nobody = Program(Exercise("ex", Definition("Ex", ["work.py"]), {}, {}, {}), Work())
    outcome = Judge(nobody, True).outcome(Ending(Failure("raised", explanation=full)))
    assert outcome.verdict == "grader_fault"


@pytest.mark.slow
def test_pytest_grades_two_exercises_in_one_run(tmp_path):

    for name in ("one", "two"):
        assert bareme("new", name, cwd=tmp_path).returncode == 0
    command = [sys.executable, "-m", "pytest", "graders", "-q"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_checks_put_off_after_an_endless_one_still_run_unless_lending_passes_them(tmp_path):
    tests = """
    import pytest, work
    def test_count(): assert work.count([1]) == 1
    @pytest.mark.parametrize("n", [1, 2, 3])
    def test_total(n): assert work.total(n) == n
    """
    total = "def total(n):\n    while {}: pass\n    return {}\n"
    wrong_count, right = "def count(xs): return 0\n", "def count(xs): return len(xs)\n"
    submissions = {
        "lent": wrong_count + total.format("count([0]) != 1", "n"),
        "own-loop": right + total.format("n == 1", "n"),
        "needs-its-own": wrong_count + total.format("n == 1", "n + count([0])"),
    }
    toml = TOML + "[limits]\ncpu_seconds = 0.2"
    marks = grade(make_course(tmp_path, tests, right + "total = abs", submissions, toml))
    assert {name: list(m.verdicts.values())[1:] for name, m in marks.items()} == {
        "lent": ["pass"] * 3,
        "own-loop": ["time", "pass", "pass"],
        "needs-its-own": ["time", "pass", "pass"],
    }
