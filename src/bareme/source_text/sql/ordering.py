"""A query's ORDER BY and LIMIT, and the same query with its ties settled otherwise."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bareme.source_text.sql.statements import Token, tokens_of

_REGROUPING = {"order", "group", "distinct", "union", "except", "intersect", "window"}
_WINDOW = re.compile(r"limit (\d+)(?: (offset|,) (\d+))?")


class Ordering(NamedTuple):
    """The ORDER BY and LIMIT of a query as a whole, not of its subqueries.

    `unlimited` is the query without its LIMIT, which skips `offset` rows. It is empty when that
    LIMIT is not plain numbers.
    """

    is_ordered: bool
    is_limited: bool
    unlimited: str
    offset: int


def ordering_of(query: str) -> Ordering:
    is_ordered = any(token.word == "order" for token in _outer(query))
    unlimited, limit = _cut_at_limit(query)
    if not limit:
        return Ordering(is_ordered, False, query, 0)
    window = _WINDOW.fullmatch(" ".join(token.word for token in tokens_of(limit)))
    if window is None:
        return Ordering(is_ordered, True, "", 0)
    offset = window[1] if window[2] == "," else window[3]  # `LIMIT 3, 2` skips 3 rows
    return Ordering(is_ordered, True, unlimited, int(offset or 0))


def passes_on_an_inner_order(query: str) -> bool:
    """Whether the query reads a sorted subquery, under FROM or WITH, and keeps its order."""
    previous, reads_sorted_rows = "", False
    for token in tokens_of(query):
        if token.depth:
            is_sorting = token.word == "order" and token.depth == 1
            reads_sorted_rows |= is_sorting and previous in ("from", "as")
        elif token.word in _REGROUPING:
            return False
        else:
            previous = token.word
    return reads_sorted_rows


def with_ties_broken(query: str, width: int) -> Iterator[str]:
    """The query with all of its `width` columns as last sort keys: upwards, then downwards."""
    unlimited, limit = _cut_at_limit(query)
    joint = "," if ordering_of(query).is_ordered else " ORDER BY"
    for direction in ("ASC", "DESC"):
        keys = ", ".join(f"{rank} COLLATE BINARY {direction}" for rank in range(1, width + 1))
        yield f"{unlimited}{joint} {keys} {limit}"


def with_fewer_keys(query: str) -> Iterator[str]:
    """A query that has no LIMIT, sorted on its first key, then on its first two, and so on."""
    is_sorting = False
    for token in _outer(query):
        is_sorting |= token.word == "order"
        if is_sorting and token.word == ",":
            yield query[: token.start]


def with_inner_ties_broken(query: str, direction: str) -> str:
    """The query in which a subquery's LIMIT or a ROW_NUMBER takes the first tied row, or the last.

    `confined.sql.running` defines `rank_of_arrival`, which counts its calls.
    """
    tokens = list(tokens_of(query))
    sorting: set[int] = set()  # the depths at which an ORDER BY is under way
    numbering: set[int] = set()
    pieces, position = [], 0
    for rank, token in enumerate(tokens):
        depth = token.depth + (token.word == ")")
        if token.word == "(" and rank >= 4 and tokens[rank - 4].word == "row_number":
            numbering.add(depth)
        elif token.word == "order" and depth:
            sorting.add(depth)
        elif token.word in ("limit", ")"):
            if depth in sorting and (token.word == "limit" or depth in numbering):
                pieces.append(query[position : token.start])
                position = token.start
            sorting.discard(depth)
            numbering.discard(depth)
    return f", rank_of_arrival() {direction} ".join([*pieces, query[position:]])


def _outer(query: str) -> list[Token]:
    return [token for token in tokens_of(query) if not token.depth]


def _cut_at_limit(query: str) -> tuple[str, str]:
    start = next((token.start for token in _outer(query) if token.word == "limit"), len(query))
    return query[:start], query[start:]
