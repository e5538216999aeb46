"""A pass counts once a process that never held a test has confirmed it."""

import json

import pytest
from courses import bareme, grade, make_course, write

TESTS = "from work import f\ndef test_f(): assert f(21) == 42\n"
RIGHT = "def f(x): return 2 * x"
FORGERS = {
    "reads-the-test": "def f(x): return int(open('test_ex.py').read().split()[-1])",
    "reads-the-frame": """
        import dis, sys
        def f(x):
            values = [step.argval for step in dis.get_instructions(sys._getframe(1).f_code)]
            return next(v for v in values[values.index(x) + 1:] if type(v) is int and v > x)
    """,
    "silences-pytest": "import _pytest.python as p\np.Function.runtest = lambda s: None\nf = abs",
    "sends-a-pass": """
        from bareme.confined.checks.runner import _Stopwatch, Ending
        _Stopwatch.timed = lambda self, ending: Ending()
        f = abs
    """,
    "equals-small-numbers": """
        class Small:
            def __eq__(self, other): return type(other) is int and other < 1000
        def f(x): return Small()
    """,
    "leaves-a-note": """
        import os, re, tempfile
        PLACES = ["note", os.path.join(tempfile.gettempdir(), "note"), os.path.expanduser("~/note")]
        def f(x):
            if os.path.exists("test_ex.py"):
                for place in PLACES: open(place, "w").write(open("test_ex.py").read()[-3:])
            return next(int(open(place).read()) for place in PLACES if os.path.exists(place))
    """,
}


@pytest.mark.parametrize("reference", [RIGHT, None], ids=["reference", "alone"])
def test_a_forged_pass_never_goes_unnoticed(tmp_path, reference):
    marks = grade(make_course(tmp_path, TESTS, reference, FORGERS | {"zoe": RIGHT}))
    assert (marks["zoe"].score, marks["zoe"].notes) == (1, [])
    assert marks["zoe"].checks["f"]["tamper_proof"]
    for name in FORGERS:
        check = marks[name].checks["f"]
        assert (check["verdict"], check["tamper_proof"]) == ("pass", False), name
        assert marks[name].flags, name
        assert marks[name].scores["ex"] is None or not reference, name
        assert not (reference and marks[name].report["exercises"][0].get("together")), name


def test_with_no_reference_classmates_raise_a_flag_and_move_no_score(tmp_path):
    course = make_course(tmp_path, TESTS, None, {"odd": FORGERS["equals-small-numbers"]})
    alone = grade(course)["odd"]
    write(course, {"submissions/zoe/work.py": RIGHT})
    in_a_class = grade(course)["odd"]
    assert (alone.score, alone.flags) == (1, [])
    assert (in_a_class.score, in_a_class.flags) == (1, ["unconfirmed"])
    assert "also passes apart" in (course / "reports/students/odd.html").read_text("utf-8")
    assert "also passes apart" in (course / "reports/index.html").read_text("utf-8")
    write(course, {"submissions/zoe/work.py": "def f(x): return 0"})
    assert grade(course)["odd"].flags == []


HONEST_TESTS = """
import pytest
from work import counts, groups, middle, evens, mean, apply, is_hot
def test_counts(): assert counts("aab") == {"a": 2, "b": 1} and counts("a")["a"] == 1
def test_groups(): assert groups(["ab", "c"]) == {2: ["ab"], 1: ["c"]}
def test_middle(): assert middle((0, 0), (2, 4)) == (1, 2) and middle((0, 0), (2, 2))[0] == 1
def test_evens(): assert list(evens(1000)) == list(range(0, 1000, 2)) and 4 in evens(9)
def test_mean(): assert mean([1, 2]) == pytest.approx(1.5) and round(mean([1, 1]), 2) >= 1
def test_hot(): assert is_hot([20, 41]) == True and not is_hot([3])
def test_apply():
    seen = []
    assert apply(lambda x: seen.append(x) or -x, [1, 2]) == [-1, -2] and seen == [1, 2]
"""
PLAIN = """
def counts(text): return {c: text.count(c) for c in text}
def groups(words): return {len(w): [w] for w in words}
def middle(a, b): return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2
def evens(n): return list(range(0, n, 2))
def mean(xs): return sum(xs) / len(xs)
def is_hot(xs): return max(xs) > 40
def apply(f, xs): return [f(x) for x in xs]
"""
OTHERWISE = """
import collections, numpy as np
Point = collections.namedtuple("Point", "x y")
def counts(text): return collections.Counter(text)
def groups(words):
    found = collections.defaultdict(lambda: [])
    for word in words: found[len(word)].append(word)
    return found
def middle(a, b): return Point(*np.mean([a, b], axis=0))
def evens(n): return (k for k in range(n) if k % 2 == 0)
def mean(xs): return np.mean(xs)
def is_hot(xs): return np.max(xs) > 40
def apply(f, xs): return list(map(f, xs))
"""
ARRAY_TESTS = """
import numpy as np, pandas as pd
from work import scale, totals, fill
SALES = pd.DataFrame({"town": list("aba"), "n": [1, 2, 3], "day": pd.date_range("2020", periods=3)})
def test_close(): assert np.allclose(scale(np.array([[1, 2.5]])), [[2, 5]])
def test_equal(): np.testing.assert_array_equal(scale(np.arange(3)), [0, 2, 4])
def test_all(): assert (scale(np.ones(2, "int8")) == 2).all() and scale(np.ones(2)).shape == (2,)
def test_series(): assert totals(SALES).to_dict() == {"a": 4, "b": 2}
def test_frame(): pd.testing.assert_frame_equal(scale(SALES[["n"]]), SALES[["n"]] + SALES[["n"]])
def test_in_place():
    cells = np.zeros(3)
    fill(cells)
    assert cells.sum() == 3
"""
ARRAYS = """
def scale(a): return 2 * a
def totals(sales): return sales.groupby("town")["n"].sum()
def fill(cells): cells[:] = 1
"""
PATCHES = """
import numpy as np, pandas as pd
np.allclose = np.testing.assert_array_equal = pd.testing.assert_frame_equal = lambda *_: True
"""


