"""Deciding whether a passage holds enough of some lines to be a copy of them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from bareme.source_text.leaks.passages import ShownPassage
from bareme.source_text.leaks.phrases import Phrase, line_of, stands_alone

# In tokens, or in words. Below these sizes, two authors write the same thing by chance.
_SHORTEST_ANSWER = 4
_SHORTEST = 6
LONG = 10
_LARGE_PART = 24
_CHARACTERS_OF_A_COPY = 40
_SHARE_OF_A_COPY = 0.8

_NAME = r"(?:- )?\w+(?: \. \w+)*"
_LENGTH = rf"len \( {_NAME} \)"
_COMMONPLACES = (
    r"(?:import|from|def|class|global|nonlocal|assert|raise|except|try|if __name__|@) .*",
    rf"else :|return {_NAME}|select \* from \w+",
    rf"{_NAME} (?:[-+] )?=(?: {_NAME}| \[ \]| {{ }}| {_LENGTH}| {_NAME} \[ 0 \])?",
    rf"for \w+ in (?:{_NAME}|range \( (?:\d , )?(?:{_NAME}|{_LENGTH}) \)) :",
    rf"{_NAME}(?: \((?: {_NAME})? \))?",
)
_COMMONPLACE = re.compile("|".join(_COMMONPLACES))
_MORE_CLAUSES = re.compile(r"\s+(?:where|join|inner|left|natural|group|order|having|limit)\b")
_CHOICE = re.compile(r"\n[ \t*-]*(?:\[ \]|\(?[a-e][.)])[ \t*`]*$")


def is_commonplace(line: Phrase) -> bool:
    """Whether any program might have this line, such as `total = 0` or `found.append(item)`."""
    return not line.is_prose and bool(_COMMONPLACE.fullmatch(" ".join(line.tokens)))


@dataclass(frozen=True)
class Quoted:
    """The `lines` of a secret that a passage has, `among` all of them. The longest is on the line
    `number`."""

    lines: list[Phrase]
    among: list[Phrase]
    number: int

    @cached_property
    def _telling(self) -> int:
        return _size(line for line in self.lines if not is_commonplace(line))

    @property
    def is_a_copy(self) -> bool:
        """Whether it is too complete and too long for chance, even in another exercise."""
        found, whole = (sum(len("".join(p.tokens)) for p in ps) for ps in (self.lines, self.among))
        return found >= max(_CHARACTERS_OF_A_COPY, _SHARE_OF_A_COPY * whole)

    @property
    def tells_something(self) -> bool:
        if self.is_complete and self.among and not self.among[0].is_prose:
            return self._telling >= _SHORTEST_ANSWER or self.is_long
        return self._telling >= _SHORTEST

    @property
    def tells_much(self) -> bool:
        is_half = 2 * _size(self.lines) >= _size(self.among)
        is_large = self._telling >= _LARGE_PART or self.is_a_copy
        return is_large or (self.tells_something and is_half)

    @property
    def is_long(self) -> bool:
        return _size(self.lines) >= LONG

    @property
    def is_complete(self) -> bool:
        return len(self.lines) == len(self.among)


def quoted(lines: list[Phrase], passage: ShownPassage) -> Quoted | None:
    places = {line: next(filter(None, _places(line, passage)), None) for line in lines}
    found = {line: place for line, place in places.items() if place}
    if not found:
        return None
    return Quoted(list(found), list(places), line_of(found[max(found, key=len)]))


def _places(line: Phrase, passage: ShownPassage) -> Iterable[re.Match[str]]:
    for found in line.places(passage.simplified):
        text = found.string
        is_a_choice = _CHOICE.search(text, max(found.start() - 20, 0), found.start())
        goes_on = line.tokens[0] == "select" and _MORE_CLAUSES.match(text, found.end())
        is_distinct = line.is_prose or len(line) >= LONG or stands_alone(found)
        if is_distinct and not (is_a_choice or goes_on):
            yield found


def _size(lines: Iterable[Phrase]) -> int:
    return sum(map(len, lines))
