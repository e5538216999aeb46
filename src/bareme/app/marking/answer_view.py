"""What the marking page shows of one answer. None of it takes longer in a larger class."""

import ast
import re
import textwrap
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from markupsafe import Markup
from msgspec.structs import replace

from bareme.app.assignments.assignment import Assignment
from bareme.app.assignments.order import Order
from bareme.app.marking.sharing import may_have_twins
from bareme.app.painting import paint
from bareme.classwork.outputs.html.listing import Listing
from bareme.classwork.results.marks import BONUS, PENALTY, Answer, AnswerId
from bareme.classwork.results.queue import Queue
from bareme.model.definition import QuestionSpec
from bareme.model.report import ExerciseReport, Note, Question, Status
from bareme.model.scoring import exact, rounded, status_of
from bareme.model.submission import Choice, SourceFile, Work
from bareme.source_text.sections import sections
from bareme.support.i18n import _, localised

_NEIGHBOURS = 30  # students listed beside the answer


class ShownFile(NamedTuple):
    """A listing of one of the student's files, under its name in exercise.toml. `start` is the line
    where the answer begins, or 0."""

    name: str
    html: Markup
    start: int


class AnswerView:
    """An answer, with all that is needed to mark it and to move on. `by_student` goes through one
    student's questions, rather than one question's students."""

    def __init__(
        self, assignment: Assignment, id: AnswerId, order: Order, by_student: bool
    ) -> None:
        self._assignment, self._store = assignment, assignment.store
        self.graded = assignment.graded
        self.id, self._order, self.by_student = id, order, by_student
        self.answer, self.report, self.submission = self._store.whole_answer(id)
        self.work = self.submission.work.get(id.exercise, Work())

    # Moving on

    @cached_property
    def neighbours(self) -> list[Answer]:
        if self.by_student:
            return self._store.answers_of(self.id.student)
        students = self._order.students
        first = max(0, min(self.rank - _NEIGHBOURS // 2, len(students) - _NEIGHBOURS))
        ids = (self.id._replace(student=s.id) for s in students[first : first + _NEIGHBOURS])
        with self._store.reading() as ledger:
            return [answer for id in ids if (answer := ledger.answer(id))]

    @property
    def rank(self) -> int:
        return self._order.ranks[self.id.student]

    @cached_property
    def titles(self) -> dict[tuple[str, str], str]:
        """The title of every question, in order, then of the bonus and the penalty."""
        titles = {(e.id, q.id): q.title or q.id for e, q in self.report.questions()}
        return titles | {("", BONUS): _("Bonus"), ("", PENALTY): _("Penalty")}

    def step(self, offset: int) -> AnswerId | None:
        """The next answer, or the one before. The end of one question leads to the next question,
        and of one student to the next."""
        students = self._order.students
        questions = [key for key in self.titles if key[0] or self.id.is_adjustment]
        student, question = self.rank, questions.index(self.id[1:])
        if self.by_student:
            student, question = divmod(student * len(questions) + question + offset, len(questions))
        else:
            question, student = divmod(question * len(students) + student + offset, len(students))
        if 0 <= student < len(students) and 0 <= question < len(questions):
            return AnswerId(students[student].id, *questions[question])
        return None

    def other_student(self, offset: int) -> AnswerId | None:
        students, rank = self._order.students, self.rank + offset
        return self.id._replace(student=students[rank].id) if 0 <= rank < len(students) else None

    @cached_property
    def left_to_mark(self) -> int:
        if self.by_student:
            return sum(answer.waits for answer in self.neighbours)
        return sum(Queue(self._store, [self.id.exercise], [self.id.question]).counts().values())

    # The work

    @cached_property
    def question(self) -> Question:
        return next(q for e, q in self.report.questions() if (e.id, q.id) == self.id[1:])

    @cached_property
    def spec(self) -> QuestionSpec:
        return self.graded.exercises[self.id.exercise].questions[self.id.question]

    @cached_property
    def result(self) -> ExerciseReport:
        """The exercise, cut down to this question."""
        exercise = next(e for e in self.report.exercises if e.id == self.id.exercise)
        return replace(exercise, questions=[self.question])

    @property
    def notes(self) -> list[Note]:
        """The notes to show. A written answer needs only those that ask for attention."""
        notes = (n for n in self.report.notes if n.exercise in (None, self.id.exercise))
        return [note for note in notes if note.attention or not self.spec.answer]

    @property
    def files(self) -> list[ShownFile]:
        """The files in which the question is answered, the student's own modules, and any other
        that the feedback points at."""
        exercise = self.graded.exercises[self.id.exercise]
        wanted = exercise.files_of(self.spec)
        feedback = [check.feedback for check in self.question.checks if check.feedback]
        blamed = {each.location.file for each in feedback if each.location}
        listing = Listing(self.report, self.result, paint)
        shown: dict[tuple[str, str], ShownFile] = {}
        for name, source in sorted(self.work.files.items(), key=lambda item: item[0] not in wanted):
            is_own = name not in exercise.definition.files and not self.spec.answer
            if name in wanted or is_own or source.origin in blamed:
                file = ShownFile(name, listing.file(source), _start(source, self.spec))
                shown.setdefault((source.origin, source.text), file)
        return list(shown.values())

    @property
    def choices(self) -> list[Choice]:
        """The doubts about which of several files answers the question."""
        wanted = self.graded.exercises[self.id.exercise].files_of(self.spec)
        return self.submission.choices_for(self.id.exercise, wanted)

    def candidate(self, source: SourceFile, name: str) -> Markup:
        """The listing of a file that could be the answer, without the remarks on the one that was
        graded."""
        listing = Listing(replace(self.report, notes=[]), replace(self.result, questions=[]), paint)
        return listing.file(replace(source, origin=name))

    @property
    def rubric(self) -> str:
        return localised(self.spec.rubric).strip()

    @property
    def reference(self) -> str | list[Markup]:
        """A written answer, or the lines of the code that answers this question."""
        exercise = self.graded.exercises[self.id.exercise]
        files = exercise.reference_work.files
        sources = [files[name] for name in exercise.files_of(self.spec) if name in files]
        if written := self.spec.answer:
            text = "".join(source.text for source in sources)
            return sections(text, exercise.labels_in(written.file)).get(written.label, text)
        return [
            Markup(line)
            for source in sources
            for line in paint(source.origin, _definitions(source.text, self.spec))
        ]

    # Who else gets the mark

    @property
    def twins(self) -> int:
        if not may_have_twins(self._assignment, self.answer):
            return 0
        return self._store.count_identical(self.id) - 1 - len(self.teammates)

    @cached_property
    def teammates(self) -> list[Answer]:
        return self._store.teammates(self.id)


def standing(answer: Answer) -> Status:
    """The status that the answer has with its mark."""
    if answer.waits:
        return "pending"
    if answer.score is None or answer.score == answer.automatic_score:
        return answer.status
    return status_of(exact(answer.score), exact(rounded(answer.worth)))


def _defined_names(spec: QuestionSpec) -> list[str]:
    return [path.rpartition(".")[2] for path in spec.defines]


def _start(source: SourceFile, spec: QuestionSpec) -> int:
    """The line where the answer begins, found in the text since the file need not compile."""
    names = "|".join(map(re.escape, _defined_names(spec)))
    found = names and re.search(rf"^[ \t]*(def|class) +({names})\b", source.text, re.MULTILINE)
    return source.text.count("\n", 0, found.start()) + 1 if found else 0


def _definitions(text: str, spec: QuestionSpec) -> str:
    """The part of a reference file that answers a question, or else all of it."""
    parts = []
    with suppress(SyntaxError, ValueError):
        for node in ast.walk(ast.parse(text)):
            if getattr(node, "name", None) in _defined_names(spec):
                parts.append(textwrap.dedent(ast.get_source_segment(text, node, padded=True) or ""))
    return "\n\n".join(parts) or text.strip()
