"""Finding the component, and having it built once for each version."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path

import bareme
from bareme.grading.sandbox.environment import TESTING_TOOLS
from bareme.support import packages
from bareme.support.caches import cache_folder
from bareme.support.errors import UserError
from bareme.support.i18n import N_, _

PACKAGE = Path(bareme.__file__).parent
SHIPPED = Path("grading", "sandbox", "wasm", "shipped.wasm")
"""Where `shipping` puts it in the package, for an installation that only has to compile it."""

_SOURCES = """
    __init__.py authoring.py locale/*/*.mo check_runtime/**/*.py confined/**/*.py protocol/**/*.py
    source_text/__init__.py source_text/instrument.py source_text/own_tests.py source_text/syntax.py
    support/__init__.py support/i18n.py support/text.py
    grading/__init__.py grading/sandbox/__init__.py grading/sandbox/lacks.py
    grading/sandbox/wasm/__init__.py grading/sandbox/wasm/interface.py
    grading/sandbox/wasm/guest/*.py
""".split()
_BUILDERS = [f"grading/sandbox/wasm/{name}.py" for name in ("building", "initialiser", "runtime")]
_STEPS = {
    "waiting": N_("Another run is preparing the sandbox. Waiting for it…"),
    "building": N_("Preparing the sandbox, once for this version of Bareme: step 1 of 2…"),
    "compiling": N_("Preparing the sandbox: step 2 of 2…"),
}


def guest_sources() -> Iterator[Path]:
    """The part of Bareme that goes into the component."""
    for pattern in _SOURCES:
        yield from sorted(PACKAGE.glob(pattern))


def is_in_this_package() -> bool:
    """Is the code that builds and runs the component here? A students' kit does not have it."""
    return all((PACKAGE / name).exists() for name in _BUILDERS)


def _tools() -> list[str]:
    return ["wasmtime"] if (PACKAGE / SHIPPED).exists() else ["wasmtime", "componentize_py"]


@cache
def missing_projects() -> list[str]:
    """What pip must install for this sandbox to work."""
    return [packages.project_name(name) for name in _tools() if not packages.location(name)]


@cache
def _version() -> str:
    digest = hashlib.sha256()
    for file in (*guest_sources(), *(PACKAGE / name for name in _BUILDERS)):
        digest.update(file.read_bytes())
    for project in (*sorted(TESTING_TOOLS), *_tools()):
        digest.update(metadata.version(project).encode())
    return digest.hexdigest()[:16]


def location() -> Path:
    """Where the component is kept, once it is built."""
    return cache_folder() / "sandbox" / f"{_version()}.cwasm"


def ready() -> Path:
    """The component. Building it takes half a minute or so, whose steps go to standard error."""
    path = location()
    if not path.exists():
        _build(path)
    return path


def forget() -> None:
    """Delete a component that does not load: it is damaged, or is for another processor."""
    location().unlink(missing_ok=True)


def _build(path: Path) -> None:
    """Build it in a process of its own, since that takes much memory and leaves threads behind."""
    command = [sys.executable, "-PXutf8", "-m", "bareme.grading.sandbox.wasm.building", str(path)]
    said = []
    with subprocess.Popen(
        command,
        env=os.environ | {"RUST_BACKTRACE": "0"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as builder:
        assert builder.stdout
        for line in filter(None, map(str.strip, builder.stdout)):
            if line in _STEPS:
                print(_(_STEPS[line]), file=sys.stderr, flush=True)
            else:
                said.append(line)
    if not path.exists():
        message = _("The sandbox could not be prepared in {folder}: {cause}")
        raise UserError(message.format(folder=path.parent, cause="\n".join(said[-30:])))
