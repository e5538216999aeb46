"""The right mark for the right student: teams, platforms' lists, names and lateness."""

import csv
import random

import pytest
from courses import bareme
from intake.intake_samples import SHAPES, SHAPES_WRONG, STACK, codes, ods, write, xlsx, zipped

from bareme.classwork.intake import find_submissions
from bareme.classwork.results.spreadsheets.matching import match
from bareme.classwork.results.spreadsheets.roster import read_roster
from bareme.support.errors import UserError


class Class:
    """What intake makes of some folders and a list, and how the gradebook then pairs them."""

    def __init__(self, source, exercises, listing):
        with find_submissions(source, exercises, roster=listing) as intake:
            self.students = {entry.student.id: entry.student for entry in intake.entries}
            self.warnings = " ".join(note.message for note in intake.notes if note.attention)
        self.entries = read_roster(listing).entries if listing else []
        found = match(self.entries, list(self.students.values())).found
        self.rows = [self.students.get(found.get(entry.row)) for entry in self.entries]
        self.work = [student and (student.group_id or student.id) for student in self.rows]


@pytest.fixture
def enrol(tmp_path, tiny):
    def enrol(names, listing, folder="class"):
        paths = [name if name.endswith(".py") else f"{name}/shapes.py" for name in names]
        source = write(tmp_path / folder, dict.fromkeys(paths, SHAPES))
        roster = listing and write(tmp_path, {"list.csv": listing}) / "list.csv"
        return Class(source, tiny, roster)

    return enrol


def moodle(*names):
    return [f"{name}_assignsubmission_file" for name in names]


TEAM_WORKSHEET = """Identifier,Full name,Status,Group,Grade,Maximum Grade,Feedback comments
Participant 1,Ann Lee,Submitted for grading - 2 days 3 hours late -  - ,Reds,,20.00,
Participant 2,Bob Ray,Submitted for grading,Blues,,20.00,
Participant 3,Cat Wu,Submitted for grading - 2 days 3 hours late -  - ,Reds,,20.00,
Participant 4,Dan Oz,No submission - Assignment is overdue by: 3 days,Greens,,20.00,
"""


def test_every_member_of_a_moodle_team_gets_its_mark_and_no_other(tmp_path, tiny_course):
    reds, blues = moodle("Reds_2", "Blues_1")
    files = {f"{reds}/dm.py": SHAPES + STACK, f"{blues}/dm.py": SHAPES_WRONG}
    write(tmp_path, {"class.zip": zipped(files), "list.csv": TEAM_WORKSHEET})
    command = ["grade", "class.zip", "--course", tiny_course, "--roster", "list.csv"]
    assert bareme(*command, cwd=tmp_path).returncode == 0
    with (tmp_path / "reports/moodle-worksheet.csv").open(encoding="utf-8-sig") as file:
        assert [row["Grade"] for row in csv.DictReader(file)] == ["16.00", "4.00", "16.00", ""]


def test_a_member_keeps_their_own_number_and_the_teams(enrol):
    ann, bob, *_ = enrol(moodle("Reds_2", "Blues_1"), TEAM_WORKSHEET).rows
    assert (ann.id, ann.name, ann.platform_id) == ("Ann Lee_1", "Ann Lee", "1")
    assert (ann.group, ann.group_id, ann.platform_group_id) == ("Reds", "Reds_2", "2")
    assert (ann.late, ann.late_by, bob.late) == (True, "2 days 3 hours", False)


@pytest.mark.parametrize("header", ["Group", "Remark"])
def test_a_groups_number_is_never_a_participants(enrol, header):
    found = enrol(moodle("Renamed_4", "Ann and Zoe_1"), TEAM_WORKSHEET.replace("Group", header))
    assert found.work == [None] * 4
    assert set(found.students) == {"Renamed_4", "Ann and Zoe_1"}


def test_without_a_list_a_team_stays_one_entry(enrol):
    found = enrol(moodle("Équipe 2_7", "Teamo Ray_8"), None).students
    team, person = found["Équipe 2_7"], found["Teamo Ray_8"]
    assert (team.platform_id, team.platform_group_id, team.group_id) == (None, "7", team.id)
    assert (person.platform_id, person.group_id) == ("8", None)


def test_older_moodles_give_each_member_a_folder(enrol):
    found = enrol(moodle("Reds-Ann Lee_1", "Group 2-Bob Ray_2"), TEAM_WORKSHEET)
    assert found.work == ["Reds-Ann Lee_1", "Group 2-Bob Ray_2", None, None]


def test_two_groups_of_one_name_are_not_guessed(enrol):
    assert enrol(moodle("Reds_2", "Reds_5"), TEAM_WORKSHEET).work == [None] * 4


PEOPLE = ["Ann Lee", "Bob Ray", "Cat Wu", "Dan Oz"]


