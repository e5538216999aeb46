"""The people of a class list, and the rules by which two spellings name the same person.

Case, accents, punctuation and the order of first and family names never matter. Leading zeros do,
since `007` and `7` may be two students. They are forgiven only where a spreadsheet may have dropped
them, and only if one student then fits.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from bareme.classwork.results.spreadsheets.cells import key, plain_code, words

_NAMESAKE = re.compile(r"\(\d+\)$")
_GAP_BESIDE_A_LETTER = re.compile(r"(?<!\d) | (?!\d)")


@dataclass(frozen=True, slots=True)
class ListedPerson:
    """One person. `aliases` are the other things that their folder may be named after."""

    row: int
    name: str
    number: str = ""
    participant: str = ""
    """Moodle's number for them in this assignment."""
    aliases: tuple[str, ...] = ()
    canvas_id: str = ""
    github_login: str = ""
    group: str = ""
    folder: str = ""
    """What the teacher says that their work is called. Rows with the same folder are a team."""
    late: bool = False
    late_by: str = ""

    @property
    def codes(self) -> set[str]:
        """The numbers that their folder may be named after, as the list spells them."""
        cells = (self.name, self.number, self.folder, *self.aliases)
        return set(filter(str.isdigit, cells))


class NumberedIds:
    """The ids of a class that are numbers, to know which ones a spreadsheet could confuse."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._by_value: dict[str, list[str]] = defaultdict(list)
        for id in filter(str.isdigit, ids):
            self._by_value[key(id)].append(id)

    def lookalikes(self, id: str) -> list[str]:
        """The other ids that differ from this one only by leading zeros."""
        same_value = self._by_value.get(key(id), []) if id.isdigit() else []
        return [other for other in same_value if other != id] if id in same_value else []

    def confusable(self, id: str, written: Collection[str]) -> list[str]:
        """Who else a sheet may mean by this id: the lookalikes that it has nowhere `written`."""
        if id.startswith("0"):
            return []  # it has kept its zeros
        return [other for other in self.lookalikes(id) if other not in written]


def name_forms(name: str, parts: bool = False) -> set[str]:
    """The ways to write a name without spaces, with the family name first or last.

    With `parts`, each word alone is one too.
    """
    found = words(_NAMESAKE.sub("", name))
    if any(map(str.isdigit, found)):  # in a code such as 1-12, order and gaps matter
        spaced = " ".join(map(key, found))
        return {spaced} if found[0].isdigit() else {spaced, "".join(found)}
    forms = {"".join(found[start:] + found[:start]) for start in range(len(found))}
    return forms | set(found) if parts else forms


def spellings(name: str, from_a_spreadsheet: bool) -> list[str]:
    """What another spelling of a name may share with it, from the surest to the least sure.

    “Zola Zoé” is “Zoé Zola”, but 1-12 is neither 12-1 nor 11-2.
    """
    found = words(plain_code(name) if from_a_spreadsheet else name)
    joined = _GAP_BESIDE_A_LETTER.sub("", " ".join(found))
    if from_a_spreadsheet and joined.isdigit():
        return [key(joined)]
    if any(map(str.isdigit, name)):
        return [joined]
    return [joined, " ".join(sorted(found))] if found else []
