class Partie:
    def __init__(self, nb_cartes):
        self.courant = [nb_cartes]
        self.precedents = []

    def suivante(self):
        self.precedents.append(self.courant)
        suiv = [taille - 1 for taille in self.courant if taille > 1]
        suiv.append(len(self.courant))
        suiv.sort()
        self.courant = suiv

    def est_stable(self):
        return len(self.precedents) > 0 and self.courant == self.precedents[-1]

    def est_cyclique(self):
        return self.precedents.count(self.courant) > 0


def partie_stable(nb_cartes):
    p = Partie(nb_cartes)
    while True:
        p.suivante()
        if p.est_stable():
            return True
        if p.est_cyclique():
            return False


if __name__ == "__main__":
    assert partie_stable(1)
    assert partie_stable(10)
    assert partie_stable(15)
    assert not partie_stable(9)
    assert not partie_stable(12)
    assert partie_stable(4)
