"""A student's file on its way to being mended, syntax errors included."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from bareme.classwork.review.near_misses.edits import Edit, Kind
from bareme.classwork.review.punctuation import repairs
from bareme.source_text.salvage import salvage
from bareme.source_text.syntax import syntax_error

MOST_EDITS = 2
_MOST_BROKEN, _MOST_GUESSES = 4, 4

Change = tuple[Edit, str]
"""An edit, with the text that it was made in."""


@dataclass(frozen=True)
class Draft:
    """`text` is the student's own after the `changes`. `runnable` has the same lines, but for the
    parts that do not compile, which are set aside: further edits are made in it."""

    file: str
    text: str
    runnable: str
    changes: tuple[Change, ...] = ()

    def after(self, edit: Edit) -> "Draft":
        above = self.runnable.count("\n", 0, edit.start)
        shift = _length(self.text, above) - _length(self.runnable, above)
        own = edit._replace(start=edit.start + shift, end=edit.end + shift)
        changes = (*self.changes, (own, self.text))
        return Draft(self.file, own.apply(self.text), edit.apply(self.runnable), changes)


def _length(text: str, lines: int) -> int:
    return sum(map(len, text.split("\n")[:lines]))


def first_drafts(file: str, text: str, changes: tuple[Change, ...] = ()) -> Iterator[Draft]:
    """The file as it is, then with one or two of its syntax errors mended."""
    runnable, broken = salvage(text, file) if syntax_error(text) else (text, [])
    if runnable:
        yield Draft(file, text, runnable, changes)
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
            yield from first_drafts(file, mended, (*changes, (edit, text)))


def _difference(kind: Kind, old: str, new: str) -> Edit:
    def common(one: str, other: str) -> int:
        unequal = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
        return next(unequal, min(len(one), len(other)))

    head = common(old, new)
    tail = common(old[head:][::-1], new[head:][::-1])
    return Edit(kind, 0, head, len(old) - tail, new[head : len(new) - tail])


def _set_aside(lines: list[str], kept: list[str], at: int) -> tuple[int, int]:
    """The lines around an error that salvage has blanked, with the stub that it left on top."""
    start = end = min(at, len(lines) - 1)
    while start > 0 and not kept[start].strip():
        start -= 1
    while end + 1 < len(lines) and not kept[end + 1].strip():
        end += 1
    return start + (start < at and kept[start] == lines[start]), end + 1