def listing(heading, *cells):
    return "\n".join([f"Name;{heading}", *map(";".join, zip(PEOPLE, cells, strict=True))])


@pytest.mark.parametrize(
    ("text", "folders", "work", "warned"),
    [
        (listing("Groupe", "A", "A", "B", "B"), ["A", "B"], "A A B B", False),
        (listing("Group", "1", "1", "2", ""), ["grp01", "dan oz"], "grp01 grp01 - dan_oz", False),
        (listing("Binôme", "x", "x", "y", "y"), ["Bob Ray"], "Bob_Ray Bob_Ray - -", False),
        (listing("Group", "x", "x", "y", "y"), ["Bob Ray"], "Bob_Ray Bob_Ray - -", True),
        (listing("Folder", "p1", "p2", "p1.zip", "p1"), ["p2", "p1"], "p1 p2 p1 p1", False),
        (listing("Team", "x", "x", "x", "y"), ["x", "Bob Ray"], "x Bob_Ray x -", True),
        (listing("Team", "x", "x", "x", "y"), PEOPLE[:2], "Ann_Lee Bob_Ray - -", True),
        (listing("Folder", "", "Ann Lee", "", ""), PEOPLE[:2], "Ann_Lee Ann_Lee - -", True),
        # Work that each did alone, and Dan did not hand in.
        (listing("Team", "x", "x", "y", "y"), PEOPLE[:3], "Ann_Lee Bob_Ray Cat_Wu -", True),
        (listing("Groupe", "G1", "G1", "G2", "G2"), PEOPLE[:3], "Ann_Lee Bob_Ray Cat_Wu -", True),
        (listing("Team", "-", "-", "N/A", "N/A"), PEOPLE[::2], "Ann_Lee - Cat_Wu -", False),
    ],
)  # fmt: skip
def test_teams_in_any_list(enrol, text, folders, work, warned):
    found = enrol(folders, text)
    assert [(id or "-").replace(" ", "_") for id in found.work] == work.split()
    assert bool(found.warnings) == warned
    assert all(s.id != s.group_id for s in found.students.values())


def test_half_a_class_is_not_a_team(enrol):
    text = "Nom;Groupe\n" + "".join(f"{name} Lee;G1\n" for name in "ABCDEFGH")
    assert enrol(["A Lee"], text).work == ["A Lee"] + [None] * 7


def test_members_ids_do_not_depend_on_the_order_of_the_list(enrol):
    rows = ["Sam Twin;a", "Ann Lee;a", "Sam Twin;b", "Bob Ray;b", "b;b"]
    outcomes = set()
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        found = enrol(["a", "b"], "\n".join(["Name;Team", *rows]))
        assert found.work == [row[-1] for row in rows]
        outcomes.add(frozenset((s.id, s.group_id) for s in found.students.values()))
    assert len(outcomes) == 1


CANVAS = ["reds_LATE_12_900_shapes.py", "wucat_13_901_shapes.py"]


def test_a_canvas_group(enrol):
    text = """name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"Lee, Ann",11,,ann,CS,Reds,5,\n"Ray, Bob",12,,bob,CS,Reds,5,\n"Wu, Cat",13,,cat,CS,,,"""
    found = enrol(CANVAS, text)
    assert found.work == ["reds_12", "reds_12", "wucat_13"]
    seen = [(s.platform_id, s.late, s.platform_group_id) for s in found.rows]
    assert seen == [("11", True, None), ("12", True, None), ("13", False, None)]


def test_a_canvas_gradebook_has_no_groups_and_says_so(enrol):
    text = """Student,ID,Section,HW (5)\n    Points Possible,,,20
"Lee, Ann",11,CS,\n"Ray, Bob",12,CS,\n"Wu, Cat",13,CS,"""
    found = enrol(CANVAS, text)
    assert found.work == [None, "reds_12", "wucat_13"]
    assert "reds_12 has the number of Ray, Bob" in found.warnings
    assert "wucat" not in found.warnings


GITHUB = '''"identifier","github_username","github_id","name"
"Ann Lee","ann","1","annie"\n"b@example.org","Mary-Ann","2","Mary Ray"\n"Cat Wu","","",""'''


@pytest.mark.parametrize("folder", ["tp-1-submissions", "renamed"])
def test_github_classroom(enrol, folder):
    found = enrol(["tp-1-ann", "tp-1-Mary-Ann", "tp-1-zed"], GITHUB, folder)
    assert found.work == ["tp-1-ann", "tp-1-Mary-Ann", None]
    assert [student.name for student in found.rows[:2]] == ["Ann Lee", "Mary Ray"]


def test_a_login_that_ends_another_is_not_confused_with_it(enrol):
    found = enrol(["tp-Mary-Ann", "tp-zed"], GITHUB, "tp-submissions")
    assert found.work == [None, "tp-Mary-Ann", None]
    assert found.students["tp-zed"].name == "zed"


