"""Files and folders, seen the same way on disk and in a zip. Nothing is written or followed."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from bareme.support.archives import decode_names
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable, too_large

Kind = Literal["file", "folder", "link", "special"]
"""A zip member whose path leaves the archive counts as a link."""

_OPEN_FLAGS = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK"))


class Node:
    """A file or a folder, whose name is in NFC.

    `respelt` tells that the name was stored in another form or encoding. `is_typed` marks Moodle's
    online text, whose page has another name in each language.
    """

    __slots__ = ("is_typed", "kind", "name", "respelt")

    def __init__(self, name: str, kind: Kind, respelt: bool = False) -> None:
        self.name, self.kind, self.respelt = name, kind, respelt
        self.is_typed = False

    def children(self) -> Iterator["Node"]:
        """What a folder holds, in no particular order."""
        return iter(())

    def size(self) -> int:
        return 0

    def read(self, limit: int) -> bytes:
        raise Unreadable(_("it is not an ordinary file"))


class DiskNode(Node):
    """A file or a folder on disk. Its listings leave out the paths that are `hidden`."""

    __slots__ = ("hidden", "path")

    def __init__(self, path: str, kind: Kind, hidden: frozenset[str] = frozenset()) -> None:
        stored = os.path.basename(path)
        name = stored if stored.isascii() else decode_names([os.fsencode(stored)])[0]
        super().__init__(name, kind, name != stored)
        self.path, self.hidden = path, hidden

    def children(self) -> Iterator[Node]:
        with _or_unreadable(), os.scandir(self.path) as entries:
            for entry in entries:
                if entry.path not in self.hidden:
                    yield DiskNode(entry.path, _kind(entry), self.hidden)

    def size(self) -> int:
        with _or_unreadable():
            return os.lstat(self.path).st_size

    def open(self) -> io.FileIO:
        with _or_unreadable():
            return io.FileIO(self.path, opener=lambda path, mode: os.open(path, mode | _OPEN_FLAGS))

    def read(self, limit: int) -> bytes:
        size = self.size()
        if size > limit:
            raise too_large(limit)
        with _or_unreadable(), io.BufferedReader(self.open()) as file:
            return file.read(size)


def _kind(entry: os.DirEntry[str]) -> Kind:
    if entry.is_symlink():
        return "link"
    if sys.platform == "win32":
        if entry.stat(follow_symlinks=False).st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return "link"
    if entry.is_dir():
        return "folder"
    return "file" if entry.is_file() else "special"


@contextmanager
def _or_unreadable() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _("the system cannot read it ({reason})")
        raise Unreadable(cause.format(reason=error.strerror)) from None
