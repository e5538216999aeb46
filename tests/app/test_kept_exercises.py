"""An assignment keeps its exercises and its late work, whatever becomes of the course."""

import io
import re
import shutil

import pytest
from app.school import RIGHT, SQUARE, ZERO, double, exercise, marks_in, text_of, work, zipped
from courses import submission_files, write
from outputs.classroom import why

from bareme.classwork.results.store import Store
from bareme.support.errors import UserError

pytestmark = pytest.mark.xdist_group("school")
CLASS = {"ada": work(RIGHT, "One"), "bob": work(SQUARE, "Two"), "cat": work(ZERO, "Three")}
MARKS = {"ada": "17.5", "bob": "10", "cat": "2.5"}
OTHER = {
    "graders/words/exercise.toml": 'title = "Words"\nfiles = ["words.py"]\n',
    "graders/words/test_words.py": "from words import up\ndef test_a(): assert up('a') == 'A'",
    "reference/words/words.py": "def up(text):\n    return text.upper()\n",
}


@pytest.fixture
def marked(school):
    school.grade_in_app(CLASS, name="Friday")
    for student, score in (("ada", "3"), ("bob", "2"), ("cat", "1")):
        school.mark(why(student), score=score)
    assert school.marks() == MARKS
    return school


def replace_it(school):
    school.set(tests="triple")


def delete_it(school):
    for folder in ("graders", "reference"):
        shutil.rmtree(school.folder / folder)


@pytest.mark.parametrize("change", [replace_it, delete_it])
def test_late_work_meets_the_exercise_that_the_class_had(marked, change):
    change(marked)
    marked.add_late("dan", {"dan.py": RIGHT})
    assert marked.marks() == MARKS | {"dan": "10"}
    marked.act("/regrade", scale="20", language="en")
    assert marked.marks() == MARKS | {"dan": "10"}
    assert "Twice is a sum" in marked.site.get(marked.site.address(why("ada"))).text


def test_importing_a_second_version_empties_no_mark(school):
    school.grade_in_app({"ada": {"tp.py": RIGHT}, "bob": {"tp.py": SQUARE}})
    write(school.folder, exercise("correction_v2"))
    school.add_late("dan", {"tp.py": RIGHT})
    assert school.marks() == {"ada": "10", "bob": "5", "dan": "10"}


def test_late_work_changes_nobody_else_even_if_the_source_has_changed(school):
    write(school.folder, submission_files(CLASS))
    school.grade(school.folder / "submissions")
    before = school.marks()
    write(school.folder, submission_files({"bob": work(RIGHT), "new": work(RIGHT)}))
    shutil.rmtree(school.folder / "submissions" / "ada")
    page = school.add_late("cat", work(RIGHT))
    assert school.marks() == before | {"cat": "10"}
    assert "1 student's mark moved: cat ? → 10 (provisional)." in text_of(page)


def test_a_changed_exercise_is_told_then_rehearsed_then_applied(marked):
    assert "since this class was graded" not in marked.page()
    marked.set(tests="easy")
    assert "The exercise sums has changed since" in marked.page()
    rehearsal = marked.rehearse()
    assert "bob 10 15 sums.double cat 2.5 7.5 sums.double" in text_of(rehearsal)
    assert marked.marks() == MARKS
    marked.set(tests="triple")  # too late for the regrade that was shown
    assert "moved: bob 10 → 15; cat 2.5 → 7.5." in text_of(marked.apply(rehearsal))
    assert marked.marks() == MARKS | {"bob": "15", "cat": "7.5"}
    with pytest.raises(UserError, match="graded again meanwhile"):
        marked.apply(rehearsal)
    marked.set(tests="first")
    marked.apply(marked.rehearse())
    assert marked.marks() == MARKS
    assert "since this class was graded" not in marked.page()
    assert "As they were before a regrade (2)" in marked.site.get("/").text


def test_a_regrade_is_of_the_same_work_though_the_source_now_holds_other(school):
    write(school.folder, submission_files(CLASS))
    school.grade(school.folder / "submissions")
    write(school.folder, submission_files(dict.fromkeys(CLASS, work("x = 1\n"))))
    write(school.folder, exercise(tests="easy") | {"reference/sums/sums.py": RIGHT + "# new\n"})
    school.apply(school.rehearse())
    assert school.marks() == {"ada": "10", "bob": "10", "cat": "5"}


def test_grade_takes_the_course_as_it_is_and_keeps_what_was(marked):
    marked.add_late("dan", work(RIGHT))
    marked.set(tests="triple")
    told = marked.grade()
    assert "ada 17.5 → 7.5; dan 10 (provisional) → ?." in told
    [earlier] = (marked.out / "earlier").iterdir()
    assert f"kept in earlier/{earlier.name}" in told
    assert marks_in(earlier) == MARKS | {"dan": "10"}
    assert '"score": 7.0' in (earlier / "students" / "ada.json").read_text(encoding="utf-8")
    assert Store(earlier).exercises()[0].reference["sums.py"] == RIGHT.encode()
    assert "moved" not in marked.grade()
    assert list((marked.out / "earlier").iterdir()) == [earlier]


def test_what_moved_is_told_again_if_the_run_could_not_finish(marked, monkeypatch):
    marked.set(tests="easy")
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("bareme.classwork.outputs.publisher.Publisher.finish", interrupt)
        marked.grade()
    assert "bob 10 → 15" in marked.grade()
    assert "moved" not in marked.grade()


