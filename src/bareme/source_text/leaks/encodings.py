"""Undoing the ways in which a text is written inside another: escapes, markup, base64."""

import base64
import html
import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from urllib.parse import unquote, unquote_plus

from bareme.source_text.leaks import lz_string

_ESCAPE = re.compile(r"""\\(?:u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[nrt"'/\\])""")
_CONTROLS = {"n": "\n", "r": "\n", "t": "\t"}
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_TAG = re.compile(r"""</?([a-zA-Z][\w:-]*)(?:\s+[\w:-]+\s*=[^<>]*)?\s*/?>""")
_BREAKING_TAGS = {"br", "p", "div", "li", "tr", "pre", "code", "line-break", "summary", "details"}
_SPACING_TAGS = {"td", "th", "tab", "s"}
_ENTITY = re.compile(r"&#?\w+;")
_PERCENTS = re.compile(r"(?:%[0-9a-fA-F]{2})+")
_QUERY = re.compile(r"""[?#][\w/-]{1,40}[=/][^\s"<>]+""")
_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{16,}+(?:(?<=[^\s]{60})[\n\r]++[A-Za-z0-9+/]++)*")
_LONGEST_PLAIN_WORD = 16
_ZLIB_OR_GZIP, _BARE_DEFLATE = 47, -15


def unescaped(text: str) -> Iterator[str]:
    """The text after each layer is taken off. Only its own lines end with LF, so that they can
    still be counted: a line break that was encoded becomes CR."""
    layers: list[tuple[re.Pattern[str], Callable[[re.Match[str]], str]]] = [
        (_ESCAPE, _escaped_character),
        (_COLOUR, lambda _found: ""),
        (_ENTITY, lambda found: html.unescape(found[0])),
        (_PERCENTS, lambda found: unquote(found[0])),
    ]
    for _round in range(3):
        before = text
        for pattern, meaning in layers:
            if (plainer := _replaced(pattern, meaning, text)) != text:
                text = plainer
                yield text
        if text == before:
            break
    # Tags go last, since their attributes may hold code too.
    if (plainer := _replaced(_TAG, _in_place_of_tag, text)) != text:
        yield plainer


def _replaced(pattern: re.Pattern[str], meaning: Callable[[re.Match[str]], str], text: str) -> str:
    return pattern.sub(lambda f: meaning(f).replace("\n", "\r") + "\n" * f[0].count("\n"), text)


def _escaped_character(found: re.Match[str]) -> str:
    letter, number = found[0][1], found[0][2:]
    return chr(int(number, 16)) if number else _CONTROLS.get(letter, letter)


def _in_place_of_tag(tag: re.Match[str]) -> str:
    name = tag[1].lower().rpartition(":")[2]
    if name in _BREAKING_TAGS:
        return "\n"
    return " " if name in _SPACING_TAGS else ""


def packed_in(text: str, most: int) -> Iterator[tuple[int, bytes]]:
    """What the text carries in its addresses or as base64, each with its position. None is much
    longer than `most` bytes."""
    for query in _QUERY.finditer(text):
        for parameter in re.split("[?#&]", query[0]):
            for value in _values_of(re.sub(r"^[\w/-]{1,20}?[=/]", "", parameter), most):
                yield query.start(), value.encode(errors="replace")
    for found in _BASE64.finditer(text):
        # Base64 has slashes, but so has the path that may lead to it.
        starts = [0, *(slash.end() for slash in re.finditer("/", found[0][:40]))]
        for start in starts:
            if data := _from_base64(found[0][start:], most):
                yield found.start(), data


def _values_of(written: str, most: int) -> set[str]:
    if len(written) < _LONGEST_PLAIN_WORD:
        return set()
    unpacked = lz_string.decompressed(unquote(written), most)
    return {unquote(written), unquote_plus(written), unpacked} - {written, ""}


def _from_base64(written: str, most: int) -> bytes:
    """The decoded data, only if it is a text or an archive: any long word is valid base64."""
    with suppress(ValueError):
        written = "".join(written.split())
        if len(written) % 4 == 1:  # no base64 has that length, so the last character is a stray
            written = written[:-1]
        data = base64.urlsafe_b64decode(written + "==")
        data = inflated(data, most) or data
        if data.startswith((b"PK\3\4", b"%PDF", b"\xff\xfe")) or _is_readable(data[:400]):
            return data
    return b""


def _is_readable(data: bytes) -> bool:
    text = data.decode(errors="replace")
    return sum(c == "\ufffd" or not (c.isprintable() or c.isspace()) for c in text) < len(text) / 8


def inflated(data: bytes, most: int) -> bytes:
    """At most `most` bytes of what zlib, gzip or bare deflate compressed. Empty for other data."""
    for form in (_ZLIB_OR_GZIP, _BARE_DEFLATE):
        with suppress(zlib.error):
            reader = zlib.decompressobj(form)
            content = reader.decompress(data, most)
            if form == _ZLIB_OR_GZIP or (reader.eof and not reader.unused_data):
                return content
    return b""
