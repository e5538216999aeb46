"""Work that the teacher adds by hand to a platform's download."""

from collections.abc import Mapping
from pathlib import Path

from bareme.classwork.intake.hand_ins import HandIn
from bareme.classwork.intake.nodes import DiskNode
from bareme.classwork.results.names import NameIndex
from bareme.model.notes import NoteKind
from bareme.model.report import Student
from bareme.support.errors import UserError
from bareme.support.i18n import _


def with_latecomers(hand_ins: list[HandIn], late: Mapping[str, Path]) -> list[HandIn]:
    """Add the folders of `late`, which are by each student's id or name.

    A student who is already in the download keeps their identity, and so their marks.
    """
    hand_ins = list(hand_ins)
    for name, folder in late.items():
        names = ((hand_in.student.id, hand_in.student.name) for hand_in in hand_ins)
        ids = NameIndex(names, from_a_spreadsheet=False).fitting(name)
        known = [hand_in for hand_in in hand_ins if hand_in.student.id in ids]
        if len(known) > 1:
            message = _("Several students are called {name}. Give one of these instead: {ids}.")
            raise UserError(message.format(name=name, ids=", ".join(h.student.id for h in known)))
        nodes = (DiskNode(str(folder.resolve()), "folder"),)
        if known:
            message = _("The teacher added this work, in place of the one in the download.")
            known[0].nodes, known[0].doubt = nodes, ""
            known[0].notes = (NoteKind.ADDED.note(message, attention=True),)
        else:
            note = NoteKind.ADDED.note(_("The teacher added this work after the download."))
            hand_ins.append(HandIn(Student(name, name), nodes, (note,)))
    return hand_ins
