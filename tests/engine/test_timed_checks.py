"""A test that bounds elapsed time may fail because the machine is busy."""

from types import SimpleNamespace

import pytest
from courses import grade, make_course

from bareme.grading.engine.runs.checking import first_run
from bareme.grading.engine.runs.sequence import Record
from bareme.model.recording import PlannedCheck
from bareme.protocol.ending import Ending, Failure
from bareme.source_text.public_tests.clocks import timed_tests

PASS = Ending()
ON_A_BUSY_MACHINE = Ending(Failure("assertion"), seconds=0.1, idle_seconds=0.3)
ON_AN_IDLE_MACHINE = Ending(Failure("assertion"), seconds=0.4, idle_seconds=0.001)


def planned(test):
    return PlannedCheck(f"test_a.py::{test}", "q", "", 1)


@pytest.mark.parametrize(
    ("tries", "expected"),
    [
        ([ON_A_BUSY_MACHINE, PASS], "pass"),
        ([ON_AN_IDLE_MACHINE, ON_A_BUSY_MACHINE, PASS], "pass"),
        ([ON_A_BUSY_MACHINE, ON_AN_IDLE_MACHINE, ON_A_BUSY_MACHINE], "assertion"),
        ([ON_A_BUSY_MACHINE] * 3, "busy_machine"),
    ],
)
def test_a_failure_stands_only_if_one_try_had_the_machine_to_itself(tries, expected):
    check, left = planned("test_fast"), list(tries)
    runner = SimpleNamespace(
        prepared=SimpleNamespace(timed={check.test}),
        first_run=lambda checks, *_, **__: Record({c.id: left.pop(0) for c in checks}),
    )
    ending = first_run(runner, [check]).endings[check.id]
    ended = ending.stop.cause if ending.stop else ending.failure.kind if ending.failure else "pass"
    assert (ended, left) == (expected, [])


def test_a_clock_is_found_through_helpers_and_fixtures():
    tests = b"""
import pytest, subprocess
from time import perf_counter as watch
from helpers import elapsed
@pytest.fixture
def start(): return watch()
def test_helper(): assert elapsed() < 1
def test_fixture(start): pass
def test_timeout(): subprocess.run([], timeout=1)
def test_plain(): pass
"""
    files = {"test_a.py": tests, "helpers.py": b"import time\ndef elapsed(): return time.time()"}
    checks = [planned(f"test_{name}") for name in ("helper", "fixture", "timeout", "plain")]
    assert timed_tests(files, checks) == {check.id for check in checks[:3]}


def test_it_waits_for_the_teacher_and_is_never_cached(tmp_path):
    """To a clock, a process that sleeps is one that the machine does not run."""
    tests = """
    import time
    from work import f
    def test_fast():
        start = time.perf_counter()
        f()
        assert time.perf_counter() - start < 0.2 or not f.is_late
    """
    right = "def f(): return 1\nf.is_late = False"
    submissions = {
        "late": "import time\ndef f(): time.sleep(0.25)\nf.is_late = True",
        "right": right,
    }
    course = make_course(tmp_path, tests, right, submissions)
    assert (grade(course)["late"].scores, grade(course)["late"].flags) == (
        {"ex": None},
        ["busy_machine"],
    )
    cached = {name: marks.report["provenance"]["cached"] for name, marks in grade(course).items()}
    assert cached == {"late": [], "right": ["ex"]}
