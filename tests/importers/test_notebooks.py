"""nbgrader's and otter's notebooks."""

import pytest
from courses import bareme, grade, write
from notebooks import cell, save

from bareme.exercises.importers import nbgrader, otter
from bareme.exercises.importers.sketch import Unusable
from bareme.source_text.beginning import text_until
from bareme.source_text.notebooks import as_script, read_cells


def solved(code):
    return f"### BEGIN SOLUTION\n{code}\n### END SOLUTION"


def everything(files):
    return b"".join(files.values()).decode()


NBGRADER = [
    cell("prices = [3, 4]", locked=True),
    cell(solved("x = sum(prices)"), solution=True, grade_id="total"),
    cell(
        "assert x > 0\n### BEGIN HIDDEN TESTS\nassert x == 7\n### END HIDDEN TESTS",
        grade=True,
        points=2,
    ),
    cell(solved("x = [max(prices)]"), solution=True, grade_id="largest"),
    cell("first = x.pop()\nassert first == 4", grade=True, points=0.5),
    cell("assert (x, first) == ([], 4)", grade=True, points=1),
    cell("## Part C (3 points)\nWhy?", "markdown"),
    cell("Because of gravity.", "markdown", solution=True, grade=True, points=3, grade_id="why"),
    cell(
        "Draw it.\n=== BEGIN MARK SCHEME ===\nAxes are named.\n=== END MARK SCHEME ===",
        "markdown",
        task=True,
        points=4,
        grade_id="drawing",
    ),
]


def test_nbgrader_keeps_points_hidden_tests_given_code_and_manual_answers(tmp_path):
    sketch = nbgrader.read(save(tmp_path / "source/ps1/lab.ipynb", NBGRADER))
    questions, checks = sketch.definition.questions, sketch.definition.checks
    assert (sketch.id, sketch.definition.given) == ("ps1-lab", ["lab.prices"])
    points = {id: question.points for id, question in questions.items()}
    assert points == {"total": 2, "largest": 1.5, "why": 3, "drawing": 4}
    assert [(c.weight, c.hidden) for c in checks.values()] == [(0, None), (2, True), (0.5, None)]
    assert (questions["why"].answer.label, questions["why"].rubric) == (
        "C",
        "Because of gravity.",
    )
    assert questions["drawing"].rubric == "Axes are named."
    public = everything(sketch.template) + sketch.grader["statement.md"].decode()
    assert not [s for s in ("sum(", "max(", "== 7", "gravity", "Axes") if s in public]
    assert "first = x.pop()\n    assert (x, first)" in sketch.grader["test_largest.py"].decode()


def test_a_released_notebook_is_refused(tmp_path):
    cells = [cell("raise NotImplementedError()", solution=True, checksum="1"), NBGRADER[2]]
    with pytest.raises(Unusable, match="students' copy"):
        nbgrader.read(save(tmp_path / "lab.ipynb", cells))


def question(config, solution, *tests):
    def block(name, cells):
        return [cell(f"# BEGIN {name}", "raw"), *cells, cell(f"# END {name}", "raw")]

    body = block("SOLUTION", [solution]) + (block("TESTS", tests) if tests else [])
    return [cell(f"# BEGIN QUESTION\n{config}", "raw"), *body, cell("# END QUESTION", "raw")]


def configured(config, code):
    return cell(f'""" # BEGIN TEST CONFIG\n{config}\n""" # END TEST CONFIG\n{code}', output="True")


ANSWER = cell("x = 6 * 7  # SOLUTION")
TWO = cell("x == 42", output="True"), cell("# HIDDEN\nx / 4", output="10.5")


@pytest.mark.parametrize(
    ("config", "tests", "points", "weights"),
    [
        ("", TWO, 1, [1, 1]),
        ("points: 3", TWO, 3, [1, 1]),
        ("points:\n  - 0\n  - 2", TWO, 2, [0, 2]),
        ("points:\n  each: 2", TWO, 4, [1, 1]),
        ("points: 5", (configured("points: 2", "x > 0"), TWO[1]), 5, [2, 3]),
        ("", (configured("points: 2", "x > 0"), TWO[1]), 2, [2, 0]),
        ("", (configured("points: 0", "x > 0"), TWO[1]), 1, [0, 1]),
        ("all_or_nothing: true", TWO, 1, [0, 1]),
    ],
)
def test_otter_shares_out_points_by_its_own_rules(tmp_path, config, tests, points, weights):
    cells = question(f"name: q1\n{config}", ANSWER, *tests)
    definition = otter.read(save(tmp_path / "lab.ipynb", cells)).definition
    checks = [definition.checks.get(f"test_q1_{rank}") for rank in (1, 2)]
    assert definition.questions["q1"].points == points
    assert [1 if not c or c.weight is None else c.weight for c in checks] == weights
    assert checks[1].hidden


