"""Reviewing what is left over once files are matched.

If it may hold an answer that is otherwise absent, the question waits for the teacher rather than
get a zero.
"""

from collections.abc import Iterable

from bareme.classwork.intake import misplaced
from bareme.classwork.intake.documents import Document
from bareme.classwork.intake.inventory import Inventory, UnreadFile
from bareme.classwork.intake.matching import Match
from bareme.classwork.intake.modules import is_reserved
from bareme.classwork.intake.names import is_handout, listed, shown
from bareme.classwork.intake.papers import options_for
from bareme.classwork.intake.sitting import Sitting
from bareme.classwork.intake.slots import Slot
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.source_text import python_text
from bareme.support.i18n import _

_MOST_NOTED = 20


class Doubts:
    """Collects the reason why each slot is in doubt, and the notes that tell the teacher."""

    def __init__(self, found: Inventory, matches: dict[Slot, Match], sitting: Sitting):
        self.found, self.matches, self.sitting = found, matches, sitting
        self.papers, self.expected = sitting.papers, sitting.papers.expected
        self.causes: dict[Slot, str] = {}
        self.notes: list[Note] = []
        self.attempted = {slot.exercise.id for slot, match in matches.items() if match.candidates}
        self.absent = [slot for slot in matches if self._is_absent(slot)]

    def add(
        self, kind: NoteKind, message: str, slots: Iterable[Slot], attention: bool = False
    ) -> None:
        exercises = set()
        for slot in slots:
            self.causes.setdefault(slot, message)
            exercises.add(slot.exercise.id)
        exercise = min(exercises) if len(exercises) == 1 else None
        self.notes.append(kind.note(message, exercise, attention=attention or bool(exercises)))

    def add_ambiguity(self, slot: Slot, name: str, documents: list[Document]) -> None:
        message = _("Several different files could be {name}: {files}. Keep only one.")
        files = listed(document.path for document in documents)
        self.add(NoteKind.AMBIGUOUS, message.format(name=name, files=files), [slot])

    def review(self, used: set[Document]) -> None:
        """Look at all but the `used` documents, which are graded or already have a note."""
        if self.found.refusal:
            message = _("This submission was not read: {cause}.").format(cause=self.found.refusal)
            self.add(NoteKind.LIMIT, message, self.absent)
            return
        used = used | self._review_undecided()
        self._review_other_papers()
        self._review_unread(used)
        essences = {document.essence for document in used}
        left = [d for d in self.found.documents if d.essence not in essences]
        writers = {document.written_by for document in used}
        left = [d for d in left if not (self.expected.is_teachers(d) or d.path in writers)]
        self._review_code([d for d in left if d.kind == "code"])
        self._review_prose([d for d in left if d.kind == "prose"], {d.path for d in used})
        self._review_queries(left)
        self._review_unknown()
        self._review_misplaced(used)

    def _is_absent(self, slot: Slot) -> bool:
        if self.matches[slot].candidates or self.papers.is_set_aside(slot.exercise.id):
            return False
        if not slot.tested:
            return True
        return not any(
            slot.is_tested_in(document)
            for other, match in self.matches.items()
            if other.exercise is slot.exercise and other.name in slot.companions
            for document in match.candidates
        )

    def _named_in(self, path: str) -> set[str]:
        """The exercises that a path names, with their rivals: exam.pdf may answer any paper."""
        return self.papers.with_rivals(self.expected.exercises_named_in(path))

    def _absent_near(self, path: str) -> list[Slot]:
        """The absent slots of the exercises that the path names, or else of all."""
        named = self._named_in(path)
        return [slot for slot in self.absent if not named or slot.exercise.id in named]

    def _written_near(self, path: str) -> list[Slot]:
        """The absent slots that a picture or a text may answer: beside real work, only written
        ones."""
        slots = self._absent_near(path)
        named = self._named_in(path)
        begun = self.attempted & named if named else self.attempted
        return [s for s in slots if not begun or (s.kind == "prose" and s.exercise.id in begun)]

    def _review_undecided(self) -> set[Document]:
        """Note the answers whose paper is unknown, and return them."""
        noted = set()
        for document, ids, is_mixed in self.sitting.undecided:
            if is_mixed:
                message = _(
                    "The name, the functions and the text of {file} do not point to the same paper "
                    "among {exercises}. Mark it by hand, or correct what misleads and grade again."
                )
            else:
                message = _(
                    "Nothing shows which paper {file} answers: {exercises}. Grade this student's "
                    "paper on its own."
                )
            message = message.format(file=shown(document.path), exercises=listed(ids))
            if not is_mixed:
                message += options_for(ids)
            rivals = self.papers.with_rivals(ids)
            slots = [slot for slot in self.absent if slot.exercise.id in rivals]
            # Even beside an answer that is graded, this may be the one that was meant.
            if slots or (is_mixed and rivals & self.papers.selected):
                self.add(NoteKind.WHICH_PAPER, message, slots)
                noted.add(document)
        return noted

    def _review_other_papers(self) -> None:
        """Hold back the zero of a paper when the student seems to have sat another."""
        message = _(
            "{file} looks like an answer to {other}, by its name, its folder, its functions or the "
            "text kept from the template, so {exercises} was not graded. If this student sat "
            "{other}, grade it on its own. Otherwise, mark {exercises} by hand."
        )
        selected = self.papers.selected
        for group in self.papers.groups:
            slots = [slot for paper in group for slot in paper.slots]
            answered = [slot for slot in slots if self.matches[slot].candidates]
            graded = {(s.exercise.id, s.kind) for s in answered if s.exercise.id in selected}
            if len(graded) > len({kind for _id, kind in graded}):
                continue  # to a student who answered several, these were ordinary exercises
            for other in answered:
                if waiting := [slot for slot in slots if self._is_replaced_by(slot, other)]:
                    text = message.format(
                        file=shown(self.matches[other].candidates[0].path),
                        other=other.exercise.id,
                        exercises=listed(slot.exercise.id for slot in waiting),
                    )
                    self.add(NoteKind.OTHER_PAPER, text + options_for([other.exercise.id]), waiting)

    def _is_replaced_by(self, slot: Slot, other: Slot) -> bool:
        """Whether the answer to `other`, in a rival paper, may explain why `slot` has none."""
        if slot.exercise is other.exercise or slot in self.causes or slot not in self.absent:
            return False
        return slot.exercise.id not in self.attempted or slot.kind == other.kind

    def _review_unread(self, used: set[Document]) -> None:
        message = _("{file} was not read: {cause}.")
        has_written = any(slot.kind == "prose" for slot in self.matches)
        unread = sorted(self.found.unread, key=lambda file: file.is_picture)
        for index, file in enumerate(unread):
            text = message.format(file=shown(file.path), cause=file.cause)
            if index >= _MOST_NOTED:
                self.causes = dict.fromkeys(self._hidden_by(file), text) | self.causes
            elif file.is_picture and _is_loaded(file, used):
                self.add(NoteKind.UNREADABLE, text, [])
            else:
                attention = has_written or not file.is_picture
                self.add(NoteKind.UNREADABLE, text, self._hidden_by(file), attention)
        if rest := unread[_MOST_NOTED:]:
            message = _("Not read either: {files}.").format(files=listed(o.path for o in rest))
            self.add(NoteKind.UNREADABLE, message, [], attention=True)

    def _hidden_by(self, file: UnreadFile) -> list[Slot]:
        name = file.path.rpartition("/")[2].casefold()
        if exact := [slot for slot in self.matches if slot.file_name.casefold() == name]:
            ids = {slot.exercise.id for slot in exact}
            rivals = self.papers.with_rivals(ids) - ids - self.attempted
            return [slot for slot in self.absent if slot in exact or slot.exercise.id in rivals]
        if file.is_picture:
            return self._written_near(file.path)
        return self._absent_near(file.path)

    def _review_code(self, documents: list[Document]) -> None:
        unmatched = []
        for document in documents:
            if is_reserved(document.name):
                message = _("{file} was ignored: Python or the tests reserve that name.")
                self.add(NoteKind.RESERVED_NAME, message.format(file=shown(document.path)), [])
            if not is_reserved(document.name) or not self.attempted:
                unmatched.append(document.path)
        if unmatched:
            near = {slot for path in unmatched for slot in self._absent_near(path)}
            code = [slot for slot in self.absent if slot.kind == "code"]
            message = _("Not graded, since nothing shows which exercise it answers: {files}.")
            # Beside the template, a file that defines none of what is asked is a draft.
            near -= {slot for slot in code if self.matches[slot].untouched and slot.asked.names}
            slots = [slot for slot in code if slot in near]
            self.add(NoteKind.UNMATCHED, message.format(files=listed(unmatched)), slots, bool(code))

    def _review_prose(self, documents: list[Document], used_paths: set[str]) -> None:
        message = _("No answer was found in the text of {file}: it lacks the questions' headings.")
        for document in documents[:_MOST_NOTED]:
            slots = self._written_near(document.path)
            text = message.format(file=shown(document.path))
            if is_handout(document.name):
                continue
            if not document.partial:
                self.add(NoteKind.UNMATCHED, text, slots)
            elif slots and document.path in used_paths and _has_notebook_prose(document):
                self.add(NoteKind.UNMATCHED, text, [], attention=True)

    def _review_queries(self, documents: list[Document]) -> None:
        if paths := [d.path for d in documents if self.expected.may_answer_queries(d)]:
            message = _("Not graded, since nothing shows which exercise it answers: {files}.")
            slots = [slot for slot in self.absent if slot in self.expected.query_slots]
            self.add(NoteKind.UNMATCHED, message.format(files=listed(paths)), slots)

    def _review_unknown(self) -> None:
        """Note the files of no known format. They matter if they have an expected name, or are
        alone."""
        has_nothing = not (self.attempted or self.found.is_kit)
        near: set[Slot] = set()
        for path in self.found.unknown:
            name = path.rpartition("/")[2]
            if self.expected.named_by(name.partition(".")[0]):
                near.update(self._written_near(path))
            elif has_nothing and not is_handout(name):
                near.update(self.absent)
        if near or (self.found.unknown and not self.found.is_kit):
            message = _("Not read, since it is not a kind of file that is asked for: {files}.")
            slots = [slot for slot in self.absent if slot in near]
            text = message.format(files=listed(self.found.unknown))
            self.add(NoteKind.UNKNOWN_FILES, text, slots)

    def _review_misplaced(self, used: set[Document]) -> None:
        documents = self.found.documents
        guessed = [d for d in documents if d.kind == "code" and d in used]
        guessed = [d for d in guessed if not self.expected.named_by(d.name)]
        for slot in self.absent:
            if slot not in self.causes and (
                holder := misplaced.holder_of(slot, guessed, self.matches, self.expected)
            ):
                message = _("{name} has no answer, but {file} seems to hold some in its place.")
                message = message.format(name=slot.name, file=shown(holder.path))
                self.add(NoteKind.MISPLACED, message, [slot])
        prose = [d for d in documents if d.kind == "prose" and not self.expected.is_teachers(d)]
        for slot in self.expected.code_slots:
            found = misplaced.code_in_prose(slot, self.matches[slot].document, prose)
            if found and slot not in self.causes:
                message = _("{file} has code for {names} in its text, where it is not run.")
                message = message.format(file=shown(found[0].path), names=listed(found[1]))
                self.add(NoteKind.CODE_IN_TEXT, message, [slot] if slot in self.absent else [])


def _is_loaded(picture: UnreadFile, used: set[Document]) -> bool:
    name = picture.path.rpartition("/")[2]
    return any(document.kind == "code" and name in document.text for document in used)


def _has_notebook_prose(document: Document) -> bool:
    """Whether it has more than titles, and is not the prose reading of a text file of code."""
    lines = (line for line in document.text.split("\n") if not line.startswith("#"))
    has_words = any(map(str.isalnum, "".join(lines)))
    return has_words and not python_text.looks_like_python(document.text)
