"""The teacher's class list, from a bare list of names to a Moodle worksheet."""

import re
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from pathlib import Path

from bareme.errors import UserError
from bareme.i18n import _
from bareme.tables.cells import from_text, key, read_number, words
from bareme.tables.sheet import Sheet, headings, read_sheet, row_error

_HEADINGS = headings(
    full="full name,student,students,student name,pupil,pupils,last name first name,"
    "nom complet,élève,élèves,étudiant,étudiants,nom prénom,prénom nom,nom et prénom,"
    "noms et prénoms,nom de l'élève,nom élève,nom et prénom de l'élève",
    name="name,names,nom,noms",  # the family name when a first name is beside it
    last="last name,surname,family name,nom de famille",
    first="first name,given name,forename,prénom,prénoms,prénom de l'élève,prénom élève",
    identifier="identifier,identifiant",
    number="id,student id,id number,student number,number,numéro,n° élève,n° étudiant,"
    "numéro élève,numéro étudiant,numéro d'étudiant,numéro d'identification,matricule,ine,code",
    rank="n°,no",  # too short to tell a header by: it is also how people write "no"
    login="login,username,user name,sis login id,nom d'utilisateur,folder,dossier",
    email="email,email address,mail,courriel,adresse de courriel,adresse mail,adresse e-mail",
    grade="grade,note",
    maximum="maximum grade,note maximale",
    feedback="feedback comments,feedback par commentaires",
)
_WHO = {"full", "name", "last", "first", "identifier", "number", "login", "email"}
_TITLE_WORDS = {"class", "classe", "list", "liste", "groupe", "group", "terminale", "roster"}


@dataclass(frozen=True, slots=True)
class Entry:
    """One person. `participant` is Moodle's number for them in this assignment, and `aliases`
    are the other things that their folder may be named after."""

    row: int
    name: str
    number: str = ""
    participant: str = ""
    aliases: tuple[str, ...] = ()


@dataclass
class Roster:
    """`skipped` holds the lines above a list without a header that were taken for its title."""

    sheet: Sheet
    entries: list[Entry]
    skipped: list[str]

    @property
    def is_moodle(self) -> bool:
        return "grade" in self.sheet.columns and any(entry.participant for entry in self.entries)

    @property
    def is_worksheet(self) -> bool:
        """False for a Moodle assignment that is graded with words rather than points."""
        return self.is_moodle and "maximum" in self.sheet.columns

    def maximum(self, entry: Entry) -> Fraction | None:
        return read_number(self.sheet.cell(self.sheet.rows[entry.row - 1], "maximum"))


def read_roster(path: Path) -> Roster:
    sheet = read_sheet(path, _HEADINGS, lambda roles: bool(roles & _WHO))
    if sheet.start:
        entries = (_entry(sheet, number, row) for number, row in sheet.records())
        roster = Roster(sheet, [entry for entry in entries if entry], [])
    else:
        roster = _bare_list(sheet)
    if not roster.entries:
        message = _("{file} lists nobody. Write one student a row, under a heading such as “Name”.")
        raise UserError(message.format(file=path))
    for entry in roster.entries if roster.is_worksheet else ():
        if entry.participant and (roster.maximum(entry) or 0) <= 0:
            problem = _("the maximum grade must be a number above zero.")
            raise row_error(path, entry.row, problem)
    return roster


def _entry(sheet: Sheet, number: int, row: list[str]) -> Entry | None:
    cell = {role: " ".join(sheet.cell(row, role).split()) for role in (*_WHO, "rank")}
    family = cell["last"] or cell["name"]
    parts = cell["name"] if cell["last"] and cell["name"] else f"{family} {cell['first']}".strip()
    moodle = re.fullmatch(r"participant\W*(\d+)", cell["identifier"], re.IGNORECASE)
    id = moodle[1] if moodle else cell["number"] or cell["identifier"] or cell["rank"]
    others = (parts, cell["login"], cell["identifier"], cell["email"].partition("@")[0])
    name = cell["full"] or parts or cell["login"] or cell["email"] or cell["identifier"]
    name = name or cell["number"]
    if not name or key(name) == "pointspossible":  # a row of Canvas's gradebook
        return None
    aliases = tuple(alias for alias in (*others, cell["email"]) if alias and alias != name)
    return Entry(number, name, id, id if moodle else "", aliases)


def _bare_list(sheet: Sheet) -> Roster:
    """Without a header, a name is the first one or two cells that are neither numbers nor codes."""
    records = [
        (number, [from_text(" ".join(cell.split())) for cell in row if cell.strip()])
        for number, row in sheet.records()
    ]
    titles = 0
    while titles < min(3, len(records) - 1) and _is_title(records[titles], records[titles + 1 :]):
        titles += 1
    entries = []
    for number, cells in records[titles:]:
        texts = [cell for cell in cells if not re.search(r"[\d@]", cell)] or cells[:1]
        id = next(filter(str.isdigit, cells), "")
        name = " ".join(texts[:2])
        aliases = [cell.partition("@")[0] for cell in cells if cell not in texts[:2]]
        if len(words(texts[0])) > 1:  # a whole name; what follows it may be a class or a group
            aliases.append(texts[0])
        entries.append(Entry(number, name, id, aliases=tuple(aliases)))
    return Roster(sheet, entries, [" ".join(cells) for _number, cells in records[:titles]])


def _is_title(record: tuple[int, list[str]], below: list[tuple[int, list[str]]]) -> bool:
    number, cells = record
    if len(cells) > 1:
        return False

    def has_digit(row: list[str]) -> bool:
        return any(map(str.isdigit, "".join(row)))

    numbers = [number for number, _row in below]
    gaps = [after for before, after in pairwise([number, *numbers]) if after > before + 1]
    names = [row for _number, row in below[-max(1, len(below) // 2) :]]
    return (
        not _TITLE_WORDS.isdisjoint(words(cells[0]))
        or cells[0].startswith("#")
        or (len(below) > 2 and gaps == numbers[:1])  # the only empty row is just under it
        or (has_digit(cells) and not any(map(has_digit, names)))
    )
