"""The photos and PDFs that students handed in. They stay in the download until they are shown."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bareme.classwork.assignment.stored import open_download
from bareme.classwork.intake import Intake, limits
from bareme.classwork.intake.archives import open_archive
from bareme.classwork.intake.names import is_clutter, is_handout, split_format
from bareme.classwork.intake.nodes import Node
from bareme.classwork.results.store import Store
from bareme.model.exercise import Exercise
from bareme.model.report import Student
from bareme.support.errors import UserError
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

_MOST = 30  # for one student
_DEEPEST = 6  # folders and zips
_MEDIA_TYPES = {
    "pdf": "application/pdf",
    "jpg": "image/jpeg",
    "svg": "image/svg+xml",
    **{suffix: f"image/{suffix}" for suffix in ("jpeg", "png", "gif", "webp", "bmp")},
}


class Attachment(NamedTuple):
    path: str

    @property
    def suffix(self) -> str:
        suffix = self.path.rpartition(".")[2].lower()
        return suffix if suffix.isascii() and suffix.isalnum() else "bin"

    @property
    def media_type(self) -> str:
        """How to serve it. What a browser cannot show, such as a Word file, can only be
        downloaded."""
        return _MEDIA_TYPES.get(self.suffix, "application/octet-stream")


class Attachments:
    """Those of a whole class. When the download cannot be read any more, there are none, and
    `trouble` says why."""

    def __init__(self, store: Store, course: Sequence[Exercise], late: Mapping[str, Path]) -> None:
        self._store, self._course, self._late = store, course, late
        self._given = {PurePosixPath(name).name for e in course for name in e.template}
        self._by_student: dict[str, list[Attachment]] = {}
        self.trouble = ""
        try:
            with self._open() as intake:
                for entry in intake.entries:
                    with ExitStack() as stack:
                        paths = [path for path, _node in self._find(entry.nodes, stack)]
                    self._by_student[entry.student.id] = list(map(Attachment, paths))
        except UserError as error:
            self.trouble = str(error)

    def of(self, student: Student) -> list[Attachment]:
        return self._by_student.get(student.id, [])

    def read(self, student: Student, number: int) -> tuple[Attachment, bytes]:
        wanted = self.of(student)[number : number + 1]
        with self._open() as intake, ExitStack() as stack:
            nodes = [n for e in intake.entries if e.student.id == student.id for n in e.nodes]
            for path, node in self._find(nodes, stack):
                if [Attachment(path)] == wanted:
                    return wanted[0], _content(path, node)
        raise UserError(_("This file is no longer in the download."))

    def _open(self) -> Intake:
        return open_download(self._store, self._course, (), self._late)

    def _find(self, nodes: Iterable[Node], stack: ExitStack) -> Iterator[tuple[str, Node]]:
        found = (
            (path, file)
            for node in nodes
            for path, file in islice(_files(node, node.name, stack, 0), limits.FILES)
            if split_format(file.name)[1] in ("picture", "document")
            and not (file.name in self._given or is_handout(file.name))
        )
        return islice(found, _MOST)


def _files(node: Node, path: str, stack: ExitStack, depth: int) -> Iterator[tuple[str, Node]]:
    """Each file under a node, with its path. Links are not followed, and intake has already
    reported what cannot be opened."""
    with suppress(Unreadable):
        if node.kind == "file" and split_format(node.name)[1] == "archive" and depth < 2:
            node = open_archive(node, stack)
        if node.kind == "file":
            yield path, node
        elif node.kind == "folder" and depth < _DEEPEST:
            for child in sorted(islice(node.children(), limits.FILES), key=lambda n: n.name):
                if not is_clutter(child.name):
                    inner = f"{path}/{child.name}" if depth else child.name
                    yield from _files(child, inner, stack, depth + 1)


def _content(path: str, node: Node) -> bytes:
    try:
        return node.read(limits.TOTAL_READ_BYTES)
    except Unreadable as cause:
        raise UserError(_("{file} was not read: {cause}.").format(file=path, cause=cause)) from None
