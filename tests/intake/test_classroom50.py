"""Classroom 50's downloads, from its command line and from its site, and its class lists."""

import pytest
from intake.intake_samples import SHAPES, codes, texts, under, write, zipped

from bareme.classwork.intake import find_submissions
from bareme.classwork.results.spreadsheets.matching import match
from bareme.classwork.results.spreadsheets.roster import read_roster

DOWNLOAD = "cs-1-tp-2_submissions_2026_10_09_T_14_30_45"
REPOSITORY = {
    "shapes.py": SHAPES,
    "README.md": "# TP 2\n",
    "result.json": "{}",
    "results.json": "[]",
    ".classroom50.yaml": "",
    ".git/HEAD": "",
}
SCORES = """username,first_name,last_name,email,section,score,max_score,submission_tag,late
Lee-A,Ann,Lee,,A,3,4,submit/2,true
Lee-A,Ann,Lee,,A,1,4,submit/1,false
a,Ann,Lee,,A,4,4,submit/1,false
cat9,,,,,4,4,submit/1,
dan,Dan,Oz,,B,,,,
"""
ROSTER = """username,first_name,last_name,email,section,github_id,role
roux,Léa,Roux,,,100,teacher
Lee-A,Ann,Lee,ann@school.example,A,101,student
a,Ann,Lee,,A,102,student
helper,Tom,Fox,,,103,ta
cat9,,,,,104,
dan,Dan,Oz,,B,105,student
"""
IDS = ["cs-1-tp-2-lee-a", "cs-1-tp-2-a", "cs-1-tp-2-cat9"]


def clones(ids=IDS, scores=SCORES):
    files = {f"{id}/{name}": text for id in ids for name, text in REPOSITORY.items()}
    return files | ({"scores.csv": scores} if scores else {})


def read(source, exercises, roster=None):
    with find_submissions(source, exercises, roster=roster) as intake:
        return {entry.student.id: entry.read() for entry in intake.entries}, intake.notes


def work_of_each_row(roster, found):
    entries, students = read_roster(roster).entries, {id: s.student for id, s in found.items()}
    matched = match(entries, list(students.values())).found
    rows = [students.get(matched.get(entry.row)) for entry in entries]
    return [student and (student.group_id or student.id) for student in rows]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        (DOWNLOAD, under(DOWNLOAD, clones())),
        ("chosen", under("chosen", clones())),
        ("work.zip", {"work.zip": zipped(under(DOWNLOAD, clones()))}),
        ("work.zip", {"work.zip": zipped(clones())}),
    ],
    ids=["folder", "folder of another name", "zip of the folder", "zip of its contents"],
)
def test_students_keep_their_folders_as_ids_and_get_their_names(tmp_path, tiny, name, files):
    found, notes = read(write(tmp_path, files) / name, tiny)
    students = [found.pop(id) for id in IDS]
    assert not found
    assert [s.student.name for s in students] == ["Ann Lee", "Ann Lee", "cat9"]
    assert [s.student.late for s in students] == [True, False, False]
    assert all(texts(s)["shapes.py"] == SHAPES for s in students)
    assert not any(codes(each, attention=True) for each in (notes, *(s.notes for s in students)))
    assert notes[0].message == "Layout: Classroom 50."


@pytest.mark.parametrize("scores", ["", '\0"', "username\nnobody\n"])
def test_a_class_of_one_is_named_by_its_login_when_the_scores_do_not_say(tmp_path, tiny, scores):
    found, _notes = read(write(tmp_path, under(DOWNLOAD, clones(IDS[:1], scores))), tiny)
    assert {id: s.student.name for id, s in found.items()} == {IDS[0]: "lee-a"}


def test_a_teachers_own_scores_do_not_make_a_download(tmp_path, tiny):
    found, notes = read(write(tmp_path, clones(["lee-a", "a", "cat9"])), tiny)
    assert [s.student.name for s in found.values()] == ["a", "cat9", "lee-a"]
    assert "Classroom 50" not in notes[0].message


@pytest.mark.parametrize("listing", [ROSTER, SCORES], ids=["roster", "scores"])
def test_its_lists_match_by_login_with_no_staff_and_nobody_twice(tmp_path, tiny, listing):
    write(tmp_path, under("chosen", clones(scores="")) | {"list.csv": listing})
    found, _notes = read(tmp_path / "chosen", tiny, tmp_path / "list.csv")
    assert work_of_each_row(tmp_path / "list.csv", found) == [*IDS, None]


def test_the_sites_zip_has_a_zip_for_each_login(tmp_path, tiny):
    logins = ["Lee-A", "a", "cat9"]
    inner = {f"{id}.zip": zipped(under(f"org-cs-1-tp-2-{id}-0a1b2c3", REPOSITORY)) for id in logins}
    write(tmp_path, {"cs-1-tp-2-submissions.zip": zipped(inner), "list.csv": ROSTER})
    found, _notes = read(tmp_path / "cs-1-tp-2-submissions.zip", tiny, tmp_path / "list.csv")
    assert work_of_each_row(tmp_path / "list.csv", found) == [*logins, None]
    assert all(texts(s)["shapes.py"] == SHAPES for s in found.values())


@pytest.mark.parametrize("column", ["group", "remark"])
def test_a_teams_repository_goes_to_its_members_or_the_teacher_is_told_how(tmp_path, tiny, column):
    one, two = teams = ["cs-1-tp-2-group-1", "cs-1-tp-2-group-2"]
    listing = f"username,github_id,{column}\nann,1,1\nbob,2,2\ncat,3,1\n"
    write(tmp_path, under("chosen", clones(teams)) | {"list.csv": listing})
    found, notes = read(tmp_path / "chosen", tiny, tmp_path / "list.csv")
    work = work_of_each_row(tmp_path / "list.csv", found)
    said = " ".join(note.message for note in notes if note.attention)
    if column == "group":
        assert (work, said) == ([one, two, one], "")
    else:
        assert work == [None] * 3 and "group-1, group-2" in said and "headed “group”" in said


@pytest.mark.parametrize("listing", ["Login\nLee-A\na\n", "Name,Login\nAnnie,Lee-A\nAnna,a\n"])
def test_a_teachers_own_list_of_logins_matches_too(tmp_path, tiny, listing):
    write(tmp_path, under("chosen", clones()) | {"list.csv": listing})
    found, _notes = read(tmp_path / "chosen", tiny, tmp_path / "list.csv")
    assert work_of_each_row(tmp_path / "list.csv", found) == IDS[:2]


def test_half_of_a_compound_name_is_no_login(tmp_path, tiny):
    write(tmp_path, {"class/jean-paul/shapes.py": SHAPES, "list.csv": "Name\nPaul\n"})
    found, _notes = read(tmp_path / "class", tiny, tmp_path / "list.csv")
    assert work_of_each_row(tmp_path / "list.csv", found) == [None]
