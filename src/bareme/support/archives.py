"""Reading a zip from outside, within limits. Whatever is wrong with it raises `Unreadable`."""

import lzma
import re
import stat
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import IO, NamedTuple, cast

import chardet

from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable, too_large, too_many_files

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_UNICODE_PATH_FIELD = 0x7075
_LISTING_BYTES_A_MEMBER = 100
# Windows names the files of a zip in the console's code page, or else in the system's.
_NAME_ENCODINGS = ("utf-8", "cp850", "cp1252")
_UNWRITABLE = re.compile(r'[<>:"|?*\0]')
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")
# zipfile and the decompressors let all of these through on damaged input.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    struct.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class ZipMember(NamedTuple):
    """A file of a zip, or a folder, whose path ends with `/`. The path is decoded and tidied."""

    path: str
    info: zipfile.ZipInfo

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.info.external_attr >> 16 & 0xFFFF)

    @property
    def is_absolute(self) -> bool:
        return bool(_ABSOLUTE.match(self.path))


class ZipReader:
    """The members of a zip, each read on demand. The caller closes the file.

    A zip is refused at once if its list of members takes more room than `most_members` usual ones
    would. Use `any_method` only for a teacher's zip: zipfile cannot bound what bzip2 and LZMA
    expand to.
    """

    def __init__(
        self, file: IO[bytes], most_members: int = 100_000, *, any_method: bool = False
    ) -> None:
        self._any_method = any_method
        guard = _ListingGuard(file, most_members)
        try:
            self._zip = zipfile.ZipFile(cast(IO[bytes], guard))
        except DAMAGE:
            raise Unreadable(_("it is a damaged zip, or not a zip at all")) from None
        guard.most_members = None
        infos = self._zip.infolist()
        members = map(ZipMember, _paths(infos), infos)
        self.members = [member for member in members if member.path not in ("", "/")]

    def read(self, member: ZipMember, limit: int) -> bytes:
        info = member.info
        if info.flag_bits & _ENCRYPTED:
            raise Unreadable(_("its zip is encrypted with a password"))
        is_bounded = info.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
        if not (is_bounded or self._any_method):
            raise Unreadable(_("its zip uses an unusual compression method"))
        if info.file_size > limit:
            raise too_large(limit)
        try:
            with self._zip.open(info) as file:
                return file.read(info.file_size + 1)
        except DAMAGE:
            raise Unreadable(_("its zip is damaged")) from None

    def extract(self, folder: Path, limit: int) -> None:
        """Write every file in a folder, if they add up to `limit` bytes at most.

        A path that would leave the folder is kept inside it, and a link becomes a plain file.
        """
        if sum(member.info.file_size for member in self.members) > limit:
            raise too_large(limit)
        for member in self.members:
            if not member.path.endswith("/"):
                # Windows drops trailing dots and spaces, so it would take `.. ` for `..`.
                parts = [part for part in member.path.split("/") if part.strip(". ")]
                path = folder.joinpath(*(_UNWRITABLE.sub("_", part) for part in parts))
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(self.read(member, limit))


class _ListingGuard:
    """A file that refuses a huge read, since zipfile reads the list of members in one piece."""

    def __init__(self, file: IO[bytes], most_members: int) -> None:
        self._file, self.seek, self.tell = file, file.seek, file.tell
        self.seekable = file.seekable
        self.most_members: int | None = most_members

    def read(self, size: int = -1) -> bytes:
        if self.most_members and size > self.most_members * _LISTING_BYTES_A_MEMBER:
            raise too_many_files(self.most_members)
        return self._file.read(size)


def decode_names(stored: Sequence[bytes]) -> list[str]:
    """Decode file names that have one encoding, to NFC. More names tell it more surely."""
    sample = b"\n".join(name for name in stored if not name.isascii())
    found = chardet.detect(sample, include_encodings=_NAME_ENCODINGS, compat_names=False)
    encoding = found["encoding"] or "utf-8"
    return [unicodedata.normalize("NFC", name.decode(encoding, "replace")) for name in stored]


def _paths(infos: list[zipfile.ZipInfo]) -> list[str]:
    paths = {info: _unicode_path(info) for info in infos}
    legacy = [info for info, path in paths.items() if not path]
    decoded = decode_names([info.orig_filename.encode("cp437") for info in legacy])
    paths.update(zip(legacy, decoded, strict=True))
    return [_tidied(path) for path in paths.values()]


def _unicode_path(info: zipfile.ZipInfo) -> str:
    """The path, if the zip says that it is in UTF-8. Info-ZIP and WinZip keep one in a field."""
    if info.flag_bits & _UTF8_NAME:
        return info.orig_filename
    start = 0
    while start + 4 <= len(info.extra):
        field, size = struct.unpack_from("<HH", info.extra, start)
        body = info.extra[start + 4 : start + 4 + size]
        if field == _UNICODE_PATH_FIELD:
            checksum = zlib.crc32(info.orig_filename.encode("cp437"))
            if body[1:5] == struct.pack("<L", checksum):
                return body[5:].decode(errors="replace")
        start += 4 + size
    return ""


def _tidied(path: str) -> str:
    parts = re.split(r"[\\/]+", unicodedata.normalize("NFC", path))
    return "/".join(part for part in parts if part != ".")
