"""Refusing to write results where they would mix with students' work, or over our own files."""

from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from bareme.classwork.results.folder import OutputFolder
from bareme.model.exercise import Exercise
from bareme.support.errors import UserError
from bareme.support.i18n import _

_CODE_SUFFIXES = (".py", ".ipynb")
_HANDED_IN_SUFFIXES = ".zip .gz .tgz .rar .7z .pdf .docx .odt .jpg .png".split()


def check_destination(out: Path, source: Path, course: Sequence[Exercise]) -> None:
    """Refuses an output folder that holds work. A folder of its own inside the source is fine: it
    is not taken for a student."""
    target, origin = out.resolve(), source.resolve()
    if target == origin or (origin.is_dir() and OutputFolder(out).owns(source)):
        message = _("The results cannot go in {out}: it holds the submissions. Give another --out.")
        raise UserError(message.format(out=out))
    if target.is_relative_to(origin) and (folder := _students_folder(target, origin, course)):
        message = _("The results cannot go in {out}: {folder} is a student's. Give another --out.")
        raise UserError(message.format(out=out, folder=folder.name))


def _students_folder(target: Path, source: Path, course: Sequence[Exercise]) -> Path | None:
    """The student's folder that the output folder is, or is in. All that is under the output folder
    would be hidden from grading, so anything there that was handed in counts. Above it, only work
    itself does: the folder may hold the whole class."""
    expected = {PurePosixPath(name).name for e in course for name in e.definition.files}

    def is_work(file: Path) -> bool:
        return file.name in expected or file.suffix.lower() in _CODE_SUFFIXES

    is_new = not OutputFolder(target).state.is_dir()
    for file in target.rglob("*"):
        if any(part.startswith(".bareme") for part in file.relative_to(target).parts):
            continue  # the work that was added to it, which is not the source's
        if is_work(file) or (is_new and file.suffix.lower() in _HANDED_IN_SUFFIXES):
            return target
    above = (folder for folder in target.parents if source in folder.parents)
    return next((folder for folder in above if any(map(is_work, folder.glob("*")))), None)


def check_extra_file(path: Path, out: Path, roster: Path | None) -> None:
    """Refuses a file asked for besides the results, as by --junit, that would replace one of
    ours."""
    if OutputFolder(out).owns(path) or (roster and path.resolve() == roster.resolve()):
        message = _(
            "Writing {file} would overwrite results, marks or the class list. Name another file."
        )
        raise UserError(message.format(file=path))
