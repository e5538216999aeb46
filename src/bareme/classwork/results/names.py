"""Finding who or what a name means, without ever guessing between two.

marks.csv, `--student`, late work and the next run's folders all find their student here.
"""

import difflib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from bareme.classwork.results.marks import BadEntry
from bareme.classwork.results.spreadsheets.people import spellings
from bareme.model.report import Student
from bareme.support.i18n import _

Successors = dict[str, list[str]]
"""The ids that each student of an earlier run now has."""


class NameIndex:
    """Finds an id as it is, or else from any spelling that fits only one.

    Each item of `names` is an id, then its other names. Leading zeros are forgiven only in names
    that may come `from_a_spreadsheet`. An id that is `gone` fits nobody, however close another is.
    """

    def __init__(
        self,
        names: Iterable[Sequence[str | None]],
        from_a_spreadsheet: bool = True,
        gone: Collection[str] = (),
    ) -> None:
        self._names = {own[0] or "": own for own in names}
        self._from_a_spreadsheet, self._gone = from_a_spreadsheet, set(gone)

    @cached_property
    def _by_spelling(self) -> dict[str, set[str]]:
        by_spelling = defaultdict(set)
        for id, names in self._names.items():
            for name in filter(None, names):
                for spelling in spellings(name, self._from_a_spreadsheet):
                    by_spelling[spelling].add(id)
        return by_spelling

    def fitting(self, name: str) -> list[str]:
        for id in (name, name.removeprefix("'")):  # in a spreadsheet, '007 keeps its zeros
            if id in self._names:
                return [id]
            if id in self._gone:
                return []
        for spelling in spellings(name, self._from_a_spreadsheet):
            if ids := self._by_spelling.get(spelling):
                return sorted(ids)
        return []

    def find(self, name: str, unknown: str) -> str:
        """The one id that fits. Otherwise it raises the message `unknown`, with suggestions."""
        fitting = self.fitting(name)
        if len(fitting) == 1:
            return fitting[0]
        known = list(self._names)
        near = fitting or difflib.get_close_matches(name, known) or known[:12]
        advice = _("Did you mean: {names}?").format(names=", ".join(near))
        raise BadEntry(f"{unknown.format(name=name)} {advice}")


class ClassNames:
    """Finds students by id, name or platform number, and teams by name."""

    def __init__(self, students: Sequence[Student], gone: Collection[str] = ()) -> None:
        self._students = NameIndex(map(_names_of, students), gone=gone)
        self._teams = NameIndex((s.group_id, s.group) for s in students if s.group_id)
        self._members = _members_by_team(students)

    def team(self, name: str) -> list[str]:
        """The members of the team that this names, unless it could name a student."""
        teams = self._teams.fitting(name)
        if len(teams) == 1 and not self._students.fitting(name):
            return self._members[teams[0]]
        return []

    def find(self, name: str) -> list[str]:
        """One student, or all the members of a team."""
        return self.team(name) or [self._students.find(name, _("unknown student “{name}”."))]


def successors(old: Sequence[Student], new: Sequence[Student]) -> Successors:
    """Who each student of an earlier run now is.

    It is the same id, another spelling of it, or the members of a team. Those who are gone, or who
    cannot be told apart, are left out.
    """
    old_ids, numbers = {s.id for s in old}, {s.id: s.platform_id for s in new}
    newcomers = [student for student in new if student.id not in old_ids]
    names = NameIndex(map(_names_of, newcomers), from_a_spreadsheet=False)
    members = _members_by_team(newcomers)

    def successors_of(student: Student) -> list[str]:
        if student.id in numbers:
            return [student.id]
        if student.id in members:
            return members[student.id]
        fitting = names.fitting(student.id) or names.fitting(student.name)
        if len(fitting) != 1:
            return []
        if student.platform_id and numbers[fitting[0]] not in (None, student.platform_id):
            return []  # a namesake, or the same person in another Moodle assignment
        return fitting

    found = {student.id: ids for student in old if (ids := successors_of(student))}
    claims = Counter(ids[0] for ids in found.values())
    return {id: ids for id, ids in found.items() if claims[ids[0]] == 1}


def _names_of(student: Student) -> tuple[str | None, ...]:
    return student.id, student.name, student.platform_id


def _members_by_team(students: Sequence[Student]) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for student in students:
        if student.group_id:
            members.setdefault(student.group_id, []).append(student.id)
    return members
