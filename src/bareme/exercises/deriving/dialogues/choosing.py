"""Of all the dialogues that were tried, a few of each kind that reach every bound and catch the
mutants. Each kind but the usual one gives up one thing, so that the teacher can refuse it alone."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

from bareme.exercises.deriving.dialogues.answers import Inquiry, number_in
from bareme.exercises.deriving.dialogues.exploring import Feature, features_of
from bareme.exercises.deriving.dialogues.program import Asker, Dialogue
from bareme.exercises.deriving.dice import Kind
from bareme.protocol.listening import Site

_USUAL, _OF_AN_EDGE = 12, 3
_MOST_OF_A_KIND = 36
_MOST_MUTANTS, _MOST_TRIED_ON_A_MUTANT = 60, 60
_MOST_LINES, _MOST_CHARACTERS = 45, 1500
_FROM_THE_MILDEST: tuple[Kind, ...] = (
    "usual", "repeats", "decimals", "single", "empty", "negative", "absent", "branches",
)  # fmt: skip


class Sorter:
    """Tells the kind of each dialogue."""

    def __init__(self, dialogues: Sequence[Dialogue], inquiries: Mapping[Site, Inquiry]) -> None:
        self._inquiries = inquiries
        self._endings: dict[Site, list[Kind]] = {}
        self._of_known_words: dict[Site, set[int]] = {}
        for dialogue in dialogues:
            for site, typed in self._last_at_each_site(dialogue).values():
                self._endings.setdefault(site, []).append(self._kind_of(site, typed))
            for site, typed in dialogue.typed_at():
                if inquiries[site].knows(typed):
                    self._of_known_words.setdefault(site, set()).update(dialogue.reach)
        self._in_a_loop = {
            site for d in dialogues for site in d.heard.sites if d.heard.sites.count(site) > 1
        }
        self._must_repeat = all(map(self._has_repeats, dialogues))

    def kind_of(self, dialogue: Dialogue) -> Kind:
        """What it takes to end a loop, such as 0, is usual there."""
        last, kinds = self._last_at_each_site(dialogue), set[Kind]()
        for rank, (site, typed) in enumerate(dialogue.typed_at()):
            kind = self._kind_of(site, typed)
            if rank in last and kind == min(self._endings[site], key=_FROM_THE_MILDEST.index):
                is_an_end = kind != "usual" or typed in self._inquiries[site].words
                kind = "empty" if is_an_end and not rank and site in self._in_a_loop else "usual"
            if kind == "usual" and self._is_unforeseen(dialogue, site, typed or ""):
                kind = "absent"
            kinds.add(kind)
        if self._has_repeats(dialogue) and not self._must_repeat:
            kinds.add("repeats")
        edges = kinds - {"usual"}
        if len(edges) > 1:
            return "branches"
        return edges.pop() if edges else "usual"

    @staticmethod
    def _last_at_each_site(dialogue: Dialogue) -> dict[int, tuple[Site, str | None]]:
        ranks = {site: rank for rank, (site, _typed) in enumerate(dialogue.typed_at())}
        return {rank: dialogue.typed_at()[rank] for rank in ranks.values()}

    def _kind_of(self, site: Site, typed: str | None) -> Kind:
        inquiry = self._inquiries[site]
        if typed is None or (typed and typed in (*inquiry.words, *inquiry.examples)):
            return "usual"
        pieces = inquiry.pieces_of(typed)
        numbers = [n for n in map(number_in, pieces) if n is not None]
        if "" in pieces or 0 in numbers:
            return "empty"
        is_signed = inquiry.bounds and inquiry.bounds[0] < 0
        if any(number < 0 for number in numbers) and not is_signed:
            return "negative"
        if not inquiry.allows(typed):
            return "branches"
        if any(isinstance(number, float) for number in numbers):
            return "usual" if "." in "".join(inquiry.examples) else "decimals"
        is_plain = typed.istitle() if inquiry.takes_a_name else typed.islower()
        if not (numbers or (is_plain and typed.replace(" ", "").isalpha()) or inquiry.examples):
            return "branches"
        return "single" if len(typed) == 1 and not (numbers or inquiry.takes_a_letter) else "usual"

    def _is_unforeseen(self, dialogue: Dialogue, site: Site, typed: str) -> bool:
        """None of the commands that the code knows, and no line of it is for such a word."""
        inquiry = self._inquiries[site]
        is_another = len(inquiry.words) > 1 and not inquiry.knows(typed)
        is_another &= site not in self._in_a_loop  # where the words only end it
        lines = {line for line in dialogue.reach if line > 0}
        return is_another and lines <= self._of_known_words.get(site, set())

    def _has_repeats(self, dialogue: Dialogue) -> bool:
        """A command may well come twice."""
        pieces = [
            piece
            for site, typed in dialogue.typed_at()
            if typed is not None and typed not in self._inquiries[site].words
            for piece in self._inquiries[site].pieces_of(typed)
            if not self._inquiries[site].is_closed
        ]
        return len(set(pieces)) < len(pieces)


def chosen(
    dialogues: Sequence[Dialogue],
    inquiries: Mapping[Site, Inquiry],
    asker: Asker,
    mutants: Iterator[str],
) -> dict[Kind, list[Dialogue]]:
    """The smallest come first, so that a student's first failure is their smallest."""
    dialogues = [each for each in dialogues if _is_short(each)] or [min(dialogues, key=_size)]
    sorter, by_kind = Sorter(dialogues, inquiries), dict[Kind, list[Dialogue]]()
    for dialogue in dialogues:
        by_kind.setdefault(sorter.kind_of(dialogue), []).append(dialogue)
    if "usual" not in by_kind:
        by_kind["usual"] = by_kind.pop(max(by_kind, key=lambda kind: len(by_kind[kind])))
    kept: dict[Kind, list[Dialogue]] = {}
    for kind in (kind for kind in _FROM_THE_MILDEST if kind in by_kind):
        if kind == "branches":
            kept[kind] = _reaching_further(by_kind[kind], _every(kept))
        else:
            kept[kind] = _varied(by_kind[kind], _USUAL if kind == "usual" else _OF_AN_EDGE, kept)
    others = [(kind, each) for kind in kept if kind != "branches" for each in by_kind[kind]]
    for mutant in itertools.islice(mutants, _MOST_MUTANTS):
        if any(_catches(each, mutant, asker) for each in _every(kept)):
            continue
        untried = [(kind, each) for kind, each in others if each not in kept[kind]]
        for kind, each in untried[:_MOST_TRIED_ON_A_MUTANT]:
            if _catches(each, mutant, asker):
                kept[kind].append(each)
                break
    return {kind: sorted(own, key=_size) for kind, own in kept.items() if own}


