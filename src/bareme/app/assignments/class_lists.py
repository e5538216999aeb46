"""The class lists that the teacher has dropped, remembered by their names."""

import shutil
from contextlib import suppress
from itertools import chain, count
from pathlib import Path

from werkzeug.datastructures import FileStorage

from bareme.app.uploads import keep, without_folder
from bareme.classwork.outputs.gradebook.canvas import is_canvas_gradebook
from bareme.classwork.results.spreadsheets.roster import read_roster
from bareme.support.errors import UserError
from bareme.support.i18n import ngettext

_NAMES_SHOWN = 2


class ClassLists:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def names(self) -> list[str]:
        return sorted(path.name for path in self._folder.glob("*") if path.is_file())

    def find(self, name: str) -> Path | None:
        return self._folder / name if name in self.names() else None

    def describe(self, name: str) -> str:
        """Its name, size and first students, since every class's export may have the same file
        name."""
        with suppress(UserError):
            entries = read_roster(self._folder / name).entries
            size = ngettext("{count} student", "{count} students", len(entries))
            first = ", ".join(entry.name for entry in entries[:_NAMES_SHOWN])
            return f"{name} · {size.format(count=len(entries))} · {first}…"
        return name

    def add(self, file: FileStorage) -> Path:
        """Keeps a dropped list. A platform's export is not offered again: its numbers and grades
        are one assignment's."""
        upload = keep([file], self._folder)
        try:
            [path] = upload.iterdir()
            roster = read_roster(path)
            is_export = roster.is_moodle or is_canvas_gradebook(roster)
            folder = self._folder / "exports" if is_export else self._folder
            folder.mkdir(exist_ok=True)
            return path.replace(_place_for(path, folder))
        except UserError as error:
            raise UserError(without_folder(str(error), upload)) from None
        finally:
            shutil.rmtree(upload, ignore_errors=True)


def _place_for(file: Path, folder: Path) -> Path:
    """Its own name, unless another list has it."""
    stems = chain([file.stem], (f"{file.stem} ({number})" for number in count(2)))
    places = (folder / (stem + file.suffix) for stem in stems)
    return next(p for p in places if not p.exists() or p.read_bytes() == file.read_bytes())
