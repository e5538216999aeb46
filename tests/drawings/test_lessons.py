"""Realistic corrections that draw, imported as they are, and graded."""

import tomllib

import pytest
from courses import ROOT, bareme, grade, submission_files, write

LESSONS = tomllib.loads((ROOT / "tests/data/drawing_lessons.toml").read_text("utf-8"))
IN_WEBASSEMBLY = ["house", "koch", "flag"]

pytestmark = [pytest.mark.slow, pytest.mark.repeat]


def answers_to(lesson):
    answers = {"right_correction": lesson["correction"]}
    for name, answer in lesson.items():
        if isinstance(answer, list):
            replacements, answer = answer, lesson["correction"]
            for old, new in zip(replacements[::2], replacements[1::2], strict=True):
                assert old in answer
                answer = answer.replace(old, new)
        if name != "correction":
            answers[name] = answer
    return answers


def outcome(marks):
    if marks.report["complete"] and marks.score == marks.report["max_score"] and not marks.flags:
        return "right"
    failed = [c for c in marks.checks.values() if c["verdict"] not in ("pass", "skipped")]
    return "waits" if not marks.report["complete"] and all(c["draft"] for c in failed) else "wrong"


@pytest.mark.parametrize(
    ("name", "sandbox"), [*((name, "") for name in LESSONS), *((n, "wasm") for n in IN_WEBASSEMBLY)]
)
def test_answers_get_their_marks(name, sandbox, tmp_path):
    answers, switch = answers_to(LESSONS[name]), {"BAREME_SANDBOX": sandbox} if sandbox else {}
    write(tmp_path, {f"{name}.py": answers["right_correction"]})
    write(tmp_path, submission_files(answers, f"{name}.py"))
    imported = bareme("import", f"{name}.py", cwd=tmp_path, **switch)
    assert imported.returncode == 0, imported.stdout + imported.stderr
    marks = grade(tmp_path, **switch)
    found = {student: outcome(each) for student, each in marks.items()}
    # What only a derived check catches waits until the teacher has accepted that check.
    allowed = {"right": ["right"], "waits": ["waits"], "wrong": ["wrong", "waits"]}
    assert {s: o for s, o in found.items() if o not in allowed[s.partition("_")[0]]} == {}
    assert all(check["tamper_proof"] for check in marks["right_correction"].checks.values())
    assert ("wasm" in marks["right_correction"].report["provenance"]["isolation"]) == bool(sandbox)
