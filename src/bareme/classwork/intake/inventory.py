"""Going through one student's folders and zips, within the limits, to list what they hold."""

import hashlib
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal, NamedTuple

from bareme.classwork.intake import limits, online_text
from bareme.classwork.intake.archives import ZippedFile, open_archive
from bareme.classwork.intake.documents import Document, read_data, read_documents
from bareme.classwork.intake.names import Format, is_clutter, is_handout, split_format
from bareme.classwork.intake.nodes import Node
from bareme.classwork.intake.slots import Expectations
from bareme.support.decoding import decode
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable, too_large, too_many_files

_ENVIRONMENT_MARKS = {"pyvenv.cfg", "conda-meta"}
_ENVIRONMENT = {"bin", "scripts", "lib", "lib64", "include", "share", "etc", "library", "dlls"}
_NOT_WORTH_A_NOTE = {".git", ".gitignore", ".gitkeep", ".gitattributes"}


class UnreadFile(NamedTuple):
    """Something that may hold work and cannot be read."""

    path: str
    cause: str
    is_picture: bool = False


@dataclass
class Inventory:
    """All that one student handed in, sorted by what can be done with it.

    Paths start at the submission, and go through a zip as through a folder. `files` has every file
    met, read or not, for the data that an answer may open. `refusal` is why nothing at all was
    read, and `is_kit` tells that this is a copy of the students' kit.
    """

    documents: list[Document] = field(default_factory=list)
    unread: list[UnreadFile] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    clutter: list[str] = field(default_factory=list)
    changed_support: list[Document] = field(default_factory=list)
    files: dict[str, Node] = field(default_factory=dict)
    refusal: str = ""
    is_kit: bool = False

    def set_aside(self, paths: set[str]) -> None:
        """Forget these files, which are data for the code and so raise no doubt."""
        self.documents = [d for d in self.documents if d.path not in paths]
        self.unread = [o for o in self.unread if o.path not in paths]
        self.unknown = [path for path in self.unknown if path not in paths]
        self.clutter = [path for path in self.clutter if path not in paths]

    def unread_digest(self) -> str:
        """A digest of the files that cannot be graded, such as PDFs and photos, whatever their
        names.

        Past the limit on reading, only their sizes count.
        """
        digests, allowance = [], limits.TOTAL_READ_BYTES
        for node in (self.files[o.path] for o in self.unread if o.path in self.files):
            with suppress(Unreadable):
                size = node.size()
                allowance -= size  # counted first, since a damaged member costs as much to unpack
                content = node.read(size) if allowance >= 0 else str(size).encode()
                digests.append(hashlib.sha256(content).digest())
        return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16] if digests else ""


class _Refused(Exception):
    """A limit on the whole submission is passed."""


def take_inventory(nodes: Iterable[Node], expected: Expectations, stack: ExitStack) -> Inventory:
    """List and read a student's files. Zips stay open until `stack` closes.

    A folder among `nodes` is the submission itself: its name is not part of the paths.
    """
    walk = _Walk(expected, stack)
    try:
        for node in nodes:
            walk.visit(node, "" if node.kind == "folder" else node.name, 0)
    except _Refused as refusal:
        return Inventory(refusal=str(refusal))
    return walk.found


