"""A grader's files of bare asserts or doctests."""

import ast
from textwrap import dedent

import pytest
from courses import bareme, grade, make_course

from bareme.source_text.examples.graders import with_pytest_files
from bareme.support.errors import UserError

REFERENCE = """
import random
calls = 0

def double(x): return 2 * x
def ordered(items): return sorted(items)
def empty(items): items.clear()
def greet(name): print("Hello", name)
def inverse(x): return 1 / x
def roll(): return random.randint(1, 6)
def evens(): yield from (0, 2, 4)

def count():
    global calls
    calls += 1
    return calls

class Stack:
    def __init__(self): self.items = []
    def push(self, item): self.items.append(item)
    def pop(self): return self.items.pop()
    def size(self): return len(self.items)
"""


def converted(text, name="test_work.py", reference=REFERENCE):
    solution = {"work.py": reference.encode()} if reference else {}
    return with_pytest_files({name: dedent(text).encode()}, solution, lambda test: False)[0]


def last_check(text, **options):
    (source,) = converted("from work import *\n" + text.replace("; ", "\n"), **options).values()
    return "; ".join(map(ast.unparse, ast.parse(source).body[-1].body[1:]))


SET_UPS = {
    "unrelated data is left out": (
        "a = [1]; b = [2]; assert ordered(b) == [2]",
        "b = [2]; assert ordered(b) == [2]",
    ),
    "the latest value counts": (
        "a = [1]; empty(a); a = [2]; assert ordered(a) == [2]",
        "a = [2]; assert ordered(a) == [2]",
    ),
    "a check that changes something is done again, without its verdict": (
        "s = Stack(); s.push(1); assert s.size() == 1; assert s.pop() == 1; assert s.size() == 0",
        "s = Stack(); s.push(1); s.pop(); assert s.size() == 0",
    ),
    "a change to another object of the class, which must not reach this one": (
        "a = Stack(); b = Stack(); a.push(1); assert b.size() == 0",
        "a = Stack(); b = Stack(); a.push(1); assert b.size() == 0",
    ),
    "a change through another name": (
        "a = [1]; b = a; empty(b); assert ordered(a) == []",
        "a = [1]; b = a; empty(b); assert ordered(a) == []",
    ),
    "an argument that must be left alone": (
        "a = [2, 1]; assert ordered(a) == [1, 2]; assert a == [2, 1]",
        "a = [2, 1]; ordered(a); assert a == [2, 1]",
    ),
    "an iterator is used up": (
        "g = evens(); assert list(g) == [0, 2, 4]; assert list(g) == []",
        "g = evens(); list(g); assert list(g) == []",
    ),
    "a seed": (
        "import random; random.seed(1); assert roll() == 2; assert roll() == 5",
        "random.seed(1); roll(); assert roll() == 5",
    ),
    "a global of the solution": (
        "assert count() == 1; assert double(1) == 2; assert count() == 2",
        "count(); assert count() == 2",
    ),
    "a loop over cases": (
        "for x, y in [(1, 2), (3, 6)]: assert double(x) == y",
        "x = 3; y = 6; assert double(x) == y",
    ),
    "a main block": (
        "if __name__ == '__main__':\n  x = 1\n  assert double(x) == 2\n  print('ok')",
        "x = 1; assert double(x) == 2",
    ),
    "a string over two lines": ('assert double("""a\nb""")', "assert double('a\\nb')"),
}


@pytest.mark.parametrize("case", SET_UPS)
def test_a_check_gets_the_set_up_that_it_needs(case):
    script, expected = SET_UPS[case]
    assert last_check(script) == expected


@pytest.mark.parametrize(("top", "failed"), [("items[-1]", []), ("items.pop()", ["top"])])
def test_a_method_that_must_leave_its_object_alone_fails_its_own_check(top, failed):
    """The script would fail at `size`, in whose own check nothing calls `top`."""
    stack = REFERENCE + "    def top(self): return self.{}\n"
    script = "s = Stack()\ns.push(1)\ns.push(2)\nassert s.top() == 2\nassert s.size() == 2"
    (source,) = converted(script, reference=stack.format("items[-1]")).values()
    names = {}
    exec(stack.format(top) + source.decode().replace("from work import Stack", ""), names)
    failures = []
    for method, test in (("top", "test_Stack_1"), ("size", "test_Stack_2")):
        try:
            names[test]()
        except AssertionError:
            failures.append(method)
    assert failures == failed


def test_without_a_reference_any_call_may_change_its_argument():
    script = "a = [1]; assert take(a) == 1; assert take(a) is None"
    assert last_check(script, reference="") == "a = [1]; take(a); assert take(a) is None"


