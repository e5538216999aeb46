"""Opening a store of the first format, in which a mark was a bare number."""

from msgspec.structs import replace

from bareme.classwork.results.database import Connection, decode, encode
from bareme.classwork.results.ledger import IS_ANSWER, Change, Ledger, MarkChange
from bareme.classwork.results.marks import AnswerId, Mark, ReusableComment, ShownAnswer, SignedMark
from bareme.classwork.results.rescaling import rescaled_comment
from bareme.model.scoring import rounded


def upgrade(db: Connection) -> None:
    """Convert the store. Every mark keeps its score.

    It is taken to be out of what its question is worth today, in the history too, so that undoing
    still works.
    """
    db.execute("ALTER TABLE marks ADD COLUMN overtaken INTEGER")
    db.execute("CREATE TABLE exercises (id TEXT PRIMARY KEY, files BLOB)")
    ledger = Ledger(db)
    for id, signed in ledger.marks().items():
        stored = encode(_signed(ledger, id, signed))
        db.execute(f"UPDATE marks SET signed = ? WHERE {IS_ANSWER}", (stored, *id))
    for number, comment in ledger.comments.items():
        stored = encode(_comment(ledger, comment))
        db.execute("UPDATE comments SET comment = ? WHERE id = ?", (stored, number))
    for number, stored in db.execute("SELECT id, change FROM history").fetchall():
        change = _change(ledger, decode(stored, Change))  # type: ignore[arg-type]
        db.execute("UPDATE history SET change = ? WHERE id = ?", (encode(change), number))


def _change(ledger: Ledger, change: Change) -> Change:
    if isinstance(change, MarkChange):
        before, after = (_signed(ledger, change.answer, s) for s in (change.before, change.after))
        return replace(change, before=before, after=after)
    before_it, after_it = (c and _comment(ledger, c) for c in (change.before, change.after))
    return replace(change, before=before_it, after=after_it)


def _comment(ledger: Ledger, comment: ReusableComment) -> ReusableComment:
    return rescaled_comment(comment, ledger.worth(comment.exercise, comment.question))


def _signed(ledger: Ledger, id: AnswerId, signed: SignedMark) -> SignedMark:
    shown = ledger.shown(id)
    if shown is None or not shown.worth:
        return signed
    rival = signed.rival and _signed(ledger, id, signed.rival)
    mark = _with_its_start(ledger, signed.mark, shown)
    return replace(signed, mark=mark, rival=rival).given_on(shown)


def _with_its_start(ledger: Ledger, mark: Mark, shown: ShownAnswer) -> Mark:
    """Record where a mark's comments counted from, when it had no score to start from.

    It was zero if any comment gave points, and the maximum otherwise, even if all were worth 0.
    """
    given = (ledger.comments[id].points for id in mark.reusable if id in ledger.comments)
    points = [amount for amount in given if amount is not None]
    if mark.score is not None or shown.automatic is not None or not points:
        return mark
    if not any(points):
        return replace(mark, score=rounded(shown.worth))
    return replace(mark, counts_from="zero" if max(points) > 0 else "maximum")
