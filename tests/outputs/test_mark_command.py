"""`bareme mark`, with its answers piped in."""

import copy
import io
import sys

import pytest
from outputs.classroom import HEADER, SUMS, member, publish, pupil, questions_of, save, saved, table

from bareme.cli import main, mark
from bareme.cli.options import MarkOptions
from bareme.support import i18n
from bareme.support.errors import UserError

CLASS = [pupil("ada", answer="It adds."), pupil("bob", answer="No idea."), pupil("cat")]
DEFINITION = """title = "Sums"
files = ["sums.py", "sums.md"]
[questions.double]
[questions.why]
points = 1
answer = { file = "sums.md", label = "2" }
rubric = "Names addition."
"""


@pytest.fixture
def session(out, monkeypatch, capsys):
    def type_in(keys, course=None, exercises=(), **options):
        stream = io.BytesIO(keys.encode()) if isinstance(keys, str) else keys
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        defaults = copy.copy(main.commands["mark"]).make_context("mark", []).params
        given = {"out": out, "course": course, "exercise_ids": tuple(exercises), **options}
        assert mark.run(MarkOptions(**defaults | given)) == 0
        return capsys.readouterr().out

    return type_in


def test_the_answer_is_shown_with_the_rubric_and_the_reference(out, tmp_path, session):
    save(tmp_path / "graders/sums/exercise.toml", DEFINITION)
    save(tmp_path / "reference/sums/sums.md", SUMS.reference["sums.md"].decode())
    publish(out, CLASS)
    shown = session("q\n", tmp_path)
    assert all(text in shown for text in ("It adds.", "Names addition.", "Twice is a sum"))
    assert "No idea." not in shown
    assert not (out / "marks.csv").exists()


def test_marks_are_saved_and_the_outputs_follow(out, tmp_path, session):
    roster = save(tmp_path / "class.csv", "cat\nbob\nada\n")
    publish(out, CLASS, roster=roster, scale=30)
    roster.unlink()
    shown = session("2\nlots\n1 / 2\n0, 5\n\n0,5 Très bien, mais court\ns\n")
    assert "above the maximum" in shown and "1 answer waits" in shown
    assert (out / "marks.csv").read_bytes().startswith(HEADER.strip().encode() + b"\r\n")
    assert saved(out) == [("ada", "0.5", "Très bien, mais court")]
    assert [row["mark /30"] for row in table(out / "grades.csv")] == ["20", "20", "25"]
    assert "It adds." not in session("0\n")
    assert [row["status"] for row in table(out / "grades.csv")] == ["complete"] * 3


def test_going_back_corrects_a_slip(out, session):
    publish(out, CLASS)
    session("0 Good\nb\n1\n0\n")
    assert saved(out) == [("ada", "1", "Good"), ("bob", "0", "")]


def test_ctrl_c_loses_nothing(out, session):
    class Interrupted(io.BytesIO):
        def readline(self):
            if line := super().readline():
                return line
            assert saved(out) == [("ada", "1", "")]
            raise KeyboardInterrupt

    publish(out, CLASS)
    session(Interrupted(b"1\n"))
    assert questions_of(out, "ada")["why"]["score"] == 1


def test_changed_work_comes_back_until_it_is_confirmed(out, session):
    publish(out, CLASS)
    session("1\n0\n")
    later = [CLASS[0], pupil("bob", answer="It adds, I see."), CLASS[2]]
    assert len(publish(out, later).attention) == 1
    assert "changed after you marked it" in session("s\n")
    assert "It adds, I see." in session("0\n")
    assert publish(out, later).attention == []


def test_a_mark_given_while_excel_has_the_file_reaches_it_later(out, session, locked, capsys):
    publish(out, CLASS)
    session("1\n")
    locked.add("marks.csv")
    with pytest.raises(UserError, match=r"marks\.csv.*open in Excel"):
        session("0.5 Thin\n")
    assert "Saved, but not in marks.csv yet" in capsys.readouterr().out
    assert saved(out) == [("ada", "1", "")]
    assert questions_of(out, "bob")["why"]["score"] == 0.5
    locked.clear()
    session("")
    assert saved(out) == [("ada", "1", ""), ("bob", "0.5", "Thin")]


