"""What kind of source a file or a folder is."""

from collections.abc import Callable, Collection, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bareme.course.loading import is_course
from bareme.course.names import FOLDERS
from bareme.exercises.importers import (
    correction,
    gradescope,
    layout,
    nbgrader,
    otter,
    project,
    pyodide,
    sql,
)
from bareme.exercises.importers.documents import SUFFIXES, has_a_solution
from bareme.exercises.importers.pairs import chosen_starter, obvious_starter
from bareme.exercises.importers.sketch import Rewritten, Sketch, Unusable
from bareme.source_text.notebooks import read_cells
from bareme.support.decoding import decode
from bareme.support.i18n import _

_ONLY_IN_A_PROJECT = ("run_autograder", "src", *layout.TEST_FOLDERS)
_NBGRADER_COPIES = ("release", "submitted", "autograded", "feedback", "downloaded")

Reader = Callable[[Path, Rewritten], Sketch]


class Source(NamedTuple):
    """One that `is_optional` need not be an exercise of its own: a page, or a file in a project.
    If its `starter` was only guessed, it can also be read `alone`."""

    path: Path
    read: Reader
    is_optional: bool = False
    starter: Path | None = None
    alone: "Source | None" = None


def sources_in(path: Path, starter: Path | None = None) -> list[Source]:
    """The file itself, or all that the folder holds at any depth."""
    if path.is_dir():
        sources = list(_walk(path)) or [Source(path, _read_nothing)]
    elif path.suffix == ".py" and path.is_file() and (tests := project.tests_of(path)):
        sources = [Source(tests, gradescope.read)]
    else:
        sources = [Source(path, _read_file)]
    return [_with_starter(source, starter) for source in sources]


def without_starters(sources: list[Source], starters: Collection[Path]) -> list[Source]:
    places = [starter.resolve() for starter in starters]
    return [s for s in sources if not any(map(s.path.resolve().is_relative_to, places))]


def as_new_version(source: Source, id: str, starter: Path | None) -> Source:
    """A correction then has the file name of its first version, and its starter if none is new."""
    if getattr(source.read, "func", source.read) is not _read_file:
        return source
    alone = Source(source.path, partial(_read_file, id=id))
    if not (starter := source.starter or starter):
        return alone
    read = partial(_read_file, starter=starter, id=id)
    return Source(
        source.path, read, False, starter, None if source.starter and not source.alone else alone
    )


def _with_starter(source: Source, given: Path | None) -> Source:
    if source.read is gradescope.read and given:
        return source._replace(read=partial(gradescope.read, starter=given), starter=given)
    if source.read is not _read_file or not source.path.is_file():
        return source
    if starter := given or obvious_starter(source.path):
        read = partial(_read_file, starter=starter)
        return source._replace(read=read, starter=starter, alone=None if given else source)
    return source


def _walk(folder: Path, in_a_project: bool = False) -> Iterator[Source]:
    if project.recognises(folder):
        yield Source(folder, gradescope.read)
        if any((folder / name).exists() for name in _ONLY_IN_A_PROJECT):
            return
        in_a_project = True
    skipped: tuple[str, ...] = FOLDERS if is_course(folder) else ()
    if (folder / "source").is_dir():
        skipped += _NBGRADER_COPIES
    for path in sorted(folder.iterdir(), key=lambda path: (path.stem, path.suffix)):
        if path.name.startswith(".") or path.name in skipped:
            continue
        if path.is_dir():
            yield from _walk(path, in_a_project) if layout.is_worth_opening(path) else ()
        elif path.suffix.lower() in (".py", ".ipynb") and path.name != "__init__.py":
            yield Source(path, _read_file, in_a_project)
        elif path.suffix.lower() == ".md" and not in_a_project and has_a_solution(path):
            yield Source(path, _read_file, is_optional=True)
        elif sql.is_correction(path):
            yield Source(path, sql.read, in_a_project)


def _read_file(
    path: Path, rewritten: Rewritten, starter: Path | None = None, id: str = ""
) -> Sketch:
    if not path.exists():
        raise Unusable(_("there is no such file or folder"))
    if path.suffix.lower() == ".sql":
        return sql.read(path, rewritten)
    if path.suffix.lower() not in SUFFIXES:
        raise Unusable(_("it is not a .py file, a notebook, a Markdown page, a zip or a folder"))
    text = decode(path.read_bytes())
    if path.suffix.lower() == ".ipynb":
        cells = read_cells(text)
        if otter.recognises(cells):
            return otter.read(path, rewritten)
        if nbgrader.recognises(cells):
            return nbgrader.read(path, rewritten)
    elif path.suffix.lower() == ".py" and pyodide.SECTION.search(text):
        return pyodide.read(path, rewritten)
    return correction.read(path, rewritten, starter and chosen_starter(path, starter), id)


def _read_nothing(path: Path, rewritten: Rewritten) -> Sketch:
    raise Unusable(_("it holds no .py file and no notebook"))
