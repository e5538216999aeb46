"""Putting the teacher's marks on a report, and noticing when the work changed under them."""

import hashlib
from collections.abc import Iterable, Sequence
from functools import cache

import msgspec
from msgspec.structs import replace

from bareme import scoring
from bareme.definition import QuestionSpec
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.outputs.folder import Folder
from bareme.report import Note, Question, Report, Student
from bareme.submission import Submission, Work
from bareme.tables.marks import BadEntry, Mark, MarksFile, Place, within
from bareme.tables.sheet import row_error

Prints = dict[str, dict[str, bytes]]
"""The fingerprint of one student's work, by exercise and question."""


class _Witness(msgspec.Struct, array_like=True):
    """A row of marks.csv when it was first met, and the work that it was about."""

    entry: str
    work: bytes


class Marking:
    def __init__(
        self, folder: Folder, exercises: Sequence[Exercise], students: Sequence[Student]
    ) -> None:
        self._folder = folder
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._file = MarksFile(folder.marks, exercises, students)
        self.marks = self._file.read()
        self._marked = {student for student, _exercise, _question in self.marks}
        self._witnesses = folder.recall("marked", dict[Place, _Witness]) or {}
        self._shown = folder.recall("shown", dict[str, bytes]) or {}  # packed, to stay small

    def apply(self, report: Report, submission: Submission) -> Report:
        id = report.student.id
        packed = self._shown.get(id)
        before: Prints = msgspec.msgpack.decode(packed) if packed else {}
        now = self._prints(report, submission)
        self._shown[id] = msgspec.msgpack.encode(before | now)
        if id not in self._marked:
            return report
        exercises, notes = [], list(report.notes)
        for exercise in report.exercises:
            questions = []
            for question in exercise.questions:
                place = (id, exercise.id, question.id)
                if mark := self.marks.get(place):
                    work = now[exercise.id][question.id]
                    # A row typed since the last run is about the work that the last run showed.
                    shown = before.get(exercise.id, {}).get(question.id, work)
                    if self._marked_work(place, shown) != work:
                        notes.append(_changed(place))
                    question = self._marked_question(question, mark)
                questions.append(question)
            exercises.append(scoring.exercise_report(exercise.id, exercise.title, questions))
        return scoring.student_report(report.student, exercises, notes, report.provenance)

    def changed(self, place: Place) -> bool:
        """Whether the last run's work is not the one that this mark was given for."""
        mark, witness = self.marks.get(place), self._witnesses.get(place)
        if mark is None or witness is None or witness.entry != _entry(mark):
            return False
        prints: Prints = msgspec.msgpack.decode(self._shown.get(place[0], b"\x80"))
        return prints.get(place[1], {}).get(place[2], witness.work) != witness.work

    def enter(self, place: Place, mark: Mark) -> None:
        """Save a mark that the teacher gives for the last run's work."""
        self._file.save(place, mark)
        self.marks[place] = mark
        if self._witnesses.pop(place, None):
            self._folder.remember("marked", self._witnesses)

    def save(self) -> None:
        witnesses = {at: seen for at, seen in self._witnesses.items() if at in self.marks}
        self._folder.remember("marked", witnesses)
        self._folder.remember("shown", self._shown)

    def _marked_work(self, place: Place, shown: bytes) -> bytes:
        entry = _entry(self.marks[place])
        if place not in self._witnesses or self._witnesses[place].entry != entry:
            self._witnesses[place] = _Witness(entry, shown)
        return self._witnesses[place].work

    def _marked_question(self, question: Question, mark: Mark) -> Question:
        if mark.score is None:
            return replace(question, comment=mark.comment)
        try:
            earned = within(mark.score, question.worth)
        except BadEntry as problem:
            raise row_error(self._folder.marks, mark.row, str(problem)) from None
        return scoring.with_teacher_mark(question, earned, mark.comment)

    def _prints(self, report: Report, submission: Submission) -> Prints:
        prints: Prints = {}
        for result in report.exercises:
            exercise, work = self._exercises[result.id], submission.work.get(result.id, Work())
            of_files = cache(lambda names, work=work: _digest(_texts(work, names)))
            prints[result.id] = {
                question.id: _digest([question.answer])
                if question.answer
                else of_files(files_of(exercise, question.id))
                for question in result.questions
            }
        return prints


def files_of(exercise: Exercise, question: str) -> tuple[str, ...]:
    """The files in which a question is answered."""
    spec = exercise.questions.get(question, QuestionSpec())
    if spec.answer:
        return (spec.answer.file,)
    if spec.proposed_tests:
        return tuple(spec.proposed_tests.files)
    modules = {name.partition(".")[0] + ".py" for name in spec.defines}
    return tuple(sorted(modules) or exercise.definition.files)


def _texts(work: Work, names: Iterable[str]) -> list[str]:
    return [work.files[n].text if n in work.files else "?" * (n in work.doubts) for n in names]


def _digest(texts: Iterable[str]) -> bytes:
    data = "\0".join(text.strip() for text in texts).encode(errors="replace")
    return hashlib.blake2b(data, digest_size=8).digest()


def _entry(mark: Mark) -> str:
    return f"{mark.score} {mark.comment}"


def _changed(place: Place) -> Note:
    message = _("The work for {question} changed after it was marked. The mark still applies.")
    return Note("changed_since_marked", message.format(question=place[2]), place[1], attention=True)