def test_otter_compares_with_the_saved_output(tmp_path):
    function = cell("def test_type(x):\n    assert type(x) is int\ntest_type(x)  # IGNORE")
    prompt = '# BEGIN SOLUTION NO PROMPT\ny = 99\n# END SOLUTION\n""" # BEGIN PROMPT\ny = 0\n'
    cells = [
        cell("## Ignore ##\nsecret = 1"),
        *question("name: q1", ANSWER, *TWO, function),
        *question("name: q2\nmanual: true\npoints: 2", cell(prompt + '""" # END PROMPT')),
    ]
    sketch = otter.read(save(tmp_path / "lab.ipynb", cells))
    tests, template = sketch.grader["test_q1.py"].decode(), everything(sketch.template)
    for line in ("assert x == 42", "assert repr(x / 4) == '10.5'", "    test_type(x)"):
        assert line in tests
    assert "x = ..." in template
    assert "y = 0" in template
    assert not [word for word in ("6 * 7", "99", "secret", "PROMPT") if word in template]
    assert sketch.definition.questions["q2"].points == 2


def test_written_answers_are_found_under_the_notebooks_own_headings(tmp_path):
    def written(name, prompt):
        start, *rest = question(f"name: {name}\nmanual: true", cell(f"Since {name}.", "markdown"))
        return [start, cell(prompt, "markdown"), *rest]

    cells = [
        *written("a", "Say why."),
        *written("b", "**Question 5:** Why?"),
        *written("c", "And?"),
    ]
    questions = otter.read(save(tmp_path / "lab.ipynb", cells)).definition.questions
    assert {id: (q.answer.label, q.points) for id, q in questions.items()} == {
        "a": ("a", 1),
        "b": ("5", 2),
    }
    assert questions["b"].rubric == "Since b.\n\nSince c."


def test_an_unclosed_block_is_named(tmp_path):
    cells = question("name: q1", ANSWER, *TWO)[:-1]
    with pytest.raises(Unusable, match="END QUESTION"):
        otter.read(save(tmp_path / "lab.ipynb", cells))


def test_a_test_sees_the_students_notebook_as_it_was_at_its_cell(tmp_path):
    """`x` is the answer of two questions."""
    logged = cell("import logging\nlogging.getLogger()\nassert x == 9", grade=True, points=1)
    source = [*NBGRADER, cell(solved("x = 9"), solution=True, grade_id="nine"), logged]
    assert bareme("import", save(tmp_path / "lab.ipynb", source), cwd=tmp_path).returncode == 0

    def hand_in(student, first, second, third, given="prices = [3, 4]"):
        cells = [cell(given), *source[1:], cell("x = 'scratch'")]
        cells[1], cells[2], cells[3] = cell(first), cell("assert x > 0"), cell(second)
        cells[7], cells[9] = cell("No idea.", "markdown"), cell(third)
        save(tmp_path / "submissions" / student / "lab.ipynb", cells)

    hand_in("right", "x = 7", "x = [4]", "x = 9")
    hand_in("wrong", "x = 9", "x = [4, 4]", "x = 7")
    hand_in("deleted", "x = sum(prices)", "x = [4]", "x = 9", given="")
    template = as_script(read_cells((tmp_path / "student_template/lab/lab.ipynb").read_text())).text
    write(
        tmp_path / "submissions/words",
        {"lab.py": template, "lab.md": "## C\nIt falls.\n\nMy drawing."},
    )
    marks = grade(tmp_path)
    manual = {"why": None, "drawing": None}
    assert marks["right"].scores == {"total": 2, "largest": 1.5, "nine": 1} | manual
    assert marks["wrong"].scores == {"total": 0, "largest": 0.5, "nine": 0} | manual
    assert marks["deleted"].scores == marks["right"].scores
    assert marks["words"].questions["drawing"]["status"] == "pending"
    assert "No idea." in marks["right"].questions["why"]["answer"]
    assert marks["right"].checks["nine_1"]["tamper_proof"]
    assert bareme("handout", "kit", cwd=tmp_path).returncode == 0
    handed_out = (tmp_path / "kit/lab/lab.ipynb").read_text()
    assert (handed_out.count("assert x > 0"), handed_out.count("x == 7")) == (1, 0)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("a = 1\ncheck()\na = 2\ncheck()\na = 3", "a = 1\ncheck()\na = 2\n"),
        ("def f():\n    # check()\n    return 1\nf = 2", "def f():\n    # check()\n    return 1\n"),
        ("a = (\n# check()\na = 2", "a = (\n"),
        ("a = 1", "a = 1"),
    ],
)
def test_a_program_is_cut_at_the_last_marker(text, kept):
    assert text_until(text, ["other", "check()"]) == kept


def test_the_imports_of_a_test_cell_serve_the_functions_that_it_calls():
    text = "def f(): return copy(1)\n\ncheck()\nx = 1\nfrom copy import copy\n\nimport later"
    assert (
        text_until(text, ["check()"], [1, 3, 7])
        == "def f(): return copy(1)\n\n\n\nfrom copy import copy\n"
    )
