"""What goes back to Moodle and Canvas, and the gradebook's columns for teams and lateness."""

import csv
import io
import zipfile

import pytest
from outputs.classroom import HEADER, give, member, publish, pupil, save, table, why

from bareme.classwork.outputs import publisher
from bareme.classwork.results.marks import Mark, MarkEdit
from bareme.classwork.results.store import Store
from bareme.support.errors import UserError
from bareme.support.hints import without_hints

CANVAS = """Student,ID,SIS User ID,Section,{columns},Current Score
,,,,Manual Posting,,
    Points Possible,,,,10.00,{points},(read only)
"Lee, Ann",11,007,A,9.00,,90
"Ray, Bob",12,008,A,,{bob},
"Absent, Cat",13,009,B,-1.00,{cat},
"""
FROM_CANVAS = [pupil("leeann_11", 2, number="11"), pupil("raybob_12", 1, number="12")]
WORKSHEET = "Identifier,Full name,Grade,Maximum Grade,Feedback comments\n"


def rows(text):
    return list(csv.reader(io.StringIO(text)))


def to_canvas(out, columns, bob="4.00", cat="EX", points="30.00", **options):
    exported = CANVAS.format(columns=columns, bob=bob, cat=cat, points=points)
    roster = save(out.parent / "export.csv", exported)
    summary = publish(out, FROM_CANVAS, roster=roster, **options)
    filled = rows((out / "canvas-gradebook.csv").read_text(encoding="utf-8"))
    return rows(exported), filled, " ".join(summary.attention)


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        ("Quiz (1),Sums (2)", {}),
        ("Quiz (1),Homework 3: sums (2)", {}),
        ("Sums (1),Retake (2)", {"canvas_column": "retake"}),
        ("Quiz (1),Quiz (2)", {"canvas_column": "2"}),
        ("Quiz (1),Homework (2)", {"bob": "", "cat": ""}),
        ("Quiz (1),Homework (2)", {"bob": "", "cat": "EX"}),
        ("Notes,Homework (2)", {}),
        ("Quiz (1),Sums (2)", {"bob": "85%", "cat": '"1,030.50"'}),
        ("Quiz (1),Sums (2)", {"bob": "0.00"}),
    ],
)
def test_only_the_assignments_column_of_a_canvas_gradebook_changes(out, columns, options):
    expected, filled, said = to_canvas(out, columns, **options)
    expected[3][5], expected[4][5] = "20.00", "10.00"
    assert filled == expected
    assert (
        f"fills in the column “{columns.partition(',')[2]}”" in said
        and "--" not in without_hints(said)
    )


@pytest.mark.parametrize("columns", ["Quiz (1),Sums (2)", "Quiz (1),Homework (2)"])
def test_the_teacher_is_told_that_an_old_export_undoes_later_grades(out, columns):
    _exported, _filled, said = to_canvas(out, columns)
    assert "also puts back the other grades as they were exported" in said


def test_in_doubt_no_exported_grade_is_overwritten(out):
    exported, filled, said = to_canvas(out, "Quiz (1),Homework (2)")
    assert [row[:-1] for row in filled] == exported
    assert [row[-1] for row in filled] == ["Sums", "", "20", "13.33", "6.67", ""]
    assert "name the Canvas column to fill in" in said and "--" not in without_hints(said)


@pytest.mark.parametrize("options", [{}, {"canvas_column": "Sums"}])
@pytest.mark.parametrize("cell", ["EX", "ex", "Excusé", "N/A"])
def test_a_student_whom_canvas_excused_stays_so_and_is_named(out, cell, options):
    expected, filled, said = to_canvas(out, "Quiz (1),Sums (2)", bob=cell, **options)
    expected[3][5] = "20.00"
    assert filled == expected
    assert f"keeps “{cell}” instead of the mark for: Ray, Bob." in said


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"bob": "complete"}, "holds words"),
        ({"bob": "Incomplet", "cat": "30.00", "canvas_column": "Sums"}, "holds words"),
        ({"bob": "B+", "canvas_column": "2"}, "holds words"),
        ({"bob": "30.00", "cat": "0.00"}, "may be complete/incomplete"),
        ({"bob": "", "points": "0.00"}, "may be complete/incomplete"),
    ],
)
def test_no_number_goes_in_a_column_that_is_not_in_points(out, options, reason):
    exported, filled, said = to_canvas(out, "Quiz (1),Sums (2)", **options)
    assert [row[:-1] for row in filled] == exported
    # Canvas would take a column headed “Sums” for the assignment of that title.
    assert [row[-1] for row in filled] == ["Sums (Bareme)", "", "20", "13.33", "6.67", ""]
    assert "“Sums (2)”" in said and reason in said


def test_the_column_that_was_added_to_canvas_is_filled_in_the_next_time(out):
    head = "Student,ID,Section,Sums (1),Sums (Bareme) (2)\nPoints Possible,,,10,30\n"
    roster = save(out.parent / "export.csv", f"{head}Ann,11,A,10,3\nBob,12,A,0,EX\n")
    publish(out, FROM_CANVAS, roster=roster)
    filled = (out / "canvas-gradebook.csv").read_text(encoding="utf-8")
    assert filled == f"{head}Ann,11,A,10,20.00\nBob,12,A,0,EX\n"


