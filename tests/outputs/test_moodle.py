"""From a Moodle download and late work to what Moodle takes back, without grading anything."""

import zipfile

import pytest
from outputs.classroom import CODE, SUMS, publish, pupil, save, table

from bareme.classwork.intake import find_submissions

HEADER = "Identifier,Full name,{group},Grade,Maximum Grade\n"
ROWS = """Participant 1,Ann Lee,Reds,,20.00
Participant 2,Bob Ray,Reds,,20.00
Participant 7,Cat Wu,Greens,,20.00
Participant 8,Dan Oz,Greens,,20.00
"""
ALONE, IN_TEAMS = (HEADER.format(group=group) + ROWS for group in ("Remark", "Group"))


class HandedBack:
    """`pages` gives the student whose page is in each folder of the zip, or None for a team's."""

    def __init__(self, out, folders, worksheet, late=()):
        source, work = out.parent / "download", save(out.parent / "late" / "sums.py", CODE).parent
        for folder in folders:
            save(source / f"{folder}_assignsubmission_file" / "sums.py", CODE)
        roster = worksheet and save(out.parent / "sheet.csv", worksheet)
        with find_submissions(source, [SUMS], (), roster, dict.fromkeys(late, work)) as intake:
            pupils = [pupil(entry.student.id) for entry in intake.entries]
            for (report, submission), entry in zip(pupils, intake.entries, strict=True):
                report.student = submission.student = entry.student
            options = {"roster": roster, "platform": intake.platform, "notes": intake.notes}
            self.said = " ".join(publish(out, pupils, **options).attention)
        own = {page.read_bytes(): page.stem for page in (out / "students").glob("*.html")}
        with zipfile.ZipFile(out / "moodle-feedback.zip") as archive:
            self.pages = {
                name.removesuffix("_assignsubmission_file/feedback.html"): own.get(
                    archive.read(name)
                )
                for name in archive.namelist()
            }


@pytest.mark.parametrize(
    ("folder", "worksheet"),
    [("Ann Lee_1", ALONE), ("Reds-Ann Lee_1", IN_TEAMS)],
    ids=["alone", "teams before Moodle 4.1"],
)
def test_a_late_student_gets_their_page_and_keeps_their_id(out, folder, worksheet):
    back = HandedBack(out, [folder], worksheet, late=["wu cat"])
    assert back.pages == {"Ann Lee_1": folder, "Cat Wu_7": "wu cat"}
    assert "no page" not in back.said and "4.1" not in back.said


@pytest.mark.parametrize("worksheet", [None, ALONE])
def test_a_late_student_with_no_known_number_is_named(out, worksheet):
    back = HandedBack(out, ["Ann Lee_1"], worksheet, late=["Eve Fox"])
    assert back.pages == {"Ann Lee_1": "Ann Lee_1"}
    assert "no Moodle number: Eve Fox. Give the assignment's grading worksheet" in back.said


@pytest.mark.parametrize(
    ("late", "worksheet", "names"),
    [
        ("Greens", IN_TEAMS, "Cat Wu, Dan Oz"),
        ("Cat Wu", IN_TEAMS, "Cat Wu"),
        ("Cat Wu", ALONE, "Cat Wu"),
    ],
    ids=["as a team", "as a member", "groups not understood"],
)
def test_a_late_teams_page_never_goes_to_the_team_with_a_members_number(
    out, late, worksheet, names
):
    back = HandedBack(out, ["Reds_7"], worksheet, late=[late])
    assert list(back.pages) == ["Reds_7"]
    assert f"has no page for: {names}. " in back.said


def test_teammates_left_out_of_late_work_are_named(out):
    back = HandedBack(out, ["Reds_7"], IN_TEAMS, late=["Cat Wu"])
    assert "counts for Cat Wu alone, not for Dan Oz" in back.said and "“Greens”" in back.said


def test_those_whose_page_an_early_moodle_4_1_skips_are_named(out):
    back = HandedBack(out, ["Reds_7", "Greens_9"], IN_TEAMS)
    assert back.pages == {"Reds_7": None, "Greens_9": None}
    assert "Moodle 4.1" in back.said
    assert "Reds (Ann Lee, Bob Ray); Greens (Cat Wu, Dan Oz)." in back.said


@pytest.mark.parametrize("separator", ".,")
def test_those_whose_zero_moodle_5_2_skips_are_named(out, separator):
    roster = save(out.parent / "sheet.csv", ALONE.replace("20.00", f'"20{separator}00"'))
    pupils = [pupil("Ann Lee", 0), pupil("Bob Ray", 1), pupil("Cat Wu", None)]
    said = " ".join(publish(out, pupils, roster=roster).attention)
    grades = [row["Grade"] for row in table(out / "moodle-worksheet.csv")]
    assert grades == [f"0{separator}00", f"6{separator}67", "", ""]
    assert "Moodle 5.2" in said and "if not: Ann Lee." in said
    assert table(out / "grades.csv")[0]["mark /20"] == "0"
    assert "Moodle 5.2" not in " ".join(publish(out, pupils[1:], roster=roster).attention)
