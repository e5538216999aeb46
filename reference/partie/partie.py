"""Le solitaire bulgare / Bulgarian solitaire."""


class Partie:
    """`courant` : les tailles des piles, triées. `precedents` : les états déjà quittés.

    `courant`: the sizes of the piles, sorted. `precedents`: the states left behind.
    """

    def __init__(self, nb_cartes: int) -> None:
        self.courant: list[int] = [nb_cartes]
        self.precedents: list[list[int]] = []

    def suivante(self) -> None:
        """Question 3. Mémorise l'état courant, puis joue un tour.

        Remember the current state, then play one turn.
        """
        self.precedents.append(self.courant)  # TEMPLATE: self.precedents.append(...)
        suiv = [taille - 1 for taille in self.courant if taille > 1]
        suiv.append(len(self.courant))
        suiv.sort()
        self.courant = suiv  # TEMPLATE: self.courant = ...

    def est_stable(self) -> bool:
        """Question 4. L'état courant est-il égal au dernier des états précédents ?

        Is the current state equal to the last of the previous states?
        """
        # BEGIN SOLUTION
        return self.precedents != [] and self.precedents[-1] == self.courant
        # END SOLUTION

    def est_cyclique(self) -> bool:
        """Fournie. La partie est-elle déjà passée par l'état courant ?

        Given. Has the game been in the current state before?
        """
        return self.precedents.count(self.courant) > 0


def partie_stable(nb_cartes: int) -> bool:
    """Question 5. True si la partie finit sur un état stable, False si elle finit en cycle.

    True if the game ends in a stable state, False if it ends in a cycle.
    """
    # BEGIN SOLUTION
    partie = Partie(nb_cartes)
    while not partie.est_cyclique():
        partie.suivante()
    return partie.est_stable()
    # END SOLUTION
