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
        ...

    def show(self) -> None:
        """F. Met les briques en accord avec la grille du noyau.

        Make the bricks match the kernel's grid.
        """
        ...


if __name__ == "__main__":
    KlotskiGUI()
