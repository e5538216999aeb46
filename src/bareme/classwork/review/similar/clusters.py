"""Notable pairs, gathered into clusters."""

from collections import defaultdict
from collections.abc import Iterable

from bareme.model.review import Cluster, Pair
from bareme.source_text.reachability import reach


def clusters(pairs: Iterable[Pair]) -> list[Cluster]:
    """Groups the students whom notable pairs link, in the order of each group's first pair."""
    partners: dict[tuple[str, str], list[tuple[str, str]]] = defaultdict(list)
    for pair in pairs:
        if pair.notable:
            both = [(pair.exercise, student) for student in pair.students]
            for member in both:
                partners[member] += both
    found = []
    while partners:
        exercise, _student = first = next(iter(partners))
        members = reach([first], partners.pop)
        found.append(Cluster(exercise, sorted(student for _exercise, student in members)))
    return found
