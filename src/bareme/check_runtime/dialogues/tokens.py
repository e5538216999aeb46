"""A printed line as words, numbers and symbols, and the ways in which two lines can be the same."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from decimal import Context, Decimal
from functools import lru_cache

from bareme.protocol.variants import LENIENCIES
from bareme.support.text import unaccented

_NUMBER = r"(?:(?<![\w)])-)?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,3}\b)?"
TOKEN = re.compile(rf"(?P<number>{_NUMBER})|(?P<word>[^\W0-9_]+)|(?P<symbol>\S)(?P=symbol)*")
"""A run of one symbol, such as `####`, is one token."""

_PUNCTUATION = frozenset(".,;:!?¡¿'\"()«»“”")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "−": "-", "–": "-", "…": "...", "→": "->"})
_SPACE_NOT_BETWEEN_DIGITS = re.compile(r"(?<![0-9]) | (?![0-9])")
_GROUPED_DIGITS = re.compile(r"(?<![0-9.,])[0-9]{1,3}([ ,_])[0-9]{3}(?:\1[0-9]{3})*(?![0-9])")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_INVITES = re.compile(
    r"\W*(please|enter|type|give|input|choose|what|how|which|veuillez"
    r"|(entre|tape|donne|indique)[rz]?|(saisi|choisi)(r|s|ssez)|quel(le)?s?|combien)\b"
)
_WITHOUT_FLOAT_NOISE = Context(prec=11)
_LONGEST_NUMBER = 300


def as_seen(line: str) -> str:
    """The line without what a terminal does not show, in the characters of a keyboard."""
    return unicodedata.normalize("NFC", _COLOUR.sub("", line)).translate(_TYPOGRAPHY).rstrip()


def is_number(token: str) -> bool:
    return token[-1] in "0123456789"


def is_punctuation(token: str) -> bool:
    return token[0] in _PUNCTUATION


def has_words(text: str) -> bool:
    return any(map(str.isalpha, text))


def asks(line: str) -> bool:
    """Does the line read like a prompt, in English or in French?"""
    return line.rstrip().endswith(("?", ":", ">")) or bool(_INVITES.match(unaccented(line)))


def tokens_in(text: str) -> list[str]:
    """The tokens, in lower case and with no accent. Numbers are as they were written."""
    return [found[0] for found in TOKEN.finditer(unaccented(text))]


def words_in(text: str) -> set[str]:
    return set(filter(has_words, tokens_in(text)))


def plain(token: str) -> str:
    """One spelling for each number: `2.50` is `2.5`, and `3.0000000000000004` is `3`."""
    if not is_number(token) or len(token) > _LONGEST_NUMBER:
        return token
    number = Decimal(token)
    if number != number.to_integral_value():
        number = _WITHOUT_FLOAT_NOISE.plus(number)
    text = f"{number:f}" if number else "0"
    return text.rstrip("0").rstrip(".") if "." in text else text


def is_rounded(one: str, other: str) -> bool:
    """Are they one number, cut at different decimals? `3` for `3.2` is more often a slip."""
    if not (is_number(one) and is_number(other)) or len(one + other) > _LONGEST_NUMBER:
        return False
    numbers = Decimal(one), Decimal(other)
    coarser, finer = sorted((int(number.as_tuple().exponent) for number in numbers), reverse=True)
    tolerance = Decimal(5).scaleb(coarser - 1)
    return finer < coarser < 0 and abs(numbers[0] - numbers[1]) <= tolerance


def readings(line: str) -> list[str]:
    """The ways to read a line: a comma or a space between digits may be inside one number."""
    line = " ".join(line.split())
    ungrouped = _GROUPED_DIGITS.sub(lambda found: found[0].replace(found[1], ""), line)
    with_points = (_DECIMAL_COMMA.sub(".", text) for text in (line, ungrouped))
    return list(dict.fromkeys([line, ungrouped, *with_points]))


@lru_cache(maxsize=4096)
def keys_of(line: str) -> frozenset[str]:
    """The keys of a line. Two lines that share one are the same, but for `LENIENCIES`."""
    return frozenset(_keys(line, LENIENCIES))


def differences(expected: str, actual: str) -> list[str]:
    """For two lines that share a key: which of `LENIENCIES` they differ in."""
    if expected == actual:
        return []

    def differ_in(aspect: str) -> bool:
        others = set(LENIENCIES) - {aspect}
        return set(_keys(expected, others)).isdisjoint(_keys(actual, others))

    return list(filter(differ_in, LENIENCIES))


def _keys(line: str, ignored: Collection[str]) -> Iterator[str]:
    if "accents" in ignored:
        line = "".join(unaccented(c).upper() if c.isupper() else unaccented(c) for c in line)
    if "case" in ignored:
        line = line.casefold()
    texts = [line]
    if "numbers" in ignored:
        spelt = [line, *readings(line)[1:]]
        texts += (TOKEN.sub(lambda found: plain(found[0]), text) for text in spelt)
    if "spacing" in ignored:
        return (_SPACE_NOT_BETWEEN_DIGITS.sub("", " ".join(text.split())) for text in texts)
    return iter(texts)
