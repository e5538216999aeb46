"""Notebooks as the template and the reference: handed out, filled in, and graded."""

import ast
import json

import pytest
from courses import bareme, grade, write

from bareme.course.loading import load_exercises
from bareme.kit.notebooks import with_notebooks
from bareme.source_text.examples.cells import CellWriter
from bareme.support.errors import UserError

DATA = "%matplotlib inline\nMARKS = [12, 8, 16]"
MEAN = "def mean(marks):\n    return sum(marks) / len(marks)"
BEST = "def best(marks):\n    return sorted(marks)[-1]"
STUBS = {MEAN: "def mean(marks):\n    ...", BEST: "def best(marks):\n    return marks[ ... "}
TESTS = """
import pytest
from tp_1 import MARKS, best, mean
def test_mean(): assert mean(MARKS) == pytest.approx(12)
def test_mean_secret(): assert mean([31337]) == 31337
@pytest.mark.parametrize("marks, top", [([1, 3], 3), ([5], 5)])
def test_best(marks, top): assert best(marks) == top
"""
TOML = """
title = "Marks"
files = ["tp 1.ipynb"]
[questions.mean]
defines = ["tp_1.mean"]
[questions.best]
defines = ["tp_1.best"]
[questions.why]
points = 1
answer = { file = "tp 1.ipynb", label = "3" }
[checks.test_mean_secret]
hidden = true
"""


def notebook(*sources):
    def cell(source):
        if source.startswith("## "):
            return {"cell_type": "markdown", "metadata": {}, "source": source}
        outputs = [{"output_type": "stream", "name": "stdout", "text": "an old output"}]
        return {"cell_type": "code", "metadata": {}, "source": source, "outputs": outputs}

    return json.dumps({"cells": list(map(cell, sources)), "metadata": {"otter": "old tests"}})


def sources(content):
    return ["".join(cell["source"]) for cell in content["cells"]]


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {
        "graders/ex/exercise.toml": TOML,
        "graders/ex/test_ex.py": TESTS,
        "reference/ex/tp 1.ipynb": notebook(DATA, MEAN, "print(mean(MARKS))", BEST, "## 3\nSo."),
        "student_template/ex/tp 1.ipynb": notebook(DATA, *STUBS.values(), "## 3. Why?"),
    }
    return write(tmp_path_factory.mktemp("notebooks"), files)


@pytest.fixture(scope="module")
def handed_out(course):
    done = bareme("handout", "kit", cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    return (course / "kit/ex/tp 1.ipynb").read_text(encoding="utf-8")


def filled(handed_out, *solutions):
    content = json.loads(handed_out)
    answers = {STUBS[solution]: solution for solution in solutions}
    for cell, source in zip(content["cells"], sources(content), strict=True):
        cell["source"] = answers.get(source, source)
    return content


def test_the_notebook_has_examples_below_their_code_and_nothing_secret(course, handed_out):
    assert [path.name for path in (course / "kit/ex").iterdir()] == ["tp 1.ipynb"]
    assert [source.split("\n")[0] for source in sources(json.loads(handed_out))][1:5] == [
        "def mean(marks):",
        "# Examples: mean",
        "def best(marks):",
        "# Examples: best",
    ]
    for secret in ("31337", "an old output", "old tests", "sorted", "So."):
        assert secret not in handed_out


def test_the_examples_run_with_nothing_installed(handed_out, capsys):
    code = "\n".join(sources(filled(handed_out, MEAN, BEST))[:-1]).replace("%", "# ")
    assert "import" not in code
    exec(code, {})
    assert capsys.readouterr().out == "These examples pass.\n" * 2
    with pytest.raises(AssertionError):
        exec(code.replace("[-1]", "[0]"), {})


def test_what_comes_back_is_graded(course, handed_out):
    whole = filled(handed_out, MEAN, BEST)
    whole["cells"].append({"cell_type": "markdown", "source": "Because."})
    work = {
        "submissions/whole/Untitled.ipynb": json.dumps(whole),
        "submissions/half/tp 1.ipynb": json.dumps(filled(handed_out, MEAN)),
        "submissions/idle/tp 1.ipynb": handed_out,
        "submissions/script/tp_1.py": MEAN + "\n" + BEST,
    }
    marks = grade(write(course, work))
    assert {name: report.score for name, report in marks.items()} == {
        "whole": 4,
        "half": 2,
        "idle": 0,
        "script": 4,
    }
    assert marks["whole"].questions["why"]["answer"].endswith("Because.")
    assert {question["status"] for question in marks["idle"].questions.values()} == {"missing"}
    assert {note["code"] for note in marks["half"].notes} == {"notebook", "magics", "syntax_error"}
    assert all(check["tamper_proof"] for check in marks["whole"].checks.values())


def test_it_verifies_and_the_kit_checks_it(course, handed_out):
    done = bareme("verify", cwd=course)
    assert done.returncode == 0, done.stdout + done.stderr
    write(course, {"kit/ex/tp 1.ipynb": json.dumps(filled(handed_out, MEAN, BEST))})
    assert "Automatic points: 3/3" in bareme("check", cwd=course / "kit").stdout


def given_out(folder, files, templates):
    toml = {"graders/ex/exercise.toml": f'title = "T"\nfiles = ["{files}"]'}
    write(folder, toml | {f"student_template/ex/{name}": text for name, text in templates.items()})
    (exercise,) = load_exercises(folder)
    empty = {"format": 1, "template": {}, "checks": [], "answers": {}, "versions": {}}
    grader = {"recorded.json": json.dumps(empty | {"shares_state": False}).encode()}
    return with_notebooks(exercise, exercise.template, grader, "# Read me")


def test_a_notebook_may_stand_for_a_script_and_the_other_way_round(tmp_path):
    assert list(given_out(tmp_path / "a", "tp.py", {"tp.ipynb": notebook(DATA)})) == ["tp.ipynb"]
    made = given_out(tmp_path / "b", "tp.ipynb", {"tp.py": f"{MEAN}\n\n\n{BEST}\n"})
    assert sources(json.loads(made["tp.ipynb"])) == ["# Read me", MEAN, BEST]


@pytest.mark.parametrize(
    ("text", "words"), [("{", "damaged"), (notebook("### BEGIN HIDDEN TESTS"), "cell 1")]
)
def test_a_template_that_cannot_be_given_out_is_refused(tmp_path, text, words):
    with pytest.raises(UserError, match=words):
        given_out(tmp_path, "tp.ipynb", {"tp.ipynb": text})


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("def test(): assert tp.f(N) == 1", "N = 2\nassert f(N) == 1"),
        ("def test(self): self.assertEqual(g(1), 1)", "assert f(1) == 1"),
        ("def test():\n x = 1\n assert g(x)", "def test():\n    x = 1\n    assert f(x)\ntest()"),
        (
            "def test():\n with pytest.raises(KeyError): g(0)",
            "try:\n    f(0)\nexcept KeyError:\n    pass\nelse:\n    assert False, 'KeyError'",
        ),
        ("def test(capsys): g(1)", None),
        ("def test(): same_as_reference(g, 1)", None),
    ],
)
def test_a_test_as_a_cell(test, expected):
    top = "import pytest, tp\nfrom tp import f as g\nfrom bareme import same_as_reference\nN = 2\n"
    example = CellWriter(ast.parse(top + test), "tp", {"f", "x"}, []).example(["test"])
    assert (example and "\n".join([*example.set_up, example.code])) == expected
