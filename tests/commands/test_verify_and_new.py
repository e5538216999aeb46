import json

import pytest
from courses import bareme, grade, make_course, write

RIGHT = "def f(x):\n    return x + 1 if x < 100 else 0"
TESTS = "from work import f\ndef test_a(): assert f(1) == 2\n"
TWO = "[questions.a]\n[questions.b]\n"
FLAWS = {
    "reference fails": {"reference/ex/work.py": "def f(x): return x"},
    "template earns": {"student_template/ex/work.py": "def f(x): return 2"},
    "belongs to no question": {
        "graders/ex/exercise.toml": 'title = "x"\nfiles = ["work.py"]\n' + TWO,
        "graders/ex/test_more.py": TESTS.replace("test_a", "test_b") + "def test_z(): pass",
    },
    "matches no test": {
        "graders/ex/exercise.toml": 'title = "x"\nfiles = ["work.py"]\n[checks.test_b]\nweight = 2'
    },
    "disagree": {
        "graders/ex/test_more.py": "import os\nfrom work import f\n"
        "def test_b(): assert f(100 + int.from_bytes(os.urandom(6))) == 0"
    },
    "cannot be loaded": {"graders/ex/test_more.py": "import nowhere"},
}


@pytest.mark.parametrize("words", FLAWS)
def test_verify_finds_a_flaw(tmp_path, words):
    files = {"student_template/ex/work.py": "def f(x): return None"} | FLAWS[words]
    done = bareme("verify", cwd=make_course(tmp_path, TESTS, RIGHT, files=files))
    assert (done.returncode, words in done.stdout) == (1, True), done.stdout + done.stderr


def test_a_surviving_mutant_is_a_warning_with_its_diff(tmp_path):
    done = bareme("verify", cwd=make_course(tmp_path, TESTS, RIGHT))
    assert done.returncode == 0
    assert "+    return x + 1 if x < 100 else 1" in done.stdout
    assert "x - 1" not in done.stdout


def test_new_makes_a_sound_course_whose_recorded_inputs_are_replayed(tmp_path):
    assert bareme("new", "my-first", cwd=tmp_path).returncode == 0
    assert bareme("new", "my-first", cwd=tmp_path).returncode == 2
    assert bareme("new", "../out", cwd=tmp_path).returncode == 2
    assert bareme("verify", "--record", cwd=tmp_path).returncode == 0
    path = tmp_path / "graders/my-first/inputs.json"
    recorded = json.loads(path.read_bytes())
    (entry,) = recorded["properties"].values()
    entry["inputs"].append([["copy", "dict", ["text", "only in the file"]]])
    path.write_text(json.dumps(recorded))
    right = (tmp_path / "reference/my-first/my_first.py").read_text()
    blind = right.replace("return", "return text != 'only in the file' and")
    write(tmp_path, {"submissions/a/my_first.py": right, "submissions/b/my_first.py": blind})
    assert [m.score for m in grade(tmp_path).values()] == [2, 1.33]
    tests = tmp_path / "graders/my-first/test_count_vowels.py"
    tests.write_text(tests.read_text().replace("bcX", "bc"))  # the recording no longer applies
    assert [m.score for m in grade(tmp_path).values()] == [2, 2]
