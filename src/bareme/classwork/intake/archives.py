"""Zips and tar files as folders. Members are read into memory, within limits."""

import io
import re
import stat
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import NamedTuple

from bareme.classwork.intake import limits, tar_files
from bareme.classwork.intake.names import decode_name
from bareme.classwork.intake.nodes import (
    DiskNode,
    Kind,
    Node,
    Unreadable,
    too_large,
    too_many_files,
)
from bareme.support.i18n import _

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH_FIELD = 0x7075
_IN_MEMORY = 20 * limits.MB
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# zipfile lets all of these through on damaged input.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class _Member(NamedTuple):
    path: str  # from the folder that lists it
    info: zipfile.ZipInfo


class ZipFolder(Node):
    """Splits its members by folder only when asked, so a skipped folder costs almost nothing."""

    __slots__ = ("archive", "members", "repacked_bytes")

    def __init__(self, name: str, archive: zipfile.ZipFile, members: list[_Member]) -> None:
        super().__init__(name, "folder")
        self.archive, self.members = archive, members
        self.repacked_bytes = 0  # what a tar file took once decompressed

    def children(self) -> Iterator[Node]:
        folders: dict[str, ZipFolder] = {}
        for path, info in self.members:
            name, slash, rest = path.partition("/")
            if name == ".." or _ABSOLUTE.match(path):
                yield Node(path, "link")
            elif not slash:
                yield ZipMember(name, self.archive, info)
            else:
                if name not in folders:
                    folders[name] = ZipFolder(name, self.archive, [])
                    folders[name].respelt = name not in info.orig_filename
                if rest:
                    folders[name].members.append(_Member(rest, info))
        yield from folders.values()


class ZipMember(Node):
    __slots__ = ("archive", "info")

    def __init__(self, name: str, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> None:
        kind: Kind = "link" if stat.S_ISLNK(info.external_attr >> 16 & 0xFFFF) else "file"
        super().__init__(name, kind, name not in info.orig_filename)
        self.archive, self.info = archive, info

    def size(self) -> int:
        return self.info.file_size

    def read(self, limit: int) -> bytes:
        if self.info.flag_bits & _ENCRYPTED:
            raise Unreadable(_("its zip is encrypted with a password"))
        # zipfile cannot bound what the other methods expand to.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable(_("its zip uses an unusual compression method"))
        if self.info.file_size > limit:
            raise too_large(limit)
        try:
            with self.archive.open(self.info) as file:
                return file.read(self.info.file_size + 1)
        except _DAMAGE:
            raise Unreadable(_("its zip is damaged")) from None


class _Guarded(io.BufferedReader):
    """zipfile reads the list of members in one piece: refuse a huge one before it is parsed."""

    largest: int | None = None

    def read(self, size: int | None = -1) -> bytes:
        if self.largest is not None and (size or 0) > self.largest:
            raise too_many_files(limits.ZIP_MEMBERS)
        return super().read(size)


def open_archive(node: Node, stack: ExitStack, *, whole_class: bool = False) -> ZipFolder:
    """The root of the archive, open until `stack` closes. A zip in a zip is read into memory."""
    limit = limits.TOTAL_INNER_ZIP_BYTES * (10 if whole_class else 1)
    raw = node.open() if isinstance(node, DiskNode) else io.BytesIO(node.read(limit))
    file = stack.enter_context(_Guarded(raw))
    repacked = None
    try:
        if tar_files.is_tar(file):
            repacked = stack.enter_context(SpooledTemporaryFile(_IN_MEMORY))  # noqa: SIM115
            tar_files.repack(file, repacked, limit)
        file.largest = None if whole_class else limits.ZIP_DIRECTORY_BYTES
        archive = stack.enter_context(zipfile.ZipFile(repacked or file))
    except _DAMAGE:
        raise Unreadable(_("it is a damaged zip, or not a zip at all")) from None
    file.largest = None
    members = [_Member(_path(info), info) for info in archive.infolist()]
    root = ZipFolder(node.name, archive, [m for m in members if m.path not in ("", "/")])
    root.repacked_bytes = repacked.seek(0, io.SEEK_END) if repacked else 0
    return root


def _path(info: zipfile.ZipInfo) -> str:
    path = info.orig_filename
    if not path.isascii() or "?" in path or "_" in path:  # tools write these for what they lack
        stored = path.encode("utf-8" if info.flag_bits & _UTF8_NAME else "cp437")
        path = decode_name(_unicode_path(info.extra, stored) or stored)
    path = re.sub(r"[\\/]+", "/", path)
    return "/".join(part for part in path.split("/") if part != ".")


def _unicode_path(extra: bytes, stored: bytes) -> bytes:
    """The UTF-8 name that Info-ZIP and WinZip keep beside a legacy one."""
    start = 0
    while start + 4 <= len(extra):
        field, size = struct.unpack_from("<HH", extra, start)
        body = extra[start + 4 : start + 4 + size]
        if field == _UNICODE_PATH_FIELD and body[1:5] == struct.pack("<L", zlib.crc32(stored)):
            return body[5:]
        start += 4 + size
    return b""
