"""marks.csv as teachers type it, and as spreadsheets save it."""

from fractions import Fraction

import pytest
from msgspec.structs import replace
from outputs.classroom import HEADER, SUMS, publish, pupil, question, questions_of, save

from bareme.classwork.results.marks import AnswerId, Mark, given_points
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.model.definition import QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.report import Student
from bareme.model.submission import SourceFile
from bareme.support.errors import UserError

STUDENTS = [
    Student("zoé", "Zoé Un"),
    Student("007", "007"),
    Student("=1+1", "=1+1"),
    Student("twin", "Sam Twin"),
    Student("twin (1)", "Sam Twin"),
]
WHY = AnswerId("zoé", "sums", "why")
PLAIN = HEADER + "zoé,sums,why,0.5,Très bien\n"
SEMICOLONS = "student;exercise;question;score;comment\r\nzoé;sums;why;0,5;Très bien\r\n"


def marks_file(tmp_path, text, encoding="utf-8"):
    return MarksFile(save(tmp_path / "marks.csv", text, encoding), [SUMS], STUDENTS)


def entries(file):
    return {id: (mark.score, mark.comment) for id, mark in file.read().items()}


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (PLAIN, "utf-8"),
        (SEMICOLONS, "utf-8-sig"),
        (SEMICOLONS, "cp1252"),
        (SEMICOLONS.replace(";", "\t"), "utf-16"),
        (SEMICOLONS.replace(";", "\t"), "utf-16-le"),
        (SEMICOLONS.replace(";", " | "), "utf-8"),
        ("sep=;\r\n" + SEMICOLONS, "utf-8"),
        (PLAIN.replace("\n", "\r"), "utf-8"),
        (PLAIN.replace("0.5", '"0,5"'), "utf-8"),
        ("Marks, term 1;;;;\n;;;;\n" + SEMICOLONS + "\n;;;;\n", "utf-8"),
        (PLAIN + HEADER, "utf-8"),
        (PLAIN + "Total,,,0.5,\n", "utf-8"),
        (PLAIN.removeprefix(HEADER), "utf-8"),
        (HEADER.upper() + " ZOE , Sums ,WHY, .50 , Très bien\n", "utf-8"),
        (HEADER + "zoe\u0301,sums,why,0.5,Très bien\n", "utf-8"),
        (HEADER + "Zoé Un,sums,why,0.5,Très bien\n", "utf-8"),
        ("Note;Élève;Exercice;Question;Vu;Commentaire\n0,5;zoé;sums;why;oui;Très bien", "utf-8"),
        (PLAIN + "007,sums,why,,\n", "utf-8"),
    ],
)
def test_every_dialect_gives_the_same_mark(tmp_path, text, encoding):
    assert entries(marks_file(tmp_path, text, encoding)) == {WHY: (0.5, "Très bien")}


def test_an_id_is_found_after_a_spreadsheet_dropped_its_zeros(tmp_path):
    assert list(marks_file(tmp_path, HEADER + "7,sums,why,1,").read()) == [("007", "sums", "why")]


