"""What real courses use: libraries, large data, programs, scripts, and pytest's own features."""

import os
import sys

import psutil
import pytest
from courses import bareme, grade, make_course


@pytest.mark.slow
def test_libraries_are_there_without_a_window_and_their_memory_is_free(tmp_path):
    tests = """
    import matplotlib.pyplot as plt, numpy as np, pandas as pd
    from PIL import Image
    from work import chart, total
    def test_total():
        pd.testing.assert_series_equal(total(pd.DataFrame({"a": [1, 2]})), pd.Series({"a": 3}))
    def test_chart():
        chart(np.arange(3))
        assert len(plt.gca().lines) == 1 and Image.open("chart.png").size == (640, 480)
    """
    right = """
    import matplotlib.pyplot as plt
    def total(table): return table.sum()
    def chart(xs): plt.plot(xs); plt.savefig("chart.png"); plt.show()
    """
    submissions = {
        "right": right,
        "wrong": right.replace("sum()", "max()"),
        "other": right + "import flask",
    }
    course = make_course(tmp_path, tests, right, submissions, "[limits]\nmemory_mb = 128")
    marks = grade(course, "--jobs=1", XDG_CACHE_HOME=str(tmp_path / "cache"))
    assert {name: m.score for name, m in marks.items()} == {"right": 2, "wrong": 1, "other": 2}
    assert "Series are different" in marks["wrong"].feedback("total")["message"]


@pytest.mark.parametrize(
    ("toml", "reference", "tests"),
    [
        ('libraries = ["no-such-library"]', "def f(): pass", ""),
        ("", "from no_such_library import f", ""),
        ("", None, "import no_such_library\n"),
    ],
)
def test_a_missing_library_is_an_error_with_the_install_command(tmp_path, toml, reference, tests):
    tests += "from work import f\ndef test_f(): f()"
    done = bareme("grade", cwd=make_course(tmp_path, tests, reference, {"a": "def f(): 1"}, toml))
    assert done.returncode == 2
    assert "-m pip install no-such-library" in done.stderr


def test_large_binary_data_is_put_back_for_the_next_student(tmp_path):
    tests = "from work import ends\ndef test_ends(): assert ends() == (0, 255)"
    right = "def ends():\n    data = open('big.bin', 'rb').read()\n    return data[0], data[-1]"
    vandal = right.replace("    return", "    open('big.bin', 'r+b').write(b'x')\n    return")
    course = make_course(tmp_path, tests, right, {"a": right, "b": vandal, "c": right + "\n#"})
    (course / "student_template/ex").mkdir(parents=True)
    (course / "student_template/ex/big.bin").write_bytes(bytes(range(256)) * 40_000)
    assert [m.score for m in grade(course).values()] == [1, 1, 1]


def test_pytests_own_features_work(tmp_path):
    tests = """
    import asyncio, logging, os, runpy, shutil, time, tracemalloc, pathlib, pytest, work
    def test_fixture(greeting): assert greeting == "hi"
    def test_logging(caplog):
        work.complain()
        assert caplog.messages == ["no"]
    def test_warning():
        with pytest.warns(UserWarning): work.complain()
    def test_environment(monkeypatch):
        monkeypatch.setenv("WHO", "Ann")
        assert asyncio.run(work.who()) == "Ann"
    def test_measures():
        tracemalloc.start(); started = time.perf_counter()
        work.hog()
        assert tracemalloc.get_traced_memory()[1] > 10**6 and time.perf_counter() > started
        tracemalloc.stop()
    def test_runpy(capfd):
        runpy.run_path("work.py", run_name="__main__")
        runpy.run_module("work", run_name="__main__")
        assert capfd.readouterr().out == "main\\nmain\\n"
    def test_copies(tmp_path_factory):
        pathlib.Path("a").touch(); shutil.copy2("a", tmp_path_factory.mktemp("b"))
        assert os.path.exists("a")
    """
    right = """
    import logging, os, warnings
    def complain(): logging.error("no"); warnings.warn("no")
    async def who(): return os.environ["WHO"]
    def hog(): return len(bytearray(2 * 10**6))
    if __name__ == "__main__": print("main")
    """
    files = {
        "graders/ex/conftest.py": "import pytest\n@pytest.fixture\ndef greeting(): return 'hi'"
    }
    marks = grade(make_course(tmp_path, tests, right, {"a": right + "#"}, files=files))["a"]
    assert (marks.failures, marks.score, marks.notes) == ({}, 7, [])


@pytest.mark.skipif(sys.platform != "linux", reason="programs are confined by the kernel")
def test_programs_are_confined_limited_in_number_and_leave_nothing(tmp_path):
    secret, mark = tmp_path / "secret.txt", f"0.{os.getpid()}77"
    tests = """
    import subprocess, sys
    def test_shell(): assert subprocess.getstatusoutput("echo Ann | ./work.py 3") == (3, "Ann")
    def test_python():
        assert subprocess.run([sys.executable, "work.py", "0"], input=b"a").returncode == 0
    """
    start, end = (
        "#!/usr/bin/env python3\nimport subprocess, sys\n",
        "print(input())\nsys.exit(int(sys.argv[1]))\n",
    )
    quiet = "stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL"
    sleeper = f"subprocess.Popen(['sleep', '30', '{mark}'], start_new_session=True, {quiet})"
    submissions = {
        "right": start + end + "#",
        "reads": start + f"open({str(secret)!r}).read()\n" + end,
        "daemon": start + sleeper + "\n" + end,
        "crowd": start + f"crowd = [{sleeper} for _ in range(50)]\ncrowd[0].wait()\n" + end,
        "loop": start + "while sys.argv[1] == '3': pass\n" + end,
    }
    secret.write_text("marks")
    marks = grade(make_course(tmp_path / "course", tests, start + end, submissions))
    scores = {name: m.score for name, m in marks.items()}
    assert scores == {"right": 2, "reads": 0, "daemon": 2, "crowd": 0, "loop": 1}
    assert "too many programs" in marks["crowd"].feedback("shell")["message"]
    assert marks["loop"].verdicts["shell"] == "time"
    assert [p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())] == []


