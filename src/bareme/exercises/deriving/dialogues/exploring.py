"""Finding the answers worth typing, by running the reference.

A first dialogue shows what it converts. Each dialogue that takes a new step, or meets a comparison
from a new side, is then varied: its answers are moved onto the values that they were compared with.
"""

import ast
import math
import random
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from bareme.exercises.deriving.dialogues.answers import Inquiry, number_in, spelt
from bareme.exercises.deriving.dialogues.program import Answers, Asker, Dialogue, Start
from bareme.protocol.listening import Compared, Site
from bareme.protocol.observation import TOO_LONG
from bareme.source_text.syntax import called_name

_ROUNDS, _DRAWS, _MOST_VARIED = 2, 20, 40
_MOST_RUNS, _MOST_ENDLESS = 6000, 40
_COST_OF_A_DRAWING = 100  # in runs
_MOST_ANSWERS = 26
_STEPS_TO_A_BOUND, _MOST_DIVISORS = 4, 5
_USUAL_ENDINGS = ("", "0", "-1")

Feature = tuple[object, ...]
Place = tuple[int, int]
"""The rank of an answer, and of a piece in it."""


def features_of(dialogue: Dialogue) -> set[Feature]:
    """Sums up a dialogue by the steps that it takes, and by how each comparison falls: under, just
    under, equal, and so on."""
    sides = list(map(_side_of, dialogue.heard.compared))
    features: set[Feature] = {*dialogue.heard.steps, *sides}
    if len({pair.place for pair in dialogue.heard.compared}) == len(sides):  # none is in a loop
        features.add(tuple(side[:3] for side in sides))  # `a and b` takes the same step for either
    return features


def _side_of(pair: Compared) -> Feature:
    if isinstance(pair.left, str) or isinstance(pair.right, str):
        return "text", pair.place, pair.left == pair.right
    gap = pair.left - pair.right
    return "number", pair.place, (gap > 0) - (gap < 0), abs(gap) <= 1


