"""The files that a student opens in the page, as text for the editor."""

import io
from collections.abc import Container, Iterator
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from bareme.classwork.intake.archives import is_saved_template
from bareme.source_text.notebooks import (
    DamagedNotebook,
    as_script,
    prose_of,
    read_cells,
    written_files,
)
from bareme.support.archives import ZipMember, ZipReader
from bareme.support.decoding import decode
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

_LARGEST = 1_000_000  # browsers save about 5 MB for a whole origin
_LARGEST_NOTEBOOK = 20_000_000  # mostly outputs, which are left out
_MOST_IN_A_ZIP = 50
_NOT_WORK = {"__MACOSX", "__pycache__", "graders", "checker"}


class OpenedText(NamedTuple):
    """A text for the editor, which is a `part` if it is one half of a notebook.

    Only what comes from a zip has a `date`, in local time, and may be known to be a template.
    """

    path: str
    content: str
    part: Literal["", "code", "prose"] = ""
    date: tuple[int, ...] = ()
    is_template: bool = False


def read_files(
    files: list[tuple[str, bytes | None]], tabs: Container[str] = ()
) -> tuple[list[OpenedText], list[str]]:
    """The texts, and why the other files were refused. A file's content is None when it was too
    large to be read. A notebook stays whole if one of the `tabs` has its name."""
    texts: list[OpenedText] = []
    refusals: list[str] = []
    for name, data in files:
        try:
            if data is None:
                raise Unreadable(_("it is too large for this page"))
            is_zip = name.lower().endswith(".zip")
            texts += _unzipped(data, tabs, refusals) if is_zip else _texts(name, data, tabs)
        except Unreadable as cause:
            refusals.append(_refusal(name, cause))
    return texts, refusals


def _refusal(name: str, cause: Unreadable) -> str:
    return _("{file} was not opened: {cause}.").format(file=name, cause=cause)


def _texts(name: str, data: bytes, tabs: Container[str]) -> list[OpenedText]:
    path, text = PurePosixPath(name), decode(data)
    if not _is_text(text):
        raise Unreadable(_("it is not a text file"))
    is_notebook = path.suffix.lower() == ".ipynb" and path.name not in tabs
    texts = list(_parts_of_notebook(path, text)) if is_notebook else [OpenedText(name, text)]
    if any(len(text.content) > _LARGEST for text in texts):
        raise Unreadable(_("it is too large for this page"))
    return texts


def _parts_of_notebook(path: PurePosixPath, text: str) -> Iterator[OpenedText]:
    """The files that `bareme grade` would read in it."""
    try:
        written, cells = written_files(read_cells(text))
    except DamagedNotebook:
        raise Unreadable(_("it is a damaged notebook")) from None
    code, prose = as_script(cells).text, prose_of(cells)
    if code.strip() or not (prose or written):
        yield OpenedText(str(path.with_suffix(".py")), code, "code")
    if prose:
        yield OpenedText(str(path.with_suffix(".md")), prose, "prose")
    for name, file in written.items():
        yield OpenedText(str(path.parent / name.lstrip("/")), file.text)


def _unzipped(data: bytes, tabs: Container[str], refusals: list[str]) -> list[OpenedText]:
    """The text files of a zip. The rest is left out, since a zip often holds a whole kit."""
    texts: list[OpenedText] = []
    for member, content in _contents(data):
        if _is_text(decode(content)):
            date, is_template = member.info.date_time, is_saved_template(member)
            try:
                found = _texts(member.path.lstrip("/"), content, tabs)
                texts += (text._replace(date=date, is_template=is_template) for text in found)
            except Unreadable as cause:
                refusals.append(_refusal(member.path, cause))
    if not texts:
        raise Unreadable(_("it holds no text file"))
    return texts


def _contents(data: bytes) -> list[tuple[ZipMember, bytes]]:
    try:
        archive = ZipReader(io.BytesIO(data))
        members = list(filter(_may_be_work, archive.members))
        if len(members) <= _MOST_IN_A_ZIP:
            return [(member, archive.read(member, _LARGEST_NOTEBOOK)) for member in members]
    except Unreadable:
        raise Unreadable(_("this zip is damaged, or has a password")) from None
    raise Unreadable(_("it is too large for this page"))


def _may_be_work(member: ZipMember) -> bool:
    path = PurePosixPath(member.path)
    is_clutter = any(part.startswith(".") or part in _NOT_WORK for part in path.parts)
    largest = _LARGEST_NOTEBOOK if path.suffix.lower() == ".ipynb" else _LARGEST
    return not (member.path.endswith("/") or is_clutter or member.info.file_size > largest)


def _is_text(text: str) -> bool:
    return "\0" not in text and not text.startswith("%PDF")
