"""The language of what an import writes for students: the one that the teacher writes in.

English is also what a computer speaks when nobody has chosen, so a source in French gets French
even then. What the import tells the teacher stays in the command's language.
"""

import re
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from contextvars import ContextVar
from itertools import islice
from pathlib import Path

from bareme.source_text.notebooks import DamagedNotebook, read_cells
from bareme.support.decoding import decode
from bareme.support.i18n import language, speaking
from bareme.support.text import unaccented

# Common in a statement, and neither a keyword of Python or SQL nor a likely variable.
_FRENCH = frozenset(
    """le la les un une des du de est sont qui que dans pour avec sur chaque renvoie renvoyer
    retourne affiche afficher ecrire ecrivez fonction corrige exercice""".split()
)
_ENGLISH = frozenset(
    "the of that which this an to are each returns prints should given function exercise".split()
)
_SUFFIXES = (".py", ".ipynb", ".md", ".sql")
_MOST_FILES = 30

_is_french = ContextVar("is_french", default=False)


@contextmanager
def reading(source: Path) -> Iterator[None]:
    """While a source is read, `for_students` speaks its language."""
    token = _is_french.set(_is_in_french(source))
    try:
        yield
    finally:
        _is_french.reset(token)


def for_students() -> AbstractContextManager[None]:
    """Sets the language of a message that goes into a template or a statement."""
    return speaking("fr" if _is_french.get() else language())


def _is_in_french(source: Path) -> bool:
    paths = sorted(source.rglob("*")) if source.is_dir() else [source]
    files = (path for path in paths if path.suffix.lower() in _SUFFIXES and path.is_file())
    words = re.findall(r"\w+", unaccented("\n".join(map(_text_of, islice(files, _MOST_FILES)))))
    french, english = _FRENCH.intersection(words), _ENGLISH.intersection(words)
    return len(french) >= 2 and len(french) > 2 * len(english)


def _text_of(file: Path) -> str:
    text = decode(file.read_bytes())
    if file.suffix.lower() == ".ipynb":
        with suppress(DamagedNotebook):
            return "\n".join(cell.source for cell in read_cells(text))
    return text
