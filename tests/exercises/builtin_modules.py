"""The course's own Python files, for tests that call them directly."""

import runpy
from collections import deque
from functools import cache
from types import SimpleNamespace

from courses import ROOT

_SHAPES = str.maketrans("DEFHIJ", "CCCGGG")


def load(path):
    return SimpleNamespace(**runpy.run_path(str(ROOT / path)))


def _steps(game):
    """Each legal step, as the cell, the direction and the grid that follows."""
    grid = game.grid
    game.grid = [row[:] for row in grid]
    for row, column in (divmod(n, 4) for n in range(20) if not grid[n // 4][n % 4]):
        around = (row + 1, column), (row - 1, column), (row, column - 1), (row, column + 1)
        for (r, c), direction in zip(around, "NSEW", strict=True):
            if 0 <= r < 5 and 0 <= c < 4 and game.move((r, c), direction):
                yield (r, c), direction, game.grid
                game.grid = [row[:] for row in grid]


@cache
def klotski_positions():
    """The reachable grids, nearest first, each with the steps that lead to it."""
    game = load("reference/klotski/klotski.py").Klotski()
    start = game.grid, ()
    found, queue = {str(game.grid).translate(_SHAPES): start}, deque([start])
    while queue:
        game.grid, path = queue.popleft()
        for pos, direction, grid in _steps(game):
            if (key := str(grid).translate(_SHAPES)) not in found:
                found[key] = grid, (*path, (pos, direction))
                queue.append(found[key])
    return list(found.values())
