"""Numbers and texts like those of the examples."""

import math
import re
from collections.abc import Sequence
from typing import Any

from bareme.exercises.deriving.arguments.dice import Dice
from bareme.exercises.deriving.subjects import Constants

_WORD = re.compile(r"(\w+)")
_WIDE_RANGE = 1000
_FEW_WORDS = 8


class Numbers:
    """Draws numbers like the samples, and around the reference's constants. They are items if they
    stand inside something, rather than being whole arguments."""

    def __init__(self, samples: Sequence[Any], constants: Constants, is_item: bool) -> None:
        self._samples, self._is_item = list(samples), is_item
        self._may_be_negative = is_item or constants.is_signed
        lowest, highest = min(samples), max(samples)
        decimals = [len(repr(n).partition(".")[2]) for n in samples if type(n) is float]
        self._decimals = min(max(decimals, default=0), 3)
        self._are_bits = is_item and len(samples) > 3 and set(samples) == {0, 1}
        self._low, self._high = _range(lowest, highest, is_item)
        near = [n for n in constants.numbers if self._low <= n <= 2 * self._high]
        landmarks = (n + step for n in (*near, *constants.bounds) for step in (-1, 0, 1))
        self._landmarks = [n for n in landmarks if n >= min(self._low, 1) or lowest < 0]
        if 0 < highest <= 1 and decimals:  # such as a rate
            self._landmarks = [n for n in self._landmarks if n <= 1]
        divisors = (n for n in constants.numbers if type(n) is int and not is_item)
        self._divisors = [n for n in divisors if n < self._high]

    def draw(self, dice: Dice) -> Any:
        if self._are_bits:
            return dice.chance.randrange(2)
        if not self._is_item and self._low > 0 and dice.departs("empty"):
            return self._typed(0)
        # A negative count or rank is seldom meant, unless the reference has a branch for it.
        is_open = self._may_be_negative or dice.kind == "branches"
        probability = 1 if dice.is_all_negative else 0.5
        if self._low >= 0 and is_open and dice.departs("negative", probability):
            is_zero = not (dice.is_all_negative or dice.happens(0.8))
            return self._typed(0 if is_zero else -self._usual(dice))
        return self._typed(self._usual(dice))

    def _typed(self, number: float) -> Any:
        return round(float(number), self._decimals) if self._decimals else round(number)

    def _usual(self, dice: Dice) -> float:
        chance, low, high = dice.chance, self._low, self._high
        if self._landmarks and dice.happens(0.25):
            return chance.choice(self._landmarks)
        if self._divisors and dice.happens(0.25):
            divisor = chance.choice(self._divisors)
            # Those just outside count too: between two recent years, there is no century.
            return divisor * chance.randint(int(low // divisor) or 1, int(high // divisor) + 1)
        if dice.happens(0.1):
            sample: float = chance.choice(self._samples)
            return float(sample) if self._decimals else sample
        if low <= 1 and dice.happens(0.5):  # small values meet each other
            low, high = max(low, -2 * dice.size), max(low, min(high, 3 * dice.size))
        elif low >= 0 and high - low > _WIDE_RANGE:
            high = low + (high - low) ** chance.random()
        if self._decimals:
            return chance.uniform(low, high)
        return chance.randint(math.ceil(low), math.floor(high))


def _range(lowest: float, highest: float, is_item: bool) -> tuple[float, float]:
    """Gives a range that is a little wider than the examples', with the same sign."""
    if lowest >= 0 and highest <= 1 and float in (type(lowest), type(highest)):
        return min(lowest, 0.1), 1
    if lowest > 50 and highest < 3 * lowest:  # such as years
        margin = max((highest - lowest) // 4, 10)
        return lowest - margin, highest + margin
    if highest < 0:
        return min(lowest, -9), -1
    return min(lowest, 1), max(highest, 9 if is_item else 12)


class Texts:
    """Draws texts like the samples: other choices of a fixed set, other words, or other letters."""

    def __init__(self, samples: Sequence[str], constants: Constants, is_item: bool) -> None:
        self._samples, self._is_item = list(dict.fromkeys(samples)), is_item
        self._filled = [text for text in self._samples if text] or [""]
        lengths = set(map(len, self._filled))
        is_named = set(self._samples) <= set(constants.texts)
        recurs = is_item and len(samples) >= 2 * len(self._samples) + 2
        self._choices = self._samples if is_named or recurs else []
        is_fixed = len(lengths) == 1 and (len(self._filled) > 2 or lengths == {1})
        self._length = max(lengths) if is_fixed else 0
        seen = "".join(self._filled)
        named = "".join(text for text in constants.texts if len(text) < 8 and " " not in text)
        alike = (c for c in named if any(_family(c) == _family(other) != "" for other in seen))
        self._alphabet = sorted({*seen, *alike})
        if is_named:  # the other keys of a table, or the other words that an `if` looks for
            self._choices = sorted({*self._samples, *filter(self._is_alike, constants.texts)})
        self._words = sorted({word for text in self._filled for word in _WORD.findall(text)})

    def _is_alike(self, text: str) -> bool:
        families = {_family(character) for sample in self._filled for character in sample}
        fits = len(text) == 1 if self._length == 1 else len(text) > 1
        return fits and set(map(_family, text)) <= families

    def draw(self, dice: Dice) -> str:
        chance = dice.chance
        if self._choices and not dice.departs("branches"):
            return chance.choice(self._choices)
        if not self._alphabet or ("" in self._samples and dice.happens(0.05)):
            return ""
        is_free = not (self._is_item or self._length)
        if is_free and "" not in self._samples and dice.departs("empty"):
            return ""
        sample = chance.choice(self._filled)
        if self._is_item and dice.happens(0.6):
            return sample
        has_words = len(_WORD.findall(sample)) > 1
        text = self._reworded(sample, dice) if has_words else self._respelt(sample, dice)
        has_new_zero = text[:1] == "0" and not any(t.startswith("0") for t in self._filled)
        return sample if has_new_zero or len(text) != (self._length or len(text)) else text

    def _reworded(self, sample: str, dice: Dice) -> str:
        """Changes some of a text's words, and keeps what separates them."""
        pieces = _WORD.split(sample)
        for rank, word in list(enumerate(pieces))[1::2]:
            if dice.happens(0.5):
                alike = [other for other in self._words if _family(other[0]) == _family(word[0])]
                pieces[rank] = dice.chance.choice(alike)
            elif len(self._words) < _FEW_WORDS and dice.happens(0.6):
                pieces[rank] = word[0] + "".join(dice.chance.choices(word[1:], k=len(word) - 1))
        words = "".join(pieces).split(" ")
        counts = {text.count(" ") for text in self._filled}
        is_sentence = len(counts) > 1 or len(words) > 2
        return " ".join(words[: dice.size] if is_sentence and "".join(words).isalpha() else words)

    def _respelt(self, sample: str, dice: Dice) -> str:
        chance = dice.chance
        length = self._length or chance.randint(1, dice.size + 1)
        start = chance.randrange(max(len(sample) - length, 0) + 1)
        piece = sample[start : start + length]
        letters = chance.sample(self._alphabet, min(len(self._alphabet), dice.size + 1))
        drawn = "".join(chance.choices(letters, k=length))
        half = drawn[: -(-length // 2)]
        mirrored = half + half[::-1][length % 2 :]
        almost = mirrored[: length // 2 - 1] + chance.choice(letters) + mirrored[length // 2 :]
        shuffled = "".join(chance.sample(sample, len(sample)))
        if sample.istitle() and len(sample) > 1:
            return chance.choice([piece, drawn, mirrored]).capitalize()
        texts = [piece, piece, drawn, drawn, mirrored, shuffled]
        return chance.choice([*texts, almost, almost] if length > 3 else texts)


def _family(character: str) -> str:
    if character.isdigit():
        return "digit"
    if character.isupper():
        return "upper"
    return "lower" if character.islower() else ""
