"""The texts that a student could get out of a file."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

from bareme.source_text.leaks.encodings import inflated, packed_in, unescaped
from bareme.source_text.leaks.phrases import simplified
from bareme.source_text.notebooks import DamagedNotebook, read_cells
from bareme.support.archives import ZipReader
from bareme.support.decoding import decode
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

MOST_BYTES = 20_000_000
"""How much is read of one file, all that it unpacks to included."""

LONGEST_TEXT = 2_000_000
"""A longer text is data, and only its start is read."""

_MOST_PARTS = 5000
_DEEPEST = 4
_PICTURES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF")
_PDF_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_PDF_TEXT = re.compile(rb"\(((?:[^\\)]|\\.){0,2000}+)\)|\b(?:T[dD*m]|ET)\b")


@dataclass(frozen=True)
class ShownPassage:
    """One text that a student could get out of a file.

    `part` names a notebook's cell or an archive's member. A passage that was unpacked stands wholly
    on one `line` of its file. One that `is_code` is Python, just as a student's editor shows it.
    """

    text: str = ""
    part: str = ""
    line: int = 0
    is_code: bool = False

    @cached_property
    def simplified(self) -> str:
        return simplified(self.text)

    def place(self, line: int) -> str:
        where = _("line {number}").format(number=self.line or line)
        return ", ".join(filter(None, (self.part, where)))


def passages_of(name: str, data: bytes) -> list[ShownPassage]:
    return list(islice(_Reader().file(name, data, ShownPassage(), 0), _MOST_PARTS))


class _Reader:
    """Unpacks one file within a budget of bytes. Each `place` is an empty passage that tells where
    the content lies."""

    def __init__(self) -> None:
        self._room = MOST_BYTES
        self._seen: set[bytes] = set()

    def file(
        self, name: str, data: bytes, place: ShownPassage, depth: int
    ) -> Iterator[ShownPassage]:
        if depth > _DEEPEST or self._room <= 0 or data in self._seen or data.startswith(_PICTURES):
            return
        self._seen.add(data)
        if data.startswith(b"PK\3\4"):
            yield from self._archive(data, place, depth)
        elif data.startswith(b"\x1f\x8b"):
            yield from self.file("", inflated(data, self._room), place, depth + 1)
        elif data.startswith(b"%PDF"):
            yield from self._pdf(data, place, depth)
        else:
            text = decode(data[: self._room])
            self._room -= len(data)
            if cells := _cells(text):
                yield from self._notebook(text, cells, place, depth)
            else:
                is_code = name.lower().endswith(".py")
                passage = replace(place, text=text[:LONGEST_TEXT], is_code=is_code)
                yield from self._text(passage, depth)

    def _text(self, passage: ShownPassage, depth: int) -> Iterator[ShownPassage]:
        for text in (passage.text, *unescaped(passage.text)):
            yield passage if text is passage.text else replace(passage, text=text, is_code=False)
            line, counted = 1, 0
            for position, data in islice(packed_in(text, max(self._room, 1)), _MOST_PARTS):
                if position < counted:  # a second search has started from the top
                    line, counted = 1, 0
                line, counted = line + text.count("\n", counted, position), position
                place = ShownPassage(part=passage.part, line=passage.line or line)
                yield from self.file("", data, place, depth + 1)

    def _notebook(
        self, text: str, cells: list[tuple[str, bool]], place: ShownPassage, depth: int
    ) -> Iterator[ShownPassage]:
        for number, (source, is_code) in enumerate(cells, 1):
            part = _within(place, _("cell {number}").format(number=number))
            yield from self._text(replace(place, text=source, part=part, is_code=is_code), depth)
        rest = "\n".join(_besides_the_sources(json.loads(text, strict=False)))
        part = _within(place, _("outputs and metadata"))
        yield from self._text(replace(place, text=rest, part=part), depth)

    def _archive(self, data: bytes, place: ShownPassage, depth: int) -> Iterator[ShownPassage]:
        """Read a zip or a .docx, small members first so that data cannot use up the room."""
        with suppress(Unreadable):
            archive = ZipReader(io.BytesIO(data), any_method=True)
            members = sorted(archive.members, key=lambda member: member.info.file_size)
            for member in members[:_MOST_PARTS]:
                with suppress(Unreadable):
                    content = archive.read(member, self._room)
                    self._room -= len(content) // 8  # even if it is not text
                    inside = replace(place, part=_within(place, member.path))
                    yield from self.file(member.path, content, inside, depth + 1)

    def _pdf(self, data: bytes, place: ShownPassage, depth: int) -> Iterator[ShownPassage]:
        """Read a PDF's addresses, and the text that is set in fonts with an ordinary encoding."""
        pieces = re.findall(rb"/URI *\(.*", data)
        for start in islice(_PDF_STREAM.finditer(data), _MOST_PARTS):
            stream = data[start.end() : data.find(b"endstream", start.end())]
            stream = inflated(stream, max(self._room, 1)) or stream
            self._room -= len(stream)
            if b"BT" in stream[:2000] or b"/URI" in stream:
                pieces.append(stream)
            if self._room <= 0:
                break
        strings = (f[1] or b"\n" for piece in pieces for f in _PDF_TEXT.finditer(b"ET " + piece))
        text = decode(b"".join(strings)).replace("\\(", "(").replace("\\)", ")")
        yield from self._text(replace(place, text=text), depth)


def _within(place: ShownPassage, part: str) -> str:
    return f"{place.part}, {part}" if place.part else part


def _cells(text: str) -> list[tuple[str, bool]]:
    """The source of each cell of a notebook, with whether it is code. Empty for any other text."""
    with suppress(DamagedNotebook):
        if text.lstrip()[:1] == "{" and '"cell_type"' in text:
            return [(cell.source, cell.kind == "code") for cell in read_cells(text)]
    return []


def _besides_the_sources(value: Any) -> Iterator[str]:
    """The other texts of a notebook. Each output follows the last line of its cell, since it tells
    what that line gives."""
    if isinstance(value, dict):
        is_cell = "cell_type" in value
        if is_cell and value.get("outputs"):
            yield "".join(value.get("source") or "").rstrip().rpartition("\n")[2]
        for key in sorted(value, key=lambda key: key not in ("outputs", "data", "text")):
            if not (is_cell and key == "source") and key not in ("image/png", "image/jpeg"):
                yield from _besides_the_sources(value[key])
    elif isinstance(value, list):
        if all(isinstance(item, str) for item in value):
            yield "".join(value)
        else:
            for item in value:
                yield from _besides_the_sources(item)
    elif isinstance(value, str):
        yield value