class Explorer:
    """Runs the reference on many answers, and collects the dialogues that it brings to an end."""

    def __init__(self, asker: Asker, code: Sequence[ast.stmt]) -> None:
        self._asker, self._chance = asker, random.Random(0)
        literals = literals_in(code, left_out=("input", "print"))
        self._numbers = [n for n in literals if isinstance(n, int | float) and 2 < n < 1e7]
        self._divisors = list(_divisors_in(code))[:_MOST_DIVISORS]
        self._texts = [text for text in literals if isinstance(text, str)]
        self._own_words = set(" ".join(map(str, literals_in(code))).lower().split())
        self._runs = self._endless = 0
        self._seen: dict[tuple[Start, Answers], Dialogue] = {}
        self._features: set[Feature] = set()
        self._to_vary: list[Dialogue] = []
        self.inquiries: dict[Site, Inquiry] = {}
        self.whole: dict[tuple[Start, Answers], Dialogue] = {}
        self.error = ""  # why the first dialogue that is not whole did not end

    def explore(self, starts: Sequence[Start], examples: Sequence[tuple[Start, Answers]]) -> None:
        for start, answers in examples:
            for site, typed in self._run(start, answers).typed_at():
                self.inquiries[site].examples += [typed] if typed else []
            self._play(start, answers)
        for _round in range(_ROUNDS):  # varying may show what a branch converts
            for rank in range(_DRAWS):
                self._play(starts[rank % len(starts)], ())
            self._vary()
            if not self.whole:
                self._end_the_input(starts[0])
                return

    @property
    def _may_go_on(self) -> bool:
        return self._runs < _MOST_RUNS and self._endless < _MOST_ENDLESS

    def _vary(self) -> None:
        for _rank in range(_MOST_VARIED):
            if not (self._to_vary and self._may_go_on):
                return
            dialogue = self._to_vary.pop(0)
            for answers in self._variations(dialogue):
                self._play(dialogue.start, answers)

    def _end_the_input(self, start: Start) -> None:
        """Tries ending the input, for a program that reads until there is nothing left."""
        self._runs = 0
        unfinished = [each for each in self._seen.values() if each.heard.wants_more]
        for dialogue in [each for each in unfinished if 1 < len(each.answers) < 7][: 2 * _DRAWS]:
            self._play(start, (*dialogue.answers, None))

    def _run(self, start: Start, answers: Answers) -> Dialogue:
        if (start, answers) not in self._seen:
            dialogue = self._seen[start, answers] = self._asker.run(start, answers)
            self._runs += _COST_OF_A_DRAWING if dialogue.heard.drawing else 1
            self._endless += dialogue.heard.error == TOO_LONG
            for site, turn in zip(dialogue.heard.sites, dialogue.turns, strict=False):
                announced = turn.prompt.strip(" >?:") or " ".join(turn.printed[-1:])
                self.inquiries.setdefault(site, Inquiry(announced))
        return self._seen[start, answers]

    def _play(self, start: Start, first: Answers) -> None:
        """Types `first`, then goes on until the program ends."""
        answers = first
        while self._may_go_on:
            dialogue = self._run(start, answers)
            if self._learn_from(dialogue) and len(answers) > len(first):
                answers = first
            elif dialogue.heard.wants_more and len(answers) < _MOST_ANSWERS:
                answers = (*answers, self._next_answer(dialogue))
            else:
                self._keep(dialogue)
                return

    def _learn_from(self, dialogue: Dialogue) -> bool:
        """Notes what the code did to each answer. Says whether one was drawn of the wrong kind."""
        inquiries = [self.inquiries[site] for site in dialogue.heard.sites]
        changes = [inquiries[use.answer].learn(use, self._texts) for use in dialogue.heard.uses]
        return any(changes)

    def _keep(self, dialogue: Dialogue) -> None:
        if dialogue.is_whole and dialogue.answers:
            shorter = self._run(dialogue.start, dialogue.answers[:-1])
            dialogue = shorter if shorter.is_whole else dialogue  # the last one went to a pause
        if dialogue.is_whole:
            self.whole.setdefault((dialogue.start, dialogue.answers), dialogue)
            for site, typed in dialogue.typed_at():
                inquiry = self.inquiries[site]
                inquiry.counts.append(len(inquiry.pieces_of(typed or "")))
        self.error = TOO_LONG if dialogue.heard.wants_more else self.error or dialogue.heard.error
        if new := features_of(dialogue) - self._features:
            # Once it has ended a dialogue, a feature has nothing more to show.
            self._features |= new if dialogue.is_whole or self.whole else set()
            self._to_vary.append(dialogue)

    def _next_answer(self, dialogue: Dialogue) -> str:
        """Draws an answer, which is likelier to end a loop the longer that has run."""
        *earlier, site = dialogue.heard.sites
        times = earlier.count(site)
        if times and self._chance.random() < 0.2 * times:
            last = len(earlier) - 1 - earlier[::-1].index(site)
            targets = [*self._targets(dialogue, (last, 0))]
            if not targets and times > 1:
                targets += _USUAL_ENDINGS
            if targets and (self._chance.random() < 0.8 or times < 5):
                return self._chance.choice(targets)
        for _try in range(5):
            answer = self.inquiries[site].draw(self._chance, self._numbers, self._own_words)
            if answer not in dialogue.answers:
                break
        return answer

    # Varying one dialogue

    def _places(self, dialogue: Dialogue) -> Iterator[Place]:
        for rank, (site, typed) in enumerate(dialogue.typed_at()):
            pieces = self.inquiries[site].pieces_of(typed) if typed is not None else []
            yield from ((rank, piece) for piece in range(len(pieces)))

    def _inquiry_at(self, dialogue: Dialogue, place: Place) -> Inquiry:
        return self.inquiries[dialogue.heard.sites[place[0]]]

    def _piece_at(self, dialogue: Dialogue, place: Place) -> str:
        answer, piece = place
        return self._inquiry_at(dialogue, place).pieces_of(dialogue.answers[answer] or "")[piece]

    def _with(self, dialogue: Dialogue, place: Place, piece: str) -> Answers:
        inquiry, answers = self._inquiry_at(dialogue, place), list(dialogue.answers)
        pieces = inquiry.pieces_of(answers[place[0]] or "")
        pieces[place[1]] = piece
        answers[place[0]] = inquiry.separator.join(pieces)
        return tuple(answers)

    def _compared_with(self, dialogue: Dialogue, place: Place) -> Iterator[str | float]:
        """Yields the values with which the code compared a piece of an answer."""
        piece = self._piece_at(dialogue, place)
        forms = piece, piece.lower(), piece.upper(), number_in(piece)
        for _place, left, right in dialogue.heard.compared:
            yield from (b for a, b in ((left, right), (right, left)) if a in forms and a != b)

    def _targets(self, dialogue: Dialogue, place: Place) -> Iterator[str]:
        for other in dict.fromkeys(self._compared_with(dialogue, place)):
            if isinstance(other, str):
                yield other
            else:
                yield from (spelt(other + step) for step in (0, 0, 1, -1))

    def _variations(self, dialogue: Dialogue) -> Iterator[Answers]:
        places = list(self._places(dialogue))
        for place in dict.fromkeys([*places[:2], *places[-2:]]):
            pieces = [*self._targets(dialogue, place), *self._edges(dialogue, place)]
            pieces += self._onto_bounds(dialogue, place)
            yield from (self._with(dialogue, place, piece) for piece in dict.fromkeys(pieces))
        sites = dialogue.heard.sites
        commonest = max(sites, key=sites.count, default=None)
        series = [place for place in places if sites[place[0]] == commonest]
        if len(places) > 1:  # all negative, then all equal
            first = self._piece_at(dialogue, places[0])
            for some in (places, series):
                yield self._changed(dialogue, some, _negated)
                yield self._changed(dialogue, some, lambda _piece: first)
        if commonest and sites.count(commonest) > 1:  # one turn of the loop less
            rank = sites.index(commonest)
            yield dialogue.answers[:rank] + dialogue.answers[rank + 1 :]

    def _changed(
        self, dialogue: Dialogue, places: list[Place], change: Callable[[str], str]
    ) -> Answers:
        for place in places:
            piece = change(self._piece_at(dialogue, place))
            dialogue = dialogue._replace(answers=self._with(dialogue, place, piece))
        return dialogue.answers

    def _edges(self, dialogue: Dialogue, place: Place) -> Iterator[str]:
        inquiry, piece = self._inquiry_at(dialogue, place), self._piece_at(dialogue, place)
        others = [self._piece_at(dialogue, p) for p in self._places(dialogue) if p != place]
        yield from [o for o in others if (number_in(o) is None) == (number_in(piece) is None)][:3]
        if (number := number_in(piece)) is not None and inquiry.conversion_of(place[1]):
            yield from ("0", "1", _negated(piece))
            yield from (spelt(number - number % divisor or divisor) for divisor in self._divisors)
            if inquiry.conversion_of(place[1]) == "float":
                yield from (spelt(number + part) for part in (0.5, 0.25))
            if inquiry.conversions and not inquiry.separator:
                yield "abc"  # for a program that asks again
            return
        yield from ("", piece[:1], piece.capitalize(), piece.upper(), piece + piece[::-1])
        yield from (piece + ending for ending in ("7", "!", " " + piece[::-1]))
        yield from (text for text in self._texts if 0 < len(text) < 12 and text.isalnum())
        for other in (other for other in others[:2] if len(other) > 1):
            for size in (1, 1, 1, 2, 2, 3):  # a letter or a part to look for in it
                start = self._chance.randrange(len(other))
                yield other[start : start + size].strip() or other[0]

    def _onto_bounds(self, dialogue: Dialogue, place: Place) -> Iterator[str]:
        """Yields the answers around those that make the two sides of a comparison equal, as in `(f
        - 32) * 5 / 9 < 0` or `len(word) > 8`. They are found by the secant method."""
        piece = self._piece_at(dialogue, place)
        number = number_in(piece) if self._inquiry_at(dialogue, place).conversions else None
        start = len(piece) if number is None else number
        write = partial(_of_length, piece) if number is None else spelt

        def gaps(value: float) -> dict[tuple[int, int], float]:
            return _gaps(self._run(dialogue.start, self._with(dialogue, place, write(value))))

        for comparison, gap in _gaps(dialogue).items():
            points = [(start, gap), (start + 1, gaps(start + 1).get(comparison, gap))]
            for _step in range(_STEPS_TO_A_BOUND):
                (x0, y0), (x1, y1) = points[-2:]
                if y0 == y1 or abs(root := x1 - y1 * (x1 - x0) / (y1 - y0)) > 1e9:
                    break
                nearest = round(root)
                points.append((nearest, gaps(nearest).get(comparison, y1)))
                if nearest == x1 or not points[-1][1]:
                    break
            if points[2:]:
                yield from (write(points[-1][0] + step) for step in (0, -1, 1))


