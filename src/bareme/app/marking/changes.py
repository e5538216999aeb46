"""From what the teacher does on the marking page to an answer's new mark."""

from msgspec.structs import replace
from werkzeug.datastructures import MultiDict

from bareme.app.assignments.assignment import Assignment
from bareme.app.keys import key_of
from bareme.app.marking.anonymity import NoMask
from bareme.classwork.results.marks import Answer, BadEntry, Mark
from bareme.classwork.results.spreadsheets.cells import read_number
from bareme.classwork.results.spreadsheets.marks import read_score
from bareme.model.report import LineComment, Location
from bareme.support.i18n import _

Form = MultiDict[str, str]
_WORDS = {"comment", "group_comment", "pin", "unpin"}
_SCORING = {"score", "final_score", "give", "withdraw", "restore", "rival"}


def read_points(text: str) -> float | None:
    """The points of a reusable comment: signed, or none."""
    if not text.strip():
        return None
    if (points := read_number(text.strip().removeprefix("+"))) is None:
        raise BadEntry(_("a comment's points are a number, like -0.5."))
    return float(points)


def with_score(mark: Mark, text: str) -> Mark:
    """The mark with a typed score. An empty text takes the score away."""
    entry = read_score(text.strip()) if text.strip() else Mark()
    return replace(mark, score=entry.score, percent=entry.percent)


def with_final_score(assignment: Assignment, answer: Answer, text: str) -> Mark:
    """Withdraws the comments that carry points, so that the student gets exactly this score, or
    the automatic one if the text is empty."""
    comments = assignment.store.comments(answer.id.exercise, answer.id.question)
    weighty = {comment.id for comment in comments if comment.points}
    reusable = tuple(id for id in answer.mark.reusable if id not in weighty)
    return with_score(replace(answer.mark, reusable=reusable), text)


def with_reusable(mark: Mark, id: int, wanted: bool) -> Mark:
    others = tuple(other for other in mark.reusable if other != id)
    return replace(mark, reusable=(*others, id) if wanted else others)


def is_only_words(form: Form) -> bool:
    return not _WORDS.isdisjoint(form) and _SCORING.isdisjoint(form)


def changed_mark(
    assignment: Assignment, answer: Answer, form: Form, mask: NoMask, pin: LineComment | None
) -> Mark:
    """The mark after a form, which holds only what changes. An empty form confirms the mark as it
    stands."""
    mark = answer.mark
    if "restore" in form:
        return with_final_score(assignment, answer, "")
    if "rival" in form and answer.signed.rival:
        return answer.signed.rival.mark
    if "final_score" in form:
        return with_final_score(assignment, answer, form["final_score"])
    if "score" in form:
        mark = with_score(mark, form["score"])
    if "comment" in form:
        mark = replace(mark, comment=mask.unmasked(form["comment"], mark.comment))
    if "group_comment" in form:
        mark = replace(mark, group_comment=mask.unmasked(form["group_comment"], mark.group_comment))
    for field, wanted in (("give", True), ("withdraw", False)):
        for id in form.getlist(field, int):
            mark = with_reusable(mark, id, wanted)
    return with_pin(mark, pin) if pin else mark


def pin_in(assignment: Assignment, answer: Answer, form: Form, mask: NoMask) -> LineComment | None:
    """The comment on a line that the form gives. One to remove has no text."""
    for old in answer.mark.line_comments:
        if pin_key(old) == form.get("unpin"):
            return replace(old, text="")
    if "pin" not in form:
        return None
    pin = LineComment(_location(assignment, answer, form), form["pin"])
    earlier = next((old.text for old in answer.mark.line_comments if _line(old) == _line(pin)), "")
    return replace(pin, text=mask.unmasked(pin.text, earlier))


def _location(assignment: Assignment, answer: Answer, form: Form) -> Location:
    work = assignment.store.submission(answer.id.student).work[answer.id.exercise]
    files = {key_of(name): source for name, source in work.files.items()} | work.files  # if hidden
    source, cell = files.get(form["file"]), form.get("cell", type=int)
    if source is None:
        raise BadEntry(_("this file is no longer part of the work."))
    return source.locate(source.line_in_text(form.get("line", 1, int), cell))


def with_pin(mark: Mark, pin: LineComment) -> Mark:
    """The mark with this comment in place of the one on the same line. The store drops one that is
    empty."""
    others = [other for other in mark.line_comments if _line(other) != _line(pin)]
    return replace(mark, line_comments=tuple(sorted([*others, pin], key=_line)))


def pin_key(comment: LineComment) -> str:
    return key_of(repr(_line(comment)))


def _line(comment: LineComment) -> tuple[str, int, int, str]:
    """What tells pins apart. A detached comment is not on the line that now has its number."""
    place = comment.location
    earlier_text = f"was {place.source}" if comment.detached else ""
    return place.file, place.cell or 0, place.line, earlier_text
