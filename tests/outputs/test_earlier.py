"""Nothing that is in an output folder is lost, and no mark follows the wrong work."""

import json

import pytest
from msgspec.structs import replace
from outputs.classroom import (
    HEADER,
    SUMS,
    give,
    member,
    publish,
    publishing,
    pupil,
    questions_of,
    save,
    saved,
    why,
)

from bareme.classwork.assignment.destination import check_destination, check_extra_file
from bareme.classwork.outputs import publisher
from bareme.classwork.results.marks import Mark, MarkEdit
from bareme.classwork.results.store import Store
from bareme.model.submission import Work
from bareme.support.errors import UserError

OTHER = replace(SUMS, id="other")
RETITLED = replace(SUMS, definition=replace(SUMS.definition, title="Products"))


def pupils(ids="abcd", version="", exercise="sums"):
    made = [pupil(id, answer=f"By {id}{version}", code=f"# {id}{version}") for id in ids]
    for report, submission in made:
        report.exercises[0].id = exercise
        submission.work = {"sums": Work(), exercise: submission.work["sums"]}
    return made


def grade(out, made, source="class.zip", course="course", **options):
    works = {report.student.id: submission for report, submission in made}
    origins = {"source": out.parent / source, "course": out.parent / course}
    return publish(out, made, peek=works.__getitem__, **origins, **options)


@pytest.fixture
def marked(out):
    grade(out, pupils())
    give(Store(out), why("a"), Mark(1, "First"))
    publisher.publish(Store(out))


def earlier(out):
    [folder] = (out / "earlier").iterdir()
    return folder


@pytest.mark.parametrize(
    ("made", "options"),
    [
        (pupils(exercise="other"), {"exercises": [OTHER]}),
        (pupils(exercise="other", version="2"), {"exercises": [OTHER], "left_out": [SUMS]}),
        (pupils("axyz", "2"), {}),
        (pupils("axyz"), {"source": "class B.zip"}),
        (pupils("x"), {"source": "late.zip"}),
        (pupils(version="2"), {"source": "retake.zip"}),
        (pupils(version="2"), {"exercises": [RETITLED]}),
        (pupils(version="2"), {"course": "next week"}),
    ],
    ids=["course", "exercise", "class", "namesake", "stranger", "retake", "rewritten", "same id"],
)
def test_another_assignment_sets_the_first_aside(out, marked, made, options):
    gradebook = (out / "grades.csv").read_bytes()
    summary = grade(out, made, **options)
    kept = earlier(out)
    assert f"earlier/{kept.name}" in summary.attention[0]
    assert all(row.pending for row in summary.students) and not (out / "marks.csv").exists()
    assert {path.stem for path in (out / "students").iterdir()} == {r.student.id for r, _ in made}
    assert (kept / "grades.csv").read_bytes() == gradebook
    give(Store(kept), why("b"), Mark(0))
    assert [row.pending for row in publisher.publish(Store(kept)).students] == [0, 0, 1, 1]
    assert saved(kept) == [("a", "1", "First"), ("b", "0", "")]


@pytest.mark.parametrize(
    ("made", "options"),
    [
        (pupils(version="2"), {}),
        (pupils("abcdefghij"), {"source": "class (1).zip"}),
        ([*pupils("ab", "2"), *pupils("cd")], {"source": "class (1).zip"}),
        (pupils("a"), {}),
        (pupils(), {"exercises": [RETITLED]}),
        (pupils(), {"course": "moved"}),
    ],
    ids=["all resubmit", "late work", "new download", "others left", "retitled", "moved"],
)
def test_a_regrade_keeps_its_marks(out, marked, made, options):
    grade(out, made, **options)
    assert questions_of(out, "a")["why"]["comment"] == "First"
    assert not (out / "earlier").exists()


def test_another_exercise_of_the_same_work_keeps_the_marks_and_a_copy(out, marked):
    made = pupils(exercise="other")
    for _report, submission in made:
        submission.work["sums"] = submission.work["other"]
    grade(out, made, exercises=[OTHER], left_out=[SUMS])
    assert questions_of(earlier(out), "a")["why"]["score"] == 1
    assert saved(out) == [("a", "1", "First")]


def test_a_marker_of_the_first_assignment_cannot_mark_the_second(out, marked):
    store = Store(out)
    seen = store.answer(why("b"))
    grade(out, pupils(version="2"), source="retake.zip")
    with pytest.raises(UserError, match="Another assignment"):
        store.save([MarkEdit(seen.id, Mark(1), seen.version)], "Roux")


def test_the_same_names_under_other_moodle_numbers_are_another_assignment(out):
    grade(out, [pupil("Ann_1", name="Ann", number="1", answer="One")])
    give(Store(out), why("Ann_1"), Mark(1))
    assert grade(out, [pupil("Ann_9", name="Ann", number="9", answer="Two")]).students[0].pending
    assert saved(earlier(out)) == [("Ann_1", "1", "")]


