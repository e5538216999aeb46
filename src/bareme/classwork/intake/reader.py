"""One student's files, as a Submission."""

from collections.abc import Mapping
from contextlib import ExitStack

from msgspec.structs import replace

from bareme.classwork.intake.choices import FileChooser
from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.doubts import Doubts
from bareme.classwork.intake.hand_ins import HandIn
from bareme.classwork.intake.inventory import Inventory, take_inventory
from bareme.classwork.intake.matching import Match, match_documents
from bareme.classwork.intake.names import listed, shown
from bareme.classwork.intake.papers import Papers
from bareme.classwork.intake.sitting import Sitting
from bareme.classwork.intake.slots import Slot
from bareme.classwork.intake.work_parts import WorkParts
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.model.submission import Submission
from bareme.support.i18n import _


def read_hand_in(hand_in: HandIn, papers: Papers, picks: Mapping[str, int]) -> Submission:
    with ExitStack() as stack:
        found = take_inventory(hand_in.nodes, papers.expected, stack)
        return _read(hand_in, found, papers, FileChooser(hand_in.student, picks))


def _read(hand_in: HandIn, found: Inventory, papers: Papers, chooser: FileChooser) -> Submission:
    folder = "/".join(node.name for node in hand_in.nodes if node.kind == "folder")
    sitting = Sitting(found, papers, folder)
    matches = match_documents(found, sitting, chooser)
    doubts = Doubts(found, matches, sitting)
    if hand_in.doubt:
        doubts.add(NoteKind.NO_FILE, hand_in.doubt, doubts.absent)
    by_exercise: dict[str, dict[Slot, Match]] = {}
    for slot, match in matches.items():
        by_exercise.setdefault(slot.exercise.id, {})[slot] = match
    work, notes, used, data_paths = {}, [], set[Document](), set[str]()
    for id, own in by_exercise.items():
        parts = WorkParts(own, doubts, chooser)
        work[id] = parts.work()
        notes += [replace(note, exercise=id) for note in parts.notes()]
        used.update(parts.graded, *(m.candidates + m.passed_over for m in own.values()))
        data_paths |= parts.data.accounted_for
    found.set_aside(data_paths)
    used |= chooser.passed_over
    notes += chooser.notes
    doubts.review(used)
    for slot, cause in doubts.causes.items():
        work[slot.exercise.id].doubts[slot.name] = cause
        work[slot.exercise.id].files.pop(slot.name, None)
    notes = [*hand_in.notes, *doubts.notes, *_once_each(notes), *_notes_on_the_rest(found, used)]
    if not (doubts.causes or any(match.candidates for match in matches.values())):
        notes.append(_nothing_found(found, matches))
    return Submission(hand_in.student, work, notes, chooser.choices, found.unread_digest())


def _once_each(notes: list[Note]) -> list[Note]:
    """Merge equal notes. One on a file that answers several exercises then belongs to none."""
    merged: dict[str, Note] = {}
    for note in notes:
        if merged.setdefault(note.message, note).exercise != note.exercise:
            merged[note.message] = replace(note, exercise=None)
    return list(merged.values())


def _notes_on_the_rest(found: Inventory, used: set[Document]) -> list[Note]:
    message = _("{file} was ignored: the teacher's copy of it is used.")
    ignored = [document.path for document in found.changed_support if document not in used]
    notes = [NoteKind.SUPPORT_FILE.note(message.format(file=shown(path))) for path in ignored]
    if found.clutter and not found.is_kit:
        message = _("Ignored: {files}.")
        notes.append(NoteKind.CLUTTER.note(message.format(files=listed(found.clutter))))
    return notes


def _nothing_found(found: Inventory, matches: dict[Slot, Match]) -> Note:
    untouched = [match.untouched.path for match in matches.values() if match.untouched]
    templates = {slot.template_essence for slot in matches} - {""}
    if all(document.essence in templates for document in found.documents):
        # A platform may have given the file the student's name.
        untouched = untouched or [document.path for document in found.documents]
    if untouched:
        message = _("Only the untouched template, or an empty file, was handed in: {files}.")
        return NoteKind.UNTOUCHED.note(message.format(files=listed(untouched)))
    if paths := [document.path for document in found.documents]:
        message = _("No answer was found in: {files}.").format(files=listed(paths))
        return NoteKind.EMPTY.note(message)
    return NoteKind.EMPTY.note(_("No file to grade was handed in."))
