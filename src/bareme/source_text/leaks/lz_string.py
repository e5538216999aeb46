"""Reading lz-string, the compression with which marimo and other sites put code in an address."""

from collections.abc import Iterator
from contextlib import suppress
from string import ascii_lowercase, ascii_uppercase, digits

_VALUES = {c: value for value, c in enumerate(ascii_uppercase + ascii_lowercase + digits + "+-")}
_VALUES["/"] = _VALUES["-"]  # its variant for base64
_NEW_BYTE, _NEW_CHARACTER, _END = range(3)


def decompressed(packed: str, most: int) -> str:
    """The text that lz-string packed, cut soon after `most` characters. Empty for other data."""
    bits = (_VALUES[character] >> shift & 1 for character in packed for shift in range(5, -1, -1))
    words = ["", "", ""]  # the first three codes are orders
    pieces: list[str] = []
    length = 0
    with suppress(LookupError, StopIteration):
        while length < most:
            code = _number(bits, len(words).bit_length())
            if code == _END:
                break
            if code in (_NEW_BYTE, _NEW_CHARACTER):
                words.append(chr(_number(bits, 8 if code == _NEW_BYTE else 16)))
                code = len(words) - 1
            # A code may stand for the very word that it is about to define.
            word = pieces[-1] + pieces[-1][0] if code == len(words) else words[code]
            if pieces:
                words.append(pieces[-1] + word[0])
            pieces.append(word)
            length += len(word)
        return "".join(pieces)
    return ""


def _number(bits: Iterator[int], width: int) -> int:
    number = 0
    for rank in range(width):
        number |= next(bits) << rank
    return number
