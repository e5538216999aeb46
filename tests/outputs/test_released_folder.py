"""An output folder of the first release opens with all its marks. Its README says what they are."""

import shutil

import pytest
from courses import ROOT, bareme, write
from outputs.classroom import answers_to, table, why

from bareme.classwork.outputs.publisher import publish
from bareme.classwork.results.store import Store
from bareme.support.errors import UserError

GOLDEN = ROOT / "tests" / "data" / "released-output"
MARKS = [
    ("Zoé", "10", "sums.double: Only the sign is wrong"),
    ("Ada", "20", "sums.why: Well argued"),
    ("Bob", "16.67", ""),
    ("Cat", "18.33", "sums.why: Thin, but right"),
    ("Dan", "16.67", "sums.why: Typed after the last run"),
    ("Eve", "13.33", ""),
    ("Fred", "", ""),
]


@pytest.fixture
def course(tmp_path):
    return shutil.copytree(GOLDEN, tmp_path / "course", copy_function=shutil.copyfile)


def marks(out):
    return [(row["name"], row["mark /20"], row["comments"]) for row in table(out / "grades.csv")]


def changed(out):
    return [a.id.student for a in answers_to(Store(out), "why") if a.changed]


def truncate(out):
    run = out / ".bareme" / "run.jsonl"
    run.write_bytes(b"".join(run.read_bytes().splitlines(keepends=True)[:-1]))


def test_it_opens_without_grading_again(course):
    out = course / "reports"
    publish(Store(out))
    assert (marks(out), changed(out)) == (MARKS, ["ada"])
    assert (out / "marks.csv").read_bytes() == (GOLDEN / "reports" / "marks.csv").read_bytes()
    assert Store(out).submission("bob").work["sums"].files["sums.py"].text.startswith("def double")
    assert Store(out).answer(why("eve")).waits
    assert not (out / "earlier").exists()


def test_it_is_graded_again_even_if_its_last_run_is_damaged(course):
    out = course / "reports"
    truncate(out)
    write(course, {"submissions/dan/sums.md": "## 2\nAnother answer.\n"})
    done = bareme("grade", "--roster", "class.csv", "--lang", "en", cwd=course)
    assert done.returncode == 0, done.stderr
    assert (marks(out), changed(out)) == (MARKS, ["ada", "dan"])
    assert not (out / "earlier").exists()
    assert Store(out).course() == course
    moved = course.rename(course.with_name("moved"))
    assert Store(moved / "reports").course() == moved
    assert Store(moved / "reports").source() == moved / "submissions"


def test_a_truncated_run_drops_no_student(course):
    out = course / "reports"
    truncate(out)
    with pytest.raises(UserError, match=r"run\.jsonl is damaged"):
        publish(Store(out))
    assert len(marks(out)) == len(MARKS)
