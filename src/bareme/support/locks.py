"""One process at a time."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bareme.support.atomic import write_error


@contextmanager
def locked(path: Path, waiting: Callable[[], None]) -> Iterator[None]:
    """Holds a lock that the system frees if the process is killed. SQLite's is portable, and is
    not inherited by a worker. `waiting` is called once if someone else holds it."""
    try:
        if path.exists() and path.stat().st_size:
            path.write_bytes(b"")  # nothing is ever stored there: this is damage
        with closing(sqlite3.connect(path, timeout=0.2, isolation_level=None)) as db:
            if not _take(db):
                waiting()
                while not _take(db):
                    pass
            yield
    except sqlite3.OperationalError as error:
        raise write_error(path, error) from error


def _take(db: sqlite3.Connection) -> bool:
    try:
        db.execute("PRAGMA journal_mode = MEMORY")
        db.execute("BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True