def test_what_an_interrupted_run_set_aside_is_told_by_the_next(out, marked):
    with pytest.raises(KeyboardInterrupt), publishing(out, [], [OTHER], peek=lambda _id: None):
        raise KeyboardInterrupt
    assert "another assignment" in grade(out, pupils()).attention[0]
    assert grade(out, pupils()).attention == []


def test_nothing_is_set_aside_while_excel_has_the_marks(out, marked, locked):
    locked.add("marks.csv")
    with pytest.raises(UserError, match="open in Excel"):
        grade(out, pupils("xyz"))
    assert Store(out).answer(why("a")).score == 1


def test_a_renamed_folder_keeps_its_mark_and_its_flag(out):
    grade(out, pupils(["ann"]))
    give(Store(out), why("ann"), Mark(1))
    assert "changed after" in grade(out, pupils(["Ann"], "2")).attention[0]
    assert Store(out).answer(why("Ann")).signed.by == "Roux"
    assert len(Store(out).history("Ann")) == 1


@pytest.mark.parametrize("name", ["Ada", "Red 7"])
def test_a_teams_mark_follows_its_members_once_a_class_list_names_them(out, name):
    grade(out, [pupil("Red_7", answer="Ours")])
    give(Store(out), why("Red_7"), Mark(0.5))
    summary = grade(
        out, [member("ada", "Red", name=name, answer="Ours"), member("bob", "Red", answer="Ours")]
    )
    assert ([row.score for row in summary.students], summary.attention) == ([2.5, 2.5], [])


@pytest.mark.parametrize("name", ["grades.xlsx", "index.html", "students/a.html"])
def test_the_teachers_own_file_is_kept_before_ours_takes_its_name(out, name):
    save(out / name, "mine")
    summary = grade(out, pupils())
    assert (earlier(out) / name).read_text() == "mine"
    assert f"earlier/{earlier(out).name}/{name}" in summary.attention[0]
    assert grade(out, pupils()).attention == []


def test_a_gradebook_that_the_teacher_edited_is_kept(out, marked):
    save(out / "grades.csv", "with my own column")
    publisher.publish(Store(out))
    assert (earlier(out) / "grades.csv").read_text() == "with my own column"
    assert "grades.csv was yours" in json.loads((out / "summary.json").read_bytes())["attention"][0]


def test_the_teachers_picks_and_which_files_are_ours_outlive_the_database(out, marked):
    Store(out).folder.keep_picks({"choice": 1})
    (out / ".bareme" / "store.sqlite").unlink()
    assert grade(out, pupils("abc")).attention == []
    assert Store(out).folder.picks() == {"choice": 1}
    assert not (out / "earlier").exists() and not (out / "students" / "d.html").exists()


def test_a_truncated_store_is_an_error_and_a_regrade_repairs_it(out):
    save(out / "marks.csv", HEADER + "a,sums,why,1,\n")
    grade(out, pupils())
    path = out / ".bareme" / "store.sqlite"
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(UserError, match="damaged"):
        publisher.publish(Store(out))
    assert [row.pending for row in grade(out, pupils()).students] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    "out", [".", "ann", "ann/results", "class/bob", "class/bob/results", "cat"]
)
def test_results_never_go_among_a_students_files(tmp_path, out):
    save(tmp_path / "cat" / "scan.pdf", "")
    save(tmp_path / "ann" / "sums.md", "")
    save(tmp_path / "class" / "bob" / "main.py", "")
    with pytest.raises(UserError, match="another --out"):
        check_destination(tmp_path / out, tmp_path, [SUMS])
    for fine in ("reports", "class/reports", ".."):
        check_destination(tmp_path / fine, tmp_path, [SUMS])


@pytest.mark.parametrize(
    "name", ["marks.csv", "Marks.CSV", "grades.xlsx", "students/a.json", ".bareme/x", "../list.csv"]
)
def test_junit_may_not_overwrite_results_marks_or_the_class_list(out, name):
    with pytest.raises(UserError, match="would overwrite"):
        check_extra_file(out / name, out, out.parent / "list.csv")
    check_extra_file(out / "junit.xml", out, None)


def test_one_mark_rewrites_one_students_files_and_one_volume(out):
    publish(out, pupils([f"s{number:03}" for number in range(401)]))
    files = [path for path in out.rglob("*") if path.is_file() and ".bareme" not in path.parts]
    before = {path: path.stat().st_ino for path in files}
    store = Store(out)
    give(store, why("s250"), Mark(1, "The only one"))
    (out / "students" / "s251.html").unlink()
    publisher.publish(store)
    rewritten = {p.relative_to(out).as_posix() for p in files if p.stat().st_ino != before[p]}
    assert rewritten - {"students/s251.html"} == {
        *("students/s250.json", "students/s250.html", "class/2.html"),
        *("index.html", "summary.json", "grades.csv", "grades.xlsx"),
    }
    quick = {path: path.read_bytes() for path in files}
    publish(out, pupils([f"s{number:03}" for number in range(401)]))
    assert {path: path.read_bytes() for path in files} == quick
