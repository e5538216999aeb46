"""A mark means the same after the points, the tests or the work have changed."""

from fractions import Fraction

import pytest
from msgspec.structs import replace
from outputs.classroom import (
    CODE,
    HEADER,
    SUMS,
    give,
    publish,
    pupil,
    question,
    questions_of,
    save,
    saved,
    why,
)

from bareme.classwork.outputs import publisher
from bareme.classwork.results.marks import AnswerId, Conflict, Mark, MarkEdit
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.model import scoring
from bareme.model.report import LineComment
from bareme.support.errors import UserError

ADA, DOUBLE = why("ada"), AnswerId("ada", "sums", "double")


def grade(out, worth=4, earned=2, code=CODE, automatic=None):
    """Ada alone, with `why` out of `worth`. Gives what the teacher is told."""
    report, submission = pupil("ada", earned, answer="It adds", code=code)
    questions = [
        report.exercises[0].questions[0],
        question("why", automatic, worth, answer="It adds"),
    ]
    result = scoring.exercise_report("sums", "Sums", questions)
    report = scoring.student_report(report.student, [result], [], report.provenance)
    specs = SUMS.definition.questions
    specs = specs | {"why": replace(specs["why"], points=worth)}
    exercise = replace(SUMS, definition=replace(SUMS.definition, questions=specs))
    return "\n".join(publish(out, [(report, submission)], [exercise]).attention)


@pytest.fixture
def store(out):
    grade(out)
    return Store(out)


def comment(store, points):
    return store.add_comment("sums", "why", f"Worth {points}", points, "Roux").id


@pytest.mark.parametrize(("worth", "score"), [(8, "6"), (2, "1.5"), (1, "0.75")])
def test_a_mark_follows_the_points(store, out, worth, score):
    give(store, ADA, Mark(3, "Good"))
    assert f"Your marks follow: ada 3/4 → {score}/{worth}." in grade(out, worth)
    assert saved(out) == [("ada", score, "Good")]
    assert questions_of(out, "ada")["why"]["score"] == float(score)
    assert grade(out, worth) == ""


def test_changes_of_points_never_add_up(store, out):
    give(store, ADA, Mark(1))
    for worth in (3, 0.7, 0, 11, 4 / 3, 4):
        grade(out, worth)
    assert saved(out) == [("ada", "1", "")]


def test_comments_rivals_and_penalties_follow_too(store, out):
    give(store, ADA, Mark(reusable=(comment(store, -1),)))
    store.dispute(ADA, Mark(2), "Petit")
    store.save([MarkEdit(AnswerId("ada", "", "penalty"), Mark(0.6, "Late"))], "Roux")
    told = grade(out, 10)
    assert "ada 3/4 → 7.5/10" in told
    assert "ada 0.6/6 → 1.2/12" in told
    assert [each.points for each in store.comments("sums", "why")] == [-2.5]
    assert store.answer(ADA).signed.rival.mark.score == 5


def test_undo_gives_back_the_earlier_mark_in_todays_points(store, out):
    give(store, ADA, Mark(1))
    action = give(store, ADA, Mark(3)).action
    grade(out, 8)
    store.undo(action, "Roux")
    assert store.answer(ADA).score == 2


def test_a_page_left_open_cannot_mark_in_the_old_points(store, out):
    seen = store.answer(ADA).version
    grade(out, 8)
    with pytest.raises(Conflict, match="now out of 8"):
        store.save([MarkEdit(ADA, Mark(3), seen)], "Roux")


@pytest.mark.parametrize(
    ("typed", "worth", "score"), [("3", 8, 6), ("3", 2, 1.5), ("7", 8, 7), ("2", 8, 2)]
)
def test_a_row_is_out_of_what_was_shown_unless_it_cannot_be(store, out, typed, worth, score):
    give(store, ADA, Mark(1))
    save(out / "marks.csv", f"{HEADER}ada,sums,why,{typed},\n")
    grade(out, worth)
    assert store.answer(ADA).score == score


@pytest.mark.parametrize("is_first_run", [True, False])
def test_a_row_above_every_maximum_is_refused(out, is_first_run):
    if not is_first_run:
        grade(out)
    save(out / "marks.csv", f"{HEADER}ada,sums,why,9,\n")
    with pytest.raises(UserError, match=r"row 2: .* above the maximum of this question, 8"):
        grade(out, 8)


