import pytest
from courses import bareme, grade, write

from bareme.importers import pyodide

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
    assert sketch.warnings == ["This example is not Python, and is left out: assert value(== 3"]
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
    assert (
        bareme(
            "import", write(tmp_path, {"roman.py": EXERCISE}) / "roman.py", cwd=tmp_path
        ).stdout.count("Sound")
        == 1
    )
    answer = "def value(word):\n    Stack()\n    return sum(map(ROMAN.get, word))"
    write(
        tmp_path,
        {"submissions/ada/roman.py": answer, "submissions/bob/roman.py": answer + "\nROMAN = {}"},
    )
    assert [marks.score for marks in grade(tmp_path).values()] == [1, 1]
