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


class GroupMark(NamedTuple):
    """What the group's form holds."""

    score: float | None = None
    comment: str = ""
    with_fix: bool = False


def group_comment(comment: str, fix: str) -> str:
    return "\n".join(filter(None, (comment.strip(), fix and f"```\n{fix}\n```")))


def given_in(mark: Mark) -> GroupMark:
    comment, fixes = _FIX.subn("", mark.group_comment)
    return GroupMark(mark.score, " ".join(comment.splitlines()), bool(fixes))


def is_marked(answer: Answer) -> bool:
    return given_in(answer.mark) != GroupMark() or answer.score != answer.automatic_score


class NearMissGroup:
    """The members of a group and their form. The form starts as it was last given, for those who
    got that, so that giving again corrects it and reaches nobody new. Until then, it is for those
    who have no mark."""

    def __init__(self, members: Sequence[Member]) -> None:
        self.members = members
        answers = sorted((member.answer for member in members), key=lambda a: a.signed.when)
        self.marked = sum(map(is_marked, answers))
        # A score alone may have been given in Marking, to a student who is to be left out here.
        served = [a for a in answers if a.mark.group_comment or self.marked == len(answers)]
        self.given = GroupMark()
        if served:
            [(self.given, _count)] = Counter(given_in(a.mark) for a in served).most_common(1)

    def is_ticked(self, answer: Answer) -> bool:
        is_first_time = self.given == GroupMark()
        fits = not is_marked(answer) if is_first_time else given_in(answer.mark) == self.given
        return fits and not answer.signed.rival
