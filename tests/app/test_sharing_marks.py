"""What the teacher gives reaches those whom they meant, and takes nothing else away."""

import re

import pytest
from outputs.classroom import answers_to, give, member, publish, pupil, why
from outputs.made_up_review import save_review

from bareme.classwork.outputs.gradebook.moodle_feedback import _team_marks
from bareme.classwork.results.marks import AnswerId, Mark


def double(student):
    return AnswerId(student, "sums", "double")


def given(app, question="why"):
    return [(answer.score, answer.comment) for answer in answers_to(app.store, question)]


def test_a_comment_stays_with_its_student_who_still_follows_scores(site):
    app, reach = site([pupil(id, answer="So") for id in ("ada", "bob", "cy")]), {"twins": "yes"}
    app.mark(why("ada"), comment="See me", **reach)
    assert given(app) == [(None, "See me"), (None, ""), (None, "")]
    app.mark(why("ada"), score="1", **reach)
    assert given(app) == [(1, "See me"), (1, ""), (1, "")]
    app.mark(why("bob"), score="0.5", comment="Better", **reach)
    assert given(app) == [(0.5, "See me"), (0.5, "Better"), (0.5, "")]


def test_a_comment_is_for_the_team_unless_it_is_for_one_member_alone(site):
    app = site([member(id, "A", answer="So") for id in ("ada", "bob", "cy")])
    assert "For the whole team" in app.get(app.address(why("ada"))).text
    app.mark(why("ada"), comment="See me", alone="yes")
    app.mark(why("bob"), score="1", comment="Good")
    assert given(app) == [(1, "See me"), (1, "Good"), (1, "Good")]


def test_a_comment_does_not_spread_a_score_that_was_for_one_student(site):
    app = site([pupil(id, answer="So") for id in ("ada", "bob")])
    app.mark(why("ada"), score="1")
    app.mark(why("ada"), comment="See me", twins="yes")
    assert given(app) == [(1, "See me"), (None, "")]


def test_a_team_shares_its_pins_and_the_reason_for_a_penalty(site):
    app = site([member("ada", "A", 1), member("bob", "A", 1)])
    app.mark(double("ada"), comment="See me")
    app.mark(double("ada"), pin="Yours", file="sums.py", line="1", alone="yes")
    app.mark(double("ada"), pin="Why?", file="sums.py", line="2")
    pins = [[pin.text for pin in a.mark.line_comments] for a in answers_to(app.store, "double")]
    assert pins == [["Yours", "Why?"], ["Why?"]]
    app.mark(AnswerId("ada", "", "penalty"), score="1")
    app.mark(AnswerId("ada", "", "penalty"), comment="Late")
    assert given(app, "penalty") == [(1, "Late")] * 2


def test_putting_the_score_back_keeps_the_words(site):
    app = site([pupil("ada", 1)])
    app.mark(double("ada"), "comments", text="Neat", points="+0,5")
    app.mark(double("ada"), "comments", text="Indent", points="")
    app.mark(double("ada"), score="0", comment="See me", pin="Why?", file="sums.py", line="2")
    app.mark(double("ada"), restore="")
    assert given(app, "double") == [(1, "Indent\nSee me")]
    assert [pin.text for pin in app.store.answer(double("ada")).mark.line_comments] == ["Why?"]


def test_marks_for_work_that_was_replaced_stay_flagged_and_do_not_spread(site, out):
    app = site([pupil("ada", answer="Old"), pupil("bob", answer="New")])
    seen = app.store.answer(why("ada")).version
    publish(out, [pupil("ada", answer="New"), pupil("bob", answer="New")])
    for score in ("1", "0.5"):
        seen = app.mark(why("ada"), score=score, seen=seen, twins="yes").json["version"]
    assert given(app) == [(0.5, ""), (None, "")]
    assert app.store.answer(why("ada")).changed


@pytest.fixture
def reviewed(site, out):
    pupils = [member(id, "A", 0) for id in ("ada", "bob")]
    app = site(pupils)
    save_review(out, pupils)
    return app


def give_group(app, *students, **fields):
    seen = {f"seen {id}": app.store.answer(double(id)).version for id in students}
    fields = {"score": "", "comment": ""} | seen | fields
    return app.post(f"{app.assignment}/review/groups/add", student=list(students), **fields)


def test_an_unticked_teammate_gets_nothing(reviewed):
    give_group(reviewed, "ada", score="1", comment="Close")
    assert given(reviewed, "double") == [(1, "Close"), (0, "")]


def test_a_groups_comment_is_replaced_edited_and_removed(reviewed):
    app = reviewed
    app.mark(double("ada"), comment="See me", alone="yes")
    give_group(app, "ada", "bob", score="1", comment="So clsoe", with_fix="on")
    give_group(app, "ada", "bob", comment="So close")
    assert given(app, "double") == [(1, "See me\nSo close"), (1, "So close")]
    assert ">So close</textarea>" in app.get(app.address(double("ada"))).text
    app.mark(double("ada"), group_comment="Nearly")
    assert given(app, "double") == [(1, "See me\nNearly"), (1, "So close")]
    app.mark(double("ada"), group_comment="")
    assert given(app, "double") == [(1, "See me"), (1, "So close")]


def test_review_says_what_was_given_and_is_ready_to_correct_it(reviewed):
    give_group(reviewed, "bob", score="1.5", comment="So close", with_fix="on")
    page = reviewed.get(f"{reviewed.assignment}/review/").text
    assert re.findall(r'name="student" value="(\w+)"[^>]* checked', page) == ["bob"]
    assert re.findall(r'name="(?:score|comment)"[^>]* value="(.*?)"', page) == ["1.5", "So close"]
    assert 'name="with_fix" checked' in page
    assert "1 of 2 marked" in page
    assert "No mark has changed" not in page


def test_review_leaves_the_warning_that_work_changed(site, out):
    app = site([pupil(id, 0, code="old") for id in ("ada", "bob")])
    give(app.store, double("ada"), Mark(0.5))
    pupils = [pupil(id, 0) for id in ("ada", "bob")]
    publish(out, pupils)
    save_review(out, pupils)
    give_group(app, "ada", "bob", score="1")
    assert [(a.score, a.changed) for a in answers_to(app.store, "double")] == [
        (1, True),
        (1, False),
    ]
    assert "changed after it was marked" in app.get(f"{app.assignment}/review/").text


def test_a_members_own_comment_leaves_the_score_on_the_teams_moodle_page(site):
    app = site([member(id, "A", answer="So") for id in ("ada", "bob")])
    app.mark(why("ada"), comment="See me", alone="yes")
    app.mark(why("ada"), score="1")
    members = app.store.run().students
    with app.store.reading() as ledger:
        assert _team_marks(ledger, members)[0][why("ada")].mark == Mark(1)
