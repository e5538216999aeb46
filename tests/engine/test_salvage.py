"""What does not compile or run at the top of a file costs only what needs it."""

from textwrap import dedent

import pytest
from courses import grade, make_course
from hypothesis import given, settings
from hypothesis import strategies as st

from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import syntax_error

FILE = '''\
class Box:
    """A box.

def not_code(self):
    """

    def first(self):
        return 1

    def second(self, x):
        if x == 1:
            return [x,
2]
        return 0

    @property
    def third(self):
        "Doc."
        return 3


def fourth(n):
    total = 0
    return total + 4


def fifth():
    return 5
'''
BREAKS = {
    "colon": ("def second(self, x):", "def second(self, x)", "Box.second", 10),
    "assignment": ("x == 1", "x = 1", "Box.second", 11),
    "bracket": ("return 1", "return (1", "Box.first", 8),
    "quote": ('"Doc."', '"""Doc.', "Box.third", 18),
    "curly": ('"Doc."', "“Doc.”", "Box.third", 18),
    "tabs": ("        return 0", "\treturn 0", "Box.second", 14),
    "def-too-far": ("    def second", "     def second", "Box.second", 10),
    "def-too-near": ("    def first", "   def first", "Box.first", 7),
    "body-at-class-level": ("        return 1", "    return 1", "Box.first", 8),
    "body-at-top-level": ("        return 1", "return 1", "Box.first", 8),
    "no-body": ("        return 1", "        # later", "Box.first", 7),
    "capital": ("def fourth", "Def fourth", "fourth", 22),
    "return-outside": ("    return total", "return total", "fourth", 24),
    "body-not-indented": ("    total = 0", "total = 0", "fourth", 23),
    "class-line": ("class Box:", "class Box", "Box", 1),
    "prose": ("\n\ndef fifth", "\nQuestion 5 : voir plus bas\ndef fifth", "", 26),
    "null": ("return 5", "return 5\0", "fifth", 27),
}
CALLS = {
    "Box.first": ("Box().first()", 1),
    "Box.second": ("Box().second(1)", [1, 2]),
    "Box.third": ("Box().third", 3),
    "fourth": ("fourth(0)", 4),
    "fifth": ("fifth()", 5),
}


@pytest.mark.parametrize("name", BREAKS)
def test_only_the_broken_definition_is_set_aside(name):
    before, after, lost, line = BREAKS[name]
    text, broken = salvage(FILE.replace(before, after), "work.py")
    assert [(part.name, part.line) for part in broken] == [(lost, line)]
    names = {}
    exec(text, names)
    for owner, (call, expected) in CALLS.items():
        if not lost or not owner.startswith(lost):
            assert eval(call, names) == expected


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.integers(0, len(FILE)), st.integers(0, 3), st.text(" \t\n:([\"'\\x=#", max_size=2))
def test_any_slip_leaves_text_that_compiles_with_its_lines_in_place(position, removed, typed):
    text = FILE[:position] + typed + FILE[position + removed :]
    repaired, _broken = salvage(text, "work.py")
    assert syntax_error(repaired) is None
    for ours, theirs in zip(repaired.split("\n"), text.split("\n"), strict=bool(repaired)):
        assert ours in (theirs, "") or "__set_aside__" in ours or ours.strip() == "pass"


TESTS = """
from work import f, g
def test_f(): assert f() == 1
def test_g(): assert g() == 2
"""
TOP_LEVEL = {
    "asks": ("n = int(input('n?'))\nprint(n)", "input()"),
    "asserts": ("assert f() == 7", "assertion"),
    "raises": ("1 / 0", "ZeroDivisionError"),
    "exits": ("import sys; sys.exit(1)", "exit()"),
    "dies": ("import os; os._exit(1)", "process"),
    "loops": ("while True:\n    try: pass\n    except: pass", "too long"),
    "floods": ("while True: print('*' * 80)", "printed"),
    "sleeps": ("import time; time.sleep(999)", "waited"),
    "window": ("import tkinter\ntkinter.Tk().mainloop()", "window"),
    "library": ("import matplotlib.pyplot as plt", "standard library"),
}


def around(code):
    return f"def f(): return 1\n{code}\ndef g(): return 2\n"


@pytest.fixture(scope="module")
def marks(tmp_path_factory):
    submissions = {name: around(code) for name, (code, _words) in TOP_LEVEL.items()}
    submissions |= {
        "prints": around("print(f())"),
        "unwritten": "def f(): return 1",
        "broken": "def f(): return 1\ndef g()\n    return 2",
        "annotation": around("class A:\n    def m(self) -> A: pass\nA()"),
        "package": {"work.py": "from lib.parts import *", "lib/parts.py": around("")},
    }
    toml = "[limits]\ncpu_seconds = 0.3\nwait_seconds = 0.3"
    return grade(make_course(tmp_path_factory.mktemp("c"), TESTS, around(""), submissions, toml))


@pytest.mark.parametrize("name", TOP_LEVEL)
def test_top_level_code_costs_nothing_and_is_reported(marks, name):
    assert marks[name].score == 2
    (note,) = marks[name].notes
    assert note["location"]["line"] == 2
    assert TOP_LEVEL[name][1] in note["message"]


def test_the_rest_of_a_file_is_graded(marks):
    assert [marks[name].score for name in ("prints", "annotation", "package")] == [2, 2, 2]
    assert marks["unwritten"].failures == marks["broken"].failures == {"g": "exception"}
    assert marks["broken"].feedback("g")["location"]["line"] == 2
    assert "colon" in marks["broken"].notes[0]["message"]


def test_an_exercise_can_turn_salvage_off(tmp_path):
    submissions = {"broken": around("def h(:"), "raises": around("1 / 0"), "right": around("")}
    marks = grade(make_course(tmp_path, dedent(TESTS), around(""), submissions, "salvage = false"))
    assert [m.score for m in marks.values()] == [0, 0, 2]


def test_top_level_prints_and_questions_do_not_reach_a_test(tmp_path):
    tests = """
    import io, work
    def test_echo(capsys, monkeypatch):
        monkeypatch.setattr("sys.stdin", io.StringIO("a"))
        work.echo()
        assert capsys.readouterr().out.split() == ["a"]
    """
    right = "def echo(): print(input())\n"
    assert (
        grade(make_course(tmp_path, tests, right, {"a": right + "print(1)\necho()"}))["a"].score
        == 1
    )
