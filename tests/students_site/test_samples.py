"""The built-in exercises' site, against their kit and against `grade`, on every sample."""

import pytest
from courses import ROOT, grade
from exercises.builtin_marks import copy_course
from samples import SAMPLES, shares_the_samples
from students_site.browsing import Student

from bareme.classwork.intake import read_submission
from bareme.course.loading import load_exercises

pytestmark = [pytest.mark.slow, pytest.mark.repeat, shares_the_samples]

EXERCISES = ("klotski", "partie", "udice")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """With a shorter limit, since a browser takes many times that to give up on a loop."""
    return copy_course(tmp_path_factory.mktemp("course"), "partie", "limits.cpu_seconds = 0.3\n")


@pytest.fixture(scope="module")
def site(publish, course):
    return publish(course, "built-in", "--lang=en")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("class")


@pytest.fixture(scope="module")
def in_the_browser(browser, site, folder):
    """By sample, each check's verdict, each question's points, and the text of the results. Each
    also downloads its work."""
    (folder / "submissions").mkdir()
    student, results = Student(browser, site.address), {}
    for sample in SAMPLES:
        student.forget()
        verdicts, points, texts = results[sample] = {}, {}, []
        for exercise in EXERCISES:
            student.choose(exercise)
            for path in (ROOT / "submissions" / sample).iterdir():
                if path.name in student.tabs():
                    student.write(path.name, path.read_text(encoding="utf-8"))
            verdicts |= {(exercise, id): verdict for id, verdict in student.check().items()}
            points |= {(exercise, id): shown for id, shown in student.points().items()}
            texts.append(student.page.text_content("#report"))
        student.download(folder / "submissions", sample)
    student.context.close()
    assert student.errors == []
    return results


def questions(marks):
    return [(e["id"], question) for e in marks.report["exercises"] for question in e["questions"]]


def test_the_site_is_under_25_megabytes_and_draws_no_warning(site):
    assert sum(path.stat().st_size for path in site.folder.rglob("*")) < 25e6
    assert "Warning" not in site.said


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_check_has_the_kits_verdict(sample, in_the_browser, with_the_kit):
    verdicts, points, _texts = in_the_browser[sample]
    native = questions(with_the_kit[sample])
    assert verdicts == {(id, c["id"]): c["verdict"] for id, q in native for c in q["checks"]}
    assert points == {(id, question["id"]): question["score"] for id, question in native}
    if (ROOT / "submissions" / sample / "test_partie.py").exists():
        assert ("partie", "tests::right") in verdicts


@pytest.mark.parametrize(
    "sample", ["classic-mistakes", "paid-once", "print-for-return", "syntax-error"]
)
def test_the_feedback_is_the_kits(sample, in_the_browser, with_the_kit):
    shown, marks = " ".join(in_the_browser[sample][2]), with_the_kit[sample]
    checks = [check for _id, question in questions(marks) for check in question["checks"]]
    # Not exceptions, whose wording depends on the version of Python.
    explained = [check["feedback"] for check in checks if check["verdict"] == "wrong_answer"]
    words = [note["message"] for note in marks.notes]
    for feedback in (feedback for feedback in explained if "same_as" not in feedback):
        values = ["comparison"] if feedback.get("comparison") else ["expected", "actual"]
        words += [feedback.get(key, "") for key in ("message", *values, "hint")]
    assert words and [text for text in words if text.replace("`", "") not in shown] == []


def test_downloaded_work_gets_the_same_marks(in_the_browser, by_the_teacher, course, folder):
    """All come back as they were typed, so to grade a few is enough."""
    exercises, graded = load_exercises(course), ("half-done", "tests-in-the-same-file")
    downloads = sorted((folder / "submissions").iterdir())
    for sample, download in zip(in_the_browser, downloads, strict=True):
        typed, received = (
            texts_in(read_submission(path, exercises))
            for path in (ROOT / "submissions" / sample, download)
        )
        assert typed and typed.items() <= received.items(), sample
        if sample not in graded:
            download.unlink()
    marks = grade(folder, "--course", course)
    for sample in graded:
        assert (marks[sample].scores, marks[sample].flags) == (by_the_teacher[sample].scores, [])


def texts_in(submission):
    works = submission.work.items()
    return {(id, name): file.text for id, work in works for name, file in work.files.items()}
