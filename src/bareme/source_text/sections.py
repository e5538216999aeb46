"""Written answers: the sections of a Markdown file, found by the exam's labels."""

import re
from collections.abc import Collection, Iterator
from itertools import dropwhile
from typing import NamedTuple

_WORD = r"(?:question|partie|part|r[ée]ponse|answer|q)"
_NUMBER_SIGN = r"[\s.]*(?:n[°o]\s*)?"
_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_END_OF_EMPHASIS = r"(?:[*_]+| +[*_]+(?![^\s:.]))?"  # but not the start of `__init__` or `**Yes**`
_LEADING_PUNCTUATION = re.compile(
    rf"{_END_OF_EMPHASIS} *(?:(?:[:.)–—]|-(?= )){_END_OF_EMPHASIS})? *"
)
_FENCE = re.compile(r"\s*```(?!`*[^`]+```)")  # but not ```code``` on one line
_NUMBER_ALONE = re.compile(r"[#\s*_]*\d")
_PART = re.compile(r"(?i)[#\s*_]*part")
_LONGEST_START = 200
_WORDS_OF_A_SENTENCE = 8  # more than a name and a date
_NOT_A_HEADING = 0


class _Patterns:
    """The ways to start an answer, from the surest: `## 2`, `**Question 2**`, `Q2 :`, then `2.`."""

    def __init__(self, labels: Collection[str]) -> None:
        self._labels = {label.casefold(): label for label in labels}
        choices = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        label = rf"(?P<label>{choices})(?![^\W_]|['’])"
        named, margin = _WORD + _NUMBER_SIGN, r"(?i) {0,3}(?:- )?"
        self.heading = re.compile(rf"(?i) {{0,3}}(?P<depth>#+)[\s*_]*{_WORD}?{_NUMBER_SIGN}{label}")
        self.bold = re.compile(rf"{margin}(?:[*_]{{1,3}}{named}|\*\*(?=\S+[.)])){label}(?!\.\d)")
        self.plain = re.compile(rf"{margin}{named}{label}(?= *(?:[:)–—]|[.-](?!\d)|$))")
        self.item = re.compile(rf"(?i){label} ?[.)/:-](?=\s|$)")

    def label_of(self, match: re.Match[str]) -> str:
        return self._labels.get(match["label"].casefold(), "")


class _Start(NamedTuple):
    """The line that starts an answer. `rest` is what follows the label on it."""

    label: str
    depth: int
    rest: str


def sections(text: str, labels: Collection[str], *, lists: bool = True) -> dict[str, str]:
    """The text under each label, without comments. Absent labels are left out. With `lists`, a
    text that has no heading at all may be a numbered list of the answers."""
    lines = _COMMENT.sub("", text).split("\n")
    parts = _cut(lines, _starts(lines, labels, lists), with_titles=False)
    return {label: "\n".join(body).strip() for label, body in parts.items() if label}


def _starts(lines: list[str], labels: Collection[str], lists: bool) -> dict[int, _Start]:
    """The starts of the answers, by the index of their line. A looser form than a heading only
    serves for the labels that no heading has."""
    if not labels:
        return {}
    patterns, prose = _Patterns(labels), list(_outside_fences(lines))

    def find(pattern: re.Pattern[str]) -> dict[int, _Start]:
        matches = ((i, pattern.match(lines[i], 0, _LONGEST_START)) for i in prose)
        return {
            index: _Start(label, len(match.groupdict().get("depth", "")), _rest(match))
            for index, match in matches
            if match and (label := patterns.label_of(match))
        }

    starts = _without_subheadings(find(patterns.heading), lines)
    headed = {start.label for start in starts.values()}
    if len(headed) < len(labels):
        loose = find(patterns.plain) | find(patterns.bold)
        starts |= {index: start for index, start in loose.items() if start.label not in headed}
    if lists and not starts:
        items = find(patterns.item)
        if len({start.label for start in items.values()}) == len(items):  # else, several lists
            return items
    return starts


