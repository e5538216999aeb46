"""What the benchmarks share: writing a course, and running the real command on it."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

BAREME = [sys.executable, "-m", "bareme"]


def write(folder: Path, files: Mapping[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def definition(title: str, *files: str) -> str:
    """The smallest exercise.toml."""
    return f"title = {json.dumps(title)}\nfiles = {json.dumps(files)}\n"


def bareme(course: Path, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
    command = [*BAREME, *map(str, arguments), "--lang=en"]
    return subprocess.run(command, cwd=course, capture_output=True, text=True, check=False)


def grade(course: Path, *options: str, **variables: str) -> Iterator[dict[str, Any]]:
    """The reports of the course's submissions."""
    command = [*BAREME, "grade", "--no-cache", "--lang=en", *options]
    done = subprocess.run(
        command, cwd=course, env=os.environ | variables, capture_output=True, text=True, check=False
    )
    if done.returncode not in (0, 3):
        sys.exit(done.stdout + done.stderr)
    for path in sorted(course.glob("reports/students/*.json")):
        yield json.loads(path.read_bytes())


def checks(report: dict[str, Any]) -> list[dict[str, Any]]:
    questions = (question for exercise in report["exercises"] for question in exercise["questions"])
    return [check for question in questions for check in question["checks"]]


def statuses(report: dict[str, Any]) -> set[str]:
    return {q["status"] for exercise in report["exercises"] for q in exercise["questions"]}


def is_flagged(report: dict[str, Any]) -> bool:
    """Does it wait for the teacher, or ask for their attention?"""
    return not report["complete"] or any(note.get("attention") for note in report["notes"])