def test_the_outputs_stay_in_the_language_of_the_run(out, session, french):
    publish(out, CLASS)
    i18n.set_language("en")
    assert "No answer waits" in session("0.5\n1\n")
    assert table(out / "grades.csv", ";")[0]["note /20"] == "16,67"


def test_student_text_stays_text(out, session):
    publish(out, [pupil("ada", name="[/x]\x1b[2J", answer="[red]\x1b]0;t\x07\n::error::x")])
    shown = session("")
    assert "\x1b" not in shown and "[red]\\x1b" in shown
    assert not any(line.lstrip().startswith("::") for line in shown.splitlines())


def test_marking_needs_a_run(out, session):
    with pytest.raises(UserError, match="Nothing has been graded"):
        session("")
    publish(out, CLASS)
    with pytest.raises(UserError, match="which had: sums"):
        session("", exercises=["other"])
    (out / ".bareme" / "store.sqlite").write_bytes(b"{" * 999)
    with pytest.raises(UserError, match="damaged"):
        session("")


def test_undo_returns_to_the_answer_and_the_history_tells_all(out, session):
    publish(out, CLASS)
    session("1 Slip\nu\n0.5\n0\n", by="Roux")
    assert saved(out) == [("ada", "0.5", ""), ("bob", "0", "")]
    history = session("", history=True).splitlines()
    assert [line.partition("Roux  ")[2] for line in history] == [
        "ada, sums.why  no mark -> 1 Slip",
        "ada, sums.why  1 Slip -> no mark",
        "ada, sums.why  no mark -> 0.5",
        "bob, sums.why  no mark -> 0",
    ]
    session("", undo=int(history[2].split()[0].lstrip("#")))
    assert saved(out) == [("bob", "0", "")]


def test_one_students_automatic_score_is_replaced_and_put_back(out, session):
    publish(out, CLASS)
    assert "Automatic score: 2" in session("1\n", student="Cat", question_ids=("double",))
    assert questions_of(out, "cat")["double"]["score"] == 1
    session("a\nq\n", student="cat")
    assert (questions_of(out, "cat")["double"]["score"], saved(out)) == (2, [])


def test_a_team_is_asked_for_once_and_one_member_can_be_adjusted(out, session):
    publish(out, [*(member(id, "Red", answer="Ours") for id in ("ada", "amy")), CLASS[1]])
    assert "also goes to a teammate: amy" in session("1\n0\n")
    session("0.5\n", student="amy", question_ids=("why",))
    assert saved(out) == [("ada", "1", ""), ("amy", "0.5", ""), ("bob", "0", "")]


def test_a_penalty_is_given_with_its_reason_and_removed(out, session):
    publish(out, CLASS)
    assert "cat  1.7/3  11.33/20" in session("", student="cat", penalty="10%", reason="Late")
    assert saved(out) == [("cat", "10%", "Late")]
    assert table(out / "grades.csv")[2]["total"] == "1.7"
    session("", student="cat", penalty="0")
    assert saved(out) == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"student": "cat", "bonus": "1"}, "--reason"),
        ({"bonus": "1", "reason": "Why"}, "--student"),
        ({"student": "cat", "bonus": "4", "reason": "Why"}, "whole work is worth, 3"),
        ({"student": "kat"}, "Did you mean: cat"),
        ({"share": "3/2"}, "2/3"),
        ({"question_ids": ("how",)}, "double, why"),
        ({"undo": 9}, "nothing to undo"),
    ],
)
def test_unusable_options_say_why(out, session, options, cause):
    publish(out, CLASS)
    with pytest.raises(UserError, match=cause):
        session("", **options)
