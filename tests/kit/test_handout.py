"""`bareme handout` on a teacher's own small course."""

import json
import os
import re
import shutil
import sys
import zipfile
from xml.etree import ElementTree

import pytest
from ci.workflow_steps import (
    bash,
    needs_bash,
    python_without_downloads,
    run_github,
    run_gitlab,
    script,
)
from courses import bareme

from bareme.grading.sandbox.wasm.component import PACKAGE, guest_sources

SOLUTION = "def double(n):\n    return n + n\n"
WORKFLOW = ".github/workflows/check.yml"
ONLY_PUBLIC = "def double(n):\n    return 4 if n == 2 else 6\n"
COURSE = {
    "reference/double/double.py": SOLUTION,
    "student_template/double/double.py": "def double(n):\n    ...\n",
    "student_template/double/tools.py": "HELP = 1\n",
    "graders/double/exercise.toml": """
title = "Double"
files = ["double.py", "why.md"]
[questions.code]
points = 3
[questions.why]
points = 1
answer = { file = "why.md", label = "1" }
rubric = "SECRET rubric"
[checks.test_big]
hidden = true
hint = "SECRET hint"
[checks.test_small]
hint = "Public hint"
""",
    "graders/double/test_double.py": """
from pathlib import Path
import pytest
from double import double

def case(number):
    return map(int, (Path(__file__).parent / f"cases/{number}.txt").read_text().split()[:2])

@pytest.mark.parametrize("number", [1, 2])
def test_small(number):
    n, expected = case(number)
    assert double(n) == expected

@pytest.mark.parametrize("word", ["SECRET"])
def test_big(word):
    n, expected = case(3)
    assert double(n) == expected
""",
    "graders/double/cases/1.txt": "2 4",
    "graders/double/cases/2.txt": "3 6",
    "graders/double/cases/3.txt": "500 1000 SECRET",
    "graders/double/notes.md": "SECRET notes",
    "graders/double/draft.py": SOLUTION,
    "graders/double/statement.en.md": "![](figure.png)",
    "graders/double/statement.fr.md": "Énoncé",
    "graders/double/figure.png": "picture",
    "graders/double/answer.png": "SECRET picture",
}


def handout(folder, *options, changes=None):
    for name, text in (COURSE | (changes or {})).items():
        if text is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    return bareme("handout", "kit", "--lang", "en", *options, cwd=folder)


def files_in(folder):
    paths = filter(os.path.isfile, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    done = handout(folder, "--ci", "github", "--ci", "gitlab", "--gradescope")
    assert done.returncode == 0, done.stderr
    return folder


def test_the_kit_holds_what_is_public_and_nothing_else(made):
    files = files_in(made / "kit")
    graders = ["exercise.toml", "recorded.json", "inputs.json", "test_double.py"]
    own = ["double.py", "why.md", "tools.py", "statement.en.md", "figure.png"]
    assert {name for name in files if not name.startswith("checker/")} == {
        *("README.md", "check.py", ".github/workflows/check.yml", ".gitlab-ci.yml"),
        *(f"double/{name}" for name in own),
        *(f"graders/double/{name}" for name in [*graders, "cases/1.txt", "cases/2.txt"]),
    }
    assert [name for name, data in files.items() if b"SECRET" in data] == []
    assert b"Public hint" in files["graders/double/exercise.toml"]
    with zipfile.ZipFile(made / "kit.zip") as archive:
        assert {name[4:]: archive.read(name) for name in archive.namelist()} == files


def test_without_a_reference_data_is_found_by_its_folder(tmp_path):
    changes = {
        "reference/double/double.py": None,
        "graders/double/exercise.toml": 'title = "Double"\nfiles = ["double.py"]',
    }
    assert handout(tmp_path, changes=changes).returncode == 0
    assert len(list(tmp_path.glob("kit/graders/double/cases/*"))) == 3
    assert not (tmp_path / "kit/graders/double/notes.md").exists()


def also(lines):
    name = "graders/double/test_double.py"
    return {name: COURSE[name] + lines}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (also("import draft\ndef test_c(): assert double(1) == draft.double(1)"), "draft.py would"),
        ({"student_template/double/tools.py": SOLUTION}, "double/tools.py would give away"),
        (also("A1 = 2\ndef test_c(): assert double(1) == globals()['A%d' % 1]"), "test_c does not"),
    ],
)
def test_an_unsafe_or_broken_kit_is_not_written(tmp_path, changes, cause):
    done = handout(tmp_path, changes=changes)
    assert done.returncode == 2 and cause in done.stderr
    assert not list(tmp_path.glob("kit*"))


