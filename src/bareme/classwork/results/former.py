"""What a run no longer has, but the teacher has marked. Those marks wait for it to come back."""

from collections.abc import Collection

from bareme.classwork.results.database import recall
from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.marks import Mark
from bareme.classwork.results.names import successors
from bareme.classwork.results.run import ClassRun


def note_former(ledger: Ledger, run: ClassRun, withdrawn: Collection[str]) -> None:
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
