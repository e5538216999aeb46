"""Choosing a few dialogues of each kind: enough to reach every bound and catch the mutants."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence

from bareme.exercises.deriving.dialogues.answers import Inquiry, number_in
from bareme.exercises.deriving.dialogues.exploring import Feature, features_of
from bareme.exercises.deriving.dialogues.program import Asker, Dialogue
from bareme.exercises.deriving.selection import Kind, covering, with_mutants_caught
from bareme.protocol.listening import Site

_USUAL, _OF_AN_EDGE = 12, 3
_MOST_OF_A_KIND = 36
_MOST_TRIED_ON_A_MUTANT = 60  # spare dialogues
_MOST_LINES, _MOST_CHARACTERS = 45, 1500
_FROM_THE_MILDEST: tuple[Kind, ...] = (
    "usual", "repeats", "decimals", "single", "empty", "negative", "absent", "branches",
)  # fmt: skip


class _Classifier:
    """Tells the kind of each dialogue."""

    def __init__(self, dialogues: Sequence[Dialogue], inquiries: Mapping[Site, Inquiry]) -> None:
        self._inquiries = inquiries
        self._endings: dict[Site, list[Kind]] = {}
        self._of_known_words: dict[Site, set[int]] = {}
        for dialogue in dialogues:
            for site, typed in dict(dialogue.typed_at()).items():  # the last at each site
                self._endings.setdefault(site, []).append(self._kind_of(site, typed))
            for site, typed in dialogue.typed_at():
                if inquiries[site].knows(typed):
                    self._of_known_words.setdefault(site, set()).update(dialogue.reach)
        self._in_a_loop = {
            site for d in dialogues for site in d.heard.sites if d.heard.sites.count(site) > 1
        }
        self._must_repeat = all(map(self._has_repeats, dialogues))

    def kind_of(self, dialogue: Dialogue) -> Kind:
        """Tells which edge a dialogue tries. What it takes to end a loop, such as 0, is no edge."""
        last = {site: rank for rank, (site, _typed) in enumerate(dialogue.typed_at())}
        kinds = set[Kind]()
        for rank, (site, typed) in enumerate(dialogue.typed_at()):
            kind = self._kind_of(site, typed)
            if rank == last[site] and kind == min(self._endings[site], key=_FROM_THE_MILDEST.index):
                is_an_end = kind != "usual" or typed in self._inquiries[site].words
                ends_at_once = is_an_end and rank == 0 and site in self._in_a_loop
                kind = "empty" if ends_at_once else "usual"
            if kind == "usual" and self._is_unforeseen(dialogue, site, typed or ""):
                kind = "absent"
            kinds.add(kind)
        if self._has_repeats(dialogue) and not self._must_repeat:
            kinds.add("repeats")
        edges = kinds - {"usual"}
        if len(edges) > 1:
            return "branches"
        return edges.pop() if edges else "usual"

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
        """Is it none of the commands that the code knows, with no line there to deal with it?"""
        inquiry = self._inquiries[site]
        is_another = len(inquiry.words) > 1 and not inquiry.knows(typed)
        is_another &= site not in self._in_a_loop  # where the words only end it
        lines = {line for line in dialogue.reach if line > 0}
        return is_another and lines <= self._of_known_words.get(site, set())

    def _has_repeats(self, dialogue: Dialogue) -> bool:
        """Is some value typed twice? Commands and yes or no do not count."""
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
    mutants: Iterable[str],
) -> dict[Kind, list[Dialogue]]:
    """Keeps a few dialogues of each kind, and those that a mutant calls for. The smallest come
    first, so that a student's first failure is their smallest."""
    dialogues = [each for each in dialogues if _is_short(each)] or [min(dialogues, key=_size)]
    by_kind = _by_kind(dialogues, inquiries)
    kept: list[Dialogue] = []
    spare: list[Dialogue] = []
    for kind, own in by_kind.items():
        if kind == "branches":
            kept += covering(sorted(own, key=_size), lambda each: each.reach, kept)
        else:
            kept += _varied(own, _USUAL if kind == "usual" else _OF_AN_EDGE, kept)
            spare += (each for each in own if each not in kept)

    def first_to_catch(mutant: str, ordered: list[Dialogue]) -> int | None:
        for rank, each in enumerate(ordered):
            if asker.run(each.start, each.answers, mutant).outcome != each.outcome:
                return rank
        return None

    kept = with_mutants_caught(kept, spare, mutants, first_to_catch, _MOST_TRIED_ON_A_MUTANT)
    return {
        kind: sorted((each for each in own if each in kept), key=_size)
        for kind, own in by_kind.items()
    }


def _by_kind(
    dialogues: Sequence[Dialogue], inquiries: Mapping[Site, Inquiry]
) -> dict[Kind, list[Dialogue]]:
    """Groups dialogues from the mildest kind. If none is usual, the commonest kind is."""
    classifier, by_kind = _Classifier(dialogues, inquiries), dict[Kind, list[Dialogue]]()
    for dialogue in dialogues:
        by_kind.setdefault(classifier.kind_of(dialogue), []).append(dialogue)
    if "usual" not in by_kind:
        by_kind["usual"] = by_kind.pop(max(by_kind, key=lambda kind: len(by_kind[kind])))
    return {kind: by_kind[kind] for kind in _FROM_THE_MILDEST if kind in by_kind}


def _varied(dialogues: list[Dialogue], count: int, milder: list[Dialogue]) -> list[Dialogue]:
    """Picks the dialogues that have a feature which no `milder` one has. It then adds others up to
    `count`, taking each path through the code in turn."""
    kept = covering(sorted(dialogues, key=lambda each: len(each.answers)), _features, milder)
    by_path: dict[object, list[Dialogue]] = {}
    for dialogue in (each for each in dialogues if each not in kept):
        by_path.setdefault((dialogue.start, dialogue.heard.steps), []).append(dialogue)
    rounds = itertools.zip_longest(*by_path.values())
    in_turn = filter(None, itertools.chain.from_iterable(rounds))
    kept = kept[:_MOST_OF_A_KIND]
    return kept + list(itertools.islice(in_turn, max(count - len(kept), count // 3)))


def _features(dialogue: Dialogue) -> set[Feature]:
    """Adds to a dialogue's features the signs of the numbers that each question gets, since a
    student's maximum may wrongly start at 0."""
    signs: dict[Site, set[bool]] = {}
    for site, typed in dialogue.typed_at():
        numbers = re.findall(r"-?[1-9][\d.]*", typed or "")
        signs.setdefault(site, set()).update(number[0] == "-" for number in numbers)
    return features_of(dialogue) | {tuple((site, *sorted(own)) for site, own in signs.items())}


def _is_short(dialogue: Dialogue) -> bool:
    lines = [line for turn in dialogue.turns for line in turn.printed]
    return len(lines) <= _MOST_LINES and sum(map(len, lines)) <= _MOST_CHARACTERS


def _size(dialogue: Dialogue) -> tuple[int, int, str]:
    answers = [typed or "" for typed in dialogue.answers]
    return len(answers), len("".join(answers)), repr((dialogue.start, answers))
