"""Who on the class list handed in what. A doubt is reported, never settled by a guess."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bareme.classwork.results.spreadsheets.cells import key, words
from bareme.classwork.results.spreadsheets.people import ListedPerson, NumberedIds, name_forms
from bareme.model.report import Student


@dataclass
class Matching:
    """Students' ids by row of the list.

    `doubts` are the rows that fit several submissions, or that share one with another row.
    """

    found: dict[int, str] = field(default_factory=dict)
    doubts: dict[int, list[str]] = field(default_factory=dict)


class _Evidence(NamedTuple):
    """One kind of clue. A row and a submission go together when they give the same one."""

    of_entry: Callable[[ListedPerson], Iterable[Hashable]]
    of_student: Callable[[Student], Iterable[Hashable]]


def match(entries: Sequence[ListedPerson], students: Sequence[Student]) -> Matching:
    """Pair rows with submissions, by the surest evidence first. Each step sees only who is left."""
    matching, numbered = Matching(), NumberedIds(student.id for student in students)
    written = {code for entry in entries for code in entry.codes}
    people = [student for student in students if student.group_id != student.id]
    for evidence in [*_evidence(github_prefix(entries, students)), _by_login(entries, students)]:
        waiting = [entry for entry in entries if entry.row not in matching.found]
        if not waiting:
            break
        taken = set(matching.found.values())
        index: dict[Hashable, list[Student]] = defaultdict(list)
        for student in people:
            if student.id not in taken:
                for clue in filter(None, evidence.of_student(student)):
                    index[clue].append(student)
        candidates = {}
        for entry in waiting:
            fits = (s for clue in evidence.of_entry(entry) for s in index.get(clue, ()))
            ids = {student.id for student in fits if _may_be(entry, student)}
            candidates[entry.row] = sorted(_minding_zeros(entry, ids, numbered, written))
        _settle(matching, candidates)
    taken = set(matching.found.values())
    matching.doubts = {
        row: free
        for row, ids in matching.doubts.items()
        if row not in matching.found and (free := [id for id in ids if id not in taken])
    }
    return matching


def _minding_zeros(
    entry: ListedPerson, ids: set[str], numbered: NumberedIds, written: set[str]
) -> set[str]:
    """Keep a row from getting the work of a classmate whose number only has other zeros.

    The row `007` does not get `7` if another row says `7`. The row `7` may mean `007` too, unless
    another row says `007`. `written` holds the numbers of the whole list.
    """
    if not any(map(str.isdigit, ids)):
        return ids
    values = set(map(key, entry.codes))
    ids = ids - {id for id in (ids & written) - entry.codes if key(id) in values}
    if entry.folder:
        return ids  # the teacher has settled it
    return ids.union(*(numbered.confusable(id, written) for id in ids))


def _evidence(prefix: str) -> list[_Evidence]:
    def number(student: Student) -> list[str]:
        return [key(student.platform_id or "")]

    return [
        _Evidence(lambda e: [key(e.participant or e.canvas_id)], number),
        # The members that intake made of a team.
        _Evidence(
            lambda e: [(e.name, team.casefold()) for team in (e.group, e.folder) if team],
            lambda s: [(s.name, (s.group or "").casefold())],
        ),
        _Evidence(lambda e: [e.folder.casefold()], lambda s: [s.id.casefold()]),
        _Evidence(
            lambda e: [e.github_login and prefix + e.github_login.casefold()],
            lambda s: [s.id.casefold()],
        ),
        _Evidence(lambda e: [*e.aliases, e.number], lambda s: [s.id]),
        _Evidence(lambda e: name_forms(e.name), _spellings),
        # A list's own numbers may be mere ranks, so a part of the name must agree too.
        _Evidence(
            lambda e: [(key(e.number), w) for w in name_forms(e.name, parts=True) if e.number],
            lambda s: [(*number(s), word) for word in name_forms(s.name, parts=True)],
        ),
        _Evidence(lambda e: [e.name], lambda s: [s.id]),
        _Evidence(lambda e: [f for alias in e.aliases for f in name_forms(alias)], _spellings),
        # Google Classroom names a file "title - Ann Lee".
        _Evidence(
            lambda e: name_forms(e.name),
            lambda s: [form for part in s.id.split(" - ") for form in name_forms(part)],
        ),
        _Evidence(lambda e: [key(e.number)], lambda s: [key(s.id)]),
        _Evidence(lambda e: [key(e.name)], number),
    ]


def _by_login(entries: Sequence[ListedPerson], students: Sequence[Student]) -> _Evidence:
    """Match Classroom 50's `<classroom>-<assignment>-<login>` with any name of a row.

    A teacher's own list may not say that its logins are GitHub's.
    """
    prefix = _prefix((name for e in entries for name in (e.name, *e.aliases)), students)
    if prefix.count("-") < 2:  # it may be half of a name such as Jean-Paul
        prefix = ""
    return _Evidence(
        lambda e: [prefix + name.casefold() for name in (e.name, *e.aliases) if prefix],
        lambda s: [s.id.casefold()],
    )


def github_prefix(entries: Sequence[ListedPerson], students: Sequence[Student]) -> str:
    """What GitHub Classroom puts before each login or team: the assignment's name and a dash."""
    names = [name for e in entries if e.github_login for name in (e.github_login, e.group)]
    return _prefix(names, students) if names else ""


def _prefix(names: Iterable[str], students: Sequence[Student]) -> str:
    """Among the starts that most ids share, the one that leaves the most `names`."""
    ids = [(student.group_id or student.id).casefold() for student in students]
    starts = Counter(id[: dash.end()] for id in ids for dash in re.finditer("-", id))
    shared = [start for start, count in starts.items() if count * 2 > len(ids)]
    if not shared:
        return ""
    keys = set(map(key, names)) - {""}
    return max(["", *shared], key=lambda p: sum(key(id.removeprefix(p)) in keys for id in ids))


def _may_be(entry: ListedPerson, student: Student) -> bool:
    """Whether Moodle's number and name both agree, where the row and the folder have a number.

    A team's folder carries the number of its group, which some participant has too.
    """
    if not (entry.participant and student.platform_id):
        return True
    if key(student.platform_id) != key(entry.participant):
        return False
    names = (entry.name, *entry.aliases)  # with blind marking, "Participant 12" is among them
    return entry.folder == student.id or any(_is_within(student.name, name) for name in names)


def _is_within(one: str, other: str) -> bool:
    """Whether one name has all the words of the other. Moodle drops some punctuation."""
    fewer, more = sorted((set(words(one)), set(words(other))), key=len)
    letters = [key(name).rstrip("0123456789") for name in (one, other)]
    return bool(fewer) and (fewer <= more or letters[0] == letters[1] or key(other) in key(one))


def _settle(matching: Matching, candidates: dict[int, list[str]]) -> None:
    rows_wanting = Counter(id for ids in candidates.values() for id in ids)
    for row, ids in candidates.items():
        if len(ids) == 1 and rows_wanting[ids[0]] == 1:
            matching.found[row] = ids[0]
        elif ids:
            matching.doubts.setdefault(row, ids)


def _spellings(student: Student) -> set[str]:
    return name_forms(student.name) | name_forms(student.id)
