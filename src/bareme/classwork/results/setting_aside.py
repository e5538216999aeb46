"""Keeping the last run under earlier/, as a whole output folder where marking can go on.

The caller holds the folder's lock. A folder that is returned is a path inside this one.
"""

import shutil
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from bareme.classwork.results.database import TABLES, Damaged, check_whole, recall, remember
from bareme.classwork.results.old_formats import plain_files
from bareme.classwork.results.run import ClassRun, InputPath
from bareme.classwork.results.same_assignment import Peek, is_same_assignment
from bareme.classwork.results.store import Store
from bareme.model.exercise import Exercise
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.support.i18n import _


def make_room(store: Store, new: ClassRun, course: Sequence[Exercise], peek: Peek | None) -> bool:
    """Keep under earlier/ whatever the coming run would destroy, and tell the teacher.

    Returns whether it kept the last run.
    """
    try:
        _check_and_tidy(store)
    except Damaged:
        _replace_damaged(store)
    plain_files.convert(store.folder, store.database, regrading=True)
    with store.database.reading() as db:
        last = recall(db, "run", ClassRun)
    if last is None or peek is None:
        return False
    if not is_same_assignment(store, last, new, {e.id: e for e in course}, peek):
        message = _(
            "This folder held another assignment. Its results and marks are kept in {folder}. "
            "If this is the same assignment, copy marks.csv back from there."
        )
        _announce(store, message.format(folder=_move_aside(store)))
    elif {e.id for e in last.exercises}.isdisjoint(e.id for e in new.exercises):
        message = _("The last run's results, for other exercises, are kept in {folder}.")
        aside = _copy_with_marks(store, with_outputs=True)
        _announce(store, message.format(folder=store.folder.inside(aside.folder.root)))
    else:
        return False
    return True


def _announce(store: Store, message: str) -> None:
    """Store a message, for the next run that reaches its end to tell."""
    with store.database.writing() as db:
        notes = recall(db, "announcements", list[Note]) or []
        remember(db, "announcements", [*notes, NoteKind.EARLIER.note(message)])


def _check_and_tidy(store: Store) -> None:
    with store.database.writing() as db:  # no marker is then halfway through writing marks.csv
        store.folder.clear_leftovers()
        check_whole(db, store.database.path)
        recall(db, "run", ClassRun)


def _replace_damaged(store: Store) -> None:
    copy = store.folder.keep(store.database.path)
    message = _(
        "Bareme's memory of this folder was damaged, and is kept as {file}. The marks were read "
        "from marks.csv, without their history or their comments on lines."
    )
    _announce(store, message.format(file=store.folder.inside(copy)))


def _move_aside(store: Store) -> str:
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