def interrupt(*_arguments):
    raise KeyboardInterrupt


def test_grade_keeps_late_work_but_not_for_another_assignment(marked):
    marked.add_late("dan", work(RIGHT))
    marked.add_late("cat", work(RIGHT, "Three"))
    marked.mark(why("dan"), score="4")
    assert "moved" not in marked.grade()
    assert marked.marks() == MARKS | {"cat": "12.5", "dan": "20"}
    assert (marked.out / "students" / "dan.html").exists()
    write(marked.folder, submission_files({"xav": work(RIGHT), "yan": work(ZERO)}))
    assert "another assignment" in marked.grade(marked.folder / "submissions")
    assert list(marked.marks()) == ["xav", "yan"]
    [earlier] = (marked.out / "earlier").iterdir()
    assert len(list(earlier.glob(".bareme/late/*/sums.py"))) == 2


def test_marked_late_work_can_be_removed_and_added_again(marked):
    marked.add_late("dan", work(RIGHT))
    marked.mark(why("dan"), score="4")
    assert "dan 20 → no longer in the class" in text_of(marked.act("/late/remove", student="dan"))
    marked.grade()
    assert marked.marks() == MARKS
    marked.add_late("dan", work(RIGHT))
    assert marked.marks() == MARKS | {"dan": "20"}


def test_an_exercise_that_nobody_answered_is_flagged_and_can_be_taken_out(school):
    write(school.folder, OTHER)
    page = school.grade_in_app(CLASS, exercise=["sums", "words"])
    assert re.findall(r"Nobody's work has an answer to (\w+)", text_of(page)) == ["Words"]
    school.mark(why("ada"), score="4")
    assert "Nobody" not in school.apply(school.rehearse("sums"))
    assert school.marks()["ada"] == "20"


def test_an_assignment_graded_with_the_wrong_exercise_is_given_the_right_one(school):
    school.grade_in_app({"ada": {"tp.py": OTHER["reference/words/words.py"]}, "bob": work(ZERO)})
    write(school.folder, OTHER)
    school.mark(why("bob"), score="4")
    before, rehearsal = school.marks(), school.rehearse("words")
    assert "bob 10 " in text_of(rehearsal)
    assert "no longer count for: bob." in rehearsal
    school.apply(rehearsal)
    assert school.marks()["ada"] == "20"
    assert [marks_in(out) for out in school.out.glob("earlier/*")] == [before]


def test_a_decision_on_a_draft_brings_no_other_change_of_the_course(school):
    def with_draft(**options):
        files = exercise(**options)
        files["graders/sums/exercise.toml"] += "[checks.test_b]\nhidden = true\ndraft = true\n"
        return write(school.folder, files)

    with_draft()
    school.grade_in_app(CLASS)
    definition = with_draft(tests="triple", double=1) / "graders" / "sums" / "exercise.toml"
    field = re.search(r'name="(\w+)" value="waiting fair"', school.page("/drafts/"))[1]
    assert "moved: bob ? → 5 (provisional)." in school.act("/drafts/", **{field: "waiting fair"})
    assert [school.store.answer(double(name)).score for name in CLASS] == [4, 2, 0]
    assert "draft = true" in definition.read_text(encoding="utf-8")


def test_marks_wait_for_a_question_that_is_gone(marked):
    marked.set(why=None)
    assert "sums.why is no longer graded" in marked.apply(marked.rehearse())
    assert marked.marks() == {"ada": "20", "bob": "10", "cat": "0"}
    marked.set()
    marked.grade()
    assert marked.marks() == MARKS


def test_an_assignment_is_renamed_deleted_and_brought_back(marked):
    assert "<b>3e A &lt;i&gt;" not in marked.site.get("/").text
    marked.act("/settings/name", name=" 3e  A <i>")
    assert "<b>3e A &lt;i&gt;" in marked.site.get("/").text
    listed, deleted = marked.act("/settings/delete").split('id="deleted" open')
    assert ("3e A" in listed, "3e A" in deleted) == (False, True)
    marked.grade_in_app({"xav": work(RIGHT), "yan": work(ZERO)})
    marked.restart()
    marked.act("/settings/restore")
    assert 'id="deleted"' not in marked.site.get("/").text
    assert marked.marks() == MARKS


def test_two_class_lists_with_one_file_name_stay_two(school):
    for names in (b"Ada\nBob\nCat\n", b"Xav\nYan\n", b"Ada\nBob\nCat\n"):
        school.grade_in_app(CLASS, class_list_file=(io.BytesIO(names), "export.csv"))
    options = re.findall(r'<option value="(export[^"]*)"[^>]*>([^<]*)', school.site.get("/").text)
    assert options == [
        ("export (2).csv", "export (2).csv · 2 students · Xav, Yan…"),
        ("export.csv", "export.csv · 3 students · Ada, Bob…"),
    ]


def test_a_restart_writes_the_marks_that_the_files_lack(marked):
    marked.mark(double("cat"), score="4")
    marked.restart()
    assert marks_in(marked.out)["cat"] == "12.5"


def test_a_newer_download_meets_the_same_exercise(marked):
    marked.set(tests="triple")
    newer = zipped(CLASS | {"cat": work(RIGHT, "Three")})
    page = marked.act("/regrade", submissions=newer, scale="20", language="en")
    assert "1 student's mark moved: cat 2.5 → 12.5." in text_of(page)
