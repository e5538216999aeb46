"""Text from outside: decoded as editors save it, and made safe to show."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_CODING_LINE = re.compile(rb"(?:[^\r\n]*\r?\n)??[ \t]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
_LEGACY_CHARSETS = ("iso8859", "cp12", "cp4", "cp8", "cp9", "mac", "koi8", "shift", "gb", "euc")
_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_REGIONAL_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_UNUSUAL = re.compile(rf"{_REGIONAL_FLAG}|[^\n -~]")
_JOINERS = "\u200c\u200d"
_FIRST_JOINING_SCRIPT = "\u0600"  # Arabic; the Indic scripts and emoji come later


def decode(data: bytes) -> tuple[str, str]:
    """The text, with every line ending as LF, and the name of the encoding that read it."""
    for encoding in _likely_encodings(data):
        try:
            text = data.removeprefix(codecs.BOM_UTF8).decode(encoding)
        except UnicodeDecodeError:
            continue
        break
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def _likely_encodings(data: bytes) -> Iterator[str]:
    yield from (name for mark, name in _MARKS if data.startswith(mark))
    start = data[:400]
    if b"\0" in start:  # UTF-16 with no mark: most characters have a zero for their high byte
        even, odd = start[::2].count(0), start[1::2].count(0)
        if abs(even - odd) > len(start) / 4:
            yield "utf-16-be" if even > odd else "utf-16-le"
    # UTF-8 goes before the coding line, which editors leave as it is when they convert a file.
    yield "utf-8"
    if declared := _CODING_LINE.match(start):
        with suppress(LookupError):
            name = codecs.lookup(declared[1].decode()).name
            if name.startswith(_LEGACY_CHARSETS):
                yield name
    yield from ("cp1252", "latin-1")


def with_true_coding_line(code: bytes) -> bytes:
    """Python code that was converted to UTF-8 must no longer declare another encoding."""
    declared = _CODING_LINE.match(code)
    if not declared or decode(code)[1] != "utf-8":
        return code
    return code[: declared.start(1)] + b"utf-8" + code[declared.end(1) :]


def unaccented(text: str) -> str:
    """In lower case, as someone with no accents on their keyboard would type it."""
    if not text.isascii():
        decomposed = unicodedata.normalize("NFKD", text)
        text = "".join(c for c in decomposed if not unicodedata.combining(c))
    return text.casefold().translate(_LETTERS)


def printable(text: str) -> str:
    """The text with control, formatting and surrogate characters spelt out. Keeps LF and tab, and
    what holds an emoji or a Persian word together."""

    def spell(match: re.Match[str]) -> str:
        character = match[0]
        if len(character) > 1 or (character in _JOINERS and _joins(match)):
            return character
        harmful = unicodedata.category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp")
        if (harmful and character != "\t") or character in "\ufffe\uffff":
            return character.encode("unicode_escape").decode()
        return character

    return _UNUSUAL.sub(spell, text)


def _joins(joiner: re.Match[str]) -> bool:
    index = joiner.start()
    neighbours = joiner.string[max(index - 1, 0) : index] + joiner.string[index + 1 : index + 2]
    return len(neighbours) == 2 and all(
        character >= _FIRST_JOINING_SCRIPT and unicodedata.category(character)[0] in "LMS"
        for character in neighbours
    )


def margin_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
