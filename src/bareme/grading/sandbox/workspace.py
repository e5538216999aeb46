"""The folder that a check runs in. The worker fills it, and puts it back after each process."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterator, Mapping

from bareme.confined import scratch
from bareme.model.paths import folders_of

_FOLDERS = ("work", "tmp", "home")
_LARGE = 256 << 10
_NEARLY_FULL = 32 << 20
_COST_OF_AN_ENTRY = 4096

Stamp = tuple[int, int, int, int, int]


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Workspace:
    """The folders of one sandbox. None is ever replaced, only emptied.

    `scratch` is all that a confined process may write in. It holds `folder`, where the process
    works, `temporary` and `home`.
    """

    def __init__(self, parent: str) -> None:
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="bareme-", dir=parent))
        self.scratch = os.path.join(self.root, "scratch")
        self._folders = [os.path.join(self.scratch, name) for name in _FOLDERS]
        self.folder, self.temporary, self.home = self._folders
        self._written: dict[str, tuple[bytes, Stamp]] = {}  # by name
        self._given_bytes = 0
        for folder in self._folders:
            os.makedirs(folder)
        self._identities = self._identify()

    def _identify(self) -> list[tuple[int, int]]:
        statuses = map(os.lstat, self._folders)
        return [(status.st_ino, status.st_mode) for status in statuses]

    def is_intact(self) -> bool:
        """False once a student has removed or replaced one of the three folders themselves."""
        try:
            return self._identify() == self._identities
        except OSError:
            return False

    def fill(self, files: Mapping[str, bytes]) -> None:
        """Leave exactly these files. One is written again only if it was touched."""
        for name in os.listdir(self.scratch):
            if name not in _FOLDERS:
                scratch.remove(os.path.join(self.scratch, name))
        scratch.wipe(self.temporary)
        scratch.wipe(self.home)
        kept = self._keep_only(self.folder, "", files, folders_of(files))
        self._written = {name: self._written[name] for name in kept}
        for name, content in files.items():
            if name not in self._written:
                self._written[name] = content, _stamp(os.lstat(self._write(name, content)))
        self._given_bytes = sum(_COST_OF_AN_ENTRY + len(content) for content in files.values())

    def _keep_only(
        self, folder: str, prefix: str, files: Mapping[str, bytes], folders: set[str]
    ) -> Iterator[str]:
        for entry in os.listdir(folder):
            name, path = prefix + entry, os.path.join(folder, entry)
            if name in folders and stat.S_ISDIR(os.lstat(path).st_mode):
                yield from self._keep_only(path, f"{name}/", files, folders)
            elif name in files and self.still_holds(name, files[name]):
                yield name
            else:
                scratch.remove(path)

    def still_holds(self, name: str, content: bytes) -> bool:
        """Is the file as it was written? A small one is read, since dates may be forged."""
        path = os.path.join(self.folder, *name.split("/"))
        try:
            if self._written.get(name) != (content, _stamp(os.lstat(path))):
                return False
            if len(content) >= _LARGE:
                return True
            with open(path, "rb") as file:
                return file.read() == content
        except OSError:
            return False

    def _write(self, name: str, content: bytes) -> str:
        path = os.path.join(self.folder, *name.split("/"))
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "wb") as file:
            file.write(content)
        if content.startswith(b"#!"):
            os.chmod(path, 0o700)
        os.utime(path, (1e9, 1e9))  # so that a write shows, even within one tick of the clock
        return path

    def _walk(self, shared_folder: str) -> Iterator[os.stat_result]:
        waiting = list(filter(None, (self.scratch, shared_folder)))
        while waiting:
            with contextlib.suppress(OSError), os.scandir(waiting.pop()) as entries:
                for entry in entries:
                    yield entry.stat(follow_symlinks=False)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)

    def holds_more_than(self, added_bytes: int, shared_folder: str) -> bool:
        """Does it hold more than so many bytes, beyond the files that it was given?"""
        left = self._given_bytes + added_bytes
        for status in self._walk(shared_folder):
            left -= _COST_OF_AN_ENTRY + status.st_size
            if left < 0:
                return True
        return False

    def is_disk_full(self) -> bool:
        return shutil.disk_usage(self.root).free < _NEARLY_FULL

    def remove(self) -> None:
        with contextlib.suppress(OSError):
            scratch.remove(self.root)
