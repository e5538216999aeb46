"""Importing sources for a course: each is read and tried. Nothing is written."""

import hashlib
import tempfile
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Literal, TypeVar

from msgspec import structs

from bareme.course.loading import ExerciseFiles, exercise_ids, load, load_exercises
from bareme.course.names import FOLDERS
from bareme.course.saving import is_taken
from bareme.exercises.deriving.additions import Progress
from bareme.exercises.importers import language, shared
from bareme.exercises.importers.discovery import Source, sources_in, without_starters
from bareme.exercises.importers.documents import SUFFIXES
from bareme.exercises.importers.dry_run import tried
from bareme.exercises.importers.finishing import finished
from bareme.exercises.importers.origin import Origin, origin_of
from bareme.exercises.importers.sketch import Rewritten, Sketch, Unusable
from bareme.exercises.importers.starter import NothingToWrite
from bareme.grading.batch.worker import WorkerDied
from bareme.grading.engine.libraries import libraries_of
from bareme.grading.engine.needs import refuse_untrusted
from bareme.kit.requirements import lacking
from bareme.model.exercise import Exercise, Files
from bareme.model.paths import module_name
from bareme.source_text.notebooks import DamagedNotebook
from bareme.support.archives import ZipReader
from bareme.support.errors import UserError
from bareme.support.hints import in_terminal
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

_MAX_UNZIPPED = 500_000_000

_Result = TypeVar("_Result")

IfTaken = Literal["refuse", "update", "replace"]
"""What to do with a source that has the name of one of the course's exercises."""


@dataclass
class ImportRequest:
    """What to import, and into which course.

    `paths` are files and folders of any kind, and the `course` need not exist. `data` is for
    students, by its name. With `into`, the source is a new version of that exercise. Zips are
    opened in `scratch`, or else in the system's temporary folder. Someone else's exercise is only
    taken if it can run in the sandbox, or is `trusted`.
    """

    paths: Sequence[Path]
    course: Path
    if_taken: IfTaken = "refuse"
    starter: Path | None = None
    data: Mapping[str, Path] = field(default_factory=dict)
    into: str = ""
    scratch: Path | None = None
    trusted: Container[str] = ()


@dataclass
class Imported:
    """An exercise that is ready for the course. `guesses` are choices that the teacher may want to
    change, and `warnings` tell what was lost on the way. All are whole sentences."""

    source: Path
    id: str
    origin: Origin
    checks: int
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def files(self) -> ExerciseFiles:
        return structs.replace(self.origin.files, id=self.id)


@dataclass
class SkippedSource:
    """A source that gave no exercise. A copy, or a project's spare file, `is_harmless`.
    `libraries` are those that it lacks, which may be the cause."""

    source: Path
    reason: str
    is_harmless: bool = False
    libraries: list[str] = field(default_factory=list)


@dataclass
class _Shared:
    """An exercise of another course. The `path` is that of its grader."""

    path: Path
    is_optional: bool = False

    @cached_property
    def files_and_warnings(self) -> tuple[ExerciseFiles, list[str]]:
        return shared.read(self.path.parents[1], self.path.name)


def import_sources(
    request: ImportRequest, progress: Progress
) -> Iterator[Imported | SkippedSource]:
    """Yields each exercise once it is ready, then the sources that gave none. It uses
    `batch.worker.workers`."""
    given = request.starter
    if given and not (given.is_dir() or (given.is_file() and given.suffix.lower() in SUFFIXES)):
        message = _(
            "The starter {file} is not a .py file, a notebook, a Markdown page or a folder."
        )
        raise UserError(message.format(file=given))
    skipped: dict[Path, SkippedSource] = {}
    with tempfile.TemporaryDirectory(prefix="bareme-", dir=request.scratch) as scratch:
        importer = _Importer(request, Path(scratch), progress)
        for path in dict.fromkeys(request.paths):
            try:
                importer.add(path)
            except (Unusable, OSError) as error:
                skipped[path] = SkippedSource(path, str(error))
        for place, outcome in importer.run():
            if isinstance(outcome, SkippedSource):
                skipped[place] = outcome
            else:
                yield outcome
    # A helper module may have come up before the exercise that uses it.
    yield from (outcome for place, outcome in skipped.items() if place not in importer.used)


