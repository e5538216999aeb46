"""A group of near misses as Review shows it, with what its members have already been given."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bareme.classwork.results.marks import Answer, Mark
from bareme.model.review import NearMiss

_FIX = re.compile(r"(?:^|\n)```\n.*\n```\Z", re.DOTALL)


class Member(NamedTuple):
    miss: NearMiss
    answer: Answer


class Gift(NamedTuple):
    """What the group's form holds."""

    score: float | None = None
    comment: str = ""
    with_fix: bool = False


def group_comment(comment: str, fix: str) -> str:
    return "\n".join(filter(None, (comment.strip(), fix and f"```\n{fix}\n```")))


def gift_in(mark: Mark) -> Gift:
    comment, fixes = _FIX.subn("", mark.group_comment)
    return Gift(mark.score, " ".join(comment.splitlines()), bool(fixes))


def is_marked(answer: Answer) -> bool:
    return gift_in(answer.mark) != Gift() or answer.score != answer.automatic_score


class NearMissGroup:
    """The members of a group and their form. The form starts as it was last given, for those who
    got that, so that giving again corrects it and reaches nobody new. Until then, it is for those
    who have no mark."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        answers = sorted((member.answer for member in members), key=lambda a: a.signed.when)
        self.marked = sum(map(is_marked, answers))
        # A score alone may have been given in Marking, to a student who is to be left out here.
        given = [a for a in answers if a.mark.group_comment or self.marked == len(answers)]
        self.gift = Gift()
        if given:
            [(self.gift, _count)] = Counter(gift_in(a.mark) for a in given).most_common(1)

    def is_ticked(self, answer: Answer) -> bool:
        fits = not is_marked(answer) if self.gift == Gift() else gift_in(answer.mark) == self.gift
        return fits and not answer.signed.rival
