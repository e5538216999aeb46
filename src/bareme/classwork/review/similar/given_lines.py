"""Which lines of a student's code are the teacher's.

The teacher's code may stand in comments or in prose, with blanks and with any indentation, so runs
of tokens are compared rather than trees.
"""

import builtins
import keyword
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import accumulate, compress, pairwise

from bareme.classwork.review.punctuation import split_comment
from bareme.source_text.lexing import COMMENT, STRING, statement_ends
from bareme.source_text.syntax import parse_or_empty

_RUN = 5  # tokens in a row that are enough to recognise the teacher's code
_RENAMED_RUN = 16  # with any names, a shorter run is found in unrelated code
_BLANK = 8  # what a student may fill in or change, in a passage that stays the teacher's
_PASSAGE = 24  # the fewest of the teacher's tokens that make such a passage

_TOKEN = re.compile(r"""\w+|[^\s#'"`\\]""")
_MARGIN = re.compile(r"""(?:[\s#>|*%;~/!+-]|\.\.\.(?=\s)|\d+[.:)|]?(?=\s)|"{3}|'{3})*+""")
_COMMENT = re.compile(rf"({STRING})|{COMMENT}")
_LONE_STRING = re.compile(rf"\s*[rRuU]?(?:{STRING})\s*")
_HEADER = re.compile(r"(?:def|for|while|if|elif|else|try|except|with)\b.*:")
_BUILTINS = frozenset(vars(builtins))

Tokens = tuple[str, ...]


class GivenLines:
    """Tells a student's own statements from those of the template and of other given texts.

    Everybody has the `starter` code, so the class shows how rare each way of filling its blanks is.
    The other `texts` may be used by two students only. What they fill in there would look rare, so
    it counts as part of the teacher's passage.
    """

    def __init__(self, starter: Iterable[str], texts: Iterable[str]) -> None:
        self._starter: set[int] = set()
        for code in starter:
            self._starter.update(key for key, _places in _pieces(_statements(code).values()))
        self._offered: set[int] = set()
        for text in texts:
            lines = text.split("\n")
            bare = [split_comment(without_margin(line))[0] for line in lines]
            for version in (lines, bare, filter(is_code, bare)):
                tokens = [found for line in version if (found := tuple(_TOKEN.findall(line)))]
                self._offered.update(key for key, _places in _pieces(tokens))
        self._offered -= self._starter

    def own_lines(self, code: str) -> set[int]:
        """Gives the line numbers of the statements that are not wholly the teacher's."""
        statements = _statements(code)
        known: set[int] = set()
        offered: set[int] = set()
        for key, places in _pieces(statements.values()):
            if key in self._starter:
                known.update(places)
            elif key in self._offered:
                offered.update(places)
        known.update(offered, *_passages(sorted(offered)))
        bounds = pairwise(accumulate(map(len, statements.values()), initial=0))
        own = (not known.issuperset(range(start, end)) for start, end in bounds)
        return set().union(*compress(statements, own))


def without_margin(line: str) -> str:
    """Removes what stands before quoted code: comment signs, a prompt, a line's number."""
    return _MARGIN.sub("", line, count=1)


def is_code(line: str) -> bool:
    code = split_comment(line)[0].strip()
    return bool(_HEADER.fullmatch(code) or parse_or_empty(code).body)


def _statements(code: str) -> dict[range, Tokens]:
    """Gives each statement's lines and tokens. Students delete comments and docstrings, so those
    are left out."""
    code = _COMMENT.sub(lambda match: match[1] or "", code)
    line, statements = 1, {}
    for before, end in pairwise([-1, *statement_ends(code), len(code)]):
        text = code[before + 1 : end]
        following = line + text.count("\n") + 1
        if text.strip() and not _LONE_STRING.fullmatch(text):
            statements[range(line, following)] = tuple(_TOKEN.findall(text))
        line = following
    return statements


def _pieces(lines: Collection[Tokens]) -> Iterator[tuple[int, range]]:
    """Yields a hash of each recognisable piece of code, with the positions of its tokens. A piece
    is a short run of tokens, a longer run without its names, or a whole line."""
    tokens = tuple(token for line in lines for token in line)
    nameless = tuple(_nameless(tokens))
    for run, length in ((tokens, _RUN), (nameless, _RENAMED_RUN)):
        for start in range(len(run) - length + 1):
            yield hash(run[start : start + length]), range(start, start + length)
    function = ""
    for start, end in pairwise(accumulate(map(len, lines), initial=0)):
        yield hash(tokens[start:end]), range(start, end)
        if end - start > 1 and tokens[start] == "def":
            function = tokens[start + 1]
        if function:  # in a function of the same name, a single line is no coincidence
            yield hash((function, nameless[start:end])), range(start, end)


def _nameless(tokens: Tokens) -> Iterator[str]:
    """Blanks the names that a student could have changed."""
    for before, token, after in zip(("", *tokens), tokens, (*tokens[1:], ""), strict=False):
        is_builtin = after == "(" and token in _BUILTINS
        is_fixed = is_builtin or before == "." or keyword.iskeyword(token)
        yield "" if token.isidentifier() and not is_fixed else token


def _passages(places: list[int]) -> Iterator[range]:
    """Finds where the teacher's tokens come close together, with room for a blank at each end."""
    groups: list[list[int]] = []
    for place in places:
        if not groups or place - groups[-1][-1] > _BLANK + 1:
            groups.append([])
        groups[-1].append(place)
    for group in groups:
        if len(group) >= _PASSAGE:
            yield range(group[0] - _BLANK // 2, group[-1] + _BLANK // 2 + 1)