class _Importer:
    def __init__(self, request: ImportRequest, scratch: Path, progress: Progress) -> None:
        self._request, self._course = request, request.course
        self._scratch, self._progress = scratch, progress
        self.used: set[Path] = set()
        self._made: set[str] = set()
        self._originals: dict[tuple[Path, bytes], Path] = {}
        self._sources: list[Source] = []
        self._shared: list[_Shared] = []
        self._names: dict[Path, Path] = {}
        self._being_tried: ExerciseFiles | None = None

    def add(self, path: Path) -> None:
        """Lists the sources in a file, a folder or a zip.

        A zip is read where it was opened, and named as the teacher knows it. Another course gives
        its exercises, and not what else lies there.
        """
        opened = _opened(path, self._scratch)
        courses = list(shared.courses_in(opened, self._course))
        sources = [
            source
            for source in sources_in(opened, self._request.starter)
            if not (courses and source.path == opened)
            if not any(map(source.path.is_relative_to, courses))
        ]
        whole = (course for course in courses if not shared.is_a_kit(course))
        exercises = [_Shared(c / "graders" / id) for c in whole for id in exercise_ids(c)]
        if not (sources or exercises):
            raise Unusable(
                _("it is a kit for students, which has no solution. Ask for a shared zip")
            )
        self._sources += sources
        self._shared += exercises
        if opened != path:
            paths = [source.path for source in sources] + [each.path for each in exercises]
            self._names |= {each: path / each.relative_to(opened) for each in paths}
        if len(exercises) == 1 and path.is_file():
            self._names[exercises[0].path] = path

    def run(self) -> Iterator[tuple[Path, Imported | SkippedSource]]:
        """Imports each source, and yields the place that it was really read from with the
        outcome."""
        sources = self._to_import()
        refuse_untrusted(_runnable_shared(sources), self._request.trusted)
        for done, source in enumerate(sources):
            self._progress(source.path.name, done, len(sources))
            if (place := source.path.resolve()) not in self.used:
                outcome = self._attempt(source)
                outcome.source = self._names.get(source.path, source.path)
                yield place, outcome

    def _to_import(self) -> list[Source | _Shared]:
        sources: list[Source | _Shared] = [*self._shared]
        sources += without_starters(self._sources) or self._sources
        if into := self._request.into:
            sources = [source for source in sources if source.path.name == into] or sources
            if len(sources) > 1:
                message = _("A new version is one correction. Drop its other files as data.")
                raise UserError(message)
        return sources

    def _attempt(self, source: Source | _Shared) -> Imported | SkippedSource:
        self._being_tried = None
        try:
            return self._import(source) if isinstance(source, Source) else self._take(source)
        except (Unusable, UserError, OSError) as error:
            reason = str(error)
        except DamagedNotebook:
            reason = _("it is a damaged notebook")
        except RecursionError:
            reason = _("its code is too deeply nested")
        except WorkerDied:
            reason = _("the grader's process ended while trying it")
        return SkippedSource(source.path, reason, source.is_optional, self._lacking())

    def _lacking(self) -> list[str]:
        with suppress(UserError, RecursionError):
            return lacking(load(self._being_tried)) if self._being_tried else []
        return []

    def _import(self, source: Source) -> Imported | SkippedSource:
        if original := self._original_of(source.path):
            reason = _("it is a copy of {file}").format(file=original.name)
            return SkippedSource(source.path, reason, is_harmless=True)
        wanted = _with_a_fitting_starter(lambda each: each.read({}).id, source)
        id = self._id_for(wanted, source.path)
        data = {name: path.read_bytes() for name, path in self._request.data.items()}
        if self._request.if_taken == "update" and id in exercise_ids(self._course):
            source, earlier_data = self._as_new_version(source, id)
            data = earlier_data | data
        sketch, checks = _with_a_fitting_starter(partial(self._finished, data), source)
        if source.is_starter_named and not sketch.has_starter:
            sketch.warnings.append(
                _("This kind of source has its own template: the starter is not used.")
            )
        self._made.add(id)
        self.used |= {path.resolve() for path in sketch.used}
        origin = Origin(sketch.as_files())
        if (starter := sketch.starter_file) and starter != source.path:  # a page may hold its own
            origin.starter = {starter.name: starter.read_bytes()}
        return Imported(source.path, id, origin, checks, sketch.guesses, sketch.warnings)

    def _take(self, source: _Shared) -> Imported:
        files, warnings = source.files_and_warnings
        id = self._id_for(files.id, source.path)
        self._being_tried = files
        checks = tried(load(files)).checks
        self._made.add(id)
        return Imported(source.path, id, Origin(files), checks, warnings=warnings)

    def _as_new_version(self, source: Source, id: str) -> tuple[Source, Files]:
        """The source as a new version of that exercise, and the data that the exercise has.

        A correction keeps the file name of its first version, and its starter if none is new.
        """
        try:
            (exercise,) = load_exercises(self._course, [id])
        except UserError:
            return source, {}
        origin = origin_of(self._course, id)
        name = origin.files.id if origin else module_name(exercise.definition.files[0])
        starter = source.starter
        if origin and not (starter or source.is_project):
            for file, content in origin.starter.items():
                starter = Path(tempfile.mkdtemp(dir=self._scratch), Path(file).name)
                starter.write_bytes(content)
        return replace(source, id=name, starter=starter), exercise.support

    def _finished(self, data: Files, source: Source) -> tuple[Sketch, int]:
        def read(rewritten: Rewritten) -> Sketch:
            sketch = source.read(rewritten)
            placed = {*sketch.grader, *sketch.reference, *sketch.template}
            sketch.give_files({name: data[name] for name in sorted(data.keys() - placed)})
            self._being_tried = sketch.as_files()
            return sketch

        with language.reading(source.path):
            return finished(read, self._progress)

    def _original_of(self, path: Path) -> Path | None:
        """An earlier source of the same folder with the same text."""
        if not path.is_file():
            return None
        lines = (line.rstrip() for line in path.read_bytes().splitlines())
        key = path.resolve().parent, hashlib.sha256(b"\n".join(filter(None, lines))).digest()
        original = self._originals.get(key)
        self._originals.setdefault(key, path)
        return original

    def _id_for(self, wanted: str, source: Path) -> str:
        if self._request.into:
            return self._request.into
        id, rank = wanted, 1
        while id in self._made:
            rank += 1
            id = f"{wanted}-{rank}"
        id = next((own for own in exercise_ids(self._course) if own.lower() == id.lower()), id)
        for folder in (self._course / name / id for name in FOLDERS):
            if source.resolve().is_relative_to(folder.resolve()):
                raise Unusable(_("it is a part of {id}").format(id=id))
        if is_taken(self._course, id) and self._request.if_taken == "refuse":
            self._made.add(id)  # so that its namesakes keep their numbers
            message = _("the exercise {id} already exists, but you can update or replace it")
            raise Unusable(message.format(id=id) + in_terminal("--update", "--force"))
        return id


def _runnable_shared(sources: Sequence[Source | _Shared]) -> Iterator[Exercise]:
    """The shared exercises that could run here. What is wrong with another is told in its turn."""
    for source in sources:
        if isinstance(source, _Shared):
            with suppress(Unusable, UserError, OSError, RecursionError):
                exercise = load(source.files_and_warnings[0])
                libraries_of(exercise)  # raises if one is missing, which no trust would mend
                yield exercise


def _with_a_fitting_starter(use: Callable[[Source], _Result], source: Source) -> _Result:
    """Uses the source, then again without its starter if that was guessed and does not fit."""
    try:
        return use(source)
    except NothingToWrite:
        if source.is_starter_named or not source.starter:
            raise
        return use(replace(source, starter=None))


def _opened(path: Path, scratch: Path) -> Path:
    """A zip as a folder of the same name, and anything else as it is."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        return path
    folder = Path(tempfile.mkdtemp(dir=scratch), path.stem.strip(".") or "zip")
    folder.mkdir()
    try:
        with path.open("rb") as file:
            ZipReader(file, any_method=True).extract(folder, _MAX_UNZIPPED)
    except Unreadable as cause:
        raise Unusable(str(cause)) from None
    return folder
