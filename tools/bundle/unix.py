"""The zips for macOS and Linux: the launcher, Bareme's wheel, and uv to install it with."""

import gzip
import hashlib
import sys
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from bareme.model.exercise import Files
from tools.bundle.steps import HERE, ROOT, files_in, uv


class System(NamedTuple):
    """`platforms` gives uv's name for each processor, by the name that `uname -m` prints."""

    name: str
    launcher: str
    platforms: dict[str, str]


MACOS = System(
    "macos", "Bareme.command", {"arm64": "aarch64-apple-darwin", "x86_64": "x86_64-apple-darwin"}
)
LINUX = System(
    "linux", "Bareme.sh", {name: f"{name}-unknown-linux-musl" for name in ("aarch64", "x86_64")}
)


def build(system: System, wheel: Path, work: Path) -> Files:
    files = launcher_files(system.launcher, wheel.name, wheel.read_bytes())
    for processor, platform in system.platforms.items():
        folder = work / processor
        options = ["--only-binary=:all:", f"--python-platform={platform}", f"--target={folder}"]
        uv("pip", "install", "--python", sys.executable, *options, f"uv=={metadata.version('uv')}")
        # The launcher unpacks a copy of its own, which macOS does not put in quarantine.
        files[f"setup/uv-{processor}.gz"] = gzip.compress((folder / "bin/uv").read_bytes(), mtime=0)
        files |= files_in(next(folder.glob("uv-*.dist-info")) / "licenses", "licences/uv")
    files["licences/bareme/LICENSE"] = (ROOT / "LICENSE").read_bytes()
    return {f"Bareme-{system.name}/{name}": content for name, content in files.items()}


def launcher_files(launcher: str, wheel_name: str, wheel: bytes) -> Files:
    """Another wheel is another version, even with the same number."""
    return {
        launcher: (HERE / "Bareme.sh").read_bytes(),
        f"setup/{wheel_name}": wheel,
        "setup/version": hashlib.sha256(wheel).hexdigest()[:12].encode(),
    }
