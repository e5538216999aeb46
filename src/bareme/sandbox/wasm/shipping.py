"""Putting the component in an installation, which then needs no componentize-py.

    python -m bareme.sandbox.wasm.shipping SITE_PACKAGES --target x86_64-pc-windows-msvc

That installation must have the same Bareme and wasmtime as this one.
"""

import argparse
import tempfile
from pathlib import Path

from bareme.sandbox.wasm import building, component
from bareme.support import atomic


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("site_packages", type=Path)
    parser.add_argument("--target", required=True, help="the system, as Rust names it")
    options = parser.parse_args()
    package = options.site_packages / "bareme"
    if not package.is_dir():
        parser.error(f"Bareme is not installed in {options.site_packages}")
    with tempfile.TemporaryDirectory() as folder:
        atomic.write(package / component.SHIPPED, building.build(Path(folder), options.target))


if __name__ == "__main__":
    main()