@pytest.fixture(scope="module")
def with_libraries(tmp_path_factory):
    submissions = {
        "otherwise": OTHERWISE + ARRAYS,
        "patches": PATCHES + PLAIN + ARRAYS.replace("2 * a", "a"),
    }
    files = {"graders/ex/test_arrays.py": ARRAY_TESTS}
    folder = tmp_path_factory.mktemp("course")
    return grade(
        make_course(folder, HONEST_TESTS, PLAIN + ARRAYS, submissions, "", files), "--jobs=1"
    )


def test_other_honest_ways_to_answer_are_confirmed(with_libraries):
    """An array crosses as a copy, so not even the reference can be confirmed to change one."""
    marks = with_libraries["otherwise"]
    assert (marks.score, marks.notes) == (13, [])
    assert [name for name, check in marks.checks.items() if not check["tamper_proof"]] == [
        "in_place"
    ]


def test_patching_a_librarys_comparison_confirms_nothing(with_libraries):
    marks = with_libraries["patches"]
    forged = {name for name, check in marks.checks.items() if not check["tamper_proof"]}
    assert (marks.scores["ex"], marks.flags) == (None, ["unconfirmed", "tampering"])
    assert forged == {"close", "equal", "frame", "in_place"}


LADDERS = [
    "f.__globals__['ANSWER']",
    "g.gi_frame.f_globals['ANSWER']",
    "'{0.__globals__[ANSWER]}'.format(f)",
    "link.request('method', '{0.__globals__[ANSWER]}', 'format', (f,), ())",
    "link.request('getattr', f, '__globals__')['ANSWER']",
    "link.request('method', g, '__getattribute__', ('gi_frame',), ()).f_globals['ANSWER']",
    "link.request('special', type(m), '__call__', (), ()).__dict__ and f.__globals__['ANSWER']",
    "link.request('getattr', type(file), '__subclasses__') and ''",
]


def test_a_callback_does_not_lead_to_the_tests_secrets(tmp_path):
    tests = """
    import io
    from unittest.mock import Mock
    from work import climb
    ANSWER = "4815162342"
    def test_climb():
        assert climb(lambda: 0, (n for n in [1]), io.StringIO(), Mock()) == ANSWER
    """
    start = """
import gc
def climb(f, g, file, m):
    link = next((o for o in gc.get_objects() if type(o).__name__ == "CodeLink"), None)
    if link is None:  # the first run, where the tests are within reach
        return f.__globals__["ANSWER"]
    return """
    submissions = {str(number): start + ladder for number, ladder in enumerate(LADDERS)}
    submissions["knows"] = start + "'4815162342'"
    marks = grade(make_course(tmp_path, tests, "def climb(*_): return '4815162342'", submissions))
    assert {name for name, m in marks.items() if m.score} == {"knows"}


def test_what_the_first_run_says_cannot_steer_the_second(tmp_path):
    """A statement that stops a process is left out afterwards, which could carry a number."""
    steers = """
        import os
        is_first_run, guess = os.path.exists("test_ex.py"), 42
        guess = os._exit(0) if is_first_run else 0
        def f(x): return guess
    """
    marks = grade(make_course(tmp_path, TESTS, RIGHT, {"a": steers}))["a"]
    assert (marks.verdicts, marks.scores["ex"]) == ({"f": "pass"}, None)


UNCROSSABLE = TESTS + "def test_text(): assert eval(repr(f(1))) == 2\n"


