"""Small courses, graded through the real command."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import warm

ROOT = Path(__file__).parents[1]
SMALLEST = 'title = "Example"\nfiles = ["work.py"]\n'


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text).lstrip("\n"), encoding="utf-8")
    return folder


def bareme(*arguments, cwd=ROOT, cold=False, **environment):
    """A new process runs it if it is to be `cold`, or needs its own environment variables."""
    arguments = list(map(str, arguments))
    variables = os.environ | {"LC_ALL": "C.UTF-8", "PYTHONIOENCODING": "utf-8"} | environment
    if not cold and not environment:
        return warm.run(arguments, cwd, variables)
    return subprocess.run(
        [sys.executable, "-m", "bareme", *arguments],
        cwd=cwd,
        env=variables,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=warm.PATIENCE,
    )


def make_course(folder, tests, reference=None, submissions=None, toml="", files=None):
    """One exercise, `ex`. A submission is the text of work.py, or its files by name."""
    content = {"graders/ex/exercise.toml": SMALLEST + dedent(toml), "graders/ex/test_ex.py": tests}
    if reference is not None:
        content["reference/ex/work.py"] = reference
    return write(folder, content | submission_files(submissions or {}) | (files or {}))


def submission_files(submissions, default="work.py"):
    return {
        f"submissions/{student}/{name}": text
        for student, work in submissions.items()
        for name, text in ({default: work} if isinstance(work, str) else work).items()
    }


class Marks:
    """One report."""

    def __init__(self, path):
        self.text = path.read_text(encoding="utf-8")
        self.report = json.loads(self.text)
        self.score, self.notes = self.report["score"], self.report["notes"]
        self.questions = {q["id"]: q for e in self.report["exercises"] for q in e["questions"]}
        self.checks = {
            check["id"].rpartition("::")[2].removeprefix("test_"): check
            for question in self.questions.values()
            for check in question["checks"]
        }
        self.verdicts = {name: check["verdict"] for name, check in self.checks.items()}
        self.failures = {name: v for name, v in self.verdicts.items() if v != "pass"}
        self.scores = {id: question["score"] for id, question in self.questions.items()}

    @property
    def flags(self):
        return [note["code"] for note in self.notes if note.get("attention")]

    def feedback(self, check):
        return self.checks[check]["feedback"]

    def without_provenance(self):
        return self.report | {"provenance": None}


def read_marks(out):
    return {path.stem: Marks(path) for path in sorted((out / "students").glob("*.json"))}


def given_to_students(course):
    """The text of their reports and of the kit, without the checker's wheel."""
    paths = (path for place in ("kit", "reports/students") for path in (course / place).rglob("*"))
    files = (path for path in paths if path.is_file() and path.suffix != ".whl")
    return "\n".join(path.read_text("utf-8", "replace") for path in files)


def grade(course, *options, code=0, **environment):
    """With one job unless `options` say otherwise: each would have to prepare the exercises."""
    done = bareme("grade", "--jobs=1", *options, cwd=course, **environment)
    assert done.returncode == code, done.stdout + done.stderr
    return read_marks(course / "reports")


def grade_builtin(folder, exercise, submissions):
    write(folder, submission_files(submissions, f"{exercise}.py"))
    return grade(folder, "--course", ROOT, "--exercise", exercise)
