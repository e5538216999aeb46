"""Real processes that grade and mark in one folder at once, and are killed."""

import json
import os
import shutil
import subprocess
import sys
import time

import psutil
import pytest
from outputs.classroom import CODE, HEADER, answers_to, save, saved, table

from bareme.classwork.outputs.publisher import publish
from bareme.classwork.results.store import Store

SIZE = 60
DEFINITION = """title = "Sums"
files = ["sums.py", "sums.md"]
[questions.sums]
points = 1
[questions.why]
points = 1
answer = { file = "sums.md", label = "1" }
rubric = "Names addition."
"""


@pytest.fixture(autouse=True)
def own_temporary_folder(tmp_path_factory, monkeypatch):
    """A run that is killed with all its children has nobody left to clean up."""
    folder = tmp_path_factory.mktemp("temporary")
    for name in ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(folder))


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    save(root / "graders/sums/exercise.toml", DEFINITION)
    suite = "from sums import double\n\n\ndef test_three():\n    assert double(3) == 6\n"
    save(root / "graders/sums/test_sums.py", suite)
    save(root / "reference/sums/sums.py", CODE)
    for index in range(SIZE):
        code = CODE.replace("+", "*") if index % 2 else CODE
        save(root / f"submissions/s{index:03}/sums.py", f"{code}# {index}\n")
        save(root / f"submissions/s{index:03}/sums.md", f"## 1\nAnswer {index}\n")
    return root


@pytest.fixture(scope="module")
def graded(course):
    assert start("grade", course / "reports", cwd=course).wait() == 0
    return course / "reports"


def start(name, out, *options, **details):
    command = [sys.executable, "-m", "bareme", name, "--out", out, "--lang", "en", *options]
    return subprocess.Popen(command, **{"stdout": subprocess.DEVNULL} | details)


def marker(out, score, *options):
    """Has a line waiting for each answer that it may be shown."""
    lines = save(out.parent / f"{score}.txt", f"{score}\n" * SIZE)
    with lines.open("rb") as keys:
        return start("mark", out, *options, stdin=keys)


def kill_when(condition, process):
    while process.poll() is None and not condition():
        time.sleep(0.002)
    try:
        family = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        for child in family:
            child.kill()
    except psutil.NoSuchProcess:
        pass
    process.wait()


def assert_outputs_agree(out):
    """The gradebook, each report, marks.csv and the store say the same."""
    typed = {row["student"]: row for row in table(out / "marks.csv") if row["question"] == "why"}
    gradebook = table(out / "grades.csv")
    assert len(gradebook) == SIZE and len(list((out / "students").iterdir())) == 2 * SIZE
    for row, answer in zip(gradebook, answers_to(Store(out), "why"), strict=True):
        report = json.loads((out / "students" / f"{row['student']}.json").read_bytes())
        assert float(row["total"]) == report["score"]
        assert row["sums.why"] == typed.get(row["student"], {"score": ""})["score"]
        assert answer.score == report["exercises"][0]["questions"][1]["score"]
    assert not (out / "earlier").exists()


@pytest.mark.slow
def test_three_markers_and_a_run_at_once_lose_nothing(course, graded, out):
    shutil.copytree(graded, out)
    processes = [marker(out, f"0.{k}", f"--share={k}/3", f"--by=marker {k}") for k in (1, 2, 3)]
    processes.append(start("grade", out, "--no-cache", cwd=course))
    assert [process.wait() for process in processes] == [0] * 4
    answers = answers_to(Store(out), "why")
    expected = [(k / 10, f"marker {k}") for k in (1, 2, 3)] * (SIZE // 3)
    assert [(answer.score, answer.signed.by) for answer in answers] == expected
    assert_outputs_agree(out)


def test_two_markers_of_one_answer_are_told_and_both_marks_are_kept(graded, out):
    shutil.copytree(graded, out)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    slow = start("mark", out, "--by=Lee", env=os.environ | {"PYTHONIOENCODING": "utf-8"}, **pipes)
    next(line for line in slow.stdout if "Score out of" in line)
    assert marker(out, "1", "--by=Roux").wait() == 0
    said = slow.communicate("0\n0.5\nq\n")[0]
    assert said.count("Roux has meanwhile given “1”") == 2
    assert [score for _student, score, _comment in saved(out)] == ["1"] * SIZE
    attention = json.loads((out / "summary.json").read_bytes())["attention"]
    assert [line[:4] for line in attention if "(Lee) does not" in line] == ["s000", "s001"]


def test_killed_markers_lose_no_mark_that_was_saved(graded, out):
    shutil.copytree(graded, out)
    file, report = out / "marks.csv", out / "students" / "s000.json"
    moments = {
        "0.1": lambda: file.exists() and file.read_bytes().count(b"\n") > 10,
        "0.2": lambda: file.read_bytes().count(b"\n") > 30,
        "0.3": lambda: b'"marked_by_teacher": true' in report.read_bytes(),
    }
    before = []
    for score, moment in moments.items():
        kill_when(moment, marker(out, score))
        assert saved(out)[: len(before)] == before
        before = saved(out)
    assert all(row.complete for row in publish(Store(out)).students)
    assert_outputs_agree(out)


def test_after_a_killed_run_the_last_one_stands_whole(course, graded, out):
    shutil.copytree(graded, out)
    save(out / "marks.csv", HEADER + "s001,sums,why,0.5,\n")
    report = out / "students" / "s002.json"
    run = start("grade", out, "--lang=fr", cwd=course)
    kill_when(lambda: b'lang="fr"' in report.with_suffix(".html").read_bytes(), run)
    publish(Store(out))
    pages = [*(out / "students").glob("*.html"), out / "index.html"]
    assert len({b'lang="fr"' in page.read_bytes() for page in pages}) == 1
    if Store(out).run().language == "en":  # unless the run was over before it could be killed
        assert_outputs_agree(out)


@pytest.mark.parametrize("moment", ["students/s010.json", "index.html"])
def test_only_whole_files_are_left_and_the_next_run_completes(course, graded, out, moment):
    marks = save(out / "marks.csv", HEADER + "s001,sums,sums,0.5,Mine\n").read_bytes()
    (out / ".bareme").mkdir()
    shutil.copy(graded / ".bareme" / "cache.sqlite", out / ".bareme")
    kill_when((out / moment).exists, start("grade", out, cwd=course))
    assert (out / moment).exists()
    for path in (*out.iterdir(), *(out / "students").iterdir()):
        if path.suffix == ".json":
            assert json.loads(path.read_bytes())["schema_version"] == 1
        elif path.suffix == ".html":
            assert path.read_bytes().endswith(b"</html>\n")
    assert (out / "marks.csv").read_bytes() == marks

    assert start("grade", out, cwd=course).wait() == 0
    expected = ["1", "0.5", *["1", "0"] * (SIZE // 2 - 1)]
    assert [row["total"] for row in table(out / "grades.csv")] == expected
    assert_outputs_agree(out)
    assert not list(out.rglob("*.bareme-partial"))


def test_grade_refuses_to_write_over_marks_or_among_students(course, out):
    marks = save(out / "marks.csv", HEADER)
    assert start("grade", out, "--junit", marks, cwd=course).wait() == 2
    assert start("grade", course / "submissions" / "s000", cwd=course).wait() == 2
    assert marks.read_bytes() == HEADER.encode()
    assert len(list((course / "submissions" / "s000").iterdir())) == 2
