"""Building the component: `python -m bareme.grading.sandbox.wasm.building FILE`.

It prints the name of each step, for `component` to show.
"""

import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path

import wasmtime
from wasmtime.component import Component

from bareme.check_runtime import hypothesis_api
from bareme.grading.sandbox.environment import TESTING_TOOLS
from bareme.grading.sandbox.wasm import component, initialiser, interface, runtime
from bareme.support import atomic, packages
from bareme.support.errors import UserError
from bareme.support.locks import locked

_VERSIONS_KEPT = 3
_APP = "bareme_guest"


def build(folder: Path) -> bytes:
    """The compiled component. `folder` is an empty one to work in."""
    print("building", flush=True)
    shipped = component.PACKAGE / component.SHIPPED
    portable = shipped.read_bytes() if shipped.exists() else componentize(folder)
    print("compiling", flush=True)
    return bytes(Component(runtime.make_engine(), portable).serialize())


def componentize(folder: Path) -> bytes:
    import componentize_py  # the Windows bundle does without it

    code, root, world, output = (folder / n for n in ("code", "root", "guest.wit", "guest.wasm"))
    _gather_code(code)
    interface.lay_out(root)
    # The guest would never give back the memory that this takes.
    hypothesis_api.load_tables_of_characters(str(interface.on_disk(root, interface.TEMPORARY)))
    world.write_text(interface.WORLD, "utf-8")
    componentize_py.componentize(
        wit_path=[world],
        worlds=["guest"],
        features=[],
        all_features=False,
        world_module=None,
        python_path=[str(code), str(root)],
        module_worlds=[],
        app_name=_APP,
        output_path=output,
        stub_wasi=False,
        import_interface_names=[],
        export_interface_names=[],
        full_names=False,
        intersect_world=None,
    )
    return output.read_bytes()


def _gather_code(folder: Path) -> None:
    """Copy only what may be imported, since a student can read all that is in the component."""
    for source in component.guest_sources():
        copy = folder / source.relative_to(component.PACKAGE.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    packages.copy_without_compiled_code(packages.paths_of(TESTING_TOOLS), folder)
    (folder / f"{_APP}.py").write_text(
        "from bareme.grading.sandbox.wasm.guest.snapshot import WitWorld\n"
    )
    (folder / "initialiser.abi3.so").write_bytes(wasmtime.wat2wasm(initialiser.MODULE))


def _build_in_cache(path: Path) -> None:
    """Build the component at this path. Of two runs that start at once, one waits for the other."""
    cache, folder = path.parent, path.parent / "building"
    cache.mkdir(parents=True, exist_ok=True)
    with locked(cache / "lock", lambda: print("waiting", flush=True)):
        if path.exists():
            return
        shutil.rmtree(folder, ignore_errors=True)  # left by a build that was killed
        folder.mkdir()
        try:
            atomic.write(path, build(folder), scratch=folder)
        finally:
            shutil.rmtree(folder, ignore_errors=True)
        for old in sorted(cache.glob("*.cwasm"), key=os.path.getmtime)[:-_VERSIONS_KEPT]:
            with suppress(OSError):  # Windows keeps one that is in use
                old.unlink()


if __name__ == "__main__":
    try:
        _build_in_cache(Path(sys.argv[1]))
    except (UserError, OSError) as error:
        sys.exit(str(error))
