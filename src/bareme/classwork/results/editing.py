"""The rules of changing marks: what is refused, who else gets the mark, and what undoing needs."""

import math
from collections.abc import Sequence

from msgspec.structs import replace

from bareme.classwork.results.ledger import Change, CommentChange, Ledger
from bareme.classwork.results.line_comments import is_in_place, with_pins_moved
from bareme.classwork.results.marks import (
    Answer,
    AnswerId,
    BadEntry,
    Conflict,
    Mark,
    MarkEdit,
    ReusableComment,
    SignedMark,
    check_mark,
    show_mark,
    with_start,
    without_work,
    work_in,
    worth_in,
)
from bareme.classwork.results.rescaling import rescaled, rescaled_comment
from bareme.model.display import show_number
from bareme.model.scoring import exact, rounded
from bareme.model.submission import Work
from bareme.support.errors import UserError
from bareme.support.i18n import _

_NOT_TEXT = dict.fromkeys(map(ord, "\0\x1a\ufeff"))  # marks.csv would not read back with these


def save(ledger: Ledger, edits: Sequence[MarkEdit], alone: bool) -> None:
    answers = [_still_there(ledger, edit) for edit in edits]
    marks = [
        _checked(ledger, edit.mark, answer) for edit, answer in zip(edits, answers, strict=True)
    ]
    for edit, answer in zip(edits, answers, strict=True):
        _check_same_points(edit, answer)
    clashes = [
        answer
        for edit, answer, mark in zip(edits, answers, marks, strict=True)
        if without_work(edit.seen or answer.version) != without_work(answer.version)
        and mark != answer.mark
    ]
    if clashes:
        raise _conflict(ledger, clashes)
    named = {answer.id for answer in answers}
    for edit, answer, mark in zip(edits, answers, marks, strict=True):
        # The work may have been replaced since it was shown. The mark is then flagged as outdated.
        signed = ledger.sign(answer.id, mark, work_in(edit.seen or answer.version))
        others = [] if alone else teammates(ledger, answer)
        in_step = [other for other in others if other.mark == answer.mark and other.id not in named]
        for member in (answer, *in_step):
            if _is_news(signed, member):
                ledger.put(member.id, signed)


def _is_news(signed: SignedMark, answer: Answer) -> bool:
    """Whether saving changes anything. The same mark again only does if it bears on a doubt."""
    is_in_doubt = answer.changed or answer.overtaken or answer.signed.rival is not None
    return signed.mark != answer.mark or is_in_doubt or signed.is_outdated(answer.work)


def teammates(ledger: Ledger, answer: Answer) -> list[Answer]:
    """The same answer, for the other members of the team."""
    if answer.student.group_id is None:
        return []
    members = ledger.answers(
        "student IN (SELECT student FROM results WHERE run = ? AND team = ?) "
        "AND exercise = ? AND question = ?",
        (ledger.run_number, answer.student.group_id, answer.id.exercise, answer.id.question),
    )
    return [member for member in members if member.id != answer.id]


def undo(ledger: Ledger, action: int) -> None:
    changes = list(ledger.history("action = ?", (action,)))
    if not changes:
        raise UserError(_("There is nothing to undo."))
    for change in changes:
        _revert(ledger, change)


def _revert(ledger: Ledger, change: Change) -> None:
    """Undo one change, in today's points and on today's work, which may both have changed since."""
    if isinstance(change, CommentChange):
        after, before = (_in_todays_points(ledger, c) for c in (change.after, change.before))
        swap_comment(ledger, change.comment, after, before)
        return
    answer = existing(ledger, change.answer)
    if _wherever_pinned(answer.mark) != _wherever_pinned(rescaled(change.after, answer.worth).mark):
        raise _conflict(ledger, [answer])
    signed = rescaled(change.before, answer.worth)
    if pins := signed.mark.line_comments:
        work = ledger.submission(answer.id.student).work.get(answer.id.exercise, Work())
        if not all(is_in_place(pin, work) for pin in pins):
            signed = with_pins_moved(signed, None, work)
    ledger.put(answer.id, signed)


