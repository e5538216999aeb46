"""Cutting SQL into statements, even when it is not valid."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

VERB = r"(?:select|with|values|insert|replace|update|delete|truncate|create|alter|drop)\b"

# A quote that is never closed must not swallow the questions that follow it.
_NEXT_LINE = r"\n(?![ \t]*(?:--|/\*|\#|\d+[.)]|q\w*[ ]?\d))"
LITERAL_OR_COMMENT = rf"""
    (?P<comment> --.* | /\*(?:(?!/\*)[\s\S])*?\*/ | /\*.* | ^[ \t]*(?:\#|//).* )
    | (?P<literal> '(?:[^'\n]|{_NEXT_LINE})*+' | "[^"\n]*+" | `[^`\n]*+` | \[[^\[\]\n]*+\] )
"""
FLAGS = re.VERBOSE | re.MULTILINE | re.IGNORECASE
_TOKEN = re.compile(rf"{LITERAL_OR_COMMENT} | \d+\.\d+ | \w+ | [<>!]= | <> | \S", FLAGS)
_OPENING = re.compile(
    r"""
    (?: select | insert | replace\s+into | (?<!key\s)update | delete | truncate\b(?!\s*\()
      | create | (?:alter|drop) \s+ (?:table|view|index|trigger)
      | with \s+ (?:recursive\s+)? (?:\w+|["`\[][^"`\]]*.) \s* (?:\([^()]*\)\s*)? as
      | begin | start\s+transaction | commit | rollback | savepoint | pragma
    ) \b
    """,
    FLAGS,
)
_CANNOT_END_A_STATEMENT = set(
    """
    add all and as between by column conflict corresponding distinct do else except exists explain
    for from having in intersect into join minus not on or release select set table then to union
    when where , . = < > <= >= <> != + - / |
    """.split()
)


class Statement(NamedTuple):
    """One statement without its final semicolon, and the line of its file on which it starts."""

    text: str
    line: int


class Token(NamedTuple):
    """A word in lower case, a literal or a sign. `depth` counts the parentheses open after it."""

    word: str
    start: int
    end: int
    depth: int


def tokens_of(text: str) -> Iterator[Token]:
    depth = 0
    for match in _TOKEN.finditer(text):
        if not match["comment"]:
            depth = 0 if match[0] == ";" else depth + (match[0] == "(") - (match[0] == ")")
            yield Token(match[0].lower(), match.start(), match.end(), depth)


def words_in(statements: Iterable[str]) -> list[str]:
    return [token.word for text in statements for token in tokens_of(text)]


def blanked(text: str) -> str:
    """Spaces in place of all but the line breaks, so that what follows keeps its line."""
    return re.sub(r"[^\n]", " ", text)


def statements_in(text: str, first_line: int = 1) -> list[Statement]:
    """The statements of a text, without their comments. A placeholder such as `...` is none."""
    text = _TOKEN.sub(_without_comment, text)
    groups: list[list[Token]] = [[]]
    for token in tokens_of(text):
        if token.word == ";" and not _is_inside_a_trigger(groups[-1]):
            groups.append([])
        elif _lacks_its_semicolon(groups[-1], token, text):
            groups.append([token])
        else:
            groups[-1].append(token)
    statements, line, position = [], first_line, 0
    for group in (group for group in groups if any(token.word.isalnum() for token in group)):
        line, position = line + text.count("\n", position, group[0].start), group[0].start
        statements.append(Statement(text[position : group[-1].end], line))
    return statements


def _without_comment(match: re.Match[str]) -> str:
    return blanked(match[0]) if match["comment"] else match[0]


def _is_inside_a_trigger(tokens: list[Token]) -> bool:
    is_trigger = "trigger" in (token.word for token in tokens[1:3]) and tokens[0].word == "create"
    return is_trigger and [token.word for token in tokens[-2:]] != [";", "end"]


def _lacks_its_semicolon(before: list[Token], token: Token, text: str) -> bool:
    """Whether the token opens a new statement, since the tokens `before` cannot go on with it."""
    if not before or token.depth or not _OPENING.match(text, token.start):
        return False
    is_unfinished = before[-1].word in _CANNOT_END_A_STATEMENT and before[0].word != "pragma"
    if is_unfinished or _is_inside_a_trigger(before):
        return False
    outer = [earlier for earlier in before if not earlier.depth]
    verbs = [t.word for t in outer if t.word == "values" or _OPENING.match(text, t.start)]
    if verbs[-1:] == ["with"]:  # the subqueries that it names come before the verb
        return False
    if verbs[-1:] in (["insert"], ["replace"]):
        return token.word not in ("select", "with")
    return True
