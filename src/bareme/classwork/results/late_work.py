"""The work that the teacher added to an assignment, a student at a time. It stays in its folder."""

import hashlib
import shutil
from pathlib import Path

from bareme.classwork.results.old_formats import late_work_in_app
from bareme.classwork.results.store import Store


class LateWork:
    """Keeps each student's late work as a folder, beside a text file with their name.

    It so outlives a damaged store.
    """

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.folder.late

    def all(self) -> dict[str, Path]:
        """The folder of each student's work, by the name that the teacher gave."""
        late_work_in_app.copy_to(self._store.folder, self._store.database)
        labels = sorted(self._folder.glob("*.txt"))
        return {label.read_text(encoding="utf-8"): label.with_suffix("") for label in labels}

    def put(self, name: str, work: Path) -> None:
        """Move a folder here, as this student's work."""
        self.remove(name)
        self._folder.mkdir(parents=True, exist_ok=True)
        target = self._folder_of(name)
        shutil.move(work, target)
        target.with_suffix(".txt").write_text(name, encoding="utf-8")

    def remove(self, name: str) -> None:
        target = self._folder_of(name)
        target.with_suffix(".txt").unlink(missing_ok=True)
        shutil.rmtree(target, ignore_errors=True)

    def _folder_of(self, name: str) -> Path:
        return self._folder / hashlib.sha256(name.encode(errors="replace")).hexdigest()[:12]
