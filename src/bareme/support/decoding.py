"""Turning a file's bytes into text."""

import codecs
import re

import chardet

# What editors and spreadsheets save in Western Europe. Given every code page to choose from,
# chardet takes a short French text for Arabic or Russian about once in twenty.
_USUAL_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()
_CODING_LINE = re.compile(rb"(?:[^\r\n]*\r?\n)??[ \t]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)")
# Python obeys a coding line, so chardet may then choose any code page. One that names UTF-8 is no
# evidence, since editors write it whatever they save.
_NAMES_A_CODE_PAGE = re.compile(
    rb"(?:.*\n)?[ \t]*#.*coding[:=][ \t]*(?i:iso|latin|cp|windows|mac|koi|shift|sjis|gb|euc|big5)"
)


def encoding_of(data: bytes) -> str:
    """Name Python's codec for these bytes. ASCII counts as UTF-8, and binary data as cp1252."""
    name = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        include_encodings=None if _NAMES_A_CODE_PAGE.match(data) else _USUAL_ENCODINGS,
        compat_names=False,
    )["encoding"]
    return "utf-8" if name == "ascii" else name or "cp1252"


def decode(data: bytes) -> str:
    """The text, with every line ending as LF."""
    text = data.removeprefix(codecs.BOM_UTF8).decode(encoding_of(data), "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def with_true_coding_line(code: bytes) -> bytes:
    """Python code that was converted to UTF-8 must no longer declare another encoding."""
    declared = _CODING_LINE.match(code)
    if not declared or encoding_of(code) != "utf-8":
        return code
    return code[: declared.start(1)] + b"utf-8" + code[declared.end(1) :]
