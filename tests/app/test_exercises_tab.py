"""The Exercises tab's routes, over a course that is also edited by hand."""

import io
import re

import pytest
from app.school import RIGHT, SQUARE, exercise, text_of, work
from courses import write

from bareme.course.history import tree_of
from bareme.course.loading import exercise_ids
from bareme.support.errors import UserError

pytestmark = pytest.mark.xdist_group("school")
TOML = "graders/sums/exercise.toml"


def form_of(school, id="sums"):
    """Opens the form, and gives what saves it."""
    school.site.post(f"/exercises/{id}/survey")
    stamp = re.search(r'name="stamp" value="(\w+)"', school.site.get(f"/exercises/{id}/").text)[1]
    return lambda fields: school.send(f"/exercises/{id}/", stamp=stamp, **fields)


def edit(school, old, new):
    path = school.folder / TOML
    path.write_text(path.read_text("utf-8").replace(old, new, 1), "utf-8")


def test_the_list_has_points_strength_and_assignments(school):
    school.grade_in_app({"ann": work(RIGHT)}, name="Monday")
    listed = text_of(school.send("/exercises/"))
    assert "Sums sums 8 points Weak checks: double" in listed
    assert "Used by: Monday" in listed
    school.restart()
    assert "data-at-once" not in school.site.get("/exercises/").text


def test_renaming_duplicating_and_removing_can_be_undone(school):
    original = tree_of(school.folder, "sums")
    school.send("/exercises/sums/copy")
    school.send("/exercises/sums-2/name", id="again", title="Again")
    assert exercise_ids(school.folder) == ["again", "sums"]
    school.grade_in_app({"ann": work(SQUARE, "")}, exercise="again")  # both have a sums.py
    assert school.marks() == {"ann": "5"}
    with pytest.raises(UserError, match="keeps its short name"):
        school.send("/exercises/again/name", id="other", title="Again")
    with pytest.raises(UserError, match="name of another exercise"):
        school.send("/exercises/sums/name", id="AGAIN", title="Sums")
    for id in ("again", "sums"):
        page = school.send(f"/exercises/{id}/remove")
    assert "Removed (2)" in text_of(page)
    assert school.marks() == {"ann": "5"}
    school.send("/exercises/sums/restore")
    assert (exercise_ids(school.folder), tree_of(school.folder, "sums")) == (["sums"], original)


def test_an_edit_made_by_hand_stays_unless_the_teacher_saves_over_it(school):
    save = form_of(school)
    edit(school, "points = 4", "points = 7  # by hand")
    save({"question/points/double": "4", "question/points/why": "2"})
    assert re.findall("points = .*", (school.folder / TOML).read_text("utf-8")) == [
        "points = 7  # by hand",
        "points = 2",
    ]
    with pytest.raises(UserError, match="is now “7”"):
        save({"question/points/double": "5"})
    page = save({"question/points/double": "5", "overwrite": ""})
    assert "points = 5  # by hand" in (school.folder / TOML).read_text("utf-8")
    school.send("/exercises/sums/restore", version=re.search(r'"version" value="(\d+)"', page)[1])
    assert "points = 7  # by hand" in (school.folder / TOML).read_text("utf-8")


def test_an_exercise_that_was_broken_by_hand_says_why_and_can_go_back(school):
    save = form_of(school)
    save({"title": "Additions"})
    edit(school, "points", "pionts")
    for path in ("", "sums/", "sums/student/", "sums/try", "sums/hand-out", "sums/versions"):
        page = school.site.get(f"/exercises/{path}")
        assert (page.status_code, "did you mean points?" in page.text) == (200, True)
    with pytest.raises(UserError, match="did you mean points"):
        save({"title": "Lost"})
    assert "<h1>Sums" in school.send("/exercises/sums/restore", version="1")


