"""Putting the teacher's marks on a report, and noticing when the work changed under them."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from bareme import scoring
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.outputs.folder import Folder
from bareme.report import Note, Question, Report, Student
from bareme.submission import Submission, Work
from bareme.tables.marks import BadEntry, Mark, MarksFile, Place, within
from bareme.tables.sheet import row_error

_Shown = tuple[str, str, dict[str, str]]
"""A student, an exercise, and the fingerprint of the work for each question."""


class _Witness(msgspec.Struct, array_like=True):
    """A row of marks.csv when it was first met, and the work that it was about."""

    entry: str
    work: str


class TeacherMarks:
    def __init__(
        self, folder: Folder, exercises: Sequence[Exercise], students: Sequence[Student]
    ) -> None:
        self._folder = folder
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._file = MarksFile(folder.marks, exercises, students)
        self.marks = self._file.read()
        self._marked = {student for student, _exercise, _question in self.marks}
        self._witnesses = folder.recall("marked", dict[Place, _Witness]) or {}
        self._shown = {
            place: work
            for student, exercise, prints in (self._last_shown() if self.marks else ())
            for question, work in prints.items()
            if (place := (student, exercise, question)) in self.marks
        }

    def apply(self, report: Report, submission: Submission, log: BinaryIO) -> Report:
        """The fingerprints of the work go to `log`, for the marks that are typed after this run."""
        id = report.student.id
        now = self._prints(report, submission)
        log.writelines(msgspec.json.encode((id, *prints)) + b"\n" for prints in now.items())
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
                    if self._marked_work(place, self._shown.get(place, work)) != work:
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
        return self._shown.get(place, witness.work) != witness.work

    def enter(self, place: Place, mark: Mark) -> None:
        """Save a mark that the teacher gives for the last run's work."""
        self._file.save(place, mark)
        self.marks[place] = mark
        if self._witnesses.pop(place, None):
            self._folder.remember("marked", self._witnesses)

    def finish(self, log: BinaryIO, students: Collection[str], exercises: Collection[str]) -> None:
        """What was shown of the work outside this run's selection is still the last shown."""
        for shown in self._last_shown():
            if shown[0] not in students or shown[1] not in exercises:
                log.write(msgspec.json.encode(shown) + b"\n")
        witnesses = {at: seen for at, seen in self._witnesses.items() if at in self.marks}
        self._folder.remember("marked", witnesses)

    def _last_shown(self) -> Iterator[_Shown]:
        with (
            suppress(OSError, ValueError, msgspec.DecodeError),
            self._folder.shown.open("rb") as file,
        ):
            yield from map(msgspec.json.Decoder(_Shown).decode, file)

    def _marked_work(self, place: Place, shown: str) -> str:
        entry = _entry(self.marks[place])
        if place not in self._witnesses or self._witnesses[place].entry != entry:
            self._witnesses[place] = _Witness(entry, shown)
        return self._witnesses[place].work

    def _marked_question(self, question: Question, mark: Mark) -> Question:
        # A grader that cannot even list its tests does not know what the question is worth.
        if mark.score is None or (question.status == "ungraded" and not question.worth):
            return replace(question, comment=mark.comment)
        try:
            earned = within(mark.score, question.worth)
        except BadEntry as problem:
            raise row_error(self._folder.marks, mark.row, str(problem)) from None
        return scoring.with_teacher_mark(question, earned, mark.comment)

    def _prints(self, report: Report, submission: Submission) -> dict[str, dict[str, str]]:
        prints = {}
        for result in report.exercises:
            exercise, work = self._exercises[result.id], submission.work.get(result.id, Work())
            modules = sorted(work.files.keys() - exercise.definition.files)  # the student's own
            specs = exercise.questions
            files = {q.id: (*exercise.files_of(specs[q.id]), *modules) for q in result.questions}
            of_files = {names: _digest(_texts(work, names)) for names in set(files.values())}
            prints[result.id] = {
                q.id: _digest([q.answer]) if q.answer else of_files[files[q.id]]
                for q in result.questions
            }
        return prints


def _texts(work: Work, names: Iterable[str]) -> list[str]:
    return [work.files[n].text if n in work.files else "?" * (n in work.doubts) for n in names]


def _digest(texts: Iterable[str]) -> str:
    data = "\0".join(text.strip() for text in texts).encode(errors="replace")
    return hashlib.blake2b(data, digest_size=8).hexdigest()


def _entry(mark: Mark) -> str:
    return f"{mark.score} {mark.comment}"


def _changed(place: Place) -> Note:
    message = _("The work for {question} changed after it was marked. The mark still applies.")
    return Note("changed_since_marked", message.format(question=place[2]), place[1], attention=True)
