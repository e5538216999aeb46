"""Un dé pipé / A loaded die."""

import random


class udice:
    """Chaque face sort en proportion de son poids. / Each face comes up in line with its weight."""

    def __init__(self, *weights: int) -> None:
        """Crée `weights`, `size` et `total`. Sans argument : six faces de poids 1.

        Set `weights`, `size` and `total`. With no argument: six faces of weight 1.
        """
        ...

    def __repr__(self) -> str:
        """Le nom de la classe et les poids. / The name of the class and the weights."""
        ...

    def roll(self, n: int | None = None) -> int | tuple[int, ...]:
        """Un lancer, ou un tuple de `n` lancers. / One roll, or a tuple of `n` rolls."""
        ...
