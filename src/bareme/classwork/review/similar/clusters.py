"""Notable pairs, gathered into clusters."""

from collections import defaultdict
from collections.abc import Iterable

from bareme.model.review import Cluster, Pair


def clusters(pairs: Iterable[Pair]) -> list[Cluster]:
    """In the order of each one's first pair."""
    partners: dict[tuple[str, str], list[str]] = defaultdict(list)
    for pair in pairs:
        for student in pair.students if pair.notable else ():
            partners[pair.exercise, student] += pair.students
    found = []
    for exercise, first in list(partners):
        members, waiting = [], [first]
        while waiting:
            student = waiting.pop()
            if others := partners.pop((exercise, student), None):
                members.append(student)
                waiting += others
        if members:
            found.append(Cluster(exercise, sorted(members)))
    return found
