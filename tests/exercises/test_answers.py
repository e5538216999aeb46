"""Right and wrong answers, with their exact marks.

Each table of tests/data/<exercise>/*.toml is an answer: the definitions of `code` and the `files`
are put in the reference. `marks` lists the questions that lose points; all the others must keep
theirs, so that no mistake is paid for twice. `says` is a part of the feedback, and `lent` lists
questions that needed the reference's code.
"""

import ast
import json
import tomllib
from itertools import zip_longest

import pytest
from courses import ROOT
from exercises.builtin_marks import (
    POINTS,
    WRITTEN,
    copy_course,
    full_marks,
    grade,
    marks,
    questions,
)

from bareme.course.loading import load_exercises

OUTSIDE_THE_CODE = {"traces", "tests"}


def answers_by_question(exercise):
    return {
        path.stem: [
            {"name": f"{path.stem}-{name}"} | answer
            for name, answer in tomllib.loads(path.read_text(encoding="utf-8")).items()
        ]
        for path in sorted((ROOT / "tests" / "data" / exercise).glob("*.toml"))
    }


def submissions(exercise, are_wrong):
    """To save time, an answer that is outside the code is handed in with one that is in it."""
    columns = {}
    for question, answers in answers_by_question(exercise).items():
        column = columns.setdefault(question if question in OUTSIDE_THE_CODE else "code", [])
        column += [answer for answer in answers if ("marks" in answer) == are_wrong]
    rows = ([answer for answer in row if answer] for row in zip_longest(*columns.values()))
    return {answers[0]["name"]: answers for answers in rows}


def with_code(reference, code):
    """The reference's module, where the methods and functions of `code` replace their namesakes."""
    module = ast.parse(reference)
    owner = next(node for node in module.body if isinstance(node, ast.ClassDef))
    for node in ast.parse(code).body:
        if not isinstance(node, ast.FunctionDef):
            module.body.insert(module.body.index(owner), node)
            continue
        body = owner.body if node.args.args[0].arg == "self" else module.body
        body[:] = [old for old in body if getattr(old, "name", "") != node.name] + [node]
    return ast.unparse(module)


def write_submission(folder, exercise, answers):
    files = {name: file.text for name, file in exercise.reference_work.files.items()}
    main = f"{exercise.id}.py"
    for answer in answers:
        files[main] = with_code(files[main], answer.get("code", ""))
        files |= answer.get("files", {})
    folder.mkdir(parents=True)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("are_wrong", [False, True], ids=["right", "wrong"])
@pytest.mark.parametrize(
    "id", [pytest.param(id, marks=[pytest.mark.repeat] if id == "partie" else []) for id in POINTS]
)
def test_exact_marks(id, are_wrong, tmp_path, subtests):
    [exercise] = load_exercises(ROOT, [id])
    handed_in = submissions(id, are_wrong)
    for name, answers in handed_in.items():
        write_submission(tmp_path / "class" / name, exercise, answers)
    # The marks come from the first run. The second takes twice as long, and only right answers are
    # many and varied enough to be worth confirming here.
    quicker = 'isolation = "together"\nlimits.cpu_seconds = 0.4\n'
    course = copy_course(tmp_path / "course", id, quicker) if are_wrong else ROOT
    reports = grade(tmp_path / "class", tmp_path / "out", "--exercise", id, "--course", course)
    for name, answers in handed_in.items():
        with subtests.test(", ".join(answer["name"] for answer in answers)):
            report, expected = reports[name], full_marks(id)
            for answer in answers:
                expected |= answer.get("marks", {})
                assert answer.get("says", "") in json.dumps(report, ensure_ascii=False)
                for question in answer.get("lent", []):
                    assert questions(report)[question]["lent"]
            assert marks(report) == expected


@pytest.mark.parametrize("exercise", POINTS)
def test_each_code_question_has_enough_answers(exercise):
    for question in POINTS[exercise].keys() - WRITTEN - {"trace_10", "trace_9"}:
        path = ROOT / "tests" / "data" / exercise / f"{question}.toml"
        answers = tomllib.loads(path.read_text(encoding="utf-8")).values()
        right = [answer for answer in answers if "marks" not in answer]
        wrong = [answer for answer in answers if question in answer.get("marks", {})]
        assert len(right) >= 5
        assert len(wrong) >= 8
