"""Files are known by name or by content, and a guess is never silent."""

import pytest
from intake.intake_samples import (
    CLEAN,
    COURSE,
    SHAPES,
    SHAPES_TEMPLATE,
    SHAPES_WRONG,
    STACK,
    WRITTEN,
    codes,
    doubts,
    texts,
    under,
    write,
    zipped,
)

from bareme.classwork.intake import read_submission
from bareme.course.loading import builtin_course, load_exercises


def test_a_clean_submission_has_no_note(read):
    submission = read(CLEAN)
    assert (texts(submission), doubts(submission), submission.notes) == (CLEAN, {}, [])


@pytest.mark.parametrize("folder", ["reference", "student_template"])
def test_the_built_in_folders_are_clean_submissions(builtin, folder):
    submission = read_submission(builtin_course() / folder, builtin)
    # Playing the game, as the test of the window does, leaves one.
    notes = [note.code for note in submission.notes if "__pycache__" not in note.message]
    assert notes == ([] if folder == "reference" else ["untouched"])
    for exercise in builtin:
        assert list(submission.work[exercise.id].files) == exercise.definition.files


@pytest.mark.parametrize(
    "name",
    [
        "Shapes.PY",
        "shapes (1).py",
        "shapes[2].py",
        "shapes-1.py",
        "shapes - Copie (2).py",
        "shapes.py.txt",
        "shapes.py.py",
        "shapes.py (1).txt",
        "shapes.txt",
        "shapes",
        "devoir maison é.py",
        "code.py",
        "stack.py",
        "rendu/TP 3 (final)/shapes.py",
    ],
)
def test_other_names_and_places(read, name):
    submission = read({name: SHAPES})
    assert submission.work["shapes"].files["shapes.py"].text == SHAPES
    assert submission.work["shapes"].files["shapes.py"].origin == name
    assert not doubts(submission)
    assert codes(submission.notes) in ({"renamed"}, {"nested"})


def test_content_is_recognised_through_syntax_errors(read):
    broken = SHAPES.replace("height):", "height").replace('"""A', '"A')
    assert texts(read({"dm.py": broken})) == {"shapes.py": broken}


def test_a_misspelt_class_is_known_by_its_methods(read):
    assert list(texts(read({"dm.py": STACK.replace("Stack", "Pile")}))) == ["stack.py"]


@pytest.mark.parametrize("name", ["all.py", "shapes.py"])
def test_one_file_answers_several_exercises(read, name):
    both = SHAPES + STACK
    assert texts(read({name: both})) == {"shapes.py": both, "stack.py": both}


@pytest.mark.parametrize("names", [("shapes.py", "stack.py"), ("shapes 2.py", "shapes 1.py")])
def test_content_outweighs_a_misleading_name(read, names):
    found = texts(read({names[0]: STACK, names[1]: SHAPES}))
    assert found == {"shapes.py": SHAPES, "stack.py": STACK}


@pytest.mark.parametrize(
    "files",
    [
        {"shapes.py": SHAPES_TEMPLATE, "shapes (1).py": SHAPES},
        {"shapes.py": SHAPES_TEMPLATE.replace("\n", "\r\n"), "mine.py": SHAPES},
        {"shapes.py": "", "sub/shapes.py": SHAPES},
        {"shapes.py": SHAPES, "copy/shapes.py": "# mine\n" + SHAPES},
        {"shapes.py": SHAPES, "all.zip": zipped({"shapes.py": SHAPES})},
        {"shapes.py": SHAPES, ".ipynb_checkpoints/shapes.py": SHAPES_WRONG},
    ],
)
def test_a_template_or_a_duplicate_is_no_ambiguity(read, files):
    submission = read(files)
    assert texts(submission) == {"shapes.py": SHAPES}
    assert not codes(submission.notes, attention=True)


@pytest.mark.parametrize(
    "names", [("shapes.py", "shapes (1).py"), ("a/shapes.py", "b/shapes.py"), ("x.py", "y.py")]
)
def test_two_different_candidates_wait_for_the_teacher(read, names):
    submission = read({names[0]: SHAPES, names[1]: SHAPES_WRONG, "stack.py": STACK})
    assert texts(submission) == {"stack.py": STACK}
    assert list(doubts(submission)) == ["shapes.py"]
    assert all(name in doubts(submission)["shapes.py"] for name in names)
    assert codes(submission.notes, attention=True) == {"ambiguous"}


