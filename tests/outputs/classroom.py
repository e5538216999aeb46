"""Small made-up classes, so that the outputs are tested without grading anything."""

import csv
import io
import json
from contextlib import contextmanager
from fractions import Fraction

from bareme.classwork.outputs.publisher import Publisher, check_run
from bareme.classwork.results.marks import AnswerId, MarkEdit
from bareme.classwork.results.run import ClassRun, InputPath, definitions
from bareme.classwork.results.setting_aside import make_room
from bareme.classwork.results.store import Store
from bareme.model import scoring
from bareme.model.definition import AnswerSpec, Definition, QuestionSpec
from bareme.model.exercise import Exercise
from bareme.model.report import Check, Feedback, Location, Provenance, Question, Student
from bareme.model.submission import SourceFile, Submission, Work
from bareme.support.i18n import language

HEADER = "student,exercise,question,score,comment\n"
CODE = "def double(n):\n    return n + n\n"
SUMS = Exercise(
    "sums",
    Definition(
        title="Sums",
        files=["sums.py", "sums.md"],
        questions={
            "double": QuestionSpec(title="Double", points=2, defines=["sums.double"]),
            "why": QuestionSpec(
                title="Why", points=1, answer=AnswerSpec("sums.md", "2"), rubric="Names addition."
            ),
        },
    ),
    {},
    {"sums.py": CODE.encode(), "sums.md": b"## 2\nTwice is a sum of two.\n"},
    {},
)


def question(id, earned, worth, status=None, **fields):
    earned, worth = None if earned is None else Fraction(earned), Fraction(worth)
    status = status or ("pending" if earned is None else scoring.status_of(earned, worth))
    scores = scoring.score_fields(earned, worth)
    return Question(id=id, title=id.title(), status=status, **scores, **fields)


def failed(id="test_two", message="Wrong value.", hidden=False, weight=1.0, **details):
    feedback = Feedback(message, location=Location("sums.py", 2, source="return n"), **details)
    return Check(id, f"Title of {id}", "wrong_answer", weight, hidden, feedback)


def pupil(id, earned=2, *, name=None, number=None, answer="", code=CODE, checks=(), notes=()):
    """The report and the submission of a student who earned so much for `double`."""
    student = Student(id, name or id, number)
    questions = [
        question("double", earned, 2, "ungraded" if earned is None else None, checks=list(checks)),
        question("why", None, 1, answer=answer) if answer else question("why", 0, 1, "missing"),
    ]
    exercise = scoring.exercise_report("sums", "Sums", questions)
    files = {"sums.py": SourceFile(code, "sums.py")}
    if answer:
        files["sums.md"] = SourceFile(f"## 2\n{answer}\n", "sums.md")
    report = scoring.student_report(student, [exercise], list(notes), Provenance())
    return report, Submission(student, {"sums": Work(files)})


def member(id, team, earned=2, **details):
    """A pupil who handed in with a team."""
    report, submission = pupil(id, earned, **details)
    report.student.group, report.student.group_id = team, f"{team}_7"
    return report, submission


def why(student):
    return AnswerId(student, "sums", "why")


def give(store, id, mark, by="Roux"):
    return store.save([MarkEdit(id, mark, store.answer(id).version)], by)


def saved(out):
    return [(row["student"], row["score"], row["comment"]) for row in table(out / "marks.csv")]


@contextmanager
def publishing(out, students, exercises=(SUMS,), peek=None, waiting=lambda: None, **options):
    """A run in progress, as `grade` has it. Once it has ended, its publisher has a `summary`."""
    roster, left_out = options.pop("roster", None), options.pop("left_out", ())
    for name in ("course", "source"):
        options[name] = InputPath.of(options[name], out) if options.get(name) else None
    store, run = (
        Store(out),
        ClassRun(
            language=language(),
            exercises=definitions(exercises),
            left_out=definitions(left_out),
            students=list(students),
            **{"scale": 20, "notes": [], "other_students": []} | options,
        ),
    )
    check_run(run, out, roster)
    with store.locked(waiting):
        is_kept = make_room(store, run, [*exercises, *left_out], peek)
        with Publisher(store, run, roster) as publisher:
            yield publisher
            publisher.commit(keep_earlier=not is_kept)
            publisher.summary = publisher.finish()


def publish(out, pupils, exercises=(SUMS,), **options):
    students = [report.student for report, _ in pupils]
    with publishing(out, students, exercises, **options) as publisher:
        for report, submission in pupils:
            publisher.add(report, submission)
    return publisher.summary


def save(path, text, encoding="utf-8"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def table(path, separator=","):
    text = path.read_bytes().decode("utf-8-sig")
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter=separator))


def questions_of(out, id):
    report = json.loads((out / "students" / f"{id}.json").read_bytes())
    return {question["id"]: question for question in report["exercises"][0]["questions"]}


def answers_to(store, question):
    with store.reading() as ledger:
        return ledger.answers("question = ?", (question,))
