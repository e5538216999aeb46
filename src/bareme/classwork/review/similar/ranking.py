"""Scores how much each pair of students shares that the rest of the class does not.

A trait's weight is its rarity in the class. A student's traits are grouped into units, such as the
code of one question or the comments of one file. Traits of one unit tend to come together by
chance, so what is shared counts for more when it is spread over several units.
"""

import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations, islice

from bareme.classwork.review.similar.traits import Kind, Trait

_WORTH: dict[Kind, float] = {"code": 1, "names": 0.2, "comment": 0.5, "answer": 0.8, "mistake": 3}
_UNSEEN_CLASSMATES = 8  # so that rarity means something in a class of two
_REFERENCE_HOLDERS = 2  # what the teacher wrote, students find by themselves too
_UNIT_SCALE = 8  # from about this weight on, more of one function proves less and less
_LEAST_NOTABLE = 11  # more than two equal functions of half a dozen lines give
_TIMES_THE_USUAL = 5  # a notable pair is also this much closer than is usual in its class
_SAME_IDEA = 0.2  # the share of their traits from which two units of one student are one

# The same, for the score on the closest answers.
_ANSWER_SCALE = 1.5  # so small that one answer, however long, is seldom enough
_CLOSEST_ANSWERS = (1, 1, 1 / 2, 1 / 4, 1 / 8)  # or chance would add up over many questions
_LEAST_NOTABLE_ANSWERS = 5.9
_TIMES_THE_USUAL_ANSWERS = 2.3

_ALL_PAIRS_UP_TO = 150  # students
_PARTNERS = 8  # in a larger class, the classmates that each student is scored against
_TRAITS_A_UNIT = 5  # the rarest ones, whose holders may be partners
_NEIGHBOURS = 60  # the holders of a trait that are looked at, on each side of the student
_LOOKUPS = 4000  # holders, for one student


@dataclass(slots=True)
class _Profile:
    """One student's traits, in arrays so that a large class fits in memory."""

    team: Hashable
    keys: "array[int]"  # of each trait
    units: "array[int]"  # the number of each trait's unit
    kinds: list[Kind]  # of each unit
    sizes: list[float]  # the weight of each unit
    totals: dict[Kind, float] = field(default_factory=lambda: defaultdict(float))


