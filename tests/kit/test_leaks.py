import base64
import gzip
import html
import io
import json
import zipfile
import zlib
from urllib.parse import quote, quote_plus

import pytest
from courses import bareme, given_to_students, make_course
from pygments import highlight
from pygments.formatters import HtmlFormatter, TerminalFormatter
from pygments.lexers import PythonLexer

from bareme.course.loading import load_exercises
from bareme.kit.contents import public_files
from bareme.model.definition import Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.recording import PlannedCheck
from bareme.source_text.leaks import passages
from bareme.source_text.leaks.look import LinkRemover, Secrets, refuse_leaks
from bareme.support.errors import UserError

GIVEN = "def show(values):\n    print(', '.join(str(value) for value in sorted(values) if value))\n"
BODY = """
    total = 0
    for value in values:
        if value % 2 == 0:
            total += value * value
    return total
"""
SOLUTION = f"def even_squares(values):{BODY}"
TINY = "def add(a, b):\n    return a + b\n"
TEMPLATE = GIVEN + "def even_squares(values): ...\ndef add(a, b): ...\n"
ANSWER = "Insertion sort, because only the newest element can be out of place."


def exercise(template=TEMPLATE):
    reference = {"sums.py": (GIVEN + SOLUTION + TINY).encode(), "sums.md": ANSWER.encode()}
    definition = Definition("Sums", ["sums.py", "sums.md"])
    return Exercise("sums", definition, {}, reference, {"sums.py": template.encode()})


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("graders/sums/oracle.py", SOLUTION.encode()),
        ("graders/sums/oracle.py", TINY.encode()),
        ("sums/tools.py", SOLUTION.replace("value", "x").replace("even_squares", "f").encode()),
        ("other/other.py", SOLUTION.encode()),
        ("sums/statement.md", f"Like this:\n\n```\n{BODY}```\n".encode("utf-16")),
        ("sums/notes.txt", ANSWER.replace(", ", ",\r\n").encode()),
        ("sums/sums.py", "".join(f"# {line}\n" for line in SOLUTION.split("\n")).encode()),
    ],
)
def test_a_copy_of_the_solution_is_refused(path, data):
    with pytest.raises(UserError, match=f"{path} would give away reference/sums/sums"):
        refuse_leaks([Secrets(exercise())], {path: data})


def test_a_template_that_is_the_reference_is_refused(tmp_path):
    tests = "from work import add\ndef test_add(): assert add(1, 2) == 3"
    files = {"student_template/ex/work.py": f"# To do\n{TINY}"}
    with pytest.raises(UserError, match="student_template/ex is the same as the reference"):
        public_files(load_exercises(make_course(tmp_path, tests, TINY, files=files), []))


def test_given_code_and_commonplaces_are_not_leaks():
    kit = {
        "sums/sums.py": TEMPLATE.encode(),
        "graders/sums/helpers.py": f"{GIVEN}def join(x, y):\n    return x + y\n".encode(),
        "sums/statement.md": b"Start with `total = 0`, and end with `return total`.",
        "other/other.py": TINY.encode(),
    }
    assert refuse_leaks([Secrets(exercise())], kit) is None


MINI = "def mini(t):\n    return sorted(t, reverse=True)[-1]"
HALF = "def half(n):\n    return n / 2\n"


def secrets(reference=MINI, template="", tests=None, file="work.py", **keys):
    """Of an exercise `ex`, in which a test is hidden unless its name ends with `public`."""
    grader = {name: text.encode() for name, text in (tests or {}).items()}
    folders = ({file: text.encode()} for text in (reference, template))
    checks = [
        PlannedCheck(f"{name}::{test}", "q", "", 1, hidden=not test.endswith("public"))
        for name, text in (tests or {}).items()
        for test in (part.partition("(")[0] for part in text.split("def ")[1:])
    ]
    return Secrets(Exercise("ex", Definition("Ex", [file], **keys), grader, *folders), checks)


def refusal(known, content, name="statement.md"):
    try:
        refuse_leaks([known], {f"ex/{name}": content.encode() if type(content) is str else content})
    except UserError as error:
        return str(error)
    return ""


def notebook(*sources, **more):
    cells = [{"cell_type": "code", "source": source.splitlines(True), **more} for source in sources]
    return json.dumps({"cells": cells})


def archive(name, text):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr(name, text)
    return data.getvalue()


