"""Grading one student of a stored class: late work, or the teacher's pick among their files."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from bareme.classwork.assignment.batching import open_batch, start_workers, trusted_among
from bareme.classwork.assignment.course_copy import needed_course
from bareme.classwork.assignment.stored import Progress, open_download, taking
from bareme.classwork.intake import Intake
from bareme.classwork.outputs.publisher import Publisher
from bareme.classwork.results.late_work import LateWork
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.store import Store
from bareme.course.loading import load, select
from bareme.model.report import Student

T = TypeVar("T")


@dataclass
class Amendment:
    """A change to the work of a few students.

    `late` gives a folder of work by the student's name, or None to remove theirs. `picks` gives the
    position of a file by `Choice.key`, or None to leave the choice open."""

    late: Mapping[str, Path | None] = field(default_factory=dict)
    picks: Mapping[str, int | None] = field(default_factory=dict)


def amend(store: Store, amendment: Amendment, trusted: Collection[str], progress: Progress) -> None:
    """Grades the students concerned, with the exercises that the others were graded with. Everyone
    else keeps their results as they are stored, whatever has become of the download since."""
    with taking(store) as (last, stack):
        copy = needed_course(store)
        course, ids = list(map(load, copy)), [exercise.id for exercise in last.exercises]
        late_work = LateWork(store)
        late_before = late_work.all()
        late = _changed(late_before, amendment.late)
        picks = _changed(store.folder.picks(), amendment.picks)
        before = stack.enter_context(open_download(store, course, ids, late_before))
        after = stack.enter_context(open_download(store, course, ids, late))
        concerned = _with_other_work(before, after) | _asked_about(store, last, amendment.picks)
        entries = [entry for entry in after.entries if entry.student.id in concerned]
        run = _amended(last, after, concerned)
        # The others' results still rest on the agreement under which they were graded.
        run.trusted = trusted_among(last.exercises, {*last.trusted, *trusted})
        running = start_workers(len(entries), stack)
        withdrawn = concerned.intersection(_added(before))
        publisher = Publisher(store, run, store.class_list(), copy, withdrawn)
        stack.enter_context(publisher)
        batch = open_batch(store, select(course, ids), running, stack, trusted)
        fresh = batch.reports([entry.read(picks) for entry in entries], len(entries))
        graded = {report.student.id: (report, work) for report, work in fresh}
        for done, student in enumerate(run.students, 1):
            publisher.add(*(graded.get(student.id) or store.automatic_result(student.id)))
            progress(done, len(run.students))
        publisher.commit(keep_earlier=False)
        store.folder.keep_picks(picks)
        for name, work in amendment.late.items():
            if work:
                late_work.put(name, work)
            else:
                late_work.remove(name)
        publisher.finish()


def _changed(known: Mapping[str, T], changes: Mapping[str, T | None]) -> dict[str, T]:
    return {key: value for key, value in {**known, **changes}.items() if value is not None}


def _with_other_work(before: Intake, after: Intake) -> set[str]:
    was, now = (
        {entry.student.id: (entry.student, entry.added_work) for entry in intake.entries}
        for intake in (before, after)
    )
    return {id for id in was | now if was.get(id) != now.get(id)}


def _asked_about(store: Store, run: ClassRun, picks: Mapping[str, object]) -> set[str]:
    """The students whom these choices concern: a team shares them."""
    if not picks:
        return set()
    students = (student.id for student in run.students)
    return {id for id in students if any(c.key in picks for c in store.submission(id).choices)}


def _added(intake: Intake) -> list[str]:
    return [entry.student.id for entry in intake.entries if entry.added_work]


def _amended(last: ClassRun, intake: Intake, concerned: set[str]) -> ClassRun:
    def others(students: list[Student]) -> list[Student]:
        return [student for student in students if student.id not in concerned]

    order = {entry.student.id: rank for rank, entry in enumerate(intake.entries)}
    students = others(last.students)
    students += [entry.student for entry in intake.entries if entry.student.id in concerned]
    return replace(
        last,
        students=sorted(students, key=lambda student: order.get(student.id, len(order))),
        other_students=others(last.other_students),
        notes=intake.notes,
        added=_added(intake),
    )
