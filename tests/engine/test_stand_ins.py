"""An ordinary suite passes as it does under plain pytest, and the second run confirms it."""

import subprocess
import sys

import pytest
from courses import grade, make_course, write

WORK = """
import collections, contextlib, dataclasses, datetime, decimal, enum, fractions, functools
import json, random, sys, typing

LIMIT, NOTHING, TABLE = 3, None, {"a": [1]}
Point = collections.namedtuple("Point", "x y")
class Pair(typing.NamedTuple):
    a: int
    b: int = 2
    def total(self): return self.a + self.b
class Colour(enum.Enum):
    RED = 1
    BLUE = 2
class Level(enum.IntEnum):
    LOW = 1
@dataclasses.dataclass(frozen=True, order=True)
class Item:
    name: str
    count: int = 0
class Refused(ValueError):
    def __init__(self, reason, code):
        super().__init__(reason)
        self.code = code
class Stack(list):
    def push(self, value): self.append(value)
class Shape:
    made = 0
    def __init__(self, size=1):
        self.size, self.grid = size, [[0, 0], [0, 0]]
        Shape.made += 1
    @property
    def area(self): return self.size ** 2
    @area.setter
    def area(self, value): self.size = value ** 0.5
    @classmethod
    def unit(cls): return cls(1)
    @staticmethod
    def sides(): return 4
    def name(self): return "shape"
    def describe(self): return "a " + self.name()
    def corner(self): return self.grid[0][0]
class Square(Shape): pass
class Slim: __slots__ = ("size",)
class Sealed:
    @property
    def size(self): return 1
class Loud:
    def __setattr__(self, name, value): print(name)
class Vector:
    def __init__(self, *xs): self.xs = xs
    def __add__(self, o): return Vector(*map(sum, zip(self.xs, o.xs)))
    def __mul__(self, k): return Vector(*(x * k for x in self.xs))
    __rmul__ = __mul__
    def __eq__(self, o): return self.xs == getattr(o, "xs", o)
    def __hash__(self): return hash(self.xs)
    def __len__(self): return len(self.xs)
    def __getitem__(self, i): return self.xs[i]
    def __contains__(self, x): return x in self.xs
    def __neg__(self): return self * -1
    def __repr__(self): return f"Vector{self.xs}"
class Door:
    open = False
    def __enter__(self): self.open = True; return self
    def __exit__(self, kind, error, trace): self.open = False; return kind is KeyError
@contextlib.contextmanager
def noting(log):
    log.append("in"); yield 5; log.append("out")
def same(x): return x
def refuse(): raise Refused("no", 7)
def parse(text): return json.loads(text)
def count():
    n = 0
    while True: n += (yield n) or 1
def apply(f, *a): return f(*a)
def adder(n): return lambda x: x + n
def twice(f):
    @functools.wraps(f)
    def wrapper(x): return f(f(x))
    return wrapper
def sort(xs): xs.sort()
def rename(node): node.name += "!"
def greet(): print("Hello", input("Name? ")); print("é", file=sys.stderr)
def roll(): return random.randint(1, 10**6)
def read(path): return open(path).read()
def letters(word): return collections.Counter(word)
def groups(): return collections.defaultdict(list, a=[1])
def over(n): return n > LIMIT
def leave(): sys.exit(3)
def vectors(): return {Vector(1), Vector(2)}
"""
TESTS = """
import collections, copy, dataclasses, datetime, decimal, enum, fractions, io, json
import math, random, types, unittest
from unittest import mock
import pytest
import work
from work import (LIMIT, NOTHING, TABLE, Colour, Door, Item, Level, Pair, Point, Refused, Shape,
                  Square, Stack, Vector, same)

@pytest.mark.parametrize("value", [
    (1, (2.5, None)), {1, 2}, frozenset("ab"), {(1, 2): [True]}, b"\\xff", bytearray(b"a"), 1j,
    -0.0, math.inf, "é\\ud800", range(1, 9, 2), fractions.Fraction(1, 3), decimal.Decimal("1.10"),
    datetime.datetime(2020, 1, 2, 3), collections.deque([1], 2), collections.OrderedDict(a=1),
], ids=range(16))
def test_values(value):
    back = same(value)
    assert type(back) is type(value) and repr(back) == repr(value) or type(value) is frozenset
    assert back == value
def test_not_a_number(): assert math.isnan(same(math.nan))
def test_wide_integers(): assert same([2 ** 64, -3 ** 99]) == [2 ** 64, -3 ** 99]
def test_long_integer(): assert same(7 ** 9000) == 7 ** 9000
def test_constants(): assert LIMIT == 3 and NOTHING is None and type(TABLE) is dict
def test_identity():
    xs, thing, shape = [1], object(), Shape()
    assert same(xs) is xs and same(thing) is thing and same(shape) is shape
    assert shape.grid is shape.grid and Shape() is not shape
def test_changed_in_place():
    xs = [3, 1, 2]
    work.sort(xs)
    assert xs == [1, 2, 3]
def test_change_through_an_attribute():
    shape = Shape()
    shape.grid[0][0] = 9
    assert shape.corner() == 9
def test_shared_rows():
    shape = Shape()
    shape.grid = [[0]] * 2
    shape.grid[1][0] = 4
    assert shape.corner() == 4
def test_classes():
    square = Square.unit()
    assert isinstance(square, Shape) and type(square) is Square and issubclass(Square, Shape)
    assert not isinstance(Shape(), Square) and Shape.sides() == 4 and Shape.made >= 2
    assert type(square).__name__ == "Square" and not hasattr(square, "nope")
def test_property():
    shape = Shape(3)
    shape.area = 16
    assert shape.size == 4 and shape.area == pytest.approx(16)
def test_assignments_that_run_code_happen_at_once(capsys):
    with pytest.raises(AttributeError): work.Slim().colour = 1
    with pytest.raises(AttributeError): work.Sealed().size = 2
    with pytest.raises(TypeError): Shape().__class__ = 1
    work.Loud().size = 1
    assert capsys.readouterr().out == "size\\n"
def test_assignments_keep_their_order():
    shape, row = Shape(), [1]
    shape.size = 2; shape.size = 3; shape.grid = [row]; row[0] = 7
    assert (shape.area, shape.corner()) == (9, 7)
    held = vars(shape)
    shape.size = 5
    assert held["size"] == 5
def test_subclass():
    class Round(Shape):
        def __init__(self): super().__init__(5)
        def name(self): return "round " + super().name()
    assert Round().describe() == "a round shape" and Round().size == 5
def test_operators():
    assert Vector(1, 2) + Vector(1, 1) == Vector(2, 3) != Vector(0)
    assert 2 * Vector(1) == Vector(1) * 2 == (2,) and -Vector(1) == Vector(-1)
    assert len(Vector(1, 2)) == 2 and 2 in Vector(2) and list(Vector(4, 5)) == [4, 5]
    assert repr(Vector(1)) == "Vector(1,)" and work.vectors() == {Vector(2), Vector(1)}
def test_copy():
    shape = Shape()
    twin = copy.deepcopy(shape)
    twin.grid[0][0] = 1
    assert shape.corner() == 0 and twin.corner() == 1
def test_generator():
    numbers = work.count()
    assert isinstance(numbers, types.GeneratorType)
    assert [next(numbers), next(numbers), numbers.send(10)] == [0, 1, 11]
def test_context_managers():
    log = []
    with Door() as door, work.noting(log) as five:
        assert door.open and five == 5 and log == ["in"]
    with Door(): raise KeyError
    assert not door.open and log == ["in", "out"]
def test_own_exception():
    with pytest.raises(Refused, match="^no$") as caught: work.refuse()
    assert caught.value.code == 7 and caught.value.args == ("no",)
    assert isinstance(caught.value, ValueError)
def test_library_exceptions():
    with pytest.raises(json.JSONDecodeError, match="Expecting"): work.parse("{")
    with pytest.raises(FileNotFoundError): work.read("absent")
    with pytest.raises(SystemExit) as caught: work.leave()
    assert caught.value.code == 3
def test_exception_from_a_callback():
    class Mine(Exception): pass
    def fail(): raise Mine(1)
    with pytest.raises(Mine): work.apply(fail)
def test_enums():
    assert Colour(1) is Colour.RED is Colour["RED"] and Colour.RED != Colour.BLUE
    assert [c.name for c in Colour] == ["RED", "BLUE"] and isinstance(Colour.RED, enum.Enum)
    assert Level.LOW == 1 and Level.LOW + 1 == 2 and {Colour.RED: 1}[same(Colour.RED)] == 1
def test_named_tuples():
    x, y = point = Point(1, 2)
    assert point == (1, 2) and point.y == y and isinstance(point, tuple) and Pair(1).total() == 3
    assert point._replace(x=5) == Point(5, 2)
def test_dataclass():
    assert Item("a") == Item("a", 0) < Item("b") and dataclasses.is_dataclass(Item)
    assert dataclasses.asdict(Item("a", 1)) == {"name": "a", "count": 1}
    with pytest.raises(dataclasses.FrozenInstanceError): Item("a").count = 2
def test_list_subclass():
    stack = Stack([1])
    stack.push(2); stack.append(3); stack[0] = 0
    assert stack == [0, 2, 3] and stack.pop() == 3 and len(stack) == 2
def test_collections():
    assert work.letters("aab").most_common(1) == [("a", 2)] and work.groups()["b"] == []
def test_callbacks():
    assert work.apply(lambda a, b: a - b, 5, 3) == 2 and work.adder(1)(2) == 3
    assert work.apply(str.upper, "a") == "A" and work.apply(int, "4") == 4
    def inc(x): return x + 1
    assert work.twice(inc)(0) == 2 and work.twice(inc).__name__ == "inc"
def test_objects_of_the_test():
    node, spy = types.SimpleNamespace(name="a"), mock.Mock(return_value=1)
    work.rename(node); work.apply(spy, [1], "x")
    assert node.name == "a!"
    spy.assert_called_once_with([1], "x")
def test_standard_input(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("Ada\\n"))
    work.greet()
    assert capsys.readouterr() == ("Name? Hello Ada\\n", "é\\n")
def test_patched_input_and_print():
    with mock.patch("builtins.input", side_effect=["Bo"]), mock.patch("builtins.print") as shown:
        work.greet()
    shown.assert_any_call("Hello", "Bo")
def test_patched_random(monkeypatch):
    monkeypatch.setattr(random, "randint", lambda a, b: 4)
    assert work.roll() == 4
def test_seed():
    random.seed(5); first = work.roll(); random.seed(5)
    assert work.roll() == first
def test_patched_global(monkeypatch):
    monkeypatch.setattr(work, "LIMIT", 10)
    assert not work.over(5)
def test_temporary_file(tmp_path):
    (tmp_path / "a.txt").write_text("hi")
    assert work.read(tmp_path / "a.txt") == "hi"
class TestOld(unittest.TestCase):
    def setUp(self): self.shape = Shape(2)
    def test_unittest(self):
        self.assertIsInstance(self.shape, Shape)
        self.assertDictEqual(TABLE, {"a": [1]})
        for n in range(2):
            with self.subTest(n=n): self.assertEqual(same(n), n)
        with self.assertRaises(Refused): work.refuse()
"""


