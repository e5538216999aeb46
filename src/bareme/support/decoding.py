"""Turning a file's bytes into text."""

import codecs
import re

import chardet
from chardet.registry import lookup_encoding

# What editors and spreadsheets save in Western Europe. Given every code page to choose from,
# chardet misreads a short French text about once in six.
_USUAL_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()
_CODING_LINE = re.compile(rb"(?:[^\r\n]*\r?\n)??[ \t]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")


def encoding_of(data: bytes) -> str:
    """Name Python's codec for these bytes. ASCII counts as UTF-8, and binary data as cp1252."""
    # chardet obeys a coding line only if its encoding is among those that it may choose.
    line = _CODING_LINE.match(data)
    declared = line and lookup_encoding(line[1].decode())
    name = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=[*_USUAL_ENCODINGS, declared or "utf-8"],
        compat_names=False,
    )["encoding"]
    return "utf-8" if name == "ascii" else name or "cp1252"


def text_and_encoding(data: bytes) -> tuple[str, str]:
    """The text, with every line ending as LF, and the codec that gave it."""
    encoding = encoding_of(data)
    text = data.removeprefix(codecs.BOM_UTF8).decode(encoding, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n"), encoding


def decode(data: bytes) -> str:
    return text_and_encoding(data)[0]


def with_true_coding_line(code: bytes) -> bytes:
    """Python code that was converted to UTF-8 must no longer declare another encoding."""
    declared = _CODING_LINE.match(code)
    if not declared or encoding_of(code) != "utf-8":
        return code
    return code[: declared.start(1)] + b"utf-8" + code[declared.end(1) :]
