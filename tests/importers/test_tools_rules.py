"""An imported notebook keeps the meaning that it has in nbgrader or in otter."""

import tomllib

import pytest
from courses import bareme, grade, write
from notebooks import cell, hand_in, save, sources, text

from bareme.exercises.importers import nbgrader, otter
from bareme.exercises.importers.sketch import Unusable

HALF = cell("def half(n):\n    return n / 2", solution=True, grade_id="half")


def scored(source, points=2):
    return cell(source, grade=True, points=points)


def handed_out(sketch):
    return b"".join(sketch.template.values()).decode() + sketch.grader["statement.md"].decode()


def test_the_last_value_of_an_nbgrader_cell_is_its_score(tmp_path):
    def answer(name):
        return cell(f"{name} = 2", solution=True, grade_id=name)

    mistake = cell("if True\n    print(1)")
    source = [
        *(mistake, cell("1 / 0"), answer("a"), scored("score = 2 * a\nscore  # of 4", 4)),
        *(answer("b"), scored("assert 'b' in globals()\nb - 1;")),
        *(answer("c"), scored("c == 2")),
        *(answer("d"), scored("import sys\nif d != 2:\n    print('No', file=sys.stderr)")),
        *(answer("e"), scored("### AUTOTEST e + 1; [e]"), "e = 'changed'"),
    ]
    assert bareme("import", save(tmp_path / "lab.ipynb", source), cwd=tmp_path).returncode == 0
    hand_in(
        tmp_path,
        "lab.ipynb",
        right=[mistake, "a = b = c = d = e = 1 + 1"],
        wrong=["a = 0.75", "c = d = e = 3"],
        zero=["a = b = 0"],
    )
    marks = grade(tmp_path)
    assert marks["right"].scores == {"a": 4, "b": 2, "c": 2, "d": 2, "e": 2}
    assert marks["wrong"].scores == {"a": 1.5, "b": 0, "c": None, "d": 0, "e": 0}
    assert (marks["zero"].scores["a"], marks["zero"].scores["b"]) == (0, 2)


def test_nbgrader_takes_the_courses_own_delimiters_and_header(tmp_path):
    settings = """
        c = get_config()
        word = "ANSWER FROM HERE"
        c.ClearSolutions.begin_solution_delimeter = word
        c.ClearSolutions.end_solution_delimeter = "TO HERE"
        c.ClearHiddenTests.begin_test_delimeter = "<<<"
        c.ClearHiddenTests.end_test_delimeter = ">>>"
        c.IncludeHeaderFooter.header = "source/header.ipynb"
        c.LateSubmissionPlugin.penalty_method = "zero"
    """
    write(tmp_path, {"nbgrader_config.py": settings, "source/hw/key.txt": "4591"})
    save(tmp_path / "source/header.ipynb", ["import math"])
    code = "def half(n):\n    #%% ANSWER FROM HERE\n    return n / 2  # TO HERE"
    test = "assert half(4) == 2\n# <<<\nassert half(9182) == int(open('key.txt').read())\n# >>>"
    source = save(tmp_path / "source/hw/hw.ipynb", [cell(code, solution=True), scored(test)])
    sketch = nbgrader.read(source)
    header, blank, public = sources(sketch.template["hw.ipynb"])
    assert (header, public) == ("import math", "assert half(4) == 2")
    assert blank.startswith("def half(n):\n    raise NotImplementedError")
    assert "n / 2" not in blank
    assert ("key.txt" in sketch.grader, "key.txt" in sketch.template) == (True, False)
    assert sketch.definition.left_out == sketch.warnings
    assert "penalty_method" in sketch.warnings[0]
    write(tmp_path, {"nbgrader_config.py": "c.ClearHiddenTests.end_test_delimeter = word()"})
    with pytest.raises(Unusable, match="end_test_delimeter"):
        nbgrader.read(source)


@pytest.mark.parametrize(
    ("begin", "end"),
    [
        ("#%% BEGIN HIDDEN TESTS", "pass  # END HIDDEN TESTS"),
        ("### START SECRET", "### STOP SECRET"),
        ("# Début des tests cachés", "# Fin des tests cachés"),
        ("# --- hidden tests begin", ""),
        ("## DÉBUT DU PROF", "## FIN DU PROF"),
    ],
)
def test_hidden_tests_stay_hidden_without_the_courses_settings(tmp_path, begin, end):
    test = scored(f"assert half(4) == 2\n{begin}\nassert half(9182) == 4591\n{end}")
    sketch = nbgrader.read(save(tmp_path / "hw.ipynb", [HALF, test]))
    assert "4591" not in handed_out(sketch)
    assert sketch.definition.checks["test_half_2"].hidden