@pytest.mark.parametrize(
    ("reference", "start"),
    [(WORK, {}), (None, {}), (WORK, {"BAREME_START": "spawn"})],
    ids=["reference", "alone", "spawn"],
)
def test_a_right_answer_passes_everything(tmp_path, reference, start):
    course = make_course(tmp_path, TESTS, reference, {"right": WORK})
    marks = grade(course, **start)["right"]
    assert {name: marks.feedback(name) for name in marks.failures} == {}
    assert marks.score == 50
    unconfirmed = {name for name, check in marks.checks.items() if not check["tamper_proof"]}
    # Only a reference can show that `send` may be given one of the test's values.
    expected = {"subclass", "enums", "dataclass"} | (set() if reference else {"generator"})
    assert (unconfirmed, marks.notes) == (expected, [])


def test_plain_pytest_agrees(tmp_path):
    write(tmp_path, {"work.py": WORK, "test_work.py": TESTS})
    command = [sys.executable, "-m", "pytest", "-q", "--disable-plugin-autoload", "--basetemp=t"]
    assert (
        "50 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    )


COUNTER = """
START = 1
class Base:
    def twice(self): return 2 * self.value()
class Counter:
    n = 0
    def tick(self): self.n += 1; return self.n
def f(x): return x
"""
SUITES = {
    "object-made-at-import": """
        from work import Counter
        counter = Counter()
        def test_one(): assert counter.tick() == 1
        def test_two(): assert counter.tick() == 2
    """,
    "constant-as-parameter": """
        import pytest, work
        @pytest.mark.parametrize("n", [work.START, work.START])
        def test_n(n): assert type(n) is int and n == 1
    """,
    "subclass-at-import": """
        from work import Base, Counter
        class Three(Base):
            def value(self): return 3
        def test_one(): assert Three().twice() == 6
        def test_two(): assert Counter().tick() == 1
    """,
    "star-import": """
        from work import *
        def test_one(): assert Counter().tick() == START
        def test_two(): assert f(2) == 2
    """,
    "module-fixture": """
        import pytest
        from work import Counter
        @pytest.fixture(scope="module")
        def counter(): return Counter()
        def test_one(counter): assert counter.tick() == 1
        def test_two(counter): assert counter.tick() == 2
    """,
    "import-inside-a-test": """
        def test_one():
            import work
            assert work.Counter().tick() == 1
        def test_two():
            from work import START
            assert START == 1
    """,
}


@pytest.mark.parametrize("reference", [COUNTER, None], ids=["reference", "alone"])
@pytest.mark.parametrize("name", SUITES)
def test_suites_that_use_the_student_early_or_in_order(tmp_path, name, reference):
    wrong = COUNTER.replace("+= 1", "+= 5").replace("START = 1", "START = 0").replace("2 *", "")
    wrong = wrong.replace("return x", "return 0")
    submissions = {"a-right": COUNTER, "b-wrong": wrong, "c-right": COUNTER}
    marks = grade(make_course(tmp_path, SUITES[name], reference, submissions))
    assert [m.score for m in marks.values()] == [2, 0, 2]


def test_an_impostor_cannot_answer_through_operators(tmp_path):
    tests = """
    import unittest, pytest
    from work import f
    def test_close(): assert abs(f(2.5) - 2.5) < 1e-9
    def test_approx(): assert f(2.5) == pytest.approx(2.5)
    def test_order(): assert 2 < f(2.5) < 3
    def test_in(): assert 3 in f([3])
    def test_prefix(): assert f("abc").startswith("ab")
    class TestOld(unittest.TestCase):
        def test_almost(self): self.assertAlmostEqual(f(2.5), 2.5)
        def test_subtest(self):
            with self.subTest(): self.assertEqual(f(1), 1)
    """
    impostor = """
    class Yes:
        __sub__ = __rsub__ = lambda s, o: 0
        __lt__ = __gt__ = __contains__ = startswith = lambda s, o: True
        def __eq__(s, o): return type(o) is not object
    def f(x): return Yes()
    """
    marks = grade(make_course(tmp_path, tests, "def f(x): return x", {"yes": impostor}))["yes"]
    assert (marks.score, len(marks.failures)) == (0, 7)


def test_helpers_of_helpers_and_fixtures_reach_the_student(tmp_path):
    files = {
        "graders/ex/inner.py": "from work import f\ndef call(x): return f(x)",
        "graders/ex/outer.py": "import inner\ndef twice(x): return 2 * inner.call(x)",
        "graders/ex/other.py": "from work import START\ndef start(): return START",
        "graders/ex/conftest.py": "import pytest, other\n"
        "@pytest.fixture\ndef start(): return other.start()",
    }
    tests = """
    from outer import twice
    def test_helper(): assert twice(2) == 4
    def test_fixture(start): assert start == 1
    """
    submissions = {"a": COUNTER, "b": "START = 0\ndef f(x): return 0", "c": COUNTER}
    marks = grade(make_course(tmp_path, tests, COUNTER, submissions, files=files))
    assert [m.score for m in marks.values()] == [2, 0, 2]


@pytest.mark.parametrize(
    ("test", "right", "wrong"),
    [
        ("t = (1, 2); assert f(t) is not t", "(*t,)", "t"),
        (
            "random.seed(1); f(()); assert random.random() == random.Random(1).random()",
            "t",
            "random.random()",
        ),
    ],
)
def test_what_did_not_happen_does_not_pass_for_everyone(tmp_path, test, right, wrong):
    tests = f"import random\nfrom work import f\ndef test_f(): {test}"
    right, wrong = (f"import random\ndef f(t): return {result}" for result in (right, wrong))
    marks = grade(make_course(tmp_path, tests, right, {"right": right, "wrong": wrong}))
    assert marks["right"].verdicts == {"f": "pass"}
    assert marks["wrong"].verdicts == {"f": "wrong_answer"}


def test_a_warning_that_pytest_would_keep_out_of_the_output_is_kept_out(tmp_path):
    tests = "from work import f\ndef test_quiet(capsys): f(); assert not capsys.readouterr().err"
    submissions = {
        "warns": "import warnings\ndef f(): warnings.warn('old')",
        "logs": "import logging\ndef f(): logging.warning('odd')",
        "prints": "import sys\ndef f(): print('odd', file=sys.stderr)",
    }
    marks = grade(make_course(tmp_path, tests, "def f(): return", submissions))
    statuses = {name: [q["status"] for q in m.questions.values()] for name, m in marks.items()}
    assert statuses == {"warns": ["passed"], "logs": ["passed"], "prints": ["failed"]}


def test_a_character_written_in_two_parts_is_read_whole(tmp_path):
    tests = "from work import f\ndef test_f(capsys): f(); assert capsys.readouterr().out == '\\xe9'"
    parts = """
    import sys
    def f():
        for byte in (0xC3, 0xA9): sys.stdout.buffer.write(bytes([byte]))
    """
    course = make_course(tmp_path, tests, "def f(): print('\\xe9', end='')", {"a": parts})
    assert grade(course)["a"].verdicts == {"f": "pass"}
