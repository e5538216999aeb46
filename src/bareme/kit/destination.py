"""Writing a kit where an earlier one may be, without losing anyone's work."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import msgspec

from bareme.kit.archive import is_untouched
from bareme.model.exercise import Files
from bareme.support import atomic
from bareme.support.errors import UserError
from bareme.support.i18n import _

MANIFEST = "checker/manifest.json"
_CLUTTER = {".git", ".DS_Store", "Thumbs.db", "desktop.ini"}

Manifest = dict[str, list[str]]
"""The hashes that each file may have if we wrote it: two while a kit is being replaced."""


def with_manifest(kit: Files) -> Files:
    return kit | {MANIFEST: _encoded({name: [_hash(data)] for name, data in kit.items()})}


def refuse_to_overwrite(folder: Path, kit: Files, archives: list[Path]) -> None:
    """Raises unless all that would be replaced or removed is what `handout` wrote, unchanged."""
    earlier = _earlier(folder)
    if folder.exists() and not folder.is_dir():
        raise UserError(_("{path} is a file. Give the name of a new folder.").format(path=folder))
    if folder.exists() and not earlier and set(os.listdir(folder)) - _CLUTTER:
        message = _("{path} already holds files that are not a kit. Give a new or empty folder.")
        raise UserError(message.format(path=folder))
    changed = [path for path in archives if path.exists() and not is_untouched(path)]
    for name in sorted({*earlier, *kit} - {MANIFEST}):
        path = folder / name
        ours = path.is_file() and _hash(path.read_bytes()) in earlier.get(name, [])
        inside = path.resolve().is_relative_to(folder.resolve())
        if not inside or (path.exists() and not ours):
            changed.append(path)
    if changed:
        message = _("{path} holds someone's work, which a new kit would replace. Move it first.")
        raise UserError(message.format(path=changed[0]))


def write(folder: Path, kit: Files) -> None:
    """Writes the kit, and removes the other files of an earlier one: one of them may be a test that
    is now hidden."""
    earlier = _earlier(folder)
    both = earlier | {name: [*earlier.get(name, []), _hash(data)] for name, data in kit.items()}
    _put(folder / MANIFEST, _encoded(both))  # first, so that an interrupted run can be repeated
    for name in earlier.keys() - kit.keys():
        (folder / name).unlink(missing_ok=True)
        for parent in Path(name).parents[:-1]:
            with suppress(OSError):
                (folder / parent).rmdir()
    for name in sorted(kit, key=lambda name: name == MANIFEST):
        _put(folder / name, kit[name])


def _put(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    atomic.write(path, data)


def _earlier(folder: Path) -> Manifest:
    try:
        return msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Manifest)
    except (OSError, msgspec.DecodeError):
        return {}


def _encoded(manifest: Manifest) -> bytes:
    return msgspec.json.format(msgspec.json.encode(manifest, order="sorted")) + b"\n"


def _hash(data: bytes) -> str:
    """A hash that ignores line endings, which git may have changed."""
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
