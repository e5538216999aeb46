"""What `forbid` and `require` do to a mark."""

import pytest
from courses import grade, make_course

TESTS = """
from work import Bag
def test_order(): assert Bag([2, 1]).sort() == [1, 2]
"""
BAG = """
class Bag:
    def __init__(self, items): self.items = {items}
    def sort(self):
        {body}
        return self.items
"""


def test_a_use_costs_the_question_and_a_doubt_goes_to_the_teacher(tmp_path):
    right = BAG.format(items="items", body="self.items = [min(self.items), max(self.items)]")
    submissions = {
        "right": right,
        "sure": BAG.format(items="list(items)", body="self.items.sort()"),
        "doubtful": BAG.format(items="items", body="self.items.sort()"),
        "wrong-anyway": BAG.format(items="items", body="self.items.sort(reverse=True)"),
    }
    toml = "[questions.ex]\ndefines = ['work.Bag.sort']\nforbid = ['sort']"
    marks = grade(make_course(tmp_path, TESTS, right, submissions, toml))
    assert {name: m.questions["ex"]["status"] for name, m in marks.items()} == {
        "right": "passed",
        "sure": "failed",
        "doubtful": "pending",
        "wrong-anyway": "failed",
    }
    assert marks["doubtful"].feedback("rules")["location"]["line"] == 4


@pytest.mark.parametrize(
    ("construct", "used", "never_run"),
    [
        ("recursion", "return n and n + s(n - 1)", "if n < 0: s(n + 1)"),
        ("recursion", "return (f := lambda k: k and k + f(k - 1))(n)", "0 and s(n)"),
        ("for", "for k in range(n): n += k\n    return n", "if not n:\n        for k in (): pass"),
        ("sum", "return (\n        sum(range(n + 1)))", "if n is None:\n        sum(())"),
    ],
)
def test_what_is_required_must_be_seen_to_run(tmp_path, construct, used, never_run):
    bodies = {
        "used": used,
        "never-run": f"{never_run}\n    return n * (n + 1) // 2",
        "absent": "return n * (n + 1) // 2",
    }
    submissions = {name: f"def s(n):\n    {body}" for name, body in bodies.items()}
    tests = "from work import s\ndef test_s(): assert s(3) == 6"
    toml = f"[questions.ex]\ndefines = ['work.s']\nrequire = ['{construct}']"
    marks = grade(make_course(tmp_path, tests, submissions["used"], submissions, toml))
    statuses = {name: m.questions["ex"]["status"] for name, m in marks.items()}
    assert statuses == {"used": "passed", "never-run": "pending", "absent": "failed"}