@needs_bash
@pytest.mark.parametrize(("answer", "exit"), [(ONLY_PUBLIC, 0), ("double = lambda n: 1 / 0", 1)])
def test_the_kits_workflows(made, tmp_path, answer, exit):
    kit = shutil.copytree(made / "kit", tmp_path / "repository")
    (kit / "double/double.py").write_text(answer)
    # check.py is shown an installed checker, since test_kit.py covers the installation.
    text = (kit / "check.py").read_text("utf-8")
    (kit / "check.py").write_text(
        text.replace("(environment())", "(Path(sys.executable))"), "utf-8"
    )
    python_without_downloads(tmp_path / "bin")
    env = os.environ | {
        "PATH": f"{tmp_path}/bin:{os.environ['PATH']}",
        "RUNNER_TEMP": str(tmp_path),
    }

    check, report = run_github(kit / WORKFLOW, kit, env, {})
    assert (check.returncode, report.returncode) == (exit, 0), check.stdout + report.stdout
    assert ("::error file=double/double.py,line=1," in check.stdout) == bool(exit)
    assert json.loads((tmp_path / "report.json").read_bytes())["score"] == 2 - 2 * exit

    assert run_gitlab(kit / ".gitlab-ci.yml", kit, env).returncode == exit
    first = ElementTree.parse(kit / "junit.xml").find(".//testcase")
    assert len(first.findall("failure")) == exit


OLD_PYTHON = """case "$*" in
  "-m venv "*) mkdir -p "$3/bin" && cp "$0" "$3/bin/python" ;;
  "-m uv python find "*) echo "{downloaded}" ;;
  "-c "*) exit 1 ;;
esac"""


@needs_bash
class TestGradescope:
    @pytest.fixture
    def root(self, made, tmp_path):
        """Gradescope's layout, on an image with no usable Python but the one that uv may bring."""
        root = tmp_path / "autograder"
        shutil.unpack_archive(made / "teacher-only-gradescope-kit.zip", root / "source")
        shutil.copy(root / "source/run_autograder", root)
        (root / "submission").mkdir()
        script(tmp_path / "bin/python3.12", "exit 1")
        script(tmp_path / "bin/apt-get", "exit 0")
        script(tmp_path / "bin/python3", OLD_PYTHON.format(downloaded=tmp_path / "uv/python"))
        python_without_downloads(tmp_path / "uv")
        return root

    def set_up(self, root):
        env = os.environ | {"PATH": f"{root.parent}/bin:{os.environ['PATH']}"}
        return bash(f'bash "{root}/source/setup.sh"', root.parent, env)

    @pytest.fixture
    def image(self, root):
        done = self.set_up(root)
        assert done.returncode == 0, done.stdout
        assert ".whl" in (root.parent / "uv/pip.log").read_text()
        return root

    def test_it_asks_for_the_python_of_the_students_ci(self, made, root):
        version = re.search(r"(?m)^version=(.*)", (root / "source/setup.sh").read_text())[1]
        assert f'python-version: "{version}"' in (made / "kit" / WORKFLOW).read_text()
        assert f"image: python:{version}\n" in (made / "kit/.gitlab-ci.yml").read_text()

    def test_it_installs_what_recognises_newer_syntax(self, root):
        with zipfile.ZipFile(next(root.glob("source/*.whl"))) as wheel:
            [name] = (name for name in wheel.namelist() if name.endswith("/METADATA"))
            assert b"Requires-Dist: ruff\n" in wheel.read(name)

    def test_it_brings_the_sandbox_for_a_kernel_that_has_none(self, root):
        with zipfile.ZipFile(next(root.glob("source/*.whl"))) as wheel:
            [name] = (name for name in wheel.namelist() if name.endswith("/METADATA"))
            assert re.search(rb"Requires-Dist: wasmtime[^;]*?\n", wheel.read(name))
            sources = (path.relative_to(PACKAGE.parent).as_posix() for path in guest_sources())
            assert {*sources, "bareme/grading/sandbox/wasm/machine.py"} <= set(wheel.namelist())

    def test_a_release_candidate_stops_the_build(self, root):
        candidate = "import sys; sys.version_info = type('V', (), {'releaselevel': 'candidate'})"
        script(root.parent / "uv/python", f'exec "{sys.executable}" -c "{candidate}; $2"')
        done = self.set_up(root)
        assert done.returncode == 1 and "final release" in done.stdout

    def test_a_failing_grader_stops_the_build_and_scores_nobody(self, root):
        with (root / "source/course/graders/double/test_double.py").open("a") as tests:
            tests.write("def test_faulty(): assert double(1) == 3")
        assert self.set_up(root).returncode == 3
        (root / "submission/double.py").write_text(SOLUTION)
        assert bash("bash run_autograder", root, os.environ).returncode == 3
        assert not (root / "results/results.json").exists()

    def test_hidden_checks_count_and_stay_hidden(self, image):
        (image / "submission/double.py").write_text(ONLY_PUBLIC)
        done = bash("bash autograder/run_autograder", image.parent, os.environ)
        assert done.returncode == 0, done.stdout
        text = (image / "results/results.json").read_text()
        results = json.loads(text)
        assert results["score"] == 2
        assert [(t["score"], t["max_score"], t["visibility"]) for t in results["tests"]] == [
            (2, 2, "visible"),
            (0, 1, "after_published"),
            (0, 1, "visible"),
        ]
        assert "SECRET" not in text and "500" not in text

    def test_a_broken_autograder_gives_no_score(self, image):
        shutil.rmtree(image / "source/course")
        assert bash("bash run_autograder", image, os.environ).returncode == 2
        assert not (image / "results/results.json").exists()
