"""Making a whole output folder of the last run under earlier/, where marking can go on.

The caller holds the folder's lock. Each function returns the new folder's path inside this one.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from bareme.classwork.results.database import TABLES, recall, remember
from bareme.classwork.results.run import ClassRun, InputPath
from bareme.classwork.results.store import Store


def move_aside(store: Store) -> str:
    """Move the last run and its marks. This folder then starts afresh."""
    folder = store.folder
    with store.database.writing() as db:  # no mark can be saved between the copy and the emptying
        aside = _copy(store, with_outputs=True)
        if folder.marks.exists():
            folder.keep(folder.marks)
        for table in TABLES:
            db.execute(f"DELETE FROM {table}")
    folder.remove_outputs()
    shutil.rmtree(folder.late, ignore_errors=True)
    return folder.inside(aside.folder.root)


def copy_aside(store: Store) -> str:
    """Copy the last run and its marks. This folder keeps them too."""
    return store.folder.inside(_copy_with_marks(store, with_outputs=True).folder.root)


def copy_earlier_state(store: Store) -> str:
    """Copy the last run without its pages, which a regrade has replaced. Publish the copy next."""
    aside = _copy_with_marks(store, with_outputs=False)
    with aside.database.writing() as db:
        remember(db, "is_earlier_state", True)
    return store.folder.inside(aside.folder.root)


def _copy_with_marks(store: Store, with_outputs: bool) -> Store:
    with store.database.writing():
        aside = _copy(store, with_outputs)
        if store.folder.marks.exists():
            store.folder.keep(store.folder.marks, copy=True)
    return aside


def _copy(store: Store, with_outputs: bool) -> Store:
    folder = store.folder
    aside = Store(folder.earlier())
    aside.folder.make()
    with store.database.connected() as source, closing(sqlite3.connect(aside.database.path)) as to:
        source.backup(to)
    _keep_origins(aside, folder.root)
    if folder.late.is_dir():
        shutil.copytree(folder.late, aside.folder.late)
    for memory in folder.state.glob("*.msgpack"):
        shutil.copyfile(memory, aside.folder.state / memory.name)
    if with_outputs:
        for path in folder.outputs():
            folder.keep(path, copy=True)
    return aside


def _keep_origins(aside: Store, out: Path) -> None:
    """Correct the copy's paths to the course and the source, and drop what belongs to no run."""

    def moved(origin: InputPath | None) -> InputPath | None:
        path = origin.find(out) if origin else None
        return InputPath.of(path, aside.folder.root) if path else None

    with aside.database.writing() as db:
        if run := recall(db, "run", ClassRun):
            run.course, run.source = moved(run.course), moved(run.source)
            remember(db, "run", run)
        db.execute("DELETE FROM facts WHERE name = 'announcements'")
        db.execute("DELETE FROM results WHERE run != ?", (recall(db, "run_number", int),))