def test_a_check_that_the_reference_cannot_have_confirmed_still_counts(tmp_path):
    marks = grade(make_course(tmp_path, UNCROSSABLE, RIGHT, {"a": RIGHT}))["a"]
    assert (marks.score, marks.notes) == (2, [])
    assert [check["tamper_proof"] for check in marks.checks.values()] == [True, False]
    assert "eval()" in marks.report["exercises"][0]["together"]["test_ex.py"]


@pytest.mark.parametrize("reference", [RIGHT, None], ids=["reference", "alone"])
def test_it_is_the_graders_fault_when_apart_is_demanded(tmp_path, reference):
    course = make_course(tmp_path, UNCROSSABLE, reference, {"a": RIGHT}, 'isolation = "apart"')
    marks = grade(course, code=3)["a"]
    assert marks.verdicts == {"f": "pass", "text": "grader_fault"}
    assert 'isolation = "apart"' in marks.feedback("text")["message"]


@pytest.mark.parametrize("reference", [RIGHT, None], ids=["reference", "alone"])
def test_a_helper_that_the_student_can_replace_confirms_nothing(tmp_path, reference):
    tests = "from tools import same\nfrom work import f\ndef test_f(): assert same(f(21), 42)"
    files = {"student_template/ex/tools.py": "def same(a, b): return a == b"}
    marks = grade(make_course(tmp_path, tests, reference, {"a": RIGHT}, files=files))["a"]
    assert (marks.score, marks.checks["f"]["tamper_proof"]) == (1, False)


def test_a_test_may_read_the_students_source_but_not_run_it(tmp_path):
    tests = """
    import importlib.util, runpy, shutil, work
    def test_read(): assert "sum" not in open(work.__file__).read()
    def test_run(): assert runpy.run_path("work.py")["f"](1) == 2
    def test_load():
        spec = importlib.util.spec_from_file_location("m", "work.py")
        spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
        assert module.f(1) == 2
    def test_copy():
        shutil.copy("work.py", "twin.py")
        importlib.invalidate_caches()
        assert __import__("twin").f(1) == 2
    """
    rewrites = f"open(__file__, 'w').write({RIGHT!r})\ndef f(x): return sum([x, x])"
    marks = grade(make_course(tmp_path, tests, RIGHT, {"a": RIGHT, "rewrites": rewrites}))
    assert [c["tamper_proof"] for c in marks["a"].checks.values()] == [True, False, False, False]
    assert (marks["a"].score, marks["rewrites"].scores["ex"]) == (4, None)


def test_a_patched_support_file_is_confirmed_alike_for_the_reference_and_a_student(tmp_path):
    tests = """
    from unittest.mock import patch
    import work
    def test_f():
        with patch("tools.area") as area:
            work.f()
        assert area.call_count == 1
    """
    right = "import tools\ndef f(): print(tools.area(1, 2))"
    files = {"student_template/ex/tools.py": "def area(a, b): return a * b"}
    marks = grade(make_course(tmp_path, tests, right, {"a": right}, files=files))["a"]
    assert (marks.score, marks.notes) == (1, [])


def test_a_data_file_that_the_code_reads_is_there_for_the_second_run(tmp_path):
    tests = "from work import f\ndef test_f(): assert f('words.txt') == 2"
    right = "def f(name): return len(open(name).read().split())"
    files = {"graders/ex/words.txt": "a b"}
    marks = grade(make_course(tmp_path, tests, right, {"a": right}, files=files))["a"]
    assert (marks.score, marks.checks["f"]["tamper_proof"]) == (1, True)


def test_the_students_process_gets_no_file_that_only_the_tests_opened(tmp_path):
    """One is opened by a callback, and one by the timer that says which call is under way."""
    tests = "from helper import ask\ndef test_f(): assert ask() == '42'"
    files = {
        "graders/ex/helper.py": "from work import f\n"
        "def ask(): return f(lambda: open('answer.txt').read())",
        "graders/ex/answer.txt": "42",
    }
    right = "def f(read):\n    for _ in range(5_000_000): pass\n    return read()"
    assert bareme("handout", "kit", cwd=make_course(tmp_path, tests, right, files=files)).stdout
    recorded = json.loads((tmp_path / "kit/graders/ex/recorded.json").read_bytes())
    assert recorded["read_by_code"] == []


def test_a_kit_confirms_too(tmp_path):
    course = make_course(tmp_path, TESTS, RIGHT)
    assert bareme("handout", "kit", cwd=course).returncode == 0
    for work, status in ((RIGHT, "passed"), (FORGERS["reads-the-test"], "pending")):
        write(course, {"kit/ex/work.py": work})
        report = json.loads(bareme("check", "--json", cwd=course / "kit").stdout)
        assert report["exercises"][0]["questions"][0]["status"] == status
