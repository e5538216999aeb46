"""Which rows of the class list share one piece of work."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from bareme.classwork.intake.names import TEAM_WORD, listed
from bareme.classwork.results.spreadsheets.cells import key, words
from bareme.classwork.results.spreadsheets.matching import github_prefix, match
from bareme.classwork.results.spreadsheets.people import NumberedIds
from bareme.classwork.results.spreadsheets.roster import ListedPerson, Roster
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Student
from bareme.support.i18n import _

_LARGEST_LIKELY_TEAM = 5
_USUAL_SHARE = 3 / 4

Groups = dict[str, list[ListedPerson]]


class Team(NamedTuple):
    name: str
    members: list[ListedPerson]


class Teams:
    """Finds the teams among `works`, which are the submissions as the layout names them.

    `by_work` gives each team by the id of the work that it handed in.
    """

    def __init__(self, roster: Roster, works: Sequence[Student]) -> None:
        self.roster, self.works = roster, works
        self.prefix = github_prefix(roster.entries, works)
        self.by_work: dict[str, Team] = {}
        self.notes: list[Note] = []
        self._by_shared_folder()
        self._by_group_name()
        if not roster.is_moodle:  # Moodle always names a team's work after the team
            self._by_one_member()
        self._leave_own_work_to_its_author()

    def _by_shared_folder(self) -> None:
        folders = _grouped(self.roster.entries, lambda entry: entry.folder)
        for folder, author in self._unnamed_authors(folders):
            folders[folder].insert(0, author)
            message = _("{id} has the name of {name}, who gets its mark as well.")
            self._note(message.format(id=folder, name=author.name))
        shared = {f: rows for f, rows in folders.items() if len({e.name for e in rows}) > 1}
        numbered = NumberedIds(work.id for work in self.works)
        written = {code for entry in self.roster.entries for code in entry.codes}
        for folder, id in self._named_after(shared, self.works).items():
            if not numbered.confusable(id, written):  # two rows that say 7 may have been 007 and 7
                self.by_work[id] = Team(folder, shared[folder])

    def _by_group_name(self) -> None:
        groups, authors = self._free_groups(), self._authors()
        for name, id in self._named_after(groups, self._free_works()).items():
            author = authors.get(id)
            if self.roster.groups_are_teams or author is None or author in groups[name]:
                self.by_work[id] = Team(name, groups[name])
            else:
                message = _("{id} was taken for the work of {name}, but a group has that name too.")
                self._note(message.format(id=id, name=author.name))

    def _by_one_member(self) -> None:
        """Find the groups in which one member handed in for all.

        A “group” may also be half of the class, whose absent pupils must not get a classmate's
        mark.
        """
        groups, handed_in = self._free_groups(), defaultdict[str, list[str]](list)
        for id, author in self._authors().items():
            if len(groups.get(author.group, ())) > 1:
                handed_in[author.group].append(id)
        are_small = all(len(rows) <= _LARGEST_LIKELY_TEAM for rows in groups.values())
        if not (handed_in and (self.roster.groups_are_teams or are_small)):
            return
        alone = {name: ids[0] for name, ids in handed_in.items() if len(ids) == 1}
        if len(alone) < len(handed_in) * _USUAL_SHARE:
            alone = {}  # most people handed in for themselves, so the others are absent
        for name, id in alone.items():
            self.by_work[id] = Team(name, groups[name])
        if alone and not self.roster.groups_are_teams:
            message = _(
                "In these groups one member handed in, and every member gets that mark: {groups}. "
                "If they are not teams, remove the column of groups from the class list."
            )
            self._note(message.format(groups=listed(alone, 100)))
        partial = {name for name, ids in handed_in.items() if len(ids) < len(groups[name])}
        if unsure := partial - alone.keys():
            message = _(
                "Only some members of these groups handed in, and the others have no mark: "
                "{groups}. If they worked together, write whose work is theirs in a column of the "
                "class list headed “folder”."
            )
            self._note(message.format(groups=listed(unsure, 100)))

    def _leave_own_work_to_its_author(self) -> None:
        """Take out of their team those who also handed in alone, unless the list names their
        folder."""
        if not self.by_work:
            return
        found = match(self.roster.entries, self._free_works()).found
        for id, team in list(self.by_work.items()):
            for member in [e for e in team.members if e.row in found and not e.folder]:
                message = _("{name} is in the team {group}, but is graded on their own work, {id}.")
                self._note(message.format(name=member.name, group=team.name, id=found[member.row]))
                team.members.remove(member)
            if not team.members:
                del self.by_work[id]

    def _unnamed_authors(self, folders: Groups) -> Iterator[tuple[str, ListedPerson]]:
        """Those whose folder another row names: Bob's says “ann”, and Ann's own cell is empty."""
        ids = self._named_after(folders, self.works)
        others = {entry.row: entry for entry in self.roster.entries if not entry.folder}
        if not ids:
            return
        # Namesakes are told apart with this column too: one of them is then not the other's team.
        rows = {id: row for row, id in match(list(others.values()), self.works).found.items()}
        for folder, id in ids.items():
            author = others.get(rows.get(id, 0))
            if author and key(author.name) not in {key(entry.name) for entry in folders[folder]}:
                yield folder, author

    def _named_after(self, groups: Groups, works: Sequence[Student]) -> dict[str, str]:
        """The work that has each group's name, when one work and one group alone fit."""
        if not groups:
            return {}
        found: dict[str, str] = {}
        for spelling in (str, _spaced, key, _without_team_word):
            taken, ids = set(found.values()), defaultdict[str, set[str]](set)
            for work in works:
                for name in (work.id, work.name, work.id.casefold().removeprefix(self.prefix)):
                    ids[spelling(name)] |= {work.id} - taken
            names = defaultdict[str, list[str]](list)
            for name in groups.keys() - found.keys():
                names[spelling(name)].append(name)
            for spelt, fits in sorted(names.items()):
                if spelt and len(fits) == len(ids[spelt]) == 1:
                    found[fits[0]] = min(ids[spelt])
        return found

    def _free_works(self) -> list[Student]:
        return [work for work in self.works if work.id not in self.by_work]

    def _free_entries(self) -> list[ListedPerson]:
        placed = {entry for team in self.by_work.values() for entry in team.members}
        return [entry for entry in self.roster.entries if entry not in placed]

    def _free_groups(self) -> Groups:
        placed = {team.name for team in self.by_work.values()}
        groups = _grouped(self._free_entries(), lambda entry: entry.group)
        return {name: rows for name, rows in groups.items() if name not in placed}

    def _authors(self) -> dict[str, ListedPerson]:
        """The one person whom each work is named after."""
        entries = {entry.row: entry for entry in self._free_entries()}
        if not any(entry.group for entry in entries.values()):
            return {}
        found = match(list(entries.values()), self._free_works()).found
        return {id: entries[row] for row, id in found.items()}

    def _note(self, message: str) -> None:
        self.notes.append(NoteKind.TEAMS.note(message))


def _grouped(entries: Sequence[ListedPerson], name_of: Callable[[ListedPerson], str]) -> Groups:
    """Group rows under the first spelling of each name: “Team A” and “team a” are one."""
    groups: Groups = {}
    spellings: dict[str, str] = {}
    for entry in entries:
        if name := name_of(entry):
            groups.setdefault(spellings.setdefault(name.casefold(), name), []).append(entry)
    return groups


def _spaced(name: str) -> str:
    return " ".join(words(name))


def _without_team_word(name: str) -> str:
    """A team's bare name, since the list may say “3” where the folder says “groupe_03”."""
    return " ".join(map(key, words(TEAM_WORD.sub("", _spaced(name)))))