@pytest.mark.parametrize(
    ("options", "is_unsure"),
    [({"bob": ""}, True), ({"bob": "30.00", "canvas_column": "Sums"}, True), ({}, False)],
)
def test_the_teacher_is_told_when_the_export_does_not_show_a_column_of_points(
    out, options, is_unsure
):
    _exported, filled, said = to_canvas(out, "Quiz (1),Sums (2)", **options)
    assert [row[5] for row in filled[3:]] == ["20.00", "10.00", "EX"]
    assert ("complete/incomplete" in said) == is_unsure


def test_a_canvas_column_that_is_not_there_stops_the_run(out):
    with pytest.raises(UserError, match=r"It has: Quiz \(1\), Sums \(2\)"):
        to_canvas(out, "Quiz (1),Sums (2)", canvas_column="Exam")
    with pytest.raises(UserError, match="not a gradebook exported from Canvas"):
        publish(out, FROM_CANVAS, canvas_column="Exam")
    assert not out.exists()


@pytest.mark.parametrize("comment", ["- Good start", "=SUM(A1)", "+1 for style", "@Ann"])
def test_a_comment_for_moodle_has_no_apostrophe_and_is_no_formula(out, comment):
    text = f"{WORKSHEET}Participant 1,Ann,,20,{comment}\nParticipant 2,=Bob,,20,{comment}\n"
    roster = save(out.parent / "sheet.csv", text)
    summary = publish(out, [pupil("Ann_1", name="Ann", number="1")], roster=roster)
    filled = table(out / "moodle-worksheet.csv")
    assert [row["Feedback comments"] for row in filled] == [f"<span>{comment}</span>"] * 2
    assert filled[1]["Full name"] == "'=Bob"
    assert any("tick “Allow updating records" in line for line in summary.attention)
    assert "Allow updating records" in (out / "index.html").read_text(encoding="utf-8")


def test_a_filled_worksheet_can_be_filled_again(out):
    save(out / "marks.csv", HEADER + "Ann,sums,why,,Ours\n")
    roster = save(out.parent / "sheet.csv", f"{WORKSHEET}Participant 1,Ann,,20,- Mine\n")
    for _again in range(2):
        publish(out, [pupil("Ann_1", name="Ann", number="1")], roster=roster)
        roster.write_bytes((out / "moodle-worksheet.csv").read_bytes())
        assert (
            table(roster)[0]["Feedback comments"] == "<span>- Mine</span> [Bareme] sums.why: Ours"
        )


def pages(out):
    with zipfile.ZipFile(out / "moodle-feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_each_student_gets_their_own_page_under_their_moodle_number(out):
    pupils = [pupil("a_12", name="Zoé_de/Zola", number="12"), pupil("paper", answer="By hand")]
    summary = publish(out, pupils, platform="Moodle")
    page = (out / "students" / "a_12.html").read_text(encoding="utf-8")
    assert pages(out) == {"Zoé de Zola_12_assignsubmission_file/feedback.html": page}
    assert "no Moodle number: paper" in summary.attention[0]
    store = Store(out)
    give(store, why("a_12"), Mark(1, "Told me in class"))
    publisher.publish(store)
    assert "Told me in class" in next(iter(pages(out).values()))


def test_there_is_no_feedback_zip_for_another_platform(out):
    publish(out, FROM_CANVAS, platform="Canvas")
    assert not (out / "moodle-feedback.zip").exists()


@pytest.mark.parametrize("ids", ["ab", "abc"])
def test_a_team_gets_one_page_without_what_was_said_to_one_member(out, ids):
    team = [member(id, "Red", number=str(n), answer="Ours") for n, id in enumerate(ids, 1)]
    for report, _submission in team:
        report.student.platform_group_id = "7"
    publish(out, team, platform="Moodle")
    store = Store(out)
    give(store, why("a"), Mark(1, "Well done, all"))
    store.save([MarkEdit(why("a"), Mark(0, "You were never there"))], "Roux", alone=True)
    for _again in range(2):
        publisher.publish(store)
        [(name, page)] = pages(out).items()
        assert name == "Red_7_assignsubmission_file/feedback.html"
        assert "Well done, all" in page and "Marks differ" in page and "never there" not in page


def test_the_gradebook_shows_teams_lateness_and_penalties(out):
    pupils = [member("ada", "Red"), pupil("bob"), pupil("cat")]
    pupils[1][0].student.late = pupils[2][0].student.late = True
    pupils[1][0].student.late_by = "2 days"
    save(out / "marks.csv", HEADER + "bob,,penalty,-50%,Late\nbob,,bonus,0.25,Helped\n")
    publish(out, pupils)
    columns = ("team", "late", "bonus or penalty", "total", "mark /20")
    assert [[row[name] for name in columns] for row in table(out / "grades.csv")] == [
        ["Red", "", "", "2", "13.33"],
        ["", "2 days", "-1.25", "0.75", "5"],
        ["", "yes", "", "2", "13.33"],
    ]


def test_a_bonus_stops_at_the_maximum_and_a_penalty_at_zero(out):
    save(out / "marks.csv", HEADER + "ada,,bonus,2,\nbob,malus,,3,\n")
    assert [row.mark for row in publish(out, [pupil("ada"), pupil("bob")]).students] == [20, 0]