def test_github_classroom_teams(enrol):
    text = "identifier,github_username,group_name\nAnn Lee,ann,Team 1\nBob Ray,bob,Team 1\nC W,c,B"
    assert enrol(["tp-team-1", "tp-b"], text).work == ["tp-team-1", "tp-team-1", "tp-b"]


def test_google_classrooms_names_keep_their_ids(enrol):
    found = enrol(["shapes - Ann Lee.py", "Homework 3 - Bob Ray.py"], "LEE Ann\nRAY Bob\n")
    assert [(s.id, s.name) for s in found.rows] == [
        ("shapes - Ann Lee", "LEE Ann"),
        ("Homework 3 - Bob Ray", "RAY Bob"),
    ]


def test_lateness_in_a_column_of_the_list(enrol):
    found = enrol(PEOPLE, listing("Retard", "oui", "2 jours", "non", "00:00:00"))
    expected = [(True, ""), (True, "2 jours"), (False, ""), (False, "")]
    assert [(student.late, student.late_by) for student in found.rows] == expected


def test_lateness_in_french_is_not_work_that_is_overdue(enrol):
    text = """Identifiant,Nom complet,Statut,Note,Note maximale
Participant1,Ann Lee,Remis pour évaluation - En retard de 3 heures - Noté,,"20,00"
Participant2,Bob Ray,Brouillon (non remis) - Le devoir est en retard de 2 jours,,"20,00"
Participant3,Cy Roy,Remis pour évaluation - 2 min en retard,,"20,00"
"""
    found = enrol(moodle("Ann Lee_1", "Bob Ray_2", "Cy Roy_3"), text)
    assert [student.late_by for student in found.rows] == ["3 heures", "", "2 min"]


GERMAN = """ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,\
Bewertung kann geändert werden,Zuletzt geändert (Abgabe),Zuletzt geändert (Bewertung),Kommentar
Teilnehmer/in7,Sam Twin,a@example.org,Abgegeben - 1 Tag später,,"100,00",Ja,"2. Mai, 10:15",-,
Teilnehmer/in8,Sam Twin,b@example.org,Abgegeben,"50,00","100,00",Ja,-,"3. Mai, 09:00",Gut
Teilnehmer/in9,Cat Wu,c@example.org,Keine Abgabe,,"100,00",Ja,-,-,
"""


def test_a_worksheet_in_another_language_is_known_by_its_columns(enrol, tmp_path):
    found = enrol(moodle("Sam Twin_8", "Sam Twin_7"), GERMAN)
    assert found.work == ["Sam Twin_7", "Sam Twin_8", None]
    assert found.rows[0].late_by == "1 Tag"
    assert "“Bewertung” is the grade, and “Bestwertung”" in found.warnings
    roster = read_roster(tmp_path / "list.csv")
    assert roster.is_worksheet and roster.sheet.columns["feedback"] == 9
    assert [entry.name for entry in roster.entries] == ["Sam Twin", "Sam Twin", "Cat Wu"]


def test_a_worksheet_in_another_language_with_its_columns_moved_says_so(enrol):
    rows = [";".join(reversed(row)) for row in csv.reader(GERMAN.splitlines())]
    assert "cannot be filled in" in enrol(moodle("Cat Wu_9"), "\n".join(rows)).warnings


def test_a_worksheet_in_another_language_that_cannot_be_filled_says_so(enrol):
    found = enrol(moodle("Cat Wu_9"), GERMAN.replace('"100,00"', "Skala"))
    assert found.work == [None, None, "Cat Wu_9"]
    assert "cannot be filled in" in found.warnings


@pytest.mark.parametrize("workbook", [xlsx, ods])
def test_a_list_in_a_workbook(enrol, workbook):
    found = enrol(["42", "zoe ray"], workbook())
    assert [(s.id, s.name) for s in found.rows] == [("42", "LEE Ann"), ("zoe ray", "RAY Zoé")]
    assert ("only “TG3” was read" in found.warnings) == (workbook is xlsx)


@pytest.mark.parametrize("number", ["1042.0", "1 042", "1.042", "1,042.00"])
def test_a_number_is_read_without_its_format(enrol, number):
    assert enrol(["1042", "10420"], f"ID;Name\n{number};Ann Lee").work == ["1042"]


def test_a_damaged_workbook_is_refused(enrol):
    with pytest.raises(UserError, match="not a workbook that can be read"):
        enrol(["ann"], xlsx()[:-50])


def test_the_untouched_template_is_flagged(read, tiny):
    template = tiny[0].template["shapes.py"]
    for name in ("shapes.py", "dm.py"):
        assert codes(read({name: template}).notes, attention=True) == {"untouched"}
    assert "untouched" not in codes(read({"dm.py": template, "other.py": "x = 1"}).notes)
    assert not codes(read({"shapes.py": template, "stack.py": STACK}).notes, attention=True)
