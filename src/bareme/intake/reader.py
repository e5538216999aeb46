"""One student's files, as a Submission."""

from msgspec.structs import replace

from bareme.i18n import _
from bareme.intake.documents import Document
from bareme.intake.doubts import Doubts
from bareme.intake.inventory import Inventory, take_inventory
from bareme.intake.matching import Match, match_documents
from bareme.intake.modules import own_modules, with_expected_imports
from bareme.intake.names import listed, shown
from bareme.intake.slots import Expectations, Slot
from bareme.intake.students import Claim
from bareme.report import Note
from bareme.submission import Submission, Work


def read_claim(claim: Claim, expected: Expectations) -> Submission:
    found = take_inventory(claim.nodes, expected)
    matches = match_documents(found, expected)
    doubts = Doubts(found, matches, expected)
    if claim.doubt:
        doubts.add("no-file", claim.doubt, doubts.absent)
    by_exercise: dict[str, dict[Slot, Match]] = {}
    for slot, match in matches.items():
        by_exercise.setdefault(slot.exercise.id, {})[slot] = match
    work, notes, used = {}, [], set[Document]()
    for id, own in by_exercise.items():
        work[id], graded = _assemble(own, found, doubts)
        notes += [replace(note, exercise=id) for note in _notes_on(own, graded)]
        used.update(graded.values(), *(m.candidates + m.passed_over for m in own.values()))
    doubts.review(used)
    for slot, cause in doubts.causes.items():
        work[slot.exercise.id].doubts[slot.name] = cause
        work[slot.exercise.id].files.pop(slot.name, None)
    notes = [*claim.notes, *doubts.notes, *_once_each(notes), *_notes_on_the_rest(found, used)]
    if not (doubts.causes or any(match.document for match in matches.values())):
        notes.append(_nothing_found(found))
    return Submission(claim.student, work, notes)


def _assemble(
    matches: dict[Slot, Match], found: Inventory, doubts: Doubts
) -> tuple[Work, dict[str, Document]]:
    """One exercise's work, and the document behind each of its files."""
    answers = {slot.name: match.document for slot, match in matches.items() if match.document}
    exercise = next(iter(matches)).exercise
    # One exercise's support file can share its name with the student's module for another.
    importable = found.documents + found.changed_support
    modules, ambiguous = own_modules(exercise, answers, importable) if answers else ({}, {})
    for slot, match in matches.items():
        if len(match.candidates) > 1:
            doubts.add_ambiguity(slot, slot.name, match.candidates)
        elif rivals := ambiguous.get(slot.name):
            doubts.add_ambiguity(slot, shown(rivals[0].name), rivals)
    graded = answers | modules
    return Work({name: with_expected_imports(d, answers) for name, d in graded.items()}), graded


def _notes_on(matches: dict[Slot, Match], graded: dict[str, Document]) -> list[Note]:
    notes = []
    for slot, match in matches.items():
        if not (document := match.document):
            continue
        file = shown(document.path)
        if document.name != slot.name:
            message = _("{file} was taken for {name}.").format(file=file, name=slot.name)
            notes.append(Note("renamed", message))
        elif document.folder not in ("", slot.exercise.id):
            message = _("The work was found in {folder}.").format(folder=shown(document.folder))
            notes.append(Note("nested", message))
        if others := [d.path for d in match.passed_over if d not in graded.values()]:
            message = _("{file} was graded because of its name. Another version is in: {files}.")
            message = message.format(file=file, files=listed(others))
            notes.append(Note("other-version", message, attention=True))
    return notes + [note for document in graded.values() for note in document.notes]


def _once_each(notes: list[Note]) -> list[Note]:
    """A note on a file that answers several exercises belongs to none in particular."""
    merged: dict[str, Note] = {}
    for note in notes:
        if merged.setdefault(note.message, note).exercise != note.exercise:
            merged[note.message] = replace(note, exercise=None)
    return list(merged.values())


def _notes_on_the_rest(found: Inventory, used: set[Document]) -> list[Note]:
    message = _("{file} was ignored: the teacher's copy of it is used.")
    ignored = [document.path for document in found.changed_support if document not in used]
    notes = [Note("support-file", message.format(file=shown(path))) for path in ignored]
    if found.clutter and not found.is_kit:
        notes.append(Note("clutter", _("Ignored: {files}.").format(files=listed(found.clutter))))
    return notes


def _nothing_found(found: Inventory) -> Note:
    if paths := [document.path for document in found.documents]:
        message = _("No answer was found in: {files}.").format(files=listed(paths))
        return Note("empty", message, attention=True)
    return Note("empty", _("No file to grade was handed in."), attention=True)
