"""Telling a regrade from another assignment, whose results and marks must not be mixed up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.names import Successors, successors
from bareme.classwork.results.run import ClassRun, InputPath
from bareme.classwork.results.store import Store
from bareme.model.exercise import Exercise
from bareme.model.report import Report, Student
from bareme.model.submission import Submission, Work

_SAMPLE = 30  # students whose work is compared with the last run's

Peek = Callable[[str], Submission]
"""Reads the work of a student of the coming run."""


@dataclass
class _Comparison:
    """How the work of a sample of students compares with what they handed in for the last run."""

    had_work: int = 0
    unchanged: int = 0
    same_exercise: bool = False  # someone's work is for an exercise that they had already begun
    other_exercise: bool = False  # someone's is for an exercise that they had not
    same_graders: bool = False


def is_same_assignment(
    store: Store, last: ClassRun, new: ClassRun, course: Mapping[str, Exercise], peek: Peek
) -> bool:
    """Whether the new run has the same class, the same exercises and the same work as the last.

    In doubt it says no: setting marks aside is said aloud and can be undone, while a mark on the
    wrong work would go unnoticed.
    """
    was, now = (_downloaded(run, new.added) for run in (last, new))
    still_there = successors(was, now)
    shared = [exercise for exercise in last.exercises if exercise.id in course]
    if not (shared and still_there):
        return not last.students
    work = _compare(store, still_there, course, peek)
    same_course = _is_at(last.course, new.course) or work.same_graders
    same_title = any(e.definition.title == course[e.id].definition.title for e in shared)
    if not _is_at(last.source, new.source):
        # A later download holds most of the same class, and much of the same work.
        same_class = 2 * len(still_there) > len(was)
        return same_course and same_class and 3 * work.unchanged >= work.had_work
    smaller_class = min(len(was), len(now))
    if work.unchanged:
        return (same_course or same_title) and 2 * len(still_there) >= smaller_class
    # Everyone may have handed in again, but then nothing else may differ.
    moved_on = work.had_work and work.other_exercise and not work.same_exercise
    return same_course and same_title and 2 * len(still_there) > smaller_class and not moved_on


def _downloaded(run: ClassRun, added: Sequence[str]) -> list[Student]:
    """The class without the work that the teacher added, which comes with any download."""
    return [student for student in run.everyone if student.id not in added] or run.everyone


def _is_at(last: InputPath | None, new: InputPath | None) -> bool:
    return last is None or new is None or last.is_at(new)


def _compare(
    store: Store, students: Successors, course: Mapping[str, Exercise], peek: Peek
) -> _Comparison:
    found = _Comparison()
    for report, submission in _sample(store, students):
        before, now = submission.work, peek(students[report.student.id][0]).work
        begun = {e.id for e, question in report.questions() if question.status != "missing"}
        handed_in = {id for id, work in now.items() if work.files}
        found.had_work += bool(begun)
        found.unchanged += any(_texts(before[id]) == _texts(now[id]) for id in begun & handed_in)
        found.same_exercise |= bool(begun & handed_in)
        found.other_exercise |= bool(handed_in - begun)
        graders = report.provenance.grader_hashes
        found.same_graders |= any(graders.get(id) == e.digest for id, e in course.items())
    return found


def _sample(store: Store, students: Successors) -> list[tuple[Report, Submission]]:
    with store.database.reading() as db:
        ledger = Ledger(db)
        graded = db.execute("SELECT student FROM results WHERE run = ?", (ledger.run_number,))
        ids = [id for (id,) in graded if id in students]
        spread = ids[:: len(ids) // _SAMPLE + 1]
        return [(ledger.automatic_report(id), ledger.submission(id)) for id in spread]


def _texts(work: Work) -> dict[str, str]:
    return {name: file.text for name, file in work.files.items()}