def _gaps(dialogue: Dialogue) -> dict[tuple[int, int], float]:
    """Measures how far apart the sides of each comparison of numbers are, the first time that it is
    made (0) and the last (1)."""
    gaps: dict[tuple[int, int], float] = {}
    for place, left, right in dialogue.heard.compared:
        if not (isinstance(left, str) or isinstance(right, str)):
            gaps.setdefault((place, 0), left - right)
            gaps[place, 1] = left - right
    return gaps


def _of_length(word: str, length: float) -> str:
    return ((word + "abcdefghij") * 6)[: max(math.floor(length), 0)]


def _negated(piece: str) -> str:
    number = number_in(piece)
    return spelt(-number) if number else piece


def _divisors_in(code: Sequence[ast.stmt]) -> Iterator[int]:
    for node in (node for statement in code for node in ast.walk(statement)):
        match node:
            case ast.BinOp(op=ast.Mod() | ast.FloorDiv(), right=ast.Constant(int(divisor))):
                yield divisor or 1


def literals_in(code: Sequence[ast.stmt], left_out: Collection[str] = ("input",)) -> list[object]:
    """Lists the numbers and texts in code, without docstrings, nor the direct arguments of the
    functions that are `left_out`."""
    nodes = [node for statement in code for node in ast.walk(statement)]
    unused: set[ast.AST] = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for call in (n for n in nodes if isinstance(n, ast.Call) and called_name(n) in left_out):
        unused.update(call.args, *(getattr(argument, "values", ()) for argument in call.args))
    constants = (n.value for n in nodes if isinstance(n, ast.Constant) and n not in unused)
    return [value for value in dict.fromkeys(constants) if type(value) in (int, float, str)]