def test_a_file_that_the_solution_writes_is_not_handed_out(tmp_path):
    write(tmp_path, {"out.txt": "3", "data/2024.txt": "1 2"})
    code = (
        "name = 'out.txt'\nwith open(name, 'w') as f:\n    f.write(open(f'data/{year}.txt').read())"
    )
    cells = [cell(code, solution=True), scored("assert open('out.txt').read()")]
    sketch = nbgrader.read(save(tmp_path / "hw.ipynb", cells))
    assert [*sketch.template] == ["hw.ipynb", "data/2024.txt"]
    assert "out.txt" not in sketch.grader


def raw(source):
    return cell(source, "raw")


def question(config, solution, *tests):
    return [
        *(raw(f"# BEGIN QUESTION\n{config}"), raw("# BEGIN SOLUTION"), solution),
        *(raw("# END SOLUTION"), raw("# BEGIN TESTS"), *tests, raw("# END TESTS")),
        raw("# END QUESTION"),
    ]


def test_otter_seeds_each_cell_and_reads_numbers_and_env_as_it_does(tmp_path):
    draw = "random.randrange(100)"
    drawn = cell("# HIDDEN\n[first, second]", output="[41, 41]")
    test_of_env = "def test_env(half, env):\n    assert env['whole'] == 2 * half\ntest_env(1, {})"
    source = [
        raw("# ASSIGNMENT CONFIG\ngenerate:\n  seed: 7\n  points_possible: 10"),
        "import random\nfirst = " + draw,
        *question("name: q1", f"random.seed(7) # SEED\nsecond = {draw} # SOLUTION", drawn),
        *question("name: q2", "half = 5 / 2 # SOLUTION", cell("half", output="np.float64(2.5)")),
        *question("name: q3", "whole = 5 # SOLUTION (twice that)", test_of_env),
    ]
    assert bareme("import", save(tmp_path / "lab.ipynb", source), cwd=tmp_path).returncode == 0
    template = (tmp_path / "student_template/lab/lab.ipynb").read_text()
    assert ("whole = ..." in template, "seed" in template) == (True, False)
    numpy_like = "class F(float):\n    __repr__ = lambda self: 'np.float64(2.5)'\nhalf = F(2.5)"
    hand_in(
        tmp_path,
        "lab.ipynb",
        right=[source[1], f"second = {draw}", "half = 2.5", "whole = 5"],
        numpy=[source[1], numpy_like],
        wrong=[source[1], f"{draw}\nsecond = {draw}", "half = 2.0", "whole = 5"],
    )
    marks = grade(tmp_path)
    assert marks["right"].scores == {"q1": 3.33, "q2": 3.34, "q3": 3.33}
    assert marks["numpy"].verdicts["q2_1"] == "pass"
    assert marks["wrong"].score == 0


def test_otter_gives_students_a_seed_of_their_own(tmp_path):
    write(tmp_path, {"all.yml": "seed:\n  variable: s\n  autograder_value: 42\n  student_value: 9"})
    answer = question("name: q1", "x = s # SOLUTION", cell("x", output="42"))
    cells = [raw("# ASSIGNMENT CONFIG\nconfig_file: all.yml"), "s = 42", *answer]
    sketch = otter.read(save(tmp_path / "lab.ipynb", cells))
    assert (sketch.definition.seed_variable, sketch.definition.seed) == ("s", 42)
    assert sources(sketch.template["lab.ipynb"])[0] == "s = 9"
    assert not sketch.definition.left_out


@pytest.mark.parametrize(
    ("settings", "config", "said"),
    [
        ("plugins: [late.Penalty]", "", "plugins"),
        ("generate:\n  score_threshold: 0.5", "", "score_threshold"),
        ("generate: {seed: today}", "", "seed"),
        ("config_file: ../lost.yml", "", "lost.yml"),
        ("", "manual: true", "tests of q1"),
    ],
)
def test_what_otter_would_count_and_we_do_not_is_said(tmp_path, settings, config, said):
    answer = question(f"name: q1\n{config}", "x = 1 # SOLUTION", cell("x", output="1"))
    cells = [raw(f"# ASSIGNMENT CONFIG\n{settings}"), *answer]
    (sentence,) = otter.read(save(tmp_path / "lab.ipynb", cells)).definition.left_out
    assert said in sentence


