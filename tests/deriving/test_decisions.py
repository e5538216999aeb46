"""From a correction to the teacher's decisions, through the real commands."""

import json
import re
import shutil
import subprocess
import sys

from courses import bareme, grade, make_course, read_marks, submission_files, write

from bareme.classwork.assignment.drafts import Drafts
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store

CORRECTION = """
    def search(x, seq):
        '''Where x would go in the sorted list.'''
        for i in range(len(seq)):
            if x <= seq[i]:
                return i
        return len(seq)

    assert search(4, [1, 5, 9]) == 1
    assert search(12, [2, 3]) == 2
    assert search(3, [3, 7, 8]) == 0
"""
NOT_EMPTY = "def search(x, seq):\n    return len(seq) if x > seq[-1] else sum(v < x for v in seq)\n"
ANSWERS = {
    "right": "def search(x, seq):\n    return sum(v < x for v in seq)\n",
    "lookup": "def search(x, seq):\n    return {4: 1, 12: 2}.get(x, 0)\n",
    "ann": NOT_EMPTY,
    "bob": NOT_EMPTY + "# mine\n",
}


def scores(course):
    return {name: m.scores["search"] for name, m in read_marks(course / "reports").items()}


def mark(course, typed, *options):
    command = [sys.executable, "-m", "bareme", "mark", "--lang=en", *options]
    done = subprocess.run(command, cwd=course, input=typed, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_teacher_is_asked_once_for_the_class_and_may_change_their_mind(tmp_path):
    write(tmp_path, {"lab.py": CORRECTION} | submission_files(ANSWERS, "lab.py"))
    told = bareme("import", "lab.py", cwd=tmp_path).stdout
    assert "A lookup of the visible examples would wait for you" in told
    assert "Sound:" in told
    grade(tmp_path)
    assert scores(tmp_path) == {"right": 1, "lookup": None, "ann": None, "bob": None}
    assert ", [])" not in (tmp_path / "reports/students/ann.json").read_text("utf-8")
    usual, empty = Drafts(Queue(Store(tmp_path / "reports")), None).groups()
    assert [a.student for d in usual.differences for a in d.answers] == ["lookup"]
    sentence = r"2 students differ from your correction on `search\(\d, \[\]\)`, which gives `0`."
    assert re.fullmatch(sentence, empty.sentence(empty.differences[0]))

    shutil.rmtree(tmp_path / "submissions")
    definition = tmp_path / "graders/lab/exercise.toml"
    definition.write_text("# Mine\n" + definition.read_text("utf-8"), "utf-8")
    assert "3 students' marks moved" in mark(tmp_path, "fair\nn\n")
    after = scores(tmp_path)
    assert after["lookup"] <= 0.25
    assert (after["right"], after["ann"], after["bob"]) == (1, 1, 1)
    assert definition.read_text("utf-8").startswith("# Mine\n")

    mark(tmp_path, "s\nf\n", "--drafts")
    assert 0.8 < scores(tmp_path)["ann"] < 1
    assert json.loads((tmp_path / "reports/summary.json").read_bytes())["students"][0]["complete"]


def test_strengthening_keeps_the_points_the_decisions_and_the_teachers_edits(tmp_path):
    tests = "from work import double\ndef test_a(): assert double(2) == 4\n"
    tests += "def test_b(): assert double(5) == 10\n"
    answers = {"lookup": "def double(n):\n    return {2: 4, 5: 10}[n]\n"}
    make_course(tmp_path, tests, "def double(n):\n    return 2 * n\n", answers)
    weak = bareme("verify", cwd=tmp_path).stdout
    assert "would earn full marks. Run `bareme strengthen`" in weak
    assert "Sound" not in weak

    assert bareme("strengthen", "--accept", cwd=tmp_path).returncode == 0
    report = grade(tmp_path)["lookup"].report
    assert report["max_score"] == 2
    assert 0 < report["score"] <= 0.5

    folder = tmp_path / "graders/ex"
    derived = folder / "test_ex_derived.py"
    derived.write_text(derived.read_text("utf-8") + "    assert double(50) == 100\n", "utf-8")
    before = {path.name: path.read_bytes() for path in folder.iterdir()}
    assert "Kept" in bareme("strengthen", cwd=tmp_path).stdout
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before

    write(tmp_path, {"reference/ex/work.py": "def double(n):\n    return 2 * m\n"})
    assert "the reference fails it" in bareme("strengthen", cwd=tmp_path).stdout
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == before

    write(tmp_path, {"reference/ex/work.py": "def double(n):\n    return min(2 * n, 10)\n"})
    assert "set aside" in bareme("strengthen", cwd=tmp_path).stdout
    assert (folder / "test_ex_derived.py.old").read_bytes() == before[derived.name]
    assert grade(tmp_path)["lookup"].scores == {"ex": None}


def test_a_deleted_database_is_derived_afresh(tmp_path):
    script = "CREATE TABLE t (n INTEGER); INSERT INTO t VALUES (1), (5), (8), (9);"
    files = {
        "graders/ex/exercise.toml": 'title = "SQL"\nfiles = ["q.sql"]\n',
        "graders/ex/base.sql": script,
        "reference/ex/q.sql": "-- 1\nSELECT count(*) FROM t WHERE n > 2;",
        "submissions/spelt/q.sql": "-- 1\nSELECT 3 FROM t LIMIT 1;",
    }
    bareme("strengthen", "--accept", cwd=write(tmp_path, files))
    assert grade(tmp_path)["spelt"].scores == {"q1": 0}
    (tmp_path / "graders/ex/derived.sql").unlink()
    bareme("strengthen", cwd=tmp_path)
    assert grade(tmp_path)["spelt"].scores == {"q1": None}
