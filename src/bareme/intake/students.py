"""Who handed in what, and ids that can name a file on any system."""

import re
import unicodedata
from dataclasses import dataclass

from bareme.i18n import _
from bareme.intake.names import shown
from bareme.intake.nodes import Node
from bareme.report import Note, Student

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]|^\.')
_DEVICE = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$)(?= *(\.|$))", re.I)
_LONGEST_ID = 150  # bytes, which leaves room for the suffixes of temporary files


@dataclass(slots=True)
class Claim:
    """The files that belong to a student. `doubt` is why work that should be there is not."""

    student: Student
    nodes: tuple[Node, ...]
    notes: tuple[Note, ...] = ()
    doubt: str = ""


def settle_ids(claims: list[Claim]) -> list[Claim]:
    """The claims in the order of their ids, each made safe and unique."""
    claims = sorted(claims, key=lambda c: (_safe(c.student.id) != c.student.id, _order(c)))
    wanted = {_folded(_safe(claim.student.id)) for claim in claims}
    uses: dict[str, int] = {}
    for claim in claims:
        student = claim.student
        id = base = _safe(student.id)
        slot = _folded(base)
        uses[slot] = uses.get(slot, 0) + 1
        while uses[slot] > 1 and _folded(id := f"{base}-{uses[slot]}") in wanted:
            uses[slot] += 1
        if id != student.id or any(node.respelt for node in claim.nodes):
            message = _("The name was respelt as {id}, to be a file name on every system.")
            claim.notes += (Note("id", message.format(id=id)),)
        claim.student = Student(id, shown(student.name), student.platform_id)
    return sorted(claims, key=_order)


def _order(claim: Claim) -> tuple[str, str, list[bool]]:
    return _folded(claim.student.id), claim.student.id, [node.respelt for node in claim.nodes]


def _folded(id: str) -> str:
    return unicodedata.normalize("NFD", id.upper().casefold())


def _safe(name: str) -> str:
    id = "".join(c if c.isprintable() or c == "\u00a0" else "_" for c in name[:_LONGEST_ID])
    id = _FORBIDDEN.sub("_", id)
    if device := _DEVICE.match(id):
        id = f"{device[0]}_{id[device.end() :]}"
    while len(unicodedata.normalize("NFD", id).encode()) > _LONGEST_ID:
        id = id[:-1]
    return id or "_"
