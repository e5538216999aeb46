"""The work that the teacher added to an assignment, a student at a time. It stays in its folder."""

import hashlib
import shutil
from contextlib import suppress
from pathlib import Path

from bareme.classwork.results.database import Damaged, recall
from bareme.classwork.results.store import Store

_DEEPEST = 4  # folders between the app's own and an assignment's


class LateWork:
    """Each student's is a folder, beside a text file with their name, so that it outlives a damaged
    store."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder.late

    def all(self) -> dict[str, Path]:
        """The folder of each student's work, by the name that the teacher gave."""
        if self._store.database.path.is_file():
            self._take_over()
        labels = sorted(self._folder.glob("*.txt"))
        return {label.read_text(encoding="utf-8"): label.with_suffix("") for label in labels}

    def put(self, name: str, work: Path) -> None:
        """The folder is moved here."""
        self.remove(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        target = self._folder_of(name)
        shutil.move(work, target)
        target.with_suffix(".txt").write_text(name, encoding="utf-8")

    def remove(self, name: str) -> None:
        target = self._folder_of(name)
        target.with_suffix(".txt").unlink(missing_ok=True)
        shutil.rmtree(target, ignore_errors=True)

    def _take_over(self) -> None:
        """A release kept it in the app's own folder, under the assignment's id. It is copied, since
        an earlier state of the assignment has the same id."""
        out = self._store.folder.root.resolve()
        homes = [home / ".bareme-app" / "late" for home in (out, *out.parents[:_DEEPEST])]
        if self._folder.exists() or not any(home.is_dir() for home in homes):
            return
        with suppress(Damaged), self._store.database.writing() as db:  # one process at a time
            id = recall(db, "assignment", str) or "-"
            kept = next((home / id for home in homes if (home / id).is_dir()), None)
            if kept and not self._folder.exists():
                partial = shutil.copytree(
                    kept, self._folder.with_suffix(".new"), dirs_exist_ok=True
                )
                partial.rename(self._folder)

    def _folder_of(self, name: str) -> Path:
        return self._folder / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
