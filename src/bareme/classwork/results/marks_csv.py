"""Keeping marks.csv and the store in step, both ways.

The store remembers each row as it last saw it. A row that differs from that memory was edited by
the teacher, and is taken in; a mark that differs from it has yet to be written out. The file always
wins, but a mark that it displaces unknowingly is kept as a rival, and shown.
"""

from collections.abc import Callable
from fractions import Fraction

from msgspec.structs import replace

from bareme.classwork.results.database import Connection, decode, encode, recall, remember
from bareme.classwork.results.ledger import IS_ANSWER, Ledger, MarkChange, pack_cells, unpack_cells
from bareme.classwork.results.marks import (
    AnswerId,
    BadEntry,
    Mark,
    SignedMark,
    check_mark,
    comment_points,
    is_within,
)
from bareme.classwork.results.rescaling import rescaled
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.model.scoring import exact
from bareme.support.errors import UserError
from bareme.support.i18n import _

FILE = "marks.csv"
"""The author, in the history, of what was typed in the file."""
_VERSIONS_KEPT = 8

Maximums = Callable[[AnswerId], Fraction | None]
"""What each answer is worth, where that is known."""


def is_in_step(db: Connection, file: MarksFile) -> bool:
    """Whether the file is as it was last seen."""
    try:
        return file.digest() == recall(db, "filed_digest", str)
    except UserError:
        return False


def take_in(db: Connection, file: MarksFile, coming: Maximums | None = None) -> None:
    """Store what the teacher edited in the file. Raises, having changed nothing, if a row is wrong.

    `coming` are the maximums of the run that is being stored, if one is.
    """
    digest = file.digest()
    if digest == recall(db, "filed_digest", str):
        return
    ledger, filed = Ledger(db, FILE), _filed(db)
    edited, maximums = _edited_rows(file, filed), coming or maximums_in(db, "answers")
    _check_rows(ledger, file, edited, maximums)
    # A spreadsheet that was opened before our last write puts the old rows back when it saves.
    reverted = {id for id, cells in edited.items() if cells in _filed_before(db, id)}
    is_old_copy = not reverted.isdisjoint(recall(db, "last_filed", list[AnswerId]) or ())
    for id, cells in edited.items():
        current = ledger.signed(id)
        expected = ledger.cells(id, current.mark)
        if cells != expected:
            unseen = expected != filed.get(id, Mark()) or (is_old_copy and id in reverted)
            unseen |= file.is_empty()  # as a failed save leaves it
            rival = replace(current, rival=None) if unseen else None
            signed = _returned(ledger, id, cells) or _edited(ledger, id, cells, rival)
            if _is_in_other_points(cells, signed, current, maximums(id)):
                signed = replace(signed, out_of="")
            ledger.put(id, signed)
        db.execute(f"UPDATE marks SET filed = ? WHERE {IS_ANSWER}", (pack_cells(cells), *id))
    remember(db, "filed_digest", digest)
    remember(db, "last_filed", [])


def write_out(db: Connection, file: MarksFile) -> None:
    """Write the marks that the file lacks. Call it after `take_in`, and once they are committed."""
    query = "SELECT student, exercise, question, cells, filed FROM marks WHERE cells IS NOT filed"
    rows = {AnswerId(*row[:3]): row[3:] for row in db.execute(query)}
    if not rows:
        return
    digest = file.write({id: unpack_cells(cells) for id, (cells, _filed) in rows.items()})
    for id, (_cells, filed) in rows.items():
        before = [*_filed_before(db, id), unpack_cells(filed)][-_VERSIONS_KEPT:]
        query = f"UPDATE marks SET filed = cells, filed_before = ? WHERE {IS_ANSWER}"
        db.execute(query, (encode(before), *id))
    remember(db, "filed_digest", digest)
    remember(db, "last_filed", list(rows))


def check_unchecked(file: MarksFile, id: AnswerId, worth: Fraction) -> None:
    """Check a row that was typed before any run had told what its question is worth."""
    try:
        check_mark(file.read().get(id, Mark()), id, worth)
    except BadEntry as problem:
        raise file.error(id, problem) from None


