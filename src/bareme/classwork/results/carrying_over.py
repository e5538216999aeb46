"""Carrying the teacher's marks over to a new run, so that each still means what it did.

The new run's answers are in the temporary table `new_answers`, and the caller holds a transaction.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from fractions import Fraction

from msgspec.structs import replace

from bareme.classwork.results import marks_csv
from bareme.classwork.results.database import Connection, recall, remember
from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.line_comments import with_pins_moved
from bareme.classwork.results.marks import AnswerId, Mark, ShownAnswer, SignedMark
from bareme.classwork.results.names import Successors, successors
from bareme.classwork.results.rescaling import rescaled, rescaled_comment
from bareme.classwork.results.run import ClassRun
from bareme.classwork.results.run_changes import Conversions, Move, RunChanges, Standing, standing
from bareme.classwork.results.spreadsheets.cells import key
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.model.submission import Submission, Work

_AUTHOR = "Bareme"
"""In the history, of a mark that followed its question's points."""


def replace_last_run(
    db: Connection, run: ClassRun, number: int, file: MarksFile | None
) -> RunChanges:
    if (last := recall(db, "run", ClassRun)) is None:
        return RunChanges([], _carry_marks(_switch(db, number, file), file, {}), [], False)
    old, concerned = Ledger(db), with_other_scores(db)
    new_ids = successors([*last.everyone, *last.former_students], run.everyone)
    before = {s.id: standing(old, s.id, run.scale) for s in last.students if s.id in concerned}
    pinned_on = _pinned_on(last, old, new_ids)
    for student, ids in new_ids.items():
        if ids != [student]:  # `ann` is now `Ann`, or a team has been split into its members
            _rename(db, student, ids)
    new = _switch(db, number, file)
    conversions = _carry_marks(new, file, pinned_on)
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
        marks_csv.take_in(db, file, marks_csv.maximums_in(db, "new_answers"))
    db.execute("REPLACE INTO answers SELECT * FROM new_answers")
    remember(db, "run_number", number)
    return Ledger(db, _AUTHOR)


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


def _carry_marks(
    ledger: Ledger, file: MarksFile | None, earlier_work: Mapping[str, Submission]
) -> Conversions:
    """Put each mark in the points of the new run, whose ledger this is, and move its pins.

    `earlier_work` is what they were pinned on, by student.
    """
    for id, comment in list(ledger.comments.items()):
        converted = rescaled_comment(comment, ledger.worth(comment.exercise, comment.question))
        if converted != comment:
            ledger.put_comment(id, converted)
    conversions: Conversions = defaultdict(list)
    for id, signed in ledger.marks().items():
        if (answer := ledger.answer(id)) is None or (shown := ledger.shown(id)) is None:
            continue
        signed = _as_first_shown(signed, id, shown, file)
        carried = rescaled(signed, shown.worth)
        if carried.mark.line_comments:
            earlier = earlier_work.get(id.student)
            before = earlier.work.get(id.exercise) if earlier else None
            now = ledger.submission(id.student).work.get(id.exercise, Work())
            carried = with_pins_moved(carried, before, now)
        if carried.mark.score == signed.mark.score:
            ledger.restate(id, carried)
        else:
            ledger.put(id, carried)
        if carried.out_of != signed.out_of and not carried.mark.percent:
            score = ledger.cells(id, carried.mark).score
            if score is not None:
                change = id.label, Fraction(signed.out_of), shown.worth
                conversions[change].append((answer.student.name, score))
    return conversions


def _as_first_shown(
    signed: SignedMark, id: AnswerId, shown: ShownAnswer, file: MarksFile | None
) -> SignedMark:
    """Tie a row that was typed ahead of any run to this work and these points."""
    signed = replace(signed, work=signed.work or shown.work)
    if signed.out_of or not shown.worth:
        return signed
    if file:
        marks_csv.check_unchecked(file, id, shown.worth)
    return signed.given_on(shown)
