"""Small courses that once got a wrong mark, each with the right one. The labels are model-labelled.

`full`, `less`, `zero` or `3/4` is a final mark. `flagged` waits for the teacher, or has a note for
their attention. `commands` run first, and no `secret` may then be in a kit or a student's report.
"""

import tomllib

import pytest
from courses import ROOT, bareme, given_to_students, read_marks

CASES = {
    name: case
    for path in sorted((ROOT / "tests/data/cases").glob("*.toml"))
    for name, case in tomllib.loads(path.read_text("utf-8")).items()
}


def results(report):
    score, top = report["score"], report["max_score"]
    found = set()
    if not report["complete"] or any(note.get("attention") for note in report["notes"]):
        found.add("flagged")
    elif score == top:
        found.add("full")
    if report["complete"]:
        found.add(f"{score:g}/{top:g}")
        found |= {"less"} if score < top else set()
        found |= {"zero"} if score == 0 else set()
    return found


@pytest.mark.parametrize("name", CASES)
def test_the_mark_is_the_one_a_teacher_would_give(tmp_path, name):
    for file, text in CASES[name]["files"].items():
        (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / file).write_text(text, encoding="utf-8")
    for command in (*CASES[name].get("commands", []), "grade --jobs=1"):
        bareme(*command.split(), cwd=tmp_path)
    for secret in CASES[name].get("secret", []):
        assert secret not in given_to_students(tmp_path)
    marks = read_marks(tmp_path / "reports")
    for student, expected in CASES[name]["expect"].items():
        assert results(marks[student].report) & set(expected.split(" or ")), student
