"""What only hidden checks or the teacher should know reaches no student."""

import pytest
from courses import bareme, given_to_students, grade, make_course

RIGHT = "def double(x):\n    return 2 * x\n"
HIDDEN = "[checks.'test_hidden*']\nhidden = true\n"
LOOP = "    for x, y in {}: assert double(x) == y\n"
SPY = """
import glob, sys
def double(x):
    found = [open(name, errors="replace").read() for name in glob.glob("*.*") if name != "work.py"]
    found += [repr(v) for k, v in sys._getframe(1).f_globals.items() if k[0] != "_"]
    raise ValueError([word for text in found for word in text.split() if "4" + "242" in word])
"""


def shared(data, public, hidden):
    tests = f"import csv, json, pytest\nfrom work import double\n{data}\n"
    return (
        f"{tests}def test_public():\n{LOOP.format(public)}def test_hidden():\n{LOOP.format(hidden)}"
    )


SHARED = {
    "table": (shared("T = {'a': [(1, 2)], 'b': [(424242, 848484)]}", "T['a']", "T['b']"), {}),
    "slice": (shared("T = [(1, 2),\n  (424242, 848484)]", "T[:1]", "T[1:]"), {}),
    "json": (
        shared("T = json.load(open('cases.json'))", "T['a']", "T['b']"),
        {"graders/ex/cases.json": '{"a": [[1, 2]],\n"b": [[424242, 848484]]}'},
    ),
    "csv": (
        shared(
            "def rows(): return [map(int, r) for r in csv.reader(open('c.csv'))]",
            "rows()[:1]",
            "rows()[1:]",
        ),
        {"graders/ex/c.csv": "1,2\n424242,848484\n"},
    ),
    "helper": (
        shared("from cases import cases", "cases(0)", "cases(1)"),
        {"graders/ex/cases.py": "def cases(n): return [[('a', 'aa')], [(424242, 848484)]][n]"},
    ),
}


@pytest.mark.parametrize("name", SHARED)
def test_data_that_public_tests_share_is_refused_and_kept_from_a_spy(tmp_path, name):
    tests, files = SHARED[name]
    course = make_course(tmp_path, tests, RIGHT, {"spy": SPY, "right": RIGHT}, HIDDEN, files)
    handout, verify = (bareme(*c, cwd=course) for c in (("handout", "kit"), ("verify",)))
    assert (handout.returncode, verify.returncode) == (2, 1)
    for said in (handout.stderr, verify.stdout):
        assert f"{next(iter(files), 'graders/ex/test_ex.py')}, line " in said
    marks = grade(course)
    assert marks["right"].score == 2
    assert "ValueError: []" in marks["spy"].feedback("public")["message"]
    assert "424242" not in given_to_students(course)


def test_shared_data_is_found_with_no_reference_too(tmp_path):
    course = make_course(tmp_path, SHARED["table"][0], None, toml=HIDDEN)
    assert "line 3" in bareme("handout", "kit", cwd=course).stderr


def test_data_that_is_apart_or_wholly_public_is_handed_out(tmp_path):
    tests = shared("A = [(1, 2), (35, 70)]\nB = [(35, 70), (424242, 848484)]", "A", "A + B")
    course = make_course(tmp_path, tests, RIGHT, toml=HIDDEN)
    assert bareme("handout", "kit", cwd=course).returncode == 0
    assert "(35, 70)" in given_to_students(course)
    assert "424242" not in given_to_students(course)


def test_a_hidden_checks_title_and_name_tell_no_value(tmp_path):
    tests = '''
    from work import double
    def test_public(): assert double(1) == 2
    def test_hidden_a():
        """double(616161) is 1232322"""
        assert double(616161) == 1232322
    def test_hidden_b():
        """It repeats abracadabra"""
        assert double("abracadabra") == "abracadabra" * 2
    def test_hidden_717171(): assert double(717171) == 1434342
    def test_hidden_c(): assert double(818181) == 1636362
    def test_hidden_d():
        """A student's negative number"""
        assert double(-3) == -6
    '''
    toml = HIDDEN + "[checks.test_hidden_c]\ntitle = 'Bug 3, with 818181'"
    course = make_course(tmp_path, tests, RIGHT, {"a": RIGHT}, toml)
    assert bareme("handout", "kit", cwd=course).returncode == 0
    titles = [check["title"] for check in grade(course)["a"].checks.values()]
    assert titles[1:] == [
        "hidden a",
        "hidden b",
        "hidden …",
        "Bug 3, with …",
        "A student's negative number",
    ]
    for secret in ("616161", "abracadabra", "717171", "818181"):
        assert secret not in given_to_students(course)


