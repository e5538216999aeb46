DIRECTIONS = {"N": (-1, 0), "S": (1, 0), "E": (0, 1), "W": (0, -1)}


class Klotski:
    def __init__(self):
        self.reset()

    def reset(self):
        lignes = ["C1,A1,A2,D1", "C2,A3,A4,D2", "E1,B1,B2,F1", "E2,G1,H1,F2", "I1,,,J1"]
        self.grid = [ligne.split(",") for ligne in lignes]

    def move(self, pos, dir):
        lettre = self.grid[pos[0]][pos[1]][:1]
        if lettre == "":
            return
        dl, dc = DIRECTIONS[dir]
        piece = {}
        for l in range(5):
            for c in range(4):
                if self.grid[l][c].startswith(lettre):
                    piece[l, c] = self.grid[l][c]
        for l, c in piece:
            if l + dl > 4 or c + dc > 3:
                return
            if self.grid[l + dl][c + dc] != "" and (l + dl, c + dc) not in piece:
                return
        for l, c in piece:
            self.grid[l][c] = ""
        for l, c in piece:
            self.grid[l + dl][c + dc] = piece[l, c]

    def victory(self):
        return "A" in self.grid[4][1]
