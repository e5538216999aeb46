"""Drawing one call: its chance, its size, and the one way in which it may leave the examples."""

import random
from dataclasses import dataclass
from typing import Literal

Kind = Literal["usual", "empty", "single", "repeats", "negative", "absent", "unordered", "branches"]
"""A usual call keeps all that the examples have in common. Each other kind gives up one thing, so
that the teacher can refuse it alone. `branches` gives up anything, to reach a line of the
reference that no other call does."""


@dataclass
class Dice:
    """`size` is the most items in a list. `has_left` tells that the call is of its `kind`."""

    chance: random.Random
    size: int
    kind: Kind = "usual"
    has_left: bool = False

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def leaves(self, kind: Kind, probability: float = 0.7) -> bool:
        """Whether to give up here what the examples have in common."""
        if self.kind == "branches":
            probability = 0.3
        if self.kind not in (kind, "branches") or not self.happens(probability):
            return False
        self.has_left = True
        return True