def _catches(dialogue: Dialogue, mutant: str, asker: Asker) -> bool:
    return asker.run(dialogue.start, dialogue.answers, mutant).outcome != dialogue.outcome


def _every(kept: Mapping[Kind, list[Dialogue]]) -> list[Dialogue]:
    return [dialogue for own in kept.values() for dialogue in own]


def _varied(
    dialogues: list[Dialogue], count: int, milder: Mapping[Kind, list[Dialogue]]
) -> list[Dialogue]:
    """Those that have a feature which no milder kind has, then others in the order that they were
    drawn: each path through the code gets its turn."""
    covered = set[Feature]().union(*map(_features, _every(milder)))
    kept = []
    for dialogue in sorted(dialogues, key=lambda each: len(each.answers)):
        if new := _features(dialogue) - covered:
            kept.append(dialogue)
            covered |= new
    by_path: dict[object, list[Dialogue]] = {}
    for dialogue in (each for each in dialogues if each not in kept):
        by_path.setdefault((dialogue.start, dialogue.heard.steps), []).append(dialogue)
    rounds = itertools.zip_longest(*by_path.values())
    in_turn = filter(None, itertools.chain.from_iterable(rounds))
    kept = kept[:_MOST_OF_A_KIND]
    return kept + list(itertools.islice(in_turn, max(count - len(kept), count // 3)))


def _features(dialogue: Dialogue) -> set[Feature]:
    """With the signs of the numbers that each question gets: a student's maximum may start at 0."""
    signs: dict[Site, set[bool]] = {}
    for site, typed in dialogue.typed_at():
        numbers = re.findall(r"-?[1-9][\d.]*", typed or "")
        signs.setdefault(site, set()).update(number[0] == "-" for number in numbers)
    return features_of(dialogue) | {tuple((site, *sorted(own)) for site, own in signs.items())}


def _reaching_further(dialogues: list[Dialogue], kept: list[Dialogue]) -> list[Dialogue]:
    further: list[Dialogue] = []
    for dialogue in sorted(dialogues, key=_size):
        if not dialogue.reach <= set[int]().union(*(each.reach for each in (*kept, *further))):
            further.append(dialogue)
    return further


def _is_short(dialogue: Dialogue) -> bool:
    lines = [line for turn in dialogue.turns for line in turn.printed]
    return len(lines) <= _MOST_LINES and sum(map(len, lines)) <= _MOST_CHARACTERS


def _size(dialogue: Dialogue) -> tuple[int, int, str]:
    answers = [typed or "" for typed in dialogue.answers]
    return len(answers), len("".join(answers)), repr((dialogue.start, answers))
