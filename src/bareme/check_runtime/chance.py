"""Making `random` repeat itself, without changing what plain pytest could give."""

import random
from typing import Any

_real_seed = random.seed


class Chance:
    """Each check starts from the same state, until a test or the program chooses a seed itself.

    `seeds` has the arguments of each call of `random.seed`. With some `luck`, every seed gives
    other numbers than it should.
    """

    def __init__(self, luck: int = 0) -> None:
        self._luck = luck
        self.seeds: list[tuple[Any, ...]] = []
        self._is_chosen = False
        random.seed = self._seed

    def _seed(self, a: Any = None, version: int = 2) -> None:
        _real_seed(f"{a} {self._luck}" if self._luck else a, version)
        self._is_chosen = a is not None
        self.seeds.append((a, version))

    def start_check(self) -> None:
        if not self._is_chosen:
            _real_seed(self._luck)
