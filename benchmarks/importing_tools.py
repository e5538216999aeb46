"""The marks that nbgrader, otter and gradescope-utils give to their own sample submissions.

Each function copies what it needs into `scratch`, and runs the tool with `python`, which must
have it installed. It returns the automatic marks by student. The classes do the same for one
notebook of a whole course, question by question.
"""

import json
import os
import shutil
import subprocess
from itertools import groupby
from pathlib import Path

_READ_GRADEBOOK = """
import json
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db") as book:
    print(json.dumps({s.student.id: s.score for s in book.find_assignment("ps1").submissions}))
"""
_READ_CELL_GRADES = """
import json, sys
from nbgrader.api import Gradebook
with Gradebook("sqlite:///gradebook.db") as book:
    (notebook,) = book.find_submission("work", sys.argv[1]).notebooks
    print(json.dumps({g.name: (g.auto_score, g.max_score) for g in notebook.grades}))
"""
_RUN_UNITTEST = """
import unittest
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
with open("results.json", "w") as results:
    JSONTestRunner(stream=results).run(unittest.defaultTestLoader.discover("tests"))
"""


def nbgrader(guide: Path, python: Path, scratch: Path) -> dict[str, float]:
    shutil.copytree(guide / "source/ps1", scratch / "source/ps1")
    shutil.copytree(guide / "submitted", scratch / "submitted")
    _run(python, scratch, "-m", "nbgrader", "generate_assignment", "ps1")
    _run(python, scratch, "-m", "nbgrader", "autograde", "ps1")
    return json.loads(_run(python, scratch, "-c", _READ_GRADEBOOK))


def otter(tutorial: Path, python: Path, scratch: Path) -> dict[str, float]:
    """The notebook is run first. Its saved outputs say `True` where numpy 2 shows `np.True_`, so
    as it stands otter fails the solution itself on four tests."""
    shutil.copytree(tutorial, scratch, dirs_exist_ok=True)
    _run(python, scratch, "-m", "nbconvert", "--execute", "--inplace", "demo.ipynb")
    _run(python, scratch, "-m", "otter", "assign", "demo.ipynb", "dist", "--no-pdfs")
    (autograder,) = scratch.glob("dist/autograder/*.zip")
    marks = {}
    for notebook in sorted(scratch.glob("submissions/ipynbs/*.ipynb")):
        _run(python, scratch, "-m", "otter", "run", "-a", str(autograder), str(notebook))
        marks[notebook.stem] = _total(scratch / "results.json")
    return marks


def gradescope(autograder: Path, python: Path, scratch: Path) -> dict[str, float]:
    """Without test_partial.py, whose score is a random number."""
    shutil.copytree(autograder / "tests", scratch / "tests")
    (scratch / "tests/test_partial.py").unlink()
    marks = {}
    for submission in sorted(autograder.glob("*/calculator.py")):
        shutil.copy(submission, scratch)
        _run(python, scratch, "-B", "-c", _RUN_UNITTEST)
        marks[submission.parent.name] = _total(scratch / "results.json")
    return marks


class Refusal(SystemExit):
    """The tool failed, with this output."""


class Nbgrader:
    """Of the course's settings, only the header is kept: the others name its author's folders."""

    def __init__(self, root: Path, master: Path, python: Path, scratch: Path) -> None:
        self._python, self._scratch = python, scratch
        source = scratch / "source/work"
        shutil.copytree(master.parent, source, ignore=shutil.ignore_patterns("*.ipynb", ".*"))
        shutil.copy(master, source)
        settings = ["c = get_config()", "c.Execute.timeout = 120"]
        if (header := root / "source/header.ipynb").exists():
            settings.append(f"c.IncludeHeaderFooter.header = {str(header)!r}")
        (scratch / "nbgrader_config.py").write_text("\n".join(settings))
        _run(python, scratch, "-m", "nbgrader", "update", "source")
        _run(python, scratch, "-m", "nbgrader", "generate_assignment", "work")
        self._release = scratch / "release/work"
        self.blank, self.solution = (_read(self._release / master.name) for _copy in range(2))
        answers = {
            _role(cell).get("grade_id"): cell for cell in _read(source / master.name)["cells"]
        }
        for cell in self.solution["cells"]:
            if _role(cell).get("solution"):
                cell["source"] = answers[_role(cell)["grade_id"]]["source"]

    def marks(self, copy: Path) -> list[tuple[str, float, float]]:
        """Test cells that follow each other are added up. They have no name in common."""
        student = copy.parent.name
        handed_in = shutil.copytree(self._release, self._scratch / "submitted" / student / "work")
        shutil.copy(copy, handed_in)
        _run(
            self._python, self._scratch, "-m", "nbgrader", "autograde", "work", "--student", student
        )
        grades = json.loads(_run(self._python, self._scratch, "-c", _READ_CELL_GRADES, student))
        marks = []
        for are_tests, cells in groupby(self.blank["cells"], _is_a_test):
            if are_tests:
                scores, tops = zip(
                    *(grades[_role(cell)["grade_id"]] for cell in cells), strict=True
                )
                marks.append(("", sum(scores), sum(tops)))
        return marks


def _role(cell: dict) -> dict:
    return cell["metadata"].get("nbgrader", {})


def _is_a_test(cell: dict) -> bool:
    role = _role(cell)
    return cell["cell_type"] == "code" and role.get("grade", False) and not role.get("solution")


class Otter:
    def __init__(self, root: Path, master: Path, python: Path, scratch: Path) -> None:
        self._python, self._folder = python, scratch / master.parent.relative_to(root)
        shutil.copytree(master.parent, self._folder)
        for settings in (*root.glob("*.yml"), *root.glob("*.txt")):
            shutil.copy(settings, scratch)
        options = ("--no-pdfs", "--no-run-tests")
        _run(python, self._folder, "-m", "otter", "assign", master.name, "dist", *options)
        self.blank = _read(self._folder / "dist/student" / master.name)
        self.solution = _read(self._folder / "dist/autograder" / master.name)

    def marks(self, copy: Path) -> list[tuple[str, float, float]]:
        (autograder,) = self._folder.glob("dist/autograder/*.zip")
        _run(self._python, self._folder, "-m", "otter", "run", "-a", str(autograder), str(copy))
        tests = _read(self._folder / "results.json")["tests"]
        return [(t["name"], t["score"], t["max_score"]) for t in tests if "max_score" in t]


def _read(path: Path) -> dict:
    return json.loads(path.read_bytes())


def _total(results: Path) -> float:
    return sum(test.get("score", 0) for test in json.loads(results.read_bytes())["tests"])


def _run(python: Path, folder: Path, *arguments: str) -> str:
    environment = os.environ | {"PATH": f"{python.parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(
        [python, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise Refusal(done.stdout + done.stderr)
    return done.stdout
