"""Notebooks behave as in Jupyter, and a loss that only comes from how we read one is flagged."""

import ast

import pytest
from courses import bareme, grade, write
from notebooks import cell, hand_in, save

from bareme.model.submission import SourceFile
from bareme.source_text.cell_order import changing_cells, exported_cells

# Importing matplotlib takes seconds, and these are the two functions that matter.
PYPLOT = """
    figure = []
    def plot(line):
        figure.append(line)
        return figure
    def close(which):
        global figure
        figure = [] if which == "all" else figure
    def show():
        pass
"""
FIGURE_TESTS = """
    import tp
    def test_first(): assert tp.first == [1]
    def test_second(): assert tp.second == [2]
    def test_drawn(): assert tp.draw() == [3]
    def test_drawn_again(): assert tp.draw() == [3]
"""
DRAWING = [
    "import matplotlib.pyplot as plt",
    "first = plt.plot(1)",
    "second = plt.plot(2)",
    "def draw(): return plt.plot(3)\ndraw()",
]


def exercise(course, id, tests, reference, toml="", file="tp.ipynb"):
    definition = f'title = "{id}"\nfiles = ["{file}"]\n{toml}'
    write(course / "graders" / id, {"exercise.toml": definition, f"test_{id}.py": tests})
    save(course / "reference" / id / file, reference)


def test_figures_are_closed_after_each_cell_and_once_shown(tmp_path):
    exercise(tmp_path, "plots", FIGURE_TESTS, DRAWING)
    write(tmp_path / "student_template/plots", {"matplotlib/pyplot.py": PYPLOT})
    start, first, second, draw = DRAWING
    hand_in(
        tmp_path,
        "tp.ipynb",
        cells=DRAWING,
        shown=[start, f"{first}\nplt.show()\n{second}", draw],
        piled=[start, f"{first}\n{second}", draw],
    )
    exported = "".join(
        f"# In[{n}]:\nget_ipython().system('ls')\n{c}\n" for n, c in enumerate(DRAWING)
    )
    scripts = {"exported/tp.py": exported, "pasted/tp.py": "\n\n".join(DRAWING)}
    write(tmp_path / "submissions", scripts)
    assert {name: (m.score, m.flags) for name, m in grade(tmp_path).items()} == {
        "cells": (4, []),
        "shown": (4, []),
        "exported": (4, []),
        "piled": (2, []),
        "pasted": (2, ["cells"]),
    }


def test_a_question_is_flagged_when_a_later_cell_changed_its_data(tmp_path):
    tests = """
        from tp import marks, total
        def test_load(): assert marks == [3, None, 4]
        def test_total(): assert total == 7
    """
    load, total = "marks = [3, None, 4]", "total = sum(filter(None, marks))"
    exercise(tmp_path, "data", tests, [load, total], "[questions.load]\n[questions.total]")
    hand_in(
        tmp_path,
        "tp.ipynb",
        right=[load, total],
        rebound=[load, "marks = [m for m in marks if m]\ntotal = sum(marks)"],
        through_a_function=[load, "def clean(): marks.remove(None)", "clean()", total],
        wrong=["marks = [3, 4]", "marks.append(0)", total],
    )
    marks = grade(tmp_path)
    assert {name: (m.score, m.flags) for name, m in marks.items()} == {
        "right": (2, []),
        "rebound": (1, ["changed_later"]),
        "through_a_function": (1, ["changed_later"]),
        "wrong": (1, []),
    }
    assert marks["through_a_function"].notes[-1]["location"]["cell"] == 3


@pytest.mark.parametrize(
    ("cells", "changing"),
    [
        (["x = [1]", "print(x, len(x))", "y = x[0] + 1"], []),
        (["x = [1]; x.append(2)"], []),
        (["x = [1]", "y = 2", "x += [y]"], [3]),
        (["x = [1]", "y = x", "y[0] = 2"], [3]),
        (["y = [1]", "x = y", "del y[0]"], [3]),
        (["x = [1]", "last = x.pop()", "for x in (): pass"], [2, 3]),
    ],
)
def test_the_cells_that_may_change_a_variable(cells, changing):
    starts = range(1, len(cells) + 1)
    assert changing_cells(ast.parse("\n".join(cells)), starts, {"x"}) == changing


def test_notebooks_of_variables_or_of_saved_files_are_found_run_and_sound(tmp_path):
    mistake = cell("for k in range(2):\nprint(k)", tags=["raises-exception"])
    total, saving = "total = 1 + 2", "open('out.txt', 'w').write('1 2')"
    tests = "from lab1 import total\ndef test_total(): assert total == 3"
    exercise(tmp_path, "lab1", tests, [mistake, total], file="lab1.ipynb")
    tests = "def test_saved(): assert open('out.txt').read() == '1 2'"
    exercise(tmp_path, "lab2", tests, [saving], file="lab2.ipynb")
    hand_in(tmp_path, "lab1.ipynb", right=[mistake, "other, total = 0, 3"], wrong=["total = 4"])
    hand_in(tmp_path, "lab2.ipynb", right=[saving], wrong=[saving.replace("2", "3")])
    hand_in(tmp_path, "Untitled.ipynb", misnamed=[total])
    assert {name: (m.score, m.flags) for name, m in grade(tmp_path).items()} == {
        "right": (2, []),
        "wrong": (0, []),
        "misnamed": (1, []),
    }
    verified = bareme("verify", cwd=tmp_path)
    assert verified.returncode == 0, verified.stdout


def test_every_question_has_the_time_that_the_notebook_takes_to_run(tmp_path):
    """Each runs it again, down to its own cell."""
    cells = ["import time\nwhile time.process_time() < 0.3: pass", "a = 1  # one", "b = 2", "# two"]
    toml = 'limits.cpu_seconds = 0.1\n[questions.a]\n[questions.b]\nuntil = ["# two"]'
    exercise(tmp_path, "a", "from tp import a\ndef test_a(): assert a == 1", cells, toml)
    write(tmp_path / "graders/a", {"test_b.py": "from tp import b\ndef test_b(): assert b == 2"})
    hand_in(tmp_path, "tp.ipynb", right=cells)
    marks = grade(tmp_path)["right"]
    assert (marks.score, [note["code"] for note in marks.notes]) == (2, ["notebook"])


def test_cells_follow_their_lines_when_a_passage_is_changed():
    file = SourceFile("a = (\n1)\n\nb = 2", "tp.ipynb", [(1, 1), (4, 3)])
    assert file.edited("a = 0\n\nb = 2").cells == [(1, 1), (3, 3)]
    assert exported_cells("# In[ ]:\na = 1\n# %%\n# Inside\n") == (1, 3)
