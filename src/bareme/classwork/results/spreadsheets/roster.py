"""The teacher's class list, from a bare list of names to a platform's export."""

import re
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path

from bareme.classwork.results.spreadsheets import moodle_columns
from bareme.classwork.results.spreadsheets.bare_list import read_bare_list
from bareme.classwork.results.spreadsheets.cells import key, plain_code, read_number
from bareme.classwork.results.spreadsheets.people import ListedPerson
from bareme.classwork.results.spreadsheets.sheet import (
    Spreadsheet,
    headings,
    read_sheets,
    row_error,
)
from bareme.support.errors import UserError
from bareme.support.i18n import _

__all__ = ["ListedPerson", "Roster", "read_roster"]

_HEADINGS = headings(
    full="full name,student,students,student name,pupil,pupils,last name first name,"
    "nom complet,élève,élèves,étudiant,étudiants,nom prénom,prénom nom,nom et prénom,"
    "noms et prénoms,nom de l'élève,nom élève,nom et prénom de l'élève",
    name="name,names,nom,noms",  # the family name when a first name is beside it
    last="last name,surname,family name,nom de famille",
    first="first name,given name,forename,prénom,prénoms,prénom de l'élève,prénom élève",
    identifier="identifier,identifiant,roster identifier",
    number="id,student id,id number,student number,number,numéro,n° élève,n° étudiant,"
    "numéro élève,numéro étudiant,numéro d'étudiant,numéro d'identification,matricule,ine,code",
    canvas_id="canvas user id",
    section="section",
    rank="n°,no",  # too short to tell a header by: it is also how people write "no"
    login="login,login id,username,user name,sis login id,nom d'utilisateur",
    github="github username,github login,github,compte github",
    folder="folder,dossier",
    role="role",
    email="email,email address,mail,courriel,adresse de courriel,adresse mail,adresse e-mail",
    # A group may be half of the class, or a team; the other words can only mean a team.
    group="group,groups,groupe,groupes,gruppe,grupo,gruppo,groep,grup,grupa,skupina,группа",
    team="team,teams,team name,group name,équipe,équipes,binôme,binômes,trinôme,pair,"
    "nom du groupe,nom de l'équipe",
    late="late,lateness,retard,en retard",
    status="status,statut,état",
    grade="grade,note",
    maximum="maximum grade,note maximale",
    feedback="feedback comments,feedback par commentaires",
)
_NAMES = {"full", "name", "last", "first"}
_WHO = _NAMES | {"identifier", "number", "login", "github", "folder", "email"}
_NUMBERS = ("number", "identifier", "canvas_id", "rank", "group", "team", "late")
_ROLES = set(_HEADINGS.values())
_AFTER_THE_ID = re.compile(r"(_assignsubmission_.*|\.(zip|py|ipynb|tgz|tar(\.\w+)?)|[/\\])$", re.I)
_STAFF = {"teacher", "instructor", "hta", "ta"}
_NO = {"", "0", "no", "non", "n", "false", "faux", "none", "aucun", "na"}
_YES = {"1", "x", "yes", "oui", "y", "o", "true", "vrai", "late", "retard", "enretard"}
# One part of Moodle's status, in English, French, German, Catalan, Dutch and Portuguese.
_MOODLE_LATE = re.compile(
    r"en retard de (\d.*)|'?(\d.*?)'? (?:late|en retard|später|tard|laat|atrasado)", re.I
)


@dataclass
class Roster:
    """A class list, and the guesses made in reading it, for the teacher to check.

    `skipped` holds the lines above a list without a header that were taken for its title.
    """

    sheet: Spreadsheet
    entries: list[ListedPerson]
    skipped: list[str]
    warnings: list[str] = field(default_factory=list)

    @property
    def is_moodle(self) -> bool:
        return "grade" in self.sheet.columns and any(entry.participant for entry in self.entries)

    @property
    def is_worksheet(self) -> bool:
        """Whether it is Moodle's worksheet for an assignment graded in points, not words."""
        return self.is_moodle and "maximum" in self.sheet.columns

    @property
    def platform(self) -> str:
        """The platform that exported the list, and so chose its order. Empty for the teacher's."""
        if any(entry.participant for entry in self.entries):
            return "Moodle"
        if any(entry.canvas_id for entry in self.entries):
            return "Canvas"
        if _is_classroom50(self.sheet):
            return "Classroom 50"
        return "GitHub Classroom" if {"identifier", "github"} <= self.sheet.columns.keys() else ""

    @property
    def groups_are_teams(self) -> bool:
        """Whether it is certain that each group hands in one piece of work."""
        columns = self.sheet.columns
        return "team" in columns or ("group" in columns and self.is_moodle)

    def maximum(self, entry: ListedPerson) -> Fraction | None:
        return read_number(self.sheet.cell(self.sheet.rows[entry.row - 1], "maximum"))


def read_roster(path: Path) -> Roster:
    """Read a class list. In a workbook, it is the first tab with a header, else with anyone."""
    sheets = read_sheets(path, _HEADINGS, lambda roles: bool(roles & _WHO))
    lists = {tab: roster for tab, sheet in sheets.items() if (roster := _roster(sheet)).entries}
    if not lists:
        message = _("{file} lists nobody. Write one student a row, under a heading such as “Name”.")
        raise UserError(message.format(file=path))
    tab = min(lists, key=lambda tab: not lists[tab].sheet.start)
    roster = lists[tab]
    if len(lists) > 1:
        message = _("Of the tabs of {file}, only “{tab}” was read.")
        roster.warnings.append(message.format(file=path.name, tab=tab))
    if roster.is_worksheet:
        for entry in roster.entries:
            if entry.participant and (roster.maximum(entry) or 0) <= 0:
                problem = _("the maximum grade must be a number above zero.")
                raise row_error(path, entry.row, problem)
    return roster


