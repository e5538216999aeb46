"""marks.csv and the store, each changed behind the other's back."""

import pytest
from outputs.classroom import (
    HEADER,
    answers_to,
    give,
    member,
    publish,
    publishing,
    pupil,
    save,
    saved,
    why,
)

from bareme.classwork.outputs import publisher
from bareme.classwork.results.marks import Mark, MarkEdit
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.model.report import LineComment, Location
from bareme.support.errors import UserError

CLASS = [pupil(id, answer=f"By {id}") for id in ("ada", "bob", "cat")]


@pytest.fixture
def store(out):
    publish(out, CLASS)
    return Store(out)


def scores(store):
    return [answer.score for answer in answers_to(store, "why")]


def edit(out, old, new):
    text = (out / "marks.csv").read_bytes().decode()
    assert old in text
    save(out / "marks.csv", text.replace(old, new))


def test_rows_that_are_added_edited_or_removed_are_taken_in(store, out):
    save(out / "marks.csv", HEADER + "ada,sums,why,1,\nbob,sums,why,1,\n")
    assert scores(store) == [1, 1, None]
    save(out / "marks.csv", HEADER + "bob,sums,why,0.5,\ncat,sums,why,0,\n")
    assert scores(store) == [None, 0.5, 0]
    assert [(c.by, c.before.mark.score) for c in store.history(why("ada"))] == [
        ("marks.csv", 1),
        ("marks.csv", None),
    ]
    assert publisher.publish(store).attention == []


def test_marks_given_here_and_in_excel_at_once_are_merged(store, out, locked):
    give(store, why("ada"), Mark(1))
    locked.add("marks.csv")
    assert "open in Excel" in give(store, why("bob"), Mark(0.5)).warning
    give(store, why("cat"), Mark(0.25, "Mine"), by="Lee")
    save(out / "marks.csv", HEADER + "ada,sums,why,0,\ncat,sums,why,0.75,\n")
    locked.clear()
    summary = publisher.publish(store)
    assert saved(out) == [("ada", "0", ""), ("cat", "0.75", ""), ("bob", "0.5", "")]
    [conflict] = summary.attention
    assert "“0.75” (marks.csv) counts, and “0.25 Mine” (Lee) does not" in conflict
    assert Queue(store).ids() == [why("cat")]
    give(store, why("cat"), Mark(0.75))
    assert publisher.publish(store).attention == []


def test_a_spreadsheet_that_saves_an_old_copy_loses_nothing_silently(store, out):
    give(store, why("ada"), Mark(1))
    opened = (out / "marks.csv").read_bytes().decode()
    give(store, why("ada"), Mark(0.5))
    give(store, why("bob"), Mark(0.25))
    save(out / "marks.csv", opened + "cat,sums,why,0,\n")
    assert len(publisher.publish(store).attention) == 2
    assert [a.signed.rival.mark.score for a in Queue(store).answers()] == [0.5, 0.25]


def test_a_file_that_a_failed_save_emptied_is_pointed_out(store, out):
    save(out / "marks.csv", HEADER + "ada,sums,why,1,\n")
    store.sync()
    save(out / "marks.csv", "")
    assert "“1” (marks.csv) does not" in publisher.publish(store).attention[0]


def test_a_wrong_row_blocks_no_marking_and_is_never_overwritten(store, out):
    text = HEADER + "adda,sums,why,1,\n"
    save(out / "marks.csv", text)
    assert "row 2: unknown student" in give(store, why("bob"), Mark(1)).warning
    assert scores(store) == [None, 1, None]
    with pytest.raises(UserError, match="row 2"):
        store.sync()
    assert (out / "marks.csv").read_bytes() == text.encode()
    edit(out, "adda", "ada")
    store.sync()
    assert saved(out) == [("ada", "1", ""), ("bob", "1", "")]


def test_editing_a_score_keeps_reusable_and_line_comments(store, out):
    vague = store.add_comment("sums", "why", "Vague", -0.25, "Roux")
    pinned = (LineComment(Location("sums.md", 2), "Here"),)
    give(store, why("ada"), Mark(reusable=(vague.id,), line_comments=pinned))
    edit(out, "0.75", "0.5")
    store.change_comment(vague, "Unclear", -0.5, "Roux")
    assert saved(out) == [("ada", "0.25", "Unclear")]
    edit(out, "Unclear", "My own words")
    assert store.answer(why("ada")).mark == Mark(0.25, "My own words", line_comments=pinned)


def test_a_row_that_is_cut_and_pasted_back_is_still_about_the_old_work(store, out):
    give(store, why("ada"), Mark(1))
    publish(out, [pupil("ada", answer="New"), *CLASS[1:]])
    whole = (out / "marks.csv").read_bytes().decode()
    save(out / "marks.csv", HEADER)
    assert scores(store) == [None] * 3
    save(out / "marks.csv", whole)
    answer = store.answer(why("ada"))
    assert (answer.changed, answer.signed.by, answer.signed.rival) == (True, "Roux", None)


def test_the_teachers_own_columns_outlive_a_mark(store, out):
    save(out / "marks.csv", HEADER.replace("student", "seen,student") + "yes,ada,sums,why,1,\n")
    give(store, why("ada"), Mark())
    assert (out / "marks.csv").read_text().splitlines()[1] == "yes,ada,sums,why,,"


def test_a_row_may_name_a_team_and_another_adjust_one_member(out):
    names = {"ada": "LOVELACE Ada", "bob": "RAY Bob", "cat": "KIM Cat"}
    team = [member(id, "Red", name=name, answer="Ours") for id, name in names.items()]
    save(out / "marks.csv", HEADER + "Bob Ray,sums,why,0,\nred,sums,why,1,Good\n")
    publish(out, team)
    store = Store(out)
    assert scores(store) == [1, 0, 1]
    store.save([MarkEdit(why("cat"), Mark())], "Roux", alone=True)
    assert saved(out) == [("Bob Ray", "0", ""), ("ada", "1", "Good")]
    assert scores(Store(out)) == [1, 0, None]


def test_a_mark_given_during_a_run_is_in_its_outputs(store, out):
    students = [report.student for report, _submission in CLASS]
    with publishing(out, students) as run:
        for result in (pupil("ada", answer="New"), *CLASS[1:]):
            run.add(*result)
        give(store, why("ada"), Mark(1))
        edit(out, "ada,sums,why,1,", "ada,sums,why,1,\nbob,sums,why,0.5,")
    summary = run.summary
    assert [row.score for row in summary.students] == [3, 2.5, 2]
    assert [line.partition(",")[0] for line in summary.attention] == ["ada"]
