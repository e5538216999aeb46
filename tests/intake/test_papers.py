"""Two papers of one exam each grade their own students, and nobody gets a silent zero."""

import json

import pytest
from intake.intake_samples import PDF, WRITTEN, codes, write

from bareme.classwork.intake import find_submissions, read_submission
from bareme.course.loading import load_exercises

SHIFT = "def shift(n):\n    return n + 5\n"


def function(name, body="return 1"):
    return f"def {name}(n):\n    {body}\n"


def documented(result, body="return n + 5"):
    return function("shift", f'"""\n    >>> shift(1)\n    {result}\n    """\n    {body}')


def exercise(id, file, names, template="", reference="", written=False):
    stem = file.removesuffix(".py")
    lines = [f'title = "{stem}"', f"files = {[file, 'answers.md'] if written else [file]}"]
    lines += [f'questions.{name} = {{ defines = ["{stem}.{name}"] }}' for name in names]
    if written:
        lines += ["[questions.why]", "points = 1", 'rubric = "R"']
        lines += ['answer = { file = "answers.md", label = "1" }']
    return {
        f"graders/{id}/exercise.toml": "\n".join(lines),
        f"graders/{id}/test_it.py": f"import {stem}\n",
        f"student_template/{id}/{file}": template,
        f"reference/{id}/{file}": reference or "".join(map(function, names)),
    }


def notebook(text, code):
    cells = [{"cell_type": "markdown", "source": text}, {"cell_type": "code", "source": code}]
    return json.dumps({"cells": cells, "nbformat": 4})


COURSES = {
    "same": exercise("exam", "exam.py", ["shift"], documented(3, "..."))
    | exercise("exam-2", "exam.py", ["shift"], documented(6, "...")),
    "named": exercise("sujet_a", "sujet_a.py", ["shift"])
    | exercise("sujet_b", "sujet_b.py", ["shift"]),
    "partly": exercise("june", "june.py", ["shift", "double"])
    | exercise("sept", "sept.py", ["shift", "triple"]),
    "written": exercise("exam", "exam.py", ["shift"], documented(3, "..."), written=True)
    | exercise("exam-2", "exam.py", ["shift"], documented(6, "..."), written=True),
    "values": exercise("one", "x.py", ["shift"], "STEP = 2\n")
    | exercise("two", "x.py", ["shift"], "STEP = 5\n"),
    "scripts": exercise("tp", "tp.py", []) | exercise("tp-2", "tp.py", []),
    "main": exercise("one", "main.py", ["area"]) | exercise("two", "main.py", ["volume"]),
    "helper": exercise(
        "one", "main.py", ["gcd", "f"], "", function("gcd") + function("f", "gcd(n)")
    )
    | exercise("two", "main.py", ["gcd", "g"], "", function("gcd") + function("g", "gcd(n)")),
    "given": exercise("one", "one.py", ["f"], function("show"))
    | exercise("two", "two.py", ["g"], function("show")),
}


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    root = tmp_path_factory.mktemp("papers")
    return {name: load_exercises(write(root / name, files)) for name, files in COURSES.items()}


@pytest.fixture
def outcome(tmp_path, courses):
    """What becomes of each selected exercise, then the flags that the report would show."""

    def outcome(course, files, second_only=False):
        ids = [exercise.id for exercise in courses[course]][second_only:]
        submission = read_submission(write(tmp_path / "ann", files), courses[course], ids)
        works = [submission.work[id] for id in ids]
        states = ["waits" if w.doubts else "graded" if w.files else "zero" for w in works]
        notes = [note for note in submission.notes if note.exercise in (None, *ids)]
        return " ".join([*states, *sorted(codes(notes, attention=True))])

    return outcome


