class Klotski:
    def __init__(self):
        self.reset()

    def reset(self):
        lignes = ["C1,A1,A2,D1", "C2,A3,A4,D2", "E1,B1,B2,F1", "E2,G1,H1,F2", "I1,,,J1"]
        self.grid = [ligne.split(",") for ligne in lignes]
