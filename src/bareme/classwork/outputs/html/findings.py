"""What `bareme review` found, laid out for the teacher's pages."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from bareme.model.review import FILE, Pair, Review

_CONTEXT = 3  # lines kept around a shared passage
_LONGEST_LINE = 500


class PairLine(NamedTuple):
    """A line of one side of a pair. `part` numbers the shared passage that it is in, from 1."""

    number: int
    text: str
    part: int | None
    after_gap: bool


def read_review(folder: Path) -> Review | None:
    """None when there is none, or none that can be read: another review will write it anew."""
    with suppress(OSError, ValueError, msgspec.DecodeError):
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Review)
    return None


def side(review: Review, pair: Pair, index: int) -> Iterator[tuple[str, list[PairLine]]]:
    """The files of one student of a pair, cut down to the shared passages and their context. With
    no passage to point at, they are whole."""
    files = review.sources.get(pair.students[index], {}).get(pair.exercise, {})
    for name, text in files.items():
        lines = text.rstrip().split("\n")
        parts = {
            number: rank
            for rank, part in enumerate(pair.parts, 1)
            if (span := part.spans[index]).file == name
            for number in range(span.first, span.last + 1)
        }
        near = {number + offset for number in parts for offset in range(-_CONTEXT, _CONTEXT + 1)}
        kept = [number for number in range(1, len(lines) + 1) if number in near or not pair.parts]
        rows = [
            PairLine(
                number, lines[number - 1][:_LONGEST_LINE], parts.get(number), number > before + 1
            )
            for before, number in zip([0, *kept], kept, strict=False)
        ]
        if rows:
            yield name, rows
