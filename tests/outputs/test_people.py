"""007 and 7 may be one student, after a spreadsheet, or two. Neither gets the other's mark."""

import pytest
from intake.intake_samples import COURSE, SHAPES, write
from outputs.classroom import HEADER, give, publish, pupil, save, table, why

from bareme.classwork.intake import find_submissions
from bareme.classwork.results.marks import BadEntry, Mark
from bareme.classwork.results.names import ClassNames, successors
from bareme.classwork.results.store import Store
from bareme.course.loading import load_exercises
from bareme.model.report import Student
from bareme.support.errors import UserError


def students(*ids):
    return [Student(id, id) for id in ids]


def grade(out, *ids, **options):
    return publish(out, [pupil(id, answer=f"By {id}") for id in ids], **options)


def scores(out, *ids):
    return [Store(out).answer(why(id)).score for id in ids]


def through_a_spreadsheet(path):
    save(path, path.read_text().replace("\n007,", "\n7,"))


@pytest.mark.parametrize(
    ("ids", "name", "found"),
    [
        (["007"], "7", "007"),
        (["7"], "007", "7"),
        (["007", "7"], "7", "7"),
        (["007", "7"], "007", "007"),
        (["007", "7"], "'007", "007"),
        (["007", "7"], "07", None),
        (["1042"], "1 042", "1042"),
        (["11-2"], "1-12", None),
    ],
)
def test_a_name_that_the_teacher_types(ids, name, found):
    names = ClassNames(students(*ids))
    if found:
        assert names.find(name) == [found]
    else:
        with pytest.raises(BadEntry, match="unknown student"):
            names.find(name)


def test_a_mark_that_bareme_writes_survives_a_spreadsheet(out):
    grade(out, "007", "7")
    give(Store(out), why("007"), Mark(1))
    through_a_spreadsheet(out / "marks.csv")
    assert scores(out, "007", "7") == [1, None]


@pytest.mark.parametrize(("also", "kept"), [("", None), ("7,sums,why,1,\n", 1)])
def test_a_typed_row_that_lost_its_zeros_is_refused(out, also, kept):
    save(out / "marks.csv", HEADER + "007,sums,why,1,\n" + also)
    grade(out, "007", "7")
    through_a_spreadsheet(out / "marks.csv")
    with pytest.raises(UserError, match="row 2: this row may be that of 007"):
        grade(out, "007", "7")
    assert scores(out, "007", "7") == [1, kept]
    save(out / "marks.csv", HEADER + "'7,sums,why,1,\n")
    assert scores(out, "007", "7") == [None, 1]


@pytest.mark.parametrize(
    ("before", "row", "after"),
    [
        (["007", "7"], "007", ["7"]),
        (["007", "7"], "7", ["007"]),
        (["007"], "007", ["7"]),
        (["007"], "7", ["007", "7"]),
        (["Léa", "Lea"], "Léa", ["Lea"]),
    ],
)
def test_a_row_does_not_pass_to_a_lookalike_when_the_class_changes(out, before, row, after):
    save(out / "marks.csv", HEADER + f"{row},sums,why,1,\n")
    grade(out, "ada", *before)
    with pytest.raises(UserError, match="row 2"):
        grade(out, "ada", *after)


def test_a_folder_with_other_digits_is_another_student():
    assert successors(students("007", "1-12", "ann"), students("7", "11-2", "Ann")) == {
        "ann": ["Ann"]
    }


@pytest.fixture
def names_in_intake(tmp_path):
    course = load_exercises(write(tmp_path / "course", COURSE))

    def names(ids, **options):
        source = write(tmp_path / "class", {f"{id}/shapes.py": SHAPES for id in ids})
        with find_submissions(source, course, **options) as intake:
            return {entry.student.id: entry.student.name for entry in intake.entries}

    return names


@pytest.mark.parametrize(
    ("text", "ids", "named"),
    [
        ("ID,Name\n7,Ann", ["007"], {"007": "Ann"}),
        ("ID,Name\n007,Ann\n7,Bob", ["007", "7"], {"007": "Ann", "7": "Bob"}),
        ("ID,Name\n007,Ann\n7,Bob", ["7"], {"7": "Bob"}),
        ("ID,Name\n007,Ann\n7,Bob", ["007"], {"007": "Ann"}),
        ("ID,Name\n7,Ann\n7,Bob", ["007", "7"], {}),
        ("ID,Name\n7,Ann", ["007", "7"], {}),
        ("Folder,Name\n7,Ann", ["007", "7"], {"7": "Ann"}),
        ("Folder,Name\n7,Ann\n7,Bob", ["007", "7"], {}),
        ("ID,Name,Folder\n007,Ann,\n7,Bob,bob", ["7", "bob"], {"bob": "Bob"}),
    ],
)
def test_the_class_list_in_intake_and_in_the_gradebook(out, names_in_intake, text, ids, named):
    roster = save(out.parent / "class.csv", text)
    assert names_in_intake(ids, roster=roster) == {id: named.get(id, id) for id in ids}
    summary = grade(out, *ids, roster=roster)
    rows = {row["student"]: row["name"] for row in table(out / "grades.csv") if row["student"]}
    assert rows == {id: named.get(id, id) for id in ids}
    assert summary.unmatched == [id for id in ids if id not in named]


def test_late_work_replaces_only_its_own_students(tmp_path, names_in_intake):
    late = dict.fromkeys(["7", "12-1", "lee ann"], write(tmp_path / "late", {"shapes.py": SHAPES}))
    found = names_in_intake(["007", "1-12", "Ann Lee"], late=late)
    assert list(found) == ["007", "1-12", "12-1", "7", "Ann Lee"]
