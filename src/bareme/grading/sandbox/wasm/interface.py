"""What the worker, a machine and the guest agree on."""

from pathlib import Path
from typing import NamedTuple

from bareme.check_runtime.no_settings import EMPTY_FILE_IN_WASM

WORLD = """
package bareme:sandbox;

world guest {
    // A message of `bareme.protocol.messages` for the worker, and its next one, in Latin-1.
    import send: func(message: string);
    import receive: func() -> string;
    // The code needed this, and WebAssembly does not have it. See `bareme.grading.sandbox.lacks`.
    import lacks: func(name: string);
    import cpu-seconds: func() -> f64;

    // Takes `GuestSettings` as JSON, and gives the size of the memory before any student's code.
    export start: func(settings: string) -> u32;
    export serve: func();
}
"""

SLOWDOWN = 5
"""Seconds of computing here that count as one: the most that benchmarks/wasm_slowdown.py finds."""

# The first byte of what a machine sends. The worker sends messages, and an empty one for the end.
MESSAGE, LACK, EXITED, CRASHED = b"m", b"l", b"e", b"c"
CANNOT_LOAD = 3
"""The exit status of a machine whose component is of no use."""

# Folders as the guest sees them. pytest is configured while the component is built, in the second
# folder that is given to componentize-py, which names it after its rank.
ROOT = "/1"
WORK, TEMPORARY, HOME, LIBRARIES = (f"{ROOT}/{name}" for name in ("work", "tmp", "home", "lib"))
DEVICES, TIME_ZONES = "/dev", "/usr/share/zoneinfo"


def on_disk(root: Path, path: str) -> Path:
    """Where a path of the guest is, when `root` is its ROOT."""
    return root / path.removeprefix(f"{ROOT}/")


def lay_out(root: Path) -> None:
    """What the guest finds around its own folders."""
    for path in (WORK, TEMPORARY, HOME, LIBRARIES):
        on_disk(root, path).mkdir(parents=True)
    on_disk(root, EMPTY_FILE_IN_WASM).touch()


class GuestSettings(NamedTuple):
    """What an instance is told when it starts.

    `packages` are the names of the files and folders of the libraries that may be imported. An
    instance that `compiles` only writes their bytecode, and is given no student's code.
    """

    packages: list[str]
    preload: list[str]
    configures_pytest: bool
    compiles: bool = False