def _roster(sheet: Spreadsheet) -> Roster:
    is_understood = sheet.columns.keys() & (_NAMES | {"maximum", "login", "github", "folder"})
    if not is_understood and (worksheet := moodle_columns.by_position(sheet)):
        return _foreign_worksheet(worksheet)
    if not sheet.start:
        return Roster(sheet, *read_bare_list(sheet))
    return Roster(sheet, _entries(sheet, _has_participants(sheet)), [])


def _foreign_worksheet(sheet: Spreadsheet) -> Roster:
    for index, heading in enumerate(sheet.header):
        if (role := _HEADINGS.get(key(heading))) in ("status", "group", "email"):
            sheet.columns.setdefault(role, index)
    if "grade" in sheet.columns:
        message = _(
            "The headings of the Moodle worksheet are neither English nor French. Check that "
            "“{grade}” is the grade, and “{maximum}” its maximum."
        ).format(**{role: sheet.cell(sheet.header, role) for role in ("grade", "maximum")})
    else:
        message = _(
            "The class list looks like a Moodle worksheet, but it cannot be filled in: its columns "
            "of grades were not found. Download it again with Moodle in English or French."
        )
    return Roster(sheet, _entries(sheet, has_participants=True), [], [message])


def _has_participants(sheet: Spreadsheet) -> bool:
    cells = (sheet.cell(row, "identifier") for _number, row in sheet.records())
    return "maximum" in sheet.columns or any(key(cell).startswith("participant") for cell in cells)


def _comes_from_canvas(sheet: Spreadsheet) -> bool:
    names = (sheet.cell(row, "full") or sheet.cell(row, "last") for _number, row in sheet.records())
    return {"number", "section"} <= sheet.columns.keys() and any(map(_is_points_row, names))


def _is_classroom50(sheet: Spreadsheet) -> bool:
    """Whether it is Classroom 50's scores.csv or roster.csv, whose last columns are optional."""
    header = set(map(key, sheet.header))
    has_details = {"firstname", "lastname", "email", "section"} <= header
    return "username" in header and (has_details or "githubid" in header)


def _classroom50_students(sheet: Spreadsheet, entries: list[ListedPerson]) -> list[ListedPerson]:
    """Leave out the staff of a roster, and the further rows that scores.csv has for a student."""
    students, seen = [], set()
    for entry in entries:
        row = sheet.rows[entry.row - 1]
        login = sheet.cell(row, "github") or sheet.cell(row, "login")
        person = (login.casefold(), entry.name, entry.folder) if login else entry.row
        if person not in seen and key(sheet.cell(row, "role")) not in _STAFF:
            students.append(replace(entry, github_login=login))
        seen.add(person)
    return students


def _is_points_row(name: str) -> bool:
    return key(name) in ("pointspossible", "pointspossibles")


def _entries(sheet: Spreadsheet, has_participants: bool) -> list[ListedPerson]:
    entries = []
    is_gradebook = _comes_from_canvas(sheet)
    for number, row in sheet.records():
        cell = {role: " ".join(sheet.cell(row, role).split()) for role in _ROLES}
        cell |= {role: plain_code(cell[role]) for role in _NUMBERS}
        entry = _entry(number, cell)
        is_setting = is_gradebook and not (entry.number or cell["section"])  # "Manual Posting"
        if not entry.name or _is_points_row(entry.name) or is_setting:
            continue
        if has_participants and (moodle := moodle_columns.IDENTIFIER.fullmatch(cell["identifier"])):
            entry = replace(entry, number=moodle[2], participant=moodle[2])
        entries.append(replace(entry, canvas_id=entry.number) if is_gradebook else entry)
    return _classroom50_students(sheet, entries) if _is_classroom50(sheet) else entries


def _entry(row: int, cell: dict[str, str]) -> ListedPerson:
    """The person of a row, whose `cell` has every role, empty where the list has no such column."""
    family = cell["last"] or cell["name"]
    parts = cell["name"] if cell["last"] and cell["name"] else f"{family} {cell['first']}".strip()
    codes = [cell[role] for role in ("login", "folder", "email", "identifier", "github")]
    # In GitHub Classroom, the name is the account's own; the identifier is the teacher's.
    chosen = cell["identifier"] if cell["github"] and " " in cell["identifier"] else ""
    name = cell["full"] or chosen or parts or next(filter(None, codes), cell["number"])
    mailboxes = [code.partition("@")[0] for code in codes if "@" in code]
    late, late_by = _lateness(cell)
    return ListedPerson(
        row,
        name,
        cell["canvas_id"] or cell["number"] or cell["identifier"] or cell["rank"],
        aliases=tuple(alias for alias in (parts, *codes, *mailboxes) if alias not in ("", name)),
        canvas_id=cell["canvas_id"],
        github_login=cell["github"],
        group=_said(cell["team"]) or _said(cell["group"]),
        folder=_AFTER_THE_ID.sub("", _said(cell["folder"])),
        late=late,
        late_by=late_by,
    )


def _said(text: str) -> str:
    """The text of a cell, in which a dash or “N/A” means nothing."""
    return "" if key(text) in ("", "na", "none", "aucun", "aucune", "null", "nan") else text


def _lateness(cell: dict[str, str]) -> tuple[bool, str]:
    for part in re.split(" [-–—] ", cell["status"]):
        if moodle := _MOODLE_LATE.fullmatch(part.strip(" -")):
            return True, moodle[1] or moodle[2]
    said = key(cell["late"])
    if said in _NO:
        return False, ""
    return True, "" if said in _YES else cell["late"]
