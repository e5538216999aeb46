"""Everyone accounted for: the class in the teacher's order, with those who handed in nothing."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from bareme.classwork.results.spreadsheets.cells import words
from bareme.classwork.results.spreadsheets.matching import match
from bareme.classwork.results.spreadsheets.roster import ListedPerson, Roster
from bareme.classwork.results.summary import StudentResult, StudentRow
from bareme.model.display import show_names
from bareme.model.report import Student
from bareme.model.scoring import rounded
from bareme.support.i18n import _, ngettext

_SUGGEST_AMONG = 100  # comparing every absent name with every stray one is quadratic


@dataclass(slots=True)
class Line:
    """A row of the gradebook. `remark` says why it has no result, or is not on the list."""

    name: str
    number: str
    result: StudentResult | None
    entry: ListedPerson | None = None
    remark: str = ""

    @property
    def status(self) -> str:
        said = [progress(self.result.row)] if self.result else []
        return ", ".join(filter(None, [*said, self.remark]))

    def grade(self, maximum: Fraction | None) -> str:
        """The grade for a platform, with a decimal point. Empty when there is no mark to give."""
        if not (maximum and self.result) or self.result.row.mark is None:
            return ""
        return f"{rounded(self.result.share * maximum):.2f}"


@dataclass
class Register:
    lines: list[Line] = field(default_factory=list)
    absent: list[str] = field(default_factory=list)
    unmatched: list[str] = field(default_factory=list)
    attention: list[str] = field(default_factory=list)


def progress(row: StudentRow) -> str:
    if row.complete:
        return _("complete")
    waiting = ngettext("{count} to mark", "{count} to mark", row.pending)
    failed = ngettext("{count} ungraded", "{count} ungraded", row.ungraded)
    counts = [(waiting, row.pending), (failed, row.ungraded)]
    reasons = " + ".join(text.format(count=count) for text, count in counts if count)
    return _("incomplete ({reasons})").format(reasons=reasons)


def call_register(
    results: Mapping[str, StudentResult], roster: Roster | None, students: Sequence[Student]
) -> Register:
    """Make the rows of the gradebook.

    `students` also holds those who handed in work but were not selected for this run.
    """
    if roster is None:
        return Register([Line(r.row.name, r.platform_id, r) for r in results.values()])
    register = Register()
    for title in roster.skipped:
        message = _("The line “{text}” of the class list was taken for a title, not a student.")
        register.attention.append(message.format(text=title))
    matching = match(roster.entries, students)
    for entry in roster.entries:
        line = Line(entry.name, entry.number, None, entry)
        if entry.row in matching.found:
            line.result = results.get(matching.found[entry.row])
            line.remark = "" if line.result else _("not graded in this run")
        elif entry.row in matching.doubts:
            line.remark = _("namesakes: to be checked")
            register.attention.append(_namesakes(entry, matching.doubts[entry.row]))
        else:
            line.remark = _("nothing handed in")
            register.absent.append(entry.name)
        register.lines.append(line)
    if register.absent:
        names = show_names(register.absent)
        register.attention.append(_("Nothing handed in: {names}.").format(names=names))
    placed = set(matching.found.values())
    doubtful = {id for ids in matching.doubts.values() for id in ids}
    strays = []
    for id, result in results.items():
        if id not in placed:
            remark = _("namesakes: to be checked") if id in doubtful else _("not on the class list")
            register.lines.append(Line(result.row.name, result.platform_id, result, None, remark))
            register.unmatched.append(id)
            if id not in doubtful:
                strays.append(_stray(result.row, register.absent))
    if strays:
        message = _("Matching nobody on the class list: {names}.")
        register.attention.append(message.format(names=", ".join(strays)))
    return register


def _namesakes(entry: ListedPerson, ids: list[str]) -> str:
    message = _(
        "{name} (row {row} of the class list) has a namesake, and may be: {ids}. "
        "Write the right one beside the name, in a column headed “folder”."
    )
    return message.format(name=entry.name, row=entry.row, ids=", ".join(ids))


def _stray(row: StudentRow, absent: list[str]) -> str:
    def plain(name: str) -> str:
        return " ".join(sorted(words(name)))

    names = {plain(name): name for name in absent} if len(absent) <= _SUGGEST_AMONG else {}
    if near := difflib.get_close_matches(plain(row.name), names, 1):
        return _("{id} (perhaps {name})").format(id=row.id, name=names[near[0]])
    return row.id
