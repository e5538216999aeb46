"""Finding who or what a teacher means by a name, without ever guessing between two."""

import difflib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from bareme.classwork.results.marks import BadEntry
from bareme.classwork.results.spreadsheets.cells import key, words
from bareme.model.report import Student
from bareme.support.i18n import _


class Names:
    """Finds an id as it is, or else from any spelling that fits only one. Each entry of
    `spellings` starts with the id."""

    def __init__(self, spellings: Iterable[Sequence[str | None]]) -> None:
        self._spellings = {names[0] or "": names for names in spellings}

    @cached_property
    def _by_key(self) -> dict[str, set[str]]:
        by_key = defaultdict(set)
        for id, names in self._spellings.items():
            for spelling in filter(None, names):
                by_key[key(spelling)].add(id)
                by_key[_any_order(spelling)].add(id)
        return by_key

    def fitting(self, name: str) -> list[str]:
        if name in self._spellings:
            return [name]
        keys = filter(None, (key(name), _any_order(name)))
        return next((sorted(self._by_key[k]) for k in keys if k in self._by_key), [])

    def find(self, name: str, unknown: str) -> str:
        fitting = self.fitting(name)
        if len(fitting) == 1:
            return fitting[0]
        known = list(self._spellings)
        near = fitting or difflib.get_close_matches(name, known) or known[:12]
        advice = _("Did you mean: {names}?").format(names=", ".join(near))
        raise BadEntry(f"{unknown.format(name=name)} {advice}")


class ClassNames:
    """Students by id, name or platform number, and teams by name."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = Names((s.id, s.name, s.platform_id) for s in students)
        self._teams = Names((s.group_id, s.group) for s in students if s.group_id)
        self.members: dict[str, list[str]] = defaultdict(list)
        for student in students:
            if student.group_id:
                self.members[student.group_id].append(student.id)

    def team(self, name: str) -> list[str]:
        """The members of the team that this names, unless it could name a student."""
        teams = self._teams.fitting(name)
        return self.members[teams[0]] if len(teams) == 1 and not self.fitting(name) else []

    def fitting(self, name: str) -> list[str]:
        return self._students.fitting(name)

    def find(self, name: str) -> list[str]:
        """One student, or all the members of a team."""
        return self.team(name) or [self._students.find(name, _("unknown student “{name}”."))]


def successors(old: Sequence[Student], new: Sequence[Student]) -> dict[str, list[str]]:
    """Who each student of an earlier run now is: the same id, another spelling of it, or the
    members of a team. Those who are gone, or who cannot be told apart, are left out."""
    old_ids, numbers = {s.id for s in old}, {s.id: s.platform_id for s in new}
    newcomers = ClassNames([student for student in new if student.id not in old_ids])
    found: dict[str, list[str]] = {}
    claims: dict[str, int] = defaultdict(int)
    for student in old:
        heirs = [student.id] if student.id in numbers else newcomers.members.get(student.id, [])
        if not heirs:
            fitting = newcomers.fitting(student.id) or newcomers.fitting(student.name)
            heirs = fitting if len(fitting) == 1 else []
            if (
                heirs
                and student.platform_id
                and numbers[heirs[0]] not in (None, student.platform_id)
            ):
                heirs = []  # a namesake, or the same person in another Moodle assignment
        if heirs:
            found[student.id] = heirs
            claims[heirs[0]] += 1
    return {id: heirs for id, heirs in found.items() if claims[heirs[0]] == 1}


def _any_order(name: str) -> str:
    """“Zola Zoé” is “Zoé Zola”, but 1-12 is not 12-1."""
    return key(name) if any(map(str.isdigit, name)) else " ".join(sorted(words(name)))
