from random import choices


class udice:
    def __init__(self, *weights):
        if len(weights) == 0:
            weights = (1, 1, 1, 1, 1, 1)
        self.weights = weights
        self.size = len(self.weights)
        self.total = sum(self.weights)

    def __repr__(self):
        return "udice" + str(self.weights)

    def roll(self, n=None):
        faces = range(1, self.size + 1)
        if not n:
            return choices(faces, self.weights)[0]
        return tuple(choices(faces, self.weights, k=n))