def encoded(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


ADDRESSES = [
    f"https://pythontutor.com/visualize.html#code={quote(MINI, safe='(),')}&mode=edit",
    f"https://pythontutor.com/iframe-embed.html#code={quote_plus(MINI)}&amp;py=3",
    f"https://mail.example/open?url={quote(quote_plus('https://a.example/#code=' + quote(MINI)))}",
    f"https://console.basthon.fr/?script={encoded(zlib.compress(MINI.encode()))}",
    f"https://notebook.basthon.fr/?ipynb={encoded(zlib.compress(notebook(MINI).encode()))}",
    f"https://a.example/run/{encoded(zlib.compress(MINI.encode(), wbits=-15))}",
    f"https://a.example/?c={quote(base64.b64encode(gzip.compress(MINI.encode(), mtime=0)))}",
    f"data:text/plain;base64,{base64.b64encode(MINI.encode()).decode()}",
    "https://marimo.app/#code/"
    "CYUwZgBAtglgdjAFAFwJQC4BQEcQE4jICuecEAzgPZ7IjAoA0+IAbiHuSALwAqeRIVAG0AtAEYAukA",
]
WORD = "<w:p><w:t>return sor</w:t><w:t>ted(t, reverse=True)[-1]</w:t></w:p>"
PAGE = zlib.compress(rb"BT [(return)-333(sorted\(t, rev)20(erse=True\)[-1])]TJ ET")
COPIES = [
    *ADDRESSES,
    "Use `return sorted( t,reverse = True )[-1]`.",
    "Hint: `sorted(t, reverse=True)[-1]`",
    "> ```\n> def f(x):\n>     return sorted(x, reverse=True)[-1]\n> ```",
    ">>> def least(items):\n...     return sorted(items, reverse=True)[-1]",
    "# return sorted(t,\n#     reverse=True)[-1]",
    r"return sorted(t, reverse=True)\[-1\]",
    highlight(MINI, PythonLexer(), HtmlFormatter()),
    "".join(f"&#{ord(character)};" for character in MINI),
    '"' + "".join(f"\\x{ord(character):02x}" for character in MINI) + '"',
    f"<iframe srcdoc='{html.escape(highlight(MINI, PythonLexer(), HtmlFormatter()))}'>",
    base64.encodebytes(f"# To try\n{MINI}".encode()),
    MINI.encode("utf-16-be"),
    notebook("pass", outputs=[{"text": highlight(MINI, PythonLexer(), TerminalFormatter())}]),
    notebook("pass", metadata={"solution": MINI}),
    notebook("pass", attachments={"a.txt": {"text/plain": encoded(MINI.encode())}}),
    archive("old.zip", archive("a.ipynb", notebook(MINI))),
    archive("word/document.xml", WORD),
    b"%PDF-1.4\nstream\n" + PAGE + b"\nendstream",
]


@pytest.mark.parametrize("content", COPIES, ids=range(len(COPIES)))
def test_one_line_is_found_in_whatever_form(content):
    assert "would give away reference/ex/work.py (mini)" in refusal(secrets(), content)


def test_a_refusal_says_where_and_how_to_go_on():
    told = refusal(secrets(), notebook("x = 1", f"y = 2\n\n# {ADDRESSES[3]}"), "lab.ipynb")
    assert "see cell 2, line 3." in told and '`may_show = ["lab.ipynb: mini"]`' in told
    meant = secrets(may_show=["statement.md: mini"])
    assert not refusal(meant, MINI)
    assert refusal(meant, MINI, "notes.txt")


@pytest.mark.parametrize("address", ADDRESSES, ids=range(len(ADDRESSES)))
def test_a_link_that_carries_the_solution_leaves_its_words(address):
    kept = "[Docs](https://docs.python.org/3/library/functions.html#sorted)"
    forms = {
        '[See it]({} "title").': "See it.",
        "![A picture](<{}>)": "A picture",
        '<a class="b" href="{}">See it</a>': "See it",
        '<iframe width="8"\n src="{}"></iframe>': "",
        "[run]: {}\nEnd": "End",
        "At {} now": "At  now",
    }
    remover = LinkRemover("ex", [secrets()])
    for form, plain in forms.items():
        text = f"{kept}\n{form.format(address)}".encode("utf-16")
        assert remover.cleared("a.md", text).decode("utf-16") == f"{kept}\n{plain}"
    assert remover.told == [
        "A link is taken out of ex/a.md: its address holds reference/ex/work.py (mini)."
    ]


def test_an_archive_is_not_unpacked_without_end(monkeypatch):
    monkeypatch.setattr(passages, "MOST_BYTES", 5000)
    bomb = gzip.compress(b"\n" * 100_000)
    assert sum(len(passage.text) for passage in passages.passages_of("a.gz", bomb)) == 5000
    assert passages.passages_of("a.zip", archive("a.txt", "\n" * 100_000)) == []


SEARCH = """
def search(t, x):
    low, high = 0, len(t) - 1
    while low <= high:
        middle = (low + high) // 2
        if t[middle] == x:
            return middle
        low, high = (middle + 1, high) if t[middle] < x else (low, middle - 1)
"""
CELLS = "data = [1, 2, 3]\n\ntotal = sum(x * x for x in data)\n\nplot(data, color='red', lw=2)\n"
QUERY = "SELECT title FROM films\nWHERE year > 2000"
SQL = {"reference": f"-- 1\n{QUERY};", "file": "q.sql", "database": ["films.sql"]}
RUBRIC = {"questions": {"why": QuestionSpec(rubric=ANSWER)}}


@pytest.mark.parametrize(
    ("known", "text", "is_refused"),
    [
        ({"reference": HALF}, "```\n" + HALF + "```", True),
        ({"reference": HALF}, "def half(n):\n    # return n / 2\n    ...", True),
        ({"reference": HALF}, "def middle(n):\n    return n / 2", False),
        ({"reference": HALF}, "It should return n / 2, or `n / 2`.", False),
        ({"reference": SEARCH}, SEARCH.replace("def search(t, x):", "Copy this:"), True),
        ({"reference": SEARCH}, "Hint: `middle = (low + high) // 2`", False),
        ({"reference": SEARCH}, SEARCH.replace("low <= high", "..."), False),
        ({"reference": SEARCH, "template": SEARCH.replace("// 2", "")}, SEARCH[:80], False),
        (
            {"reference": SEARCH},
            SEARCH.replace("search", "rank").replace("t[middle]", "-t[m]"),
            False,
        ),
        ({"template": MINI.replace("mini", "old")}, MINI.replace("mini", "old"), True),
        ({"reference": CELLS, "template": "total = ..."}, "total = sum(x*x for x in data)", True),
        ({"reference": CELLS}, '`plot(data, color="red", lw=2)`', True),
        ({"reference": CELLS}, "data = [1, 2, 3]", False),
        ({"reference": "key = ['b', 'a', 'd']"}, 'key = ["b", "a", "d"]', True),
        (SQL, "-- select title\n-- from films where year>2000", True),
        (SQL | {"template": f"-- 1\n{QUERY};"}, f"-- 1\n{QUERY};", True),
        (SQL | {"template": f"-- 1\n{QUERY} OR 1;"}, f"-- 1\n{QUERY} OR 1;", False),
        (SQL, f"As in `{QUERY}\nORDER BY year`", False),
        (RUBRIC, "<details>*Insertion sort* " + ANSWER[16:], True),
        (RUBRIC | {"template": f"# {ANSWER}"}, f"# {ANSWER}", True),
        (RUBRIC, f"a) {ANSWER}\nb) Merge sort.", False),
    ],
)
def test_what_counts_as_the_solution(known, text, is_refused):
    assert bool(refusal(secrets(**known), text)) == is_refused


TESTS = """
def test_public(): assert half(2468) == 1234
def test_several():
    assert half(2468) == 1234
    assert half(6) == 3
    assert half(10) == 5
def test_edge(): assert half(0) == 0
def test_words(): assert half("a long sentence") == "a long"
"""
ALL_HIDDEN = "def test_a():\n assert half(2468) == 1234\n assert half(6) == 3\n assert half(8) == 4"


@pytest.mark.parametrize(
    "test",
    [
        "def test_x(): assert work.half(9182) == approx(4591.0, abs=1e-9), 'no'",
        "def test_x():\n n = 9182\n got = half(n)\n assert 4591 == got",
        "def test_x(): assert repr(half(9182)) == '4591'",
        "def test_x(): assert shows('half(9182)', '4591')",
        "def test_x(self): self.assertEqual(half(9182), 4591)",
        "def test_x():\n for n, h in {8: 4, 9182: 4591}.items(): assert half(n) == h",
        "T = [(8, 4), (9182, 4591)]\n"
        "@mark.parametrize('n, h', T)\ndef test_x(n, h): assert half(n) == h",
    ],
)
def test_a_hidden_case_is_found_in_any_spelling(test):
    known = secrets(HALF, tests={"test_a.py": test})
    outputs = [{"output_type": "execute_result", "data": {"text/plain": ["4591.0"]}}]
    for text in (
        "# assert half( 9182 )==4591",
        ">>> half(9182)\n4591.0",
        "`half(9182)` gives **4591**.",
        "| 9182 | 4591 |",
        notebook("half(9182)", outputs=outputs),
    ):
        assert "the hidden check test_a.py::test_x of ex" in refusal(known, text)
    assert not refusal(known, "Try half(9182). It is not 45910.")
    assert not refusal(known, "9182,4591", "prices.csv")


@pytest.mark.parametrize(
    ("tests", "text", "is_refused"),
    [
        ({"test_a.py": TESTS}, "half(2468) is 1234, half(6) is 3, and half(0) is 0.", False),
        ({"test_a.py": ALL_HIDDEN}, "half(2468) is 1234, half(6) is 3.", False),
        ({"test_a.py": ALL_HIDDEN}, "half(2468): 1234", True),
        ({"test_a.py": TESTS}, "half('a long sentence') is 'a long'.", True),
        ({"test_a.py": "def test_x(): assert half(6) == 3"}, "half(6) is 3.", True),
        ({"test_a.py": "def test_x(): assert half(6) == 3"}, "half(6) is not half(3).", False),
        (
            {"test_a_derived.py": "def test_x(): assert half(4446) == 2223"},
            "half(4446): 2223",
            False,
        ),
        ({"test_a.py": "def test_x(): assert round(mean, 2) == 41.37"}, "You get 41,37.", True),
    ],
)
def test_a_hidden_case_may_repeat_an_example(tests, text, is_refused):
    assert bool(refusal(secrets(HALF + "mean = f()", tests=tests), text)) == is_refused


STEP = "size = w * h * 0.5"


@pytest.mark.parametrize(
    ("code", "is_refused"),
    [
        (f"{STEP}  # SOLUTION (half a rectangle)", True),
        (f"### DÉBUT CORRIGÉ\n{STEP}\n### FIN CORRIGÉ", True),
        (f"#<prof>\n{STEP}\n#</prof>", True),
        (f"# Answer:\n{STEP}", True),
        ("assert area(1, 2)\n### START SECRET\nassert area(9, 8) == 36\n### STOP SECRET", True),
        ("# BEGIN GRADER ONLY\nassert area(9, 8) == 36\n# END GRADER ONLY", True),
        ("# OPEN VAULT\nassert area(9, 8) == 36\n# CLOSE VAULT", True),
        ("# CASE ONE\nassert area(1, 2) == 1\n# CASE TWO\nassert area(2, 2) == 2", False),
        (f"{STEP}  # solution (half a rectangle)", True),
        (f"{STEP}  # secret", False),
        ("# HIDDEN TEST\narea(9, 8)", True),
        (f"{STEP}  # solution of the equation", False),
        (f"# The solution of question 1, which you may use\n{STEP}", False),
        (f"# YOUR ANSWER HERE\n{STEP}", False),
        (f"# Solution\n{STEP}\nresult = ...", False),
        (f"# hidden layer\n{STEP}", False),
        ("# Hidden tests also try negative sizes\nassert area(1, 2) == 1", False),
        ("# BEGIN PUBLIC TESTS\nassert area(1, 2) == 1\n# END PUBLIC TESTS", False),
    ],
)
def test_a_marker_that_no_importer_knows(code, is_refused):
    known = secrets(f"def area(w, h): pass\n{STEP}", code)
    told = refusal(known, notebook(code), "lab.ipynb")
    assert ("marks what students must not see" in told, bool(told)) == (is_refused, is_refused)


TWO = "from work import half, mini\ndef test_half(): assert half(4) == 2\n"
TWO += "def test_mini(): assert mini([2, 1]) == 1"
QUESTIONS = '[questions.half]\ndefines = ["work.half"]\n[questions.mini]\ndefines = ["work.mini"]\n'


def test_a_question_that_the_template_answers_is_refused_unless_it_is_provided(tmp_path):
    files = {"student_template/ex/work.py": f"def half(n): ...\n{MINI}  # @@"}
    course = make_course(tmp_path, TWO, HALF + MINI, toml=QUESTIONS, files=files)
    with pytest.raises(UserError, match="already answers question mini"):
        public_files(load_exercises(course, []))
    make_course(tmp_path, TWO, toml=QUESTIONS + "provided = true")
    assert b"sorted" in public_files(load_exercises(course, [])).files["ex/work.py"]


def test_a_kit_is_made_without_the_link_even_in_its_recording(tmp_path):
    files = {
        "student_template/ex/work.py": f"# {ADDRESSES[0]}\ndef half(n): ...\ndef mini(t): ...",
        "graders/ex/statement.md": f"[See it run]({ADDRESSES[3]})",
    }
    course = make_course(tmp_path, TWO, HALF + MINI, toml=QUESTIONS, files=files)
    done = bareme("handout", "kit", cwd=course)
    assert (done.returncode, done.stderr.count("A link is taken out")) == (0, 2)
    assert (course / "kit/ex/statement.md").read_text() == "See it run"
    recorded = json.loads((course / "kit/graders/ex/recorded.json").read_text())["template"]
    assert base64.b64decode(recorded["work.py"]).startswith(b"# \ndef half")
    assert "pythontutor" not in given_to_students(course)


def test_a_hint_does_not_give_a_hidden_case_away(tmp_path):
    tests = TWO + "\ndef test_half_big(): assert half(9182) == 4591"
    toml = '[checks.test_half_big]\nhidden = true\n[checks.test_half]\nhint = "half(9182): 4591"'
    with pytest.raises(UserError, match="toml would give away the hidden check"):
        public_files(load_exercises(make_course(tmp_path, tests, HALF + MINI, toml=toml), []))
