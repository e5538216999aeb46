"""What WebAssembly cannot run only runs natively once the teacher has agreed."""

import json

import pytest
from courses import bareme, make_course, read_marks, write

from bareme.course.loading import load_exercises
from bareme.grading.engine.needs import native_needs
from bareme.grading.sandbox import choice
from bareme.grading.sandbox.wasm import component
from bareme.support.errors import UserError

WASM = {"BAREME_SANDBOX": "wasm"}
TESTS = "from work import f\ndef test_f(): assert f() == 1\n"
RIGHT = "def f(): return 1\n"


def needs_of(folder, tests=TESTS, reference=RIGHT, toml=""):
    (exercise,) = load_exercises(make_course(folder, tests, reference, toml=toml))
    return native_needs(exercise)


@pytest.mark.parametrize(
    ("tests", "reference", "toml", "need"),
    [
        ("", "import numpy\n", "", "the compiled library numpy"),
        ("", "", "libraries = ['pandas']", "the compiled library pandas"),
        ("import subprocess\n", "", "", "other programs (subprocess)"),
        ("from threading import Thread as T\nT()\n", "", "", "threads"),
        ("", "import concurrent.futures as c\nc.ThreadPoolExecutor()\n", "", "threads"),
        ("import lzma\n", "", "", "lzma"),
        ("", "import threading\nlock = threading.Lock()\n", "", ""),
        ("import hypothesis, sqlite3, tomli_w\n", "", "", ""),
    ],
)
def test_needs_are_read_from_the_exercise(tmp_path, monkeypatch, tests, reference, toml, need):
    monkeypatch.setenv("BAREME_SANDBOX", "wasm")
    assert needs_of(tmp_path, tests + TESTS, reference + RIGHT, toml) == ([need] if need else [])


def test_it_is_the_default_where_the_kernel_confines_nothing(tmp_path, monkeypatch):
    monkeypatch.delenv("BAREME_SANDBOX", raising=False)
    monkeypatch.setattr(choice, "_kernel_confines", lambda: True)
    assert not choice.uses_wasm() and needs_of(tmp_path, reference="import numpy") == []
    monkeypatch.setattr(choice, "_kernel_confines", lambda: False)
    assert choice.uses_wasm() and needs_of(tmp_path) == []
    monkeypatch.setattr(component, "missing_projects", lambda: ["wasmtime"])
    assert not choice.uses_wasm() and "pip install wasmtime" in needs_of(tmp_path)[0]
    monkeypatch.setenv("BAREME_SANDBOX", "wsam")
    with pytest.raises(UserError, match="wsam"):
        choice.uses_wasm()


def test_grade_says_why_and_goes_on_with_trust(tmp_path):
    threaded = "import threading\ndef f():\n    threading.Thread(target=int).start(); return 1\n"
    work = {"work.py": threaded, "plain.py": RIGHT}
    files = {
        "graders/plain/exercise.toml": "title = 'Plain'\nfiles = ['plain.py']",
        "graders/plain/test_plain.py": TESTS.replace("work", "plain"),
        "reference/plain/plain.py": RIGHT,
    }
    near = work | {"work.py": threaded.replace("return 1", "return 0")}
    course = make_course(tmp_path, TESTS, threaded, {"a": work, "b": near}, files=files)

    refused = bareme("grade", cwd=course, **WASM)
    assert refused.returncode == 2 and not (course / "reports").exists()
    assert all(word in refused.stderr for word in ("ex cannot", "threads", "--trust"))
    assert "plain" not in refused.stderr
    assert bareme("check", "submissions/a", cwd=course, **WASM).returncode == 2

    done = bareme("grade", "--trust", "--jobs=1", cwd=course, **WASM)
    for told in (done.stdout, (course / "reports/index.html").read_text("utf-8")):
        assert "No check is tamper-proof" in told
    marks = read_marks(course / "reports")["a"]
    checks = [c for e in marks.report["exercises"] for q in e["questions"] for c in q["checks"]]
    assert (marks.score, [check["tamper_proof"] for check in checks]) == (2, [False, False])
    assert "wasm" not in marks.report["provenance"]["isolation"]

    # The agreement holds for that class, and not for the next run.
    assert bareme("review", "--jobs=1", cwd=course, **WASM).returncode == 0
    review = json.loads((course / "reports/review.json").read_bytes())
    assert [miss["student"] for miss in review["near_misses"]] == ["b"]
    assert bareme("grade", cwd=course, **WASM).returncode == 2


def test_a_need_that_only_running_shows(tmp_path):
    course = make_course(tmp_path, TESTS, "def f(): return len(range(10**10)) // 10**10")
    write(course, {"submissions/a/work.py": RIGHT})
    refused = bareme("grade", cwd=course, **WASM)
    assert (refused.returncode, "two billion" in refused.stderr) == (2, True)
    assert bareme("grade", "--trust", cwd=course, **WASM).returncode == 0
    assert read_marks(course / "reports")["a"].score == 1


def test_a_kit_needs_no_sandbox(tmp_path):
    course = make_course(tmp_path, TESTS, RIGHT, {"a": RIGHT})
    assert bareme("handout", "kit", cwd=course).returncode == 0
    # As on a system whose kernel confines nothing, and that has no wasmtime.
    patch = (
        "from bareme.grading.sandbox import choice\n"
        "choice._kernel_confines, choice.component.missing_projects = bool, lambda: ['wasmtime']"
    )
    system = {"PYTHONPATH": str(write(tmp_path / "system", {"sitecustomize.py": patch}))}
    assert bareme("check", "submissions/a", "--course", "kit", cwd=course, **system).returncode == 0
    refused = bareme("check", "submissions/a", cwd=course, **system)
    assert (refused.returncode, "pip install wasmtime" in refused.stderr) == (2, True)


def test_a_colleagues_exercise_is_not_tried_natively_unasked(tmp_path):
    theirs = make_course(tmp_path / "theirs", TESTS, "import lzma\n" + RIGHT)
    (ours := tmp_path / "ours").mkdir()
    refused = bareme("import", theirs, cwd=ours, **WASM)
    assert (refused.returncode, "lzma" in refused.stderr, list(ours.iterdir())) == (2, True, [])
    bareme("import", theirs, "--trust", cwd=ours, **WASM)
    assert (ours / "graders/ex/test_ex.py").exists()
