"""The app's folder, as a release left it, opens whole. Its README says what the marks are."""

import shutil

import pytest
from app.school import RIGHT, School, double, marks_in, text_of, work
from courses import ROOT
from outputs.classroom import why

from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.support.errors import UserError

pytestmark = pytest.mark.xdist_group("school")
GOLDEN = ROOT / "tests" / "data" / "released-app"
MARKS = {"Fay": "13.33", "eve": "10", "dan": "10", "cat": "20", "bob": "15", "ada": "14.67"}


@pytest.fixture
def folder(quick, tmp_path):
    return shutil.copytree(GOLDEN, tmp_path / "teacher", copy_function=shutil.copyfile)


@pytest.fixture
def opened(folder):
    school = School(folder)
    yield school
    school.close()


def edit(folder, old, new):
    path = folder / "graders" / "sums" / "exercise.toml"
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")


def test_it_opens_whole(opened):
    start = text_of(opened.site.get("/").text)
    assert all(text in start for text in ("Friday", "Monday", "class.csv · 6 students"))
    assert opened.marks() == MARKS
    for name in ("marks.csv", "grades.csv"):
        assert (opened.out / name).read_bytes() == (GOLDEN / "reports" / name).read_bytes()
    assert Queue(opened.store).ids() == [why("ada"), why("eve")]
    assert "Not a product" in opened.site.get(opened.site.address(double("bob"))).text
    assert "notes.pdf" in opened.site.get(opened.site.address(why("ada"))).text
    assert "return n * n" in text_of(opened.page("/review/"))
    assert text_of(opened.page("/late")).count("Remove") == 2
    assert "since this class was graded" not in opened.page()


def test_grade_keeps_its_late_work_and_flags_nothing_new(folder):
    school = School.__new__(School)  # the command alone: the app has not opened it
    school.out = folder / "reports"
    assert "moved" not in school.grade(course=folder, roster=school.store.class_list())
    assert marks_in(school.out) == MARKS
    assert Queue(school.store).ids() == [why("ada"), why("eve")]
    [school.out] = school.out.glob("assignments/*")
    school.grade(course=folder)
    assert list(marks_in(school.out)) == ["gus", "hal", "ida"]


def test_its_marks_follow_the_points_and_can_be_undone(opened):
    edit(opened.folder, "points = 4", "points = 8")
    opened.add_late("Gil", work(RIGHT))
    assert opened.marks() == MARKS | {"Gil": "6.67"}
    opened.apply(opened.rehearse())
    scores = [opened.store.answer(why(name)).score for name in ("ada", "bob", "cat", "dan", "Fay")]
    assert scores == [6, 6, 8, 2, 4]
    last_given = opened.store.history(why("dan"))[0]
    opened.store.undo(last_given.action, "Roux")
    assert opened.store.answer(why("dan")).score == 6


def test_late_work_waits_for_a_regrade_if_the_exercise_had_already_changed(folder):
    edit(folder, "points = 4", "points = 8")
    school = School(folder)
    try:
        with pytest.raises(UserError, match="kept no copy of its exercises"):
            school.add_late("Gil", work(RIGHT))
        assert "since this class was graded" in school.page()
        assert "Ada 3/4 → 6/8" in text_of(school.apply(school.rehearse()))
        school.add_late("Gil", work(RIGHT))
        assert Store(school.out).answer(double("Gil")).score == 2
    finally:
        school.close()


def test_the_first_release_opens_in_the_app_and_follows_the_points(quick, tmp_path):
    released = ROOT / "tests" / "data" / "released-output"
    folder = shutil.copytree(released, tmp_path / "course", copy_function=shutil.copyfile)
    school = School(folder)
    try:
        before = school.marks()
        assert (before["ada"], before["cat"]) == ("20", "18.33")
        given = school.store.answer(why("cat")).score
        edit(folder, "points = 1", "points = 4")
        school.apply(school.rehearse())
        assert school.store.answer(why("cat")).score == 4 * given
    finally:
        school.close()
