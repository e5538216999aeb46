"""What the class list adds to the submissions: real names, the members of teams, and lateness."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs

from bareme.classwork.intake import classrooms
from bareme.classwork.intake.hand_ins import HandIn, Ids, in_order, recognise_teams
from bareme.classwork.intake.names import listed, shown
from bareme.classwork.intake.teams import Team, Teams
from bareme.classwork.results.spreadsheets.cells import key
from bareme.classwork.results.spreadsheets.matching import match
from bareme.classwork.results.spreadsheets.people import name_forms
from bareme.classwork.results.spreadsheets.roster import ListedPerson, Roster
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Student
from bareme.support.i18n import _


def apply_class_list(hand_ins: list[HandIn], roster: Roster) -> tuple[list[HandIn], list[Note]]:
    """One hand-in for each person, then notes on the class. Only members of teams get new ids."""
    teams = Teams(roster, [hand_in.student for hand_in in hand_ins])
    notes = [NoteKind.CLASS_LIST.note(warning) for warning in roster.warnings]
    alone = {h.student.id: h for h in hand_ins if h.student.id not in teams.by_work}
    in_teams = {entry for team in teams.by_work.values() for entry in team.members}
    entries = {entry.row: entry for entry in roster.entries if entry not in in_teams}
    found = match(list(entries.values()), [h.student for h in alone.values()]).found
    for row, id in found.items():
        notes += _notes_on_canvas_group(alone[id].student, entries[row])
        alone[id].student = _as_listed(alone[id].student, entries[row])
    all_are_teams = roster.is_moodle and roster.groups_are_teams
    if all_are_teams:
        left_out = [entry for row, entry in entries.items() if row not in found]
        for row, id in found.items():
            if alone[id].platform is None:
                notes += _notes_on_teammates(entries[row], left_out)
    unlisted = [alone[id] for id in alone.keys() - found.values()]
    notes += _notes_on_team_repositories(unlisted)
    recognise_teams(unlisted, all_are_teams)
    people = [*alone.values(), *_members(hand_ins, teams, roster)]
    return in_order(people), notes + teams.notes


def _as_listed(student: Student, entry: ListedPerson) -> Student:
    # With blind marking, or a list of numbers, the list has no better name to offer.
    has_name = any(map(str.isalpha, entry.name)) and "@" not in entry.name
    name = shown(entry.name) if has_name else student.name
    return structs.replace(
        student, name=name, late=student.late or entry.late, late_by=shown(entry.late_by)
    )


def _members(hand_ins: list[HandIn], teams: Teams, roster: Roster) -> Iterator[HandIn]:
    """A hand-in for each member of each team.

    A member's id is their name. Marks hang on it, so it must not depend on the order of the list,
    nor be the id of the whole team's work.
    """
    ids = Ids(hand_in.student.id for hand_in in hand_ins)
    uses = Counter(key(entry.name) for entry in roster.entries)
    for hand_in in hand_ins:
        work = hand_in.student
        team = teams.by_work.get(work.id)
        if team is None:
            continue
        for entry in team.members:
            number = entry.participant or entry.canvas_id
            id = f"{entry.name}_{number}" if number else entry.name
            if id in ids or (not number and uses[key(entry.name)] > 1):
                id = f"{id} ({team.name})"
            member = Student(
                ids.add(id),
                shown(entry.name),
                number or None,
                group=shown(team.name),
                group_id=work.id,
                platform_group_id=_moodle_group(hand_in, team),
                late=work.late or entry.late,
                late_by=shown(entry.late_by),
            )
            message = _("This is the work of the team {group}.").format(group=member.group)
            yield replace(
                hand_in, student=member, notes=(*hand_in.notes, NoteKind.TEAM.note(message))
            )


def _moodle_group(hand_in: HandIn, team: Team) -> str | None:
    """Moodle's number for the team: the one on its folder, unless that is one member's own."""
    work = hand_in.student
    is_own = any(name_forms(entry.name) & name_forms(work.name) for entry in team.members)
    if hand_in.platform != "Moodle" or (is_own and key(work.name) != key(team.name)):
        return None
    return work.platform_id


def _notes_on_canvas_group(student: Student, entry: ListedPerson) -> list[Note]:
    """Warn of a file that Canvas named after a group, with the number of only one member."""
    if not (entry.canvas_id and student.platform_id) or student.name == student.id:
        return []
    if name_forms(student.name) & name_forms(entry.name, parts=True):
        return []
    message = _(
        "{id} has the number of {name}, but another name. If it is a group's work, add a column "
        "headed “group” to the class list, so that every member gets the mark."
    )
    return [NoteKind.TEAMS.note(message.format(id=student.id, name=shown(entry.name)))]


def _notes_on_team_repositories(unlisted: list[HandIn]) -> list[Note]:
    """Warn of Classroom 50's teams, whose members neither its download nor its roster gives."""
    names = [h.student.name for h in unlisted if classrooms.TEAM.fullmatch(h.student.name)]
    message = _(
        "The class list does not say who is in these teams: {groups}. Write each student's team in "
        "a column headed “group”, so that every member gets the mark."
    )
    return [NoteKind.TEAMS.note(message.format(groups=listed(names, 100)))] if names else []


def _notes_on_teammates(author: ListedPerson, without_work: list[ListedPerson]) -> list[Note]:
    """Warn of work that was added under one member's name, in an assignment done in teams."""
    names = [entry.name for entry in without_work if author.group and entry.group == author.group]
    message = _(
        "The work added for {name} counts for {name} alone, not for {others}. If it is the whole "
        "team's, add it under the name “{group}” instead."
    )
    text = message.format(name=shown(author.name), others=listed(names), group=shown(author.group))
    return [NoteKind.TEAMS.note(text)] if names else []
