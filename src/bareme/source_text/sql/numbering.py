"""Finding each question's query in a file: `-- 1`, `-- Question 2`, `/* Q3 */`, `4)`."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from bareme.source_text.sql.statements import (
    FLAGS,
    LITERAL_OR_COMMENT,
    VERB,
    Statement,
    blanked,
    statements_in,
    words_in,
)

_WORD = r"(?:question|requ[eê]te|query|r[ée]ponse|answer|exercice|exercise|exo?|req|q|r)"
_LABEL = rf"""
    (?P<word> {_WORD} [ \t._-]* (?:n[°o]\.?[ \t]*|\#)? )?
    (?P<label> \d{{1,3}} (?:[._]\d{{1,2}} | \.?[a-z])? ) (?!\w|\.\d)
"""
# A quantity such as `-- 10%` or `-- 2,5` is no number of a question.
_IN_A_COMMENT = re.compile(rf"[-/*\#=_~(\[\s]*+ {_LABEL} (?![ ]?%|,\d) (?P<rest>.*)", FLAGS)
_BARE = rf"""
    (?P<bare> ^[ \t]*\(? {_LABEL} [ \t]* (?(word) (?:[.):-]|(?=\s|$)) | (?:°\)?|[.):]) )
    (?=\s|$|{VERB}) (?P<prose> (?![ \t(]*(?:{VERB}|\w+\ .*;)) .* )? )
"""
_PIECE = re.compile(rf"{_BARE} | {LITERAL_OR_COMMENT} | [();]", FLAGS)
_NEARBY = 80  # characters
_BEFORE_A_LIST = ([","], ["="], ["in"], ["values"])
_ODD_SPACE = re.compile(r"('[^'\n]*')|[\u00a0\u202f\ufeff]")
_COMMENTED_QUERY = re.compile(
    r"\b(select\b[^;]{1,500}\bfrom|insert\s+into|update\s+\w+\s+set|delete\s+from|create\s+table)\b",
    re.IGNORECASE,
)


class Section(NamedTuple):
    """What stands under one number. The `label` is empty before the first."""

    label: str
    text: str
    statements: list[Statement]

    @property
    def mentions_a_query(self) -> bool:
        """Whether its text holds a query, even in a comment."""
        return bool(_COMMENTED_QUERY.search(self.text))


class _Heading(NamedTuple):
    """A question's number in the text.

    It `is_worded` if a word such as "Question" comes first. It `is_plain` if it cannot be a remark
    such as `-- 3 rows`.
    """

    label: str
    start: int
    end: int
    is_plain: bool
    is_worded: bool


def label_of(name: str) -> str:
    """The number in a name: `3a` for `q3a`, `3.a` or `question_03a`. Empty if it has none."""
    match = re.fullmatch(_LABEL, name, FLAGS)
    return _normal(match["label"]) if match else ""


def _normal(label: str) -> str:
    label = re.sub(r"\.(?=[a-z])", "", label.lower()).replace("_", ".")
    return re.sub(r"^0+(?=\d)", "", label)


def sections_of(text: str, labels: Collection[str] | None = None) -> list[Section]:
    """Cut a file at its numbers, in order. `labels` are those to expect, when they are known."""
    text = _ODD_SPACE.sub(lambda match: match[1] or " ", text)
    headings = list(_headings(text))
    plain = {heading.label for heading in headings if heading.is_plain}
    if labels is None:
        headings = list(_without_remarks(headings, plain, text)) if plain else headings
    else:
        expected = (h for h in headings if h.label in labels or h.is_worded)
        headings = [h for h in expected if h.is_plain or h.label not in plain]
    starts = [_Heading("", 0, 0, True, False), *headings]
    sections, line = [], 1
    for heading, end in zip(starts, [*(h.start for h in headings), len(text)], strict=True):
        code = blanked(text[heading.start : heading.end]) + text[heading.end : end]
        sections.append(
            Section(heading.label, text[heading.start : end], statements_in(code, line))
        )
        line += code.count("\n")
    return sections


def _without_remarks(headings: list[_Heading], plain: set[str], text: str) -> Iterator[_Heading]:
    """Among `plain` numbers, `-- 3 rows` is a remark. `-- 3 the titles` is a heading all the same
    if it follows the query of number 2, and nothing else has its number."""
    last = None
    for heading in headings:
        if heading.is_plain or (heading.label not in plain and _comes_next(heading, last, text)):
            yield heading
            last = heading


def _comes_next(heading: _Heading, last: _Heading | None, text: str) -> bool:
    if last is None:
        return heading.label == "1"
    is_next_number = last.label.isdecimal() and heading.label == str(int(last.label) + 1)
    return is_next_number and bool(statements_in(text[last.end : heading.start]))


def _headings(text: str) -> Iterator[_Heading]:
    depth = 0  # of the parentheses
    for piece in _PIECE.finditer(text):
        before = text[max(piece.start() - _NEARBY, 0) : piece.start()].rstrip(" \t")
        if piece["bare"] and _continues_a_query(piece, before, depth):
            depth += piece[0].count("(") - piece[0].count(")")
        elif piece["bare"]:
            depth = 0
            yield _Heading(_normal(piece["label"]), *piece.span(), True, bool(piece["word"]))
        elif piece["comment"]:
            starts_its_line = before[-1:] in ("", "\n")
            if starts_its_line and (found := _IN_A_COMMENT.match(piece[0])):
                is_worded = bool(found["word"])
                is_plain = is_worded or not found["rest"].strip()[:1].isalnum()
                yield _Heading(_normal(found["label"]), *piece.span(), is_plain, is_worded)
        elif not piece["literal"]:
            depth = {"(": depth + 1, ")": depth - 1, ";": 0}[piece[0]]


def _continues_a_query(number: re.Match[str], before: str, depth: int) -> bool:
    """Whether a number that starts a line is a value: `2)` below `IN (1,`, `(2)` below `VALUES`."""
    after = number.string[number.end() : number.end() + _NEARBY]
    follows_a_gap = not before.strip() or re.search(r"\n\s*\n$", before)
    if number["word"] or follows_a_gap or re.match(rf"\s*{VERB}", after, re.IGNORECASE):
        return False
    is_a_list = number[0].lstrip().startswith("(") and words_in([before])[-1:] in _BEFORE_A_LIST
    return depth > 0 or is_a_list


def queries_in(sections: list[Section]) -> dict[str, list[Statement]]:
    """The statements under each number that has some."""
    queries: dict[str, list[Statement]] = {}
    for section in sections:
        if section.statements:
            queries.setdefault(section.label, []).extend(section.statements)
    return queries