def test_an_unquoted_comment_keeps_its_commas(tmp_path):
    file = marks_file(tmp_path, HEADER + "zoé,sums,why,1,Good, but long\n")
    assert entries(file) == {WHY: (1, "Good, but long")}


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("zoey,sums,why,1,", "unknown student “zoey”. Did you mean: zoé"),
        (",sums,why,1,", "unknown student"),
        ("Sam Twin,sums,why,1,", "twin, twin (1)"),
        ("007,sum,why,1,", "unknown exercise"),
        ("007,sums,how,1,", "unknown question"),
        ("007,sums,why,-1,", "below zero"),
        ("007,sums,why,nan,", "not a score"),
        ("007,sums,why,1/2,", "not a score"),
        ("007,sums,why,0,5", "Write 0.5"),
        ("007,sums,why,0,5,Good", "Write 0.5"),
        ("zoé,sums,why,1,", "row 2 already marks why"),
        ('007,sums,why,1,"Good\ntwin,sums,why,1,', "not closed"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    with pytest.raises(UserError, match=r"marks\.csv, row 4: ") as raised:
        marks_file(tmp_path, f"{PLAIN}\n{row}\n").read()
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("student,exercise,question\n", "“score” is missing"),
        ("student,exercise,question,score,Score\n", "several columns"),
        ("zoé,1\n", "needs a header row"),
        ("PK\x03\x04", "not a CSV file"),
    ],
)
def test_an_unusable_file_says_why(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        marks_file(tmp_path, text).read()


def test_the_maximum_as_shown_is_full_marks():
    assert given_points(Mark(0.67), {}, None, Fraction(2, 3)) == Fraction(2, 3)


def test_a_maximum_that_only_the_report_knows_is_enforced(out):
    questions = SUMS.questions | {"double": QuestionSpec()}
    exercise = Exercise("sums", replace(SUMS.definition, questions=questions), {}, {}, {})
    save(out / "marks.csv", HEADER + "ada,sums,double,3,\n")
    with pytest.raises(UserError, match="row 2: the score 3 is above"):
        publish(out, [pupil("ada")], [exercise])


def test_a_mark_waits_while_a_broken_grader_hides_the_maximum(out):
    questions = SUMS.questions | {"double": QuestionSpec()}
    exercise = Exercise("sums", replace(SUMS.definition, questions=questions), {}, {}, {})
    report, submission = pupil("ada", None)
    report.exercises[0].questions[0] = question("double", None, 0, "ungraded")
    save(out / "marks.csv", HEADER + "ada,sums,double,3,\n")
    assert publish(out, [(report, submission)], [exercise]).students[0].ungraded == 1


def test_a_change_in_the_students_own_module_is_noticed(out):
    save(out / "marks.csv", HEADER + "ada,sums,double,1,\n")
    report, submission = pupil("ada")
    for text, expected in (("x = 1", []), ("x = 2", ["ada"])):
        submission.work["sums"].files["mine.py"] = SourceFile(text, "mine.py")
        assert changed(publish(out, [(report, submission)])) == expected


def test_saving_keeps_the_teachers_dialect_and_columns(tmp_path):
    before = "Titre\r\nScore;Student;Exercise;Question;Vu;Comment\r\n0,5;zoé;sums;why;oui;\r\n"
    file = marks_file(tmp_path, before, "cp1252")
    file.write({AnswerId("007", "sums", "why"): Mark(0.25, "Été")})
    file.write({WHY: Mark(1)})
    after = before.replace("0,5", "1") + "0,25;007;sums;why;;Été\r\n"
    assert file.path.read_bytes() == after.encode("cp1252")


@pytest.mark.parametrize("comment", ["=A1", "- short", "'=A1", "5", 'a, "b"; c', "→ 漢", "a\nb"])
@pytest.mark.parametrize("text", [PLAIN, SEMICOLONS, "", "student,exercise,question,score\n"])
def test_any_comment_comes_back_and_is_never_a_formula(tmp_path, text, comment):
    file, id = marks_file(tmp_path, text, "cp1252"), AnswerId("=1+1", "sums", "why")
    file.write({id: Mark(1, comment)})
    assert entries(MarksFile(file.path, [SUMS], STUDENTS))[id] == (1, comment)
    assert file.path.read_bytes().count(b"=") == file.path.read_bytes().count(b"'=")


def test_a_mark_overrides_and_a_comment_alone_does_not(out):
    text = HEADER + "ada,sums,double,1.5,Nearly\nbob,sums,double,,See me\nbob,sums,why,1,\n"
    save(out / "marks.csv", text)
    summary = publish(out, [pupil("ada", 0), pupil("bob", 1, answer="Because")])
    assert [(row.score, row.complete) for row in summary.students] == [(1.5, True), (2, True)]
    ada, bob = questions_of(out, "ada")["double"], questions_of(out, "bob")["double"]
    assert (ada["status"], ada["marked_by_teacher"], ada["comment"]) == ("partial", True, "Nearly")
    assert (bob["score"], bob["marked_by_teacher"], bob["comment"]) == (1, False, "See me")
    assert (out / "marks.csv").read_bytes() == text.encode()


def test_marks_for_what_was_not_selected_are_no_error(out):
    other = Exercise("other", SUMS.definition, {}, {}, {})
    save(out / "marks.csv", HEADER + "ada,other,why,1,\nbob,sums,why,1,\n")
    summary = publish(out, [pupil("ada")], left_out=[other], other_students=[Student("bob", "bob")])
    assert [row.score for row in summary.students] == [2]


def changed(summary):
    return [line.partition(",")[0] for line in summary.attention if "changed after" in line]


def test_the_teacher_is_told_of_a_change_until_the_row_is_edited(out):
    publish(out, [pupil("ada", answer="First"), pupil("bob", answer="First")])
    save(out / "marks.csv", HEADER + "ada,sums,why,1,\nbob,sums,why,1,\n")
    later = [pupil("ada", answer="Second"), pupil("bob", answer="First", code="# tidied")]
    assert changed(publish(out, later)) == ["ada"]
    assert changed(publish(out, later)) == ["ada"]
    assert questions_of(out, "ada")["why"]["score"] == 1
    save(out / "marks.csv", HEADER + "ada,sums,why,1,Seen again\nbob,sums,why,1,\n")
    assert changed(publish(out, later)) == []


def test_a_change_of_code_is_noticed_across_a_partial_run(out):
    publish(out, [pupil("ada", 0), pupil("bob")])
    publish(out, [pupil("bob")], other_students=[Student("ada", "ada")])
    save(out / "marks.csv", HEADER + "ada,sums,double,1,\n")
    assert changed(publish(out, [pupil("ada", code="# new"), pupil("bob")])) == ["ada"]


def test_damaged_state_loses_no_mark(out):
    save(out / "marks.csv", HEADER + "ada,sums,why,1,\n")
    first = publish(out, [pupil("ada", answer="First")])
    for path in (out / ".bareme").iterdir():
        path.write_bytes(b"\xc1damaged")
    again = publish(out, [pupil("ada", answer="First")])
    assert again.students == first.students
    assert "was damaged" in again.attention[0]
