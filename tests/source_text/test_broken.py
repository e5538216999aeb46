"""Code that does not compile for a reason other than the student's mistake."""

import ast
import sys

import pytest

from bareme.source_text import salvage as salvaging
from bareme.source_text.broken import MAX_TOKENS, too_long, whole_file
from bareme.source_text.mutants import mutants
from bareme.source_text.newer_syntax import newer_syntax
from bareme.source_text.salvage import salvage

NEWER = {
    'x = f"{d["n"] * 2}"': "3.12",
    "x = f'{'\\n'.join(rows)!r:>{width}} {{}}'": "3.12",
    'x = f"{f"{f"{1}"}"} {a["b"] = }"': "3.12",
    'x = f"{a +  # why\n b}"': "3.12",
    'x = rf"\\{d["n"]}\\d"': "3.12",
    "def first[T: (int, list[str]), *Ts](items): pass": "3.12",
    "class Box[T]:\n    def get(self) -> T: pass": "3.12",
    "type Pair[T] = tuple[T, T]": "3.12",
    "type Number = int | float": "3.12",
    "class Box[T = int]: pass": "3.13",
    'x = t"{name}"': "3.14",
    'x = f"{d["n"]}" + t"{d["n"]}"': "3.14",
    "try: pass\nexcept KeyError, IndexError: pass": "3.14",
    "x = [*row for row in rows]": "3.15",
    "lazy import json": "3.15",
}
MISTAKES = [
    'x = f"he said "hello" to {name}"',
    'x = f"{d["n"] *}"',
    'x = f"{d["n"]"',
    'x = f"{}"',
    'x = f"{a!z}"',
    'x = f"a}"',
    'x = f"C:\\Users\\{name}"',
    'x = f"{a}\n"',
    "def first[items]: pass",
    "type Number == int",
    "try: pass\nexcept KeyError, IndexError as error: pass",
    "print 'hello'",
]


@pytest.mark.parametrize("text", NEWER)
def test_newer_syntax_names_its_python(text):
    if sys.version_info >= tuple(map(int, NEWER[text].split("."))):
        assert whole_file(text) is None
        return
    assert max(version for _line, version in newer_syntax(text)) == NEWER[text]
    followed_by_a_slip = f"a = 1\n{text}\ndef slip(:\n"
    repaired, broken = salvage(followed_by_a_slip, "work.py")
    assert {line for line, _version in newer_syntax(followed_by_a_slip)} == {broken[0].line}
    assert (repaired[:6], broken[-1].name) == ("a = 1\n", "slip")


@pytest.mark.parametrize("text", MISTAKES)
def test_a_mistake_is_one_in_every_python(text):
    assert (whole_file(text).limit, newer_syntax(text)) == ("", [])


def test_newer_syntax_is_reported_though_a_mistake_follows_it():
    found = newer_syntax("class Box[T = int]:\n    def get(self) pass\n")
    assert ((1, "3.13") in found) == (sys.version_info < (3, 13))


@pytest.mark.parametrize("line", ["a=1\n", "a=1;", "a,b,", 'f"{a}"'])
def test_a_huge_file_is_refused_without_being_compiled(line, monkeypatch):
    monkeypatch.setattr(salvaging, "syntax_error", None)
    repaired, (broken,) = salvage(line * 500_000 + "def f(:", "work.py")
    assert (repaired, broken.name) == ("", "*")
    assert str(MAX_TOKENS) in broken.limit


def test_long_strings_and_comments_count_for_little():
    assert too_long(f"text = '''{'a b ' * MAX_TOKENS}'''  # {'a b ' * MAX_TOKENS}") is None


def test_one_error_among_20_000_statements_costs_only_itself():
    text = "a = 1\n" * 20_000 + 'text = """\nx y\n"""\nnumbers = [\n' + "1,\n" * 1000 + "]\n"
    repaired, (broken,) = salvage(text + "def f():\nreturn", "work.py")
    assert repaired.startswith(text)
    assert (broken.name, broken.line, broken.limit) == ("f", 21_007, "")
    assert "line 21006" in broken.error


def test_the_search_for_errors_stops_and_names_its_limit(monkeypatch):
    monkeypatch.setattr(salvaging, "_MAX_WORK", 50_000)
    _repaired, (broken,) = salvage("(\n" * 1000, "work.py")
    assert "50000" in broken.limit


def branches(count):
    return "def f(x):\n if x: pass\n" + " elif x: pass\n" * count


def test_a_long_chain_compiles_or_is_a_limit_of_ours():
    assert whole_file(branches(600)) is None
    repaired, (broken,) = salvage(branches(20_000) + "def g(): pass", "work.py")
    assert broken.name == "f"
    assert "deeply" in broken.limit
    assert repaired.endswith("def g(): pass")


def test_a_deep_tree_has_mutants():
    text = "x = " + "a + " * 600 + "7"
    assert any(mutant.count("-") == 1 for mutant in mutants(text, [ast.parse(text)]))
