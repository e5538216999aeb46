"""The third-party files that every site holds. `tools/pins.py` writes pins.json."""

from functools import cache
from pathlib import Path

import msgspec

PINS = Path(__file__).with_name("pins.json")


class NpmPackage(msgspec.Struct):
    """A release on npm. `files` gives the SHA-256 of each file that we use, and the first is the
    one to import."""

    name: str
    version: str
    files: dict[str, str]


class Pins(msgspec.Struct):
    """The content of pins.json. `wheels` gives the SHA-256 of each wheel, by file name. They are
    for the Python version and the platform of this Pyodide."""

    pyodide: NpmPackage
    python: str
    platform: str
    editor: list[NpmPackage]
    wheels: dict[str, str]


@cache
def pins() -> Pins:
    return msgspec.json.decode(PINS.read_bytes(), type=Pins)
