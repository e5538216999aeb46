"""What an item of a class's folder is: a student, a part of someone's work, or the teacher's."""

import re
from collections import Counter
from contextlib import ExitStack, suppress
from itertools import islice

from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.inventory import Inventory, take_inventory
from bareme.classwork.intake.matching import match_documents
from bareme.classwork.intake.names import is_handout, split_format, words
from bareme.classwork.intake.nodes import Node
from bareme.classwork.intake.papers import Papers
from bareme.classwork.intake.sitting import Sitting
from bareme.classwork.intake.slots import Expectations, Slot
from bareme.support.unreadable import Unreadable

SAMPLE = 20
"""How many items are read to tell a class from one student's work."""

_PART_WORD = re.compile(
    r"v|version|old|new|ancien(ne)?|nouve(au|lle)|finale?|copie|copy|backup|sauvegarde|essai|draft"
    r"|brouillon|src|code|main|tests?|tp|td|dm|ex|exo|exercice|exercise|question|devoir|projec?t"
)
_TEACHERS_WORD = re.compile(
    r"corriges?|correction|solutions?|reference|template|modele|bareme|cours|notes|liste?|annexe"
    r"|conftest|init|check|noxfile|setup|rapport|prof|teacher"
)
_TOOLING = {"venv": "pyvenv.cfg", "env": "pyvenv.cfg", "reports": "summary.json"}


class Roles:
    def __init__(self, expected: Expectations) -> None:
        self.expected = expected
        # Who the students are must not depend on which exercises are selected.
        self._papers = Papers(expected)

    def may_be_student(self, node: Node, cautious: bool) -> bool:
        """Whether it may be a student. With `cautious`, a loose file must answer an exercise."""
        if node.kind == "folder":
            return not _is_tooling(node)
        format = split_format(node.name)[1]
        if self._is_teachers(node) or "/" in node.name:
            return False
        if node.kind == "link" or format in ("archive", "other_archive"):
            return True
        if self.expected.may_hold_queries(node.name) and not self.expected.named_by(node.name):
            return not self.is_part(node)
        if format is None or self.expected.named_by(node.name):
            return False
        if cautious or format in ("markdown", "text", "picture"):
            return bool(self.answered(node))
        return True

    def may_be_work(self, stray: Node) -> bool:
        if stray.kind == "folder" and _is_tooling(stray):
            return False
        format = split_format(stray.name)[1]
        is_photo = stray.name.lower().endswith(("jpg", "heic"))
        unread = is_photo or format in ("document", "other_archive")
        is_odd = stray.kind in ("link", "special")
        return not self._is_teachers(stray) and (unread or is_odd or bool(self.answered(stray)))

    def is_part(self, node: Node) -> bool:
        """Whether it is named like a part or a version of someone's work, not like a person."""
        stem = split_format(node.name)[0]
        letters = [word for word in words(stem) if word.isalpha()]
        return len(stem) == 1 or (bool(letters) and all(map(self._is_part_word, letters)))

    def answered(self, node: Node) -> list[Slot]:
        """The slots that this item would answer, if it were a student."""
        return self._answered_in(self._inventory(node), is_container(node))

    def shows_an_answer(self, folder: Node) -> bool:
        """Whether it answers a slot by more than having one Python file, or a `main.py`."""
        found = self._inventory(folder)
        return any(
            self._shows_answer_to(slot, document)
            for slot in self._answered_in(found, counts_templates=True)
            for document in found.documents
        )

    def _shows_answer_to(self, slot: Slot, document: Document) -> bool:
        if slot.kind != "code":
            return True
        if slot.asked.names:
            return bool(slot.defined_in(document))
        return slot in self.expected.named_by(document.name)

    def _inventory(self, node: Node) -> Inventory:
        with ExitStack() as stack:
            return take_inventory([node], self.expected, stack)

    def _answered_in(self, found: Inventory, counts_templates: bool) -> list[Slot]:
        sitting = Sitting(found, self._papers)
        undecided = {id for answer in sitting.undecided for id in answer.ids}
        return [
            slot
            for slot, match in match_documents(found, sitting).items()
            if match.candidates
            or slot.exercise.id in undecided
            or (match.untouched and counts_templates)
        ]

    def repeats(self, nodes: list[Node]) -> int:
        """How many of them answer the same thing."""
        counts = Counter(slot for node in nodes[:SAMPLE] for slot in self.answered(node))
        return max(counts.values(), default=0)

    def _is_part_word(self, word: str) -> bool:
        return word in self.expected.vocabulary or bool(_PART_WORD.fullmatch(word))

    def _is_teachers(self, node: Node) -> bool:
        """Whether it is named like a teacher's file: corrige_ex1.py, but not solution_17.py."""
        stem, format = split_format(node.name)
        if node.name.casefold() in self.expected.support:
            return True
        if is_handout(stem) and format not in ("python", "notebook", "archive", "other_archive"):
            return True
        spelt = words(stem)
        rest = [
            word
            for before, word in zip(["", *spelt], spelt, strict=False)
            if not self._is_part_word(before if word.isdigit() else word)
        ]
        return bool(rest) and all(_TEACHERS_WORD.fullmatch(w) or is_handout(w) for w in rest)


def is_container(node: Node) -> bool:
    return node.kind == "folder" or (
        node.kind == "file" and split_format(node.name)[1] == "archive"
    )


def _is_tooling(folder: Node) -> bool:
    """Whether it is a virtual environment, the output of an earlier run, or the graders."""
    if folder.name == "graders":
        with suppress(Unreadable):
            return any(_holds(child, "exercise.toml") for child in folder.children())
    return folder.name in _TOOLING and _holds(folder, _TOOLING[folder.name])


def _holds(folder: Node, name: str) -> bool:
    with suppress(Unreadable):
        return any(child.name == name for child in islice(folder.children(), 1000))
    return False
