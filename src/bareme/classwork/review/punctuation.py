"""Guesses at what a file that does not compile was meant to be. No line moves."""

import re
from collections.abc import Iterator
from typing import Literal

from bareme.source_text.syntax import syntax_error
from bareme.support.text import margin_of

Slip = Literal["colon", "bracket", "indentation", "operator", "spelling"]

_HEADER = re.compile(r"\s*(?:def|class|if|elif|else|for|while|try|except|finally|with)\b")
_STRING = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\"""")
_CODE = re.compile(rf"(?:{_STRING.pattern}|[^#])*")  # a quote that is never closed opens no string
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_LONGEST_LINE = 300
_RESPELLINGS: tuple[tuple[Slip, str, str], ...] = (
    ("operator", r"(?<![=!<>+\-*/%:])=(?![=<>])", "=="),
    ("operator", r"=<", "<="),
    ("operator", r"=>", ">="),
    ("operator", r"<>|=!|=/=", "!="),
    ("operator", r"===", "=="),
    ("operator", r"&&", "and"),
    ("operator", r"\|\|", "or"),
    ("operator", r"\+\+$", " += 1"),
    ("operator", r"--$", " -= 1"),
    ("colon", r"[:;]$", ""),
    ("colon", r";$", ":"),
    ("spelling", r"\belse\s*if\b|\belsif\b|\belse(?=\s+[^\s:])", "elif"),
    ("spelling", r"\belif(?=\s*:)", "else"),
    ("spelling", r"\b(?:Return|retrun|retun|reutrn|retourner?)\b", "return"),
    ("spelling", r"\bDef\b", "def"),
    ("spelling", r"\bIf\b", "if"),
    ("spelling", r"\bElse\b", "else"),
    ("spelling", r"\bFor\b", "for"),
    ("spelling", r"\bWhile\b", "while"),
    ("spelling", r"(?<=\bprint)\s+([^\s(].*)", r"(\1)"),
    ("spelling", r"(?<=[\w)\]])(?= +[\w(\[])", ","),
)


def split_comment(line: str) -> tuple[str, str]:
    """The code, and the comment with the spaces before it."""
    match = _CODE.match(line[:_LONGEST_LINE])
    code = (match[0] if match else line).rstrip()
    return code, line[len(code) :]


def error_line(text: str) -> int | None:
    """The index of the line that Python stops at, or None if the text compiles."""
    error = syntax_error(text)
    return min(max(error.lineno or 1, 1), text.count("\n") + 1) - 1 if error else None


def repairs(text: str) -> Iterator[tuple[Slip, str]]:
    """Yields the text with one slip mended so that Python reads further, likeliest first."""
    at = error_line(text)
    if at is None:
        return
    lines, seen = text.split("\n"), {text}
    for slip, changed in _guesses(lines, at):
        guess = "\n".join(changed)
        if guess not in seen:
            seen.add(guess)
            further = error_line(guess)
            if further is None or further > at:
                yield slip, guess


def _guesses(lines: list[str], at: int) -> Iterator[tuple[Slip, list[str]]]:
    before = [index for index in range(at) if split_comment(lines[index])[0].strip()]
    for index in (at, *before[-1:]):  # Python often notices a slip one line late
        code, comment = split_comment(lines[index])
        if len(code) < _LONGEST_LINE:
            for slip, respelt in _respellings(code):
                yield slip, [*lines[:index], respelt + comment, *lines[index + 1 :]]
    for changed in _reindented(lines, at, before):
        yield "indentation", changed


def _respellings(code: str) -> Iterator[tuple[Slip, str]]:
    if _HEADER.match(code) and not code.endswith(":"):
        yield "colon", code + ":"
    for balanced in _balanced(code):
        yield "bracket", balanced
    for slip, pattern, replacement in _RESPELLINGS:
        for match in re.finditer(pattern, code):
            yield slip, code[: match.start()] + match.expand(replacement) + code[match.end() :]


def _balanced(code: str) -> Iterator[str]:
    """Yields the line with a bracket or a quote added, removed or changed."""
    masked = _STRING.sub(lambda string: "_" * len(string[0]), code)
    ends = [match.end() for match in re.finditer(r"\w+|[)\]}]", masked)][::-1]
    missing = [quote for quote in "'\"" if quote in masked]
    for opener, closer in _CLOSERS.items():
        excess = masked.count(opener) - masked.count(closer)
        if excess > 0:
            missing.append(closer)
        for index in reversed(range(len(code))):
            if excess < 0 and masked[index] == closer:
                for other in ("", *_CLOSERS.values()):
                    yield code[:index] + other + code[index + 1 :]
    for sign in missing:
        yield from (code[:end] + sign + code[end:] for end in ends)
    for index, character in enumerate(masked):
        if character in _CLOSERS and _CLOSERS[character] in missing:
            yield code[:index] + code[index + 1 :]


def _reindented(lines: list[str], at: int, before: list[int]) -> Iterator[list[str]]:
    """Yields the file with its tabs expanded, then with the faulty line at each indentation used
    above it: alone, or with the lines aligned under it. The line before it is tried too."""
    if any("\t" in margin_of(line) for line in lines):
        for width in (4, 8):
            yield [margin_of(line).expandtabs(width) + line.lstrip() for line in lines]
    above = [margin_of(lines[index]) for index in reversed(before[-20:])] or [""]
    own, end = margin_of(lines[at]), at + 1
    while end < len(lines) and lines[end].strip() and lines[end].startswith(own):
        end += 1
    for indent in dict.fromkeys([*above, above[0] + "    "]):
        for stop in (at + 1, end):
            moved = [indent + line[len(own) :] for line in lines[at:stop]]
            yield [*lines[:at], *moved, *lines[stop:]]
        if before:
            last = before[-1]
            yield [*lines[:last], indent + lines[last].lstrip(), *lines[last + 1 :]]
