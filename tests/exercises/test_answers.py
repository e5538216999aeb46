"""Right and wrong answers, with their exact marks.

Each table of tests/data/<exercise>/*.toml is a submission: the reference, with the definitions of
`code` and the `files` put in. `marks` lists the questions that lose points; all the others must
keep theirs, so that no mistake is paid for twice. `says` is a part of the feedback, and `lent`
lists questions that needed the reference's code.
"""

import ast
import json
import tomllib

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

ANSWERS = {
    (exercise, f"{path.stem}-{name}"): answer
    for exercise in POINTS
    for path in sorted((ROOT / "tests" / "data" / exercise).glob("*.toml"))
    for name, answer in tomllib.loads(path.read_text(encoding="utf-8")).items()
}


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


def write_submission(folder, exercise, answer):
    files = {name: file.text for name, file in exercise.reference_work.files.items()}
    main = f"{exercise.id}.py"
    files[main] = with_code(files[main], answer.get("code", ""))
    folder.mkdir(parents=True)
    for name, text in (files | answer.get("files", {})).items():
        (folder / name).write_text(text, encoding="utf-8")


@pytest.fixture(scope="module", params=POINTS)
def graded(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    [exercise] = load_exercises(ROOT, [request.param])
    answers = {name: answer for (id, name), answer in ANSWERS.items() if id == exercise.id}
    for name, answer in answers.items():
        write_submission(
            folder / ("wrong" if "marks" in answer else "right") / name, exercise, answer
        )
    # The marks come from the first run. The second takes twice as long, and only right answers are
    # many and varied enough to be worth confirming here.
    once = copy_course(folder / "course", exercise.id, 'isolation = "together"\n')
    reports = {}
    for kind, course in ("right", ROOT), ("wrong", once):
        options = "--exercise", exercise.id, "--course", course
        reports |= grade(folder / kind, folder / f"{kind}-out", *options)
    return exercise.id, answers, reports


@pytest.mark.slow
def test_exact_marks(graded, subtests):
    exercise, answers, reports = graded
    for name, answer in answers.items():
        with subtests.test(name):
            report = reports[name]
            assert marks(report) == full_marks(exercise) | answer.get("marks", {})
            assert answer.get("says", "") in json.dumps(report, ensure_ascii=False)
            for question in answer.get("lent", []):
                assert questions(report)[question]["lent"]


@pytest.mark.parametrize("exercise", POINTS)
def test_each_code_question_has_enough_answers(exercise):
    for question in POINTS[exercise].keys() - WRITTEN - {"trace_10", "trace_9"}:
        path = ROOT / "tests" / "data" / exercise / f"{question}.toml"
        answers = tomllib.loads(path.read_text(encoding="utf-8")).values()
        right = [answer for answer in answers if "marks" not in answer]
        wrong = [answer for answer in answers if question in answer.get("marks", {})]
        assert len(right) >= 5
        assert len(wrong) >= 8
