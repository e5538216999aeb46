"""Does a line give the expected values in other words, and what is that wording called?"""

import hashlib
import itertools
import re
from collections.abc import Collection, Iterator, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.protocol.variants import OTHER_VALUE, VALUE, skeleton, wording_name

_MARKED = re.compile(r"\{\{([^{}]*)\}\}")
_REPEATED = re.compile(rf"([{VALUE}{OTHER_VALUE}])(?: \1(?!\d))+")
_SERIES = re.compile(rf"([{VALUE}{OTHER_VALUE}])( [^\w\s{VALUE}{OTHER_VALUE}]+ \1)\2+")
_MOST_TO_REORDER, _MOST_READINGS, _MOST_TRIED = 4, 8, 500
_LONGEST_NAME = 200

Names = tuple[str, ...]
"""Those of one variant."""


def marked(value: str) -> str:
    return "{{" + value + "}}"


def _marked_if_a_number(token: re.Match[str]) -> str:
    return marked(token[0]) if token["number"] else token[0]


def unmarked(line: str) -> str:
    return _MARKED.sub(r"\1", line)


class ExpectedLine:
    """A line of a dialogue. Its `values` are what it has between double braces, or else its
    numbers. `typed` are the tokens of the answers, which any line may repeat."""

    def __init__(self, line: str, typed: Collection[str]) -> None:
        self.text, self._typed = tokens.as_seen(unmarked(line)), typed
        pieces = _MARKED.split(tokens.as_seen(line))
        flagged = [
            (token, rank % 2 == 1 if pieces[1:] else tokens.is_number(token))
            for rank, piece in enumerate(pieces)
            for token in tokens.tokens_in(piece)
            if not tokens.is_punctuation(token) or rank % 2
        ]
        self._tokens = [token for token, _is_value in flagged]
        self.values = [token for token, is_value in flagged if is_value]
        self.with_marks = line if pieces[1:] else tokens.TOKEN.sub(_marked_if_a_number, self.text)
        places = [place for place, (_token, is_value) in enumerate(flagged) if is_value]
        self.shape = self._masked(self._tokens, places)

    def differences_from(self, actual: str) -> list[Names] | None:
        """The variants that make a line this one. None if no ruling could."""
        if not tokens.keys_of(self.text).isdisjoint(tokens.keys_of(actual)):
            return [(aspect,) for aspect in tokens.differences(self.text, actual)]
        readings = [tokens.tokens_in(text) for text in tokens.readings(actual)]
        for reading in readings:
            if near := self._slight_differences(reading):
                return near
        for reading in readings:
            kept = self._without_punctuation(reading)
            if skeleton(self._masked(kept, [])) == skeleton(self.shape):
                continue  # the same words, so another value
            if reworded := self._rewording(kept):
                return reworded
        return None

    def words_shared_with(self, actual: str) -> int:
        return len(set(self._tokens).intersection(tokens.tokens_in(actual)))

    def _without_punctuation(self, line: Sequence[str]) -> list[str]:
        return [token for token in line if token in self.values or not tokens.is_punctuation(token)]

    def _slight_differences(self, actual: Sequence[str]) -> list[Names]:
        """The variants of a line that only differs in punctuation and rounding, else none."""
        own = tokens.tokens_in(self.text)
        sides = [self._without_punctuation(side) for side in (own, actual)]
        if not sides[0] or len(sides[0]) != len(sides[1]):
            return []
        unequal = [(a, b) for a, b in zip(*sides, strict=True) if not _is_equal(a, b)]
        if not all(itertools.starmap(tokens.is_rounded, unequal)):
            return []
        signs = [list(filter(tokens.is_punctuation, side)) for side in (own, actual)]
        found: list[Names] = [("rounding",)] if unequal else []
        if signs[0] != signs[1] or not unequal:
            found.append(("punctuation",))
        return found

    def _rewording(self, actual: Sequence[str]) -> list[Names]:
        choices = [_places_of(value, actual) for value in self.values]
        placings = list(itertools.islice(_placings(choices), _MOST_READINGS))
        if not placings:
            return []
        names = (wording_name(self.shape, self._masked(actual, each)) for each in placings)
        pairs = zip(self.values, placings[0], strict=True)
        found = [tuple(dict.fromkeys(names))]
        if not all(_is_equal(value, actual[place]) for value, place in pairs):
            found.append(("rounding",))
        return found

    def _masked(self, line: Sequence[str], places: Sequence[int]) -> str:
        """The line's shape, with its values at `places`. They are numbered if out of order."""
        is_in_order = list(places) == sorted(places)
        ranks = {place: "" if is_in_order else str(rank) for rank, place in enumerate(places, 1)}
        return _shape(
            VALUE + ranks[place] if place in ranks else _mask(token, self.values, self._typed)
            for place, token in enumerate(line)
        )


def shape_of(line: str, typed: Collection[str]) -> str:
    """The shape of a line that stands for none of the expected ones."""
    kept = (token for token in tokens.tokens_in(line) if not tokens.is_punctuation(token))
    return _shape(_mask(token, typed) for token in kept)


def _mask(token: str, *known: Collection[str]) -> str:
    is_known = any(token in some for some in known)
    return OTHER_VALUE if is_known or tokens.is_number(token) else token.replace(VALUE, "▢")


def _shape(masked: Iterator[str]) -> str:
    """Joins masked tokens, so that a series of values reads the same whatever its length."""
    shape = _SERIES.sub(r"\1\2", _REPEATED.sub(r"\1", " ".join(masked))) or "."
    if len(shape) > _LONGEST_NAME:
        digest = hashlib.sha256(shape.encode(errors="replace")).hexdigest()
        return f"{shape[:_LONGEST_NAME]} ({digest[:12]})"
    return shape


def _is_equal(one: str, other: str) -> bool:
    return one == other or tokens.plain(one) == tokens.plain(other)


def _places_of(value: str, line: Sequence[str]) -> list[int]:
    """Where the value is in the line, last first, since a result most often ends its line."""
    places = range(len(line) - 1, -1, -1)
    equal = [place for place in places if _is_equal(value, line[place])]
    return equal or [place for place in places if tokens.is_rounded(value, line[place])]


def _placings(choices: Sequence[Sequence[int]]) -> Iterator[Sequence[int]]:
    """The ways to give each value a place of its own, with those that keep their order first."""
    if len(choices) <= _MOST_TO_REORDER:
        every = itertools.islice(itertools.product(*choices), _MOST_TRIED)
        distinct = [each for each in every if len(set(each)) == len(each)]
        yield from sorted(distinct, key=lambda each: list(each) != sorted(each))
        return
    placing: list[int] = []
    for places in reversed(choices):
        earlier = [place for place in places if not placing or place < placing[0]]
        if not earlier:
            return
        placing.insert(0, earlier[0])
    yield placing
