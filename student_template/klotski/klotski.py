"""Le noyau du Klotski, sans affichage / The kernel of Klotski, with no display."""


class Klotski:
    """`grid` : 5 listes de 4 chaînes (vide : `""`). / 5 lists of 4 strings (empty: `""`)."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        """C. Place `self.grid` dans la position de départ. / Put it in the starting position."""
        ...

    def move(self, pos: tuple[int, int], dir: str) -> bool:
        """D. Si c'est possible, décale d'une case vers `dir` toute la pièce située en `pos`.

        If it can be done, shift the whole piece that is at `pos` by one cell towards `dir`.
        """
        ...

    def victory(self) -> bool:
        """D. La pièce A est-elle devant la sortie ? / Is piece A in front of the exit?"""
        ...
