"""The chance from which one call is drawn, and the one way in which it may depart from the
examples."""

import random
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

from bareme.exercises.deriving.selection import Kind


@dataclass
class Dice:
    chance: random.Random
    size: int  # the most items in a list
    kind: Kind  # of the call that is wanted
    barred: Collection[Kind]  # the kinds that the statement rules out
    is_all_negative: bool  # whether a negative call changes every sign, or only some
    has_departed: bool = False  # whether the call is now of its kind

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def may_depart(self, kind: Kind) -> bool:
        return self.kind in (kind, "branches") and kind not in self.barred

    def departs(self, kind: Kind, probability: float = 0.6) -> bool:
        """Decides whether this value departs from the examples in that way. Only one value of a
        call does, except that several may be negative."""
        if self.kind == "branches":
            probability = 0.3
        elif self.has_departed and kind != "negative":
            return False
        is_departure = self.may_depart(kind) and self.happens(probability)
        self.has_departed |= is_departure
        return is_departure


Shape = Callable[[Dice], Any]
"""Draws a value that keeps what some samples have in common."""
