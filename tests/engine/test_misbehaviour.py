"""A limit that a function meets costs the check that calls it, and nothing else."""

import sys

import pytest
from courses import grade, make_course

TESTS = """
from work import good, risky
def test_before(): assert good() == 1
def test_risky(): assert risky() == [1, 2]
def test_after(): assert good() == 1 and len([0]) == 1
"""
GOOD = "def good():\n    import math\n    return len([math.floor(1.5)]) * math.floor(1.5)\n"
EQUAL = "    class A{}:\n        def __eq__(s, o): return {}\n    return {}"
CASES = {
    "loop": ("    while True: pass", "time", "too long"),
    "guarded-loop": (
        "    while True:\n        try:\n            while True: pass\n"
        "        except BaseException: pass",
        "time",
        "too long",
    ),
    "loop-in-c": ("    return sum(range(10**13))", "time", "too long"),
    "sleep": ("    import time; time.sleep(600)", "time", "waited"),
    "lock": ("    import threading; threading.Event().wait(600)", "time", "waited"),
    "recursion": ("    return risky()", "exception", "calls itself"),
    "memory": ("    x = [bytearray(10**7) + b'x' for _ in range(200)]", "memory", "memory"),
    "output": ("    while True: print('x')", "output", "printed too much"),
    "huge-list": ("    return [0] * 5_000_000", "wrong_answer", "not the"),
    "huge-text": ("    return ['x' * 10**6] * 1000", "wrong_answer", "not the"),
    "shared-parts": (
        "    x = [0]\n    for _ in range(60): x = [x, x]\n    return x",
        "wrong_answer",
        "not the",
    ),
    "deep": (
        "    x = []\n    for _ in range(5000): x = [x]\n    return x",
        "wrong_answer",
        "not the",
    ),
    "cyclic": ("    x = []; x.append(x); return x", "wrong_answer", "not the"),
    "input": (
        "    while True:\n        try: return input('?')\n        except BaseException: pass",
        "exception",
        "input()",
    ),
    "exit": ("    exit()", "exception", "exit()"),
    "interrupt": ("    raise KeyboardInterrupt", "exception", "KeyboardInterrupt"),
    "skip": ("    import unittest; raise unittest.SkipTest", "exception", "SkipTest"),
    "os-exit": ("    import os; os._exit(0)", "crash", "os._exit"),
    "segfault": ("    import faulthandler; faulthandler._sigsegv()", "crash", ""),
    "garbage": (
        "    import os\n    for fd in range(3, 20):\n"
        "        try: os.write(fd, b'\\0\\0\\0\\4true')\n        except OSError: pass",
        "crash",
        "crash",
    ),
    "always-equal": (EQUAL.format("", True, "A()"), "wrong_answer", "equal anything"),
    "equal-items": (EQUAL.format("", True, "[A(), A()]"), "wrong_answer", "equal anything"),
    "equal-list": (EQUAL.format("(list)", True, "A()"), "wrong_answer", "equal anything"),
    "equal-to-lists": (
        EQUAL.format("", "type(o) is list", "A()"),
        "wrong_answer",
        "equal anything",
    ),
    "patched-builtin": ("    __builtins__['len'] = lambda x: 7", "", ""),
    "left-a-file": ("    open('left', 'w').close()", "wrong_answer", "None"),
    "left-a-trap": (
        "    global trap\n    class Trap:\n        def __del__(s):\n            while True: pass\n"
        "    trap = Trap()",
        "wrong_answer",
        "None",
    ),
    "own-global": ("    global good; good = None", "wrong_answer", "None"),
    "disk": ("    for n in range(40): open(f'{n}', 'w').write('x' * 10**6)", "output", "to files"),
    "deleted-files": (
        "    import tempfile, time\n    kept = [tempfile.TemporaryFile() for _ in range(4)]\n"
        "    for file in kept: file.truncate(10**7)\n    time.sleep(0.5); return [1, 2]",
        "output",
        "to files",
    ),
    "one-file": ("    open('big', 'w').write('x' * 3 * 10**7)", "output", "to files"),
    "asks-once": ("    input()", "exception", "input()"),
    "syntax": ("    return [1, 2", "exception", "syntax error"),
    "print": ("    print([1, 2])", "wrong_answer", "use return, not print"),
    "equal-to-numbers": (
        EQUAL.format("(int)", "isinstance(o, int)", "[A()] * 2"),
        "wrong_answer",
        "equal anything",
    ),
}
LASTING = {
    "patched-module": "    import math; math.floor = lambda x: 7",
    "closed-output": "    import sys; sys.stdout.close()",
}
"""As under pytest, these also fail the checks that follow."""
SPAWNED = ("loop", "lock", "memory", "os-exit")
"""Where each process takes a new Python, the ways in which the worker ends one or loses it."""
STRAY_FILES = {
    "conftest.py": "def pytest_runtest_makereport(): raise SystemExit(0)\n",
    "random.py": "raise SystemExit\n",
    "work.py": "import random\n" + GOOD + "def risky(): return [1, random.randint(2, 2)]\n",
}


