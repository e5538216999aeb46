"""In WebAssembly, an answer gets its native mark, or waits for the teacher."""

import pytest
from courses import ROOT, grade, make_course
from samples import copy_samples, shares_the_samples

TESTS = """
import work
from bareme import run_script, same_dialogue
from hypothesis import given, settings, strategies as st

def test_answer(): assert work.answer() == 42
def test_script(): assert run_script("script.py", input="20\\n").split()[-1] == "40"
def test_dialogue(): same_dialogue("script.py", ("Number? ", "20"), "40.0")
def test_shared_file(tmp_path):
    (tmp_path / "n").write_text("é")
    assert work.read(tmp_path / "n") == "é"
@settings(max_examples=5)
@given(st.floats(0, 1), st.text())
def test_property(x, text): assert work.same((x, text)) == (x, text)
"""
GIVEN = "def read(path): return open(path).read()\ndef same(value): return value\n"
SCRIPT = "print(2 * int(input('n? ')))"
SETTINGS = "libraries = ['tomli_w']\n[limits]\ncpu_seconds = 0.1\nslowdown = 5\n"
SETTINGS += "wait_seconds = 0.2\nmemory_mb = 64\ndisk_mb = 5\noutput_kb = 50"

ORDINARY = {
    # Each is true natively.
    "asyncio": "import asyncio; ok = asyncio.run(asyncio.sleep(0.01, True))",
    "argparse": "import argparse; ok = vars(argparse.ArgumentParser().parse_args([])) == {}",
    "clear-screen": "import os; os.system('cls'); ok = True",
    "codecs": "ok = 'é'.encode('cp1252') == b'\\xe9'",
    "copy": "import shutil; ok = shutil.copy2('work.py', 'copy.txt')",
    "database": "import sqlite3; ok = sqlite3.connect('a.db').execute('create table t(a)')",
    "deep-cache": (
        "import functools, sys; sys.setrecursionlimit(10**5)\n"
        "    f = functools.cache(lambda n: n and f(n - 1) + 1); ok = f(5000) == 5000"
    ),
    "devnull": "import os; print('x', file=open(os.devnull, 'w')); ok = True",
    "infinity": "import sys; ok = sys.maxsize > 10**18",
    "library": "import tomli_w; ok = tomli_w.dumps({'a': 1}) == 'a = 1\\n'",
    "seed": "import random; ok = random.Random(0).random() == 0.8444218515250481",
    "hash-seed": "import sys; ok = not sys.flags.hash_randomization",
    "submodule": "import xml.dom.minidom as xml; ok = xml.parseString('<a/>')",
    "time-zone": "import zoneinfo; ok = zoneinfo.ZoneInfo('Europe/Paris')",
    "within-memory": "ok = bytearray(40 << 20)",
    # Twice the limit on a real clock, which is within it for a Python that is five times slower.
    "slow": (
        "import time; now = lambda: time.clock_gettime(time.CLOCK_MONOTONIC); end = now() + 0.2\n"
        "    while now() < end: ok = True"
    ),
}
STOPPED = {
    "loop": ("while True: pass", "time"),
    "loop-in-c": ("import re; re.match('(a+)+$', 'a' * 60 + 'b')", "time"),
    "sleep": ("import queue; queue.Queue().get()", "time"),
    "memory": ("ok = bytearray(90 << 20)", "memory"),
    "output": ("while True: print('x' * 20)", "output"),
    "disk": ("for n in range(10**6): open(str(n), 'wb').write(bytes(10**5))", "output"),
    "exit": ("import os; os._exit(0)", "crash"),
    "abort": ("import os; os.abort()", "crash"),
    "flood-of-lacks": ("import wit_world\n    while True: wit_world.lacks('x')", "time"),
    "no-such-module": ("import nowhere", "exception"),
}
LACKING = {
    "module": "import lzma; ok = lzma.compress(b'x')",
    "caught": "try: import ctypes; ok = True\n    except ImportError: ok = False",
    "thread": "import threading; threading.Thread(target=int).start(); ok = True",
    "size": "ok = len(range(10**10))",
    "local-time": (
        "import sqlite3; query = \"select date('now', 'localtime')\"\n"
        "    ok = sqlite3.connect(':memory:').execute(query).fetchone()[0]"
    ),
    "member": "import signal; signal.alarm(0); ok = True",
}


def answering(line):
    return {
        "work.py": f"{GIVEN}def answer():\n    {line}\n    return ok and 42",
        "script.py": SCRIPT,
    }


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    lines = ORDINARY | LACKING | {name: line for name, (line, _verdict) in STOPPED.items()}
    submissions = {name: answering(line) for name, line in lines.items()}
    right = answering("ok = True")
    submissions["unused"] = right | {"work.py": "import ctypes\n" + right["work.py"]}
    submissions["shadow"] = answering("import helpers; ok = helpers.ok") | {"helpers.py": "ok = 1"}
    in_bytes = "import sys; sys.stdout.buffer.write(b'%d' % (2 * int(open(0).read())))"
    submissions["in-bytes"] = right | {"script.py": in_bytes}
    files = {f"reference/ex/{name}": text for name, text in right.items()}
    files["graders/ex/exercise.toml"] = f"title = 'Ex'\nfiles = {list(right)}\n{SETTINGS}"
    course = make_course(tmp_path_factory.mktemp("course"), TESTS, None, submissions, files=files)
    return grade(course, BAREME_SANDBOX="wasm")


@pytest.mark.parametrize("name", [*ORDINARY, "shadow", "in-bytes"])
def test_ordinary_work_gets_full_marks(marks, name):
    assert (marks[name].failures, marks[name].score, marks[name].notes) == ({}, 5, [])
    assert all(check["tamper_proof"] for check in marks[name].checks.values())
    assert "wasm" in marks[name].report["provenance"]["isolation"]


@pytest.mark.parametrize("name", STOPPED)
def test_a_limit_costs_one_check(marks, name):
    assert (marks[name].failures, marks[name].score) == ({"answer": STOPPED[name][1]}, 4)


def test_an_endless_loop_is_shown(marks):
    feedback = marks["loop"].feedback("answer")
    assert (feedback["call"], feedback["location"]["line"]) == ("answer()", 4)


@pytest.mark.parametrize("name", LACKING)
def test_what_only_webassembly_lacks_waits_for_the_teacher(marks, name):
    assert marks[name].questions["ex"]["status"] == "pending"
    assert marks[name].flags == ["sandbox_lacks"]


def test_the_note_names_the_lack_only_if_the_code_shows_it(marks):
    """Otherwise a student could spell out a hidden input with the modules that they import."""
    assert "lzma" in marks["module"].notes[0]["message"]
    assert "lzma" not in marks["size"].notes[0]["message"]


def test_an_import_that_is_not_used_costs_nothing(marks):
    assert (marks["unused"].score, marks["unused"].flags) == (5, ["sandbox_lacks"])


@pytest.mark.slow
@pytest.mark.repeat
@shares_the_samples
def test_a_sample_gets_its_native_verdicts(tmp_path, by_the_teacher):
    name = "classic-mistakes"
    options = "--course", ROOT, "--exercise", "partie"
    found = grade(copy_samples(tmp_path, [name]), *options, BAREME_SANDBOX="wasm")[name]
    native = next(e for e in by_the_teacher[name].report["exercises"] if e["id"] == "partie")
    assert found.report["exercises"] == [native]
