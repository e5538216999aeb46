"""What a plain correction becomes. Reading one runs none of its code."""

import json
import tomllib
from importlib.util import decode_source
from textwrap import dedent

import msgspec
import pytest

from bareme.course.definition_writer import as_toml
from bareme.exercises.importers import correction
from bareme.exercises.importers.sketch import Unusable, id_from
from bareme.model.definition import Definition
from bareme.source_text.notebooks import read_cells


@pytest.fixture
def read(tmp_path):
    def read(text, name="lab.py"):
        (tmp_path / name).write_text(dedent(text), encoding="utf-8")
        return correction.read(tmp_path / name, {})

    return read


def text(files, name="lab.py"):
    return files[name].decode()


SORTING = '''
"""Correction of lab 3: sorting"""
import doctest

LETTERS = "abc"
marks = [12, 8]

class Node:
    def __init__(self, next=None):
        self.next = next

# def sort(items):
#     return sorted(items)

def sort(items):
    """Sorts in place.

    >>> items = [2, 1]
    >>> sort(items)
    >>> items
    [1,2]
    """
    for i in range(len(items)):  # secret trick
        j = smallest(items, i)
        items[i], items[j] = items[j], items[i]

# Question 1 (2,5 points)
def smallest(items: list, start=0) -> int:
    """
    >>>smallest(marks)
    1
    :return: an index
    """
    return min(range(start, len(items)), key=lambda i: items[i])

def rank(letter): return LETTERS.index(letter)

def length(node):
    return 1 + length(node.next) if node else 0

def unused():
    return "secret"

def test_rank():
    assert rank("a") == 0
    assert rank("c") == 2

if __name__ == "__main__":
    doctest.testmod()
    test_rank()
    assert length(Node(Node())) == 2
    print(input())
    raise SystemExit(rank("a"))
'''


def test_questions_follow_who_calls_whom(read):
    definition = read(SORTING).definition
    questions = {id: (q.points, q.builds_on) for id, q in definition.questions.items()}
    assert list(questions.items()) == [
        ("smallest", (2.5, [])),
        ("sort", (1, ["smallest"])),
        ("rank", (1, [])),
        ("length", (1, [])),
        ("unused", (1, [])),
    ]
    assert [id for id, question in definition.questions.items() if question.draft] == ["unused"]
    assert (definition.title, definition.given) == ("lab 3: sorting", ["lab.LETTERS", "lab.Node"])
    assert msgspec.convert(tomllib.loads(as_toml(definition)), Definition) == definition


def test_each_example_is_a_check_titled_by_its_call(read):
    grader = read(SORTING).grader
    assert text(grader, "test_sort.py") == dedent('''\
        from lab import sort


        def test_sort_1():
            """sort([2, 1])"""
            items = [2, 1]
            sort(items)
            assert items == [1, 2]
        ''')
    assert text(grader, "test_rank.py").count("def test_rank_") == 2
    assert "marks = [12, 8]\n    assert smallest(marks) == 1" in text(grader, "test_smallest.py")


def test_the_template_and_the_statement_have_no_solution(read):
    sketch = read(SORTING)
    template, statement = text(sketch.template), text(sketch.grader, "statement.md")
    for kept in ("items: list, start=0) -> int:", "Sorts in place.", "marks =", "self.next = next"):
        assert kept in template
    for secret in ("return ", "secret", "sorted", "range", "input", "Correction"):
        assert secret not in template + statement
    assert "```pycon\n>>> items = [2, 1]" in statement
    assert "input" not in text(sketch.reference)
    assert sketch.without_examples == ["unused"]


def test_markers_say_what_is_given_and_what_is_hidden(read):
    sketch = read("""
        def helper(x):
            return x + 1

        def f(x):
            y = helper(x)
            ### BEGIN SOLUTION
            return y * 77
            ### END SOLUTION

        answer = f(1) + 88  # SOLUTION
        assert f(0) > 0
        ### BEGIN HIDDEN TESTS
        assert f(99) == 7700
        assert answer == 242
        ### END HIDDEN TESTS
        """)
    template = text(sketch.template)
    assert "return x + 1" in template
    assert "    y = helper(x)\n    raise NotImplementedError" in template
    assert template.endswith("answer = ...\n")
    assert not {"77", "88", "99"} & {template[i : i + 2] for i in range(len(template))}
    assert list(sketch.definition.checks) == ["test_f_2", "test_answer_1"]
    assert '"""Hidden example 1"""' in text(sketch.grader, "test_f.py")


def test_a_variable_that_is_checked_is_for_students_to_work_out(read):
    sketch = read("""
        prices = [1, 2]
        doubled = [2 * price for price in prices]
        total = 0
        for price in doubled:
            total += price
        assert total == 6
        """)
    assert text(sketch.template).split() == "prices = [1, 2] total = ...".split()
    assert "from lab import total" in text(sketch.grader, "test_total.py")