class _Walk:
    def __init__(self, expected: Expectations, stack: ExitStack) -> None:
        self.expected, self.stack = expected, stack
        self.found = Inventory()
        self.files = self.zip_members = self.read_bytes = self.text_bytes = self.zip_bytes = 0

    def visit(self, node: Node, path: str, zip_depth: int) -> None:
        try:
            if node.kind == "folder":
                self._folder(node, path, zip_depth)
            elif node.kind == "link":
                raise Unreadable(_("it is a link or a path to somewhere else, and is not followed"))
            elif node.kind == "special":
                raise Unreadable(_("it is not an ordinary file"))
            else:
                self._file(node, path, zip_depth)
        except Unreadable as cause:
            self.found.unread.append(UnreadFile(path or node.name, str(cause)))

    def _folder(self, node: Node, path: str, zip_depth: int) -> None:
        if path.count("/") >= limits.FOLDER_DEPTH:
            cause = _("it is over the limit of {count} nested folders")
            raise Unreadable(cause.format(count=limits.FOLDER_DEPTH))
        children = sorted(islice(node.children(), limits.FILES + 1), key=lambda child: child.name)
        self.files += len(children)
        if self.files > limits.FILES:
            raise _Refused(too_many_files(limits.FILES))
        names = {child.name.lower() for child in children}
        if "exercise.toml" in names and "/" in path and path.split("/")[-2] == "graders":
            self.found.is_kit = True
            return
        if "exercise.toml" in names and path and split_format(node.name)[1] != "archive":
            raise Unreadable(_("it holds an exercise.toml, so it is taken for a grader"))
        # Pupils do save their work inside an environment: only its own folders are skipped.
        is_environment = names & _ENVIRONMENT_MARKS or node.name.lower() in ("venv", "env")
        skipped = _ENVIRONMENT | _ENVIRONMENT_MARKS if is_environment else ()
        for child in children:
            inner = f"{path}/{child.name}" if path else child.name
            child.is_typed = node.is_typed
            if child.name.lower() in skipped:
                self.found.clutter.append(path or inner)
            elif not is_clutter(child.name):
                self.visit(child, inner, zip_depth)
            elif child.name not in _NOT_WORTH_A_NOTE:
                self.found.clutter.append(inner)
                if child.kind == "file":
                    self.found.files[inner] = child

    def _file(self, node: Node, path: str, zip_depth: int) -> None:
        name, format = node.name.casefold(), split_format(node.name)[1]
        self.found.files[path] = node
        if name in self.expected.data_names:
            self._data(node, path)
        elif name in self.expected.support:
            if format == "python":
                self._support(node, path, self.expected.support[name])
        elif self.expected.may_hold_queries(name):
            self._data(node, path)
        elif format == "archive":
            self._archive(node, path, zip_depth + 1)
        elif format in ("python", "notebook", "markdown", "text"):
            self._text(node, path, format)
        elif name in online_text.NAMES or (node.is_typed and name.endswith(".html")):
            self._text(node, path, "online_text")
        elif "." not in name:
            try:
                self._text(node, path, "text")
            except Unreadable:
                self.found.unknown.append(path)
        elif format is None or (format != "other_archive" and is_handout(name)):
            self.found.unknown.append(path)
        elif name not in self.expected.illustrations:
            cause = _("{suffix} files cannot be graded; hand in the files themselves, or a zip")
            suffix = name[name.rindex(".") :]
            self.found.unread.append(
                UnreadFile(path, cause.format(suffix=suffix), format == "picture")
            )

    def _text(self, node: Node, path: str, format: Format | Literal["online_text"]) -> None:
        limit = limits.NOTEBOOK_BYTES if format == "notebook" else limits.TEXT_BYTES
        data = self._read(node, limit)
        if node.name == "check.py" and b"bareme" in data and not self.expected.named_by(node.name):
            return  # the kit's
        documents = read_documents(path, data, format)
        self.found.documents += documents
        self.text_bytes += sum(len(document.text) for document in documents)
        if self.text_bytes > limits.TOTAL_TEXT_BYTES:
            raise _Refused(too_large(limits.TOTAL_TEXT_BYTES))

    def _data(self, node: Node, path: str) -> None:
        document = read_data(path, self._read(node, limits.DATA_BYTES))
        if document.binary and any(slot.labels for slot in self.expected.named_by(node.name)):
            raise Unreadable(_("it holds binary data, not text"))  # the teacher reads its answers
        self.found.documents.append(document)

    def _support(self, node: Node, path: str, original: bytes) -> None:
        data = self._read(node, limits.TEXT_BYTES)
        if decode(data) != decode(original):
            self.found.changed_support += read_documents(path, data, "python")

    def _read(self, node: Node, limit: int) -> bytes:
        size = node.size()  # counted first, since a damaged member costs as much to unpack
        self.read_bytes += size if size <= limit else 0
        if self.read_bytes > limits.TOTAL_READ_BYTES:
            raise _Refused(too_large(limits.TOTAL_READ_BYTES))
        return node.read(limit)

    def _archive(self, node: Node, path: str, depth: int) -> None:
        if depth > limits.ZIP_DEPTH:
            cause = _("it is over the limit of {count} nested zips")
            raise Unreadable(cause.format(count=limits.ZIP_DEPTH))
        if isinstance(node, ZippedFile):
            self.zip_bytes += node.size()
            if self.zip_bytes > limits.TOTAL_INNER_ZIP_BYTES:
                raise too_large(limits.TOTAL_INNER_ZIP_BYTES)
        root = open_archive(node, self.stack)
        self.zip_bytes += root.repacked_bytes
        if self.zip_bytes > limits.TOTAL_INNER_ZIP_BYTES and root.repacked_bytes:
            raise _Refused(too_large(limits.TOTAL_INNER_ZIP_BYTES))
        self.zip_members += len(root.members)
        if self.zip_members > limits.ZIP_MEMBERS:
            raise _Refused(too_many_files(limits.ZIP_MEMBERS))
        self._folder(root, path, depth)
