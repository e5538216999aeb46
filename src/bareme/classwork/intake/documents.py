"""One file's bytes as clean text, with a note for each repair."""

import hashlib
import posixpath
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import Literal

from bareme.classwork.intake import limits, online_text
from bareme.classwork.intake.names import Format, listed, shown, split_format
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.model.submission import SourceFile
from bareme.source_text import notebooks, python_text
from bareme.support.decoding import decode, text_and_encoding
from bareme.support.i18n import _, ngettext
from bareme.support.unreadable import Unreadable, too_large

Kind = Literal["code", "prose", "data"]

_DISGUISES = {b"%PDF-": "PDF", b"{\\rtf": "RTF", b"PK\3\4": "zip, docx", b"Rar!\x1a": "rar"}
_WEB_PAGE = re.compile(r"\s*<(!doctype html|html)", re.IGNORECASE)
_NOTEBOOK = re.compile(r'\s*\{\s*"(cells|metadata|nbformat)"')
_HEADING = re.compile(r"^ {0,3}([-#*_]|```|[QqRrAaPp]|\w{1,4} ?[.)/:-]).{0,60}", re.MULTILINE)
_CONTROL = re.compile(r"[\0-\x08\x0e-\x19]")
_ENCODING_NAMES = {"utf-8-sig": "UTF-8 + BOM", "cp1252": "Windows-1252 (cp1252)"}


@dataclass(eq=False)
class Document:
    """The text of a file that a student handed in.

    A notebook or a text file can give two, its code and its prose. Each is then `partial`. An
    expected file that is not text has its bytes in `binary`, and their hash for `text`.
    `written_by` is the notebook, for a file that one of its `%%writefile` cells makes.
    """

    path: str
    kind: Kind
    text: str
    notes: list[Note]
    cells: list[tuple[int, int]] = field(default_factory=list)
    partial: bool = False
    binary: bytes | None = None
    written_by: str = ""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]

    @cached_property
    def source(self) -> SourceFile:
        return SourceFile(self.text, shown(self.written_by or self.path), self.cells)

    @cached_property
    def essence(self) -> str:
        return essence(self.text, self.kind)

    @cached_property
    def defined(self) -> python_text.Defined:
        return python_text.definitions(self.text)

    @cached_property
    def filled_definitions(self) -> set[tuple[str, str]]:
        return python_text.filled_definitions(self.text)

    @cached_property
    def headings(self) -> str:
        """The first lines that may be headings or fences, cut short: quick to search many times."""
        return "\n".join(match[0] for match in islice(_HEADING.finditer(self.text), 1000))

    @cached_property
    def imports(self) -> dict[str, list[str]]:
        return python_text.imports(self.text)


def essence(text: str, kind: Kind) -> str:
    """What two copies of the same answer share: the text without blank lines and comment lines."""
    if kind != "code":
        return " ".join(text.split())
    lines = (line.rstrip() for line in text.split("\n"))
    return "\n".join(line for line in lines if line and line.lstrip()[0] != "#")


def read_data(path: str, data: bytes) -> Document:
    """An expected file that is neither code nor prose. It goes as it is unless it is short text."""
    if len(data) <= limits.TEXT_BYTES and not _CONTROL.search(decode(data)):
        with suppress(Unreadable):
            return Document(path, "data", *_decode(path, data))
    return Document(path, "data", hashlib.sha256(data).hexdigest(), [], binary=data)


def read_documents(
    path: str, data: bytes, format: Format | Literal["online_text"]
) -> list[Document]:
    text, notes = _decode(path, data)
    if _NOTEBOOK.match(text) or (format == "notebook" and text.lstrip().startswith("{")):
        return _from_notebook(path, text)
    if format == "online_text":
        text = online_text.page_text(text)
        message = _("{file} was typed into a web form, which can spoil indentation.")
        notes = [NoteKind.ONLINE_TEXT.note(message.format(file=shown(path)))]
    elif _WEB_PAGE.match(text):
        raise Unreadable(_("despite its name, its format is {format}").format(format="HTML"))
    if len(text) > limits.TEXT_BYTES:
        raise too_large(limits.TEXT_BYTES)
    if format == "python":
        return [_code(path, text, notes, [])]
    if format == "markdown" or not python_text.looks_like_python(text):
        if format == "notebook" and text.strip():
            raise Unreadable(_("it is a damaged notebook"))
        return [_prose(path, text, notes)]
    return _both(_code(path, text, notes, []), _prose(path, text, notes))