def test_a_global_that_the_solution_uses_is_set_in_the_module(read):
    sketch = read("""
        base = 2
        def power(n): return base ** n
        assert power(2) == 4
        base = 3
        assert power(2) == 9
        """)
    assert "base = 3" not in text(sketch.reference)
    assert "student_code.base = 3\n    assert power(2) == 9" in text(sketch.grader, "test_power.py")


def test_a_function_that_only_judges_results_stays_with_the_tests(read):
    sketch = read("""
        def load(): return [2, 1]
        ITEMS = load()
        def sort(): return sorted(ITEMS)
        def is_sorted(items): return items == sorted(items)
        assert is_sorted(sort())
        assert len(ITEMS) == 2
        """)
    assert list(sketch.definition.questions) == ["load", "sort"]
    assert "def is_sorted" in text(sketch.grader, "test_sort.py")
    assert "is_sorted" not in text(sketch.template) + text(sketch.reference)


def test_an_example_is_about_the_function_that_takes_another(read):
    sketch = read("""
        def values(f, n): return [f(x) for x in range(n)]
        def check_parity(f): return sum(f(x) != f(-x) for x in range(9))
        def square(x): return x * x
        def size(x): return abs(x)
        assert values(square, 3) == [0, 1, 4]
        assert check_parity(size) == 0
        """)
    assert list(sketch.examples) == ["test_values_1", "test_size_1"]


def test_an_example_that_is_repeated_on_the_same_list_stays_so(read):
    sketch = read("def total(xs): return sum(xs)\nxs = [1, 2]\n" + "assert total(xs) == 3\n" * 2)
    assert list(sketch.examples) == ["test_total_1"]
    assert text(sketch.grader, "test_total.py").count("assert total(xs) == 3") == 2


def test_the_variable_of_a_test_does_not_hide_a_function_from_the_next(read):
    sketch = read("""
        def total(xs): return sum(xs)
        def double(x): return 2 * x
        def test_double():
            total = double(2)
            assert total == 4
        def test_total():
            assert total([1]) == 1
        """)
    assert list(sketch.examples) == ["test_total_1", "test_double"]
    assert "double" not in text(sketch.grader, "test_total.py")


def test_an_assert_on_a_pair_can_fail(read):
    sketch = read('def f(x): return 2 * x\nassert(f(1) == 2, "one")')
    assert "assert f(1) == 2, 'one'" in text(sketch.grader, "test_f.py")


def test_a_test_case_is_shared_out_between_the_questions(read):
    sketch = read("""
        import unittest
        def f(): return 1
        def g(): return 2
        class Tests(unittest.TestCase):
            def setUp(self): self.one = 1
            def test_f(self): self.assertEqual(f(), self.one)
            def test_g(self): self.assertEqual(g(), 2)
            def test_f_again(self): self.assertTrue(f())
        unittest.main()
        """)
    tests = text(sketch.grader, "test_f.py")
    assert [tests.count(part) for part in ("class ", "setUp", "def test_f", "g()")] == [1, 1, 2, 0]
    assert "unittest" not in text(sketch.template)


def test_a_notebook_gives_its_prose_and_its_files(read, tmp_path):
    for name in ("data.csv", "plot.png", "tools.py", ".secret", "other.csv"):
        (tmp_path / name).write_text("")
    cells = [
        ("markdown", "# Correction: Means\nCompute it. ![](plot.png)"),
        ("code", "%matplotlib inline\nimport tools\nFILE, KEY = 'data.csv', '.secret'"),
        ("code", "def mean(xs):\n    return sum(xs) / len(xs)"),
        ("code", "assert mean([1, 3]) == 2"),
    ]
    notebook = {"cells": [{"cell_type": kind, "source": source} for kind, source in cells]}
    sketch = read(json.dumps(notebook), "Corrigé.ipynb")
    assert (sketch.id, sketch.definition.files) == ("means", ["means.ipynb"])
    assert {"data.csv", "tools.py"} == {name for name in sketch.template if "means" not in name}
    assert "Compute it." in text(sketch.grader, "statement.md")
    assert "plot.png" in sketch.grader
    sources = [cell.source for cell in read_cells(text(sketch.template, "means.ipynb"))]
    assert sources[0].startswith("# Means\n")
    assert sources[2:] == ["def mean(xs):\n    raise NotImplementedError  # Write your code here."]


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def f(:\n pass", "syntax error in “def f"),
        ("answer = 42", "no function or class for students to write. Put the solution in one"),
        ("assert 1 == 1", "no example tests what its solution defines"),
        ("def f():\n # BEGIN SOLUTION\n return 1\nassert f()", "no END SOLUTION"),
    ],
)
def test_an_unusable_correction_has_a_reason(read, source, reason):
    with pytest.raises(Unusable, match=reason):
        read(source)


