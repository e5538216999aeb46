"""What the checks of the code questions share."""

from typing import Any

from bareme import reference

from partie import Partie


def game_after(cards: int, turns: int) -> Any:
    """The student's game, put where it should be after `turns` without calling `suivante`."""
    model = reference.Partie(cards)
    for _ in range(turns):
        model.suivante()
    game = Partie(cards)
    if turns:
        game.precedents = model.precedents
        game.courant = model.courant
    return game


def read_as(expected: bool, value: object) -> object:
    """`expected` if `value` means the same to an `if` ([] for False), else the value as it is."""
    return expected if not isinstance(value, str) and bool(value) == expected else value
