"""Telling a regrade from another assignment, whose results and marks must not be mixed up."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from bareme.classwork.results import released
from bareme.classwork.results.database import Damaged, check_whole, recall, remember
from bareme.classwork.results.earlier import copy_aside, move_aside
from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.names import successors
from bareme.classwork.results.run import Origin, Run
from bareme.classwork.results.store import Store
from bareme.model.exercise import Exercise
from bareme.model.notes import NoteKind
from bareme.model.report import Note, Report
from bareme.model.submission import Submission, Work
from bareme.support.i18n import _

_SAMPLE = 30  # students whose work is compared with the last run's

Peek = Callable[[str], Submission]
"""Reads the work of a student of the coming run."""


class _Comparison(NamedTuple):
    """Among the sampled students: how many had work, how many still hand in the same, whether
    anyone's is for an exercise that they had already begun, or for another, and whether the
    graders are the same."""

    had_work: int
    unchanged: int
    same_exercise: bool
    other_exercise: bool
    same_graders: bool


def make_room(store: Store, new: Run, course: Sequence[Exercise], peek: Peek | None) -> bool:
    """Before a run: keeps under earlier/ whatever it would destroy, and says so. Tells whether it
    kept the last run. The caller holds the folder's lock."""
    try:
        _check_and_tidy(store)
    except Damaged:
        _replace_damaged(store)
    released.migrate(store.folder, store.database, regrading=True)
    with store.database.reading() as db:
        last = recall(db, "run", Run)
    if last and peek and _is_another_assignment(store, last, new, {e.id: e for e in course}, peek):
        message = _(
            "This folder held another assignment. Its results and marks are kept in {folder}. "
            "If this is the same assignment, copy marks.csv back from there."
        )
        _announce(store, message.format(folder=move_aside(store)))
    elif last and peek and {e.id for e in last.exercises}.isdisjoint(e.id for e in new.exercises):
        message = _("The last run's results, for other exercises, are kept in {folder}.")
        _announce(store, message.format(folder=copy_aside(store)))
    else:
        return False
    return True


def _announce(store: Store, message: str) -> None:
    """It waits in the store for a run that reaches its end."""
    with store.database.writing() as db:
        notes = recall(db, "announcements", list[Note]) or []
        remember(db, "announcements", [*notes, NoteKind.EARLIER.note(message)])


def _check_and_tidy(store: Store) -> None:
    with store.database.writing() as db:  # no marker is then halfway through writing marks.csv
        store.folder.clear_leftovers()
        check_whole(db, store.database.path)
        recall(db, "run", Run)


def _replace_damaged(store: Store) -> None:
    copy = store.folder.keep(store.database.path)
    message = _(
        "Bareme's memory of this folder was damaged, and is kept as {file}. The marks were read "
        "from marks.csv, without their history or their comments on lines."
    )
    _announce(store, message.format(file=store.folder.inside(copy)))


def _is_another_assignment(
    store: Store, last: Run, new: Run, exercises: Mapping[str, Exercise], peek: Peek
) -> bool:
    """`exercises` is the new run's whole course. In doubt it says yes: setting marks aside is
    said aloud and can be undone, while a mark on the wrong work would go unnoticed."""
    shared = [exercise for exercise in last.exercises if exercise.id in exercises]
    # The work that the teacher added comes with any download, so it tells nothing.
    was, now = ([s for s in run.everyone if s.id not in new.added] for run in (last, new))
    was, now = was or last.everyone, now or new.everyone
    heirs = successors(was, now)
    if not shared or not heirs:
        return bool(last.students)
    work = _compare(store, heirs, exercises, peek)
    same_course, same_source = _is_at(last.course, new.course), _is_at(last.source, new.source)
    retitled = all(e.definition.title != exercises[e.id].definition.title for e in shared)
    if not (same_course or work.same_graders) and (retitled or not same_source):
        return True
    if not same_source:  # a later download holds the same class, and much of the same work
        return 2 * len(heirs) <= len(was) or 3 * work.unchanged < work.had_work
    smaller_class = min(len(was), len(now))
    if work.unchanged:
        return 2 * len(heirs) < smaller_class
    moved_on = work.had_work and work.other_exercise and not work.same_exercise
    rewritten = retitled or not (same_course or work.same_graders)
    return 2 * len(heirs) <= smaller_class or bool(moved_on) or rewritten


def _is_at(last: Origin | None, new: Origin | None) -> bool:
    return last is None or new is None or last.is_at(new)


def _compare(
    store: Store, heirs: dict[str, list[str]], exercises: Mapping[str, Exercise], peek: Peek
) -> _Comparison:
    had_work = unchanged = 0
    same_exercise = other_exercise = same_graders = False
    for report, submission in _sample(store, heirs):
        before, now = submission.work, peek(heirs[report.student.id][0]).work
        begun = {e.id for e, question in report.questions() if question.status != "missing"}
        handed_in = {id for id, work in now.items() if work.files}
        had_work += bool(begun)
        unchanged += any(_texts(before[id]) == _texts(now[id]) for id in begun & handed_in)
        same_exercise |= bool(begun & handed_in)
        other_exercise |= bool(handed_in - begun)
        graders = report.provenance.grader_hashes
        same_graders |= any(graders.get(id) == e.digest for id, e in exercises.items())
    return _Comparison(had_work, unchanged, same_exercise, other_exercise, same_graders)


def _sample(store: Store, heirs: dict[str, list[str]]) -> list[tuple[Report, Submission]]:
    with store.database.reading() as db:
        ledger = Ledger(db)
        graded = db.execute("SELECT student FROM results WHERE run = ?", (ledger.run_number,))
        ids = [id for (id,) in graded if id in heirs]
        spread = ids[:: len(ids) // _SAMPLE + 1]
        return [(ledger.automatic_report(id), ledger.submission(id)) for id in spread]


def _texts(work: Work) -> dict[str, str]:
    return {name: file.text for name, file in work.files.items()}