def test_the_expected_name_wins_over_a_draft_and_the_teacher_is_told(read):
    submission = read({"shapes.py": SHAPES, "draft.py": SHAPES_WRONG})
    assert texts(submission) == {"shapes.py": SHAPES}
    assert codes(submission.notes, attention=True) == {"other-version"}


def test_code_that_matches_nothing_puts_absent_files_in_doubt(read):
    submission = read({"stack.py": STACK, "dm.py": "def aire(a, b):\n    return a * b\n"})
    assert list(doubts(submission)) == ["shapes.py"]
    assert "dm.py" in doubts(submission)["shapes.py"]


def test_a_draft_beside_complete_work_is_only_noted(read):
    submission = read(CLEAN | {"try.py": "print(1)\n"})
    assert (codes(submission.notes, attention=False), doubts(submission)) == ({"unmatched"}, {})


def test_the_only_python_file_answers_a_one_file_course(read, tiny):
    assert texts(read({"x.py": "print(1)\n"}, tiny[:1])) == {"shapes.py": "print(1)\n"}
    assert list(doubts(read({"x.py": "print(1)\n", "y.py": "print(2)\n"}, tiny[:1]))) == [
        "shapes.py"
    ]


def test_what_the_tests_import_tells_the_exercise(read, tmp_path):
    course = {}
    for id, test in (("one", "from one import (\n  first,\n)"), ("two", "import two\ntwo.LIMIT")):
        course[f"graders/{id}/exercise.toml"] = f'title = "T"\nfiles = ["{id}.py"]'
        course[f"graders/{id}/test_it.py"] = test
    exercises = load_exercises(write(tmp_path / "course", course))
    found = texts(read({"a.py": "LIMIT = 3\n", "b.py": "def first(): pass\n"}, exercises))
    assert found == {"two.py": "LIMIT = 3\n", "one.py": "def first(): pass\n"}


def test_a_helper_named_like_another_exercise_does_not_hide_the_answer(read, tmp_path):
    course = {}
    for id, name in (("caesar", "encode"), ("morse", "encode"), ("words", "split")):
        course[f"graders/{id}/exercise.toml"] = f'title = "T"\nfiles = ["{id}.py"]'
        course[f"graders/{id}/test_it.py"] = f"from {id} import {name}"
    exercises = load_exercises(write(tmp_path / "course", course))
    submission = read({"dm.py": "def split(): pass\ndef encode(): pass\n"}, exercises)
    assert list(doubts(submission)) == ["caesar.py", "morse.py"]


def test_exercises_that_ask_for_the_same_name(read, tmp_path):
    course = {}
    for id in ("ex1", "ex2"):
        course[f"graders/{id}/exercise.toml"] = 'title = "T"\nfiles = ["main.py"]'
        course[f"graders/{id}/test_it.py"] = "from main import solve"
    exercises = load_exercises(write(tmp_path / "course", course))
    work = read({"ex1/main.py": "solve = 1", "my ex 2/main.py": "solve = 2"}, exercises).work
    assert [w.files["main.py"].text for w in work.values()] == ["solve = 1", "solve = 2"]
    work = read({"main.py": "def solve(): pass"}, exercises).work
    assert [list(w.doubts) for w in work.values()] == [["main.py"], ["main.py"]]


@pytest.mark.parametrize("name", ["Stack.MD", "stack.txt", "stack.md.txt", "réponses.md"])
def test_written_answers_under_other_names(read, name):
    assert texts(read({"stack.py": STACK, name: WRITTEN}))["stack.md"] == WRITTEN


@pytest.mark.parametrize(
    ("files", "in_doubt"),
    [
        ({"stack.py": STACK, "answers.txt": "The last one in."}, "stack.md"),
        ({"stack.py": STACK + "# Question 1: the last one in\n"}, "stack.md"),
        ({"stack.md": f"{WRITTEN}```\n{STACK}```\n"}, "stack.py"),
    ],
)
def test_answers_out_of_place_wait_for_the_teacher(read, files, in_doubt):
    assert list(doubts(read(files))) == [in_doubt]


def test_own_modules_come_along(read):
    files = {
        "tp/shapes.py": "import os, tools\nfrom geo.flat import area\n",
        "tp/tools.py": "from more import x\n",
        "tp/more.py": "import tools\nx = 1\n",
        "tp/geo/__init__.py": "",
        "tp/geo/flat.py": "from . import units\n" + SHAPES,
        "tp/geo/units.py": "CM = 1\n",
        "old/tools.py": "other = 1\n",
    }
    submission = read(files | under("tp", {"stack.py": STACK}))
    assert set(submission.work["shapes"].files) == {n[3:] for n in files if n.startswith("tp/")}
    assert submission.work["shapes"].files["tools.py"].origin == "tp/tools.py"
    assert not codes(submission.notes, attention=True)


