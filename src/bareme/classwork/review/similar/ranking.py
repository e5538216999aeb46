"""How much each pair of students shares that the rest of the class does not."""

import math
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations

from bareme.classwork.review.similar.traits import Kind, Trait

_WORTH: dict[Kind, float] = {"code": 1, "names": 0.2, "comment": 0.5, "answer": 0.8, "mistake": 3}
_UNSEEN_CLASSMATES = 8  # so that rarity means something in a class of two
_REFERENCE_HOLDERS = 2  # what the teacher wrote, students find by themselves too
_UNIT_SCALE = 8  # from about this weight on, more of one function proves less and less
_LEAST_NOTABLE = 11  # more than two equal functions of half a dozen lines give
_TIMES_THE_USUAL = 5
_SAME_IDEA = 0.2  # the share of their traits from which two units of one student are one

_ANSWER_SCALE = 1.5  # so small that one answer, however long, is seldom enough
_CLOSEST_ANSWERS = (1, 1, 1 / 2, 1 / 4, 1 / 8)  # or chance would add up over many questions
_LEAST_NOTABLE_ANSWERS = 5.9
_TIMES_THE_USUAL_ANSWERS = 2.3

_ALL_PAIRS_UP_TO = 150  # students
_PARTNERS, _TRAITS_A_UNIT, _NEIGHBOURS, _LOOKUPS = 8, 5, 60, 4000


@dataclass(slots=True)
class _Profile:
    """One student's traits: `keys[i]` belongs to the unit `units[i]`, whose kind is in `kinds`
    and whose weight is in `sizes`. All the code of one question is one unit."""

    team: Hashable
    keys: "array[int]"
    units: "array[int]"
    kinds: list[Kind]
    sizes: list[float]
    totals: dict[Kind, float] = field(default_factory=lambda: defaultdict(float))


class Ranking:
    """Add every student, then `rank`. Students are known by the order in which they came."""

    def __init__(self, given: Collection[int], reference: Collection[int]) -> None:
        self._given, self._reference = given, reference
        self._profiles: list[_Profile] = []
        self._teams: set[Hashable] = set()
        self._holders: Counter[int] = Counter()
        self._weights: dict[int, float] = {}

    def add(self, team: Hashable, traits: Iterable[Trait]) -> None:
        places = _places(trait for trait in traits if trait.key not in self._given)
        units = {unit: index for index, unit in enumerate(dict.fromkeys(places.values()))}
        indexes = array("I", (units[unit] for unit in places.values()))
        kinds = [kind for kind, _name in units]
        sizes = [0.0] * len(kinds)
        self._profiles.append(_Profile(team, array("q", places), indexes, kinds, sizes))
        if team not in self._teams:
            self._teams.add(team)
            self._holders.update(places.keys())

    def rarity(self, key: int) -> float:
        """1 for a trait that no third student has, down to 0 when most of the class has it."""
        classmates = max(len(self._teams) - 2, 0) + _UNSEEN_CLASSMATES
        others = max(self._holders[key] - 2, 0) + _REFERENCE_HOLDERS * (key in self._reference)
        return max(0.0, 1 - math.log(2 * others + 1, classmates))

    def weight(self, key: int) -> float:
        """Once ranked: the rarity of a trait that two teams have, else 0."""
        return self._weights.get(key, 0.0)

    def rank(self) -> list[tuple[float, int, int]]:
        """(score, one student, the other), closest first. From 0.5 on, a pair is notable.

        A pair is measured on the whole work, and on its closest answers, which the rest of the
        work would drown. It keeps the higher score."""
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
        whole_bar = max(_LEAST_NOTABLE, _TIMES_THE_USUAL * _usual(whole, pairs, len(profiles)))
        usual = _usual(answers, pairs, len(profiles))
        answers_bar = max(_LEAST_NOTABLE_ANSWERS, _TIMES_THE_USUAL_ANSWERS * usual)
        ranked = [
            (max(_score(on_whole, whole_bar), _score(on_answers, answers_bar)), *pair)
            for on_whole, on_answers, pair in zip(whole, answers, pairs, strict=True)
        ]
        return sorted(ranked, key=lambda pair: (-pair[0], pair[1:]))

    def _weigh(self) -> None:
        """Also drops from each profile the traits that can count for no pair."""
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
        """A few partners a student, found at a bounded cost, so that time grows linearly."""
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
        """Those who come up most among the holders of the student's rarest traits. Each unit
        gives only a few, or whoever shares the longest function would crowd out a whole copy."""
        profile, met, taken = self._profiles[student], list[int](), Counter[int]()
        traits = zip(profile.keys, profile.units, strict=True)
        for key, unit in sorted(traits, key=lambda trait: -self._weights[trait[0]]):
            taken[unit] += 1
            if taken[unit] <= _TRAITS_A_UNIT and len(met) < _LOOKUPS:
                place = bisect_left(holders[key], student)
                met += holders[key][max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS + 1]
        often = (other for other, _count in Counter(met).most_common())
        strangers = (other for other in often if self._profiles[other].team != profile.team)
        return (other for _rank, other in zip(range(_PARTNERS), strangers, strict=False))

    def _sides(self, one: _Profile, other: _Profile) -> list[tuple[_Profile, dict[int, float]]]:
        """Each of the two, with the weight that each of their units shares with the other."""
        shared, sides = set(one.keys).intersection(other.keys), []
        for profile in (one, other):
            by_unit: dict[int, float] = defaultdict(float)
            for key, unit in zip(profile.keys, profile.units, strict=True):
                if key in shared:
                    by_unit[unit] += self._weights[key]
            sides.append((profile, by_unit))
        return sides


def _places(traits: Iterable[Trait]) -> dict[int, tuple[Kind, str]]:
    """The unit of each trait. Two who have one idea in common also share its variants, such as a
    minimum and a maximum, so a unit that repeats an earlier one joins it."""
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
    """Of one answer to another, from the weight that they share and the weight of the whole."""
    return math.sqrt(shared / size) * _ANSWER_SCALE * math.log1p(shared / _ANSWER_SCALE)


def _closest_answers(profile: _Profile, shared: dict[int, float]) -> float:
    code = (unit for unit in shared if profile.kinds[unit] == "code")
    closest = sorted((likeness(shared[unit], profile.sizes[unit]) for unit in code), reverse=True)
    return sum(part * value for part, value in zip(_CLOSEST_ANSWERS, closest, strict=False))


def _whole_work(profile: _Profile, shared: dict[int, float]) -> float:
    """Grows with the shared weight, with the number of units that it is spread over, and with its
    share of the student's work."""
    by_kind: dict[Kind, list[float]] = defaultdict(list)
    for unit, weight in shared.items():
        by_kind[profile.kinds[unit]].append(weight)
    return sum(
        math.sqrt(sum(weights) / profile.totals[kind])
        * sum(_UNIT_SCALE * math.log1p(_WORTH[kind] * w / _UNIT_SCALE) for w in weights)
        for kind, weights in by_kind.items()
    )


def _score(value: float, bar: float) -> float:
    return value / (value + bar)


def _usual(values: list[float], pairs: list[tuple[int, int]], students: int) -> float:
    """How close students come by chance. Each one's second closest classmate tells, and the lower
    quartile of those holds even in a class where many have copied."""
    closest: list[list[float]] = [[] for _student in range(students)]
    for value, pair in zip(values, pairs, strict=True):
        for student in pair:
            closest[student].append(value)
    seconds = sorted(sorted(own)[-2] if len(own) > 1 else 0.0 for own in closest)
    return seconds[(students - 1) // 4] if seconds else 0.0