@pytest.mark.parametrize(
    ("course", "files"),
    [
        ("same", {"exam.py": SHIFT}),
        ("same", {"exam (2).py": SHIFT}),
        ("same", {"main.py": SHIFT}),
        ("same", {"DUPONT exam.py": SHIFT, "try.py": "print(1)\n"}),
        ("same", {"DUPONT.py": function("shfit")}),
        ("same", {"exam.ipynb": notebook("Mine", SHIFT)}),
        ("same", {"exam/exam.py": documented(6)}),
        ("same", {"exam/exam.py": function("shift"), "exam-2/exam.py": SHIFT}),
        ("named", {"DUPONT.py": SHIFT}),
        ("named", {"sujet_a.py": function("shift"), "sujet_b.py": SHIFT}),
        ("partly", {"main.py": SHIFT}),
        ("written", {"main.py": SHIFT, "mine.md": WRITTEN}),
        ("scripts", {"tp.py": "print(1)\n"}),
        ("scripts", {"DUPONT.py": "print(1)\n"}),
    ],
)
def test_the_selected_paper_gets_the_file(outcome, course, files):
    assert outcome(course, files, second_only=True) == "graded"


@pytest.mark.parametrize(
    ("course", "files", "flag"),
    [
        ("same", {"exam.py": documented(3)}, "other-paper"),
        ("same", {"exam/exam.py": SHIFT}, "other-paper"),
        ("same", {"exam.py": documented(3, "..."), "mine.py": SHIFT}, "other-paper"),
        ("same", {"exam-2/exam.py": documented(3)}, "which-paper"),
        ("same", {"exam.pdf": PDF}, "unreadable"),
        ("named", {"sujet_a.py": SHIFT}, "other-paper"),
        ("named", {"sujet_a.py": SHIFT, "draft.py": function("shift")}, "other-paper"),
        ("named", {"DUPONT_sujetA.py": SHIFT}, "other-paper"),
        ("named", {"sujet_a.py": PDF}, "unreadable"),
        ("partly", {"main.py": SHIFT + function("double")}, "other-paper"),
    ],
)
def test_what_looks_like_the_other_paper_waits(outcome, course, files, flag):
    assert outcome(course, files, second_only=True) == f"waits {flag}"


@pytest.mark.parametrize(
    ("course", "files", "expected"),
    [
        ("same", {"exam.py": SHIFT}, "waits waits which-paper"),
        ("same", {"exam.py": documented(3)}, "graded waits other-paper"),
        ("same", {"exam.py": documented(6)}, "waits graded other-paper"),
        ("same", {"exam-2/exam.py": SHIFT}, "waits graded other-paper"),
        ("same", {"exam/exam.py": function("shift"), "exam-2/exam.py": SHIFT}, "graded graded"),
        ("named", {"sujet_b.py": SHIFT}, "waits graded other-paper"),
        ("partly", {"x.py": SHIFT + function("triple")}, "waits graded other-paper"),
        ("partly", {"x.py": SHIFT + function("triple") + function("double")}, "graded graded"),
        ("written", {"exam.py": documented(6), "answers.md": WRITTEN}, "waits graded other-paper"),
        (
            "written",
            {"exam.py": documented(6), "exam/answers.md": WRITTEN},
            "waits waits other-paper",
        ),
        (
            "partly",
            {"sept.py": function("triple") + function("double")},
            "waits graded other-paper",
        ),
        ("values", {"x.py": "STEP = 5\n" + SHIFT}, "waits graded other-paper"),
        ("scripts", {"tp.py": "print(1)\n"}, "waits waits which-paper"),
        ("main", {"main.py": function("volume")}, "zero graded"),
        ("helper", {"two/main.py": function("gcd") + function("g")}, "zero graded"),
        ("given", {"two.py": function("show") + function("g")}, "zero graded"),
    ],
)
def test_both_in_one_run(outcome, course, files, expected):
    assert outcome(course, files) == expected


def test_the_class_is_told_once_when_papers_are_added_up(tmp_path, courses):
    source = write(tmp_path / "class", {"ann/exam.py": SHIFT, "bob/x.py": SHIFT, "cy.py": SHIFT})

    def warnings(course, selected=()):
        with find_submissions(source, courses[course], selected=selected) as intake:
            ids = [entry.student.id for entry in intake.entries]
            return ids, [note.message for note in intake.notes if note.code == "papers-added-up"]

    students, [message] = warnings("same")
    assert students == ["ann", "bob", "cy"]
    assert "--exercise exam-2 --out reports-exam-2" in message
    assert warnings("same", ["exam-2"]) == (students, [])
    assert not any(warnings(course)[1] for course in ("main", "helper", "given"))