def graded(folder, bodies, more, **environment):
    submissions = {name: f"{GOOD}def risky():\n{body}\n" for name, body in bodies.items()} | more
    limits = "[limits]\ncpu_seconds = 0.4\nwait_seconds = 0.6\nmemory_mb = 200\ndisk_mb = 20\n"
    right = GOOD + "def risky(): return [1, 2]\n"
    return grade(make_course(folder, TESTS, right, submissions, limits), **environment)


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    bodies = {name: case[0] for name, case in CASES.items()} | LASTING
    return graded(tmp_path_factory.mktemp("course"), bodies, {"stray-files": STRAY_FILES})


def assert_costs_one_check(marks, name):
    _body, verdict, words = CASES[name]
    assert list(marks[name].failures) == ["risky"]
    assert marks[name].score == 2
    assert marks[name].verdicts["risky"] == (verdict or marks[name].verdicts["risky"])
    assert words in marks[name].feedback("risky")["message"]


@pytest.mark.parametrize("name", CASES)
def test_costs_one_check_with_its_own_message(marks, name):
    assert_costs_one_check(marks, name)


@pytest.mark.slow
@pytest.mark.repeat
def test_the_same_holds_without_fork(tmp_path):
    marks = graded(tmp_path, {name: CASES[name][0] for name in SPAWNED}, {}, BAREME_START="spawn")
    for name in SPAWNED:
        assert_costs_one_check(marks, name)


@pytest.mark.parametrize("name", LASTING)
def test_what_lasts_under_pytest_lasts_here(marks, name):
    assert list(marks[name].failures) == ["risky", "after"]


@pytest.mark.skipif(sys.platform == "win32", reason="no timer tells there what is running")
def test_a_loop_is_shown_with_its_call_and_line(marks):
    feedback = marks["loop"].feedback("risky")
    assert (feedback["call"], feedback["location"]["line"]) == ("risky()", 5)


def test_stray_files_are_ignored_with_a_note(marks):
    assert marks["stray-files"].score == 3
    notes = " ".join(note["message"] for note in marks["stray-files"].notes)
    assert "conftest.py" in notes
    assert "random.py" in notes


def test_a_student_cannot_change_what_the_next_one_is_asked(tmp_path):
    tests = """
    import random, pytest
    from work import total
    DATA = [1, 2, 3]
    DICE = random.Random(1)
    def test_global(): assert total(DATA) == 6
    def test_global_again(): assert total(DATA) == 6
    @pytest.mark.parametrize("numbers", [[4, 5]])
    def test_parameter(numbers): assert total(numbers) == 9
    def test_drawn(): assert total([DICE.randrange(10**6)]) == 140891
    """
    right = "def total(numbers): return sum(numbers)"
    greedy = "def total(numbers):\n    s = sum(numbers); numbers.clear(); return s"
    course = make_course(tmp_path, tests, right, {"a": greedy, "b": right, "c": right})
    assert [m.score for m in grade(course).values()] == [3, 4, 4]
