"""What kind of source a file or a folder is."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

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


@dataclass(frozen=True)
class Source:
    """A file or a project that may give an exercise.

    One that `is_optional` need not: it is a page, or a spare file of a project. The `starter` is
    what students were given, and `is_starter_named` says that the teacher chose it. The `id` names
    the file that students hand in, where the source's own name must not.
    """

    path: Path
    is_project: bool = False
    is_optional: bool = False
    starter: Path | None = None
    is_starter_named: bool = False
    id: str = ""

    def read(self, rewritten: Rewritten) -> Sketch:
        path, suffix = self.path, self.path.suffix.lower()
        if self.is_project:
            return gradescope.read(path, self.starter)
        if not path.exists():
            raise Unusable(_("there is no such file or folder"))
        if path.is_dir():
            raise Unusable(_("it holds no .py file and no notebook"))
        if suffix == ".sql":
            return sql.read(path)
        if suffix not in SUFFIXES:
            message = _("it is not a .py file, a notebook, a Markdown page, a zip or a folder")
            raise Unusable(message)
        text = decode(path.read_bytes())
        if suffix == ".ipynb":
            cells = read_cells(text)
            if otter.recognises(cells):
                return otter.read(path)
            if nbgrader.recognises(cells):
                return nbgrader.read(path)
        elif suffix == ".py" and pyodide.SECTION.search(text):
            return pyodide.read(path, rewritten)
        starter = self.starter and chosen_starter(path, self.starter)
        return correction.read(path, rewritten, starter, self.id)


def sources_in(path: Path, starter: Path | None = None) -> list[Source]:
    """The file itself, or all that the folder holds at any depth."""
    if path.is_dir():
        sources = list(_walk(path))
    elif path.suffix == ".py" and path.is_file() and (tests := project.tests_of(path)):
        sources = [Source(tests, is_project=True)]
    else:
        sources = [Source(path)]
    return [_with_starter(source, starter) for source in sources] or [Source(path)]


def without_starters(sources: list[Source]) -> list[Source]:
    places = {source.starter.resolve() for source in sources if source.starter}
    return [s for s in sources if not any(map(s.path.resolve().is_relative_to, places))]


def _with_starter(source: Source, named: Path | None) -> Source:
    if named:
        return replace(source, starter=named, is_starter_named=True)
    if source.is_project or source.path.suffix.lower() not in SUFFIXES or not source.path.is_file():
        return source
    return replace(source, starter=obvious_starter(source.path))


def _walk(folder: Path, in_a_project: bool = False) -> Iterator[Source]:
    if project.recognises(folder):
        yield Source(folder, is_project=True)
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
            if layout.is_worth_opening(path):
                yield from _walk(path, in_a_project)
        elif path.suffix.lower() in (".py", ".ipynb") and path.name != "__init__.py":
            yield Source(path, is_optional=in_a_project)
        elif path.suffix.lower() == ".md" and not in_a_project and has_a_solution(path):
            yield Source(path, is_optional=True)
        elif sql.is_correction(path):
            yield Source(path, is_optional=in_a_project)
