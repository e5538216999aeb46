"""The language of messages."""

import gettext
import locale
import os
import sys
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


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    if code == "en":
        return gettext.NullTranslations()
    with (Path(__file__).parent / "locale" / f"{code}.mo").open("rb") as file:
        return gettext.GNUTranslations(file)


def _(message: str) -> str:
    return _catalogue(_language).gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(_language).ngettext(singular, plural, count)


def localised(text: Text) -> str:
    """The current language's version, else whichever the teacher wrote."""
    if isinstance(text, str):
        return text
    return text.get(_language) or text.get("en") or next(iter(text.values()), "")
