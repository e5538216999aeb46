"""The marks of the examples in submissions/, of the reference and of the template."""

import shutil

import pytest
from courses import ROOT
from exercises.builtin_marks import POINTS, full_marks, grade, marks, questions

FULL = full_marks(*POINTS)
NOTHING = dict.fromkeys(FULL, "missing")
PARTIE = {"suivante": 1, "est_stable": 1, "partie_stable": 1.5}
KLOTSKI = {"reset": 2, "move": 4, "victory": 1}
UDICE = {"init": 2, "repr": 1, "roll": 3}
CODE = PARTIE | KLOTSKI | UDICE | {"gui": 3}

# What is not listed is missing.
SAMPLES = {
    "all-correct": FULL,
    "always-equal": dict.fromkeys([*PARTIE, *KLOTSKI, *UDICE, "tests"], 0),
    "classic-mistakes": {
        "trace_10": 0.4, "trace_9": "pending", "suivante": 1, "est_stable": 0.8,
        "partie_stable": 0, "tests": 0.6, "tri": "pending",
        "reset": 2, "move": 3.6, "victory": 0.75, "gui": 0,
        "init": 2, "repr": 0.75, "roll": 2.7,
    },
    "endless-loop": PARTIE | {"partie_stable": 0, "tests": 1},
    "half-done": {
        "trace_10": 0.5, "suivante": 1, "est_stable": 1,
        "structure": "pending", "reset": 2, "init": 2, "repr": 1,
    },
    "noisy-script": CODE,
    "paid-once": CODE | {"suivante": 0.5, "tests": 1, "reset": 0, "init": 0},
    "print-for-return": PARTIE | UDICE | {"est_stable": 0, "tests": 0, "repr": 0, "roll": 0},
    "syntax-error": CODE | {"est_stable": 0, "tests": 1, "move": 0, "repr": 0},
    "tests-in-the-same-file": PARTIE | {"tests": 0.8},
}  # fmt: skip


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    """Only the named folders are copied: a teacher may add real ones to submissions/."""
    folder = tmp_path_factory.mktemp("samples")
    for name in SAMPLES:
        shutil.copytree(ROOT / "submissions" / name, folder / "class" / name)
    for name in "reference", "student_template":
        for exercise in POINTS:
            shutil.copytree(ROOT / name / exercise, folder / "class" / name / exercise)
    return grade(folder / "class", folder / "out")


@pytest.mark.parametrize("name", SAMPLES)
def test_sample(reports, name):
    assert marks(reports[name]) == NOTHING | SAMPLES[name]


def test_reference_earns_every_automatic_point(reports):
    assert marks(reports["reference"]) == FULL


def test_template_earns_nothing(reports):
    assert marks(reports["student_template"]) == NOTHING


def test_points(reports):
    worth = {id: question["max_score"] for id, question in questions(reports["reference"]).items()}
    assert worth == POINTS["partie"] | POINTS["klotski"] | POINTS["udice"]
