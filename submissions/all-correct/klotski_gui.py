from ezTK import *
from klotski import Klotski

NOMS = "A1 A2 A3 A4 B1 B2 C1 C2 D1 D2 E1 E2 F1 F2 G1 H1 I1 J1".split() + [""]


class KlotskiGUI(Win):
    def __init__(self):
        Win.__init__(self, title="Klotski")
        self.jeu = Klotski()
        self.plateau = Frame(self, fold=4)
        images = ImageGrid("klotski.png")
        for _ in range(20):
            Brick(self.plateau, image=images)
        self.show()
        self.loop()

    def show(self):
        for l in range(5):
            for c in range(4):
                self.plateau[l][c].state = NOMS.index(self.jeu.grid[l][c])


if __name__ == "__main__":
    KlotskiGUI()