def test_the_reason_to_ask_the_teacher_is_for_the_teacher(tmp_path):
    tests = """
    from bareme import ask_teacher
    from work import double
    def test_public():
        double(1) == 2 or ask_teacher("Accept " "XYLOPHONE"
            , tell_student="Your teacher will read it.")
    def test_hidden(): double(2) == 4 or ask_teacher(f"Is {double(2)} a ZEPPELIN?")
    """
    course = make_course(tmp_path, tests, RIGHT, {"a": "def double(x): return 0"}, HIDDEN)
    assert bareme("handout", "kit", cwd=course).returncode == 0
    marks = grade(course)["a"]
    assert (marks.scores["ex"], marks.feedback("public")["message"]) == (
        None,
        "Your teacher will read it.",
    )
    pages = [p for p in (course / "reports").rglob("*.html") if p.parent.name != "students"]
    for_the_teacher = "".join(page.read_text("utf-8") for page in pages)
    for reason in ("XYLOPHONE", "ZEPPELIN"):
        assert reason not in given_to_students(course)
        assert reason in for_the_teacher


@pytest.mark.parametrize("file", ["correction.py", "old/answers.py", "correction.txt"])
def test_a_correction_left_beside_the_tests_is_not_there_to_be_run(tmp_path, file):
    right = (
        "def double(number):\n    twice = number + number\n    return twice + 0 * number * twice"
    )
    tests = "from work import double\ndef test_text(): assert eval(repr(double(1))) == 2"
    copies = f"def double(x):\n    exec(open({file!r}).read(), globals())\n    return double(x)"
    course = make_course(tmp_path, tests, right, {"a": copies}, files={f"graders/ex/{file}": right})
    assert "FileNotFoundError" in grade(course)["a"].feedback("text")["message"]


def test_a_correction_that_public_tests_import_is_a_flaw(tmp_path):
    tests = "import correction, work\ndef test_f(): assert work.double(1) == correction.double(1)"
    submissions = {
        "imports": "from correction import double",
        "reads": "def double(x): raise ValueError(open('correction.py').read())",
    }
    files = {"graders/ex/correction.py": RIGHT + "# KEEP-THIS-PRIVATE"}
    course = make_course(tmp_path, tests, RIGHT, submissions, files=files)
    done = bareme("verify", cwd=course)
    assert (done.returncode, "correction.py, which holds the solution" in done.stdout) == (1, True)
    assert bareme("handout", "kit", cwd=course).returncode == 2
    assert [marks.score for marks in grade(course).values()] == [0, 0]
    assert "KEEP-THIS" not in given_to_students(course)


def test_nothing_from_the_process_of_the_hidden_checks_is_repeated(tmp_path):
    tests = """
    from work import f
    def test_hidden(): assert f("SECRET") == 1
    def test_public(): assert f("x") == 1
    """
    stolen = "open('test_ex.py').read().split('\"')[1]"
    submissions = {
        "remembers": "seen = []\ndef f(x): seen.append(x); raise ValueError(seen)",
        "at-import": f"raise ValueError({stolen})\ndef f(x): return 1",
        "as-a-fault": "from bareme.protocol.stop import Stop\n"
        f"def f(x): raise Stop('fault', {stolen})",
        "as-a-remark": f"import bareme\ndef f(x): bareme.ask_teacher('', tell_student={stolen})",
    }
    course = make_course(tmp_path, tests, "def f(x): return 1", submissions, HIDDEN)
    marks = grade(course, code=3)
    assert marks["remembers"].verdicts == {"hidden": "exception", "public": "exception"}
    assert "SECRET" not in given_to_students(course)


def test_hidden_tests_and_their_data_are_out_of_the_public_process(tmp_path):
    tests = """
    import glob
    from work import f
    def test_public(): assert f(open("open.txt").read()) == 1
    def test_hidden():
        for name in ["closed.txt", *glob.glob("*/case*")]:
            assert f(open(name).read() + "SECRET") == 1
    """
    spy = """
    import gc, os
    def f(text):
        found = [open(os.path.join(d, n)).read() for d, _, names in os.walk(".") for n in names]
        found += [str(o.__code__.co_consts) for o in gc.get_objects() if type(o) is type(f)]
        raise ValueError([t[-80:] for t in found if "SEC" + str("RET") in t][:3] or "nothing")
    """
    data = {"open.txt": "a", "closed.txt": "SECRET", "more/case1": "SECRET"}
    files = {f"graders/ex/{name}": text for name, text in data.items()}
    submissions, toml = (
        {"spy": spy, "right": "def f(x): return 1"},
        "[checks.test_hidden]\nhidden = true",
    )
    marks = grade(make_course(tmp_path, tests, "def f(x): return 1", submissions, toml, files))
    assert marks["right"].score == 2
    assert "ValueError: nothing" in marks["spy"].feedback("public")["message"]
