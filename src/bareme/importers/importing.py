"""Importing sources into a course: read each, try it, and put it in place."""

import hashlib
import tempfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from bareme.batch.worker import WorkerDied, workers
from bareme.course.loading import load_exercises
from bareme.course.names import FOLDERS
from bareme.engine.libraries import outside_files
from bareme.importers.discovery import Source, sources_in
from bareme.importers.draft import Draft, Unusable
from bareme.importers.dry_run import DryRun, try_exercise
from bareme.model.definition import Definition
from bareme.source.notebooks import DamagedNotebook
from bareme.support.errors import UserError
from bareme.support.i18n import _

_MAX_UNZIPPED = 500_000_000


@dataclass
class Imported:
    """An exercise that is now in the course. `guesses` are choices that the teacher may want to
    change, and `warnings` tell what was lost on the way. All are whole sentences."""

    source: Path
    id: str
    definition: Definition
    checks: int
    guesses: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class Skipped:
    """A source that gave no exercise. A copy, or a project's spare file, `is_harmless`."""

    source: Path
    reason: str
    is_harmless: bool = False


def import_sources(
    paths: Iterable[Path], course: Path, *, overwrite: bool = False
) -> Iterator[Imported | Skipped]:
    """Makes exercises in `course`, which need not exist, from files and folders of any kind.

    Yields each exercise once it is written, then the sources that gave none. It uses
    `batch.worker.workers`, and leaves `verify` to the caller.
    """
    importer = _Importer(course, overwrite)
    skipped: dict[Path, Skipped] = {}
    for path in dict.fromkeys(paths):
        for place, outcome in importer.run(path):
            if isinstance(outcome, Skipped):
                skipped[place] = outcome
            else:
                yield outcome
    # A helper module may have come up before the exercise that uses it.
    yield from (outcome for place, outcome in skipped.items() if place not in importer.used)


class _Importer:
    def __init__(self, course: Path, overwrite: bool) -> None:
        self.course, self.overwrite = course, overwrite
        self.used: set[Path] = set()
        self._made: set[str] = set()
        self._originals: dict[tuple[Path, bytes], Path] = {}

    def run(self, path: Path) -> Iterator[tuple[Path, Imported | Skipped]]:
        """Each outcome comes after the place that its source was really read from."""
        try:
            with _opened(path) as folder:
                for source in sources_in(folder):
                    if (place := source.path.resolve()) not in self.used:
                        outcome = self._attempt(source)
                        if folder != path:
                            outcome.source = path / source.path.relative_to(folder)
                        yield place, outcome
        except (Unusable, OSError) as error:
            yield path, Skipped(path, str(error))

    def _attempt(self, source: Source) -> Imported | Skipped:
        try:
            return self._import(source)
        except (Unusable, UserError, OSError) as error:
            reason = str(error)
        except DamagedNotebook:
            reason = _("it is a damaged notebook")
        except RecursionError:
            reason = _("its code is too deeply nested")
        except WorkerDied:
            reason = _("the grader's process ended while trying it")
        return Skipped(source.path, reason, is_harmless=source.is_optional)

    def _import(self, source: Source) -> Imported | Skipped:
        if original := self._original_of(source.path):
            reason = _("it is a copy of {file}").format(file=original.name)
            return Skipped(source.path, reason, is_harmless=True)
        draft = source.read(source.path, ())
        id = self._free_id(draft.id, source.path)
        dry_run = _try(draft)
        if failed := {
            name: why for name, why in dry_run.failures.items() if name in draft.examples
        }:
            draft = _without_failures(source, draft, failed)
            dry_run = _try(draft)
        _settle_head_starts(draft, dry_run.head_starts)
        draft.id = id
        self._install(draft)
        self.used |= {path.resolve() for path in draft.used}
        return Imported(
            source.path, id, draft.definition, dry_run.checks, draft.guesses, draft.warnings
        )

    def _original_of(self, path: Path) -> Path | None:
        """An earlier source of the same folder with the same text."""
        if not path.is_file():
            return None
        lines = (line.rstrip() for line in path.read_bytes().splitlines())
        key = path.resolve().parent, hashlib.sha256(b"\n".join(filter(None, lines))).digest()
        original = self._originals.get(key)
        self._originals.setdefault(key, path)
        return original

    def _free_id(self, wanted: str, source: Path) -> str:
        id, rank = wanted, 1
        while id in self._made:
            rank += 1
            id = f"{wanted}-{rank}"
        self._made.add(id)
        for folder in (self.course / name / id for name in FOLDERS):
            if source.resolve().is_relative_to(folder.resolve()):
                raise Unusable(_("it is a part of {id}").format(id=id))
            if folder.exists() and not self.overwrite:
                message = _("the exercise {id} already exists; --force replaces it")
                raise Unusable(message.format(id=id))
        return id

    def _install(self, draft: Draft) -> None:
        """Either the whole exercise is replaced, or nothing is."""
        (self.course / "submissions").mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".bareme-", dir=self.course) as scratch:
            draft.write(Path(scratch))
            moves = []
            for name in FOLDERS:
                target = self.course / name / draft.id
                target.parent.mkdir(exist_ok=True)
                moves += [(target, Path(scratch, f"old-{name}"))] if target.exists() else []
                moves += [(new, target) for new in Path(scratch, name).glob("*")]
            _move_all(moves)


