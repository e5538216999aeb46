"""One run taking the place of the last: what follows it over, and what that changes.

The new run's answers are in the temporary table `new_answers`, and the caller holds a transaction.
"""

from collections.abc import Iterator

from bareme.classwork.results import filing
from bareme.classwork.results.carrying import AUTHOR, carry_marks
from bareme.classwork.results.database import Connection, recall, remember
from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.marks import AnswerId, Mark
from bareme.classwork.results.moves import Move, Standing, standing
from bareme.classwork.results.names import Successors, successors
from bareme.classwork.results.news import RunChanges
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.spreadsheets.cells import key
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.model.submission import Submission


def replace_last_run(
    db: Connection, run: ClassRun, number: int, file: MarksFile | None
) -> RunChanges:
    if (last := recall(db, "run", ClassRun)) is None:
        return RunChanges([], carry_marks(_switch(db, number, file), file, {}), [], False)
    old, concerned = Ledger(db), with_other_scores(db)
    new_ids = successors([*last.everyone, *last.former_students], run.everyone)
    before = {s.id: standing(old, s.id, run.scale) for s in last.students if s.id in concerned}
    pinned_on = _pinned_on(last, old, new_ids)
    for student, ids in new_ids.items():
        if ids != [student]:  # `ann` is now `Ann`, or a team has been split into its members
            _rename(db, student, ids)
    new = _switch(db, number, file)
    conversions = carry_marks(new, file, pinned_on)
    moves = sorted(_moves(before, new_ids, new, run), key=lambda move: key(move.name))
    return RunChanges(
        [move for move in moves if move.is_real],
        conversions,
        _dropped(new, last, run),
        is_regraded=any(move.is_a_regrade for move in moves),
    )


def with_other_scores(db: Connection) -> set[str]:
    """The students of the last run whose automatic scores or maximums differ in the new one."""
    select = "SELECT student, exercise, question, score, worth FROM {} WHERE rank NOT NULL"
    old, new = select.format("answers"), select.format("new_answers")
    query = (
        f"SELECT student FROM ({old} EXCEPT {new}) "
        f"UNION SELECT student FROM ({new} EXCEPT {old}) "
        f"INTERSECT SELECT student FROM ({old})"
    )
    return {student for (student,) in db.execute(query)}


def _switch(db: Connection, number: int, file: MarksFile | None) -> Ledger:
    """Make the new run's answers the current ones, and give its ledger."""
    db.execute("DELETE FROM facts WHERE name = 'filed_digest'")  # names may now mean others
    db.execute("UPDATE answers SET position = NULL, rank = NULL")
    if file:
        # First, because a row typed since the last run is about the work that it showed.
        filing.take_in(db, file, filing.maximums_in(db, "new_answers"))
    db.execute("REPLACE INTO answers SELECT * FROM new_answers")
    remember(db, "run_number", number)
    return Ledger(db, AUTHOR)


def _rename(db: Connection, old: str, new_ids: list[str]) -> None:
    for table in ("answers", "marks"):
        rows = db.execute(f"SELECT * FROM {table} WHERE student = ?", (old,)).fetchall()
        for _old, *rest in rows:
            query = f"REPLACE INTO {table} VALUES (?{', ?' * len(rest)})"
            db.executemany(query, [(new_id, *rest) for new_id in new_ids])
        db.execute(f"DELETE FROM {table} WHERE student = ?", (old,))
    db.execute("UPDATE history SET student = ? WHERE student = ?", (new_ids[0], old))
    for new_id in new_ids:
        db.execute("REPLACE INTO outdated (student) VALUES (?)", (new_id,))
        if len(new_ids) > 1:  # the team's row may now read as one member's: others need theirs
            db.execute("UPDATE marks SET filed = NULL WHERE student = ?", (new_id,))


def _pinned_on(last: ClassRun, ledger: Ledger, new_ids: Successors) -> dict[str, Submission]:
    """The work that has comments on its lines, under the ids that its students now have."""
    pinned = {id.student for id, signed in ledger.marks().items() if signed.mark.line_comments}
    return {
        new_id: ledger.submission(student.id)
        for student in last.students
        if student.id in pinned
        for new_id in new_ids.get(student.id, ())
    }


def _moves(
    before: dict[str, Standing], new_ids: Successors, ledger: Ledger, run: ClassRun
) -> Iterator[Move]:
    graded = {student.id for student in run.students}
    for id, was in before.items():
        if id not in new_ids:
            yield Move(was, None)
        for new_id in new_ids.get(id, ()):
            if new_id in graded:
                yield Move(was, standing(ledger, new_id, run.scale))


def _dropped(ledger: Ledger, last: ClassRun, run: ClassRun) -> list[AnswerId]:
    gone = last.positions().keys() - run.positions().keys()
    return [id for id, signed in ledger.marks().items() if id[1:] in gone and signed.mark != Mark()]
