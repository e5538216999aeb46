"""Only one check compares with the starting position, so a misplaced piece is paid for once."""

from copy import deepcopy

from bareme import translate
from boards import START, grid_of

from klotski import Klotski


def test_starting_position():
    """A new game, or a reset one, is in the starting position"""
    game = Klotski()
    assert game.grid == grid_of(START)
    game.grid = grid_of("C..D/CAAD/EAAF/EBBF/IGHJ")
    game.reset()
    assert game.grid == grid_of(START)


def test_shape():
    """The grid is 5 lists of 4 strings, and holds the pieces"""
    game = Klotski()
    game.grid = [[""] * 4 for _ in range(5)]
    game.reset()
    grid = game.grid
    is_table = isinstance(grid, list) and all(isinstance(row, list) for row in grid)
    assert is_table and [len(row) for row in grid] == [4] * 5, translate(
        en="After reset(), grid must be a list of 5 lists of 4 strings.",
        fr="Après reset(), grid doit être une liste de 5 listes de 4 chaînes.",
    )
    assert (grid[0][1], grid[3][1]) == ("A1", "G1"), translate(
        en="After reset(), grid[0][1] must be 'A1' and grid[3][1] must be 'G1'.",
        fr="Après reset(), grid[0][1] doit valoir 'A1' et grid[3][1] doit valoir 'G1'.",
    )


def test_reset_undoes_changes():
    """`reset` undoes what was played, and leaves other games alone"""
    game, other = Klotski(), Klotski()
    game.reset()
    before = deepcopy(game.grid)
    game.grid[3][1], game.grid[4][1] = "", "G1"
    assert other.grid == before, translate(
        en="Moving G down in one game also changed the grid of another game.",
        fr="Descendre G dans une partie a aussi modifié la grille d'une autre partie.",
    )
    game.reset()
    assert game.grid == before and before[3][1] == "G1", translate(
        en="After G is moved down, reset() does not put it back at row 3, column 1.",
        fr="Après la descente de G, reset() ne la remet pas ligne 3, colonne 1.",
    )
