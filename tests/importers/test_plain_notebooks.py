"""A teacher's own notebook, with no tool's markup."""

import pytest
from courses import bareme, grade, write
from notebooks import cell, hand_in, save, sources, text

from bareme.exercises.importers import correction

DOUBLE = ["def double(n):\n    return 2 * n", "assert double(2) == 4"]
LOOP = "rows = []\nwith open('marks.txt') as f:\n    for n in f:\n        rows.append(int(n))"


def read(tmp_path, cells, starter=None):
    given = starter and save(tmp_path / "given/tp.ipynb", starter)
    sketch = correction.read(save(tmp_path / "tp.ipynb", cells), {}, given)
    return sketch, sources(sketch.template["tp.ipynb"])


@pytest.mark.parametrize(
    "loading",
    [
        LOOP,
        "import json\nwith open('marks.txt') as f:\n    rows = json.load(f)",
        "f = open('marks.txt')\nrows = [int(line.strip()) for line in f]\nf.close()",
        "rows = open('marks.txt').read().split()",
    ],
)
@pytest.mark.parametrize(
    "work",
    [["total = sum(rows)", "assert total == 3"], ["def top(r): return max(r)", "assert top(rows)"]],
)
def test_code_that_loads_the_data_stays_in_the_template(tmp_path, loading, work):
    _sketch, template = read(tmp_path, [loading, *work])
    assert template[0] == loading
    assert not any("sum(" in source or "max(" in source for source in template)


def test_a_block_that_works_out_the_answer_does_not(tmp_path):
    block = "with open('marks.txt') as f:\n    top = max(map(int, f))"
    assert read(tmp_path, [block, "half = top / 2", "assert half == 1"])[1] == ["half = ..."]


@pytest.mark.parametrize(
    "answer",
    [
        [text("**Réponse :** Elle déborde.")],
        [text("<font color='red'>Answer: Elle déborde.</font>")],
        [text("### Solution\nElle déborde.")],
        [text("<!-- BEGIN SOLUTION -->\nElle déborde.\n<!-- END SOLUTION -->")],
    ],
)
def test_a_written_question_is_one_to_mark(tmp_path, answer):
    sketch, template = read(
        tmp_path, [*DOUBLE, text("## Question 2 (3 points)\nPourquoi ?"), *answer]
    )
    question = sketch.definition.questions["question_2"]
    assert (question.points, question.answer.label) == (3, "2")
    assert question.rubric.startswith("Elle déborde.")
    assert "déborde" not in "".join(template) + sketch.grader["statement.md"].decode()
    assert template[-1] == "*Write your answer here.*"


def test_the_starter_shows_where_students_write(tmp_path):
    prompt = text("## Question 2\nExplain.")
    starter = ["def double(n):\n    ...", prompt, text("*Votre réponse ici*")]
    sketch, _template = read(tmp_path, [*DOUBLE, prompt, text("It overflows.")], starter)
    question = sketch.definition.questions["question_2"]
    assert (question.rubric, question.answer.label) == ("It overflows.", "2")


@pytest.mark.parametrize(
    "remark",
    ["### Solution\nOn multiplie.", "**Réponse :**", "Votre réponse :", "Answer it below."],
)
def test_other_text_is_no_question(tmp_path, remark):
    sketch, _template = read(
        tmp_path, [text("How would you write `double`?"), text(remark), *DOUBLE]
    )
    assert [*sketch.definition.questions] == ["double"]


def test_the_data_of_a_hidden_check_stays_with_it(tmp_path):
    hidden = "### BEGIN HIDDEN TESTS\nkey = 4591\nassert x < key\n### END HIDDEN TESTS"
    sketch, template = read(tmp_path, ["x = 1 + 1", "assert x == 2", "x = x * 3", hidden])
    assert "4591" not in "".join(template)
    assert b"key = 4591" in sketch.grader["test_x_.py"]
    assert sketch.definition.checks["test_x__1"].hidden


def test_each_question_is_judged_on_the_data_at_its_cell(tmp_path):
    mistake = cell("def broken(:\n    pass", tags=["raises-exception"])
    source = [
        *(LOOP, mistake, text("Keep the even marks."), "kept = [n for n in rows if n % 2 == 0]"),
        *("assert kept == [2, 4]", text("Halve them (2 points).")),
        *("kept = [n // 2 for n in kept]", "assert kept == [1, 2]"),
    ]
    write(tmp_path, {"marks.txt": "1\n2\n4\n"})
    assert bareme("import", save(tmp_path / "tp.ipynb", source), cwd=tmp_path).returncode == 0
    loop, shown, _prompt, _blank, first, _prompt, _blank, second = sources(
        (tmp_path / "student_template/tp/tp.ipynb").read_text()
    )
    assert (loop, shown) == (LOOP, mistake["source"])
    hand_in(
        tmp_path,
        "tp.ipynb",
        right=[loop, shown, "n = 1; kept = rows[n:]", first, "kept = [1, kept[0]]", second],
        skipped=[loop, "kept = [1, 2]", first, second],
    )
    assert {name: (m.score, m.flags) for name, m in grade(tmp_path).items()} == {
        "right": (3, []),
        "skipped": (2, []),
    }
