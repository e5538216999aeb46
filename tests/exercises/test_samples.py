"""The marks of the examples in submissions/, of the reference and of the template."""

import pytest
from courses import ROOT, grade
from exercises.builtin_marks import POINTS, full_marks, marks, questions
from samples import copy_samples, shares_the_samples

pytestmark = shares_the_samples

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
def reports(by_the_teacher):
    return {name: marks.report for name, marks in by_the_teacher.items()}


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


def test_every_check_is_tamper_proof_and_nothing_is_flagged(by_the_teacher):
    for name, graded in by_the_teacher.items():
        checks = (check for q in graded.questions.values() for check in q["checks"])
        assert all(check["tamper_proof"] for check in checks), name
        assert graded.flags == ["untouched"] * (name == "student_template"), name


def public_verdicts(graded):
    checks = ((id, c) for id, question in graded.questions.items() for c in question["checks"])
    return {(id, check["id"]): check["verdict"] for id, check in checks if not check["hidden"]}


@pytest.mark.slow
def test_a_kits_verdicts_are_the_teachers(by_the_teacher, with_the_kit):
    lent = set()
    for name, found in with_the_kit.items():
        assert public_verdicts(found) == public_verdicts(by_the_teacher[name]), name
        assert found.questions["tests"] == by_the_teacher[name].questions["tests"], name
        lent.update(*(question["lent"] for question in found.questions.values()))
    assert "partie.Partie.suivante" in lent


@pytest.mark.slow
@pytest.mark.repeat
def test_the_verdicts_are_the_same_with_no_shortcut(by_the_teacher, tmp_path):
    copy_samples(tmp_path, ["classic-mistakes", "paid-once"])
    options = "--course", ROOT, "--exercise=klotski", "--exercise=partie"  # these ask the reference
    for name, plain in grade(tmp_path, *options, BAREME_SHORTCUTS="off").items():
        assert plain.report["exercises"] == by_the_teacher[name].report["exercises"][:2]


@pytest.mark.slow
@pytest.mark.repeat
def test_reports_do_not_depend_on_jobs_start_method_or_environment(by_the_teacher, tmp_path):
    copy_samples(tmp_path, ["classic-mistakes", "paid-once"])
    environment = {"BAREME_START": "spawn", "PYTHONHASHSEED": "2", "CI": "true"}
    options = "--course", ROOT, "--exercise=udice", "--jobs=2"
    for name, spawned in grade(tmp_path, *options, **environment).items():
        assert spawned.report["exercises"] == by_the_teacher[name].report["exercises"][-1:]
