"""When several files could be the same one, the teacher's pick among them."""

import hashlib
from collections.abc import Mapping

import msgspec

from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.names import listed, shown
from bareme.classwork.intake.slots import Slot
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Student
from bareme.model.submission import Choice
from bareme.support.i18n import _


class FileChooser:
    """Applies the teacher's picks to one student's files, and records the choices that they offer.

    `picks` gives the position of the chosen file, by `Choice.key`. A pick so lapses by itself when
    the student hands in other files.
    """

    def __init__(self, student: Student, picks: Mapping[str, int]) -> None:
        self._work, self._picks = student.group_id or student.id, picks
        self.choices: list[Choice] = []
        self.notes: list[Note] = []
        self.passed_over: set[Document] = set()

    def narrow(self, slot: Slot, name: str, documents: list[Document]) -> list[Document]:
        """The one that the teacher picked, or else all of them."""
        if len(documents) < 2:
            return documents
        files = [document.source for document in documents]
        key = hashlib.sha256(msgspec.msgpack.encode((self._work, name, files))).hexdigest()[:24]
        pick = self._picks.get(key)
        pick = pick if pick in range(len(documents)) else None
        self.choices.append(Choice(key, slot.exercise.id, slot.name, name, files, pick))
        if pick is None:
            return documents
        others = [document for document in documents if document is not documents[pick]]
        self.passed_over.update(others)
        message = _("The teacher chose {file} as {name}, rather than: {files}.").format(
            file=shown(documents[pick].path), name=name, files=listed(d.path for d in others)
        )
        self.notes.append(NoteKind.CHOSEN.note(message, slot.exercise.id))
        return [documents[pick]]
