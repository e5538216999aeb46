"""The files beside a source that it needs: data, pictures and modules."""

import ast
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate
from pathlib import Path
from urllib.parse import unquote

from bareme.exercises.importers.data_files import files_written
from bareme.exercises.importers.sketch import Sketch
from bareme.model.paths import script_name
from bareme.source_text.examples.nodes import strings_in
from bareme.source_text.imports import imported_modules
from bareme.source_text.reachability import reach
from bareme.source_text.syntax import parse_or_empty
from bareme.support.decoding import decode

_LINK = re.compile(r"""\]\(<?([^)\s>]+)|src=["']([^"']+)""")


def add_neighbours(sketch: Sketch, source: Path, code: str, prose: str) -> None:
    """Gives students the data and modules that the code uses, and the statement its pictures."""
    add_support(sketch, source, needed_by_code(code, source), prose)


def add_support(sketch: Sketch, source: Path, support: dict[str, Path], prose: str) -> None:
    # A notebook may have written its own solution to a script of the same name.
    own = {*sketch.template, *map(script_name, sketch.definition.files)}
    sketch.give_files(sketch.take_in({n: file for n, file in support.items() if n not in own}))
    sketch.grader |= sketch.take_in(linked_from_prose(prose, source))


def needed_by_code(code: str, source: Path, *, in_folders: bool = False) -> dict[str, Path]:
    """The files that the code names or imports, directly or not, by path from the source's folder.

    Those that it writes are answers, and are left out. With `in_folders`, the data in the folders
    that it names counts too, since a course often builds its paths.
    """

    def named_in(file: Path) -> Iterator[Path]:
        if file == source or file.suffix == ".py":
            tree = parse_or_empty(code if file == source else decode(file.read_bytes()))
            yield from _files(_names(tree), source).values()
            paths = _paths(_folders(tree), source) if in_folders else ()
            held = _held_by(filter(Path.is_dir, paths), source)
            yield from (file for file in held.values() if file.suffix != ".py")

    outputs = files_written(parse_or_empty(code))
    files = _by_path(reach([source], named_in)[1:], source)
    return {name: file for name, file in files.items() if not outputs & {name, file.name}}


def listed(names: Iterable[str], source: Path) -> dict[str, Path]:
    """The files of these names, and all that the folders of these names hold."""
    return _held_by(_paths((name.rstrip("/") for name in names), source), source)


def _held_by(paths: Iterable[Path], source: Path) -> dict[str, Path]:
    found = _by_path((file for path in paths for file in (path, *sorted(path.rglob("*")))), source)
    files = _files(found, source)
    return {name: file for name, file in files.items() if file.suffix not in (".ipynb", ".pyc")}


def _by_path(files: Iterable[Path], source: Path) -> dict[str, Path]:
    return {file.relative_to(source.parent).as_posix(): file for file in files}


def linked_from_prose(prose: str, source: Path) -> dict[str, Path]:
    """The pictures that the prose shows. Another link may well lead to the solution."""
    links = (unquote(found[1] or found[2]) for found in _LINK.finditer(prose))
    pictures = (link for link in links if re.search(r"(?i)\.(png|jpe?g|gif|svg|webp)$", link))
    return _files(pictures, source)


def imported_names(tree: ast.Module) -> Iterator[str]:
    """What the code's imports may load: `a`, `a.b` and `a.b.c` for `from a.b import c`."""
    for dotted, _line in imported_modules(tree):
        yield from accumulate(dotted.lstrip(".").split("."), "{}.{}".format)


def _names(tree: ast.Module) -> Iterator[str]:
    for module in imported_names(tree):
        yield from (module.replace(".", "/") + ending for ending in (".py", "/__init__.py"))
    yield from (text for text in strings_in(tree) if "." in text)


def _folders(tree: ast.Module) -> Iterator[str]:
    """The folders that the code may name: `data` in `"data"`, `"data/*.csv"` or
    `f"data/{year}.csv"`, but not in the path of one file."""
    for text in strings_in(tree):
        folder, _slash, last = text.removeprefix("./").rpartition("/")
        if folder and ("." not in last or re.search(r"[*{%]", last)):
            yield folder
        elif "." not in last:
            yield last


def _files(names: Iterable[str], source: Path) -> dict[str, Path]:
    return _by_path(filter(Path.is_file, _paths(names, source)), source)


def _paths(names: Iterable[str], source: Path) -> Iterator[Path]:
    """The paths of these names beside the source, but for what is hidden or elsewhere: students
    must not get that."""
    for name in names:
        parts = re.split(r"[/\\]", name.removeprefix("./"))
        if len(name) < 200 and all(re.fullmatch(r"[^.:\0\n][^:\0\n]*", part) for part in parts):
            path = source.parent.joinpath(*parts)
            if path.resolve().is_relative_to(source.parent.resolve()):
                yield path
