"""Text from outside, made easy to compare and safe to show."""

import re
import unicodedata

_LETTERS = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_REGIONAL_FLAG = "\U0001f3f4[\U000e0061-\U000e007a]{4,6}\U000e007f"
_UNUSUAL = re.compile(rf"{_REGIONAL_FLAG}|[^\n -~]")
_JOINERS = "\u200c\u200d"
_FIRST_JOINING_SCRIPT = "\u0600"  # Arabic; the Indic scripts and emoji come later


def unaccented(text: str) -> str:
    """The text in lower case, as someone with no accents on their keyboard would type it."""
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


def abridged(text: str, longest: int) -> str:
    """The text, or else its first `longest` characters and an ellipsis."""
    return text if len(text) <= longest else text[:longest] + "…"
