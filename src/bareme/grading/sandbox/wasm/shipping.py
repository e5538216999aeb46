"""Putting the component in an installation, which then needs no componentize-py.

    python -m bareme.grading.sandbox.wasm.shipping SITE_PACKAGES

That installation must have the same Bareme as this one. It compiles the component on first use,
since wasmtime's Python library cannot compile for another system.
"""

import argparse
import tempfile
from pathlib import Path

from bareme.grading.sandbox.wasm import building, component
from bareme.support import atomic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site_packages", type=Path)
    options = parser.parse_args()
    package = options.site_packages / "bareme"
    if not package.is_dir():
        parser.error(f"Bareme is not installed in {options.site_packages}")
    with tempfile.TemporaryDirectory() as folder:
        atomic.write(package / component.SHIPPED, building.componentize(Path(folder)))


if __name__ == "__main__":
    main()
