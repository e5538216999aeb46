"""An exercise that nobody answered was probably not set, and lowers every mark."""

from bareme.classwork.results.run import ClassRun
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Report
from bareme.model.submission import Submission, Work
from bareme.support.i18n import _


class Unanswered:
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
