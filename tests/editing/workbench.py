"""A course whose exercises are imported, changed and tried as the app does, in this process."""

import json
import tempfile
from pathlib import Path

from courses import write

from bareme.classwork.intake import read_submission
from bareme.course import saving
from bareme.course.loading import load, read_exercises
from bareme.exercises.editing.arrivals import Arrival, arrivals
from bareme.exercises.editing.changing import FormChanges, changed
from bareme.exercises.editing.settings import ExerciseForm
from bareme.exercises.importers.importing import ImportRequest
from bareme.exercises.verify.survey import survey_of
from bareme.grading.batch.run import grade_one

CORRECTION = """
def larger(a, b):
    return a if a > b else b


# Question 1 (2 points)
def maximum(items):
    '''The largest item.

    >>> maximum([1, 5, 2])
    5
    >>> maximum([7])
    7
    '''
    best = items[0]
    for item in items:
        best = larger(best, item)
    return best


def double(n):
    return 2 * n


assert double(2) == 4
"""
FIRST_ITEM = "def maximum(items): return items[0]\ndef double(n): return n * n\n"


def notebook(*cells):
    """A cell that starts with `#` is text."""
    stored = [
        {"cell_type": "markdown" if text[0] == "#" else "code", "metadata": {}, "source": text}
        for text in cells
    ]
    return json.dumps({"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def cells_of(content):
    return ["".join(cell["source"]) for cell in json.loads(content)["cells"]]


def silent(*_progress):
    pass


_surveys = {}


def surveyed(exercise):
    if exercise.digest not in _surveys:
        _surveys[exercise.digest] = survey_of(exercise)
    return _surveys[exercise.digest]


class Workbench:
    def __init__(self, folder, executor, id="lab"):
        self.folder, self.course, self.id = folder, folder / "course", id
        self._executor = executor

    @property
    def files(self):
        return read_exercises(self.course, [self.id])[0]

    @property
    def exercise(self):
        return load(self.files)

    @property
    def settings(self):
        return ExerciseForm(self.files, surveyed(self.exercise))

    def text(self, top, name):
        return (self.course / top / self.id / name).read_text(encoding="utf-8")

    def dropped(self, files):
        return write(Path(tempfile.mkdtemp(dir=self.folder)), files)

    def outcomes(self, *paths, **options):
        options.setdefault("if_taken", "update")
        return list(arrivals(ImportRequest(paths, self.course, **options), silent))

    def bring(self, correction, name="lab.py", **options):
        (arrival,) = self.outcomes(self.dropped({name: correction}) / name, **options)
        assert isinstance(arrival, Arrival), arrival
        arrival.put_in(self.course)
        return arrival

    def change(self, fields=None, **more):
        before = self.files
        done = changed(before, surveyed(self.exercise), FormChanges(fields or {}, **more), silent)
        _surveys[load(done.files).digest] = done.survey
        saving.save(self.course, before, done.files, "changed")
        return done.remarks

    def report(self, work):
        folder = self.dropped({"lab.py": work} if isinstance(work, str) else work)
        submission = read_submission(folder, [self.exercise])
        return next(grade_one([self.exercise], submission, self._executor))

    def scores(self, work):
        """None for a question that waits for the teacher."""
        return {question.id: question.score for _, question in self.report(work).questions()}
