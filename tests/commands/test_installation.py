"""Installed as users install it, Bareme grades with the course that it carries.

Only Bareme itself is installed; its dependencies are this environment's.
"""

import os
import shutil
import subprocess
import sys

import pytest
from courses import ROOT, read_marks
from samples import copy_samples, shares_the_samples

pytestmark = [pytest.mark.slow, shares_the_samples]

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


def installed(source, folder):
    site = folder / "site"
    subprocess.run(
        [*PIP, "install", "--no-deps", "--no-compile", "--target", site, source(folder / "s")],
        check=True,
    )
    return site


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def test_grade_works_in_an_empty_folder(tmp_path, by_the_teacher):
    site, of_git = installed(from_wheel, tmp_path / "a"), installed(from_git, tmp_path / "b")
    assert files_in(site / "bareme") == files_in(of_git / "bareme")
    assert (site / "bareme/builtin/reference/partie/partie.py").is_file()
    folder = copy_samples(tmp_path / "class", ["half-done"])
    command = [sys.executable, "-m", "bareme", "grade", "--lang=en"]
    subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    report = read_marks(folder / "reports")["half-done"].without_provenance()
    assert report["score"] == 7.5
    assert report == by_the_teacher["half-done"].without_provenance()
