"""Un dé pipé / A loaded die."""

import random


class udice:
    """Chaque face sort en proportion de son poids. / Each face comes up in line with its weight."""

    def __init__(self, *weights: int) -> None:
        """Crée `weights`, `size` et `total`. Sans argument : six faces de poids 1.

        Set `weights`, `size` and `total`. With no argument: six faces of weight 1.
        """
        # BEGIN SOLUTION
        self.weights = weights or (1,) * 6
        self.size = len(self.weights)
        self.total = sum(self.weights)
        self.sides: list[int] = []
        for face, weight in enumerate(self.weights, start=1):
            self.sides += [face] * weight
        # END SOLUTION

    def __repr__(self) -> str:
        """Le nom de la classe et les poids. / The name of the class and the weights."""
        # BEGIN SOLUTION
        return f"{type(self).__name__}({', '.join(map(str, self.weights))})"
        # END SOLUTION

    def roll(self, n: int | None = None) -> int | tuple[int, ...]:
        """Un lancer, ou un tuple de `n` lancers. / One roll, or a tuple of `n` rolls."""
        # BEGIN SOLUTION
        if n is None:
            return random.choice(self.sides)
        return tuple(random.choice(self.sides) for _ in range(n))
        # END SOLUTION
