"""Carrying the teacher's marks over to a new run, so that each still means what it did."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction

from msgspec.structs import replace

from bareme.classwork.results import filing
from bareme.classwork.results.ledger import Ledger
from bareme.classwork.results.marks import AnswerId, ShownAnswer, SignedMark
from bareme.classwork.results.pins import with_pins_moved
from bareme.classwork.results.rescaling import rescaled, rescaled_comment
from bareme.classwork.results.spreadsheets.marks import MarksFile
from bareme.model.submission import Submission, Work

AUTHOR = "Bareme"
"""In the history, of a mark that followed its question's points."""


Conversions = dict[tuple[str, Fraction, Fraction], list[tuple[str, float]]]
"""Each student's name and new score, by the question's label, its old maximum and its new one."""


def carry_marks(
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
        filing.check_unchecked(file, id, shown.worth)
    return signed.given_on(shown)
