"""Whose page goes in which folder of Moodle's feedback zip.

Moodle reads only the folder's number. It takes it for a group's when the download had groups'
numbers, so a participant's number would then send the page to some other team.
"""

import re
from collections import defaultdict

from bareme.classwork.results.folder import FEEDBACK
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.matching import match
from bareme.classwork.results.spreadsheets.roster import Roster
from bareme.model.display import show_names
from bareme.model.report import Student
from bareme.support.i18n import _

_NOT_IN_A_NAME = re.compile(r'[_<>:"/\\|?*\x00-\x1f]|^[.~]')  # Moodle cuts names at underscores


class MoodleAddresses:
    """Finds the `recipients` of each file of the zip: the students whom Moodle shows it to."""

    def __init__(self, run: ClassRun, roster: Roster | None) -> None:
        self.recipients: dict[str, list[Student]] = defaultdict(list)
        self._unknown: list[str] = []
        self._without_group: list[str] = []
        participants = {} if all(map(_on_folder, run.students)) else _participants(run, roster)
        by_participant = any(
            _has_own_folder(student, participants[student.id])
            for student in run.everyone
            if student.id in participants
        )
        for student in run.students:
            if number := _on_folder(student):
                self._add(student, number)
            elif student.id not in participants:
                self._unknown.append(student.name)
            elif by_participant:
                self._add(student, participants[student.id])
            else:
                self._without_group.append(student.name)

    def _add(self, student: Student, number: str) -> None:
        name = student.group if student.platform_group_id else student.name
        folder = f"{_NOT_IN_A_NAME.sub(' ', name or '').strip() or 'Participant'}_{number}"
        self.recipients[f"{folder}_assignsubmission_file/feedback.html"].append(student)

    def warnings(self) -> list[str]:
        unknown = _(
            "{file} has no page for those who have no Moodle number: {names}. Give the "
            "assignment's grading worksheet as the class list, with the same names, or add their "
            "pages in Moodle yourself."
        )
        without_group = _(
            "{file} has no page for: {names}. Moodle needs their team's number, which only a "
            "download of that team's work gives. Add their pages in Moodle yourself."
        )
        in_teams = _(
            "Early releases of Moodle 4.1 skip a team's page, or give it to another student. "
            "Before you confirm the upload of {file}, check that Moodle lists the members of these "
            "teams: {names}."
        )
        teams = [_team(group) for group in self.recipients.values() if group[0].platform_group_id]
        concerned = {unknown: self._unknown, without_group: self._without_group, in_teams: teams}
        return [
            message.format(file=FEEDBACK, names=show_names(names))
            for message, names in concerned.items()
            if names
        ]


def _on_folder(student: Student) -> str | None:
    """The number that the download gave. A member's own number comes from the worksheet."""
    return student.platform_group_id if student.group_id else student.platform_id


def _participants(run: ClassRun, roster: Roster | None) -> dict[str, str]:
    """The worksheet's number for each student that it lists, by id."""
    entries = roster.entries if roster else []
    numbers = {entry.row: entry.participant for entry in entries if entry.participant}
    found = match(entries, run.everyone).found if numbers else {}
    return {id: numbers[row] for row, id in found.items() if row in numbers}


def _has_own_folder(student: Student, participant: str) -> bool:
    """Whether the download has a folder with this participant's number."""
    if not student.group_id:
        return student.platform_id == participant
    return not student.platform_group_id and student.group_id.endswith(f"_{participant}")


def _team(members: list[Student]) -> str:
    team = members[0].group or members[0].name
    names = ", ".join(member.name for member in members)
    return team if names == team else f"{team} ({names})"
