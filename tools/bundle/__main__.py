"""`python -m tools.bundle OUT [SYSTEM...]`, on Linux or macOS."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from bareme.kit.archive import zipped
from bareme.model.exercise import Files
from bareme.support import atomic
from tools.bundle import unix, windows
from tools.bundle.steps import ROOT, uv

BUILDERS: dict[str, Callable[[Path, Path], Files]] = {
    "windows": windows.build,
    "macos": partial(unix.build, unix.MACOS),
    "linux": partial(unix.build, unix.LINUX),
}


def main(out: Path, systems: list[str]) -> None:
    if unknown := [system for system in systems if system not in BUILDERS]:
        sys.exit(f"No bundle for {', '.join(unknown)}. Choose among {', '.join(BUILDERS)}.")
    out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bareme-bundle-") as work:
        uv("build", "--wheel", "--out-dir", work, ROOT)
        (wheel,) = Path(work).glob("*.whl")
        for system in systems or BUILDERS:
            files = BUILDERS[system](wheel, Path(tempfile.mkdtemp(dir=work)))
            path = out / f"Bareme-{system}.zip"
            atomic.write(path, zipped(files))
            print(f"{path}: {len(files)} files, {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
