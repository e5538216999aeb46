"""The files of an output folder: where each is, which are ours, and keeping those that are not."""

import hashlib
import itertools
import os
import shutil
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from bareme.model.review import FILE as REVIEW
from bareme.support import atomic

T = TypeVar("T")

INDEX, SUMMARY, GRADES_CSV, GRADES_XLSX = "index.html", "summary.json", "grades.csv", "grades.xlsx"
WORKSHEET, FEEDBACK, CANVAS = "moodle-worksheet.csv", "moodle-feedback.zip", "canvas-gradebook.csv"
CLASS_FILES = (INDEX, SUMMARY, GRADES_CSV, GRADES_XLSX, WORKSHEET, FEEDBACK, CANVAS)
_REPORT_SUFFIXES = (".json", ".html")
_IN_PROGRESS = "in progress"


class OutputFolder:
    """An output folder's files. `kept` lists the teacher's own that went under earlier/."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.marks = root / "marks.csv"
        self.students = root / "students"
        self.volumes = root / "class"
        self.state = root / ".bareme"
        self.late = self.state / "late"
        self.kept: list[Path] = []
        self._earlier: Path | None = None

    def forget_kept(self) -> None:
        """Start a new folder under earlier/ for what is kept from now on."""
        self.kept, self._earlier = [], None

    def make(self) -> None:
        for folder in (self.root, self.students, self.state):
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise atomic.write_error(folder, error) from None

    def clear_leftovers(self) -> None:
        """Remove what killed processes left. Call it only while nobody else can be writing."""
        for folder in (self.root, self.state):
            for leftover in folder.glob(f".*{atomic.PARTIAL_SUFFIX}"):
                with suppress(OSError):
                    leftover.unlink()

    def owns(self, path: Path) -> bool:
        """Whether Bareme writes or keeps something at this path, in any letter case."""
        folders = (self.students.name, self.volumes.name, self.state.name, "earlier")
        names = (*CLASS_FILES, REVIEW, self.marks.name, *folders)
        ours = (Path(_caseless(str((self.root / name).resolve()))) for name in names)
        return any(map(Path(_caseless(str(path.resolve()))).is_relative_to, ours))

    def inside(self, path: Path) -> str:
        """The path of a file within this folder, as messages give it."""
        return path.relative_to(self.root).as_posix()

    def report(self, id: str, suffix: str) -> Path:
        return self.students / (_on_disk(id) + suffix)

    def volume(self, number: int) -> Path:
        return self.volumes / f"{number}.html"

    def write(self, path: Path, data: bytes) -> None:
        with suppress(OSError):  # an unchanged file keeps its date, and may stay open in Excel
            if path.stat().st_size == len(data) and path.read_bytes() == data:
                return
        atomic.write(path, data, self.state)

    def writing(self, path: Path) -> AbstractContextManager[BinaryIO]:
        return atomic.writing(path, self.state)

    def recall(self, name: str, kind: type[T]) -> T | None:
        try:
            return msgspec.msgpack.decode((self.state / f"{name}.msgpack").read_bytes(), type=kind)
        except (OSError, ValueError, msgspec.DecodeError):
            return None

    def remember(self, name: str, value: object) -> None:
        """Keep a value in a file of its own, where it outlives a deleted or damaged database.

        The run that rebuilds the database must still know which files are ours, and which files the
        teacher picked.
        """
        self.write(self.state / f"{name}.msgpack", msgspec.msgpack.encode(value))

    def picks(self) -> dict[str, int]:
        """Which file the teacher picked, where several could be the answer, by `Choice.key`."""
        return self.recall("picks", dict[str, int]) or {}

    def keep_picks(self, picks: dict[str, int]) -> None:
        self.remember("picks", picks)

    @contextmanager
    def replacing(self, names: Sequence[str], problems: list[str]) -> Iterator[list[str]]:
        """Give the names of the class's files that may be written, then note them as ours.

        One that is the teacher's own, or that was edited since we wrote it, is first moved under
        earlier/. If that fails, the reason is added to `problems`.
        """
        written = self.recall("written", dict[str, str]) or {}
        writable = []
        for name in names:
            path = self.root / name
            try:
                if path.is_file() and written.get(name) not in (_IN_PROGRESS, _digest(path)):
                    self._rescue(path)
                writable.append(name)
            except atomic.WriteError as error:
                problems.append(str(error))
            except OSError as error:
                problems.append(str(atomic.write_error(path, error)))
        self.remember("written", written | dict.fromkeys(writable, _IN_PROGRESS))
        try:
            yield writable
        finally:
            for name in writable:
                with suppress(OSError):
                    written[name] = _digest(self.root / name)
            self.remember("written", written)

    def adopt_released_files(self, unchanged_since: float) -> None:
        """Count as ours the class's files of the first release, if untouched since this time."""
        paths = (self.root / name for name in CLASS_FILES)
        ours = (p for p in paths if p.is_file() and p.stat().st_mtime <= unchanged_since)
        self.remember("written", {path.name: _digest(path) for path in ours})

    def claim(self, ids: Collection[str]) -> None:
        """Note whose reports are about to be written, so that only ours are ever removed."""
        claimed = self.recall("students", list[str]) or []
        if not (new := set(ids).difference(claimed)):
            return
        wanted = {_caseless(_on_disk(id)) for id in new}
        wanted -= {_caseless(_on_disk(id)) for id in claimed}
        for path in self._reports():
            if _caseless(path.stem) in wanted:
                self._rescue(path)
        self.remember("students", sorted({*ids, *claimed}))

    def without_report(self, ids: Collection[str]) -> list[str]:
        there = set(os.listdir(self.students))
        return [id for id in ids if any(_on_disk(id) + s not in there for s in _REPORT_SUFFIXES)]

    def keep_only(self, ids: Collection[str]) -> None:
        gone = {_on_disk(id) for id in self.recall("students", list[str]) or () if id not in ids}
        if gone:
            kept = {_caseless(name): name for name in map(_on_disk, ids)}
            for path in self._reports():
                if path.stem in gone:
                    with suppress(OSError):
                        # On Windows and macOS, Ada.json may be the report just written for ada.
                        twin = kept.get(_caseless(path.stem))
                        if twin is None or not path.samefile(path.with_stem(twin)):
                            path.unlink()
            self.remember("students", sorted(ids))

    def outputs(self) -> list[Path]:
        """Every file of the last run that is there."""
        claimed = {_on_disk(id) for id in self.recall("students", list[str]) or ()}
        volumes = range(1, (self.recall("volumes", int) or 0) + 1)
        paths = [self.root / name for name in (*CLASS_FILES, REVIEW)]
        paths += [self.volume(number) for number in volumes]
        paths += [path for path in self._reports() if path.stem in claimed]
        return [path for path in paths if path.is_file()]

    def remove_outputs(self) -> None:
        for path in self.outputs():
            with suppress(OSError):  # open in Excel: writing the new one will say so
                path.unlink()

    def earlier(self) -> Path:
        """earlier/<date and time>/, made when it is first needed."""
        moment = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
        names = itertools.chain([moment], (f"{moment}_{count}" for count in itertools.count(2)))
        while self._earlier is None:
            (self.root / "earlier").mkdir(exist_ok=True)
            with suppress(FileExistsError):
                (path := self.root / "earlier" / next(names)).mkdir()
                self._earlier = path
        return self._earlier

    def keep(self, path: Path, copy: bool = False) -> Path:
        """Moves or copies a file of this folder to the same place under earlier/."""
        try:
            target = self.earlier() / path.relative_to(self.root)
            target.parent.mkdir(exist_ok=True)
            if not (copy or path.is_symlink()):
                os.replace(path, target)
                return target
            shutil.copy2(path, target)
            if not copy:
                path.unlink()
        except OSError as error:
            raise atomic.write_error(path, error) from None
        return target

    def _rescue(self, path: Path) -> None:
        self.kept.append(self.keep(path))

    def _reports(self) -> list[Path]:
        return [path for path in self.students.iterdir() if path.suffix in _REPORT_SUFFIXES]


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _on_disk(id: str) -> str:
    """The name of a student's files, in UTF-8 like the links to them, whatever the locale."""
    return os.fsdecode(id.encode())


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
