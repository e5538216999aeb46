"""Who handed in what, and ids that can name a file on any system."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count
from typing import Literal, NamedTuple

from msgspec.structs import replace

from bareme.classwork.intake.names import DEVICE, TEAM_WORD, shown, words
from bareme.classwork.intake.nodes import Node
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Student
from bareme.support.i18n import _

_FORBIDDEN = re.compile(r'[<>:"/\\|?*]|^\.')
_LONGEST_ID = 150  # bytes, which leaves room for the suffixes of temporary files


@dataclass(slots=True)
class HandIn:
    """The files that belong to a student.

    `doubt` is why work that should be there is not. `platform` is set when the student's number
    comes from Moodle or Canvas.
    """

    student: Student
    nodes: tuple[Node, ...]
    notes: tuple[Note, ...] = ()
    doubt: str = ""
    platform: Literal["Moodle", "Canvas"] | None = None


class Download(NamedTuple):
    """The students of a platform's download.

    The `rest` are the nodes that its layout does not explain. `attachments` are surely nobody's.
    """

    platform: str
    hand_ins: list[HandIn]
    rest: list[Node]
    attachments: Sequence[Node] = ()
    notes: Sequence[Note] = ()


def recognise_teams(unlisted: Iterable[HandIn], all_are_teams: bool = False) -> None:
    """Mark as teams the Moodle folders that no class list explains and that are named like one.

    Each stays one entry, and its number is its group's, not a participant's.
    """
    for hand_in in unlisted:
        if hand_in.platform != "Moodle":
            continue
        work = hand_in.student
        if all_are_teams or TEAM_WORD.match(" ".join(words(work.name))):
            hand_in.student = replace(
                work,
                platform_id=None,
                group=work.name,
                group_id=work.id,
                platform_group_id=work.platform_id,
            )


class Ids:
    """The ids in use, as a system that ignores case and accents' forms compares them."""

    def __init__(self, ids: Iterable[str]) -> None:
        self._folded = set(map(_folded, ids))

    def __contains__(self, id: str) -> bool:
        return _folded(_safe(id)) in self._folded

    def add(self, name: str) -> str:
        """A new, safe id, as close to `name` as can be."""
        base = _safe(name)
        choices = chain([base], (f"{base}-{number}" for number in count(2)))
        id = next(choice for choice in choices if _folded(choice) not in self._folded)
        self._folded.add(_folded(id))
        return id


def settle_ids(hand_ins: list[HandIn]) -> list[HandIn]:
    """The hand-ins in the order of their ids, each made safe and unique."""
    hand_ins = sorted(hand_ins, key=lambda c: (_safe(c.student.id) != c.student.id, _order(c)))
    ids, given = Ids(_safe(hand_in.student.id) for hand_in in hand_ins), set()
    for hand_in in hand_ins:
        student = hand_in.student
        id = _safe(student.id)
        if _folded(id) in given:
            id = ids.add(student.id)
        given.add(_folded(id))
        if id != student.id or any(node.respelt for node in hand_in.nodes):
            message = _("The name was respelt as {id}, to be a file name on every system.")
            hand_in.notes += (NoteKind.ID.note(message.format(id=id)),)
        hand_in.student = replace(student, id=id, name=shown(student.name))
    return in_order(hand_ins)


def in_order(hand_ins: list[HandIn]) -> list[HandIn]:
    return sorted(hand_ins, key=_order)


def _order(hand_in: HandIn) -> tuple[str, str, list[bool]]:
    return _folded(hand_in.student.id), hand_in.student.id, [node.respelt for node in hand_in.nodes]


def _folded(id: str) -> str:
    return unicodedata.normalize("NFD", id.upper().casefold())


def _safe(name: str) -> str:
    id = "".join(c if c.isprintable() or c == "\u00a0" else "_" for c in name[:_LONGEST_ID])
    id = _FORBIDDEN.sub("_", id)
    if device := DEVICE.match(id):
        id = f"{device[0]}_{id[device.end() :]}"
    while len(unicodedata.normalize("NFD", id).encode()) > _LONGEST_ID:
        id = id[:-1]
    return id or "_"
