"""What a run changed, in words for the teacher."""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from bareme.classwork.results.carrying import Conversions
from bareme.classwork.results.marks import BONUS, PENALTY, AnswerId
from bareme.classwork.results.moves import Move
from bareme.model.display import show_number
from bareme.model.notes import NoteKind
from bareme.model.report import Note
from bareme.model.scoring import exact, rounded
from bareme.support.i18n import _, ngettext
from bareme.support.text import printable

_MOST_NAMED = 300


class RunChanges(NamedTuple):
    """What a run changes from the last one.

    `dropped` are the teacher's marks for questions that it no longer has. The class `is_regraded`
    when scores differ for another reason than the students' own work.
    """

    moves: list[Move]
    conversions: Conversions
    dropped: list[AnswerId]
    is_regraded: bool

    def notes(self) -> list[Note]:
        notes = [NoteKind.MOVED.note(_moved(self.moves))] if self.moves else []
        return notes + self.notes_on_marks()

    def notes_on_marks(self) -> list[Note]:
        return [
            *(NoteKind.POINTS.note(text) for text in _converted(self.conversions)),
            *(NoteKind.DROPPED.note(text) for text in _dropped(self.dropped)),
        ]


def _moved(moves: Sequence[Move]) -> str:
    def line(move: Move) -> str:
        before, after = move.marks
        where = f" ({', '.join(move.questions)})" if before == after and move.questions else ""
        return f"{move.name} {before} → {after}{where}"

    message = ngettext(
        "{count} student's mark moved: {names}.",
        "{count} students' marks moved: {names}.",
        len(moves),
    )
    return message.format(count=len(moves), names=_listed(map(line, moves)))


def _converted(conversions: Conversions) -> Iterator[str]:
    for (label, before, after), marks in conversions.items():
        message = _("{question} is now out of {after}, not {before}. Your marks follow: {marks}.")
        if label in (BONUS, PENALTY):
            message = _(
                "The work is now out of {after}, not {before}. Bonuses and penalties follow: "
                "{marks}."
            )
        old, new = _shown(before), _shown(after)
        lines = (
            f"{name} {_shown(exact(score) * before / after)}/{old} → {_shown(exact(score))}/{new}"
            for name, score in marks
        )
        yield message.format(question=label, before=old, after=new, marks=_listed(lines))


def _dropped(ids: Sequence[AnswerId]) -> Iterator[str]:
    message = _(
        "{question} is no longer graded. Your marks are kept, but no longer count for: {names}."
    )
    for label in dict.fromkeys(id.label for id in ids):
        names = (id.student for id in ids if id.label == label)
        yield message.format(question=label, names=_listed(names))


def _shown(points: Fraction) -> str:
    return show_number(rounded(points))


def _listed(lines: Iterable[str]) -> str:
    """Join lines with semicolons, since numbers may hold commas."""
    every = list(lines)
    more = [f"… (+{len(every) - _MOST_NAMED})"] if every[_MOST_NAMED:] else []
    return printable("; ".join([*every[:_MOST_NAMED], *more]))