def _in_todays_points(ledger: Ledger, comment: ReusableComment | None) -> ReusableComment | None:
    return comment and rescaled_comment(comment, ledger.worth(comment.exercise, comment.question))


def _wherever_pinned(mark: Mark) -> tuple[Mark, list[str]]:
    return replace(mark, line_comments=()), sorted(pin.text for pin in mark.line_comments)


def swap_comment(
    ledger: Ledger, id: int, seen: ReusableComment | None, new: ReusableComment | None
) -> None:
    if ledger.comments.get(id) != seen:
        raise Conflict(_("This comment has been changed meanwhile."), [])
    ledger.put_comment(id, new)


def checked_comment(comment: ReusableComment) -> ReusableComment:
    if not (text := _clean(comment.text)):
        raise BadEntry(_("a comment needs some text."))
    if comment.points is None:
        return replace(comment, text=text)
    return replace(comment, text=text, points=_number(comment.points))


def existing(ledger: Ledger, id: AnswerId) -> Answer:
    if answer := ledger.answer(id):
        return answer
    message = _("The last run has no answer of {student} to {question}.")
    raise UserError(message.format(student=id.student, question=id.label))


def _still_there(ledger: Ledger, edit: MarkEdit) -> Answer:
    if edit.seen and not edit.seen.startswith(f"{ledger.assignment}:"):
        raise UserError(_("Another assignment has been graded in this folder since."))
    return existing(ledger, edit.answer)


def _check_same_points(edit: MarkEdit, answer: Answer) -> None:
    """Refuse a score from a page that was left open through a change of points."""
    if edit.seen and worth_in(edit.seen) != str(answer.worth):
        message = _("This is now out of {maximum}. Look at it again before you mark it.")
        raise Conflict(message.format(maximum=show_number(rounded(answer.worth))), [])


def _checked(ledger: Ledger, mark: Mark, answer: Answer) -> Mark:
    score = None if mark.score is None else _number(mark.score)
    if score is not None and (score, mark.percent) != (answer.mark.score, answer.mark.percent):
        check_mark(replace(mark, score=score), answer.id, answer.worth)
    reusable = tuple(id for id in dict.fromkeys(mark.reusable) if id in ledger.comments)
    for id in reusable:
        if (ledger.comments[id].exercise, ledger.comments[id].question) != answer.id[1:]:
            raise BadEntry(_("this comment belongs to another question."))
    pinned = (replace(comment, text=_clean(comment.text)) for comment in mark.line_comments)
    checked = Mark(
        score,
        _clean(mark.comment),
        reusable,
        tuple(comment for comment in pinned if comment.text),
        mark.percent and score is not None,
        _clean(mark.group_comment),
        mark.counts_from or answer.mark.counts_from,
    )
    automatic = None if answer.automatic_score is None else exact(answer.automatic_score)
    return with_start(checked, ledger.comments, automatic)


def _number(number: float) -> float:
    if not (math.isfinite(number) and abs(number) < 1e9):
        raise BadEntry(_("“{text}” is not a score. Write a number, like 0.5.").format(text=number))
    return round(float(number), 6)


def _clean(text: str) -> str:
    text = text.encode(errors="replace").decode().translate(_NOT_TEXT)
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()


def _conflict(ledger: Ledger, answers: list[Answer]) -> Conflict:
    template = _("{student}, {question}: {marker} has meanwhile given “{mark}”.")
    lines = (
        template.format(
            student=answer.student.name,
            question=answer.id.label,
            marker=answer.signed.by or _("someone"),
            mark=show_mark(ledger.cells(answer.id, answer.mark)),
        )
        for answer in answers
    )
    return Conflict("\n".join(lines), answers)
