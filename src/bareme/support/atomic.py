"""Writing files so that a reader, or a crash, never meets half of one."""

import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from bareme.support.errors import UserError
from bareme.support.i18n import _

PARTIAL_SUFFIX = ".bareme-partial"
_serial = itertools.count()


class WriteError(UserError):
    """The file could not be written, and is as it was."""


def write(path: Path, data: bytes, scratch: Path | None = None) -> None:
    with writing(path, scratch) as file:
        file.write(data)


@contextmanager
def writing(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """A file that becomes `path` when the block ends well. Until then it is in `scratch`, a
    folder on the same disk, or else beside `path`."""
    name = f".{os.getpid()}-{next(_serial)}{PARTIAL_SUFFIX}"
    partial = os.path.join(scratch or path.parent, name)
    try:
        with open(partial, "wb") as file:
            yield file
        _replace(partial, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(partial)
        if isinstance(error, OSError):
            raise write_error(path, error) from error
        raise


def write_error(path: Path, error: Exception) -> WriteError:
    cause = getattr(error, "strerror", None) or error
    message = _("Cannot write {file}: {cause}.").format(file=path, cause=cause)
    if isinstance(error, PermissionError) and path.is_file():
        message += " " + _("If it is open in Excel or another program, close it and try again.")
    return WriteError(message)


def _replace(partial: str, path: Path) -> None:
    for pause in (0.02, 0.2):  # on Windows, a virus scanner holds a new file for a moment
        try:
            return os.replace(partial, path)
        except PermissionError:
            time.sleep(pause)
    return os.replace(partial, path)
