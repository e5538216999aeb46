"""The store's copy of the course that the last run read."""

from collections.abc import Sequence

from bareme.classwork.results.database import Connection, decode, encode
from bareme.course.loading import ExerciseFiles


def keep(db: Connection, course: Sequence[ExerciseFiles]) -> None:
    """Store the course. Only what differs is written, since it may hold large data files."""
    gone = {id for (id,) in db.execute("SELECT id FROM exercises")} - {each.id for each in course}
    db.executemany("DELETE FROM exercises WHERE id = ?", [(id,) for id in gone])
    db.executemany(
        "INSERT INTO exercises VALUES (?, ?) ON CONFLICT (id) DO UPDATE SET files = excluded.files "
        "WHERE files != excluded.files",
        ((each.id, encode(each)) for each in course),
    )


def is_kept(db: Connection) -> bool:
    return db.execute("SELECT 1 FROM exercises").fetchone() is not None


def kept(db: Connection) -> list[ExerciseFiles]:
    rows = db.execute("SELECT files FROM exercises ORDER BY id")
    return [decode(files, ExerciseFiles) for (files,) in rows]
