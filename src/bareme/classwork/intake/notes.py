"""Telling the teacher what was taken for what, and what was left out."""

import re

from msgspec.structs import replace

from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.inventory import Inventory
from bareme.classwork.intake.matching import Match
from bareme.classwork.intake.modules import project_folder
from bareme.classwork.intake.names import listed, shown
from bareme.classwork.intake.slots import Slot
from bareme.classwork.intake.work_parts import WorkParts
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.source_text.python_text import definitions
from bareme.support.decoding import decode
from bareme.support.i18n import _


def notes_on_exercise(matches: dict[Slot, Match], parts: WorkParts) -> list[Note]:
    notes = []
    for slot, document in parts.answers.items():
        file, folder = shown(document.path), project_folder(slot, document)
        is_as_asked = document.name == slot.file_name and slot.is_at(document.path)
        notebooks = [notebook.name for notebook in slot.exercise.notebooks.values()]
        if not is_as_asked and document.name not in notebooks:
            message = _("{file} was taken for {name}.").format(file=file, name=slot.name)
            notes.append(NoteKind.RENAMED.note(message))
        elif folder not in ("", slot.exercise.id):
            message = _("The work was found in {folder}.").format(folder=shown(folder))
            notes.append(NoteKind.NESTED.note(message))
        if others := [d.path for d in matches[slot].passed_over if d not in parts.graded]:
            message = _("{file} was graded because of its name. Another version is in: {files}.")
            message = message.format(file=file, files=listed(others))
            notes.append(NoteKind.OTHER_VERSION.note(message))
    notes += [note for document in parts.graded for note in document.notes]
    return notes + parts.data.notes + _notes_on_modules_left_out(parts)


def _notes_on_modules_left_out(parts: WorkParts) -> list[Note]:
    """Warn of an ignored module of the student's, if the answer uses what only it defines."""
    notes = []
    for module in parts.modules.left_out:
        support = next(iter(parts.answers)).exercise.support
        given = (data for path, data in support.items() if path.endswith(module.name))
        teachers = definitions(decode(next(given, b"")))
        added = set().union(*module.defined) - set().union(*teachers)
        code = "\n".join(d.text for d in parts.graded if d.kind == "code")
        words = set(re.findall(r"\w+", code))
        if names := added & (words | set(map(str.casefold, words))):
            message = _("{file} could not be used, but the answer needs what it defines: {names}.")
            message = message.format(file=shown(module.path), names=listed(names))
            notes.append(NoteKind.MODULE_LEFT_OUT.note(message))
    return notes


def once_each(notes: list[Note]) -> list[Note]:
    """Merge equal notes. One on a file that answers several exercises then belongs to none."""
    merged: dict[str, Note] = {}
    for note in notes:
        if merged.setdefault(note.message, note).exercise != note.exercise:
            merged[note.message] = replace(note, exercise=None)
    return list(merged.values())


def notes_on_the_rest(found: Inventory, used: set[Document]) -> list[Note]:
    message = _("{file} was ignored: the teacher's copy of it is used.")
    ignored = [document.path for document in found.changed_support if document not in used]
    notes = [NoteKind.SUPPORT_FILE.note(message.format(file=shown(path))) for path in ignored]
    if found.clutter and not found.is_kit:
        notes.append(
            NoteKind.CLUTTER.note(_("Ignored: {files}.").format(files=listed(found.clutter)))
        )
    return notes


def nothing_found(found: Inventory, matches: dict[Slot, Match]) -> Note:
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
