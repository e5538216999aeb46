"""Exercises that look like papers of one exam (A and B, or a re-sit), of which a student sits one.

This is a guess, so it can make an answer wait but never gives a zero.
"""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import combinations

from bareme.classwork.intake.documents import Kind, read_documents
from bareme.classwork.intake.names import listed, words
from bareme.classwork.intake.slots import Expectations, Slot
from bareme.model.exercise import Exercise
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.model.submission import Work
from bareme.source_text import python_text
from bareme.support.hints import in_terminal
from bareme.support.i18n import _
from bareme.support.unreadable import Unreadable

_EXAM_WORD = re.compile(
    r"\b(exam|examen|paper|re ?sit|retake|midterm|quiz|sujet|rattrapage|controle|ds|partiel"
    r"|epreuve|interro|eval|evaluation)[a-d]?\b"
)
# In masked code: a comment, a docstring, an assertion, or a value given at the top level.
_KEPT_FROM_CODE = re.compile(r'#+|^[ \t]*[rR]?"+|^(?:[ \t]*assert\b|\w+ *=)[^#\n]*', re.MULTILINE)


class Paper:
    """What an exercise shows of itself in a student's files."""

    def __init__(self, exercise: Exercise, slots: list[Slot]) -> None:
        self.exercise, self.id, self.slots = exercise, exercise.id, slots
        self.code = [slot for slot in slots if slot.kind == "code" and not slot.tested]
        self.file_names = {slot.file_name.casefold() for slot in slots}

    @cached_property
    def asked(self) -> set[str]:
        return {name for slot in self.code for name in set().union(*slot.asked)}

    @cached_property
    def graded(self) -> set[str]:
        """The asked names that earn points, unlike a helper that is only in the template."""
        questions = self.exercise.questions.values()
        dotted = (self.exercise.split_defined(path)[1] for q in questions for path in q.defines)
        names = {name.partition(".")[0] for name in dotted}
        names = names or {name for slot in self.code for name in slot.used_by_tests}
        asked = {name for slot in self.code for name in slot.asked.names}
        return (asked & set(map(str.casefold, names))) or asked

    @cached_property
    def helpers(self) -> set[str]:
        """The names that other functions of the reference use."""
        files = self.exercise.reference_work.files.values()
        return {
            word
            for file in files
            for name, body in re.findall(
                r"(?m)^(?:def|class) +(\w+)(.*(?:\n+[ \t].*)*)", python_text.masked(file.text)
            )
            for word in set(re.findall(r"\w+", body.casefold())) - {name.casefold()}
        }

    @cached_property
    def phrases(self) -> set[str]:
        """What a folder or a file may be called after it, as `spelt` writes it."""
        names = [self.id, self.exercise.title, *(slot.stem for slot in self.slots)]
        return {f" {gap.join(words(name))} " for name in names for gap in (" ", "") if words(name)}

    @cached_property
    def template_wording(self) -> set[str]:
        found = self._wording_of(self.exercise.template_work)
        for notebook in self.exercise.notebooks.values():
            with suppress(Unreadable):
                for document in read_documents(notebook.name, notebook.template, "notebook"):
                    found |= wording(document.text, document.kind)
        return found

    @cached_property
    def reference_wording(self) -> set[str]:
        return self._wording_of(self.exercise.reference_work)

    def _wording_of(self, work: Work) -> set[str]:
        slots = (slot for slot in self.slots if slot.name in work.files)
        return {line for slot in slots for line in wording(work.files[slot.name].text, slot.kind)}


class Papers:
    """The exams of a course, each a group of rival papers.

    `selected` are the ids of the exercises that are being graded: by default, all.
    """

    def __init__(self, expected: Expectations, selected: Collection[str] = ()) -> None:
        self.expected = expected
        self.selected = set(selected) or {exercise.id for exercise in expected.exercises}
        papers = [
            Paper(exercise, [slot for slot in expected.slots if slot.exercise is exercise])
            for exercise in expected.exercises
        ]
        self._rivals: dict[str, set[str]] = {}
        for one, other in combinations(papers, 2):
            if _are_rivals(one, other):
                ids = self.with_rivals([one.id, other.id])
                self._rivals |= dict.fromkeys(ids, ids)
        exams = sorted({tuple(sorted(ids)) for ids in self._rivals.values()})
        self.groups = [[paper for paper in papers if paper.id in ids] for ids in exams]

    def with_rivals(self, ids: Iterable[str]) -> set[str]:
        return {rival for id in ids for rival in self._rivals.get(id, [id])}

    def is_set_aside(self, id: str) -> bool:
        """Whether it is a paper that is not being graded, so that nobody is expected to sit it."""
        return id in self._rivals and id not in self.selected

    def notes(self) -> list[Note]:
        """Warn of each exam of which the run adds up several papers."""
        message = _(
            "{exercises} ask for the same work and look like papers of one exam, but this run adds "
            "them up. If each student sat only one, the totals are wrong: put each paper's "
            "submissions in a folder of their own, and grade it with that paper alone."
        )
        notes = []
        for group in self.groups:
            ids = [paper.id for paper in group if paper.id in self.selected]
            if len(ids) > 1:
                text = message.format(exercises=listed(ids)) + options_for(ids)
                notes.append(NoteKind.PAPERS_ADDED_UP.note(text))
        return notes


def options_for(ids: Iterable[str]) -> str:
    """The options of `bareme grade` that grade each paper on its own."""
    return in_terminal(*(f"--exercise {id} --out reports-{id}" for id in sorted(ids)))


def wording(text: str, kind: Kind) -> set[str]:
    """The lines that a student keeps from a template and would not write by chance.

    They are prose, docstrings, comments, examples and given values. An answer may well match the
    rest of the code.
    """
    if kind == "code":
        mask = python_text.masked(text)
        pieces = _KEPT_FROM_CODE.finditer(mask)
        text = "\n".join(text[piece.start() : piece.end()] for piece in pieces)
    # Two papers may differ only by the result of an example, which means nothing without its call.
    text = re.sub(r"(?m)^([ \t]*>>>.*)\n(?![ \t]*>>>)", r"\1 ", text)
    lines = (" ".join(re.sub("[#\"']", " ", line).split()) for line in text.split("\n"))
    return {line for line in lines if " " in line}


def _are_rivals(one: Paper, other: Paper) -> bool:
    shared = one.graded & other.graded
    same_files = one.file_names == other.file_names
    if not (one.graded or other.graded):
        # Scripts and queries define nothing. An import of A/x.py and B/x.py gives x and x-2.
        stems = {slot.stem for slot in one.slots}
        return same_files and (bool(stems & {one.id, other.id}) or _are_named_as_exams(one, other))
    if not shared:
        return False
    most = max(len(one.graded), len(other.graded))
    if 2 * len(shared) > most or _are_named_as_exams(one, other):
        return True
    # Exercises of an ordinary course share a helper, or one function among many.
    shared -= one.helpers | other.helpers
    return 3 * len(shared) >= most or (
        bool(shared) and same_files and "main.py" not in one.file_names
    )


def _are_named_as_exams(*papers: Paper) -> bool:
    return all(any(map(_EXAM_WORD.search, paper.phrases)) for paper in papers)
