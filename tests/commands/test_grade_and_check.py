import json
import subprocess
import sys
import threading

import jsonschema
import pytest
from courses import ROOT, bareme, grade, make_course, read_marks, write

TESTS = "from work import f\ndef test_a(): assert f(1) == 1\ndef test_b(): assert f(2) == 2\n"
RIGHT, HALF = "def f(x): return x", "def f(x): return 1"


@pytest.fixture
def course(tmp_path):
    return make_course(tmp_path, TESTS, RIGHT, {"right": RIGHT, "half": HALF})


def cached(marks):
    return {name for name, m in marks.items() if m.report["provenance"]["cached"]}


def test_check_exit_codes_and_json(course):
    assert bareme("check", cwd=course / "submissions/right").returncode == 0
    assert bareme("check", "submissions/half", "--min-score=50", cwd=course).returncode == 0
    done = bareme("check", "submissions/half", "--min-score=51", "--json", cwd=course, cold=True)
    assert done.returncode == 1
    schema = json.loads((ROOT / "docs/report.schema.json").read_bytes())
    jsonschema.validate(json.loads(done.stdout), schema)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["grade", "nowhere"], "nowhere"),
        (["check", "nowhere"], "nowhere"),
        (["grade", "--exercise=nope"], "nope"),
        (["grade", "--course=submissions"], "not a course"),
        (["grade", "--jobs=0"], "--jobs"),
    ],
)
def test_unusable_arguments(course, arguments, cause):
    done = bareme(*arguments, cwd=course)
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_a_course_inside_the_source_is_never_used(course):
    inside = course / "submissions/half"
    make_course(inside, "def test_free(): pass")
    done = bareme("grade", "..", "--out", course / "reports", cwd=inside)
    assert done.returncode == 0
    assert read_marks(course / "reports")["half"].verdicts == {"a": "pass", "b": "wrong_answer"}


def test_only_what_changed_is_graded_again(course):
    first = grade(course)
    again = grade(course)
    assert (cached(first), cached(again)) == (set(), {"right", "half"})
    assert again["half"].without_provenance() == first["half"].without_provenance()
    write(course, {"submissions/late/work.py": RIGHT + "\n", "submissions/half/work.py": "f = abs"})
    assert cached(grade(course)) == {"right"}
    assert cached(grade(course, "--lang=fr")) == cached(grade(course, "--no-cache")) == set()
    write(course, {"graders/ex/test_ex.py": TESTS + "def test_c(): assert f(-1) == -1"})
    assert [(m.score, cached({0: m})) for m in grade(course).values()] == [
        (n, set()) for n in (2, 3, 3)
    ]


@pytest.mark.parametrize("damage", ["all", "a-result"])
def test_a_damaged_cache_is_rebuilt(course, damage):
    grade(course)
    path = course / "reports/.bareme/cache.sqlite"
    altered = path.read_bytes().replace(b"partial", b"missing")
    path.write_bytes(b"not a database" * 99 if damage == "all" else altered)
    assert grade(course)["half"].questions["ex"]["status"] == "partial"
    assert cached(grade(course)) == {"right", "half"}


def test_faults_and_wall_clock_timeouts_are_never_cached(tmp_path):
    tests = "from work import f\ndef test_a(): assert f(1) == 1 or oops"
    waits = "import threading\ndef f(x): threading.Event().wait(60)"
    submissions = {"right": RIGHT, "fault": "def f(x): return 0", "waits": waits}
    course = make_course(tmp_path, tests, RIGHT, submissions, "[limits]\nwait_seconds = 0.1")
    grade(course, code=3)
    assert cached(grade(course, code=3)) == {"right"}


def test_grading_works_without_fork(course, tmp_path_factory):
    startup = write(
        tmp_path_factory.mktemp("site"), {"sitecustomize.py": "import os\nvars(os).pop('fork', 0)"}
    )
    assert [m.score for m in grade(course, PYTHONPATH=str(startup)).values()] == [1, 2]


def test_pytest_gives_the_same_verdicts(course):
    write(course, {"submissions/half/conftest.py": "raise SystemExit"})
    arguments = ["graders/ex", "--submission", "submissions/half", "--json-report"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *arguments], cwd=course, capture_output=True
    )
    assert done.returncode == 1, done.stdout + done.stderr
    tests = json.loads((course / ".report.json").read_bytes())["tests"]
    assert [
        (t["nodeid"].rpartition("::")[2], t["outcome"], t["metadata"]["verdict"]) for t in tests
    ] == [
        ("test_a", "passed", "pass"),
        ("test_b", "failed", "wrong_answer"),
    ]


def test_watch_checks_again_after_a_save(course):
    command = [sys.executable, "-m", "bareme", "check", "submissions/half", "--watch", "--lang=en"]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    with subprocess.Popen(command, cwd=course, errors="replace", **options) as watcher:
        guard = threading.Timer(120, watcher.kill)
        guard.start()
        try:
            totals = (line for line in watcher.stdout if line.startswith(("Automatic", "Waiting")))
            assert "1/2" in next(totals)
            next(totals)
            write(course, {"submissions/half/work.py": RIGHT})
            assert any("2/2" in line for line in totals)
        finally:
            guard.cancel()
            watcher.kill()


def test_changed_since_sees_each_of_a_students_loose_files(tmp_path):
    loose = {f"submissions/{name}.py": RIGHT for name in ("ann", "bob")}
    course = make_course(tmp_path, TESTS, RIGHT, files=loose | {"submissions/ann.md": "a"})
    git = ["git", "-C", course, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *command], check=True)
    write(course, {"submissions/ann.py": HALF})
    assert {name: m.score for name, m in grade(course, "--changed-since=HEAD").items()} == {
        "ann": 1
    }
