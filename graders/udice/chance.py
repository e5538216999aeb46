"""Telling a wrong die from an unlucky one.

By the Chernoff bound, an outcome of probability p has a share s of n independent rolls with
n * divergence(s, p) > LIMIT at most 2 * exp(-LIMIT) of the time. With fewer than 100 such
comparisons in all, a right die fails less than once in a billion.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product
from math import inf, log
from typing import Any

from bareme import translate

LIMIT = 26.1


def divergence(share: float, chance: float) -> float:
    pairs = (share, chance), (1 - share, 1 - chance)
    return sum(s * log(s / p) if p else inf for s, p in pairs if s)


def check_faces(rolls: Any, count: int, size: int) -> None:
    """A list will do here: the tuple has a check of its own."""
    assert isinstance(rolls, tuple | list) and len(rolls) == count, translate(
        en=f"roll({count}) must return a tuple of {count} rolls.",
        fr=f"roll({count}) doit renvoyer un tuple de {count} lancers.",
    )
    candidates = set(rolls) if set(map(type, rolls)) == {int} else rolls
    strays = [roll for roll in candidates if type(roll) is not int or not 1 <= roll <= size]
    assert not strays, translate(
        en=f"A roll gave {strays[0]!r:.60}, which is not an int from 1 to {size}.",
        fr=f"Un lancer a donné {strays[0]!r:.60}, qui n'est pas un entier de 1 à {size}.",
    )


def check_weights(rolls: Any, count: int, weights: Sequence[int]) -> None:
    check_faces(rolls, count, len(weights))
    chances = {face: weight / sum(weights) for face, weight in enumerate(weights, start=1)}
    _check_shares(rolls, chances, translate(en="Face", fr="La face"))


def check_independence(rolls: Sequence[Any], size: int) -> None:
    """For a fair die. The pairs do not overlap, so they are independent of each other too."""
    check_faces(rolls, len(rolls), size)
    chances = dict.fromkeys(product(range(1, size + 1), repeat=2), 1 / size**2)
    neighbours = list(zip(rolls[::2], rolls[1::2], strict=True))
    _check_shares(neighbours, chances, translate(en="The pair of rolls", fr="La paire de lancers"))
    start, rest = bytes(rolls[:60]), bytes(rolls[60:])
    assert start not in rest, translate(
        en="The same 60 rolls came up twice, in the same order.",
        fr="Les 60 mêmes lancers sont sortis deux fois, dans le même ordre.",
    )


def _check_shares(outcomes: Sequence[Any], chances: Mapping[Any, float], name: str) -> None:
    counts, n = Counter(outcomes), len(outcomes)
    worst = max(chances, key=lambda outcome: divergence(counts[outcome] / n, chances[outcome]))
    seen, due = counts[worst], round(n * chances[worst])
    assert n * divergence(seen / n, chances[worst]) <= LIMIT, translate(
        en=f"{name} {worst} came up {seen} times out of {n}, instead of about {due}.",
        fr=f"{name} {worst} est sortie {seen} fois sur {n}, au lieu d'environ {due}.",
    )
