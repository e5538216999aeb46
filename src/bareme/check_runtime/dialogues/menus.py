"""Menus. A program may word one as it likes, as it may any prompt, but must show its choices."""

from collections import Counter
from collections.abc import Iterator, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.terminal import Turn
from bareme.support.text import unaccented


def turns_lacking_a_menu(questions: Sequence[tuple[Turn, Turn]]) -> Iterator[int]:
    """Given each expected turn with the program's, gives those that offer a choice which the
    program has not shown so far."""
    shown: set[str] = set()
    for rank, (model, turn) in enumerate(questions):
        shown.update(_tokens_of(" ".join([*turn.printed, turn.prompt])))
        if _lacks_a_choice(menu_in(model.prompt, model.typed or ""), shown):
            yield rank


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
