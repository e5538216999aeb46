"""Files that the teacher drops in the browser, and where the app keeps them."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from werkzeug.datastructures import FileStorage

from bareme.classwork.intake.names import DEVICE, split_format
from bareme.support.errors import UserError
from bareme.support.i18n import _

_FORBIDDEN = re.compile(r'[<>:"|?*\0-\x1f\ud800-\udfff]|[. ]$')


def safe_path(name: str) -> Path:
    """A browser's name for a file, as a path that stays inside a folder on any system."""
    parts = [_FORBIDDEN.sub("_", part) for part in re.split(r"[/\\]", name) if part]
    return Path(*("_" + part if DEVICE.match(part) else part for part in parts or ["_"]))


def keep(files: Sequence[FileStorage], parent: Path) -> Path:
    """Saves the files, each at its own path, in a new folder of `parent`. They are not unpacked:
    intake reads them, with its limits, as it does for the command line."""
    parent.mkdir(parents=True, exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="", dir=parent))
    with thrown_away_on_error(folder):
        for file in files:
            path = folder / safe_path(file.filename or "")
            if path.exists():
                raise UserError(_("Two files are called {name}.").format(name=file.filename))
            path.parent.mkdir(parents=True, exist_ok=True)
            file.save(path)
    return folder


@contextmanager
def thrown_away_on_error(upload: Path | None) -> Iterator[None]:
    try:
        yield
    except BaseException:
        if upload:
            shutil.rmtree(upload, ignore_errors=True)
        raise


def as_source(folder: Path) -> Path:
    """What `bareme grade` would have been given: the one archive or folder, else all the files."""
    first, *others = folder.iterdir()
    is_work = split_format(first.name)[1] in ("python", "notebook")
    return folder if others or (is_work and first.is_file()) else first


def without_folder(message: str, upload: Path) -> str:
    """Names a dropped file in an error as the teacher knows it, not by where the app put it."""
    message = message.replace(f"{upload}{os.sep}", "")
    return message.replace(str(upload), _("what you dropped"))
