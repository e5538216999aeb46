"""Storing a run, which replaces the last one in one step, at its end.

Until then, and for good if it is killed, markers go on with the last one.
"""

import uuid
from collections.abc import Sequence

from bareme.classwork.results.carrying_over import replace_last_run, with_other_scores
from bareme.classwork.results.database import (
    Connection,
    decode,
    encode,
    keep_course,
    recall,
    remember,
)
from bareme.classwork.results.fingerprints import Fingerprints, fingerprints
from bareme.classwork.results.marks import BONUS, PENALTY
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.run_changes import RunChanges
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.course.loading import ExerciseFiles
from bareme.model import scoring
from bareme.model.report import Note, Report, Student
from bareme.model.submission import Submission, Work

_STUDENTS_A_WRITE = 100


class Recorder:
    """Stores a run, under the folder's lock. Nothing changes until it is committed."""

    def __init__(
        self, db: Connection, run: ClassRun, class_list: bytes, course: Sequence[ExerciseFiles]
    ) -> None:
        self._db, self._run, self._class_list, self._course = db, run, class_list, course
        self._exercises = {exercise.id: exercise for exercise in run.exercises}
        self._positions = run.positions()
        self._number = (recall(db, "run_number", int) or 0) + 1
        self._lots = _lots(recall(db, "lots", dict[str, int]) or {}, run.everyone)
        self._results: list[tuple[object, ...]] = []
        self._answers: list[tuple[object, ...]] = []
        self._count = 0
        db.execute("DELETE FROM results WHERE run = ?", (self._number,))  # left by a killed run
        db.execute("CREATE TEMP TABLE new_answers AS SELECT * FROM answers LIMIT 0")
        db.execute("CREATE INDEX temp.by_id ON new_answers (student, exercise, question)")

    def add(self, report: Report, submission: Submission) -> Fingerprints:
        student, rank = report.student, self._count
        self._count += 1
        stored = encode(student), encode(report), encode(submission)
        self._results.append((self._number, student.id, rank, student.group_id, *stored))
        prints = fingerprints(report, submission, self._exercises)
        lot = self._lots[student.group_id or student.id]
        for exercise, question in report.questions():
            key = exercise.id, question.id
            work = submission.work.get(exercise.id, Work())
            points = question.exact_score, question.exact_max_score
            # Files that could not be read, or that no fingerprint covers, may differ.
            likeness = None if work.doubts or work.data else f"{prints[key]} {points[0]}"
            place = student.id, *key, self._positions[key], rank, lot
            self._answers.append((*place, question.status, *points, prints[key], likeness))
        worth = str(scoring.worth_of(question for _exercise, question in report.questions()))
        for kind in (BONUS, PENALTY):
            place = student.id, "", kind, self._positions["", kind], rank, lot
            self._answers.append((*place, "missing", None, worth, "", None))
        if len(self._results) >= _STUDENTS_A_WRITE:
            self._flush()
        return prints

    def add_note(self, student: str, note: Note) -> None:
        """Add a note to a report that was already added."""
        self._flush()
        where, key = "WHERE run = ? AND student = ?", (self._number, student)
        [(stored,)] = self._db.execute(f"SELECT report FROM results {where}", key).fetchall()
        report = decode(stored, Report)
        if note not in report.notes:  # as it is in a report that comes from the last run
            report.notes.append(note)
            self._db.execute(f"UPDATE results SET report = ? {where}", (encode(report), *key))

    def _flush(self) -> None:
        db = self._db
        db.execute("BEGIN IMMEDIATE")
        db.executemany(f"INSERT INTO results VALUES ({', '.join('?' * 7)})", self._results)
        db.executemany(f"INSERT INTO new_answers VALUES ({', '.join('?' * 11)})", self._answers)
        db.execute("COMMIT")
        self._results, self._answers = [], []

    def rehearse(self, file: MarksFile) -> RunChanges:
        """What `commit` would change."""
        self._flush()
        self._db.execute("BEGIN IMMEDIATE")
        try:
            return replace_last_run(self._db, self._run, self._number, file)
        finally:
            self._db.execute("ROLLBACK")

    def commit(self, file: MarksFile | None, news: Sequence[Note] = ()) -> RunChanges:
        """Make this the last run, with the marks of a `file` that knows its students.

        Raises, and the last run stands, if a row does not fit. What changed joins the run's `news`,
        and waits there until it is told.
        """
        db = self._db
        self._flush()
        db.execute("BEGIN IMMEDIATE")
        changes = replace_last_run(db, self._run, self._number, file)
        untold = recall(db, "announcements", list[Note]) or []
        self._run.news = [*(note for note in untold if note not in news), *changes.notes(), *news]
        db.execute("DELETE FROM results WHERE run != ?", (self._number,))
        db.execute("DELETE FROM facts WHERE name = 'deleted'")
        keep_course(db, self._course)
        remember(db, "assignment", recall(db, "assignment", str) or uuid.uuid4().hex[:12])
        remember(db, "run", self._run)
        remember(db, "class_list", self._class_list)
        remember(db, "lots", self._lots)
        remember(db, "announcements", self._run.news)
        db.execute("COMMIT")
        return changes

    def has_other_scores(self) -> bool:
        """Whether any student of the last run now has another score."""
        self._flush()
        return bool(with_other_scores(self._db))


def _lots(known: dict[str, int], students: list[Student]) -> dict[str, int]:
    """A lasting number for each student or team, by which a class is shared among markers."""
    for student in students:
        known.setdefault(student.group_id or student.id, len(known))
    return known
