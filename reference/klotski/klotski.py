"""Le noyau du Klotski, sans affichage / The kernel of Klotski, with no display."""

# BEGIN EXTRA
STEPS = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1)}
# END EXTRA


class Klotski:
    """`grid` : 5 listes de 4 chaînes (vide : `""`). / 5 lists of 4 strings (empty: `""`)."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """C. Place `self.grid` dans la position de départ. / Put it in the starting position."""
        # BEGIN SOLUTION
        self.grid = [
            ["C1", "A1", "A2", "D1"],
            ["C2", "A3", "A4", "D2"],
            ["E1", "B1", "B2", "F1"],
            ["E2", "G1", "H1", "F2"],
            ["I1", "", "", "J1"],
        ]
        # END SOLUTION

    def move(self, pos: tuple[int, int], dir: str) -> bool:
        """D. Si c'est possible, décale d'une case vers `dir` toute la pièce située en `pos`.

        If it can be done, shift the whole piece that is at `pos` by one cell towards `dir`.
        """
        # BEGIN SOLUTION
        letter = self.grid[pos[0]][pos[1]][:1]
        if not letter:
            return False
        cells = {(r, c): name for r, row in enumerate(self.grid) for c, name in enumerate(row)}
        piece = [cell for cell, name in cells.items() if name.startswith(letter)]
        down, right = STEPS[dir]
        moved = {(r + down, c + right): cells[r, c] for r, c in piece}
        if not all(cell in piece or cells.get(cell) == "" for cell in moved):
            return False
        for r, c in [*piece, *moved]:
            self.grid[r][c] = moved.get((r, c), "")
        return True
        # END SOLUTION

    def victory(self) -> bool:
        """D. La pièce A est-elle devant la sortie ? / Is piece A in front of the exit?"""
        # BEGIN SOLUTION
        return self.grid[3][1] == "A1"
        # END SOLUTION
