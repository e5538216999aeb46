"""Project folders and Gradescope's autograders."""

import pytest
from courses import write

from bareme.course.loading import load
from bareme.exercises.importers.discovery import sources_in
from bareme.exercises.importers.sketch import Unusable

SHAPES = '''
import math
SIDES = 4

def area(side):
    """Of a square."""
    return side * side * float(open("data/scale.txt").read())

if __name__ == "__main__":
    print(area(2))
'''
TESTS = """
from {module} import area
def test_area():
    assert area(2) == float(open("expected.txt").read())
"""


def read(path):
    source, *_others = sources_in(path)
    return source.read({})


@pytest.mark.parametrize(
    ("module", "file"), [("src.shapes", "src/shapes.py"), ("shapes", "shapes.py")]
)
def test_a_project_keeps_its_tests_and_its_data(tmp_path, module, file):
    files = {
        "src/shapes.py": SHAPES,
        "src/old_attempt.py": "def area(side): return 4",
        "test/test_area.py": TESTS.format(module=module),
        "data/scale.txt": "1",
        "expected.txt": "4",
        "marks.csv": "ada,20",
        "README.md": "# Squares\nWrite area.",
    }
    sketch = read(write(tmp_path / "Lab 2", files))
    assert (sketch.id, sketch.definition.title, sketch.definition.files) == (
        "lab_2",
        "Squares",
        [file],
    )
    assert set(sketch.grader) == {"test/test_area.py", "expected.txt", "statement.md"}
    assert set(sketch.template) == {file, "data/scale.txt"}
    template = sketch.template[file].decode()
    assert "SIDES = 4" in template
    assert "Of a square." in template
    assert "side * side" not in template
    assert sketch.definition.questions["area"].tests == ["test/test_area.py"]


@pytest.mark.parametrize("given", ["shapes.py", "test_shapes.py"])
def test_either_file_of_a_pair_brings_the_other(tmp_path, given):
    files = {"shapes.py": SHAPES, "test_shapes.py": TESTS.format(module="shapes")}
    write(tmp_path, files | {"other.py": "def f(): pass", "test_other.py": "import other"})
    sketch = read(tmp_path / given)
    assert (sketch.id, sketch.definition.files) == ("shapes", ["shapes.py"])


@pytest.mark.parametrize("solution", ["shapes_solution.py", "corrige_shapes.py", "solution.py"])
def test_a_solution_may_lie_beside_its_template(tmp_path, solution):
    files = {solution: SHAPES, "shapes.py": "def area(side):\n    pass"}
    sketch = read(write(tmp_path, files | {"test.py": TESTS.format(module="shapes")}))
    assert (list(sketch.reference), "test_all.py" in sketch.grader) == (["shapes.py"], True)
    assert b"side * side" in sketch.reference["shapes.py"]
    assert sketch.template["shapes.py"].startswith(b"def area(side):\n    raise")


def test_the_tools_of_the_tests_are_not_for_students_to_write(tmp_path):
    files = {
        "src/hello.py": "import words\nname = 'secret'\nprint(words.hello(), name)",
        "words.py": "def hello(): return 'Hello'",
        "kit/__init__.py": "from .loading import load",
        "kit/loading.py": "def load(name): return __import__(name)",
        "test/test_hello.py": "import kit\ndef test_a(): kit.load('src.hello')",
    }
    sketch = read(write(tmp_path, files))
    assert sketch.definition.files == ["src/hello.py"]
    assert sketch.template == {
        "src/hello.py": b"# Write your code here.\n",
        "words.py": files["words.py"].encode(),
    }
    assert {"kit/__init__.py", "kit/loading.py"} < set(sketch.grader)


GRADESCOPE = """
import unittest
from gradescope_utils.autograder_utils.decorators import leaderboard, weight
import work

class TestWork(unittest.TestCase):
    @weight(3)
    def test_one(self):
        self.assertEqual(work.one(), 1)

    def test_unweighted(self):
        self.assertTrue(work.one())

    @leaderboard("speed")
    def test_speed(self, set_leaderboard_value=None):
        set_leaderboard_value(1)
"""


def test_gradescope_tests_stay_but_for_what_only_gradescope_has(tmp_path):
    files = {
        "run_autograder": "",
        "tests/test_work.py": GRADESCOPE,
        "solution/work.py": "def hint():\n    return 0\ndef one():\n    return hint() + 1",
        "starter/work.py": "def hint():\n    return 0\ndef one():\n    pass",
        "wrong_1/work.py": "def one(): return 2",
    }
    assert len(sources_in(write(tmp_path, files))) == 1
    sketch = read(tmp_path)
    tests = sketch.grader["tests/test_work.py"].decode()
    assert "@weight(3)" in tests
    assert "test_speed" not in tests
    assert [check.weight for check in sketch.definition.checks.values()] == [0]
    assert b"return 0\ndef one():\n    raise NotImplementedError" in sketch.template["work.py"]


def test_an_autograder_without_its_solution_is_refused(tmp_path):
    with pytest.raises(Unusable, match="not the solution"):
        read(write(tmp_path, {"run_autograder": "", "tests/test_work.py": GRADESCOPE}))


@pytest.mark.parametrize(("weight", "lost"), [("", 0), ("@weight(2)\n    ", 1)])
def test_a_gradescope_test_that_is_dropped_with_its_points_is_said(tmp_path, weight, lost):
    tests = GRADESCOPE.replace("@leaderboard", f"{weight}@leaderboard")
    files = {"tests/test_work.py": tests, "solution/work.py": "def one():\n    return 1"}
    assert len(read(write(tmp_path, files)).definition.left_out) == lost


TWO_CLASSES = """
class TestExtra(unittest.TestCase):
    def test_one(self):
        self.assertTrue(work.one())

class TestBoard(unittest.TestCase):
    @leaderboard("size")
    def test_size(self, set_leaderboard_value=None):
        set_leaderboard_value(1)
"""


def test_a_gradescope_test_keeps_its_points_whatever_other_classes_hold(tmp_path):
    files = {
        "tests/test_work.py": GRADESCOPE + TWO_CLASSES,
        "solution/work.py": "def one():\n    return 1",
    }
    sketch = read(write(tmp_path, files))
    compile(sketch.grader["tests/test_work.py"], "test_work.py", "exec")
    exercise = load(sketch.as_files())
    names = "TestWork::test_one", "TestWork::test_unweighted", "TestExtra::test_one"
    weights = [exercise.settings_of(f"tests/test_work.py::{name}").weight for name in names]
    assert weights == [None, 0, 0]
