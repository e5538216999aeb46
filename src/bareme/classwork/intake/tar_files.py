"""Tar files, repacked as zips: a compressed tar can only be read from its start to its end."""

import bz2
import gzip
import io
import lzma
import shutil
import stat
import tarfile
import warnings
import zipfile
from collections.abc import Callable
from typing import IO, Any

from bareme.classwork.intake import limits
from bareme.support.archives import DAMAGE, decode_names
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable, too_large, too_many_files

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_LONGEST_PATH = 4_000


def is_tar(file: io.BufferedReader) -> bool:
    try:
        start = file.peek(tarfile.BLOCKSIZE)
    except OSError:
        return False  # reading it as a zip then fails, and says so
    return start.startswith(tuple(_COMPRESSIONS)) or start[257:262] == b"ustar"


def repack(file: io.BufferedReader, target: IO[bytes], limit: int) -> None:
    """Write to `target` a zip with the same members, which may add up to `limit` bytes."""
    try:
        start = file.peek(tarfile.BLOCKSIZE)
        opened = (unpack(file) for mark, unpack in _COMPRESSIONS.items() if start.startswith(mark))
        stream = _Bounded(next(opened, file), limit)
        with (
            tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as tar,
            zipfile.ZipFile(target, "w") as archive,
            warnings.catch_warnings(action="ignore"),  # a tar may hold one name twice
        ):
            _copy_members(tar, archive, limit)
        _check_end(stream)
    except (*DAMAGE, tarfile.TarError, IndexError, MemoryError):
        raise Unreadable(_("it is a damaged tar file, or not a tar file at all")) from None


class _Bounded(io.BytesIO):
    """Stops a small file from expanding without end."""

    def __init__(self, source: io.BufferedIOBase, limit: int) -> None:
        self.source, self.limit, self.count = source, limit, 0

    def read(self, size: int | None = -1) -> bytes:
        data = self.source.read(size)
        self.count += len(data)
        if self.count > self.limit:
            raise too_large(self.limit)
        return data


def _copy_members(tar: tarfile.TarFile, archive: zipfile.ZipFile, limit: int) -> None:
    total = 0
    for count, member in enumerate(tar, 1):
        total += max(member.size, 0)  # a sparse member is larger than what the tar stores
        if total > limit:
            raise too_large(limit)
        if count > limits.ZIP_MEMBERS:
            raise too_many_files(limits.ZIP_MEMBERS)
        name = member.name[:_LONGEST_PATH]
        if not name.isascii():
            [name] = decode_names([name.encode(tar.encoding, "surrogateescape")])
        info = zipfile.ZipInfo(f"{name}/" if member.isdir() else name)
        content = tar.extractfile(member) if member.isfile() else None
        if not (content or member.isdir()):
            info.external_attr = stat.S_IFLNK << 16
        with archive.open(info, "w") as copy:
            shutil.copyfileobj(content or io.BytesIO(), copy)


def _check_end(stream: _Bounded) -> None:
    """Raise unless only padding is left: tarfile takes a damaged header for the end."""
    blocks = iter(lambda: stream.read(limits.MB), b"")
    ends = [not block.strip(b"\0") for block in blocks]
    if not (ends and all(ends)):
        raise tarfile.ReadError
