"""The built-in course's kit, from `handout` to full public marks in a new environment.

This installs the checker's dependencies, so it needs a package index.
"""

import base64
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from courses import ROOT

from bareme.course.loading import load_exercises

pytestmark = pytest.mark.slow

EXERCISES = load_exercises(ROOT)
# Like IDLE and Thonny: the script's `print` is shown, and its children's output is not.
EDITOR = """
import io, runpy, sys
sys.stdout = sys.stderr = shell = io.StringIO()
sys.argv = sys.argv[1:]
runpy.run_path(sys.argv[0], run_name="__main__")
open("shell.txt", "w", encoding="utf-8").write(shell.getvalue())
"""


class Pupil:
    """Someone who unzipped the kit, and has run check.py once from an editor."""

    def __init__(self, home):
        self.home, self.kit = home, home / "Mes devoirs é" / "kit"
        self.env = os.environ | {"XDG_CACHE_HOME": str(home / "cache")}
        self.python("-m", "bareme", "handout", "kit", "--course", ROOT, "--lang", "fr", exit=0)
        shutil.unpack_archive(home / "kit.zip", self.kit.parent)
        self.python("-c", EDITOR, self.kit / "check.py", exit=0)
        (self.environment,) = home.glob("cache/bareme/*")

    def python(self, *arguments, exit):
        command = [sys.executable, *arguments]
        done = subprocess.run(command, cwd=self.home, env=self.env, capture_output=True)
        assert done.returncode == exit, done.stderr.decode(errors="replace")
        return done.stdout

    def check(self, *arguments, exit, kit=None):
        script = (kit or self.kit) / "check.py"
        return json.loads(self.python(script, "--json", *arguments, exit=exit))


@pytest.fixture(scope="module")
def pupil(tmp_path_factory):
    return Pupil(tmp_path_factory.mktemp("home"))


def questions(report):
    return {(e["id"], q["id"]): q for e in report["exercises"] for q in e["questions"]}


def verdicts(report, hidden):
    return {
        (*key, check["id"]): check["verdict"]
        for key, question in questions(report).items()
        for check in question["checks"]
        if check["hidden"] == hidden
    }


def test_the_first_run_shows_in_an_editor_in_the_kits_language(pupil):
    shell = (pupil.home / "shell.txt").read_text("utf-8")
    assert shell.startswith("Installation du vérificateur")
    assert "Solitaire bulgare" in shell and "\x1b" not in shell


def test_from_the_template_to_full_public_marks(pupil, tmp_path):
    kit = shutil.copytree(pupil.kit, tmp_path / "moved")
    report = pupil.check(kit=kit, exit=1)
    assert {question["status"] for question in questions(report).values()} == {"missing"}
    for exercise in EXERCISES:
        for name in exercise.definition.files:
            (kit / exercise.id / name).write_bytes(exercise.reference[name])
    report = pupil.check(kit=kit, exit=0)
    assert set(verdicts(report, hidden=False).values()) == {"pass"}
    assert set(verdicts(report, hidden=True).values()) == {"skipped"}
    waiting = {id for (_, id), q in questions(report).items() if q["status"] != "passed"}
    assert waiting == {"tri", "structure", "uml", "gui_uml"}


def contents(folder):
    """Every file, including those that a wheel or a recording holds."""
    for path in filter(Path.is_file, folder.rglob("*")):
        yield str(path), path.read_bytes()
        if path.suffix == ".whl":
            with zipfile.ZipFile(path) as wheel:
                yield from ((name, wheel.read(name)) for name in wheel.namelist())
        if path.name == "recorded.json":
            template = json.loads(path.read_bytes())["template"]
            yield from ((name, base64.b64decode(data)) for name, data in template.items())


def test_neither_the_kit_nor_the_environment_holds_a_solution(pupil):
    secrets = {b"def by_staircase", b"names insertion sort"}
    for exercise in EXERCISES:
        for name in exercise.definition.files:
            lines = exercise.reference[name].splitlines()
            lines = [re.sub(rb"  # .*", b"", line).strip() for line in lines]
            secrets |= {s for s in lines if len(s) > 40 and s not in exercise.template[name]}
        hidden = [pattern for pattern, spec in exercise.definition.checks.items() if spec.hidden]
        secrets |= {f"def {pattern}(".encode() for pattern in hidden}
    assert len(secrets) > 30
    (package,) = pupil.environment.glob("**/site-packages/bareme")
    for name, data in [*contents(pupil.kit), *contents(package)]:
        assert [secret for secret in secrets if secret in data] == [], name
    assert not [name for name, _ in contents(pupil.kit) if name.endswith(".pyc")]
    solved = [name.removesuffix(".py") for e in EXERCISES for name in e.definition.files]
    names = {path.name.split(".")[0] for path in package.parent.rglob("*")}
    assert names.isdisjoint({*solved, "builtin", "student_template"})
    assert not list(package.parent.glob("*bareme*.pth"))


def test_the_readmes_command_installs_a_checker_with_no_course_of_its_own(pupil):
    wheel = re.search(r"pip install (\S+)", (pupil.kit / "README.md").read_text("utf-8"))[1]
    (installed,) = pupil.environment.glob("**/bareme-*.dist-info/direct_url.json")
    assert (pupil.kit / wheel).is_file() and installed.parent.stem in wheel
    command = shutil.which("bareme", path=os.pathsep.join(map(str, pupil.environment.iterdir())))
    env = os.environ | {"PYTHONPATH": ""}
    outside, inside = (
        subprocess.run([command, "check", "--lang", "en"], cwd=cwd, env=env, capture_output=True)
        for cwd in (pupil.kit.parent, pupil.kit)
    )
    assert (outside.returncode, inside.returncode) == (2, 1)
    assert b"No course here" in outside.stderr