@pytest.mark.parametrize(
    ("name", "id"),
    [("TP3 tris (corrigé)", "tp3_tris"), ("sujet1-2", "sujet1-2"), ("01", "ex01"), ("sol", "")],
)
def test_an_id_comes_from_the_name_of_the_file(name, id):
    assert id_from(name) == id


def test_a_correction_in_latin_1_gives_files_that_python_reads_alike(tmp_path):
    code = '# coding: latin-1\ndef f():\n    """Élève"""\n    return 1\nassert f() == 1\n'
    (tmp_path / "lab.py").write_bytes(code.encode("latin-1"))
    files = correction.read(tmp_path / "lab.py", {}).as_files()
    for folder in (files.reference, files.template):
        assert "Élève" in decode_source(folder["lab.py"])


def test_a_docstrings_variable_does_not_hide_a_function_from_the_next(read):
    grader = read('''
    def is_free(colour):
        """
        >>> colour = 1
        >>> is_free(colour)
        True
        """
        return colour > 0

    def colour(n):
        """
        >>> colour(2)
        3
        """
        return n + 1
    ''').grader
    assert "colour = 1" in text(grader, "test_is_free.py")
    assert "colour = 1" not in text(grader, "test_colour.py")


def test_a_dataclass_is_given_and_a_helper_is_never_taken_for_a_test(read):
    sketch = read('''
    from dataclasses import dataclass

    @dataclass
    class Point:
        """
        >>> Point(1).x
        1
        """
        x: int

    def apply(function, point):
        """
        >>> def test_function(x): return x + 1
        >>> apply(test_function, Point(1))
        2
        """
        return function(point.x)
    ''')
    assert (list(sketch.definition.questions), sketch.definition.given) == (
        ["apply"],
        ["lab.Point"],
    )
    assert "\n    def test_function(x)" in text(sketch.grader, "test_apply.py")


def test_tests_that_assert_through_a_helper_are_tests(read):
    sketch = read("""
    def total(items): return sum(items)
    def double(x): return 2 * x

    def check(got, expected): assert got == expected
    def check_double(x): check(double(x), x + x)

    def test_total():
        check(total([1, 2]), 3)
        check(total([]), 0)

    def main():
        test_total()
        check_double(2)

    main()
    """)
    assert list(sketch.definition.questions) == ["total", "double"]
    assert len(sketch.examples) == 3
    assert text(sketch.template).count("def ") == 2
    assert any(guess.endswith(": check, check_double.") for guess in sketch.guesses)


def test_a_function_that_validates_for_the_solution_is_for_students_to_write(read):
    sketch = read('''
    def check_mark(mark): assert 0 <= mark <= 20

    def check_age(age):
        """
        >>> check_age(-1)
        Traceback (most recent call last):
        AssertionError
        """
        assert age >= 0

    def best(marks):
        for mark in marks: check_mark(mark)
        return max(marks)

    def main():
        check_age(int(input()))

    assert best([4, 9]) == 9
    ''')
    assert list(sketch.definition.questions) == ["check_age", "best"]
    assert all(f"def {name}(" in text(sketch.template) for name in ("check_mark", "main"))
    assert "check_mark" not in text(sketch.grader, "test_best.py")


def test_a_helper_that_only_asserts_is_found_whatever_its_name(read):
    sketch = read("""
    def somme(liste): return sum(liste)
    def double(x): return 2 * x
    def triple(x): return 3 * x

    def egal(obtenu, attendu):
        assert obtenu == attendu
        print("ok")

    def controle(x, attendu):
        resultat = double(x)
        egal(resultat, attendu)

    def exemples(): assert triple(1) == 3
    def test_somme(): egal(somme([]), 0)

    egal(somme([1, 2]), 3)
    controle(2, 4)
    exemples()
    """)
    assert list(sketch.definition.questions) == ["somme", "double", "triple"]
    assert len(sketch.examples) == 4
    assert text(sketch.template).count("def ") == 3
    assert any(guess.endswith(": egal, controle, exemples.") for guess in sketch.guesses)


def test_an_answer_that_asserts_and_gives_nothing_is_still_for_students_to_write(read):
    sketch = read("""
    def est_vide(pile): return pile == []
    def check_pile(pile): assert not est_vide(pile)
    def borne(x): assert x < 100
    def valide(note): assert 0 <= note <= 20
    def jamais_appelee(x): assert x

    def empile(pile, x):
        borne(x)
        pile.append(x)

    def affiche(pile):
        assert not est_vide(pile)
        print(pile[-1])

    def sommet(pile):
        check_pile(pile)
        return pile[-1]

    pile = []
    empile(pile, 1)
    affiche(pile)
    assert sommet(pile) == 1
    valide(10)
    try:
        valide(21)
    except AssertionError:
        pass
    else:
        assert False
    """)
    assert text(sketch.template).count("def ") == 8
    assert "valide" in sketch.definition.questions