@pytest.mark.parametrize(
    "files",
    [
        {"test_a.py": b"assert True\ndef test_a(): '''>>> 1'''"},
        {"test_a.py": b"assert (("},
        {"test_a.py": b"from other import *", "helper.py": b"assert 1", "test_in.txt": b"1 2"},
        {"test_a.py": b"def test_a(): doctest.testfile('test.txt')", "test.txt": b">>> 1\n1"},
    ],
)
def test_other_files_are_left_as_they_are(files):
    assert with_pytest_files(files, {}, lambda test: False) == (files, {}, [])


def test_an_example_that_is_not_python_is_an_error():
    with pytest.raises(UserError, match=r"tests.txt: the example “double\(”"):
        converted(">>> double(\n2", "tests.txt")


def test_a_long_line_may_be_wrapped_with_no_dots():
    session = ">>> from work import *\n>>> a = [3,\n2,\n  1]\n>>> ordered(a +\n[0])\n[0, 1, 2, 3]"
    (source,) = (
        text for name, text in converted(session, "tests.txt").items() if name.endswith(".py")
    )
    check = ast.unparse(ast.parse(source).body[-1])
    assert "a = [3, 2, 1]" in check
    assert "shown(ordered(a + [0]), capsys) == '[0, 1, 2, 3]'" in check


SESSION = """
>>> from work import *
>>> double(2)
4
>>> greet("Ada")
Hello Ada
>>> s = Stack()
>>> s.push("a")
>>> s.pop()
'a'
>>> s.size()
0
>>> inverse(0)
Traceback (most recent call last):
ZeroDivisionError: division by zero
>>> ordered(range(9))  # doctest: +ELLIPSIS
[0, 1, ..., 8]
>>> double(1)  # doctest: +SKIP
3
"""


def test_asserts_and_doctests_are_graded_and_handed_out(tmp_path):
    asserts = "from work import double\nassert double(0) == 0\nassert double(5) == 10"
    files = {
        "graders/ex/test_session.txt": SESSION,
        "graders/ex/test_secret.txt": ">>> double(4321)\n8642",
        "graders/ex/test_documented.py": 'import work\ndef f():\n """>>> work.inverse(2)\n 0.5"""',
    }
    submissions = {
        "right": REFERENCE,
        "floats": REFERENCE.replace("2 * x", "2.0 * x"),
        "keeps": REFERENCE.replace("items.pop()", "items[-1]"),
    }
    toml = '[checks."test_secret.txt"]\nhidden = true'
    marks = grade(make_course(tmp_path, asserts, REFERENCE, submissions, toml, files))
    scores = {student: report.score for student, report in marks.items()}
    assert scores == {"right": 10, "floats": 8, "keeps": 9}
    assert "s.size()" in marks["keeps"].text
    assert "4321" not in marks["floats"].text
    assert bareme("handout", "kit", cwd=tmp_path).returncode == 0
    given = b"".join(path.read_bytes() for path in tmp_path.glob("kit/graders/ex/*"))
    assert b"double(5)" in given
    assert b"4321" not in given


CONSOLE = """
>>> from work import *
>>> s = Stack(); s.push(1); s.push(2); s.pop()
2
>>> double(_)
4
>>> greet("Ada"); s.pop()
Hello Ada
1
>>> _ + s.size()
1
>>> for n in (1, 2):
...     double(n)
2
4
>>> import io, pprint, sys
>>> pprint.pprint(ordered("ba"))
['a', 'b']
>>> sys.stdin = io.StringIO("Ada")
>>> greet(input())
Hello Ada
"""


def test_examples_behave_as_in_a_console(tmp_path):
    submissions = {"right": REFERENCE, "triples": REFERENCE.replace("2 * x", "3 * x")}
    files = {"graders/ex/test_console.txt": CONSOLE}
    marks = grade(make_course(tmp_path, "", REFERENCE, submissions, files=files))
    assert [report.score for report in marks.values()] == [7, 5]


def test_an_assert_counts_however_many_helpers_lead_to_it(tmp_path):
    tests = """
    from work import double
    def same(got, expected): assert got == expected
    def try_on(x): same(double(x), x + x)
    def main(): same(double(5), 10)
    assert double(1) == 2
    try_on(3)
    main()
    """
    right = "def double(x): return 2 * x"
    submissions = {f"but_{n}": f"{right} + (x == {n})" for n in (1, 3, 5)}
    marks = grade(make_course(tmp_path, dedent(tests), right, {"right": right, **submissions}))
    assert marks.pop("right").score == 3
    assert [mark.score for mark in marks.values()] == [2, 2, 2]
