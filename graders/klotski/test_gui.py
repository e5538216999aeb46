"""The window is read through ezTK, which needs no display, so its attributes may have any name."""

from contextlib import contextmanager
from itertools import chain

from bareme import translate
from boards import START, grid_of
from klotski_gui import KlotskiGUI

NAMES = sorted(name for row in grid_of(START) for name in row if name)
TILES = dict(enumerate([*NAMES, ""]))


def on_screen(window):
    """The names of the tiles on show, as a grid."""
    return [[TILES.get(tile, "?") for tile in row] for row in window._ez_tiles()]


def kernel_of(window):
    names = [name for name in [*vars(window), *dir(window)] if not name.startswith(("_ez_", "__"))]
    values = chain((getattr(window, name) for name in names), [window])
    kernel = next((value for value in values if hasattr(value, "grid")), None)
    assert kernel is not None, translate(
        en="The window must keep its Klotski object in an attribute.",
        fr="La fenêtre doit garder son objet Klotski dans un attribut.",
    )
    return kernel


@contextmanager
def undone(grid):
    """If every game shares this grid, the question on `reset` pays for that, and no other."""
    rows = [(row, list(row)) for row in grid]
    try:
        yield
    finally:
        for row, cells in rows:
            row[:] = cells
        grid[:] = [row for row, _cells in rows]


def test_first_picture():
    """Each brick shows the tile of its cell, empty cells included"""
    assert on_screen(KlotskiGUI()) == grid_of(START), translate(
        en="The new window does not show the starting position.",
        fr="La nouvelle fenêtre ne montre pas la position de départ.",
    )


def test_twenty_bricks():
    """The window has twenty bricks, four to a row"""
    rows = [len(row) for row in on_screen(KlotskiGUI())]
    assert rows == [4] * 5, translate(
        en=f"The window has {sum(rows)} bricks, in rows of {rows}, instead of 5 rows of 4.",
        fr=f"La fenêtre a {sum(rows)} briques, en lignes de {rows}, au lieu de 5 lignes de 4.",
    )


def test_show_after_a_move():
    """After a move, `show()` updates the bricks"""
    window = KlotskiGUI()
    kernel = kernel_of(window)
    with undone(kernel.grid):
        for move, board in [
            (((3, 1), "S"), "CAAD/CAAD/EBBF/E.HF/IG.J"),
            (((4, 3), "W"), "CAAD/CAAD/EBBF/E.HF/IGJ."),
        ]:
            kernel.move(*move)
            window.show()
            assert on_screen(window) == grid_of(board), translate(
                en=f"After move{move} on the kernel, then show(), the bricks are not right.",
                fr=f"Après move{move} sur le noyau, puis show(), les briques ne sont pas les "
                "bonnes.",
            )


def test_show_any_position():
    """`show()` draws any position"""
    window = KlotskiGUI()
    kernel = kernel_of(window)
    with undone(kernel.grid):
        for board in "FEDC/FEDC/GJBB/.AAH/.AAI", "AA.D/AA.D/CEBB/CEHF/IGJF":
            grid = kernel.grid  # changed in place, as by a move: the window may hold this list
            grid[:] = grid_of(board)
            window.show()
            assert on_screen(window) == grid_of(board)