def _decode(path: str, data: bytes) -> tuple[str, list[Note]]:
    for start, format in _DISGUISES.items():
        if data.startswith(start):
            raise Unreadable(_("despite its name, its format is {format}").format(format=format))
    text, encoding = text_and_encoding(data)
    text = text.rstrip("\0\x1a")  # padding, and the end-of-file mark of DOS
    if "\0" in text or (data and not data.strip(b"\0")):
        raise Unreadable(_("it holds binary data, not text"))
    notes = []
    if encoding != "utf-8":
        message = _("{file} was read as {encoding}.")
        name = _ENCODING_NAMES.get(encoding, encoding.upper())
        notes.append(NoteKind.ENCODING.note(message.format(file=shown(path), encoding=name)))
    elif b"\r" in data:
        message = _("The {ending} line endings of {file} were converted.")
        ending = "CRLF" if b"\r\n" in data else "CR"
        notes.append(NoteKind.LINE_ENDINGS.note(message.format(file=shown(path), ending=ending)))
    return text, notes


def _from_notebook(path: str, text: str) -> list[Document]:
    try:
        cells = notebooks.read_cells(text)
    except notebooks.DamagedNotebook:
        raise Unreadable(_("it is a damaged notebook")) from None
    if sum(len(cell.source) for cell in cells) > limits.TEXT_BYTES:
        raise too_large(limits.TEXT_BYTES)
    written, cells = notebooks.written_files(cells)
    script = notebooks.as_script(cells)
    file = shown(path)
    read = NoteKind.NOTEBOOK.note(
        _("{file} is a notebook, read from top to bottom.").format(file=file)
    )
    notes = [read]
    if count := script.set_aside:
        message = ngettext(
            "{count} magic or shell line of {file} was set aside.",
            "{count} magic or shell lines of {file} were set aside.",
            count,
        )
        notes.append(NoteKind.MAGICS.note(message.format(count=count, file=file)))
    if names := python_text.redefined(script.text):
        message = _("Defined more than once in {file}: {names}. The last definition counts.")
        notes.append(NoteKind.REDEFINED.note(message.format(file=file, names=listed(names))))
    prose = notebooks.prose_of(cells)
    documents = _both(_code(path, script.text, notes, script.cells), _prose(path, prose, [read]))
    return documents + [_written_file(path, name, file) for name, file in written.items()]


def _written_file(notebook: str, name: str, file: notebooks.NotebookScript) -> Document:
    path = posixpath.join(posixpath.dirname(notebook), name.lstrip("/"))
    message = _("{name} is what the %%writefile cells of {file} write.")
    notes = [NoteKind.NOTEBOOK.note(message.format(name=shown(name), file=shown(notebook)))]
    format = split_format(name)[1]
    if format == "python":
        document = _code(path, file.text, notes, file.cells)
    else:
        kind: Kind = "prose" if format in ("markdown", "text") else "data"
        document = Document(path, kind, file.text, notes)
    return replace(document, written_by=notebook)


def _both(code: Document, prose: Document) -> list[Document]:
    code.partial = prose.partial = True
    return [code, prose]


def _prose(path: str, text: str, notes: list[Note]) -> Document:
    return Document(path, "prose", re.sub("[\u00a0\u202f]", " ", text), notes)


def _code(path: str, text: str, notes: list[Note], cells: list[tuple[int, int]]) -> Document:
    if text.isascii():
        return Document(path, "code", text, notes, cells)
    text, spaces = python_text.repair_spaces(text)
    document = Document(path, "code", text, list(notes), cells)
    locate, file = document.source.locate, shown(path)
    if spaces:
        message = _("No-break or invisible spaces in the code of {file} were repaired.")
        document.notes.append(NoteKind.SPACES.note(message.format(file=file), None, locate(spaces)))
    if line := python_text.curly_quote_line(text):
        where = locate(line)
        message = _(
            "{file}, {place}: Python does not read curly quotes (“ ” ‘ ’ « »), which come from a "
            "word processor or a PDF. Type straight quotes (\" or ')."
        )
        place = _("cell {cell}, line {line}") if where.cell else _("line {line}")
        message = message.format(file=file, place=place.format(cell=where.cell, line=where.line))
        document.notes.append(NoteKind.CURLY_QUOTES.note(message, None, where))
    return document
