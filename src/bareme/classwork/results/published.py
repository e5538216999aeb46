"""What the outputs last said of each student, so that one new mark redoes one student's pages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from bareme import __version__
from bareme.classwork.results.database import StoreDatabase, decode, encode, recall, remember
from bareme.model.report import Check, Question, Report

_STUDENTS_A_READ = 200


class Part(NamedTuple):
    """A student's `outline`, and their piece of the class page."""

    student: str
    outline: bytes
    page: bytes


def outline(report: Report) -> bytes:
    """A marked report with only what the class's files need: failed checks, and pictures."""
    exercises = [
        replace(
            exercise,
            questions=[
                replace(question, checks=_kept(question)) for question in exercise.questions
            ],
        )
        for exercise in report.exercises
    ]
    return encode(replace(report, exercises=exercises))


def _kept(question: Question) -> list[Check]:
    pictured = question.pictured
    checks = (check for check in question.checks if check.failed or check is pictured)
    return [c if c is pictured or not c.pictures else replace(c, pictures=None) for c in checks]


class Published:
    """Keeps track of what the outputs say. The caller holds the folder's lock."""

    def __init__(self, database: StoreDatabase) -> None:
        self._database = database

    def begin(self) -> bool:
        """Mark the outputs as unfinished until `end`, and tell whether they were whole before."""
        with self._database.writing() as db:
            was_whole = recall(db, "published_by", str) == __version__
            remember(db, "published_by", "")
        return was_whole

    def is_behind(self) -> bool:
        """Whether marks have changed since the outputs were written, or that was cut short.

        This alone needs no lock.
        """
        with self._database.reading() as db:
            is_cut_short = recall(db, "published_by", str) == ""
            return is_cut_short or db.execute("SELECT 1 FROM outdated").fetchone() is not None

    def outdated(self) -> tuple[set[str], int]:
        """The students whose marks have changed, and the number of the last such change."""
        with self._database.reading() as db:
            rows = db.execute("SELECT student, id FROM outdated").fetchall()
        return {student for student, _id in rows}, max((id for _student, id in rows), default=0)

    def end(self, last_change: int) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM outdated WHERE id <= ?", (last_change,))
            remember(db, "published_by", __version__)

    def news_was_told(self) -> None:
        with self._database.writing() as db:
            remember(db, "announcements", [])

    def clear(self) -> None:
        with self._database.writing() as db:
            db.execute("DELETE FROM published")

    def put(self, parts: Sequence[Part]) -> None:
        if parts:
            with self._database.writing() as db:
                db.executemany("REPLACE INTO published VALUES (?, ?, ?)", parts)

    def outlines(self, students: Sequence[str]) -> Iterator[Report]:
        return (decode(data, Report) for data in self.read("outline", students))

    def read(self, column: str, students: Sequence[str]) -> Iterator[bytes]:
        """Read a column for these students, a few at a time: no mark is saved during a read."""
        query = f"SELECT {column} FROM published WHERE student = ?"
        for start in range(0, len(students), _STUDENTS_A_READ):
            with self._database.reading() as db:
                some = students[start : start + _STUDENTS_A_READ]
                rows = [db.execute(query, (id,)).fetchone() for id in some]
            yield from (row[0] if row else b"" for row in rows)
