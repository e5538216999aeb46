import pytest
from courses import bareme, grade, write

from bareme.exercises.importers import pyodide
from bareme.exercises.importers.sketch import Unusable

EXERCISE = """
# --- PYODIDE:ignore --- #
this is not Python
######## --- PYODIDE:env --- #
class Stack: pass
def oracle(word): return 4242
# ------ PMT:code ------ #
words = ["XI"]
def value(word):
    if word ... 1:
        return ROMAN[...]
# --- PYODIDE:corr --- #
ROMAN = {"I": 1, "X": 10}
def value(word):
    return sum(ROMAN[letter] for letter in word)
print(value("I"))
# --- PYODIDE:tests --- #
assert value(words[0]) == 11
assert value(== 3
# --- PYODIDE:secrets --- #
assert value(words[0]) == 11
assert value("XXX") < oracle("XXX")
"""
PAGE = """
---
title: "Roman numerals"
---
Add up the letters.
{{ IDE('exo') }}
The remarks come after.
"""


def test_the_sections_go_where_they_belong(tmp_path):
    write(tmp_path, {"roman/exo.py": EXERCISE, "roman/index.md": PAGE})
    sketch = pyodide.read(tmp_path / "roman/exo.py", {})
    template, tests = sketch.template["roman.py"].decode(), sketch.grader["test_value.py"].decode()
    assert template.startswith('from roman_env import Stack\n\nROMAN = {"I": 1, "X": 10}\n')
    assert "if word ... 1:" in template
    assert sketch.template["roman_env.py"] == b"class Stack: pass\n"
    assert sketch.definition.given == ["roman.Stack", "roman.ROMAN"]
    assert (tests.count("def test_"), list(sketch.definition.checks)) == (2, ["test_value_2"])
    assert 'words = ["XI"]' in tests
    assert "4242" in tests
    lost, env = sketch.warnings
    assert lost == "This example is not Python, and is left out: assert value(== 3"
    assert sketch.definition.left_out == [lost]
    assert "students will get it, as roman_env.py" in env
    assert sketch.grader["statement.md"].startswith(b"# Roman numerals\n\nAdd up the letters.")
    assert b"remarks" not in sketch.grader["statement.md"]


@pytest.mark.parametrize("blank", ["...", "[... for ... in ...]", "[]"])
def test_a_variable_to_fill_in_is_a_question(tmp_path, blank):
    sections = {
        "code": f"n = 3\nsquares = {blank}",
        "corr": "n = 3\nsquares = [x * x for x in range(n)]",
        "tests": "assert squares == [0, 1, 4]",
    }
    text = "".join(f"# --- PYODIDE:{name} --- #\n{code}\n" for name, code in sections.items())
    sketch = pyodide.read(write(tmp_path, {"lists.py": text}) / "lists.py", {})
    assert sketch.grader["test_squares.py"].startswith(b"from lists import squares\n")
    assert b"x * x" not in sketch.grader["test_squares.py"] + sketch.template["lists.py"]
    assert sketch.definition.given == ["lists.n"]


def test_code_written_on_the_site_gets_the_environment_and_the_data(tmp_path):
    write(tmp_path, {"roman.py": EXERCISE.replace("assert value(== 3", "")})
    assert bareme("import", "roman.py", cwd=tmp_path).stdout.count("Sound") == 1
    answer = "def value(word):\n    Stack()\n    return sum(map(ROMAN.get, word))"
    write(
        tmp_path,
        {"submissions/ada/roman.py": answer, "submissions/bob/roman.py": answer + "\nROMAN = {}"},
    )
    assert [marks.score for marks in grade(tmp_path).values()] == [1, 1]


def exercise(**sections):
    usual = {"code": "def f(n): ...", "corr": "def f(n): return 2 * n", "tests": "assert f(1) == 2"}
    return "".join(f"# --- PMT:{name} --- #\n{text}\n" for name, text in (usual | sections).items())


def read(tmp_path, page="", others=None, **sections):
    files = {"docs/scripts/lab/ex.py": exercise(**sections), "docs/lab.md": page, **(others or {})}
    return pyodide.read(write(tmp_path, files) / "docs/scripts/lab/ex.py", {})


@pytest.mark.parametrize(
    ("secrets", "lost"),
    [
        ("if f(0): terminal_message('k', 'Hm')\nassert f(3) == 6, terminal_message('k')", []),
        ("import js\nzone = js.document\nzone.x = f(2)\nclear_console()\nassert f(3) == 6", []),
        ("@auto_run\nasync def _():\n  mermaid_figure()('a')\n  assert f(3) == 6", []),
        ("async def g(): return f(3)\nx = await g(); assert x == 6\ndel g", []),
        ("assert __move_forward__('abs')(f(-3)) == 6", []),
        ("same(f(3), 6)", []),
        (
            "@auto_run\ndef tests():\n s = __USER_CODE__\n assert '+' not in s\n assert f(3) == 6",
            ["This test needs the site, and is left out: assert '+' not in s"],
        ),
    ],
)
def test_the_themes_functions_do_not_cost_the_secret_tests(tmp_path, secrets, lost):
    sketch = read(tmp_path, env="def same(a, b):\n  assert a == b", secrets=secrets)
    assert (sketch.definition.left_out, list(sketch.definition.checks)) == (lost, ["test_f_2"])
    tests = sketch.grader["test_f.py"].decode().replace("from ex import f", "")
    exec(tests, names := {"f": lambda n: 2 * n})
    names["test_f_2"]()
    names["f"] = lambda n: 2
    with pytest.raises(AssertionError):
        names["test_f_2"]()