def _without_subheadings(headings: dict[int, _Start], lines: list[str]) -> dict[int, _Start]:
    """Leave out a `### 2. Second case` inside an answer, when question 2 has its own `## 2`."""
    labels_at: dict[int, set[str]] = {}
    for index, heading in headings.items():
        if not _PART.match(lines[index]):  # `# Part 2` may stand above the questions
            labels_at.setdefault(heading.depth, set()).add(heading.label)
    if not labels_at:
        return headings
    depth = max(sorted(labels_at), key=lambda depth: len(labels_at[depth]))

    def is_subheading(line: str, heading: _Start) -> bool:
        has_its_own = heading.depth > depth and heading.label in labels_at[depth]
        return has_its_own and bool(_NUMBER_ALONE.match(line))

    return {i: heading for i, heading in headings.items() if not is_subheading(lines[i], heading)}


def _rest(match: re.Match[str]) -> str:
    return _LEADING_PUNCTUATION.sub("", match.string[match.end() :], 1)


def _outside_fences(lines: list[str]) -> Iterator[int]:
    """The indexes of the lines that are not fenced code. If a fence is left open, that is all."""
    is_fence = [bool(_FENCE.match(line)) for line in lines]
    fences_close = sum(is_fence) % 2 == 0
    fenced = False
    for index in range(len(lines)):
        fenced ^= fences_close and is_fence[index]
        if not fenced:
            yield index


def _cut(lines: list[str], starts: dict[int, _Start], with_titles: bool) -> dict[str, list[str]]:
    """The lines under each label, and under "" those before the first. What follows the label on
    a heading's own line is its title."""
    parts: dict[str, list[str]] = {"": []}
    current, depth = parts[""], _NOT_A_HEADING
    for index, line in enumerate(lines):
        start = starts.get(index)
        if start is None or (start.label in parts and start.depth > depth > _NOT_A_HEADING):
            current.append(line)
            continue
        current, depth = parts.setdefault(start.label, []), start.depth
        if with_titles or depth == _NOT_A_HEADING:
            current.append(start.rest)
    return parts


def may_hold_answer(text: str, template: str, labels: Collection[str], label: str) -> bool:
    """Whether the student may have answered a label that has nothing under it somewhere else."""
    given = {_words(line) for line in template.split("\n")} | {()}
    given |= {_words(line) for part in _raw_sections(template, labels).values() for line in part}
    parts = _raw_sections(text, labels)
    own = {
        name: [line for line in lines if _words(line) not in given] for name, lines in parts.items()
    }
    if own.get(label):  # on the heading's line, or inside the template's comment
        return True
    named, name = _WORD + _NUMBER_SIGN, re.escape(label)
    mention = re.compile(rf"(?i)\W*(?:{named}{name}(?![\w'’])|{name}[.)](?!\d))")
    if any(mention.match(line, 0, _LONGEST_START) for lines in own.values() for line in lines):
        return True
    before = [word for line in own[""] if line.lstrip()[0] != "#" for word in _words(line)]
    has_every_label = all(label in parts for label in labels)
    return len(before) >= (_WORDS_OF_A_SENTENCE if has_every_label else 1)


def _raw_sections(text: str, labels: Collection[str]) -> dict[str, list[str]]:
    """The lines under each label, with the comments and the headings' titles."""
    lines = text.split("\n")
    return _cut(lines, _starts(lines, labels, lists=True), with_titles=True)


def _words(line: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", line))


def answer_in_comments(code: str, template: str, label: str) -> str:
    """The comments of some Python, from one that says `# Question 2` on. Empty if there is none,
    or if they are all the template's."""
    start = re.compile(rf"[#\s*]*{_WORD}{_NUMBER_SIGN}{re.escape(label)}(?![\w'’])", re.IGNORECASE)
    given = {_words(line) for line in template.split("\n")} | {()}
    for block in re.findall(r"(?m)(?:^[ \t]*#.*\n*)+", code):
        lines = [line.strip().lstrip("# ") for line in block.strip().split("\n")]
        lines = list(dropwhile(lambda line: not start.match(line, 0, _LONGEST_START), lines))
        said = [start.sub("", line, 1) for line in lines if _words(line) not in given]
        if any(_words(line) not in given for line in said):
            return "\n".join(lines)
    return ""
