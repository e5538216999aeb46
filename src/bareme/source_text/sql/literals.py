"""The values that a query spells."""

from collections.abc import Iterable
from typing import NamedTuple

from bareme.source_text.sql.statements import words_in


class Literals(NamedTuple):
    """The values that some SQL spells, in lower case and without quotes.

    Of the `values`, it writes those that are `sought` or tests them for equality. `patterns` are
    those of LIKE, and `bounds` are the ends of a range.
    """

    values: list[str]
    sought: list[str]
    patterns: list[str]
    bounds: list[str]


def literals_in(statements: Iterable[str]) -> Literals:
    words = words_in(statements)
    found = Literals([], [], [], [])
    is_in_a_list = False
    for previous, word in zip(["", *words], words, strict=False):
        if word in ("in", "values", "select", "and", "or", "order", "group", "limit", "where"):
            is_in_a_list = word in ("in", "values")
        if word[0] in "'\"" or word[0].isdigit():
            text = word[1:-1].replace("''", "'") if word[0] in "'\"" else word
            found.values.append(text)
            if previous == "like" and "%" in text:
                found.patterns.append(text)
            elif is_in_a_list or previous in ("=", "like", "<>", "!=", "is"):
                found.sought.append(text)
            elif previous in ("<", "<=", ">", ">=", "between", "and"):
                found.bounds.append(text)
    return found
