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
from bareme.classwork.intake.notes import (
    notes_on_exercise,
    notes_on_the_rest,
    nothing_found,
    once_each,
)
from bareme.classwork.intake.papers import Papers
from bareme.classwork.intake.sitting import Sitting
from bareme.classwork.intake.slots import Slot
from bareme.classwork.intake.work_parts import as_work, gather_parts
from bareme.model.notes import NoteKind
from bareme.model.submission import Submission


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
        parts = gather_parts(own, found, doubts, chooser)
        work[id] = as_work(parts)
        notes += [replace(note, exercise=id) for note in notes_on_exercise(own, parts)]
        used.update(parts.graded, *(m.candidates + m.passed_over for m in own.values()))
        data_paths |= parts.data.accounted_for
    found.set_aside(data_paths)
    used |= chooser.passed_over
    notes += chooser.notes
    doubts.review(used)
    for slot, cause in doubts.causes.items():
        work[slot.exercise.id].doubts[slot.name] = cause
        work[slot.exercise.id].files.pop(slot.name, None)
    notes = [*hand_in.notes, *doubts.notes, *once_each(notes), *notes_on_the_rest(found, used)]
    if not (doubts.causes or any(match.candidates for match in matches.values())):
        notes.append(nothing_found(found, matches))
    return Submission(hand_in.student, work, notes, chooser.choices, found.unread_digest())
