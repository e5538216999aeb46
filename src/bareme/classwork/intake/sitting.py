"""Which paper of an exam each of one student's files answers."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.inventory import Inventory
from bareme.classwork.intake.names import key, spelt, split_format
from bareme.classwork.intake.papers import Paper, Papers, wording


class UndecidedAnswer(NamedTuple):
    """An answer to one of several papers. With `is_mixed`, the clues contradict each other."""

    document: Document
    ids: set[str]
    is_mixed: bool


class _Reading(NamedTuple):
    """The papers that a file may answer, which are none if its clues contradict each other.

    With `answers_all`, it has functions that belong to each of them alone.
    """

    ids: set[str]
    answers_all: bool = False


class Sitting:
    """Finds, for each document, the papers that are `barred` from being graded on it.

    The file's own clues decide, then the student's other files, and only then the teacher's
    selection. `folder` is the name of the submission itself, which is a weak clue.
    """

    def __init__(self, found: Inventory, papers: Papers, folder: str = "") -> None:
        self.papers, self._expected, self._folder = papers, papers.expected, folder
        self.barred: dict[Document, set[str]] = {document: set() for document in found.documents}
        self.undecided: list[UndecidedAnswer] = []
        # By path, since the text of a notebook tells whose its code is.
        self._wording: dict[str, set[str]] = defaultdict(set)
        if not papers.groups:
            return
        for document in found.documents:
            self._wording[document.path] |= wording(document.text, document.kind)
        for group in papers.groups:
            self._share_out(found.documents, group)

    def _share_out(self, documents: list[Document], group: list[Paper]) -> None:
        everyone = {paper.id for paper in group}
        readings = {document: self._read(document, group) for document in documents}
        about = [document for document in documents if self._is_about(document, group)]
        worked = [document for document in about if not self._expected.is_teachers(document)]
        # A template that was left untouched tells the paper too, if the work does not.
        told = [readings[d].ids for d in worked if readings[d].ids != everyone]
        told = told or [readings[d].ids for d in about if readings[d].ids != everyone]
        sat = set().union(*told) if told else everyone
        for document, (ids, answers_all) in readings.items():
            if not answers_all:
                if ids == everyone:
                    ids = sat
                ids = (ids & self.papers.selected) or ids
            if answers_all or len(ids) == 1:
                self.barred[document] |= everyone - ids
            elif document in about:
                self.barred[document] |= everyone
                if document in worked:
                    self.undecided.append(
                        UndecidedAnswer(document, ids or everyone, is_mixed=not ids)
                    )

    def _is_about(self, document: Document, group: list[Paper]) -> bool:
        """Whether it has the name of a paper's file, or defines what a paper grades."""
        slots = [slot for paper in group for slot in paper.slots if slot.kind == document.kind]
        homes = self._expected.named_by(document.name)
        homes = [home for home in homes if home.kind == document.kind]
        others = [home for home in homes if home not in slots]  # they may ask for a main.py too
        if homes and not others:
            return True
        names = document.defined.names | set(map(str.casefold, document.defined.variables))
        if others == homes:
            names = names.difference(*(home.in_reference for home in homes))
        return document.kind == "code" and any(names & paper.graded for paper in group)

    def _read(self, document: Document, group: list[Paper]) -> _Reading:
        functions = _best(self._functions(document, group))
        ids = self._named(document, group) & set(functions) & set(self._worded(document, group))
        if len(ids) > 1 and len({frozenset(functions[id]) for id in ids}) == len(ids):
            return _Reading(ids, answers_all=True)
        if len(ids) > 1:
            ids = (ids & self._hinted(document, group)) or ids
        return _Reading(ids)

    def _functions(self, document: Document, group: list[Paper]) -> dict[str, set[str]]:
        """Of the asked names that it defines, those that each paper accounts for."""
        slots = [slot for paper in group for slot in paper.code if document.kind == "code"]
        defined = {name for slot in slots for name in slot.defined_in(document)}
        return {
            paper.id: defined & paper.asked.union(*(slot.in_reference for slot in paper.code))
            for paper in group
        }

    def _worded(self, document: Document, group: list[Paper]) -> dict[str, set[str]]:
        lines = self._wording[document.path]
        kept = {line for paper in group for line in lines & paper.template_wording}
        return _best(
            {p.id: (kept & p.template_wording) | (kept & p.reference_wording) for p in group}
        )

    def _named(self, document: Document, group: list[Paper]) -> set[str]:
        everyone = {paper.id for paper in group}
        homes = {slot.exercise.id for slot in self._expected.named_by(document.name)} & everyone
        # In `exam (2).py`, the number is a copy's and does not mean the exercise exam-2.
        named = homes or _named_in(document.name, group) or everyone
        return (named & _named_in(document.folder, group)) or named

    def _hinted(self, document: Document, group: list[Paper]) -> set[str]:
        """The papers that weaker clues point to.

        The folder `exam` is that paper's in a kit, but any student may make one, and `exam-2.py`
        may be a second copy of exam.py.
        """
        folders = set(map(key, document.folder.split("/")))
        stem = split_format(document.name)[0]
        stems = {slot.stem for paper in group for slot in paper.slots}
        hinted = {
            p.id for p in group if key(p.id) in folders or (p.id == stem and stem not in stems)
        }
        return hinted or _named_in(self._folder, group)


def _named_in(name: str, group: list[Paper]) -> set[str]:
    """The papers that a name mentions.

    Where it says `exam 2`, it does not mention `exam`. What is part of every paper's name mentions
    none.
    """
    text = spelt(name)
    said = {phrase for paper in group for phrase in paper.phrases if phrase in text}
    if not said:
        return set()
    return set(
        _best({p.id: {s for s in said if any(s in own for own in p.phrases)} for p in group})
    )


def _best(clues: Mapping[str, set[str]]) -> dict[str, set[str]]:
    """Drop the papers whose clues are only a part of another's."""
    return {id: own for id, own in clues.items() if not any(own < o for o in clues.values())}
