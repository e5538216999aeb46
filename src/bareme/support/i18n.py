"""The language of messages."""

import gettext
import locale
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

Text = str | dict[str, str]
"""A teacher's words: one string, or one for each language."""

_language = "en"


def system_language() -> str:
    """French when the user's locale is, otherwise English."""
    names = (os.environ.get(key) for key in ("LC_ALL", "LC_MESSAGES", "LANG", "LANGUAGE"))
    name = next(filter(None, names), "")
    if not name and sys.platform == "win32":
        name = locale.getlocale()[0] or ""
    return "fr" if name.lower().startswith("fr") else "en"


def set_language(code: str) -> None:
    global _language
    _language = code


def language() -> str:
    return _language


@contextmanager
def speaking(code: str) -> Iterator[None]:
    spoken = language()
    set_language(code)
    try:
        yield
    finally:
        set_language(spoken)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    catalogue = gettext.NullTranslations()
    if code == "en":
        return catalogue
    for path in sorted((Path(__file__).parents[1] / "locale" / code).glob("*.mo")):
        with path.open("rb") as file:
            catalogue.add_fallback(gettext.GNUTranslations(file))
    return catalogue


def load_catalogues() -> None:
    """Read the translations now, in a process that will not be able to later."""
    _catalogue("fr")


def N_(message: str) -> str:
    """Marks a message for the catalogues, when it is translated only where it is shown."""
    return message


def _(message: str) -> str:
    return _catalogue(_language).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(_language).ngettext(singular, plural, count)


def localised(text: Text) -> str:
    """The current language's version, else whichever the teacher wrote."""
    if isinstance(text, str):
        return text
    return text.get(_language) or text.get("en") or next(iter(text.values()), "")
