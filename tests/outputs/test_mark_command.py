"""`bareme mark`, with its answers piped in."""

import io
import sys

import pytest
from outputs.classroom import HEADER, SUMS, publish, pupil, questions_of, save, table

from bareme import i18n
from bareme.commands import mark
from bareme.errors import UserError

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
    def type_in(keys, course=None, exercises=()):
        stream = io.BytesIO(keys.encode()) if isinstance(keys, str) else keys
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
        assert mark.run(out, course, exercises) == 0
        return capsys.readouterr().out

    return type_in


def saved(out):
    return [(row["student"], row["score"], row["comment"]) for row in table(out / "marks.csv")]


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


def test_a_locked_file_keeps_its_marks_and_the_entry_is_shown(out, session, locked):
    publish(out, CLASS)
    session("1\n")
    locked.add("marks.csv")
    with pytest.raises(UserError, match=r"(?s)open in Excel.*for bob: 0.5 Thin"):
        session("0.5 Thin\n")
    assert saved(out) == [("ada", "1", "")]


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
    (out / ".bareme" / "run.jsonl").write_bytes(b"{")
    with pytest.raises(UserError, match="damaged"):
        session("")
