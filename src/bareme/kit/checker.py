"""The part of Bareme that `check` needs. Students install nothing else."""

import ast
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import bareme
from bareme.model.exercise import Files
from bareme.source_text.reachability import reach
from bareme.source_text.syntax import statements_in

DEPENDENCIES = {
    "chardet",
    "click",
    "hypothesis",
    "msgspec",
    "psutil",
    "pytest",
    "rich",
    "watchfiles",
}

# What is started by name rather than imported: a module, or a whole package.
_STARTS = ("bareme.__main__", "bareme.cli.check", "bareme.pytest_plugin", "bareme.confined")
_PACKAGE = Path(bareme.__file__).parent


def checker_files(also: Sequence[str] = ()) -> Files:
    """The modules that `check` and those in `also` may import, and the translations."""
    paths = {_module_name(path): path for path in _PACKAGE.rglob("*.py")}
    prefixes = tuple(f"{name}." for name in (*_STARTS, *also))
    starts = [name for name in paths if f"{name}.".startswith(prefixes)]

    def imported(module: str) -> Iterator[str]:
        names = [module.rpartition(".")[0], *_imports(paths[module].read_bytes())]
        return (name for name in names if name in paths)

    needed = [*(paths[name] for name in reach(starts, imported)), *_PACKAGE.glob("locale/*/*.mo")]
    return {p.relative_to(_PACKAGE.parent).as_posix(): p.read_bytes() for p in sorted(needed)}


def _module_name(path: Path) -> str:
    parts = path.relative_to(_PACKAGE.parent).with_suffix("").parts
    return ".".join(parts).removesuffix(".__init__")


@cache  # the app makes one kit after another
def _imports(source: bytes) -> list[str]:
    names = []
    for node in statements_in(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names
