"""What only the whole class can show. It raises flags for the teacher, and never moves a score."""

from collections.abc import Iterator

from bareme.classwork.results.run import ClassRun
from bareme.model.display import show_checks
from bareme.model.notes import NoteKind
from bareme.model.report import Check, Note, Report
from bareme.model.submission import Submission, Work
from bareme.support.i18n import _


class Unanswered:
    """Finds an exercise that nobody answered. It was probably not set, and lowers every mark."""

    def __init__(self, run: ClassRun) -> None:
        self._titles = {exercise.id: exercise.title for exercise in run.exercises}
        self._is_whole_class = not run.other_students
        self._answered: set[str] = set()
        self._missed: set[str] = set()

    def add(self, report: Report, submission: Submission) -> None:
        """Count a student's answers. Work that could not be read says nothing either way."""
        for exercise, question in report.questions():
            work = submission.work.get(exercise.id, Work())
            has_candidates = any(choice.exercise == exercise.id for choice in submission.choices)
            if question.status == "missing":
                self._missed.add(exercise.id)
            elif work.files or work.data or has_candidates:
                self._answered.add(exercise.id)

    def notes(self) -> list[Note]:
        message = _(
            "Nobody's work has an answer to {title} ({id}), yet it counts in every mark. If you "
            "did not set it, grade again without it."
        )
        return [
            NoteKind.UNANSWERED.note(message.format(title=title, id=id))
            for id, title in self._titles.items()
            if self._is_whole_class and id in self._missed - self._answered
        ]


class UnconfirmedPasses:
    """Finds the unconfirmed passes that classmates had confirmed, where no reference can tell."""

    def __init__(self) -> None:
        self._confirmed: set[tuple[str, str]] = set()  # exercise, check
        self._unconfirmed: dict[tuple[str, str], list[Check]] = {}  # by student and exercise

    def add(self, report: Report) -> None:
        for exercise, question in report.questions():
            for check in (check for check in question.checks if check.verdict == "pass"):
                if check.tamper_proof:
                    self._confirmed.add((exercise.id, check.id))
                elif question.score and check.weight:
                    self._unconfirmed.setdefault((report.student.id, exercise.id), []).append(check)

    def notes(self) -> Iterator[tuple[str, Note]]:
        """The notes that flag them, each with the id of its student."""
        message = _(
            "{checks}: this only passes when the code and the tests share a process, whereas other "
            "students' code also passes apart. The teacher will have a look."
        )
        for (student, exercise), checks in self._unconfirmed.items():
            odd = [check for check in checks if (exercise, check.id) in self._confirmed]
            if odd:
                text = message.format(checks=show_checks(odd))
                yield student, NoteKind.UNCONFIRMED.note(text, exercise)