class Ranking:
    """Ranks the pairs of a class: `add` every student, then `rank`. Students are numbered in the
    order in which they came. The traits of the `reference` count as less rare."""

    def __init__(self, reference: Collection[int]) -> None:
        self._reference = reference
        self._profiles: list[_Profile] = []
        self._teams: set[Hashable] = set()
        self._holders: Counter[int] = Counter()
        self._weights: dict[int, float] = {}

    def add(self, team: Hashable, traits: Iterable[Trait]) -> None:
        places = _units_of(traits)
        units = {unit: index for index, unit in enumerate(dict.fromkeys(places.values()))}
        indexes = array("I", (units[unit] for unit in places.values()))
        kinds = [kind for kind, _name in units]
        sizes = [0.0] * len(kinds)
        self._profiles.append(_Profile(team, array("q", places), indexes, kinds, sizes))
        if team not in self._teams:
            self._teams.add(team)
            self._holders.update(places.keys())

    def rarity(self, key: int) -> float:
        """Gives 1 for a trait that no third student has, down to 0 when most have it."""
        classmates = max(len(self._teams) - 2, 0) + _UNSEEN_CLASSMATES
        others = max(self._holders[key] - 2, 0)
        if key in self._reference:
            others += _REFERENCE_HOLDERS
        return max(0.0, 1 - math.log(2 * others + 1, classmates))

    def weight(self, key: int) -> float:
        """Gives the rarity of a trait that two teams have, else 0. Call `rank` first."""
        return self._weights.get(key, 0.0)

    def rank(self) -> list[tuple[float, int, int]]:
        """Lists (score, one student, the other), closest first. From 0.5 on, a pair is notable.

        A pair is measured on the whole work, and on its closest answers, which the rest of the work
        would drown. It keeps the higher score.
        """
        self._weigh()
        profiles = self._profiles
        is_small = len(profiles) <= _ALL_PAIRS_UP_TO
        candidates = combinations(range(len(profiles)), 2) if is_small else self._likely_pairs()
        pairs = [pair for pair in candidates if profiles[pair[0]].team != profiles[pair[1]].team]
        whole, answers = [], []
        for one, other in pairs:
            sides = self._sides(profiles[one], profiles[other])
            whole.append(sum(_whole_work(*side) for side in sides) / 2)
            answers.append(sum(_closest_answers(*side) for side in sides) / 2)

        def scores(values: list[float], floor: float, times_the_usual: float) -> list[float]:
            notable = max(floor, times_the_usual * _usual(values, pairs, len(profiles)))
            return [value / (value + notable) for value in values]

        on_whole = scores(whole, _LEAST_NOTABLE, _TIMES_THE_USUAL)
        on_answers = scores(answers, _LEAST_NOTABLE_ANSWERS, _TIMES_THE_USUAL_ANSWERS)
        ranked = [
            (max(a, b), *pair) for a, b, pair in zip(on_whole, on_answers, pairs, strict=True)
        ]
        return sorted(ranked, key=lambda pair: (-pair[0], pair[1:]))

    def _weigh(self) -> None:
        """Weighs every trait and unit, and drops the traits that no pair shares."""
        for profile in self._profiles:
            keys, units = array("q"), array("I")
            for key, unit in zip(profile.keys, profile.units, strict=True):
                weight = self._weights.get(key) or self.rarity(key)
                profile.totals[profile.kinds[unit]] += weight
                profile.sizes[unit] += weight
                if weight and self._holders[key] > 1:
                    self._weights[key] = weight
                    keys.append(key)
                    units.append(unit)
            profile.keys, profile.units = keys, units

    def _likely_pairs(self) -> set[tuple[int, int]]:
        """Finds a few partners for each student at a bounded cost, so that time grows linearly."""
        holders: dict[int, list[int]] = defaultdict(list)
        for student, profile in enumerate(self._profiles):
            for key in profile.keys:
                holders[key].append(student)
        return {
            (min(student, partner), max(student, partner))
            for student in range(len(self._profiles))
            for partner in self._partners(student, holders)
        }

    def _partners(self, student: int, holders: dict[int, list[int]]) -> Iterator[int]:
        """Finds who comes up most among the holders of the student's rarest traits. Each unit gives
        only a few traits, or whoever shares the longest function would crowd out a whole copy."""
        profile, met, taken = self._profiles[student], list[int](), Counter[int]()
        traits = zip(profile.keys, profile.units, strict=True)
        for key, unit in sorted(traits, key=lambda trait: -self._weights[trait[0]]):
            taken[unit] += 1
            if taken[unit] <= _TRAITS_A_UNIT and len(met) < _LOOKUPS:
                place = bisect_left(holders[key], student)
                met += holders[key][max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
        often = (other for other, _count in Counter(met).most_common())
        strangers = (other for other in often if self._profiles[other].team != profile.team)
        return islice(strangers, _PARTNERS)

    def _sides(self, one: _Profile, other: _Profile) -> list[tuple[_Profile, dict[int, float]]]:
        """Gives each of two students with the weight that each of their units shares."""
        shared, sides = set(one.keys).intersection(other.keys), []
        for profile in (one, other):
            by_unit: dict[int, float] = defaultdict(float)
            for key, unit in zip(profile.keys, profile.units, strict=True):
                if key in shared:
                    by_unit[unit] += self._weights[key]
            sides.append((profile, by_unit))
        return sides


def _units_of(traits: Iterable[Trait]) -> dict[int, tuple[Kind, str]]:
    """Gives the unit of each trait. A unit that repeats an earlier one joins it: two students who
    have one idea in common also share its other uses, such as a minimum and a maximum."""
    units: dict[tuple[Kind, str], dict[int, None]] = defaultdict(dict)
    for trait in traits:
        units[trait.kind, trait.question or trait.unit][trait.key] = None
    places: dict[int, tuple[Kind, str]] = {}
    for unit, keys in units.items():
        home = unit
        for earlier, count in Counter(places[key] for key in keys if key in places).most_common(1):
            if count >= _SAME_IDEA * max(len(keys), len(units[earlier])):
                home = earlier
        places |= dict.fromkeys(keys, home)
    return places


def likeness(shared: float, size: float) -> float:
    """Measures how alike one answer is to another, from its shared and its whole weight."""
    return math.sqrt(shared / size) * _ANSWER_SCALE * math.log1p(shared / _ANSWER_SCALE)


def _closest_answers(profile: _Profile, shared: dict[int, float]) -> float:
    """Adds up the likeness of a student's closest answers, the later ones counting for less."""
    code = (unit for unit in shared if profile.kinds[unit] == "code")
    closest = sorted((likeness(shared[unit], profile.sizes[unit]) for unit in code), reverse=True)
    return sum(part * value for part, value in zip(_CLOSEST_ANSWERS, closest, strict=False))


def _whole_work(profile: _Profile, shared: dict[int, float]) -> float:
    """Measures what a student shares over the whole work. It grows with the shared weight, with the
    number of units that it is spread over, and with its share of the student's work."""
    by_kind: dict[Kind, list[float]] = defaultdict(list)
    for unit, weight in shared.items():
        by_kind[profile.kinds[unit]].append(weight)
    return sum(
        math.sqrt(sum(weights) / profile.totals[kind])
        * sum(_UNIT_SCALE * math.log1p(_WORTH[kind] * w / _UNIT_SCALE) for w in weights)
        for kind, weights in by_kind.items()
    )


def _usual(values: list[float], pairs: list[tuple[int, int]], students: int) -> float:
    """Estimates how close students come by chance, from each one's second closest classmate. The
    lower quartile of those holds even in a class where many have copied."""
    closest: list[list[float]] = [[] for _student in range(students)]
    for value, pair in zip(values, pairs, strict=True):
        for student in pair:
            closest[student].append(value)
    seconds = sorted(sorted(own)[-2] if len(own) > 1 else 0.0 for own in closest)
    return seconds[(students - 1) // 4] if seconds else 0.0
