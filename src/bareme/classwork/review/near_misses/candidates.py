"""Candidates: a student's file after a few edits, which may also have mended syntax errors."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from os.path import commonprefix

from bareme.classwork.review.near_misses.edits import Kind, TextEdit
from bareme.classwork.review.punctuation import repairs
from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import syntax_error

MOST_EDITS = 2
_MOST_BROKEN = 4  # parts of a file that do not compile
_MOST_GUESSES = 4  # for each of them

Change = tuple[TextEdit, str]
"""An edit, with the text that it was made in."""


@dataclass(frozen=True)
class Candidate:
    """A student's file after some `changes`, in two versions that have the same line numbers.

    `text` is the whole file. In `runnable`, the parts that do not compile are set aside.
    """

    file: str
    text: str
    runnable: str
    changes: tuple[Change, ...] = ()

    def after(self, edit: TextEdit) -> "Candidate":
        """Makes one more edit, whose offsets are those of `runnable`, in both versions."""
        above = self.runnable.count("\n", 0, edit.start)
        shift = _length(self.text, above) - _length(self.runnable, above)
        own = edit._replace(start=edit.start + shift, end=edit.end + shift)
        changes = (*self.changes, (own, self.text))
        return Candidate(self.file, own.apply(self.text), edit.apply(self.runnable), changes)


def _length(text: str, lines: int) -> int:
    return sum(map(len, text.split("\n")[:lines]))


def starting_candidates(
    file: str, text: str, changes: tuple[Change, ...] = ()
) -> Iterator[Candidate]:
    """The file as it is, then with one or two of its syntax errors mended."""
    runnable, broken = salvage(text, file) if syntax_error(text) else (text, [])
    if runnable:
        yield Candidate(file, text, runnable, changes)
    if len(changes) == MOST_EDITS:
        return
    lines = text.split("\n")
    kept = runnable.split("\n") if runnable else [""] * len(lines)
    for part in broken[:_MOST_BROKEN]:
        start, end = _set_aside(lines, kept, part.line - 1)
        alone = "\n".join([*kept[:start], *lines[start:end], *kept[end:]])
        for slip, guess in islice(repairs(alone), _MOST_GUESSES):
            mended = "\n".join([*lines[:start], *guess.split("\n")[start:end], *lines[end:]])
            edit = _difference(slip, text, mended)
            yield from starting_candidates(file, mended, (*changes, (edit, text)))


def _difference(kind: Kind, old: str, new: str) -> TextEdit:
    head = len(commonprefix([old, new]))  # noqa: RUF071 (these are texts, not paths)
    tail = len(commonprefix([old[head:][::-1], new[head:][::-1]]))  # noqa: RUF071
    return TextEdit(kind, 0, head, len(old) - tail, new[head : len(new) - tail])


def _set_aside(lines: list[str], kept: list[str], at: int) -> tuple[int, int]:
    """The lines around an error that salvage has blanked, with the stub that it left on top."""
    start = end = min(at, len(lines) - 1)
    while start > 0 and not kept[start].strip():
        start -= 1
    while end + 1 < len(lines) and not kept[end + 1].strip():
        end += 1
    if start < at and kept[start] == lines[start]:  # it left no stub
        start += 1
    return start, end + 1
