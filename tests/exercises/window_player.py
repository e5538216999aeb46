"""Play the steps given as an argument in the reference's window, by clicks alone."""

import ast
import sys
import time
import tkinter
from functools import cache

from klotski import Klotski
from klotski_gui import NAMES, KlotskiGUI


@cache
def labels(root):
    """What Tk really shows, by row and column."""
    [board] = root.winfo_children()
    return {(w.grid_info()["row"], w.grid_info()["column"]): w for w in board.winfo_children()}


def click(root, cell, button=1):
    labels(root)[cell].event_generate(f"<Button-{button}>", x=5, y=5)
    root.update()


@cache
def pixels(root, image, left=0):
    """Two columns of a tile, which are enough to tell its shape and its colour."""
    side = int(root.tk.call("image", "height", image))
    columns = left + 1, left + side // 2
    return [str(root.tk.call(image, "data", "-from", x, 0, x + 1, side)) for x in columns]


def shows(root, sheet, grid):
    return all(
        pixels(root, label["image"])
        == pixels(root, str(sheet), NAMES.index(grid[r][c]) * sheet.height())
        for (r, c), label in labels(root).items()
    )


def wait_until(root, condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        root.update()


def play(root):
    root.update()
    sheet, model = tkinter.PhotoImage(file=sys.argv[2]), Klotski()
    assert len(labels(root)) == 20
    click(root, (0, 0))
    assert "moves: 0 · blocked" in root.title()
    for number, ((row, column), direction) in enumerate(ast.literal_eval(sys.argv[1]), start=1):
        assert shows(root, sheet, model.grid)
        empty = [(r, c) for r, c in labels(root) if not model.grid[r][c]]
        model.move((row, column), direction)
        click(root, (row, column))
        if "empty cell" in root.title():
            click(root, next((r, c) for r, c in empty if model.grid[r][c]))
        assert f"moves: {number} " in root.title()
    assert "you win" in root.title()
    winner = [[name if "A" in name else "" for name in row] for row in model.grid]
    wait_until(root, lambda: shows(root, sheet, winner))
    wait_until(root, lambda: not root.tk.call("after", "info"))
    assert shows(root, sheet, model.grid)
    click(root, (0, 0), button=3)
    assert "moves: 0 " in root.title()
    assert shows(root, sheet, Klotski().grid)
    print("won and restarted")


if __name__ == "__main__":
    tkinter.Tk.mainloop = play  # the player takes the place of the wait for a user
    KlotskiGUI().exit()
