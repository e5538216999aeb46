"""Who on the class list handed in what. A doubt is reported, never settled by a guess."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field

from bareme.report import Student
from bareme.tables.cells import key, words
from bareme.tables.roster import Entry

_NAMESAKE = re.compile(r"\(\d+\)$")


@dataclass
class Matching:
    """Students' ids by row of the list. `doubts` are the rows that fit several submissions, or
    that share one with another row."""

    found: dict[int, str] = field(default_factory=dict)
    doubts: dict[int, list[str]] = field(default_factory=dict)


def match(entries: Sequence[Entry], students: Sequence[Student]) -> Matching:
    """The surest evidence first; each step sees only those whom earlier steps left."""
    matching = Matching()
    steps: list[
        tuple[Callable[[Entry], Iterable[Hashable]], Callable[[Student], Iterable[Hashable]]]
    ] = [
        (lambda e: [key(e.participant)], lambda s: [key(s.platform_id or "")]),
        (lambda e: [*e.aliases, e.number], lambda s: [s.id]),
        (lambda e: _forms(e.name), _spellings),
        # A list's own numbers may be mere ranks, so a part of the name must agree too.
        (
            lambda e: [(key(e.number), word) for word in _forms(e.name, parts=True) if e.number],
            lambda s: [(key(s.platform_id or ""), word) for word in _forms(s.name, parts=True)],
        ),
        (lambda e: [e.name], lambda s: [s.id]),
        (lambda e: [form for alias in e.aliases for form in _forms(alias)], _spellings),
        (lambda e: [key(e.number)], lambda s: [key(s.id)]),
        (lambda e: [key(e.name)], lambda s: [key(s.platform_id or "")]),
    ]
    for of_entry, of_student in steps:
        taken = set(matching.found.values())
        waiting = [entry for entry in entries if entry.row not in matching.found]
        index: dict[Hashable, list[Student]] = defaultdict(list)
        for student in students if waiting else ():
            if student.id not in taken:
                for clue in filter(None, of_student(student)):
                    index[clue].append(student)
        _settle(matching, {e.row: _candidates(e, of_entry(e), index) for e in waiting})
    taken = set(matching.found.values())
    matching.doubts = {
        row: free
        for row, ids in matching.doubts.items()
        if row not in matching.found and (free := [id for id in ids if id not in taken])
    }
    return matching


def _candidates(
    entry: Entry, clues: Iterable[Hashable], index: dict[Hashable, list[Student]]
) -> list[str]:
    def agrees(student: Student) -> bool:
        theirs = student.platform_id
        return not (entry.participant and theirs) or key(theirs) == key(entry.participant)

    return sorted({s.id for clue in clues for s in index.get(clue, ()) if agrees(s)})


def _settle(matching: Matching, candidates: dict[int, list[str]]) -> None:
    claims: dict[str, int] = defaultdict(int)
    for ids in candidates.values():
        for id in ids:
            claims[id] += 1
    for row, ids in candidates.items():
        if len(ids) == 1 and claims[ids[0]] == 1:
            matching.found[row] = ids[0]
        elif ids:
            matching.doubts.setdefault(row, ids)


def _spellings(student: Student) -> set[str]:
    return _forms(student.name) | _forms(student.id)


def _forms(name: str, parts: bool = False) -> set[str]:
    """The name without spaces, starting at each of its words: family name first or last."""
    found = words(_NAMESAKE.sub("", name))
    if any(map(str.isdigit, found)):  # in a code such as 1-12, order and gaps matter
        return {" ".join(map(key, found)), "".join(found) if not found[0].isdigit() else ""} - {""}
    forms = {"".join(found[start:] + found[:start]) for start in range(len(found))}
    return forms | set(found) if parts else forms
