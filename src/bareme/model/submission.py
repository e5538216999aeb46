"""A submission as intake hands it to the engine: clean text under the expected names."""

from bisect import bisect_right
from collections.abc import Collection

from msgspec import UNSET, Struct, UnsetType

from bareme.model.report import Location, Note, Student
from bareme.support.text import printable


class SourceFile(Struct):
    """One file of a submission, as text. Its line numbers are the original's.

    `origin` is its path inside the submission, with `/`. For a notebook, `cells` holds (first line
    in `text`, cell number) for each code cell.
    """

    text: str
    origin: str
    cells: list[tuple[int, int]] = []

    def locate(self, line: int) -> Location:
        lines = self.text.split("\n")
        source = printable(lines[line - 1].strip()[:200]) if 0 < line <= len(lines) else ""
        index = bisect_right(self.cells, line, key=lambda cell: cell[0]) - 1
        if index < 0:
            return Location(self.origin, line, source=source)
        first, number = self.cells[index]
        return Location(self.origin, line - first + 1, number, source)

    def edited(self, text: str) -> "SourceFile":
        """The file with one passage changed. The cells below it move with their lines."""
        before, after = self.text.split("\n"), text.split("\n")
        pairs = enumerate(zip(before, after, strict=False), 1)
        changed = next((line for line, (old, new) in pairs if old != new), len(before))
        shift = len(after) - len(before)
        cells = [
            (max(first + shift, changed) if first > changed else first, n)
            for first, n in self.cells
        ]
        return SourceFile(text, self.origin, cells)

    def line_in_text(self, line: int, cell: int | None) -> int:
        """The reverse of `locate`."""
        first = next((first for first, number in self.cells if number == cell), 1)
        return first + line - 1


class Work(Struct):
    """What a student handed in for one exercise.

    `files` is keyed by the names in exercise.toml, plus the student's own modules that those
    import. `doubts` gives, for each expected file that is ambiguous or unreadable, the cause: the
    questions that need that file wait for the teacher. `data` holds, by path, the student's own
    data files and the expected files that are not text. It is unset when there are none, so that
    the work keeps the hash under which earlier releases stored its marks.
    """

    files: dict[str, SourceFile] = {}
    doubts: dict[str, str] = {}
    data: dict[str, bytes] | UnsetType = UNSET


class Choice(Struct):
    """Several `files` could be the one called `name`, which the expected file `slot` is or imports.
    `chosen` is the teacher's pick among them. `key` stands for this student and these texts."""

    key: str
    exercise: str
    slot: str
    name: str
    files: list[SourceFile]
    chosen: int | None = None


class Submission(Struct):
    """All that one student handed in.

    `work` has an entry for every exercise asked for, even when it is empty. `unread` is a digest of
    the files that cannot be graded, such as PDFs; it is unset in work that a release stored before
    there was one.
    """

    student: Student
    work: dict[str, Work]
    notes: list[Note] = []
    choices: list[Choice] = []
    unread: str | UnsetType = UNSET

    def choices_for(self, exercise: str, slots: Collection[str]) -> list[Choice]:
        return [each for each in self.choices if each.exercise == exercise and each.slot in slots]
