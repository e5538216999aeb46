"""The teacher's marks as a run finds them when it starts."""

from collections import defaultdict
from collections.abc import Collection
from fractions import Fraction

from bareme.classwork.results import marks_csv
from bareme.classwork.results.database import recall
from bareme.classwork.results.fingerprints import Fingerprints
from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.marked_report import with_marks
from bareme.classwork.results.marks import AnswerId, Mark, SignedMark
from bareme.classwork.results.names import successors
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.store import Store
from bareme.model.report import Report
from bareme.model.scoring import exact


class MarksSoFar:
    """The marks to put on the pages that a run writes before it is stored.

    It raises if a row of marks.csv does not fit the run. The `withdrawn` are the students whose
    late work the run removes.
    """

    def __init__(self, store: Store, run: ClassRun, withdrawn: Collection[str]) -> None:
        self._exercises = {exercise.id: exercise for exercise in run.every_exercise}
        with store.database.reading() as db:
            ledger = Ledger(db)
            _note_former(ledger, run, withdrawn)
            self.file = run.marks_file(store.folder.marks)
            marks_csv.check_ahead(db, self.file, self._declared_points)
            typed = {id: SignedMark(mark) for id, mark in self.file.read().items()}
            marks, self._comments = typed | ledger.marks(), ledger.comments
        self.by_student: dict[str, dict[AnswerId, SignedMark]] = defaultdict(dict)
        for id, signed in marks.items():
            self.by_student[id.student][id] = signed

    def put_on(self, report: Report, prints: Fingerprints) -> Report:
        marks = self.by_student.get(report.student.id, {})
        return with_marks(report, marks, self._comments, prints)

    def _declared_points(self, id: AnswerId) -> Fraction | None:
        exercise = self._exercises.get(id.exercise)
        question = exercise.questions.get(id.question) if exercise else None
        return None if question is None or question.points is None else exact(question.points)


def _note_former(ledger: Ledger, run: ClassRun, withdrawn: Collection[str]) -> None:
    """Tell the run which students and questions of the last one it no longer has.

    The marks of the `withdrawn`, whose late work the teacher removes, wait for them. A row of
    marks.csv for any other missing student stops the run: their folder may only have been renamed.
    """
    if (last := recall(ledger.db, "run", ClassRun)) is None:
        return
    marked = [id for id, signed in ledger.marks().items() if signed.mark != Mark()]
    asked = {(exercise.id, id) for exercise in run.every_exercise for id in exercise.questions}
    questions = {(id.exercise, id.question) for id in marked if not id.is_adjustment}
    run.former_questions = sorted(questions - asked)
    gone = [*last.former_students, *(s for s in last.everyone if s.id in withdrawn)]
    back, with_marks = successors(gone, run.everyone), {id.student for id in marked}
    run.former_students = [s for s in gone if s.id in with_marks and s.id not in back]
    staying = successors(last.everyone, run.everyone)
    run.departed = [student.id for student in last.everyone if student.id not in staying]
