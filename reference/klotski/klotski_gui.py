"""La fenêtre du Klotski / The Klotski window."""

from ezTK import Brick, Frame, ImageGrid, Win
from klotski import Klotski

# Les images de klotski.png, dans l'ordre. / The tiles of klotski.png, in order.
PIECES = "A1 A2 A3 A4 B1 B2 C1 C2 D1 D2 E1 E2 F1 F2 G1 H1 I1 J1"
NAMES = [*PIECES.split(), ""]


class KlotskiGUI(Win):
    """Affiche un noyau `Klotski`, gardé dans un attribut. / Shows a kernel kept in an attribute."""

    def __init__(self) -> None:
        """F. Crée la fenêtre, le noyau et 20 briques, puis appelle `self.loop()`.

        Create the window, the kernel and 20 bricks, then call `self.loop()`.
        """
        # BEGIN SOLUTION
        super().__init__(click=self.on_click)
        self.kernel = Klotski()
        self.board = Frame(self, fold=4)
        tiles = ImageGrid("klotski.png")
        self.bricks = [Brick(self.board, image=tiles) for _ in range(20)]
        self.reset()
        self.loop()
        # END SOLUTION

    def show(self) -> None:
        """F. Met les briques en accord avec la grille du noyau.

        Make the bricks match the kernel's grid.
        """
        # BEGIN SOLUTION
        for brick in self.bricks:
            row, column = brick.index
            brick.state = NAMES.index(self.kernel.grid[row][column])
        # END SOLUTION

    # BEGIN EXTRA
    def reset(self) -> None:
        self.kernel.reset()
        self.moves = 0
        self.selected: tuple[int, int] | None = None
        self.show()
        self.announce("right click: restart")

    def announce(self, news: str) -> None:
        self.title(f"Klotski · moves: {self.moves} · {news}")

    def on_click(self, widget: Brick, code: str, mods: tuple[str, ...]) -> None:
        """A click moves a piece. If it can go two ways, a click on an empty cell says which."""
        if code != "LMB":
            self.reset()
        elif not self.kernel.victory():
            row, column = widget.index
            if self.kernel.grid[row][column]:
                self.select((row, column))
            elif self.selected:
                for direction, grid in self.outcomes(self.selected).items():
                    if grid[row][column]:
                        self.play(self.selected, direction)
                        break

    def outcomes(self, pos: tuple[int, int]) -> dict[str, list[list[str]]]:
        """The grid after each legal move of a piece. Only the kernel knows the rules."""
        grids = {}
        for direction in "NSEW":
            trial = Klotski()
            trial.grid = [list(row) for row in self.kernel.grid]
            if trial.move(pos, direction):
                grids[direction] = trial.grid
        return grids

    def select(self, pos: tuple[int, int]) -> None:
        directions = list(self.outcomes(pos))
        self.selected = pos
        if len(directions) == 1:
            self.play(pos, directions[0])
        else:
            self.announce("now click an empty cell" if directions else "blocked")

    def play(self, pos: tuple[int, int], direction: str) -> None:
        self.kernel.move(pos, direction)
        self.moves += 1
        self.selected = None
        self.show()
        self.announce("you win!" if self.kernel.victory() else "right click: restart")
        self.victory()

    def victory(self, blinks: int = 8) -> None:
        """Make the other pieces blink around the winner. A restart ends it."""
        if not self.kernel.victory():
            return
        self.show()
        if blinks % 2:
            for brick in self.bricks:
                if not NAMES[brick.state].startswith("A"):
                    brick.state = NAMES.index("")
        if blinks:
            self.after(150, self.victory, blinks - 1)

    # END EXTRA


if __name__ == "__main__":
    KlotskiGUI()
