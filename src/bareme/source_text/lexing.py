"""The tokens and statements of text that may not compile, found without parsing it."""

import re
from collections.abc import Iterator
from itertools import accumulate

COMMENT = r"\#[^\n]*+"
# A string that is never closed runs to the end of its line, or of the file for triple quotes.
STRING = (
    r'"""(?:[^"\\]++|\\[\s\S]?|"(?!""))*+(?:""")?'
    r"|'''(?:[^'\\]++|\\[\s\S]?|'(?!''))*+(?:''')?"
    r'|"(?:[^"\\\n]++|\\[\s\S]?)*+"?'
    r"|'(?:[^'\\\n]++|\\[\s\S]?)*+'?"
)
_TOKEN = re.compile(rf"(?P<string>{STRING})|{COMMENT}|\w++|\n\s*+|\S")
_STRUCTURE = re.compile(
    rf"(?:{COMMENT}|{STRING}|\\\n)"
    r"|(?P<open>[(\[{])|(?P<close>[)\]}])"
    r"|(?P<definition>\n(?=[ \t]*+(?:def|class) ))"
    r"|(?P<end>\n)"
)


def has_more_tokens(text: str, most: int) -> bool:
    """Whether the text has over `most` tokens. A brace in a string counts as one, since the fields
    of an f-string are parsed too."""
    if len(text) <= most:
        return False
    counts = (1 + (token["string"] or "").count("{") for token in _TOKEN.finditer(text))
    return any(total > most for total in accumulate(counts))


def statement_ends(text: str, start: int = 0) -> Iterator[int]:
    """The position of each line break outside brackets and strings. A definition ends a
    statement even if its brackets are still open."""
    depth = 0
    for token in _STRUCTURE.finditer(text, start):
        if token["open"]:
            depth += 1
        elif token["close"]:
            depth = max(depth - 1, 0)
        elif token["definition"] or (token["end"] and not depth):
            depth = 0
            yield token.start()
