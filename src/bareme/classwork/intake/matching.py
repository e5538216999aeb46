"""Which of a student's documents answers each expected file."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from bareme.classwork.intake.choices import FileChooser
from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.inventory import Inventory
from bareme.classwork.intake.modules import is_reserved
from bareme.classwork.intake.names import is_handout, key, split_format, words
from bareme.classwork.intake.sitting import Sitting
from bareme.classwork.intake.slots import Slot


@dataclass
class Match:
    """The documents that may answer a slot. One is the answer, and several are an ambiguity.

    With none, `untouched` may be the template or an empty file. Those `passed_over` look like
    answers too, but lack the expected name.
    """

    candidates: list[Document]
    untouched: Document | None = None
    passed_over: list[Document] = field(default_factory=list)

    @property
    def document(self) -> Document | None:
        if not self.candidates:
            return self.untouched
        return self.candidates[0] if len(self.candidates) == 1 else None


def match_documents(
    found: Inventory, sitting: Sitting, chooser: FileChooser | None = None
) -> dict[Slot, Match]:
    matcher, expected = _Matcher(found, sitting), sitting.papers.expected
    # Code first: where the tests and the written answers are depends on it.
    for slot in sorted(expected.slots, key=lambda slot: slot.kind != "code" or bool(slot.tested)):
        match = matcher.matches[slot] = matcher.match(slot)
        if chooser:
            match.candidates = chooser.narrow(slot, slot.name, match.candidates)
    return {slot: matcher.matches[slot] for slot in expected.slots}


class _Matcher:
    def __init__(self, found: Inventory, sitting: Sitting) -> None:
        self.papers, self.barred = sitting.papers, sitting.barred
        self.expected, self.is_kit = sitting.papers.expected, found.is_kit
        self.documents = found.documents
        self.homes = {document: self._named_slots(document) for document in found.documents}
        self.matches: dict[Slot, Match] = {}

    def match(self, slot: Slot) -> Match:
        named = [d for d in self.documents if slot in self.homes[d]]
        named.sort(
            key=lambda d: (d.name != slot.file_name, not slot.is_at(d.path), d.path.count("/"))
        )
        worked = _distinct(d for d in named if not slot.is_untouched(d))
        rest = [d for d in self.documents if d.kind == slot.kind and slot not in self.homes[d]]
        if len(worked) > 1:  # `partie 2.py` may well be the second part: another exercise
            worked = [d for d in worked if not self._is_about_another(d, slot)] or worked
            worked = [d for d in worked if not d.partial or _has_content_for(slot, d)] or worked
        elsewhere: list[Document] = []
        if slot.folder and (in_place := [d for d in worked if slot.is_at(d.path)]):
            worked, elsewhere = in_place, [d for d in worked if d not in in_place]
        if len(worked) == 1 and rest and self._is_misnamed(worked[0], slot, rest):
            worked = []
        free = _distinct(
            d for d in rest if not self._has_other_role(d, slot) and self._answers(d, slot)
        )
        if worked:
            others = [d for d in elsewhere + free if d.essence != worked[0].essence]
            return Match(worked, None, others)
        # A file that has another role is a last resort: tests often hold a copy of the code.
        candidates = free or _distinct(d for d in rest if self._answers(d, slot))
        return Match(candidates or self._only_python_file(slot), named[0] if named else None)

    def _named_slots(self, document: Document) -> list[Slot]:
        slots = [s for s in self.expected.named_by(document.name) if s.kind == document.kind]
        slots = self._open_to(document, slots)
        if document.kind == "data":
            slots = [s for s in slots if s.file_name.casefold() == document.name.casefold()]
        if document.partial:  # partie.ipynb may be no more than a place to try partie.py out
            slots = [s for s in slots if s.is_notebook or _has_content_for(s, document)]
        if len(slots) > 1:
            slots = [s for s in slots if s.file_name == document.name] or slots
        if len(slots) > 1:
            slots = _in_same_folder(slots, document)
        if len(slots) > 1:  # several exercises ask for a main.py: the folder or the content decides
            folders = {key(part) for part in document.folder.split("/")}
            hinted = self.expected.exercises_named_in(document.folder)
            exact = [s for s in slots if key(s.exercise.id) in folders]
            return exact or [s for s in slots if s.exercise.id in hinted]
        return slots

    def _open_to(self, document: Document, slots: list[Slot]) -> list[Slot]:
        """The slots that a document may answer, leaving out the papers that are not its own."""
        return [slot for slot in slots if slot.exercise.id not in self.barred[document]]

    def _exercises_named_by(self, document: Document) -> set[str]:
        named = self.expected.exercises_named_in(document.path)
        return self.papers.with_rivals(named) - self.barred[document]

    def _has_other_role(self, document: Document, slot: Slot) -> bool:
        tests = not slot.tested and _is_named_as_tests(document)
        return bool(self.homes[document]) or tests or is_reserved(document.name)

    def _answers(self, document: Document, slot: Slot) -> bool:
        if slot.exercise.id in self.barred[document]:
            return False
        if slot.kind == "prose":
            shows = self._holds_written_answers(document, slot)
        elif slot in self.expected.query_slots:
            shows = self._holds_queries(document, slot)
        elif slot.tested:
            shows = self._holds_tests(document, slot)
        else:
            shows = slot.kind == "code" and self._holds_code(document, slot)
        return shows and not self.expected.is_teachers(document)

    def _holds_code(self, document: Document, slot: Slot) -> bool:
        if not slot.asked.names:  # a script defines nothing: only its name can tell
            return not self.homes[document] and self._is_named_after(document, slot)
        if not (names := slot.defined_in(document)):
            return False
        for home in self.homes[document]:
            names -= home.in_reference
        if names <= slot.asked.methods and self._defines_another_part(document, slot):
            return False  # a window has a `reset` and a `victory`, like its kernel
        others = [s for s in self._open_to(document, self.expected.code_slots) if s is not slot]
        if names.difference(*(asked for other in others for asked in other.asked)):
            return True  # what several files are asked to define tells none of them apart
        return bool(names) and self._is_named_after(document, slot)

    def _defines_another_part(self, document: Document, slot: Slot) -> bool:
        parts = (s for s in self.expected.code_slots if s.exercise is slot.exercise)
        return any(part.asked.names & document.defined.names for part in parts)

    def _holds_queries(self, document: Document, slot: Slot) -> bool:
        if self.homes[document] or not self.expected.may_answer_queries(document):
            return False
        is_alone = self._open_to(document, self.expected.query_slots) == [slot]
        return is_alone or self._is_named_after(document, slot)

    def _holds_tests(self, document: Document, slot: Slot) -> bool:
        if not slot.is_tested_in(document):
            return False
        for other, match in self.matches.items():
            if other.exercise is slot.exercise and other.name in slot.companions:
                if document in match.candidates:
                    return False  # its tests are read where they are
                if other.defined_in(document) and not _is_named_as_tests(document):
                    return False  # another version of the code
        return True

    def _holds_written_answers(self, document: Document, slot: Slot) -> bool:
        if (self.is_kit and is_handout(document.name)) or not slot.has_headings_in(document):
            return False
        coded = [s for s, match in self.matches.items() if s.kind == "code" and match.candidates]
        attempted = {s.exercise.id for s in coded}
        about = self._exercises_named_by(document) | {
            s.exercise.id for s in coded if self.matches[s].candidates[0].path == document.path
        }
        rivals = {
            s.exercise.id
            for s in self._open_to(document, self.expected.slots)
            if set(s.labels) & set(slot.labels) and s.has_headings_in(document)
        }
        id = slot.exercise.id
        if len(rivals) > 1:  # the same labels: the headings alone do not tell the exercise
            return rivals & (about or attempted) == {id}
        return not about or id in about or (id in attempted and not document.partial)

    def _is_named_after(self, document: Document, slot: Slot) -> bool:
        return self._exercises_named_by(document) == {slot.exercise.id}

    def _is_misnamed(self, document: Document, slot: Slot, rest: list[Document]) -> bool:
        """Whether it has the name, but the answer is in another file that it does not use."""
        if slot.kind != "code" or slot.tested or _has_content_for(slot, document):
            return False
        imported = {part for module in document.imports for part in module.split(".")}
        others = [split_format(other.name)[0] for other in rest if self._answers(other, slot)]
        return bool(others) and imported.isdisjoint(others)

    def _is_about_another(self, document: Document, slot: Slot) -> bool:
        others = (other for other in self.expected.code_slots if other is not slot)
        return not _has_content_for(slot, document) and any(o.defined_in(document) for o in others)

    def _only_python_file(self, slot: Slot) -> list[Document]:
        slots = self.expected.code_slots
        if slot not in slots or len(self.papers.with_rivals([slot.exercise.id])) < len(slots):
            return []
        code = [d for d in self.documents if d.kind == "code" and not self.expected.is_teachers(d)]
        plain = _distinct(d for d in code if not self._has_other_role(d, slot))
        if any(slot in homes for homes in self.homes.values()):
            return []  # the template is there, so the other file is something else
        only = plain or _distinct(d for d in code if not self.homes[d])
        return only if len(only) == 1 and self._open_to(only[0], slots) == [slot] else []


def _in_same_folder(slots: list[Slot], document: Document) -> list[Slot]:
    """Of `a/util.py` and `b/util.py`, the one that the document's folder tells, if it does."""
    fits = [slot for slot in slots if slot.folder and slot.is_at(document.path)]
    deepest = max((len(slot.name) for slot in fits), default=0)
    if fits:
        return [slot for slot in fits if len(slot.name) == deepest]
    if len({slot.exercise.id for slot in slots}) == 1:
        return [slot for slot in slots if not slot.folder] or slots
    return slots


def _has_content_for(slot: Slot, document: Document) -> bool:
    if slot.kind == "prose":
        return not slot.labels or slot.has_headings_in(document)
    return bool(slot.tested or not slot.asked.names or slot.defined_in(document))


def _is_named_as_tests(document: Document) -> bool:
    return document.kind == "code" and bool({"test", "tests"} & set(words(document.name)))


def _distinct(documents: Iterable[Document]) -> list[Document]:
    first: dict[str, Document] = {}
    for document in documents:
        first.setdefault(document.essence, document)
    return list(first.values())
