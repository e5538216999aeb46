"""Drawing one call: its chance, its size, and the one way in which it may leave the examples."""

import random
from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "usual", "empty", "single", "repeats", "negative", "decimals", "absent", "unordered", "branches"
]
"""A usual call keeps all that the examples have in common. Each other kind gives up one thing, so
that the teacher can refuse it alone. `branches` gives up anything, to reach a line of the
reference that no other call does."""


@dataclass
class Dice:
    """`size` is the most items in a list. `has_left` tells that the call is of its `kind`. The
    statement rules out the kinds that are `barred`. When it `is_thorough`, every sign changes."""

    chance: random.Random
    size: int
    kind: Kind = "usual"
    barred: Collection[Kind] = ()
    is_thorough: bool = False
    has_left: bool = False

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def may_leave(self, kind: Kind) -> bool:
        return self.kind in (kind, "branches") and kind not in self.barred

    def leaves(self, kind: Kind, probability: float = 0.6) -> bool:
        """Whether to give up here what the examples have in common. Only signs go together."""
        if self.has_left and kind != "negative" and self.kind != "branches":
            return False
        if not (
            self.may_leave(kind) and self.happens(0.3 if self.kind == "branches" else probability)
        ):
            return False
        self.has_left = True
        return True