def check_ahead(db: Connection, file: MarksFile, coming: Maximums) -> None:
    """Check the edited rows before a run, rather than refuse them once it has ended.

    Only grading tells what a question with no declared points is worth.
    """
    _check_rows(Ledger(db), file, _edited_rows(file, _filed(db)), coming)


def maximums_in(db: Connection, table: str) -> Maximums:
    """The maximums in a table of answers. A grader that cannot list its tests gives none."""
    query = f"SELECT status, worth FROM {table} WHERE +rank IS NOT NULL AND {IS_ANSWER}"

    def maximum(id: AnswerId) -> Fraction | None:
        row = db.execute(query, id).fetchone()
        return None if row in (None, ("ungraded", "0")) else Fraction(row[1])

    return maximum


def _filed(db: Connection) -> dict[AnswerId, Mark]:
    query = "SELECT student, exercise, question, filed FROM marks WHERE filed IS NOT NULL"
    return {AnswerId(*row[:3]): unpack_cells(row[3]) for row in db.execute(query)}


def _edited_rows(file: MarksFile, filed: dict[AnswerId, Mark]) -> dict[AnswerId, Mark]:
    file.check_zeros(filed)
    rows = file.read()
    return {id: rows.get(id, Mark()) for id in rows | filed if rows.get(id) != filed.get(id)}


def _check_rows(
    ledger: Ledger, file: MarksFile, rows: dict[AnswerId, Mark], maximums: Maximums
) -> None:
    """Raise unless each score fits the points that were last shown, or else the `maximums`."""
    for id, cells in rows.items():
        try:
            if id[1:] in file.former_questions and cells != Mark():
                raise BadEntry(_("{question} is no longer a question.").format(question=id.label))
            if not ((shown := ledger.shown(id)) and _fits(cells, shown.worth)):
                check_mark(cells, id, maximums(id))
        except BadEntry as problem:
            raise file.error(id, problem) from None


def _fits(cells: Mark, worth: Fraction) -> bool:
    return cells.percent or is_within(cells.score or 0, worth)


def _is_in_other_points(
    cells: Mark, signed: SignedMark, before: SignedMark, worth: Fraction | None
) -> bool:
    """Whether a row only makes sense in the new points, rather than those that were last shown.

    It is then above the old maximum, or the teacher has converted their own score.
    """
    if not signed.out_of:
        return False
    converted = rescaled(before, worth or Fraction(0)).mark.score
    is_converted = cells.score == converted != before.mark.score
    return is_converted or not _fits(cells, Fraction(signed.out_of))


def _filed_before(db: Connection, id: AnswerId) -> list[Mark]:
    row = db.execute(f"SELECT filed_before FROM marks WHERE {IS_ANSWER}", id).fetchone()
    return decode(row[0], list[Mark]) if row and row[0] else []


def _returned(ledger: Ledger, id: AnswerId, cells: Mark) -> SignedMark | None:
    """The mark that a row had, if it was only cut and pasted back."""
    last = next(ledger.history(IS_ANSWER, id), None)
    if not isinstance(last, MarkChange) or last.by != FILE:
        return None
    was_cut = ledger.cells(id, last.after.mark) == Mark()
    is_same = ledger.cells(id, last.before.mark) == cells
    same_points = last.before.out_of == ledger.sign(id, cells).out_of
    return last.before if was_cut and is_same and same_points else None


def _edited(ledger: Ledger, id: AnswerId, cells: Mark, rival: SignedMark | None) -> SignedMark:
    """The mark of an edited row, on the work that the last run showed.

    Reusable comments stay linked if only the score was edited.
    """
    before = ledger.signed(id).mark
    mark = replace(cells, line_comments=before.line_comments)
    if cells.score is not None and cells.comment == ledger.cells(id, before).comment:
        start = exact(cells.score) - sum(comment_points(before, ledger.comments))
        mark = replace(before, score=float(start), percent=cells.percent)
    return ledger.sign(id, mark, rival=rival)
