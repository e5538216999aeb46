"""Storing a run. It replaces the last one in one step, at its end: until then, and for good if it
is killed, markers go on with the last one."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from msgspec.structs import replace

from bareme.model import scoring
from bareme.model.report import Note, Report, Student
from bareme.model.submission import Submission, Work
from bareme.results import filing
from bareme.results.database import Connection, Database, encode, recall, remember
from bareme.results.fingerprints import Fingerprints, fingerprints
from bareme.results.ledger import Ledger
from bareme.results.marks import BONUS, PENALTY
from bareme.results.names import successors
from bareme.results.run import Run
from bareme.results.spreadsheets.marks import MarksFile

_STUDENTS_A_WRITE = 100


@contextmanager
def recording(database: Database, run: Run, class_list: bytes) -> Iterator["Recorder"]:
    """The caller holds the folder's lock. Without `Recorder.commit`, nothing changes."""
    with database.connected() as db:
        yield Recorder(db, run, class_list)


class Recorder:
    def __init__(self, db: Connection, run: Run, class_list: bytes) -> None:
        self._db, self._run, self._class_list = db, run, class_list
        self._exercises = {exercise.id: exercise for exercise in run.exercises}
        self._positions = run.positions()
        self._number = (recall(db, "run_number", int) or 0) + 1
        self._lots = _lots(recall(db, "lots", dict[str, int]) or {}, run.everyone)
        self._results: list[tuple[object, ...]] = []
        self._answers: list[tuple[object, ...]] = []
        self._count = 0
        db.execute("DELETE FROM results WHERE run = ?", (self._number,))  # left by a killed run
        db.execute("CREATE TEMP TABLE new_answers AS SELECT * FROM answers LIMIT 0")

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
            self._db.execute("BEGIN IMMEDIATE")
            self._write()
            self._db.execute("COMMIT")
        return prints

    def add_note(self, student: str, note: Note) -> None:
        """To a report that was already added."""
        self._db.execute("BEGIN IMMEDIATE")
        self._write()
        where, key = "WHERE run = ? AND student = ?", (self._number, student)
        (stored,) = self._db.execute(f"SELECT report FROM results {where}", key).fetchone()
        report = msgspec.msgpack.decode(stored, type=Report)
        report.notes.append(note)
        self._db.execute(f"UPDATE results SET report = ? {where}", (encode(report), *key))
        self._db.execute("COMMIT")

    def _write(self) -> None:
        self._db.executemany(f"INSERT INTO results VALUES ({', '.join('?' * 7)})", self._results)
        self._db.executemany(
            f"INSERT INTO new_answers VALUES ({', '.join('?' * 11)})", self._answers
        )
        self._results, self._answers = [], []

    def commit(self, file: MarksFile | None) -> None:
        """`file` knows the new run's students. Raises, and the last run stands, if a row of it
        does not fit."""
        db = self._db
        db.execute("BEGIN IMMEDIATE")
        self._write()
        if last := recall(db, "run", Run):
            self._follow_renamings(last)
        db.execute("DELETE FROM facts WHERE name = 'filed_digest'")  # names may now mean others
        db.execute("UPDATE answers SET position = NULL, rank = NULL")
        if file:
            # First, because a row typed since the last run is about the work that it showed.
            filing.take_in(db, file)
        db.execute("REPLACE INTO answers SELECT * FROM new_answers")
        if file:
            filing.check_maximums(db, file)
        self._restate_marks()
        db.execute("DELETE FROM results WHERE run != ?", (self._number,))
        remember(db, "assignment", recall(db, "assignment", str) or uuid.uuid4().hex[:12])
        remember(db, "run_number", self._number)
        remember(db, "run", self._run)
        remember(db, "class_list", self._class_list)
        remember(db, "lots", self._lots)
        remember(db, "announcements", [])
        db.execute("COMMIT")

    def _follow_renamings(self, last: Run) -> None:
        """`ann` is now `Ann`, or a team has been split into its members."""
        for old, heirs in successors(last.everyone, self._run.everyone).items():
            if heirs != [old]:
                self._hand_down(old, heirs)

    def _hand_down(self, old: str, heirs: list[str]) -> None:
        db = self._db
        for table in ("answers", "marks"):
            for _old, *rest in db.execute(
                f"SELECT * FROM {table} WHERE student = ?", (old,)
            ).fetchall():
                query = f"REPLACE INTO {table} VALUES (?{', ?' * len(rest)})"
                db.executemany(query, [(heir, *rest) for heir in heirs])
            db.execute(f"DELETE FROM {table} WHERE student = ?", (old,))
        db.execute("UPDATE history SET student = ? WHERE student = ?", (heirs[0], old))
        for heir in heirs:
            db.execute("REPLACE INTO outdated (student) VALUES (?)", (heir,))
            if len(heirs) > 1:  # the team's row may now read as one member's: others need theirs
                db.execute("UPDATE marks SET filed = NULL WHERE student = ?", (heir,))

    def _restate_marks(self) -> None:
        """Comments' points count from the new automatic scores, and a mark that was given before
        any work was shown is for this work."""
        ledger = Ledger(self._db)
        for id, signed in ledger.marks().items():
            if signed.mark.reusable or not signed.work:
                ledger.restate(id, replace(signed, work=signed.work or ledger.shown_work(id)))


def _lots(known: dict[str, int], students: list[Student]) -> dict[str, int]:
    """A lasting number for each student or team, by which a class is shared among markers."""
    for student in students:
        known.setdefault(student.group_id or student.id, len(known))
    return known
