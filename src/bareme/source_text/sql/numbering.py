"""Finding each question's query in a file: `-- 1`, `-- Question 2`, `/* Q3 */`, `4)`."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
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
_LONG_QUERY = 1000  # characters
_MOST_STEPS = 12
_BLANK_LINE = r"\n\s*\n"
_BEFORE_A_LIST = ([","], ["="], ["in"], ["values"])
_ODD_SPACE = re.compile(r"('[^'\n]*')|[\u00a0\u202f\ufeff]")
_COMMENTED_QUERY = re.compile(
    r"\b(select\b[^;]{1,500}\bfrom|insert\s+into|update\s+\w+\s+set|delete\s+from|create\s+table)\b",
    re.IGNORECASE,
)


class Section(NamedTuple):
    """What stands under one number. The `label` is empty before the first. It `may_be_a_step` of an
    answer if its number is in a comment such as `-- 1. join the tables`."""

    label: str
    text: str
    statements: list[Statement]
    may_be_a_step: bool

    @property
    def mentions_a_query(self) -> bool:
        """Whether its text holds a query, even in a comment."""
        return bool(_COMMENTED_QUERY.search(self.text))


class _Heading(NamedTuple):
    """A question's number in the text.

    A `word` such as "Question" may come first. It `is_plain` if it cannot be a remark such as
    `-- 3 rows`.
    """

    label: str
    start: int
    end: int
    word: str = ""
    is_plain: bool = True
    may_be_a_step: bool = False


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
    headings = list(_without_steps(list(_headings(text)), text, labels is not None))
    plain = {heading.label for heading in headings if heading.is_plain}
    if labels is None:
        headings = list(_without_remarks(headings, plain, text)) if plain else headings
    else:
        expected = (h for h in headings if h.label in labels or h.word)
        headings = [h for h in expected if h.is_plain or h.label not in plain]
    starts = [_Heading("", 0, 0), *headings]
    sections, line = [], 1
    for heading, end in zip(starts, [*(h.start for h in headings), len(text)], strict=True):
        code = blanked(text[heading.start : heading.end]) + text[heading.end : end]
        statements, whole = statements_in(code, line), text[heading.start : end]
        sections.append(Section(heading.label, whole, statements, heading.may_be_a_step))
        line += code.count("\n")
    return sections


def _without_steps(headings: list[_Heading], text: str, is_an_answer: bool) -> Iterator[_Heading]:
    """Leave out the comments that number the steps of one query, from 1.

    A step that follows a whole statement might be a question. It is only a step if the file
    `is_an_answer`, and has that question elsewhere: a correction's is refused as a repeated number.
    """
    # "Exercice 1" may be a title above questions 1, 2 and 3.
    sure = {h.label for h in headings if not (h.may_be_a_step or h.word.lower().startswith("ex"))}
    rank = 0
    while rank < len(headings):
        question, *following = headings[rank : rank + 1 + _MOST_STEPS]
        ties = list(_ties_of_steps(question, following, text))
        count = 0
        if ties[1:2] == [True] or (ties[:1] == [True] and "1" in sure):
            count = 1
            while count < len(ties) and (ties[count] or (is_an_answer and str(count + 1) in sure)):
                count += 1
        yield question
        rank += 1 + count


def _ties_of_steps(question: _Heading, following: list[_Heading], text: str) -> Iterator[bool]:
    """For the comments 1, 2, 3… that come next, whether each is tied to the number above: it lies
    just below that number, or inside a statement."""
    for number, (above, step) in enumerate(pairwise([question, *following]), 1):
        if not step.may_be_a_step or step.label != str(number):
            return
        gap = text[above.end : step.start]
        is_just_below = not (words_in([gap]) or re.search(_BLANK_LINE, gap))
        before, after = text[question.end : step.start], text[step.end : step.end + _LONG_QUERY]
        count_if_cut = len(statements_in(before)) + len(statements_in(after))
        yield is_just_below or len(statements_in(before + after)) < count_if_cut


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
            yield _Heading(_normal(piece["label"]), *piece.span(), piece["word"] or "")
        elif piece["comment"]:
            starts_its_line = before[-1:] in ("", "\n")
            if starts_its_line and (found := _IN_A_COMMENT.match(piece[0])):
                word, rest = found["word"] or "", found["rest"].strip()
                is_plain = bool(word) or not rest[:1].isalnum()
                may_be_a_step = not word and any(map(str.isalpha, rest))
                yield _Heading(
                    _normal(found["label"]), *piece.span(), word, is_plain, may_be_a_step
                )
        elif not piece["literal"]:
            depth = {"(": depth + 1, ")": depth - 1, ";": 0}[piece[0]]


def _continues_a_query(number: re.Match[str], before: str, depth: int) -> bool:
    """Whether a number that starts a line is a value: `2)` below `IN (1,`, `(2)` below `VALUES`."""
    after = number.string[number.end() : number.end() + _NEARBY]
    follows_a_gap = not before.strip() or re.search(f"{_BLANK_LINE}$", before)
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