def test_an_exercise_is_not_sound_until_what_was_left_out_is_dealt_with(tmp_path):
    answer = question("name: q1", "x = 6 * 7 # SOLUTION", cell("# HIDDEN\nx", output="42"))
    save(tmp_path / "lab.ipynb", [raw("# ASSIGNMENT CONFIG\nplugins: [late.Penalty]"), *answer])
    imported = bareme("import", "lab.ipynb", cwd=tmp_path)
    assert imported.returncode == 1
    assert ("Incomplete:" in imported.stdout, "Sound:" in imported.stdout) == (True, False)
    definition = tmp_path / "graders/lab/exercise.toml"
    lines = definition.read_text().split("\n")
    definition.write_text("\n".join(line for line in lines if "left_out" not in line))
    assert "Sound:" in bareme("verify", cwd=tmp_path).stdout
    settings = "# ASSIGNMENT CONFIG\nplugins: [late.Penalty]\ngenerate: {score_threshold: 0.5}"
    save(tmp_path / "lab.ipynb", [raw(settings), *answer])
    assert bareme("import", "lab.ipynb", "--update", cwd=tmp_path).returncode == 1
    assert tomllib.loads(definition.read_text())["left_out"] == [
        "This setting of otter is left out: score_threshold."
    ]


OLDER = [
    text("```\nBEGIN ASSIGNMENT\nseed: 3\n```"),
    text("**Question 1.** Write `cube`.\n\n```\nBEGIN QUESTION\nname: q1\npoints: 3\n```"),
    "def cube(n):\n    print(n)  # IGNORE\n    return n ** 3 # SOLUTION",
    cell("## Test ##\ncube(2)", output="8"),
    cell("# HIDDEN TEST\ncube(17)", output="4913"),
    "shown = cube(1)",
    text("**Question 2.** Why?\n```\nBEGIN QUESTION\nname: q2\nmanual: true\npoints: 2\n```"),
    text("**SOLUTION:** Because of volume."),
]
FENCED = [
    text("```otter\n# ASSIGNMENT CONFIG\ngenerate: {seed: 3}\n```"),
    text("```otter\n# BEGIN QUESTION\nname: q1\npoints: 3\n```\n**Question 1.** Write `cube`."),
    *question("", OLDER[2], OLDER[3], cell("# HIDDEN\ncube(17)", output="4913"))[1:],
    OLDER[5],
    raw("# BEGIN QUESTION\nname: q2\nmanual: true\npoints: 2"),
    text("**Question 2.** Why?\n```otter\n# BEGIN SOLUTION\n```\nBecause of volume."),
    text("```otter\n# END SOLUTION\n```\n```otter\n# END QUESTION\n```"),
]


@pytest.mark.parametrize("cells", [OLDER, FENCED], ids=["before version 4", "in fences"])
def test_otters_other_formats(tmp_path, cells):
    sketch = otter.read(save(tmp_path / "lab.ipynb", cells))
    definition, public = sketch.definition, handed_out(sketch)
    assert {id: q.points for id, q in definition.questions.items()} == {"q1": 3, "q2": 2}
    assert (definition.seed, [*definition.checks]) == (3, ["test_q1_2"])
    assert "Because of volume." in definition.questions["q2"].rubric
    assert not [w for w in ("4913", "** 3", "volume", "BEGIN", "print") if w in public]
    assert "shown = cube(1)" in public
    assert "Write `cube`." in public


def test_what_a_test_cell_takes_from_the_earlier_ones_and_from_the_courses_module(tmp_path):
    write(tmp_path, {"checks.py": "def test_is_two(value):\n    assert value == 2"})
    secret = "### BEGIN HIDDEN TESTS\nkey = half(9182)\n### END HIDDEN TESTS"
    source = [
        *(HALF, scored("from checks import *\nx = half(4)\nif x != 2:\n    raise ValueError")),
        *(scored("assert x > 0"), scored(f"test_is_two(x)\n{secret}"), scored("assert key")),
        cell("def half(n, m):\n    return n / m", solution=True, grade_id="again"),
        scored("test_is_two(half(4, 2))\nassert x > 0"),
    ]
    assert bareme("import", save(tmp_path / "lab.ipynb", source), cwd=tmp_path).returncode == 0
    cells = sources((tmp_path / "student_template/lab/lab.ipynb").read_text())
    cells[0], cells[5] = "def half(n): return n", "def half(n, m): return n // m"
    hand_in(tmp_path, "lab.ipynb", wrong=cells)
    marks = grade(tmp_path)["wrong"]
    assert marks.scores == {"half": 4, "again": 2}
    assert marks.checks["half_5"]["hidden"]


def test_a_test_takes_from_students_what_they_answer_and_no_more(tmp_path):
    def raising(condition):
        return scored(f"if {condition}:\n    message = 'No'\n    raise ValueError(message)")

    answer = cell("from math import sqrt as root", solution=True, grade_id="root")
    cells = [HALF, raising("half(4) != 2"), answer, raising("root(4) != 2")]
    tests = nbgrader.read(save(tmp_path / "hw.ipynb", cells)).grader["test_root.py"].decode()
    assert tests.startswith("from hw import root\n")
    assert "half" not in tests
