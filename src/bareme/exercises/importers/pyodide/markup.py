"""The Markdown of MkDocs and of the theme, as plain Markdown that gives no solution away."""

import re
import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from bareme.support.text import margin_of, unaccented

MACRO = re.compile(r"\{\{-?\s*[\w.]+\(.*?\)\s*-?\}\}|\{\{.*?\}\}", re.DOTALL)
COMMENT = re.compile(r"(?s)<!--.*?-->|\{#(?![\w-]+\s*\}).*?#\}|<(script|style)\b.*?</\1>")

_RAW = re.compile(r"\{%-?\s*raw\s*-?%\}(.*?)\{%-?\s*endraw\s*-?%\}", re.DOTALL)
_JINJA = re.compile(r"\{%.*?%\}", re.DOTALL)
_FENCE = re.compile(r"(\s*)(`{3,}|~{3,})[ {.]*([\w+-]*+)(?![=\w])[^`]*$|(\s*)(`{3,}|~{3,})[^`]*$")
_INDENTED = re.compile(r"""\s*(!!!|\?\?\?\+?|===[!+]*) *([\w -]*?) *(?:["'](.*)["'])? *$""")
_SLASHED = re.compile(r"\s*(/{3,}) *([\w-]+) *(?:\| *(.*))?$")
_HEADING = re.compile(r"\s*(#{1,6}) +(.*)")
_SNIPPET = re.compile(r"\s*;*-+8<-+(.*)")
_RULE = re.compile(r"\s*(?:---+|\[TOC\])\s*$")
_SOLUTION = re.compile(
    r"\W*(?:(?:une?|l[aes]+|ma|notre|autres?|voir|afficher|propositions?|elements?|exemple|de|d"
    r"|an?|the|show|see|model|premiere|deuxieme)\W+)*(?:solution|correction|corrige|reponse|answer)"
)
_SHOWN_AFTERWARDS = re.compile(r"\W*(?:remarques?|remarks?|rem|commentaires?|explications?)\W*$")
_KINDS_OF_A_SOLUTION = {"success", "done", "check"}
_CODE_SPAN = re.compile(r"(`+)(?:(?:#!|:::)[\w+]+ +)?(.+?)\1|(\$[^$]+\$)")
_INLINE = [
    (r"!\[[^\]]*\]\([^)]*#only-dark\)|#only-light", ""),
    (r"""\{:? *(?:(?:[.#][\w-]+|[\w-]+=(?:"[^"]*"|'[^']*'|[^\s}]+)|markdown) *)+\}""", ""),
    (r":(?:material|fontawesome|octicons|simple)-[\w-]+: ?", ""),
    (r"(==|\^\^)(?=\S)([^=^]+?)(?<=\S)\1", r"**\2**"),
    (r"""(?i)<img\b[^>]*\bsrc=["']([^"']*)["'][^>]*>""", r"![](<\1>)"),
    (r"""(?i)<a\b[^>]*\bhref=["']([^"']*)["'][^>]*>(.*?)</a>""", r"[\2](<\1>)"),
    (r"""(?i)<iframe\b[^>]*\bsrc=["']([^"']*)["'][^>]*>""", r"<\1>"),
    (r"(?i)</?(?:b|strong|summary)>", "**"),
    (r"(?i)</?(?:i|em)>", "*"),
    (r"(?i)</?(?:code|kbd|tt)>", "`"),
    (r"(?i)<sup>", "^"),
    (r"(?i)<li\b[^>]*>", "- "),
    (r"(?i)</t[dh]>|<br ?/?>", " "),
]
_TAGS = "div|span|p|center|font|u|su[bp]|[uo]l|li|t[rdh]|table|thead|tbody|iframe|details|hr|h[1-6]"
_TAG = re.compile(rf"(?i)</?(?:{_TAGS}|figure|figcaption|small|big|pre|video|source)\b[^<>]*>")
_KEYS = re.compile(r"""\+\+((?:[\w-]+|"[^"]+")(?:\+(?:[\w-]+|"[^"]+"))*)\+\+""")


class _Line(NamedTuple):
    number: int
    text: str


