"""Which file is the starter of a correction."""

import re
from collections.abc import Iterator
from pathlib import Path

from bareme.exercises.importers.documents import SUFFIXES
from bareme.exercises.importers.layout import files_in, text_of
from bareme.exercises.importers.sketch import CORRECTION_WORDS, STARTER_WORDS, Unusable
from bareme.support.i18n import _
from bareme.support.text import unaccented

_FOLDERS_UP = 3


def obvious_starter(correction: Path) -> Path | None:
    """The starter that the names point to: `sujet/tp.py` for `corrige/tp.py`, `tp.py` for
    `tp_corr.py`, or `starter/tp.py` for `tp.py`."""
    correction = correction.absolute()
    is_marked = _says(CORRECTION_WORDS, correction.stem)
    if not is_marked and _says(STARTER_WORDS, correction.stem):
        return None
    ranked = []
    for folder, is_for_students, is_apart in _places(correction):
        for file in _namesakes(correction, folder):
            suffix, is_named_so = file.suffix.lower(), _says(STARTER_WORDS, file.stem)
            if is_marked or is_apart or is_named_so:
                is_a_page = suffix == ".md"  # which may only be the statement
                is_doubtful = not (is_for_students or is_named_so)
                ranked.append((is_a_page, is_doubtful, SUFFIXES.index(suffix), file))
    return min(ranked)[-1] if ranked else None


def _namesakes(correction: Path, folder: Path) -> Iterator[Path]:
    """The files that have its name, but for words of their role, and that are no correction."""
    for file in folder.iterdir():
        is_alike = _bare(file.stem) == _bare(correction.stem) and file.suffix.lower() in SUFFIXES
        if is_alike and file.is_file() and not _says(CORRECTION_WORDS, file.stem):
            yield file


def _places(correction: Path) -> Iterator[tuple[Path, bool, bool]]:
    """The folders in which to look for a starter. Each comes with whether its name says that it is
    for students, and whether it is apart from the corrections."""
    yield correction.parent, False, False
    yield from ((folder, True, True) for folder in _starter_folders(correction.parent, ()))
    for above in correction.parents[:_FOLDERS_UP]:
        if _says(CORRECTION_WORDS, above.name):
            below = correction.parent.relative_to(above)
            twins = (folder / below for folder in _starter_folders(above.parent, _bare(above.name)))
            yield from ((folder, True, True) for folder in twins if folder.is_dir())
            if not _bare(above.name) and (above.parent / below).is_dir():
                yield above.parent / below, False, True


def _starter_folders(parent: Path, words: tuple[str, ...]) -> list[Path]:
    folders = (path for path in sorted(parent.iterdir()) if _says(STARTER_WORDS, path.name))
    return [folder for folder in folders if folder.is_dir() and _bare(folder.name) == words]


def chosen_starter(correction: Path, given: Path) -> Path:
    """The starter that was `given`. In a folder, that is the correction's namesake, or else the
    file that names most of its functions."""
    if given.is_file():
        return given
    names = set(re.findall(r"\b(?:def|class) +(\w+)", text_of(correction)))

    def likeness(file: Path) -> tuple[object, ...]:
        shared = len(names.intersection(re.findall(r"\w+", text_of(file))))
        in_common = len(set(_bare(str(file.parent))) & set(_bare(str(correction.parent))))
        is_namesake = _bare(file.stem) == _bare(correction.stem)
        return shared > 0, file.suffix.lower() != ".md", is_namesake, shared, in_common

    files = (file for file in files_in(given) if file.suffix.lower() in SUFFIXES)
    others = [file for file in files if not file.samefile(correction)]
    best = max(others, key=likeness, default=None)
    if best is None or not likeness(best)[0]:
        message = _("no file of {folder} names its functions; give its own starter, or none")
        raise Unusable(message.format(folder=given))
    return best


def _words(name: str) -> list[str]:
    return re.findall(r"[a-z]+|\d+", unaccented(name).replace("a_completer", "acompleter"))


def _says(pattern: str, name: str) -> bool:
    return any(re.fullmatch(pattern, word) for word in _words(name))


def _bare(name: str) -> tuple[str, ...]:
    """The words of a name, but for those that say that it is a correction or a starter."""
    roles = f"{CORRECTION_WORDS}|{STARTER_WORDS}"
    return tuple(word for word in _words(name) if not re.fullmatch(roles, word))
