"""Results of earlier runs, by content. Losing it costs time and nothing else."""

import contextlib
import hashlib
import sqlite3
import time
from pathlib import Path

_COMMIT_SECONDS = 0.25


def _seal(key: bytes, value: bytes) -> bytes:
    return hashlib.blake2b(key + value, digest_size=16).digest()


class Cache:
    """Bytes by key, in an SQLite file that is made anew if it is damaged. With no path, it
    remembers nothing."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._committed = time.monotonic()
        try:
            self._open()
        except (sqlite3.Error, OSError):
            self._rebuild()

    def _open(self) -> None:
        if self._path:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=1)
            self._database.executescript(
                "PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, seal BLOB, value BLOB);"
            )

    def _rebuild(self) -> None:
        if self._database:
            self._database.close()
        try:
            if self._path:
                self._path.unlink(missing_ok=True)
            self._open()
        except (sqlite3.Error, OSError):
            self._database = self._path = None

    def get(self, key: bytes) -> bytes | None:
        if not self._database:
            return None
        try:
            row = self._database.execute(
                "SELECT seal, value FROM results WHERE key = ?", (key,)
            ).fetchone()
        except sqlite3.Error:
            self._rebuild()
            return None
        is_whole = row and isinstance(row[1], bytes) and row[0] == _seal(key, row[1])
        return row[1] if is_whole else None

    def put(self, key: bytes, value: bytes) -> None:
        if not self._database:
            return
        try:
            self._database.execute(
                "REPLACE INTO results VALUES (?, ?, ?)", (key, _seal(key, value), value)
            )
            if time.monotonic() - self._committed > _COMMIT_SECONDS:
                self._database.commit()
                self._committed = time.monotonic()
        except sqlite3.Error:
            self._rebuild()

    def close(self) -> None:
        if self._database:
            with contextlib.suppress(sqlite3.Error):
                self._database.commit()
            self._database.close()