def test_what_a_colleague_or_a_student_wrote_stays_text(school):
    markup = "<img src=x onerror=alert(1)></textarea>"
    edit(school, '"Sums"', f'"{markup}\u200b"')
    edit(school, "Names addition.", markup)
    tests = f"from sums import double\ndef test_a():\n    {markup!r}\n"
    tests += f"    assert double(len({markup!r}))"
    files = {"graders/sums/statement.md": markup, "student_template/sums/sums.py": f"# {markup}"}
    write(school.folder, files | {"graders/sums/test_double.py": tests})
    before, save = tree_of(school.folder, "sums"), form_of(school)
    pages = [school.site.get(f"/exercises/{path}").text for path in ("", "sums/", "sums/student/")]
    pages.append(
        school.send("/exercises/sums/try", **{"text/sums.py": f"raise OSError({markup!r})"})
    )
    assert [("<img" in page, "&lt;img" in page) for page in pages] == [(False, True)] * 4
    shown = re.search(r'name="title" value="&lt;img.*textarea&gt;(.*?)"', pages[1])[1]
    assert "Nothing has changed." in save({"title": markup + shown})
    assert tree_of(school.folder, "sums") == before


def test_an_answer_is_tried_pasted_or_dropped_and_nothing_is_kept(school):
    pasted = school.send("/exercises/sums/try", **{"text/sums.py": SQUARE.replace("\n", "\r\n")})
    assert "Sums 2 / 8 double" in text_of(pasted)
    assert "Expected 6 Got 9" in text_of(pasted)
    dropped = (io.BytesIO(RIGHT.encode("utf-16")), "my work.py")
    assert "Sums 4 / 8" in text_of(school.send("/exercises/sums/try", answer=dropped))
    assert list(school.site.home.uploads.iterdir()) == []


def test_the_three_folders_of_a_shared_zip_are_one_exercise(school):
    files = [(io.BytesIO(text.encode()), name) for name, text in exercise("gift").items()]
    assert "gift is now the exercise gift" in school.send("/import", correction=files)
    assert exercise_ids(school.folder) == ["gift", "sums"]


def test_a_new_version_waits_for_the_teachers_choice(school):
    def drop(example):
        correction = io.BytesIO(f"{RIGHT}assert {example}\n".encode()), "twice.py"
        return school.send("/import", correction=correction)

    drop("double(2) == 4")
    first = tree_of(school.folder, "twice")
    page = drop("double(4) == 8")
    assert "Nothing has changed yet" in page
    assert tree_of(school.folder, "twice") == first
    for _twice in range(2):
        school.send(re.search(r'action="/secret(/import/0[^"]*)"', page)[1], choice="both")
    assert exercise_ids(school.folder) == ["sums", "twice", "twice-2"]
    assert tree_of(school.folder, "twice") == first
    assert list(school.site.home.uploads.iterdir()) == []


def test_what_an_import_left_out_is_shown_until_it_is_dealt_with(school):
    edit(school, "\n", '\nleft_out = ["<b>Plugins</b> are left out."]\n')
    assert "Incomplete import" in text_of(school.site.get("/exercises/").text)
    save = form_of(school)
    assert "&lt;b&gt;Plugins" in school.site.get("/exercises/sums/").text
    save({"title": "Other", "complete": ""})
    assert "left_out" in (school.folder / TOML).read_text("utf-8")
    form_of(school)({"complete": "on"})
    assert "left_out" not in (school.folder / TOML).read_text("utf-8")


def test_a_handout_that_stops_for_a_leak_can_be_allowed(school):
    solution = "def double(n):\n    return sum(n for _ in range(2))\n"
    reference = school.folder / "reference/sums/sums.py"
    write(school.folder, {"graders/sums/statement.md": f"```\n{solution}```"})
    reference.write_text(reference.read_text("utf-8") + "\n" + solution, "utf-8")
    page = school.send("/exercises/sums/hand-out/statement")
    assert "would give away" in text_of(page)
    assert "is in your downloads" not in text_of(page)
    school.send("/exercises/sums/may-show", secret=re.findall(r'"secret" value="(.*?)"', page))
    assert "is in your downloads" in text_of(school.send("/exercises/sums/hand-out/statement"))