def test_a_row_just_above_the_maximum_is_named(out):
    grade(out, 1)
    save(out / "marks.csv", f"{HEADER}ada,sums,why,1.01,\n")
    with pytest.raises(
        UserError, match=r"marks\.csv, row 2: .*above the maximum of this question, 1"
    ):
        Store(out).sync()


def test_points_change_while_excel_has_the_file(store, out, locked):
    give(store, ADA, Mark(3))
    locked.add("marks.csv")
    with pytest.raises(UserError, match="open in Excel"):
        grade(out, 2)
    locked.clear()
    assert "3/4 → 1.5/2" in grade(out, 2)
    assert saved(out) == [("ada", "1.5", "")]


@pytest.mark.parametrize(
    ("before", "given", "after", "is_flagged"),
    [
        (0, 1, 2, True),
        (2, 1.5, 0, True),
        (1, 0.5, 2, True),
        (0, 2, 1, False),
        (0, 1, 1, False),
        (2, 0, 2, False),
    ],
)
def test_a_mark_that_the_tests_overtake_is_flagged(out, before, given, after, is_flagged):
    grade(out, earned=before)
    store = Store(out)
    give(store, DOUBLE, Mark(given))
    assert ("changed after you marked it" in grade(out, earned=after)) == is_flagged
    assert (DOUBLE in Queue(store).ids(), store.answer(DOUBLE).score) == (is_flagged, given)
    assert "after you marked" not in (out / "students" / "ada.html").read_text(encoding="utf-8")
    give(store, DOUBLE, Mark(given))
    assert DOUBLE not in Queue(store).ids()


def test_a_comment_worth_nothing_gives_no_score(store):
    give(store, ADA, Mark(reusable=(comment(store, 0),)))
    assert (store.answer(ADA).score, Queue(store).ids()) == (None, [ADA])


def test_what_comments_count_from_never_switches(store, out):
    def score_with(*ids):
        give(store, ADA, replace(store.answer(ADA).mark, reusable=ids))
        return store.answer(ADA).score

    less, more = comment(store, -1), comment(store, 0.5)
    assert [score_with(less), score_with(less, more), score_with(more)] == [3, 3.5, 4]
    assert [score_with(), score_with(more), score_with(more, less)] == [None, 0.5, 0]
    assert [score_with(), score_with(less)] == [None, 3]
    grade(out, automatic=Fraction(2))
    assert store.answer(ADA).score == 3


def test_the_same_mark_again_is_no_change(store):
    first, second = (give(store, ADA, Mark(3)).action for _click in range(2))
    store.undo(first, "Roux")
    assert (second, store.answer(ADA).score) == (None, None)


def pin(store, line):
    source = store.submission("ada").work["sums"].files["sums.py"]
    return give(store, DOUBLE, Mark(line_comments=(LineComment(source.locate(line), "Here"),)))


def pinned(out):
    [found] = questions_of(out, "ada")["double"]["line_comments"]
    return "detached" if found.get("detached") else found["location"]["line"]


def test_a_pin_follows_its_line_or_is_shown_as_detached(out):
    twice = CODE + CODE.replace("double", "again")
    grade(out, code=twice)
    pin(Store(out), 4)
    grade(out, code="import math\n\n" + twice)
    assert pinned(out) == 6
    grade(out, code="x = 1\n" * 9)
    page = (out / "students" / "ada.html").read_text(encoding="utf-8")
    assert (pinned(out), "Detached" in page, 'class="pin"' in page) == ("detached", True, False)
    grade(out, code=CODE)
    assert pinned(out) == 2


def test_a_pin_that_undo_gives_back_finds_its_line(store, out):
    pin(store, 2)
    action = give(store, DOUBLE, Mark()).action
    grade(out, code="\n\n" + CODE)
    store.undo(action, "Roux")
    publisher.publish(store)
    assert pinned(out) == 4


@pytest.mark.parametrize(
    "name",
    [
        "marks (Roux's conflicted copy 2026-03-02).csv",
        "marks (copie en conflit de PC 2026-03-02).csv",
        "marks-DESKTOP-4F2.csv",
        "marks.sync-conflict-20260302-101500-ABC.csv",
    ],
)
def test_a_conflicted_copy_is_flagged_while_it_has_other_marks(store, out, name):
    give(store, ADA, Mark(3))
    save(out / name, f"{HEADER}ada,sums,why,1,\n")
    told = grade(out)
    assert (name in told, "ada (sums.why)" in told) == (True, True)
    give(store, ADA, Mark(1))
    assert grade(out) == ""
