"""Finding a piece of code or a sentence, whatever its layout, its case and its quotes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from bareme.source_text.lexing import statement_ends
from bareme.source_text.python_text import masked

_QUOTE = re.compile('["‘’“”«»]')
_UNSEEN = re.compile(r"[\u00ad\u200b\ufeff]|\\(?=[^\w\\]|_)")
_MARGIN = re.compile(r"([\n\r])(?:[ \t]*(?:[#>]|\.\.\.|--))+")
_TOKEN = re.compile(r"\w+|[^\s']")
_CLOSERS = frozenset(")]}")
_MOST_TOKENS = 200
_OPENS_A_PIECE = re.compile(r"(?:[\n\r`#:;'|]|--|\*\*|>>>|[\n\r][ \t\d.*-]*)[ \t]*$")
_ENDS_A_PIECE = re.compile(r"[ \t]*(?:[\n\r`#;'|]|\*\*|-->|\.\s|\.?$)")
_ONLY_A_STRING = re.compile(r'[rbfu]{0,2}"+', re.IGNORECASE)


def simplified(text: str) -> str:
    """The text in lower case, with one kind of quote, and without what starts the lines of a
    comment, a quotation or a doctest.

    The number of a line is the count of the LFs before it.
    """
    text = _QUOTE.sub("'", _UNSEEN.sub("", "\n" + text.lower()))
    return _MARGIN.sub(r"\1", text.replace("\u2212", "-"))


def line_of(found: re.Match[str]) -> int:
    return found.string.count("\n", 0, found.start())


@dataclass(frozen=True)
class Phrase:
    """A line of code or a sentence to search for. If it `is_prose`, anything but letters and digits
    may lie between its tokens."""

    tokens: tuple[str, ...]
    is_prose: bool = False

    @classmethod
    def of_code(cls, code: str) -> "Phrase":
        return cls(tuple(_TOKEN.findall(re.sub(r",(?=\s*[)\]}])", "", simplified(code)))))

    @classmethod
    def of_words(cls, text: str) -> "Phrase":
        return cls(tuple(re.findall(r"[^\W_]+", text.lower())), is_prose=True)

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        tokens = self.tokens[:_MOST_TOKENS]
        pattern = re.escape(tokens[0])
        if tokens[0][0].isalnum():  # a pattern that starts with plain text is found much faster
            pattern += rf"(?<!\w{pattern})"
        for token in tokens[1:]:
            pattern += self._gap_before(token) + ("[.,]" if token == "." else re.escape(token))
        return re.compile(pattern + (r"(?!\w)" if tokens[-1][-1].isalnum() else ""))

    def _gap_before(self, token: str) -> str:
        if self.is_prose:
            return r"[\W_]*+"
        return r"[\s',]*+" if token in _CLOSERS else r"[\s']*+"  # a comma may trail

    def places(self, text: str) -> Iterator[re.Match[str]]:
        """Where the phrase is in a text that has been `simplified`."""
        if self.tokens and all(token in text for token in self.tokens[:_MOST_TOKENS]):
            yield from self.pattern.finditer(text)

    def is_in(self, text: str) -> bool:
        return any(self.places(text))


def stands_alone(found: re.Match[str]) -> bool:
    """Whether what was found is a whole line, or a whole piece of code in a sentence."""
    before = found.string[max(found.start() - 80, 0) : found.start()]
    return bool(_OPENS_A_PIECE.search(before) and _ENDS_A_PIECE.match(found.string, found.end()))


def lines_of_code(code: str) -> Iterator[tuple[int, str]]:
    """The logical lines, each with the number where it starts, and without comments or docstrings.
    The code need not compile."""
    mask = masked(code)
    start, number = 0, 1
    for end in (*statement_ends(code), len(code)):
        written, hidden = code[start:end], mask[start:end]
        line = "".join(c for c, m in zip(written, hidden, strict=True) if m != "#").strip()
        if line and not _ONLY_A_STRING.fullmatch(hidden.replace("#", "").strip()):
            yield number, line
        start, number = end + 1, number + written.count("\n") + 1
