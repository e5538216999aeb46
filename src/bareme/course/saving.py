"""Writing exercises in a course. What is replaced goes to its history first."""

import threading
from contextlib import suppress
from itertools import count
from pathlib import Path

from bareme.course import history
from bareme.course.history import Cause, Tree, tree_of
from bareme.course.loading import DEFINITION, ExerciseFiles, exercise_ids, load, read_exercises
from bareme.course.names import FOLDERS, check_id
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _

_writing = threading.RLock()  # the app saves from its requests, and at the end of its jobs


def as_tree(files: ExerciseFiles) -> Tree:
    folders = zip(FOLDERS, (files.grader, files.reference, files.template), strict=True)
    return {(top, name): data for top, folder in folders for name, data in folder.items()}


def save(
    course: Path,
    before: ExerciseFiles,
    after: ExerciseFiles,
    cause: Cause,
    beside: Tree | None = None,
) -> None:
    """Writes the files that differ, and those `beside`. Raises, and writes nothing, if the result
    would not load or if the exercise is no longer as it was `before`."""
    load(after, course)
    with _writing:
        if read_exercises(course, [before.id]) != [before]:
            message = _(
                "The files of {id} were changed meanwhile, so nothing was saved. Try again."
            )
            raise UserError(message.format(id=before.id))
        old, new, on_disk = as_tree(before), as_tree(after), tree_of(course, before.id)
        tree = {path: data for path, data in on_disk.items() if path in new or path not in old}
        for path, data in new.items():
            if data != old.get(path):
                has_windows_lines = on_disk.get(path) != old.get(path)
                tree[path] = data.replace(b"\n", b"\r\n") if has_windows_lines else data
        put(course, before.id, tree | (beside or {}), cause)


def put(course: Path, id: str, tree: Tree, cause: Cause) -> None:
    """Give the exercise exactly these files. If that fails, it is left as it was."""
    with _writing:
        old = tree_of(course, id)
        if old and old != tree:
            history.keep(course, id, old, cause)
        try:
            _write(course, id, old, tree)
        except BaseException:
            with suppress(UserError, OSError):
                _write(course, id, tree_of(course, id), old)
            raise


def _write(course: Path, id: str, old: Tree, new: Tree) -> None:
    for top, name in sorted(old.keys() - new.keys(), key=_definition_first):
        (course / top / id / name).unlink()
        for parent in Path(id, name).parents[:-1]:
            with suppress(OSError):
                (course / top / parent).rmdir()
    # A derived test would count without its table. But half of a new exercise must not be one.
    for top, name in sorted(new, key=_definition_first, reverse=not old):
        if new[top, name] != old.get((top, name)):
            (course / top / id / name).parent.mkdir(parents=True, exist_ok=True)
            atomic.write(course / top / id / name, new[top, name])


def _definition_first(path: tuple[str, str]) -> bool:
    return path[1].lower() != DEFINITION


def is_taken(course: Path, id: str) -> bool:
    """Whether an exercise has this id, capitals aside: Windows would not tell the two apart."""
    taken = (path for top in FOLDERS for path in (course / top).glob("*/"))
    return any(path.name.lower() == id.lower() and tree_of(course, path.name) for path in taken)


def free_id(course: Path, wanted: str) -> str:
    """An id like the `wanted` one that no exercise has, even a removed one: it may come back."""
    used = history.ids_in_history(course)
    ids = (f"{wanted}-{rank}" if rank > 1 else wanted for rank in count(1))
    return next(id for id in ids if not (is_taken(course, id) or id in used))


def remove(course: Path, id: str) -> None:
    put(course, id, {}, "removed")


def removed_ids(course: Path) -> list[str]:
    present = exercise_ids(course)
    return [id for id in history.ids_in_history(course) if id not in present]


def restore(course: Path, id: str, number: int) -> None:
    put(course, id, history.earlier_tree(course, id, number), "restored")


def rename(course: Path, id: str, new_id: str) -> None:
    """Give an exercise and its history another id."""
    check_id(new_id)
    with _writing:
        if free_id(course, new_id) != new_id:
            message = _("{id} is the name of another exercise, or of one that was removed.")
            raise UserError(message.format(id=new_id))
        folders = [*(course / top / id for top in FOLDERS), history.folder_of(course, id)]
        moved = []
        try:
            for folder in filter(Path.exists, folders):
                moved.append(folder.rename(folder.with_name(new_id)))
        except OSError:
            for folder in moved:
                folder.rename(folder.with_name(id))
            raise
