"""One exercise's work, put together from the answers, their modules and their data."""

import re
from collections.abc import Iterator

from msgspec import UNSET

from bareme.classwork.intake.choices import FileChooser
from bareme.classwork.intake.data_files import own_data
from bareme.classwork.intake.doubts import Doubts
from bareme.classwork.intake.matching import Match
from bareme.classwork.intake.modules import own_modules, project_folder, with_expected_imports
from bareme.classwork.intake.names import listed, shown
from bareme.classwork.intake.slots import Slot
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.model.submission import Work
from bareme.source_text.python_text import definitions
from bareme.support.decoding import decode
from bareme.support.i18n import _


class WorkParts:
    """Gathers what goes into the work for one exercise, and adds its ambiguities to `doubts`."""

    def __init__(self, matches: dict[Slot, Match], doubts: Doubts, chooser: FileChooser) -> None:
        self.matches, found = matches, doubts.found
        self.answers = {slot: match.document for slot, match in matches.items() if match.document}
        # One exercise's support file can share its name with the student's module for another.
        self.modules = own_modules(self.answers, found.documents + found.changed_support, chooser)
        for slot, match in matches.items():
            if len(match.candidates) > 1:
                doubts.add_ambiguity(slot, slot.name, match.candidates)
            elif rivals := self.modules.ambiguous.get(slot):
                doubts.add_ambiguity(slot, shown(rivals[0].name), rivals)
        self.graded = [*self.answers.values(), *self.modules.by_path.values()]
        self.code = [document for document in self.graded if document.kind == "code"]
        self.data = own_data(self.answers, self.code, found)

    def work(self) -> Work:
        documents = {slot.name: d for slot, d in self.answers.items()} | self.modules.by_path
        files, data = {}, dict(self.data.by_path)
        for name, document in documents.items():
            if document.binary is None:
                files[name] = with_expected_imports(document, self.answers)
            else:
                data[name] = document.binary
        return Work(files, data=data or UNSET)

    def notes(self) -> Iterator[Note]:
        """Tell the teacher what was taken for what, and what was left out."""
        for slot, document in self.answers.items():
            file, folder = shown(document.path), project_folder(slot, document)
            is_as_asked = document.name == slot.file_name and slot.is_at(document.path)
            notebooks = [notebook.name for notebook in slot.exercise.notebooks.values()]
            if not is_as_asked and document.name not in notebooks:
                message = _("{file} was taken for {name}.")
                yield NoteKind.RENAMED.note(message.format(file=file, name=slot.name))
            elif folder not in ("", slot.exercise.id):
                message = _("The work was found in {folder}.")
                yield NoteKind.NESTED.note(message.format(folder=shown(folder)))
            if others := [d.path for d in self.matches[slot].passed_over if d not in self.graded]:
                message = _(
                    "{file} was graded because of its name. Another version is in: {files}."
                )
                yield NoteKind.OTHER_VERSION.note(message.format(file=file, files=listed(others)))
        for document in self.graded:
            yield from document.notes
        yield from self.data.notes
        yield from self._notes_on_modules_left_out()

    def _notes_on_modules_left_out(self) -> Iterator[Note]:
        """Warn of an ignored module of the student's, if the answer uses what only it defines."""
        message = _("{file} could not be used, but the answer needs what it defines: {names}.")
        for module in self.modules.left_out:
            support = next(iter(self.answers)).exercise.support
            given = (data for path, data in support.items() if path.endswith(module.name))
            teachers = definitions(decode(next(given, b"")))
            added = set().union(*module.defined) - set().union(*teachers)
            words = {word for document in self.code for word in re.findall(r"\w+", document.text)}
            if names := added & (words | set(map(str.casefold, words))):
                text = message.format(file=shown(module.path), names=listed(names))
                yield NoteKind.MODULE_LEFT_OUT.note(text)
