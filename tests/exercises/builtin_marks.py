"""Grading the built-in course through the real command."""

import json
import shutil

from courses import ROOT, bareme

POINTS = {
    "partie": {
        "trace_10": 0.5, "trace_9": 0.5, "suivante": 1, "est_stable": 1, "partie_stable": 1.5,
        "tests": 1, "tri": 0.5,
    },
    "klotski": {
        "structure": 1, "uml": 2, "reset": 2, "move": 4, "victory": 1, "gui_uml": 1, "gui": 3,
    },
    "udice": {"init": 2, "repr": 1, "roll": 3},
}  # fmt: skip
WRITTEN = {"tri", "structure", "uml", "gui_uml"}


def grade(source, out, *options):
    """The reports, by student."""
    options = "--out", out, "--course", ROOT, "--lang", "en", "--no-cache", "--jobs=1", *options
    result = bareme("grade", source, *options)
    assert result.returncode == 0, result.stdout + result.stderr
    return {path.stem: json.loads(path.read_bytes()) for path in out.glob("students/*.json")}


def copy_course(folder, exercise, settings):
    """The built-in course, with some more keys for one exercise."""
    for name in ("graders", "reference", "student_template"):
        shutil.copytree(ROOT / name, folder / name)
    definition = folder / "graders" / exercise / "exercise.toml"
    definition.write_bytes(settings.encode() + definition.read_bytes())
    return folder


def questions(report):
    return {q["id"]: q for exercise in report["exercises"] for q in exercise["questions"]}


def marks(report):
    """Each question's score, or its status when it was not graded."""
    graded = "passed", "partial", "failed"
    return {
        id: question["score"] if question["status"] in graded else question["status"]
        for id, question in questions(report).items()
    }


def full_marks(*exercises):
    return {
        id: "pending" if id in WRITTEN else points
        for exercise in exercises
        for id, points in POINTS[exercise].items()
    }
