"""Finding the states in a written answer, and how each is linked to the one before."""

import re
from typing import Literal, NamedTuple

State = tuple[int, ...]
Link = Literal["arrow", "layout", "prose"]

_LONGEST_ANSWER = 20_000
_ARROW = r"(?:[-=–—]{1,4} ?(?:>|&gt;)|[→⇒⟶⟹↦➔➜➝➞➡⇨↓⬇]|\\(?:to|(?:long)?rightarrow)\b)"
_NUMBERS = r"\d{1,4}(?:[\s,;]{1,12}\d{1,4}){0,40}"
_BARE_NUMBERS = r"(?<!\d)\d{1,4}(?:[ ,;+]{1,4}\d{1,4}){0,40}"
_MARKUP = r"~~[^~\n]{0,200}~~|\\(?=[\[\]{}])|\\(?:left|right)\b|[`$*\ufe0f]"
_LABEL = (
    r"(?i:(?:[ée]tape|[ée]tat|tour|it[ée]ration|coup|step|state|turn|round|move|[etn])"
    r" ?(?:n[°o] ?|[=_] ?)?\d+|\d+ ?(?:e|[èe]re?|[èe]me|st|nd|rd|th) \w+"
    r"|d[ée]part|d[ée]but|start|puis|ensuite|enfin|then|finally)"
)


class Mention(NamedTuple):
    """A state as written. `link` is "layout" in a list of states, or at the start of a line."""

    state: State
    link: Link
    before: str
    after: str


def mentions(text: str) -> list[Mention]:
    """The states between square brackets or, if there are hardly any, between other brackets."""
    if len(text) > _LONGEST_ANSWER:
        return []
    text = re.sub(r"[^\S\n]+", " ", re.sub(_MARKUP, "", text))
    for opening in r"\[", r"[\[({]":
        matches = list(re.finditer(rf"{opening}\s?({_NUMBERS})[\s,;]{{0,12}}[\])}}]", text))
        if len(matches) > 2:
            break
    edges = [0, *(edge for match in matches for edge in match.span()), len(text)]
    gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return [
        Mention(tuple(map(int, re.findall(r"\d+", match[1]))), _link(before), before, after)
        for match, before, after in zip(matches, gaps, gaps[1:], strict=False)
    ]


def with_brackets(text: str) -> str:
    """`10 -> 1 9` as `[10] -> [1 9]`."""
    text = re.sub(rf"({_ARROW}\s{{0,9}})({_BARE_NUMBERS})", r"\1[\2]", text[: _LONGEST_ANSWER + 1])
    return re.sub(rf"({_BARE_NUMBERS})(?=\s{{0,9}}{_ARROW})", r"[\1]", text)


def may_hold_a_state(gap: str) -> bool:
    """Whether text that was not read as a state looks like one, with a bracket missing."""
    return bool(re.search(rf"\d[ ,;+.-]{{1,3}}\d|\[ ?\d|\d ?\]|{_ARROW} ?\d|!\[", gap))


def has_words(gap: str) -> bool:
    return bool(re.search(r"[^\W\d_]{2}", re.sub(rf"{_ARROW}|\b{_LABEL}|\betc\b", "", gap)))


def _link(gap: str) -> Link:
    last_line = gap.rpartition("\n")[2]
    if re.search(rf"{_ARROW}\W{{0,9}}$", gap) or (re.search(_ARROW, gap) and not has_words(gap)):
        return "arrow"
    return "prose" if has_words(last_line) else "layout"