def test_a_secret_test_sees_what_env_counts_and_one_that_is_lost_is_said(tmp_path):
    env = "calls = 0\ndef add(a, b):\n  global calls\n  calls += 1\n  return a + b"
    secrets = "assert calls == 1\nassert f(2) == 5\nassert f(3) == 6"
    write(
        tmp_path, {"ex.py": exercise(env=env, corr="def f(n): return add(n, n)", secrets=secrets)}
    )
    told = bareme("import", "ex.py", cwd=tmp_path).stdout
    assert "Sound" not in told and "left out: assert f(2) == 5" in told.partition("Incomplete")[2]
    answers = {"ada": "add(n, n)", "bob": "2 * n"}
    write(tmp_path, {f"submissions/{k}/ex.py": f"def f(n): return {v}" for k, v in answers.items()})
    assert [list(marks.failures) for marks in grade(tmp_path).values()] == [[], ["f_2"]]


def test_env_is_given_without_what_only_the_secret_tests_need(tmp_path):
    env = "import math\ndef oracle(n): return n + n\ndef check(n):\n  assert f(n) == oracle(n)"
    sketch = read(tmp_path, env=env, secrets="check(4)", REM="Remark", env_term="print(1)")
    assert (sketch.template["ex_env.py"], sketch.warnings) == (b"import math\n", [])
    assert sketch.definition.checks["test_f_2"].hidden


def test_the_editors_arguments_are_kept_or_said(tmp_path):
    page = "{{ IDE('ex', SANS='sum, .sort AST: while **', WHITE='math', REC_LIMIT=50, MAX=3) }}"
    sketch = read(tmp_path, page, post="assert f(0) == 0")
    assert sketch.definition.questions["f"].forbid == ["sum", "sort", "while"]
    assert sketch.definition.given == ["ex.math"]
    assert [text.split("`")[1] for text in sketch.definition.left_out] == [
        "post",
        "**",
        "REC_LIMIT",
    ]
    inherited = read(tmp_path, "{{ IDE('ex') }}", {"docs/.meta.pmt.yml": "IDE:\n  SANS: 'max'"})
    assert inherited.definition.questions["f"].forbid == ["max"]


def test_a_section_includes_those_of_other_files(tmp_path):
    shared = {"tools/.snippets.py": "# --- PMT:big --- #\nassert f(N) == 2 * N"}
    sketch = read(tmp_path, "", shared, secrets="## {{ [cwd]tools/.snippets:big | N -> '70' }}")
    assert b"assert f(70) == 2 * 70" in sketch.grader["test_f.py"]
    with pytest.raises(Unusable, match="includes was not found"):
        read(tmp_path, secrets="## {{ :secrets }}")


MARKUP = """
# Doubles

<!-- a note -->Write `#!py f(n)`{ .code }, then press ++ctrl+s++. {# another #}:material-run:
{{ py('ex_corr') }}
??? success "Well done"
    SECRET
??? note "Remarques"
    SECRET
<details><summary>Voir la <b>solution</b></summary>
SECRET
</details>

!!! example "Examples"

    === "Python"

        ```python title="a" linenums="1"
        {% raw %}d = {{1}}{% endraw %}
        --8<-- "ex.py"
        ```

    === "Corrigé"
        SECRET

## Solution
```
# SECRET
```
## Now
???+ question
    <div markdown>![A cat](cat.png){ width=50% } $x^{2}$</div>

    {{ IDE('ex',
           MAX=3) }}
"""
PLAIN = """# Doubles

Write `f(n)`, then press `Ctrl+S`.

**Examples**

**Python**

```python
d = {{1}}
```

## Now

**Question**

![A cat](cat.png) $x^{2}$

Write your code in `ex.py`.
"""


def test_the_page_becomes_plain_markdown_without_its_solutions(tmp_path):
    assert read(tmp_path, MARKUP).grader["statement.md"].decode().startswith(PLAIN)


def test_a_secret_test_that_the_template_shows_is_public(tmp_path):
    code, secrets = "def f(n): ...\nassert f(5) == 10", "assert f(5) == 10\nassert f(6) == 12"
    assert list(read(tmp_path, code=code, secrets=secrets).definition.checks) == ["test_f_3"]
