"""What a program must show in place of a prompt, in words of its own: a menu, or an error."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.prompts import said_in_place_of
from bareme.check_runtime.dialogues.terminal import Turn
from bareme.support.text import unaccented

_TELLS_OF_AN_ERROR = re.compile(
    r"(?m)^\W*(\w+ )?(error|erreur|invalide?|incorrecte?|wrong|faux|mauvaise?)\b"
    r"[\w ']*([.,;:!]| -)\W*\w"
)
"""Two clauses, since “Wrong answers: ” is an ordinary prompt."""


def omissions(questions: Sequence[tuple[Turn, Turn]]) -> Iterator[tuple[str, int]]:
    """Given each expected turn with the program's, names what it leaves out, and in which turn."""
    shown: set[str] = set()
    usual = None  # what it said at the last question that followed no error
    for rank, (model, turn) in enumerate(questions):
        shown.update(_tokens_of(" ".join([*turn.printed, turn.prompt])))
        if _lacks_a_choice(menu_in(model.prompt, model.typed or ""), shown):
            yield "menu", rank
        said = said_in_place_of(model, turn)
        if not _TELLS_OF_AN_ERROR.search(unaccented(model.prompt)):
            usual = said
        elif usual is not None and usual.endswith(said):
            yield "error message", rank


def menu_in(prompt: str, typed: str) -> list[str]:
    """The lines of a prompt that offer choices, if there are several.

    One has what is `typed`, and the others have something else between the same signs or words, as
    in “[a] Add” and “[q] Quit”.
    """
    lines = filter(tokens.has_words, map(tokens.as_seen, prompt.split("\n")))
    settings = {line: _settings_in(line) for line in lines}
    key = unaccented(typed.strip())
    wanted = {own[key] for own in settings.values() if key in own}
    choices = [line for line, own in settings.items() if wanted.intersection(own.values())]
    return choices if len(choices) > 1 else []


def _settings_in(line: str) -> dict[str, tuple[str, str | None]]:
    """What is on each side of each token. After a number, as in “1 Add”, there may be anything."""
    own = _tokens_of(line)
    return {
        token: (before, None if tokens.is_number(token) else after)
        for before, token, after in zip(["", *own], own, [*own[1:], ""], strict=False)
    }


def _lacks_a_choice(menu: list[str], shown: set[str]) -> bool:
    """Is there a choice of which neither the key nor any word of its own was shown?"""
    choices = [set(_tokens_of(line)) for line in menu]
    counts = Counter(token for choice in choices for token in choice)
    distinctive = ({token for token in choice if counts[token] == 1} for choice in choices)
    return any(own and own.isdisjoint(shown) for own in distinctive)


def _tokens_of(text: str) -> list[str]:
    return tokens.tokens_in(tokens.as_seen(text))
