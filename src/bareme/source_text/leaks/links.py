"""Taking a link out of a text or a notebook, and leaving its words."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from bareme.model.exercise import is_text
from bareme.source_text.leaks.passages import LONGEST_TEXT, MOST_BYTES
from bareme.support.decoding import text_and_encoding

Judge = Callable[[str], bool]
"""Whether an address is to go."""

_START = re.compile(r"\b(?:https?://|data:\w+/|www\.)", re.IGNORECASE)
_SHORTEST = 30  # a shorter address has no room for a secret
_LONGEST_TAG = 1000
_WORDS = re.compile(r"!?\[((?:[^\[\]]|\[[^\[\]]*\](?:\([^()]*\))?)*)\]\(\s*<?$")
_END_OF_LINK = re.compile(r""">?\s*(?:"[^"\n]*"|'[^'\n]*')?\s*\)(?:\{[^{}\n]*\})?""")
_DEFINITION = re.compile(r"(?m)^ {0,3}\[[^\]\n]+\]: *<?\Z")
_OPEN_TAG = re.compile(r"""<(\w+)\b[^<>]*=\s*["']?$""")


def without_links(name: str, data: bytes, is_secret: Judge) -> bytes:
    """The file without the links that `is_secret` picks. A file that is not text stays as it is."""
    is_notebook = name.endswith(".ipynb")
    is_too_long = len(data) > (MOST_BYTES if is_notebook else LONGEST_TEXT)
    if is_too_long or not is_text(data) or data.startswith(b"%PDF"):
        return data
    text, encoding = text_and_encoding(data)
    if is_notebook:
        plain = _notebook_without_links(text, is_secret)
        return data if plain == text else plain.encode()
    plain = _without_links(text, is_secret)
    return data if plain == text else plain.encode(encoding, errors="replace")


def _notebook_without_links(text: str, is_secret: Judge) -> str:
    """Clear every text of a notebook, since an output may embed a link too."""

    def cleared(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: cleared(item) for key, item in value.items()}
        if isinstance(value, str):
            return _without_links(value, is_secret)
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            plain = _without_links(whole := "".join(value), is_secret)
            return value if plain == whole else plain.splitlines(keepends=True)
        return list(map(cleared, value)) if isinstance(value, list) else value

    try:
        notebook = json.loads(text, strict=False)
    except ValueError:
        return text
    plain = cleared(notebook)
    return text if plain == notebook else json.dumps(plain, indent=1) + "\n"


def _without_links(text: str, is_secret: Judge) -> str:
    for start, end in reversed(list(_addresses(text))):
        if end - start >= _SHORTEST and is_secret(text[start:end]):
            text = _without_link(text[:start], text[end:])
    return text


def _addresses(text: str) -> Iterator[tuple[int, int]]:
    """Where each address starts and ends. One may hold spaces, quotes and parentheses, so the sign
    that opens it says how it ends."""
    end = 0
    for found in _START.finditer(text):
        if (start := found.start()) >= end:
            opener = text[start - 1 : start] if start else ""
            closers = {'"': '"', "'": "'", "<": ">", "`": "`", "(": ")"}.get(opener, ' \t"<>')
            depth, end = 0, start
            while end < len(text) and text[end] != "\n" and (depth or text[end] not in closers):
                if opener == "(":
                    depth += (text[end] == "(") - (text[end] == ")")
                end += 1
            yield start, end


def _without_link(before: str, after: str) -> str:
    """Joins what stood on each side of the address."""
    near = max(len(before) - _LONGEST_TAG, 0)
    if words := _WORDS.search(before, near):
        end = _END_OF_LINK.match(after)
        return before[: words.start()] + words[1] + after[end.end() if end else 0 :]
    if definition := _DEFINITION.search(before, near):
        return before[: definition.start()] + after.partition("\n")[2]
    if tag := _OPEN_TAG.search(before, near):
        inside = after.partition(">")[2]
        if tag[1].lower() != "img":
            inside = re.sub(rf"(?i)</{tag[1]}\s*>", "", inside, count=1)
        return before[: tag.start()] + inside
    if before.endswith("<") and after.startswith(">"):
        return before[:-1] + after[1:]
    return before + after
