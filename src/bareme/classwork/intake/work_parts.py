"""One exercise's work, put together from the answers, their modules and their data."""

from typing import NamedTuple

from msgspec import UNSET

from bareme.classwork.intake.choices import FileChooser
from bareme.classwork.intake.data_files import DataFiles, own_data
from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.doubts import Doubts
from bareme.classwork.intake.inventory import Inventory
from bareme.classwork.intake.matching import Match
from bareme.classwork.intake.modules import OwnModules, own_modules, with_expected_imports
from bareme.classwork.intake.names import shown
from bareme.classwork.intake.slots import Slot
from bareme.model.submission import Work


class WorkParts(NamedTuple):
    """What goes into the work for one exercise."""

    answers: dict[Slot, Document]
    modules: OwnModules
    data: DataFiles

    @property
    def graded(self) -> list[Document]:
        return [*self.answers.values(), *self.modules.by_path.values()]


def gather_parts(
    matches: dict[Slot, Match], found: Inventory, doubts: Doubts, chooser: FileChooser
) -> WorkParts:
    answers = {slot: match.document for slot, match in matches.items() if match.document}
    # One exercise's support file can share its name with the student's module for another.
    modules = own_modules(answers, found.documents + found.changed_support, chooser)
    for slot, match in matches.items():
        if len(match.candidates) > 1:
            doubts.add_ambiguity(slot, slot.name, match.candidates)
        elif rivals := modules.ambiguous.get(slot):
            doubts.add_ambiguity(slot, shown(rivals[0].name), rivals)
    code = [d for d in (*answers.values(), *modules.by_path.values()) if d.kind == "code"]
    return WorkParts(answers, modules, own_data(answers, code, found))


def as_work(parts: WorkParts) -> Work:
    documents = {slot.name: d for slot, d in parts.answers.items()} | parts.modules.by_path
    files, data = {}, dict(parts.data.by_path)
    for name, document in documents.items():
        if document.binary is None:
            files[name] = with_expected_imports(document, parts.answers)
        else:
            data[name] = document.binary
    return Work(files, data=data or UNSET)
