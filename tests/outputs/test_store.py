"""The store's marks: conflicts, undo, history, reusable comments, teams and the queue."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from outputs.classroom import (
    answers_to,
    give,
    member,
    publish,
    pupil,
    questions_of,
    saved,
    table,
    why,
)

from bareme.classwork.outputs import publisher
from bareme.classwork.results.marks import PENALTY, AnswerId, BadEntry, Conflict, Mark, MarkEdit
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Store
from bareme.model.report import LineComment, Location
from bareme.support.errors import UserError

CLASS = [
    pupil("ada", answer="It adds."),
    pupil("bob", 1, answer="No idea."),
    pupil("cat", 0, answer="It adds."),
    pupil("dan"),
]


@pytest.fixture
def store(out):
    publish(out, CLASS)
    return Store(out)


def double(student):
    return AnswerId(student, "sums", "double")


def test_an_automatic_score_can_be_replaced_and_put_back(store, out):
    give(store, double("bob"), Mark(1.5, "Nearly"))
    assert store.report("bob").score == 1.5
    assert saved(out) == [("bob", "1.5", "Nearly")]
    give(store, double("bob"), Mark())
    assert (store.report("bob").score, saved(out)) == (1, [])


@pytest.mark.parametrize("mark", [Mark(1.01), Mark(-1), Mark(float("nan")), Mark(5, percent=True)])
def test_one_bad_score_saves_none_of_the_action(store, mark):
    with pytest.raises(BadEntry):
        store.save([MarkEdit(why("ada"), Mark(1)), MarkEdit(why("bob"), mark)], "Roux")
    assert store.history() == []


def test_a_colleagues_mark_is_shown_rather_than_overwritten(store, out):
    seen = store.answer(why("ada")).version
    give(Store(out), why("ada"), Mark(1, "Good"), by="Roux")
    with pytest.raises(Conflict, match="Roux has meanwhile given “1 Good”") as raised:
        store.save([MarkEdit(why("bob"), Mark(0)), MarkEdit(why("ada"), Mark(0), seen)], "Lee")
    assert [answer.score for answer in raised.value.answers] == [1]
    assert saved(out) == [("ada", "1", "Good")]
    store.save([MarkEdit(why("ada"), Mark(1, "Good"), seen)], "Lee")  # to agree is no conflict


def test_a_score_typed_while_new_work_arrives_is_tied_to_the_old(store, out):
    seen = store.answer(why("ada")).version
    publish(out, [pupil("ada", answer="Something else."), *CLASS[1:]])
    store.save([MarkEdit(why("ada"), Mark(1), seen)], "Roux")
    assert store.answer(why("ada")).changed
    assert "changed after it was marked" in publisher.publish(store).attention[0]
    assert why("ada") in Queue(store).ids()


def test_an_action_is_undone_whole_and_the_history_keeps_everything(store, out):
    give(store, why("ada"), Mark(0.5), by="Lee")
    same = store.identical(why("ada"))
    action = store.save([MarkEdit(a.id, Mark(1), a.version) for a in same], "Roux").action
    assert saved(out) == [("ada", "1", ""), ("cat", "1", "")]
    undoing = store.undo(action, "Kim").action
    assert saved(out) == [("ada", "0.5", "")]
    assert store.answer(why("ada")).signed.by == "Lee"
    history = store.history(why("ada"))
    assert [(c.by, c.after.mark.score) for c in history] == [
        ("Kim", 0.5),
        ("Roux", 1),
        ("Lee", 0.5),
    ]
    assert all(change.when.startswith("20") for change in history)
    store.undo(undoing, "Kim")
    give(store, why("cat"), Mark(0))
    with pytest.raises(Conflict):
        store.undo(action, "Roux")
    assert saved(out) == [("ada", "1", ""), ("cat", "0", "")]


def test_unreadable_files_are_never_taken_for_identical(out):
    pupils = [pupil("ada"), pupil("bob")]
    for _report, submission in pupils:
        submission.work["sums"].doubts["sums.md"] = "A photo"
    publish(out, pupils)
    assert [answer.id for answer in Store(out).identical(why("ada"))] == [why("ada")]


def test_changing_a_reusable_comment_changes_it_for_everyone(store, out):
    vague = store.add_comment("sums", "why", "Vague", -0.25, "Roux")
    give(store, why("ada"), Mark(reusable=(vague.id,)))
    give(store, why("bob"), Mark(0.5, "See me", (vague.id,)))
    assert saved(out) == [("ada", "0.75", "Vague"), ("bob", "0.25", "Vague\nSee me")]
    publisher.publish(store)
    store.change_comment(vague, "Too vague", -0.75, "Roux")
    assert saved(out) == [("ada", "0.25", "Too vague"), ("bob", "0", "Too vague\nSee me")]
    publisher.publish(store)
    assert questions_of(out, "ada")["why"]["score"] == 0.25
    with pytest.raises(Conflict):
        store.change_comment(vague, "From an old tab", 0, "Lee")
    removal = store.remove_comment(store.comments("sums", "why")[0], "Roux")
    assert saved(out) == [("bob", "0.5", "See me")]
    assert why("ada") in Queue(store).ids()
    store.undo(removal.action, "Roux")
    assert store.answer(why("ada")).score == 0.25


def test_a_comments_points_follow_the_automatic_score(store, out):
    style = store.add_comment("sums", "double", "Bad names", -0.5, "Roux")
    idea = store.add_comment("sums", "why", "Good idea", 0.25, "Roux")
    give(store, double("bob"), Mark(reusable=(style.id,)))
    give(store, why("bob"), Mark(reusable=(idea.id,)))
    assert [row[1] for row in saved(out)] == ["0.5", "0.25"]
    publish(out, [CLASS[0], pupil("bob", 2, answer="No idea."), *CLASS[2:]])
    assert [row[1] for row in saved(out)] == ["1.5", "0.25"]
    with pytest.raises(BadEntry, match="another question"):
        give(store, why("ada"), Mark(reusable=(style.id,)))


def test_a_comment_on_a_line_reaches_the_students_report(store, out):
    pinned = LineComment(Location("sums.py", 2, source="return n + n"), "Why not 2 * n?")
    give(store, double("ada"), Mark(line_comments=(pinned,)))
    publisher.publish(store)
    question = questions_of(out, "ada")["double"]
    assert (question["score"], question["marked_by_teacher"]) == (2, False)
    assert [(c["location"]["line"], c["text"]) for c in question["line_comments"]] == [
        (2, "Why not 2 * n?")
    ]


def test_a_teams_mark_goes_to_every_member_but_the_one_who_was_adjusted(out):
    team = [member(id, "Red", answer="Ours.") for id in ("ada", "bob", "cat")]
    publish(out, [*team, member("dan", "Blue", answer="Ours.")])
    store = Store(out)
    assert [a.id.student for a in Queue(store).answers(each_team_once=True)] == ["ada", "dan"]
    give(store, why("bob"), Mark(1))
    store.save([MarkEdit(why("cat"), Mark(0, "Absent"))], "Roux", alone=True)
    give(store, why("ada"), Mark(0.5))
    assert [answer.score for answer in answers_to(store, "why")] == [0.5, 0.5, 0, None]


@pytest.mark.parametrize(
    ("mark", "points", "total"), [(Mark(0.5), -0.5, 1.5), (Mark(10, percent=True), -0.3, 1.7)]
)
def test_a_penalty_shows_everywhere_with_its_reason(store, out, mark, points, total):
    give(store, AnswerId("dan", "", PENALTY), Mark(mark.score, "Late", percent=mark.percent))
    publisher.publish(store)
    report = json.loads((out / "students" / "dan.json").read_bytes())
    assert (report["score"], report["adjustments"][0]["points"]) == (total, points)
    assert f"Penalty: {points} of 3 points. Late" in (out / "students" / "dan.html").read_text(
        "utf-8"
    )
    row = table(out / "grades.csv")[3]
    assert (float(row["total"]), float(row["mark /20"])) == (total, round(total * 20 / 3, 2))
    assert row["comments"] == f"Penalty: {points} of 3 points. Late"


def test_the_queue_skips_what_is_marked_and_can_be_shared(store):
    queue = Queue(store)
    assert queue.counts() == {("sums", "why"): 3}
    give(store, why("bob"), Mark(1))
    give(store, why("cat"), Mark(comment="A comment is no score"))
    assert (queue.first(), queue.after(why("ada")), queue.after(why("cat"))) == (
        why("ada"),
        why("cat"),
        None,
    )
    everything = Queue(store, waiting=False)
    assert [a.id for a in everything.answers() if a.waits] == queue.ids()
    assert everything.after(double("dan")) == why("ada")
    assert Queue(store, students=["bob"], waiting=False).ids() == [double("bob"), why("bob")]


def test_a_late_student_moves_nobody_to_another_share(store, out):
    def shares():
        queues = (Queue(store, questions=["why"], share=(k, 2), waiting=False) for k in (1, 2))
        return [[id.student for id in queue.ids()] for queue in queues]

    assert shares() == [["ada", "cat"], ["bob", "dan"]]
    publish(out, [pupil("abe"), *CLASS])
    assert shares() == [["abe", "ada", "cat"], ["bob", "dan"]]


def test_threads_share_one_store(out):
    publish(out, [pupil(f"s{number:02}", answer="Mine") for number in range(24)])
    store = Store(out)

    def mark_a_share(share):
        queue = Queue(store, questions=["why"], share=(share, 4))
        while id := queue.first():
            assert not give(store, id, Mark(share / 4)).warning
        publisher.publish(store)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(mark_a_share, [1, 2, 3, 4]))
    assert [row["sums.why"] for row in table(out / "grades.csv")] == [
        "0.25",
        "0.5",
        "0.75",
        "1",
    ] * 6
    assert len(saved(out)) == 24


def test_an_unknown_answer_and_an_empty_folder_say_so(store, tmp_path):
    with pytest.raises(UserError, match="no answer of eve"):
        store.answer(why("eve"))
    nothing = Store(tmp_path / "nothing")
    assert store.has_run() and not nothing.has_run()
    with pytest.raises(UserError, match="Nothing has been graded"):
        publisher.publish(nothing)
    assert not nothing.folder.root.exists()
