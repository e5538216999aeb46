"""Finding the late work that a release kept in the app's own folder, by the assignment's id."""

import shutil
from contextlib import suppress
from pathlib import Path

from bareme.classwork.results.database import Damaged, StoreDatabase, recall
from bareme.classwork.results.folder import OutputFolder

_DEEPEST = 4  # folders between the app's own and an assignment's


def copy_to(folder: OutputFolder, database: StoreDatabase) -> None:
    """Copy it to the output folder. It is not moved, since an earlier state has the same id."""
    out = folder.root.resolve()
    homes = [home / ".bareme-app" / "late" for home in (out, *out.parents[:_DEEPEST])]
    if folder.late.exists() or not (database.path.is_file() and any(map(Path.is_dir, homes))):
        return
    with suppress(Damaged), database.writing() as db:  # one process at a time
        id = recall(db, "assignment", str) or "-"
        kept = next((home / id for home in homes if (home / id).is_dir()), None)
        if kept and not folder.late.exists():
            partial = shutil.copytree(kept, folder.late.with_suffix(".new"), dirs_exist_ok=True)
            partial.rename(folder.late)
