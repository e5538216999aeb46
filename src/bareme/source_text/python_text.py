"""Reading Python that may not parse. Patterns only: nothing is compiled or run."""

import keyword
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from bareme.source_text.lexing import COMMENT, STRING
from bareme.source_text.stubs import PLACEHOLDER

_STRING_OR_COMMENT = re.compile(f"{COMMENT}|{STRING}")
_INVISIBLE = "\u00ad\u200b\u2060\ufeff"
_ODD_SPACE = re.compile(f"[\u00a0\u2000-\u200a\u202f\u205f\u3000{_INVISIBLE}]")
_CURLY = re.compile("[‘’‚“”„«»´]")
_DEFINITION = re.compile(r"^([ \t]*)(?:async +)?(def|class)[ \t]+(\w+)", re.MULTILINE)
_ASSIGNMENT = re.compile(r"^(\w+) *(?::[^=\n]+)?=(?!=)", re.MULTILINE)
_VALUE = re.compile(r"^(\w+) *=(?!=)([^#\n]*)", re.MULTILINE)
_FUNCTION = re.compile(r"^([ \t]*)def +(\w+)(\(.*(?:\n+\1[ \t].*)*)", re.MULTILINE)
_UNFILLED = re.compile(rf"(?:{PLACEHOLDER.pattern}|None|return|[()])*+")
_IMPORT = re.compile(
    r"(?:^|;)[ \t]*(?:from +([\w.]+) +import\b *(\([\w\s,]*\)|[^\n#;]*)|import +([^\n#;]+))",
    re.MULTILINE,
)
_CODE_LINE = re.compile(
    r"^[ \t]*(def \w+ ?\(|class \w+ ?[:(]|assert\b|import \w+$|from \w+ import |print\()",
    re.MULTILINE,
)
_SENTENCE = re.compile(r"(?!pip |conda |cd |ls |cat )[^\W\d]\w*(?: *[:,])? +\w+ +\w")
_ASSERTION = re.compile(r"^[ \t]*(assert\b|>>> |self\.assert)", re.MULTILINE)


class Defined(NamedTuple):
    """The names that a text defines.

    `names` holds its classes and top-level functions. Those and the `methods` are in lower case.
    `variables` are the top-level ones.
    """

    names: set[str]
    methods: set[str]
    variables: set[str]


def masked(text: str) -> str:
    """The text with every character of a string replaced by `"`, and of a comment by `#`."""
    return _STRING_OR_COMMENT.sub(lambda m: ("#" if m[0][0] == "#" else '"') * len(m[0]), text)


def repair_spaces(text: str) -> tuple[str, int | None]:
    """The code without the odd spaces that pasting leaves, and the first line that had one."""
    if not _ODD_SPACE.search(text):
        return text, None
    code = masked(text)
    first = _ODD_SPACE.search(code)
    if first is None:
        return text, None

    def repaired(space: re.Match[str]) -> str:
        if code[space.start()] != space[0]:  # it is in a string or a comment
            return space[0]
        return "" if space[0] in _INVISIBLE else " "

    return _ODD_SPACE.sub(repaired, text), text.count("\n", 0, first.start()) + 1


def curly_quote_line(text: str) -> int | None:
    """The first line where a typographic quote opens or closes a string."""
    if not _CURLY.search(text):
        return None

    def keep_unclosed(match: re.Match[str]) -> str:
        piece = match[0]
        closed = piece[0] == "#" or piece[-1] == piece[0] or "\n" in piece
        return " " * len(piece) if closed else piece

    found = _CURLY.search(_STRING_OR_COMMENT.sub(keep_unclosed, text))
    return text.count("\n", 0, found.start()) + 1 if found else None


def definitions(text: str) -> Defined:
    found = Defined(set(), set(), set(_ASSIGNMENT.findall(text)))
    for indent, word, name in _DEFINITION.findall(text):
        (found.methods if indent and word == "def" else found.names).add(name.casefold())
    return found


def filled_definitions(text: str) -> set[tuple[str, str]]:
    """Each function or variable that is more than a placeholder: its name, then its code without
    spaces, strings and comments. The text around may be prose."""
    found = {(name, "".join(value.split())) for name, value in _VALUE.findall(text)}
    for _indent, name, body in _FUNCTION.findall(text):
        after_header = masked(body).partition(")")[2].partition(":")[2]
        found.add((name, re.sub(r'(?m)^[ \t]*r?"+[ \t#]*$|[#\s]', "", after_header)))
    return {(name, code) for name, code in found if not _UNFILLED.fullmatch(code)}


def redefined(text: str) -> list[str]:
    """The top-level functions and classes that are defined more than once."""
    found = _DEFINITION.findall(masked(text))
    counts = Counter(name for indent, _keyword, name in found if not indent)
    return [name for name, count in counts.items() if count > 1]


def imports(text: str) -> dict[str, list[str]]:
    """Each imported module, with the names taken from it."""
    found: dict[str, list[str]] = {}
    for module, taken, modules in _IMPORT.findall(text):
        names = [
            part.split()[0] for part in (taken or modules).strip("()").split(",") if part.strip()
        ]
        if module:
            found.setdefault(module, []).extend(names)
        else:
            for name in names:
                found.setdefault(name, [])
    return found


def taken_from(stem: str, text: str) -> set[str]:
    """The names that the text imports from the module `stem`, in any package, or reads on it."""
    names: set[str] = set()
    is_imported = False
    for module, taken in imports(text).items():
        if module.rpartition(".")[2] == stem:
            names.update(taken)
        is_imported |= stem in (module.rpartition(".")[2], *taken)
    if is_imported:
        code = re.sub(r"(?m)^[ \t]*(from|import) .*", "", masked(text))
        names.update(re.findall(rf"(?<!\w){re.escape(stem)}\.(\w+)", code))
    return names


def rename_import(text: str, old: str, new: str) -> str:
    """Import module `new` wherever `old` was, under the same name and on the same line."""
    name = re.escape(old)
    text = re.sub(rf"\bfrom {name}(?= +import\b)", f"from {new}", text)
    return re.sub(
        rf"(?m)^([ \t]*import (?:[\w. ]+,)* ?){name}\b(?!\.)( as\b)?",
        lambda m: f"{m[1]}{new}{m[2] or f' as {old}'}",
        text,
    )


def looks_like_python(text: str) -> bool:
    return bool(_CODE_LINE.search(text))


def as_prose(text: str) -> str:
    """The words of a piece that is only comments, strings or a sentence. Empty if it has code."""
    code = re.sub('["#]', "", masked(text)).strip()
    sentence = _SENTENCE.match(code)
    is_sentence = sentence and not any(map(keyword.iskeyword, sentence[0].split()[:2]))
    if (code and not is_sentence) or looks_like_python(text.replace("#", "")):
        return ""
    return re.sub(r"(?m)^[ \t]*#+ ?|\"{3}|'{3}", "", text).strip()


def string_literals(text: str) -> Iterator[re.Match[str]]:
    """Each string, with its quotes and without its prefix."""
    return (match for match in _STRING_OR_COMMENT.finditer(text) if match[0][0] != "#")


def has_assertions(text: str) -> bool:
    return bool(_ASSERTION.search(text))
