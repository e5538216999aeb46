"""Answers that are there, but not where they are graded: code in prose, or prose in code."""

import re
from collections.abc import Iterable

from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.matching import Match
from bareme.classwork.intake.names import is_handout
from bareme.classwork.intake.slots import Expectations, Slot


def holder_of(
    slot: Slot, guessed: list[Document], matches: dict[Slot, Match], expected: Expectations
) -> Document | None:
    """The document that seems to hold the answer that a slot lacks, if there is one.

    It is code that was taken for another exercise with the same names, code with written answers
    among its comments, or written answers with code among them.
    """
    if slot in expected.code_slots:
        for document in guessed:
            if slot.defined_in(document) and not expected.is_teachers(document):
                return document
    for other, match in matches.items():
        if other.exercise is not slot.exercise or other.kind == slot.kind:
            continue
        for document in match.candidates:
            if any(line not in other.template for line in _answer_lines(slot, document)):
                return document
    return None


def _answer_lines(slot: Slot, document: Document) -> list[str]:
    """The lines that look like the start of one of the slot's answers."""
    if slot.kind == "code":
        start, names = r"[ \t]*def ", slot.asked.names | slot.asked.methods
    else:
        start, names = r"[# ]*(?:question|r[ée]ponse|answer|q) ?", set(slot.labels)
    choices = "|".join(map(re.escape, names))
    return re.findall(rf"(?im)^{start}(?:{choices})(?![\w'’]).*", document.text) if names else []


def code_in_prose(
    slot: Slot, answer: Document | None, prose: Iterable[Document]
) -> tuple[Document, list[str]] | None:
    """Find a text that defines asked names which the code does not, and give those names.

    In a notebook, this is a code cell that became a Markdown cell.
    """
    for document in prose:
        is_the_code = answer is not None and document.text == answer.text  # a .txt is read as both
        if is_the_code or is_handout(document.name):
            continue
        names = _asked_in(slot, document)
        if names and answer:
            names -= _asked_in(slot, answer)
        if names:
            return document, sorted(names)
    return None


def _asked_in(slot: Slot, document: Document) -> set[str]:
    """The asked names that it defines otherwise than the template does."""
    asked = slot.asked.names | slot.asked.methods
    blocks = document.filled_definitions - slot.template_definitions
    return {name for name, _body in blocks if name.casefold() in asked}
