"""The students as the teacher knows them: in the class list's order, with namesakes told apart."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from bareme.app.assignments.order import Order
from bareme.app.assignments.signatures import PeoplesNames
from bareme.app.keys import key_of
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.cells import words
from bareme.classwork.results.spreadsheets.matching import match
from bareme.classwork.results.spreadsheets.people import ListedPerson
from bareme.model.report import Student

_SORTS_KEPT = 50


class Classroom:
    """The order and the names of a run's students. Those whom the class list does not account for
    come last, as in the gradebook."""

    def __init__(self, run: ClassRun, entries: Sequence[ListedPerson]) -> None:
        found = match(entries, run.everyone).found
        self._run, self._listed = run, entries
        self._entries = {found[entry.row]: entry for entry in entries if entry.row in found}
        self._order = Order(run.students).starting_with(list(self._entries))
        self._sorts: dict[str, Order] = {}

    def order(self, sort: str | None = None) -> Order:
        """The class list's order, unless `sort` came from `keep_sort`."""
        return self._sorts.get(sort or "", self._order)

    def keep_sort(self, ids: Sequence[str]) -> str:
        """Remembers an order, and gives its key. It is not sorted again: a sort by mark must not
        reshuffle the class at each mark."""
        sort = key_of("\n".join(ids))
        self._sorts[sort] = self._order.starting_with(ids)
        self._sorts = dict(list(self._sorts.items())[-_SORTS_KEPT:])
        return sort

    def name(self, student: Student) -> str:
        detail = self._details.get(student.id, student.name)
        return f"{student.name} ({detail})" if detail != student.name else student.name

    @cached_property
    def names(self) -> PeoplesNames:
        return PeoplesNames(
            person.name for people in (self._run.everyone, self._listed) for person in people
        )

    @cached_property
    def _details(self) -> dict[str, str]:
        """For each namesake, the first thing that none of the others has."""
        namesakes = defaultdict[tuple[str, ...], list[Student]](list)
        for student in self._run.everyone:
            namesakes[_name_key(student.name)].append(student)
        listed = Counter(_name_key(entry.name) for entry in self._listed)  # absent ones too
        details: dict[str, str] = {}
        for name, students in namesakes.items():
            if len(students) == 1 and listed[name] <= 1:
                continue
            kinds = zip(*map(self._particulars, students), strict=True)
            telling = next(kind for kind in kinds if all(kind) and len(set(kind)) == len(kind))
            details |= dict(zip((student.id for student in students), telling, strict=True))
        return details

    def _particulars(self, student: Student) -> tuple[str, ...]:
        entry = self._entries.get(student.id, ListedPerson(0, ""))
        return entry.number, student.group or entry.group, student.platform_id or "", student.id


def _name_key(name: str) -> tuple[str, ...]:
    return tuple(sorted(words(name)))
