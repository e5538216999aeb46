"""Prompts that hold a result, as `input("Too high! Again: ")` does.

Students word their prompts freely, except for one that has values between double braces.
"""

import itertools
from collections.abc import Hashable, Sequence

from bareme.check_runtime.dialogues import tokens
from bareme.check_runtime.dialogues.terminal import Turn
from bareme.check_runtime.dialogues.wording import ExpectedLine, Names, marked, shape_of
from bareme.protocol.variants import NOTHING, wording_name

Sites = Sequence[Hashable]
"""For each question of a dialogue, the place in the code that asks it."""


def said_in_place_of(model: Turn, turn: Turn) -> str:
    """The student's prompt, with the lines that they printed beyond the expected ones."""
    results = list(filter(tokens.as_seen, model.printed))
    lines = list(filter(tokens.as_seen, turn.printed))
    return tokens.as_seen(" ".join([*lines[len(results) :], *turn.prompt.split()]))


def variants_of(prompt: ExpectedLine, said: str, typed: set[str]) -> list[Names]:
    """How a prompt differs. It never fails a check: other values are one more wording to rule
    on."""
    variants = prompt.differences_from(said)
    if variants is None:
        actual = shape_of(said, typed) if said else NOTHING
        return [(wording_name(shape_of(prompt.text, typed), actual),)]
    return [names for names in variants if names != ("punctuation",)]


class PromptResults:
    """Finds the results in a correction's prompts, from all the dialogues that were tried.

    A result is what changes with the answers: a value in one question, or the choice between two
    ways to ask again, such as “Higher?” and “Lower?”.
    """

    def __init__(self, dialogues: Sequence[tuple[Sequence[Turn], Sites]]) -> None:
        self._next: dict[Hashable, set[Hashable]] = {}
        self._constant: dict[tuple[Hashable, int], set[str]] = {}  # by site and time of asking
        for turns, sites in dialogues:
            for earlier, site in itertools.pairwise([None, *sites]):
                self._next.setdefault(earlier, set()).add(site)
            for rank, site in enumerate(sites):
                own = set(tokens.tokens_in(turns[rank].prompt))
                key = site, sites[:rank].count(site)
                self._constant[key] = self._constant.get(key, own) & own

    def marked_prompt(self, turns: Sequence[Turn], sites: Sites, rank: int) -> str:
        """The prompt of one turn, with its results between double braces."""
        site, prompt = sites[rank], turns[rank].prompt
        constant = self._constant.get((site, sites[:rank].count(site)))
        if constant is None:  # no dialogue that was tried went so far
            return prompt
        constant = constant.intersection(*(self._constant[each, 0] for each in self._rivals(site)))
        typed = tokens.tokens_in(" ".join(turn.typed or "" for turn in turns[:rank]))
        counts = map(str, range(rank + 2))
        no_results = {*constant, *map(tokens.plain, typed), *counts}

        def marked_if_a_result(token: str) -> str:
            spellings = {*tokens.tokens_in(token), tokens.plain(token)}
            is_a_result = token[-1].isalnum() and spellings.isdisjoint(no_results)
            return marked(token) if is_a_result else token

        return tokens.TOKEN.sub(lambda found: marked_if_a_result(found[0]), prompt)

    def _rivals(self, site: Hashable) -> list[Hashable]:
        """The other ways to ask again, between which the last answer chooses."""
        choices = [choice for choice in self._next.values() if site in choice]
        rivals = {other for choice in choices for other in choice if other != site}
        return [other for other in rivals if self._ask_again(site, other)]

    def _ask_again(self, *pair: Hashable) -> bool:
        """Can each of two sites lead back to one of them, while no other always leads to it?"""
        sure = [choice for earlier, choice in self._next.items() if earlier not in pair]
        return all(
            not self._next.get(site, set()).isdisjoint(pair) and {site} not in sure for site in pair
        )
