"""What each change on the marking page does to the store, and to marks.csv."""

import io
import os
import re

import pytest
from courses import write
from outputs.classroom import (
    HEADER,
    SUMS,
    answers_to,
    give,
    member,
    publish,
    pupil,
    save,
    saved,
    why,
)
from outputs.made_up_review import save_review
from werkzeug.datastructures import FileStorage

from bareme.app.marking.anonymity import Mask
from bareme.classwork.intake import find_submissions
from bareme.classwork.results.marks import AnswerId, Mark
from bareme.model.submission import SourceFile
from bareme.support.errors import UserError


def double(student):
    return AnswerId(student, "sums", "double")


def test_an_automatic_mark_is_changed_and_put_back(site, out):
    app = site([pupil("ada", 1)])
    app.mark(double("ada"), score="1,5", comment="Close")
    assert saved(out) == [("ada", "1.5", "Close")]
    app.mark(double("ada"), restore="")
    assert (app.store.answer(double("ada")).score, saved(out)) == (1, [("ada", "", "Close")])


def test_zero_means_zero_whatever_points_the_comments_gave(site):
    app = site([pupil("ada", 1)])
    app.mark(double("ada"), "comments", text="Neat", points="+0,5")
    app.mark(double("ada"), "comments", text="See me", points="")
    assert app.store.answer(double("ada")).score == 1.5
    app.mark(double("ada"), final_score="0")
    answer = app.store.answer(double("ada"))
    assert (answer.score, answer.comment) == (0, "See me")


def test_a_comment_changed_in_another_tab_is_not_overwritten(site):
    app = site([pupil("ada")])
    app.mark(double("ada"), "comments", text="Thin\u200b", points="-1")
    [seen] = re.findall('seen_comment" value="(.*?)"', app.get(app.address(double("ada"))).text)
    changes = [
        app.mark(double("ada"), "comments/1", text=text, points="", seen_comment=seen)
        for text in ("First", "Second")
    ]
    assert [response.status_code for response in changes] == [200, 409]
    assert app.store.answer(double("ada")).comment == "First"


@pytest.mark.parametrize("score", ["3", "-1", "abc", "nan", "10%", "1e999"])
def test_a_bad_score_is_refused(site, score):
    app = site([pupil("ada", 1)])
    assert app.mark(double("ada"), score=score).status_code == 422
    assert app.store.history() == []


def test_a_mark_typed_in_the_file_is_shown_and_not_overwritten(site, out):
    app = site([pupil("ada", answer="Because")])
    seen = app.store.answer(why("ada")).version
    save(out / "marks.csv", HEADER + "ada,sums,why,0.25,From Excel\n")
    assert "From Excel" in app.get(app.address(why("ada"))).text
    response = app.mark(why("ada"), score="1", seen=seen)
    assert (response.status_code, saved(out)) == (409, [("ada", "0.25", "From Excel")])
    assert "0.25 From Excel" in response.json["error"]


def test_a_mark_is_safe_while_excel_has_the_file(site, out, monkeypatch):
    def refuse(_source, _target):
        raise PermissionError(13, "Access is denied")

    app = site([pupil("ada", answer="Because")])
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refuse)
        assert "marks.csv is behind" in app.mark(why("ada"), score="1").json["warning"]
    assert "20" in app.get(f"{app.assignment}/hand-back/files/grades.csv").text
    assert saved(out) == [("ada", "1", "")]


def test_marking_goes_on_while_the_folder_is_being_graded(site):
    app = site([pupil("ada", answer="Because")])
    with app.store.locked():
        assert app.mark(why("ada"), score="1").status_code == 200
        response = app.get(f"{app.assignment}/hand-back/files/grades.csv")
    assert (response.status_code, "being graded" in response.text) == (400, True)


def test_identical_answers_follow_unless_they_have_their_own_mark_or_a_photo(site, tmp_path):
    ids = ("ada", "bob", "cy", "dan")
    files = {f"{id}/sums.py": "" for id in ids} | {"dan/photo.png": "x"}
    pupils = [pupil(id, answer="Because") for id in ids]
    app = site([*pupils, pupil("eve"), pupil("fay")], source=write(tmp_path / "class", files))
    give(app.store, why("cy"), Mark(0))
    action = app.mark(why("ada"), score="1", twins="yes").json["action"]
    app.mark(why("eve"), score="1", twins="yes")  # blank answers are not marked together

    def scores():
        return [answer.score for answer in answers_to(app.store, "why")]

    assert scores() == [1, 1, 0, None, 1, 0]
    app.post(f"{app.assignment}/mark/undo/{action}")
    assert scores() == [None, None, 0, None, 1, 0]