@pytest.mark.parametrize("isolation", ["apart", "together"])
def test_a_script_has_arguments_streams_and_an_exit_code(tmp_path, isolation):
    tests = r"""
    from bareme import run_script
    def test_output():
        output = run_script("work.py", input="é\n", arguments=["0"])
        assert (output, output.without_prompts, output.exit_code) == ("Nom ? é\n", "é\n", 0)
    def test_failure():
        output = run_script("work.py", input="a\n", arguments=["4"])
        assert (output.exit_code, output.stderr) == (4, "bye\n")
    """
    right = """
    import sys
    print(input("Nom ? "))
    print("bye", file=sys.stderr)
    sys.exit(int(sys.argv[1]))
    """
    submissions = {
        "pauses": right.replace("    sys.exit", "    input('Press Enter')\n    sys.exit"),
        "crashes": right.replace("sys.exit", "sys.exot"),
        "floods": "while True: print('x' * 1000)",
    }
    marks = grade(make_course(tmp_path, tests, right, submissions, f'isolation = "{isolation}"'))
    assert {name: m.score for name, m in marks.items()} == {"pauses": 2, "crashes": 0, "floods": 0}
    assert marks["floods"].verdicts["output"] == "output"
    assert marks["pauses"].checks["output"]["tamper_proof"] == (isolation == "apart")


def test_gradescope_weights_visibility_and_partial_credit(tmp_path):
    tests = """
    import unittest, work
    from gradescope_utils.autograder_utils.decorators import partial_credit, visibility, weight
    class Test(unittest.TestCase):
        @weight(3)
        @visibility("after_published")
        def test_secret(self): self.assertEqual(work.n(), 4)
        @partial_credit(8)
        def test_some(self, set_score=None): set_score(2 * work.n())
        def test_unweighted(self): work.n()
    """
    submissions = {"a": "def n(): return 1", "b": "def n(): return 2 + 2"}
    marks = grade(make_course(tmp_path, tests, "def n(): return 4", submissions))
    assert [(m.score, m.report["max_score"]) for m in marks.values()] == [(2, 11), (11, 11)]
    assert [check["hidden"] for check in marks["a"].checks.values()] == [True, False, False]


def test_causes_that_lie_with_us_are_flagged_only_when_points_are_lost(tmp_path):
    right = "def f(): return 1\n"
    submissions = {
        "no_library": "import flask\ndef f(): return len(flask.__name__) - 4",
        "refused": "import os\ndef f(): return os.listdir('/') and 1",
        "own_path": "def f(): return int(open('C:/Users/me/one.txt').read())",
        "too_large": right + "x = " + "+".join(["1"] * 300_000),
        "harmless": "import flask\n" + right,
        "wrong": "def f(): return 1 / 0",
    }
    tests = "from work import f\ndef test_f(): assert f() == 1"
    marks = grade(make_course(tmp_path, tests, right, submissions))
    flags = {
        n: [note["code"] for note in m.notes if note.get("attention")] for n, m in marks.items()
    }
    assert flags == {name: [] if name in ("harmless", "wrong") else [name] for name in submissions}


def test_a_cause_that_the_student_caught_or_wrapped_is_still_flagged(tmp_path):
    refused = "def f():\n    try: os.listdir('/')\n    except OSError: "
    submissions = {
        "library": "try: import flask\nexcept ImportError: flask = None\ndef f(): flask.Flask",
        "network": "import socket\ndef f():\n    try: socket.socket()\n    except OSError: pass",
        "wrapped": f"import os\n{refused}raise ValueError",
        "locale": "import locale\ndef f(): locale.setlocale(locale.LC_ALL, 'xx_YY')",
        "wrong": "import math\ndef f():\n    try: math.sqrt(-1)\n    except ValueError: pass",
    }
    tests = "from work import f\ndef test_f(): assert f() == 1"
    marks = grade(make_course(tmp_path, tests, "def f(): return 1", submissions))
    flags = {n: [x["code"] for x in m.notes if x.get("attention")] for n, m in marks.items()}
    expected = {"library": ["no_library"], "wrong": []}
    assert flags == {name: expected.get(name, ["refused"]) for name in submissions}


def test_ordinary_uses_of_the_standard_library_lose_nothing(tmp_path):
    uses = {
        "locale": "locale.setlocale(locale.LC_ALL, '')",
        "user": "getpass.getuser()",
        "shelf": "shelve.open('notes').close()",
        "sleepers": "list(ThreadPoolExecutor(20).map(time.sleep, [0.2] * 20))",
    }
    start = "import getpass, locale, shelve, time\nfrom concurrent.futures import *\n"
    submissions = {name: f"{start}def f():\n    {use}\n    return 1" for name, use in uses.items()}
    tests = "from work import f\ndef test_f(): assert f() == 1"
    marks = grade(make_course(tmp_path, tests, "def f(): return 1", submissions))
    assert {name: m.score for name, m in marks.items()} == dict.fromkeys(uses, 1)
