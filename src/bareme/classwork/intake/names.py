"""What the name of a file or folder tells, however it is spelt."""

import re
from collections.abc import Iterable
from typing import Literal

from bareme.support.text import printable, unaccented

Format = Literal[
    "python", "notebook", "markdown", "text", "archive", "other_archive", "document", "picture"
]

_SUFFIXES: dict[Format, str] = {
    "python": "py pyw py3",
    "notebook": "ipynb",
    "markdown": "md markdown",
    "text": "txt",
    "archive": "zip tar gz tgz bz2 xz",
    "other_archive": "rar 7z zst zipx",
    "document": "pdf doc docx odt rtf pages ppt pptx odp odg gdoc url webloc lnk",
    "picture": "jpg jpeg png heic heif gif webp bmp tif tiff svg drawio",
}
_FORMATS = {suffix: format for format, all in _SUFFIXES.items() for suffix in all.split()}
_CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini", "node_modules", "site-packages"}
_COPY_MARK = re.compile(
    r"^(copy of|copie de) "
    r"|(\s?[(\[]\d+[)\]]|[- ]\d+|[-_ ]{1,3}\(?(copy|copie)\)?){1,4}$"
)
_HANDOUT_WORDS = re.compile(
    r"\b(read ?me|lisez ?moi|licen[cs]e|requirements|statement|enonces?|sujets?|consignes?"
    r"|instructions)\b"
)
DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$)(?= *(\.|$))", re.I)
_UNWRITABLE = re.compile(rf'[<>:"\\|?*\0-\x1f\ud800-\udfff]|^[. ]*$|^{DEVICE.pattern}', re.I)
TEAM_WORD = re.compile(r"^(groupe?|grp|team|equipe|binome|trinome)(?![a-z])")
"""How a team's name often starts, once in lower case and without accents."""


def words(name: str) -> list[str]:
    """Runs of letters and runs of digits, in lower case and without accents."""
    return re.findall(r"[^\W\d_]+|\d+", unaccented(name))


def spelt(name: str) -> str:
    """The words with a space around each, so that `in` finds whole words."""
    return f" {' '.join(words(name))} "


def key(name: str) -> str:
    return "".join(words(name))


def split_format(name: str) -> tuple[str, Format | None]:
    """The name without its known suffixes, and its format. `x.py.txt` is Python."""
    format: Format | None = None
    while True:
        stem, _dot, suffix = name.rpartition(".")
        suffix = suffix.partition("(")[0].strip().lower()  # browsers write `x.py (1).txt`
        if suffix == "json" and stem.lower().endswith(".ipynb"):
            suffix = "txt"
        if not stem or suffix not in _FORMATS:
            return name, format
        name, format = stem, _FORMATS[suffix] if format in (None, "text") else format


def stem_keys(name: str) -> tuple[str, str]:
    """The key of a file's stem, then the same without what marks a copy: ` (1)`, `-1`, ` copy`."""
    stem = split_format(name)[0][:100].casefold()
    return key(stem), key(_COPY_MARK.sub("", stem))


def holds_code(name: str) -> bool:
    return split_format(name)[1] in ("python", "notebook", "archive")


def is_clutter(name: str) -> bool:
    """Whether systems or editors leave such a file behind."""
    hidden = name.startswith((".", "~$")) and not name.startswith("../")
    return hidden or name.endswith("~") or name.lower() in _CLUTTER


def is_inner_path(path: str) -> bool:
    """Whether any system can write this path, with `/`, inside a folder."""
    return not any(_UNWRITABLE.search(part) or len(part) > 100 for part in path.split("/"))


def is_handout(name: str) -> bool:
    """Whether it is named like a statement or a read-me."""
    return bool(_HANDOUT_WORDS.search(" ".join(words(name))))


def shown(name: str) -> str:
    """A name or path as one harmless line of bounded length."""
    short = name if len(name) <= 200 else f"{name[:100]}…{name[-99:]}"
    return printable(short).replace("\n", "\\n")


def listed(names: Iterable[str], most: int = 10) -> str:
    ordered = sorted(set(names))
    more = [f"… (+{len(ordered) - most})"] if len(ordered) > most else []
    return ", ".join([*map(shown, ordered[:most]), *more])
