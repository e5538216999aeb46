"""Text from outside: decoded as editors save it, and made safe to show."""

import codecs
import re
import unicodedata

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNUSUAL = re.compile(r"[^\n -~]")


def decode(data: bytes) -> tuple[str, str]:
    """The text, with every line ending as LF, and the name of the encoding that read it."""
    marked = [name for mark, name in _MARKS if data.startswith(mark)]
    for encoding in (*marked, "utf-8", "cp1252", "latin-1"):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        break
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def printable(text: str) -> str:
    """The text with control, formatting and surrogate characters spelt out. Keeps LF and tab."""

    def spell(match: re.Match[str]) -> str:
        character = match[0]
        harmful = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        if (harmful and character != "\t") or character in "\ufffe\uffff":
            return character.encode("unicode_escape").decode()
        return character

    return _UNUSUAL.sub(spell, text)
