"""A call that the teacher types becomes a check, or is refused with the cause."""

import msgspec
import pytest
from editing.workbench import CORRECTION, FIRST_ITEM

from bareme.exercises.deriving.typed_calls import check_for
from bareme.grading.batch.worker import workers
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError

pytestmark = pytest.mark.xdist_group("editing")
REFERENCE = """
import math
import random
def secret(n): return n
def root(n):
    if n < 0: raise ValueError("negative")
    return math.sqrt(n)
def order(items): items.sort()
def greet(name): print("Hello", name)
def find(items, x):
    if x in items: return items.index(x)
def letters(word): return list(set(word))
def roll(n): return random.randint(1, n)
"""
ASKED = "root", "order", "greet", "find", "letters", "roll"
EXERCISE = Exercise(
    "lab",
    Definition("Lab", ["lab.py"], questions={n: QuestionSpec(defines=[f"lab.{n}"]) for n in ASKED}),
    grader={},
    reference={"lab.py": REFERENCE.encode()},
    template={},
)


def check(question, typed):
    return workers.call(check_for, msgspec.msgpack.encode(EXERCISE), question, typed)


@pytest.mark.parametrize(
    ("typed", "body"),
    [
        ("root(4)", "assert root(4) == about(2.0)"),
        ("  >>> root(4)\n  2.0", "assert root(4) == about(2.0)"),
        ("print(root(\u00a04))", "assert root(4) == about(2.0)"),
        ("assert root(4) == 2", "assert root(4) == about(2.0)"),
        ("assert root(math.pi) > 1", "import math\nassert (root(math.pi) > 1) == True"),
        ("2 == root(4)", "assert root(4) == about(2.0)"),
        ("root(-1)", "with raises(ValueError):\n    root(-1)"),
        ("order([2, 1])", "argument_1 = [2, 1]\norder(argument_1)\nassert argument_1 == [1, 2]"),
        ("t = [1, 2]; order(t)", "t = [1, 2]\norder(t)\nassert t == [1, 2]"),
        ("greet('Zoé')", "greet('Zoé')\nassert printed(capsys) == 'Hello Zoé'"),
        ("find([1], 2)", "assert find([1], 2) is None"),
        ("letters([2, 1, 2])", "assert letters([2, 1, 2]) == any_order([1, 2])"),
    ],
)
def test_the_reference_gives_the_expected_value(executor, typed, body):
    assert check(next(name for name in ASKED if name in typed), typed).body == body


@pytest.mark.parametrize(
    ("question", "typed", "cause"),
    [
        ("root", "root(4", "it is not Python"),
        ("root", "root(4)\n2.0", "its last line must be a call"),
        ("root", "rot(4)", "it does not use `root`"),
        ("root", "root(n)", "does not define `n`"),
        ("root", "root(4) == 3", "the correction gives `2.0`"),
        ("root", "root('4')", "ends with `TypeError"),
        ("root", "root(secret(4))", "students do not have `secret`"),
        ("root", "root(find([4], 4))", "needs the later question find"),
        ("root", "while True: pass\nroot(4)", "takes too long"),
        ("roll", "roll(6)", "does not always give the same result"),
    ],
)
def test_a_call_that_would_be_unfair_is_refused(executor, question, typed, cause):
    with pytest.raises(UserError, match=cause):
        check(question, typed)


def test_a_call_that_needs_an_earlier_answer_builds_on_it(executor):
    assert check("find", "find([2], root(4))").builds_on == ["root"]


def test_a_typed_check_counts_at_once_and_can_be_removed(lab):
    lab.change(drafts="not_asked")
    before = lab.files
    lab.change(calls={"double": ("double(31415)", True)})
    assert (lab.scores(FIRST_ITEM)["double"], lab.scores(CORRECTION)["double"]) == (0.5, 1)
    (row,) = (row for row in lab.settings.rows if row.is_typed)
    assert (row.title, row.hidden) == ("Added call 1", True)
    lab.change({f"check/decision/{row.table}": "removed"})
    assert lab.files == before


def test_a_program_takes_typed_answers_and_the_teacher_says_what_counts(bench):
    bench.bring('print("Hello", input("Name? "))')
    bench.change({"question/case/lab": "refused"}, calls={"lab": ("Anne-Marie\n", True)})
    assert "('Name? ', 'Anne-Marie')" in bench.text("graders", "test_lab_typed.py")
    assert bench.settings.fields["question/case/lab"] == "refused"
    assert bench.scores('print("Hello ", input())') == {"lab": 1}
    assert bench.scores('print("hello", input())') == {"lab": 0}
