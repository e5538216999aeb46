"""Positions, written as the letters of their five rows. All of them can occur in a game."""

from functools import cache
from typing import Any

from bareme import reference

from klotski import Klotski

START = "CAAD/CAAD/EBBF/EGHF/I..J"


@cache
def _names(board: str) -> list[str]:
    letters = board.replace("/", "")
    return [f"{c}{letters.count(c, 0, n + 1)}" if c != "." else "" for n, c in enumerate(letters)]


def grid_of(board: str) -> list[list[str]]:
    names = _names(board)
    return [names[start : start + 4] for start in range(0, 20, 4)]


def cells_of(board: str, letter: str) -> list[tuple[int, int]]:
    return [divmod(n, 4) for n, found in enumerate(board.replace("/", "")) if found == letter]


def game_at(board: str) -> Any:
    game = Klotski()
    game.grid = grid_of(board)
    return game


@cache
def _grid_after(board: str, pos: tuple[int, int], direction: str) -> Any:
    model = reference.Klotski()
    model.grid = grid_of(board)
    model.move(pos, direction)
    return model.grid


def check_move_from(board: str, pos: tuple[int, int], direction: str) -> None:
    expected = _grid_after(board, pos, direction)
    game = game_at(board)
    game.move(pos, direction)
    assert game.grid == expected


def check_move(board: str, letter: str, directions: str) -> None:
    """Try each direction in turn from the same board, by the first cell of the piece."""
    for direction in directions:
        check_move_from(board, cells_of(board, letter)[0], direction)
