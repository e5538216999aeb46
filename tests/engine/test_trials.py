"""A student's own trials run before every check, and may cost a mark: never silently."""

import ast

import pytest
from courses import grade, make_course

from bareme.source_text.top_level import trials_in

COUNTER = """
class Ticket:
    sold = 0

    def __init__(self):
        type(self).sold += 1
        self.number = self.sold
"""
DIARY = """
def note(line):
    with open("diary.txt", "a") as file:
        print(line, file=file)
    with open("diary.txt") as file:
        return len(file.readlines())
"""


@pytest.mark.parametrize(
    ("right", "check", "trial", "mistake"),
    [
        (COUNTER, "Ticket().number == 1", "mine = Ticket()\nprint(mine.number)", ("+= 1", "+= 2")),
        (DIARY, "note('a') == 1", "for word in 'ab':\n    note(word)", ("readlines", "read")),
    ],
    ids=["a counter", "a file"],
)
def test_the_teacher_is_told_when_trials_cost_a_mark(tmp_path, right, check, trial, mistake):
    submissions = {
        "careful": f"{right}\nif __name__ == '__main__':\n    exec({trial!r})",
        "tries": f"{right}\n{trial}",
        "wrong": f"{right.replace(*mistake)}\n{trial}",
    }
    tests = f"from work import *\ndef test_first(): assert {check}"
    marks = grade(make_course(tmp_path, tests, right, submissions))
    found = {
        name: (report.score, [note["code"] for note in report.notes if note.get("attention")])
        for name, report in marks.items()
    }
    assert found == {"careful": (1, []), "tries": (0, ["trials"]), "wrong": (0, [])}
    assert marks["tries"].notes[-1]["location"]["source"] == trial.split("\n")[0]


def test_a_main_block_is_no_reason_to_grade_twice():
    assert not trials_in(ast.parse(COUNTER + "if __name__ == '__main__':\n    Ticket()"), ())
