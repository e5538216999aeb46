"""The folder that `grade` writes, and the memory of it that Bareme keeps in `.bareme/`."""

import os
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import BinaryIO, Literal, TypeVar

import msgspec

from bareme import atomic
from bareme.errors import UserError
from bareme.exercise import Exercise
from bareme.i18n import _
from bareme.report import Note, Report, Student
from bareme.submission import Submission

T = TypeVar("T")


class Run(msgspec.Struct):
    """What it takes to write the outputs again. Exercises are only their definitions."""

    format: Literal[1]
    language: str
    exercises: list[Exercise]
    left_out: list[Exercise]
    students: list[Student]
    other_students: list[Student]
    has_roster: bool
    scale: float
    notes: list[Note]


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.marks = root / "marks.csv"
        self.students = root / "students"
        self.state = root / ".bareme"
        self.roster = self.state / "roster.csv"
        self.shown = self.state / "shown.jsonl"
        self.run = self.state / "run.jsonl"
        """A `Run`, then a line a student: the automatic report and the submission."""

    def prepare(self) -> None:
        """Make the folders, and clear what a killed run left."""
        for folder in (self.root, self.students, self.state):
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise atomic.write_error(folder, error) from None
        for folder in (self.root, self.state):
            for leftover in folder.glob(f".*{atomic.PARTIAL_SUFFIX}"):
                with suppress(OSError):
                    leftover.unlink()

    def report(self, id: str, suffix: str) -> Path:
        return self.students / (_on_disk(id) + suffix)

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
        self.write(self.state / f"{name}.msgpack", msgspec.msgpack.encode(value))

    def claim(self, ids: Collection[str]) -> None:
        """Note whose reports are about to be written, so that only ours are ever removed."""
        self.remember("students", sorted({*ids, *(self.recall("students", list[str]) or ())}))

    def keep_only(self, ids: Collection[str]) -> None:
        gone = {_on_disk(id) for id in self.recall("students", list[str]) or () if id not in ids}
        if gone:
            kept = {_caseless(name): name for name in map(_on_disk, ids)}
            for path in self.students.iterdir():
                if path.stem in gone and path.suffix in (".json", ".html"):
                    with suppress(OSError):
                        # On Windows and macOS, Ada.json may be the report just written for ada.
                        twin = kept.get(_caseless(path.stem))
                        if twin is None or not path.samefile(path.with_stem(twin)):
                            path.unlink()
            self.remember("students", sorted(ids))

    def last_run(self) -> Run:
        if not self.run.is_file():
            message = _("Nothing has been graded in {folder}. Run `bareme grade`, or give --out.")
            raise UserError(message.format(folder=self.root))
        with self.run.open("rb") as file:
            return self._decode(file.readline(), Run)

    def last_results(self) -> Iterator[tuple[Report, Submission]]:
        with self.run.open("rb") as file:
            file.readline()
            for line in file:
                yield self._decode(line, tuple[Report, Submission])

    def _decode(self, line: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(line, type=kind)
        except (ValueError, msgspec.DecodeError):
            message = _("{file} is damaged or from another version. Run `bareme grade` again.")
            raise UserError(message.format(file=self.run)) from None


def _on_disk(id: str) -> str:
    """Names are in UTF-8 whatever the locale, as the class page's links are."""
    return os.fsdecode(id.encode())


def _caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