@pytest.mark.parametrize(
    "module", ["random", "pytest", "hypothesis", "conftest", "sitecustomize", "drawing"]
)
def test_reserved_modules_are_ignored_with_a_note(read, module):
    submission = read({"shapes.py": f"import {module}\n{SHAPES}", f"{module}.py": "x = 1\n"})
    assert (list(texts(submission)), doubts(submission)) == (["shapes.py"], {})
    [note] = submission.notes
    assert note.message.startswith(f"{module}.py was ignored") and not note.attention


def test_a_module_named_like_another_exercises_support_file(read):
    submission = read({"stack.py": f"import drawing\n{STACK}", "drawing.py": "x = 1\n"})
    assert (texts(submission)["drawing.py"], submission.notes) == ("x = 1\n", [])


def test_a_whole_kit(read, tmp_path, tiny):
    kit = {name.removeprefix("student_template/"): text for name, text in COURSE.items()}
    kit = {name: text for name, text in kit.items() if not name.startswith("reference")}
    kit |= {
        "shapes/shapes.py": SHAPES,
        "stack/statement.md": "# Stack\n\n## Question 1\n\nIn other words.\n",
        "graders/shapes/shapes.py": SHAPES_WRONG,
        "check.py": "import bareme\ndef area(): pass\n",
        "README.md": "## 1. Install\n\nRun check.py.\n",
        "checker/bareme.whl": b"PK",
        ".checker/lib/shapes.py": SHAPES_WRONG,
    }
    submission = read(kit)
    assert submission.notes == []
    assert texts(submission) == {n: kit[f"{n.split('.')[0]}/{n}"] for n in CLEAN}
    write(tmp_path, {"kit.zip": zipped(under("kit", kit))})
    assert texts(read_submission(tmp_path / "kit.zip", tiny)) == texts(submission)


def reference(name):
    return next((builtin_course() / "reference").glob(f"*/{name}")).read_text(encoding="utf-8")


def test_tests_under_another_name_import_the_graded_module(read, builtin):
    tests = "import os, dm\nfrom dm import partie_stable\nassert partie_stable(3)\n"
    found = texts(read({"dm.py": reference("partie.py"), "essais.py": tests}, builtin))
    assert set(found) == {"partie.py", "test_partie.py"}
    assert found["test_partie.py"].split("\n")[:2] == [
        "import os, partie as dm",
        "from partie import partie_stable",
    ]


def test_tests_beside_the_code_are_not_handed_over_twice(read, builtin):
    code = reference("partie.py") + "\nassert partie_stable(3)\n"
    assert texts(read({"dm.py": code}, builtin)) == {"partie.py": code}


def test_a_copy_of_the_code_in_the_tests_is_no_rival(read, builtin):
    code = reference("partie.py")
    tests = code + "\nassert partie_stable(3)\n"
    submission = read({"dm.py": code, "mes_tests.py": tests}, builtin)
    assert texts(submission) == {"partie.py": code, "test_partie.py": tests}
    assert not codes(submission.notes, attention=True)


def test_kernel_and_window_in_one_file(read, builtin):
    both = reference("klotski.py") + reference("klotski_gui.py")
    assert texts(read({"jeu.py": both}, builtin)) == {"klotski.py": both, "klotski_gui.py": both}


@pytest.mark.parametrize("name", ["Klotski.PY", "noyau.py"])
def test_a_window_is_not_taken_for_its_kernel(read, builtin, name):
    kernel, window = reference("klotski.py"), reference("klotski_gui.py")
    adapted = window.replace("from klotski ", f"from {name[:-3]} ")
    found = texts(read({name: kernel, "fenetre.py": adapted}, builtin))
    assert found == {"klotski.py": kernel, "klotski_gui.py": window}
    assert list(texts(read({"klotski_gui.py": window}, builtin))) == ["klotski_gui.py"]


def test_written_answers_go_to_their_exercise(read, builtin):
    files = {"a.md": reference("klotski.md"), "b.md": reference("partie.md")}
    found = {n: f.origin for w in read(files, builtin).work.values() for n, f in w.files.items()}
    assert found == {"klotski.md": "a.md", "partie.md": "b.md"}
