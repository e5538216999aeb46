"""Copies of marks.csv that Dropbox, OneDrive and the like leave when two machines change it."""

from pathlib import Path

from bareme.classwork.results.folder import OutputFolder
from bareme.classwork.results.run import ClassRun
from bareme.support.errors import UserError
from bareme.support.i18n import _

_MOST_NAMED = 20


def conflicted_copies(folder: OutputFolder, run: ClassRun) -> list[str]:
    """A warning for each copy that holds a mark which does not count.

    Each service, in each language, adds its own words to the file's name.
    """
    copies = (path for path in sorted(folder.root.iterdir()) if _is_a_copy(path, folder.marks))
    return [line for path in copies if (line := _compared(path, folder.marks, run))]


def _is_a_copy(path: Path, marks: Path) -> bool:
    name = path.name.lower()
    return name != marks.name and name.startswith(marks.stem) and name.endswith(marks.suffix)


def _compared(copy: Path, marks: Path, run: ClassRun) -> str:
    message = _(
        "{file} looks like a conflicted copy of marks.csv, and its marks do not count. {details} "
        "Give those that should, then remove the copy."
    )
    try:
        theirs, ours = run.marks_file(copy).read(), run.marks_file(marks).read()
    except UserError as error:
        return message.format(file=copy.name, details=error)
    others = [f"{id.student} ({id.label})" for id, mark in theirs.items() if ours.get(id) != mark]
    if not others:
        return ""
    names = ", ".join(others[:_MOST_NAMED])
    if len(others) > _MOST_NAMED:
        names += "…"
    return message.format(
        file=copy.name, details=_("They differ for: {names}.").format(names=names)
    )
