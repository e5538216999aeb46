"""A broken grader leaves a question ungraded. It never gives zero, and never stops the class."""

import sys

import msgspec
import pytest
from courses import grade, make_course

from bareme.grading.batch import task
from bareme.grading.batch.worker import WorkerDied
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.model.graded import GradedWork

RIGHT = "def f(x): return x"
TWO_QUESTIONS = "[questions.ex]\npoints = 2\n[questions.other]\n"
OTHER = {"graders/ex/test_other.py": "from work import f\ndef test_fine(): assert f(1) == 1"}
BROKEN = {
    "syntax": "def test_a(:",
    "import": "import nowhere\ndef test_a(): pass",
    "name": "from work import f\ndef test_a(): assert f(1) == expectd",
    "fixture": "def test_a(no_such_fixture): pass",
    "before-any-call": "def test_a(): 1 / 0",
    "no-test": "from work import f",
}


@pytest.mark.parametrize("reference", [RIGHT, None], ids=["reference", "alone"])
@pytest.mark.parametrize("name", BROKEN)
def test_only_the_broken_question_is_ungraded(tmp_path, name, reference):
    course = make_course(tmp_path, BROKEN[name], reference, {"a": RIGHT}, TWO_QUESTIONS, OTHER)
    marks = grade(course, code=3)["a"]
    assert marks.scores == {"ex": None, "other": 1}
    assert marks.questions["ex"]["status"] == "ungraded"
    assert marks.report["max_score"] == 3


def test_a_test_that_the_reference_fails_is_not_held_against_students(tmp_path):
    tests = "from work import f\ndef test_a(): assert f(1) == 2"
    marks = grade(make_course(tmp_path, tests, RIGHT, {"a": RIGHT}), code=3)["a"]
    assert marks.verdicts == {"a": "grader_fault"}


def test_a_value_too_large_to_cross_leaves_its_check_unconfirmed(tmp_path):
    tests = "from work import f\ndef test_a(): assert f([0] * 3_000_000)"
    check = grade(make_course(tmp_path, tests, RIGHT, {"a": RIGHT}))["a"].checks["a"]
    assert (check["verdict"], check["tamper_proof"]) == ("pass", False)


def test_a_test_that_ends_its_process_costs_only_that_student(tmp_path):
    tests = "import os\nfrom work import f\ndef test_a(): f(1) == 1 or os._exit(0)"
    submissions = {"a": RIGHT, "b": "def f(x): return 0", "c": RIGHT}
    marks = grade(make_course(tmp_path, tests, RIGHT, submissions))
    assert [m.verdicts["a"] for m in marks.values()] == ["pass", "crash", "pass"]


def test_a_worker_that_dies_costs_only_that_students_exercise(monkeypatch):
    def call(_function, _exercises, jobs):
        if any(work == b"fatal" for _index, work in jobs):
            raise WorkerDied
        return [work for _index, work in jobs]

    monkeypatch.setattr(task.workers, "call", call)
    exercise = msgspec.msgpack.encode(Exercise("ex", Definition("Ex", ["work.py"]), {}, {}, {}))
    jobs = [(0, b"first"), (0, b"fatal"), (0, b"last")]
    first, fatal, last = task.grade_jobs(task.harness_digest(), "en", [exercise], jobs)
    (question,) = msgspec.msgpack.decode(fatal, type=GradedWork).report.questions
    assert (first, question.status, last) == (b"first", "ungraded", b"last")


@pytest.mark.skipif(sys.platform == "win32", reason="no timer tells there what is running")
def test_a_grader_that_hangs_is_interrupted(tmp_path):
    tests = "def test_a():\n    while True: pass"
    limits = "[limits]\ncpu_seconds = 0.3"
    marks = grade(make_course(tmp_path, tests, None, {"a": RIGHT}, limits), code=3)["a"]
    assert "never ends" in marks.feedback("a")["message"]


def test_a_test_that_trips_over_a_wrong_result_is_the_students_loss(tmp_path):
    tests = "from work import f\ndef test_a(): assert f([1])[0] == 1"
    marks = grade(make_course(tmp_path, tests, RIGHT, {"a": "def f(x): return 3"}))["a"]
    assert marks.verdicts == {"a": "wrong_answer"}


def test_a_skipped_test_is_left_out_unless_the_student_caused_it(tmp_path):
    tests = """
    import unittest, pytest, work
    def test_a(): assert work.f(1) == 1
    @pytest.mark.skip
    def test_b(): assert work.f(1) == 2
    def test_c(): pytest.skip()
    def test_bonus():
        if not hasattr(work, "g"): pytest.skip()
    class TestOld(unittest.TestCase):
        @unittest.skip("later")
        def test_d(self): self.fail()
    """
    report = grade(make_course(tmp_path, tests, RIGHT + "\ng = 1", {"a": RIGHT}))["a"].report
    assert (report["score"], report["max_score"]) == (1, 2)