def test_a_team_is_marked_as_one_and_a_member_alone(site, out):
    app = site([member("ada", "A", 1), member("bob", "A", 1)])
    app.mark(double("ada"), score="2")
    app.mark(AnswerId("bob", "", "penalty"), score="10%", comment="Late", alone="yes")
    assert [app.store.report(id).score for id in ("ada", "bob")] == [2, 1.7]
    app.home.close()
    assert "Penalty: -0.3 of 3 points. Late" in (out / "students/bob.html").read_text(
        encoding="utf-8"
    )


def test_a_comment_is_pinned_to_a_line_of_a_notebook(site, out):
    report, submission = pupil("ada")
    submission.work["sums"].files["sums.py"] = SourceFile(
        "a\nb\nc\nd\n", "a.ipynb", [(1, 2), (3, 4)]
    )
    app = site([(report, submission)])
    for text in ("First", "Why `d`?"):
        app.mark(double("ada"), pin=text, file="sums.py", cell="4", line="2")
    app.home.close()
    page = (out / "students/ada.html").read_text(encoding="utf-8")
    assert '>d</div><p class="pin" data-pin="Why `d`?">Why <code>d</code>?</p>' in page
    assert "First" not in page


def test_changed_work_waits_until_its_mark_is_confirmed(site, out):
    app = site([pupil("ada", answer="Because"), pupil("bob", answer="So")])
    for id in ("ada", "bob"):
        app.mark(why(id), score="1")
    publish(out, [pupil("ada", answer="Or not"), pupil("bob", answer="So")])
    next_one = app.address(why("bob"), "next") + "&by=student"
    assert "changed after it was marked" in app.get(next_one, follow_redirects=True).text
    app.mark(why("ada"), confirm="")
    assert "No answer waits" in app.get(next_one, follow_redirects=True).text


@pytest.mark.parametrize("with_fix", [{}, {"with_fix": "on"}])
def test_a_group_of_near_misses_gets_the_fix_only_if_asked(site, out, with_fix):
    pupils = [pupil(id, 0) for id in ("ada", "bob")]
    app = site(pupils)
    save_review(out, pupils)
    seen = {"seen ada": app.store.answer(double("ada")).version}
    address = f"{app.assignment}/review/groups/add"
    app.post(address, student="ada", score="1.5", comment="So close", **seen, **with_fix)
    ada, bob = answers_to(app.store, "double")
    assert (ada.score, bob.score) == (1.5, 0)
    assert ada.comment.startswith("So close")
    assert ("return n + n" in ada.comment) == bool(with_fix)


def test_a_hidden_name_leaves_the_code_alone():
    _report, submission = pupil("zola_zoe", name="ZOLA Zoé")
    submission.work["sums"].files["sums.py"].origin = "zoe.py"
    html = Mask(submission)("<p>zoe.py</p># Zoe Zola, zola_zoe<b>zola = 1</b>")
    assert html == "<p>sums.py</p># •••, •••<b>zola = 1</b>"


def test_a_platforms_export_is_not_offered_for_the_next_assignment(site):
    lists = site().home.class_lists
    worksheet = b"Identifier,Full name,Grade,Maximum Grade\nParticipant 1,Ann Lee,,20\n"
    assert lists.add(FileStorage(io.BytesIO(worksheet), "moodle.csv")).read_bytes() == worksheet
    lists.add(FileStorage(io.BytesIO(b"Ann Lee\n"), "class.csv"))
    assert lists.names() == ["class.csv"]


def test_late_work_replaces_one_students_and_never_a_namesakes(tmp_path):
    names = ("Ann Lee_1", "Bob Roy_2", "Bob Roy_3")
    source = write(
        tmp_path / "class", {f"{n}_assignsubmission_file/sums.py": "x = 1" for n in names}
    )
    late = write(tmp_path / "late", {"sums.py": "x = 2"})
    with find_submissions(source, [SUMS], late={"LEE Ann": late, "Cy": late}) as intake:
        found = [
            (e.student.platform_id, e.read().work["sums"].files["sums.py"].text)
            for e in intake.entries
        ]
    assert found == [("1", "x = 2"), ("2", "x = 1"), ("3", "x = 1"), (None, "x = 2")]
    with pytest.raises(UserError, match="Several students are called Bob Roy"):
        find_submissions(source, [SUMS], late={"Bob Roy": late})


def test_late_work_goes_to_the_id_behind_a_listed_name(site):
    pupils = [pupil("leeann_7", name="Lee, Ann"), member("bob", "A", name="Bob Roy")]
    graded = site(pupils).home.assignments()[0].graded
    assert list(map(graded.work_of, ("ann lee", "Bob Roy", "Cy"))) == ["leeann_7", "A_7", "Cy"]


def test_a_second_assignment_has_a_folder_of_its_own(site, out):
    home = site([pupil("ada")]).home
    assert home.new_assignment("../1G3 Été").folder.parent == out / "assignments"
    publish(home.new_assignment("1G3").folder, [pupil("bob")])
    assert home.new_assignment("1G3").folder.name.endswith("-1g3-2")
    assert len(home.assignments()) == 2
