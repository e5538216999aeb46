"""Where a launcher's libraries go. Bareme's own folder may be read-only, and the next version
replaces it."""

import shutil
import sys
import sysconfig
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_UNFINISHED = ".unfinished"


class LibraryFolder:
    """The installed libraries. Each installation has a folder of its own, which counts only once it
    is whole."""

    def __init__(self, parent: Path) -> None:
        # A compiled library is made for one version of Python, on one system.
        self._folder = parent / f"{sys.implementation.cache_tag}-{sysconfig.get_platform()}"

    def use(self) -> None:
        """Puts them on the path, after Bareme's own libraries. Jobs and workers inherit it."""
        folders = map(str, sorted(self._folder.glob("*/site-packages")))
        sys.path += [folder for folder in folders if folder not in sys.path]

    @contextmanager
    def adding(self) -> Iterator[Path]:
        """A folder to fill, which is kept if the block ends well."""
        for stopped in self._folder.glob(f"*/{_UNFINISHED}"):
            shutil.rmtree(stopped.parent, ignore_errors=True)
        folder = self._folder / str(time.time_ns() // 1_000_000) / _UNFINISHED
        folder.mkdir(parents=True)
        yield folder
        folder.rename(folder.with_name("site-packages"))
