"""Installed as users install it, Bareme grades with the course that it carries.

Only Bareme itself is installed; its dependencies are this environment's.
"""

import os
import shutil
import subprocess
import sys

import pytest
from courses import ROOT, read_marks

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


def from_wheel(folder):
    subprocess.run([*PIP, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    return next(folder.glob("bareme-*.whl"))


def from_git(folder):
    for name in ("src", "graders", "reference", "student_template"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Test"]):
        subprocess.run([*git, *command], check=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_grade_works_in_an_empty_folder(tmp_path, source):
    site, empty, work = tmp_path / "site", tmp_path / "empty", tmp_path / "class"
    subprocess.run(
        [*PIP, "install", "--no-deps", "--target", site, source(tmp_path / "s")], check=True
    )
    shutil.copytree(ROOT / "submissions/half-done", work / "half-done")
    assert (site / "bareme/builtin/reference/partie/partie.py").is_file()
    empty.mkdir()
    reports = []
    for folder, path in ((empty, site), (ROOT, ROOT / "src")):
        out = tmp_path / f"reports-{len(reports)}"
        command = [sys.executable, "-m", "bareme", "grade", work, "--out", out]
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(path)}, check=True)
        reports.append(read_marks(out)["half-done"].without_provenance())
    assert reports[0]["score"] == 7.5
    assert reports[0] == reports[1]
