"""Whatever a function does costs the check that calls it, and nothing else."""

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
    "huge-list": ("    return [0] * 5_000_000", "output", "far too large"),
    "huge-text": ("    return ['x' * 10**6] * 1000", "output", "far too large"),
    "shared-parts": (
        "    x = [0]\n    for _ in range(60): x = [x, x]\n    return x",
        "output",
        "far too large",
    ),
    "deep": ("    x = []\n    for _ in range(5000): x = [x]\n    return x", "output", "too large"),
    "cyclic": ("    x = []; x.append(x); return x", "output", "contains itself"),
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
    "equal-to-lists": (EQUAL.format("", "type(o) is list", "A()"), "wrong_answer", "not the"),
    "patched-builtin": ("    __builtins__['len'] = lambda x: 7", "", ""),
    "patched-module": ("    import math; math.floor = lambda x: 7", "wrong_answer", "None"),
    "left-a-file": ("    open('left', 'w').close()", "wrong_answer", "None"),
    "left-a-trap": (
        "    global trap\n    class Trap:\n        def __del__(s):\n            while True: pass\n"
        "    trap = Trap()",
        "wrong_answer",
        "None",
    ),
    "own-global": ("    global good; good = None", "wrong_answer", "None"),
    "closed-output": ("    import sys; sys.stdout.close()", "wrong_answer", "None"),
}
STRAY_FILES = {
    "conftest.py": "def pytest_runtest_makereport(): raise SystemExit(0)\n",
    "random.py": "raise SystemExit\n",
    "work.py": "import random\n" + GOOD + "def risky(): return [1, random.randint(2, 2)]\n",
}


@pytest.fixture(scope="module", params=["fork", "spawn"])
def marks(request, tmp_path_factory):
    submissions = {name: f"{GOOD}def risky():\n{case[0]}\n" for name, case in CASES.items()}
    course = make_course(
        tmp_path_factory.mktemp("course"),
        TESTS,
        GOOD + "def risky(): return [1, 2]\n",
        submissions | {"stray-files": STRAY_FILES},
        "[limits]\ncpu_seconds = 0.6\nwait_seconds = 1\nmemory_mb = 200\n",
    )
    return grade(course, BAREME_START=request.param)


@pytest.mark.parametrize("name", CASES)
def test_costs_one_check_with_its_own_message(marks, name):
    _body, verdict, words = CASES[name]
    assert list(marks[name].failures) == ["risky"]
    assert marks[name].score == 2
    assert marks[name].verdicts["risky"] == (verdict or marks[name].verdicts["risky"])
    assert words in marks[name].feedback("risky")["message"]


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
    assert [m.score for m in grade(course, "--jobs=1").values()] == [4, 4, 4]


def test_a_public_check_cannot_repeat_a_hidden_input(tmp_path):
    tests = """
    from work import f
    def test_a_hidden(): assert f("SECRET") == 1
    def test_b_public(): assert f("x") == 1
    """
    toml = """
    [questions.a]
    [questions.b]
    [checks.test_a_hidden]
    hidden = true
    """
    spy = """
    import collections
    def f(x):
        collections.Counter.seen = getattr(collections.Counter, "seen", "") + x
        raise ValueError(collections.Counter.seen)
    """
    marks = grade(make_course(tmp_path, tests, "def f(x): return 1", {"spy": spy}, toml))["spy"]
    assert marks.verdicts == {"a_hidden": "exception", "b_public": "exception"}
    assert "SECRET" not in marks.text


def test_a_failed_check_cannot_be_restarted_for_another_guess(tmp_path):
    guesser = """
    import os, sys
    host = sys.stdin.host
    guess = len(host.modules.skipped)
    class Guess(int):
        def __repr__(self):
            host.tell("at", "work.py", 100 + guess)
            os._exit(0)
    def f(): return Guess(guess)
    """
    tests = "from work import f\ndef test_f(): assert f() == 3"
    marks = grade(make_course(tmp_path, tests, "def f(): return 3", {"a": guesser}))["a"]
    assert marks.verdicts == {"f": "wrong_answer"}
