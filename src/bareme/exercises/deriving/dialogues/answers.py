"""What a person might type at a question, from its prompt and what the code does with it."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from bareme.protocol.listening import WHOLE, AnswerUse
from bareme.support.text import unaccented

# The same in English and in French.
_WORDS: list[str] = """
    python radar orange kayak table piano robot tennis zoo animal village taxi mississippi
    abracadabra ananas bus melon tunnel ski dragon alphabet cactus koala barbecue
""".split()
_NAMES = "Zoe Ali Emma Hugo Lina Noah Yuki Omar".split()
_OPPOSITES = {"yes": "no", "oui": "non", "y": "n", "o": "n"}
_OPPOSITES |= {no: yes for yes, no in reversed(_OPPOSITES.items())}

_LETTER = re.compile(r"\b(letter|lettre|character|caractere|symbole?)\b")
_SENTENCE = re.compile(r"\b(sentence|phrase|texte?|message)\b")
_NAME = re.compile(r"\b(name|nom|prenom|pseudo|city|ville)\b")
_YEAR = re.compile(r"\b(year|annee)\b")
_AGE = re.compile(r"\b(age|old)\b")
_NUMBER = re.compile(r"\b(number|nombre|integer|entier|numero|pin|how many|combien)\b")
_BINARY = re.compile(r"\bbina(ry|ire)\b")
_RANGE = re.compile(r"(?<![\w.])(-?\d+) ?(?:-|to|and|a|et|\.\.|;|,) ?(\d+)(?![\d.]\d)")
_OUT_OF = re.compile(r"(?:sur|out of|/) ?(\d+)")
_CHOICES = re.compile(r"[(\[]((?:\w+ ?/ ?)+\w+)[)\]]")
_A_NUMBER = re.compile(r"-?\d+(\.\d+)?")


def number_in(text: str | None) -> float | None:
    if text is None or not _A_NUMBER.fullmatch(text):
        return None
    return float(text) if "." in text else int(text)


def spelt(number: float) -> str:
    return str(int(number)) if number == int(number) else str(round(number, 2))


@dataclass
class Inquiry:
    """What is known of one place where the code asks, and so of the answers that fit it. An answer
    is one piece, or several with a separator."""

    prompt: str
    conversions: dict[int, str] = field(default_factory=dict)  # `int` or `float`, by piece
    separator: str = ""
    words: dict[str, None] = field(default_factory=dict)  # what the code compares an answer with
    examples: list[str] = field(default_factory=list)  # the teacher's own answers
    counts: list[int] = field(default_factory=list)  # of pieces, in the answers that worked

    def __post_init__(self) -> None:
        self._hint = unaccented(self.prompt)
        self._word_pieces: set[int] = set()
        offered = _CHOICES.search(self.prompt)
        self.choices: list[str] = re.findall(r"\w+", offered[1]) if offered else []

    def learn(self, use: AnswerUse, literals: Collection[str]) -> bool:
        """Notes what the code did to an answer. Says whether answers are now drawn otherwise."""
        before = self.separator, dict(self.conversions)
        if use.how == "split" and use.piece == WHOLE:
            self.separator = self.separator or use.text
        elif use.how in ("int", "float") and self.conversions.get(use.piece) != "float":
            self.conversions[use.piece] = use.how
        elif use.how == "compare" and use.text in literals:
            self.words[use.text] = None
            self._word_pieces.add(use.piece)
        return before != (self.separator, self.conversions)

    def pieces_of(self, answer: str) -> list[str]:
        return answer.split(self.separator) if self.separator else [answer]

    def conversion_of(self, piece: int) -> str:
        """Tells how a piece is converted. The pieces after the last that was seen converted are
        taken to be like it, unless they are compared with words."""
        if not self.separator or WHOLE in self.conversions:
            return self.conversions.get(WHOLE, "")
        last = piece if piece in self._word_pieces else max(self.conversions, default=piece)
        return self.conversions.get(min(piece, last), "")

    @property
    def bounds(self) -> tuple[int, int] | None:
        """The range that the prompt gives, as in “a mark (0-20)”."""
        if (found := _RANGE.search(self._hint)) and int(found[1]) < int(found[2]):
            return int(found[1]), int(found[2])
        return (0, int(found[1])) if (found := _OUT_OF.search(self._hint)) else None

    @property
    def takes_a_letter(self) -> bool:
        return bool(_LETTER.search(self._hint)) and not self.conversions

    @property
    def is_closed(self) -> bool:
        """Has it only a few possible answers, such as yes and no?"""
        return bool(self.choices) or any(word in _OPPOSITES for word in self.words)

    @property
    def takes_a_name(self) -> bool:
        return bool(_NAME.search(self._hint))

    def knows(self, answer: str | None) -> bool:
        """Is the answer, or a piece of it, one of the words that the code looks for?"""
        return answer is not None and not self.words.keys().isdisjoint(self.pieces_of(answer))

    def allows(self, answer: str) -> bool:
        """Is the answer of the sort that the prompt and the examples call for?"""
        number, bounds = number_in(answer), self.bounds
        if self.examples and _form_of(answer) not in map(_form_of, self.examples):
            return False
        if number is not None:
            if not (self.conversions or self._is_for_a_number()):
                return bool(_BINARY.search(self._hint))
            return not bounds or bounds[0] <= number <= bounds[1]
        pieces = enumerate(self.pieces_of(answer))
        if any(self.conversion_of(rank) and number_in(piece) is None for rank, piece in pieces):
            return False
        if self.choices:
            return answer.lower() in map(str.lower, self.choices)
        return len(answer) == 1 or not self.takes_a_letter

    def draw(
        self, chance: random.Random, numbers: Sequence[float], avoided: Collection[str]
    ) -> str:
        """Makes up an answer, on the scale of the code's `numbers`. It has none of the `avoided`
        words, which could not be told from the program's own."""
        if self.examples and chance.random() < 0.5:
            return re.sub(r"\d", lambda d: _near_digit(d[0], chance), chance.choice(self.examples))
        if not self.separator:
            return self._piece(WHOLE, chance, numbers, avoided)
        is_known = self.counts and chance.random() < 0.7
        count = chance.choice(self.counts) if is_known else chance.randint(2, 6)
        return self.separator.join(self._piece(n, chance, numbers, avoided) for n in range(count))

    def _piece(
        self, rank: int, chance: random.Random, numbers: Sequence[float], avoided: Collection[str]
    ) -> str:
        if _BINARY.search(self._hint) and not self.conversion_of(rank):
            return f"{chance.randint(2, 255):b}"
        is_of_a_date = self.conversions and self.separator in ("/", ":", "-")
        if self.conversion_of(rank) or is_of_a_date or self._is_for_a_number():
            return spelt(self._number(chance, numbers))
        if self.choices:
            return chance.choice(self.choices)
        if rank in self._word_pieces and chance.random() < 0.7:
            return chance.choice(list(self.words))
        if opposites := [_OPPOSITES[w] for w in self.words if w in _OPPOSITES]:
            return chance.choice(opposites)
        words = [word for word in _WORDS if word not in avoided] or _WORDS
        if self.takes_a_letter:
            return chance.choice("".join(words))
        if self.takes_a_name:
            return chance.choice(_NAMES)
        is_a_sentence = rank == WHOLE and _SENTENCE.search(self._hint)
        return " ".join(chance.sample(words, chance.randint(2, 4) if is_a_sentence else 1))

    def _is_for_a_number(self) -> bool:
        """Does it ask for a number? A student may convert what the correction leaves as text."""
        if self.words:
            return all(number_in(word) is not None for word in self.words if word)
        return any(pattern.search(self._hint) for pattern in (_NUMBER, _YEAR, _AGE))

    def _number(self, chance: random.Random, numbers: Sequence[float]) -> float:
        if bounds := self.bounds:
            return chance.randint(*bounds)
        if _YEAR.search(self._hint):
            return chance.randint(1950, 2020)
        if _AGE.search(self._hint):
            return chance.randint(3, 70)
        if lengths := [len(word) for word in self.words if word.isdigit()]:
            return chance.randint(10 ** (lengths[0] - 1), 10 ** lengths[0] - 1)
        largest = chance.choice([9, 9, 12, 30, 100, 2 * int(chance.choice([50, *numbers]))])
        return chance.randint(2, max(largest, 9))


def _form_of(answer: str) -> set[str]:
    """Sums up an answer: whether it has numbers and words, and which other signs."""
    return set(re.sub(r"[^\W\d]+", "a", _A_NUMBER.sub("9", answer))) - {" "}


def _near_digit(digit: str, chance: random.Random) -> str:
    """Seldom changes a digit, so that a date is still one."""
    return digit if chance.random() < 0.6 else str(chance.randint(1, 9))
