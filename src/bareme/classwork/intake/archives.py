"""Zips and tar files as folders. Members are read into memory, within limits."""

import io
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile

from bareme.classwork.intake import limits, tar_files
from bareme.classwork.intake.nodes import DiskNode, Node
from bareme.support.archives import ZipMember, ZipReader

_IN_MEMORY = 20 * limits.MB


class ZipFolder(Node):
    """A folder of an archive, from which the paths of its `members` start.

    They are split by folder only when asked, so a skipped folder costs almost nothing.
    """

    __slots__ = ("archive", "members", "repacked_bytes")

    def __init__(self, name: str, archive: ZipReader, members: list[ZipMember]) -> None:
        super().__init__(name, "folder")
        self.archive, self.members = archive, members
        self.repacked_bytes = 0  # what a tar file took once decompressed

    def children(self) -> Iterator[Node]:
        folders: dict[str, ZipFolder] = {}
        for member in self.members:
            name, slash, rest = member.path.partition("/")
            if name == ".." or member.is_absolute:
                yield Node(member.path, "link")
            elif not slash:
                yield ZippedFile(self.archive, member)
            else:
                if name not in folders:
                    folders[name] = ZipFolder(name, self.archive, [])
                    folders[name].respelt = name not in member.info.orig_filename
                if rest:
                    folders[name].members.append(ZipMember(rest, member.info))
        yield from folders.values()


class ZippedFile(Node):
    __slots__ = ("archive", "member")

    def __init__(self, archive: ZipReader, member: ZipMember) -> None:
        respelt = member.path not in member.info.orig_filename
        super().__init__(member.path, "link" if member.is_link else "file", respelt)
        self.archive, self.member = archive, member

    def size(self) -> int:
        return self.member.info.file_size

    def read(self, limit: int) -> bytes:
        return self.archive.read(self.member, limit)


def open_archive(node: Node, stack: ExitStack, *, whole_class: bool = False) -> ZipFolder:
    """The root of the archive, open until `stack` closes. A zip in a zip is read into memory."""
    factor = limits.WHOLE_CLASS_FACTOR if whole_class else 1
    most_bytes, most_members = limits.TOTAL_INNER_ZIP_BYTES * factor, limits.ZIP_MEMBERS * factor
    raw = node.open() if isinstance(node, DiskNode) else io.BytesIO(node.read(most_bytes))
    file: io.BufferedReader = stack.enter_context(io.BufferedReader(raw))
    repacked = None
    if tar_files.is_tar(file):
        repacked = stack.enter_context(SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
        tar_files.repack(file, repacked, most_bytes)
    archive = ZipReader(repacked or file, most_members)
    root = ZipFolder(node.name, archive, archive.members)
    root.repacked_bytes = repacked.seek(0, io.SEEK_END) if repacked else 0
    return root


def is_saved_template(member: ZipMember) -> bool:
    """Whether the students' site saved this file as an untouched template.

    zip.js writes the comment. The checksum shows that the file was not edited since.
    """
    return member.info.comment == b"template %d" % member.info.CRC