class Markup:
    """Converts a page, and names the blocks and the macros that it has `omitted`."""

    def __init__(self) -> None:
        self.omitted: list[str] = []
        self._first = 0

    def as_markdown(self, text: str, first: int) -> str:
        """The page from the line of index `first` on. The lines above tell which blocks are
        open."""
        self._first = first
        pieces = _RAW.split(text.expandtabs(4))
        for rank in range(0, len(pieces), 2):
            above = "".join(pieces[:rank]).count("\n")
            pieces[rank] = self._without_macros(pieces[rank], above)
        lines = [_Line(*numbered) for numbered in enumerate("".join(pieces).split("\n"))]
        kept = (line.text.rstrip() for line in self._blocks(lines) if line.number >= first)
        return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n") + "\n"

    def _without_macros(self, text: str, above: int) -> str:
        for macro in MACRO.finditer(text):
            if above + text.count("\n", 0, macro.end()) > self._first or not self._first:
                self._omit(self._first, re.split(r"[(\n]", macro[0].strip("{}- \n"))[0])
        for pattern in (MACRO, _JINJA):
            text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text)
        return text

    def _omit(self, number: int, name: str) -> None:
        if number >= self._first and name and name not in self.omitted:
            self.omitted.append(name)

    def _blocks(self, lines: list[_Line]) -> Iterator[_Line]:
        start = 0
        while start < len(lines):
            length, converted = self._block(lines[start:])
            yield from converted
            start += length

    def _block(self, lines: list[_Line]) -> tuple[int, list[_Line]]:
        """How many lines the first block has, and what it becomes."""
        (number, text), below = lines[0], lines[1:]
        margin = margin_of(text)
        if fence := _FENCE.match(text):
            ticks = fence[2] or fence[5]
            code = _until(below, rf"\s*{ticks}+\s*$")
            kept = [line for line in code if not self._is_a_snippet(line)]
            opening, closing = margin + ticks + (fence[3] or ""), margin + ticks
            whole = [_Line(number, opening), *kept, _Line(number, closing)]
            return len(code) + 2, whole if any(line.text.strip() for line in kept) else []
        if (block := _INDENTED.match(text)) and (block[2] or block[3]):
            body = _until(below, rf" {{0,{len(margin)}}}\S")
            is_folded = block[1] == "???"
            return len(body) + 1, self._titled(lines[0], block[2], block[3], is_folded, body)
        if block := _SLASHED.match(text):
            body = _until(below, rf"\s*{block[1]}\s*$")
            is_folded = block[2] == "details"
            return len(body) + 2, self._titled(lines[0], block[2], block[3], is_folded, body)
        if re.match(r"\s*<details\b", text):
            body = lines[: len(_until(lines, ".*</details>")) + 1]
            summary = re.search("<summary.*?>(.*?)</", " ".join(line.text for line in body))
            if summary and _is_a_solution("", summary[1], is_folded=True):
                self._omit(number, _inline(summary[1]))
                return len(body), []
        if (heading := _HEADING.match(text)) and _is_a_solution("", heading[2], is_folded=False):
            self._omit(number, heading[2])
            return _length_of_section(lines, len(heading[1])), []
        if self._is_a_snippet(lines[0]) or _RULE.match(text):
            return 1, []
        if re.search(r"<(?:img|iframe|div|a)\b[^>]*$", text) and below:  # a tag on several lines
            length, converted = self._block([_Line(number, f"{text} {below[0].text}"), *below[1:]])
            return length + 1, converted
        plain = _inline(text)
        # Once its tags are gone, an indented line would pass for code.
        return 1, [_Line(number, plain.lstrip() if text.lstrip().startswith("<") else plain)]

    def _titled(
        self, opening: _Line, kind: str, title: str | None, is_folded: bool, body: list[_Line]
    ) -> list[_Line]:
        """An admonition or a tab becomes its title in bold, above its content."""
        number, margin = opening.number, margin_of(opening.text)
        title = kind.partition(" ")[0].capitalize() if title is None else title
        if _is_a_solution(kind, title, is_folded):
            self._omit(number, title or kind)
            return []
        texts = textwrap.indent(textwrap.dedent("\n".join(line.text for line in body)), margin)
        body = [_Line(line.number, new) for line, new in zip(body, texts.split("\n"), strict=False)]
        heading = f"{margin}**{_inline(title).strip('* ')}**" if title else ""
        return [_Line(number, text) for text in ("", heading, "")] + list(self._blocks(body))

    def _is_a_snippet(self, line: _Line) -> bool:
        """Whether the line includes a file. It is then omitted, since that may be the solution."""
        if snippet := _SNIPPET.match(line.text):
            self._omit(line.number, snippet[1].strip("\"' "))
        return bool(snippet)


def _until(lines: list[_Line], pattern: str) -> list[_Line]:
    ends = (rank for rank, line in enumerate(lines) if re.match(pattern, line.text))
    return lines[: next(ends, len(lines))]


def _length_of_section(lines: list[_Line], level: int) -> int:
    """How many lines a heading's section has. A comment in a block of code does not end it."""
    is_code = False
    for rank, line in enumerate(lines[1:], 1):
        is_code ^= bool(_FENCE.match(line.text))
        if not is_code and (heading := _HEADING.match(line.text)) and len(heading[1]) <= level:
            return rank
    return len(lines)


def _is_a_solution(kind: str, title: str, is_folded: bool) -> bool:
    """Whether a block is to be read after the exercise. A folded remark is, and one in plain sight
    is a part of the statement."""
    title = unaccented(re.sub("<.*?>", "", _inline(title)))
    if _SOLUTION.match(title) or _SOLUTION.match(unaccented(kind)):
        return True
    is_success = not _KINDS_OF_A_SOLUTION.isdisjoint(kind.split())
    return is_folded and (is_success or bool(_SHOWN_AFTERWARDS.match(title)))


def _inline(text: str) -> str:
    """A line in plain Markdown. Code and formulas are left alone, since markup means nothing in
    them."""
    spans = [f[3] or f"{f[1]}{f[2]}{f[1]}" for f in _CODE_SPAN.finditer(text)]
    text = _CODE_SPAN.sub("\0", text.replace("\0", ""))
    for pattern, plain in _INLINE:
        text = re.sub(pattern, plain, text)
    text = _KEYS.sub(lambda keys: "`" + keys[1].replace('"', "").title() + "`", _TAG.sub("", text))
    return re.sub("\0", lambda _found: spans.pop(0), text)