@contextmanager
def _opened(path: Path) -> Iterator[Path]:
    """A zip as a folder of the same name, and anything else as it is."""
    if path.suffix.lower() != ".zip" or not path.is_file():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="bareme-") as scratch:
        folder = Path(scratch, path.stem)
        folder.mkdir()
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > _MAX_UNZIPPED:
                    raise Unusable(_("it is too large once unzipped; unzip it yourself"))
                archive.extractall(folder)  # which keeps every name inside the folder
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError):
            raise Unusable(_("it is a damaged zip, or has a password")) from None
        yield folder


def _move_all(moves: list[tuple[Path, Path]]) -> None:
    for rank, (origin, target) in enumerate(moves):
        try:
            origin.rename(target)
        except BaseException:
            for before, after in reversed(moves[:rank]):
                after.rename(before)
            raise


def _try(draft: Draft) -> DryRun:
    with tempfile.TemporaryDirectory(prefix="bareme-") as folder:
        draft.write(Path(folder))
        (exercise,) = load_exercises(Path(folder))
    if outside_files(exercise):  # only a test that the teacher wrote for Bareme is trusted so
        draft.definition.isolation = exercise.definition.isolation = "together"
    dry_run = workers.call(try_exercise, msgspec.msgpack.encode(exercise))
    if dry_run.needs_fresh_copy and not draft.definition.fresh_copy:
        draft.definition.fresh_copy = True
        return _try(draft)
    return dry_run


def _without_failures(source: Source, draft: Draft, failed: dict[str, str]) -> Draft:
    """A check that the reference fails would leave its question ungraded for the whole class."""
    quoted = [f"{draft.examples[name]} ({why})" for name, why in failed.items()]
    if len(failed) == len(draft.examples):
        raise Unusable(_("its solution fails every example: {example}").format(example=quoted[0]))
    draft = source.read(source.path, failed)
    message = _("The solution fails this example, which is left out: {example}")
    draft.warnings += [message.format(example=example) for example in quoted]
    return draft


def _settle_head_starts(draft: Draft, questions: list[str]) -> None:
    """Says what becomes of the points that the template would earn."""
    for id in questions:
        draft.definition.questions[id].repair = not draft.keeps_points
        if draft.keeps_points:
            message = _("The template passes some checks of {question}: they keep their points.")
        else:
            message = _(
                "The template passes some checks of {question}: only the others earn points."
            )
        draft.guesses.append(message.format(question=id))
