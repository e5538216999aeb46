"""The store's SQLite file. Its transactions are what lets several processes mark at once.

It keeps SQLite's default journal: a write-ahead log does not work on a school's network drive.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from bareme.course.loading import ExerciseFiles
from bareme.support.atomic import write_error
from bareme.support.errors import UserError
from bareme.support.i18n import _

T = TypeVar("T")
Connection = sqlite3.Connection

_FORMAT = 2
_PATIENCE_SECONDS = 120
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
_SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value BLOB);

-- A run in progress fills its own rows; the fact `run_number` says which run stands.
CREATE TABLE results (
    run INTEGER, student TEXT, rank INTEGER, team TEXT, who BLOB, report BLOB, submission BLOB,
    PRIMARY KEY (run, student)
);
CREATE INDEX teams ON results (run, team) WHERE team IS NOT NULL;

-- Each answer as it was last shown. `position` (of the question) and `rank` (of the student) are
-- null if the last run left it out. `lot` shares the class among markers. Answers with one
-- `likeness` are identical.
CREATE TABLE answers (
    student TEXT, exercise TEXT, question TEXT, position INTEGER, rank INTEGER, lot INTEGER,
    status TEXT, score TEXT, worth TEXT, work TEXT, likeness TEXT,
    PRIMARY KEY (student, exercise, question)
) WITHOUT ROWID;
CREATE INDEX in_order ON answers (position, rank);

-- `cells` is the mark as marks.csv should have it, `filed` as it did when last seen, and
-- `filed_before` lists what it had earlier. The last four columns repeat `signed` for the queue.
CREATE TABLE marks (
    student TEXT, exercise TEXT, question TEXT, revision INTEGER, signed BLOB,
    cells BLOB, filed BLOB, filed_before BLOB, scored INTEGER, work TEXT, disputed INTEGER,
    overtaken INTEGER,
    PRIMARY KEY (student, exercise, question)
) WITHOUT ROWID;
CREATE INDEX unfiled ON marks (student) WHERE cells IS NOT filed;

CREATE TABLE comments (id INTEGER PRIMARY KEY, comment BLOB);

CREATE TABLE history (
    id INTEGER PRIMARY KEY, action INTEGER, student TEXT, exercise TEXT, question TEXT, change BLOB
);
CREATE INDEX by_action ON history (action);
CREATE INDEX by_answer ON history (student, exercise, question);

-- The students whose marks changed since the outputs were written, and each one's part of them.
CREATE TABLE outdated (id INTEGER PRIMARY KEY AUTOINCREMENT, student TEXT UNIQUE);
CREATE TABLE published (student TEXT PRIMARY KEY, outline BLOB, page BLOB);

-- The course as the last run read it, so that the assignment outlives any change to it.
CREATE TABLE exercises (id TEXT PRIMARY KEY, files BLOB);
"""
TABLES = (
    *("facts", "results", "answers", "marks", "comments"),
    *("history", "outdated", "published", "exercises"),
)

encode = msgspec.msgpack.Encoder().encode


class Damaged(UserError):
    """The store cannot be read. marks.csv still has the marks."""

    def __init__(self, path: Path) -> None:
        message = _("{file} is damaged or from another version. Run `bareme grade` again.")
        super().__init__(message.format(file=path))


class _Undecodable(Exception):
    pass


def decode(data: bytes, kind: type[T]) -> T:
    try:
        return msgspec.msgpack.decode(data, type=kind)
    except (ValueError, TypeError, msgspec.DecodeError):
        raise _Undecodable from None


def recall(db: Connection, name: str, kind: type[T]) -> T | None:
    row = db.execute("SELECT value FROM facts WHERE name = ?", (name,)).fetchone()
    return decode(row[0], kind) if row else None


def remember(db: Connection, name: str, value: Any) -> None:
    db.execute("REPLACE INTO facts VALUES (?, ?)", (name, encode(value)))


def keep_course(db: Connection, course: Sequence[ExerciseFiles]) -> None:
    """Store the course. Only what differs is written, since it may hold large data files."""
    gone = {id for (id,) in db.execute("SELECT id FROM exercises")} - {each.id for each in course}
    db.executemany("DELETE FROM exercises WHERE id = ?", [(id,) for id in gone])
    db.executemany(
        "INSERT INTO exercises VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET files = excluded.files "
        "WHERE files != excluded.files",
        ((each.id, encode(each)) for each in course),
    )


def has_course(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM exercises").fetchone() is not None


def check_whole(db: Connection, path: Path) -> None:
    if db.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
        raise Damaged(path)


class StoreDatabase:
    """Opens the SQLite file, with a new connection for each use, so threads may share it.

    `upgrade` brings a store of the first format to this one.
    """

    def __init__(self, path: Path, upgrade: Callable[[Connection], None]) -> None:
        self.path, self._upgrade = path, upgrade

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        with self.connected() as db:
            db.execute("BEGIN")
            yield db

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A transaction that is all or nothing, with no other writer meanwhile."""
        with self.connected() as db:
            db.execute("BEGIN IMMEDIATE")
            yield db
            db.execute("COMMIT")

    @contextmanager
    def connected(self) -> Iterator[Connection]:
        try:
            db = sqlite3.connect(self.path, timeout=_PATIENCE_SECONDS, isolation_level=None)
            with closing(db):
                db.execute("PRAGMA secure_delete = OFF")  # or each run would zero the last one
                self._check_format(db)
                yield db
        except _Undecodable:
            raise Damaged(self.path) from None
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            # Python's own complaint, about text that does not decode, has no code.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF in _DAMAGE:
                raise Damaged(self.path) from None
            raise write_error(self.path, error) from error

    def _check_format(self, db: Connection) -> None:
        if _format_of(db) < _FORMAT:
            db.execute("BEGIN IMMEDIATE")
            found = _format_of(db)  # someone may have done this while we waited
            if found == 0:
                for statement in _SCHEMA.split(";\n"):
                    db.execute(statement)
            elif found == 1:
                self._upgrade(db)
            db.execute(f"PRAGMA user_version = {max(found, _FORMAT)}")
            db.execute("COMMIT")
        if _format_of(db) != _FORMAT:
            message = _("{file} was written by a later version of Bareme. Install that version.")
            raise UserError(message.format(file=self.path))


def _format_of(db: Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])
