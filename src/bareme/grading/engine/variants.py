"""Applying the teacher's rulings to the variants that a test noted."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from bareme.model.definition import Definition, Ruling
from bareme.model.variants import ruling_on, sentences
from bareme.protocol.ending import Ending, Failure
from bareme.protocol.stop import Stop
from bareme.protocol.variants import NOTHING, OTHER_VALUE, PROMPT, Variant, sides_of, skeleton


class Vocabulary(NamedTuple):
    """The lines of a question's dialogues, as skeletons. `outcomes` are those that only some of
    the dialogues have, such as “minor”: one of them in the wrong place is no matter of wording."""

    lines: frozenset[str] = frozenset()
    outcomes: frozenset[str] = frozenset()

    @classmethod
    def of(cls, dialogues: Iterable[str]) -> "Vocabulary":
        """The vocabulary of some dialogues, each a JSON list as a rehearsal observed it."""
        each = [frozenset[str](json.loads(text)) for text in dialogues]
        lines = frozenset[str]().union(*each)
        return cls(lines, lines - lines.intersection(*each))


class Rulings:
    """The teacher's rulings on the variants of one question, and those that go without saying."""

    def __init__(self, definition: Definition, question: str, vocabulary: Vocabulary) -> None:
        self._definition, self._question, self._vocabulary = definition, question, vocabulary
        own = definition.variants.get(question, {}).items()
        accepted = (sides_of(name) for name, ruling in own if ruling == "accepted")
        self._rewordings = {skeleton(b) for a, b in accepted if a not in (NOTHING, PROMPT)}

    def applied_to(self, ending: Ending) -> Ending:
        """The ending once its variants are ruled on.

        A pass with a refused variant is a failure. With an undecided one, it is a stop that keeps
        only those that the teacher is to be asked about.
        """
        if not ending.variants or ending.failure or ending.stop:
            return ending._replace(variants=())
        ruled = [(variant, self._on(variant)) for variant in ending.variants]
        refused = [variant for variant, ruling in ruled if ruling == "refused"]
        asked = [variant for variant, ruling in ruled if ruling == "asked"]
        if not (refused or asked):
            return ending._replace(variants=())
        first = (refused or asked)[0]
        told = sentences(first.names[0], first.expected, first.actual).told
        call = ending.last_call._replace(text=first.call, comparison=first.comparison)
        ending = ending._replace(last_call=call, credit=None)
        if refused:
            failure = Failure("assertion", "AssertionError", teachers_words=told)
            return ending._replace(failure=failure, variants=())
        return ending._replace(stop=Stop("variant", told), variants=tuple(asked))

    def _on(self, variant: Variant) -> Ruling:
        rulings = set(map(self._on_name, variant.names))
        if "accepted" in rulings:
            return "accepted"
        return "refused" if "refused" in rulings else "asked"

    def _on_name(self, name: str) -> Ruling:
        expected, actual = map(skeleton, sides_of(name))
        if name in self._definition.variants.get(self._question, {}) or not expected:
            return ruling_on(self._definition, self._question, name)
        if self._is_a_wrong_outcome(expected, actual):
            return "refused"
        if expected == PROMPT and actual not in self._rewordings:
            has_words = any(map(str.isalpha, actual))
            return "accepted" if has_words or OTHER_VALUE not in actual else "asked"
        return "asked"

    def _is_a_wrong_outcome(self, expected: str, actual: str) -> bool:
        lines, outcomes = self._vocabulary
        if actual == NOTHING:
            return expected in outcomes
        if expected in (NOTHING, PROMPT):
            return actual in outcomes or (actual in lines and OTHER_VALUE in actual)
        return actual in outcomes and any(map(str.isalpha, actual))
