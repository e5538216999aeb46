"""Made-up exercises and students' work, for the tests of similar work."""

import random

from bareme.classwork.review.similar.pairs import SimilarWork
from bareme.model.definition import Definition
from bareme.model.exercise import Exercise
from bareme.model.report import Check, ExerciseReport, Feedback, Question, Student
from bareme.model.scoring import score_fields
from bareme.model.submission import SourceFile, Work

ORIGINAL = """
def runs(values, gap):
    found = []
    start = 0
    longest = 1
    for i in range(1, len(values)):
        if values[i] - values[i - 1] > gap:
            found.append((start, i))
            start = i
        else:
            longest += 1
    if start < len(values):
        found.append((start, len(values)))
    return found, longest * 2

def spread(rows):
    best = None
    while len(rows) > 0:
        row = rows.pop()
        if best is None or max(row) - min(row) >= best[0]:
            best = (max(row) - min(row), sorted(row)[::2])
    return best
"""
DISGUISED = '''
def ecart(lignes: list):
    """Mon idée."""
    inutile = 42
    record = None
    while lignes:
        ligne = lignes.pop()  # la dernière
        if record is None or record[0] <= max(ligne) - min(ligne):
            record = (max(ligne) - min(ligne), sorted(ligne)[::2])
    return record
    print("jamais")

def runs(t, seuil):
    n = 1
    debut = 0
    suites = list()
    if False:
        print(t)
    for k in range(1, len(t)):
        saut = t[k] - t[k - 1]
        if not seuil < saut:
            n = n + 1
        else:
            debut_avant = debut
            suites.append((debut_avant, k))
            debut = k
    if len(t) > debut:
        suites.append((debut, len(t)))
    resultat = suites, 2 * n
    return resultat
'''


def own_work(number):
    """Functions of the usual kind, put together at random."""
    chance = random.Random(number)

    def term():
        return chance.choice(["x", "n", "len(t)", "t[0]", "t[-1]", "sum(t)", "1", "2", "abs(x)"])

    def expression():
        return f"{term()} {chance.choice('+-*%')} {term()}"

    return "".join(
        f"def {name}(t):\n    n = {chance.randrange(3)}\n    for x in t:\n"
        f"        if {expression()} {chance.choice(['<', '==', '>='])} {term()}:\n"
        f"            n = {expression()}\n    return n + {term()}\n"
        for name in ("first", "second")
    )


def exercise(template=(), grader=(), notebooks=(), files=("work.py",), **settings):
    def encoded(texts):
        return {name: text.encode() for name, text in dict(texts).items()}

    definition = Definition("Work", list(files), **settings)
    return Exercise("work", definition, encoded(grader), {}, encoded(template), dict(notebooks))


def result(exercise, wrong_value):
    """The wrong value is that of the first question that is answered in code."""
    id = next((id for id, spec in exercise.questions.items() if spec.defines), exercise.id)
    failed = Check("test", "Test", "wrong_answer", feedback=Feedback("No", actual=wrong_value))
    question = Question(id=id, title="", status="failed", checks=[failed], **score_fields(None, 1))
    return ExerciseReport(
        id=exercise.id, title="", score=0, max_score=1, complete=True, questions=[question]
    )


def pairs_in(exercise, students, teams=None, wrong_values=None):
    """A student's work is the text of the exercise's first file, or their files by name."""
    similar = SimilarWork(exercise)
    for id, work in students.items():
        texts = {exercise.definition.files[0]: work} if isinstance(work, str) else work
        files = {name: SourceFile(text, name) for name, text in texts.items()}
        student = Student(id, id, group_id=(teams or {}).get(id))
        similar.add(student, Work(files), result(exercise, (wrong_values or {}).get(id, "")))
    return list(similar.pairs())


def notable(found):
    return [pair.students for pair in found if pair.notable]
