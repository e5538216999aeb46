"""Marking: one answer at a time. Each change is a request, answered once it is saved."""

from flask import Blueprint, Response, redirect, request, url_for
from werkzeug.wrappers import Response as Redirect

from bareme.app.context import (
    answer_in_address,
    answer_url,
    assignment,
    classroom,
    hides_names,
    order,
    render,
    saved,
    shown_name,
)
from bareme.app.keys import key_of
from bareme.app.marking import changes
from bareme.app.marking.anonymity import HIDDEN, Mask, NoMask
from bareme.app.marking.answer_view import AnswerView, standing
from bareme.app.marking.sharing import SharedEdits
from bareme.classwork.outputs.html.gallery import Gallery, StudentPicture
from bareme.classwork.results.ledger import MarkChange
from bareme.classwork.results.marks import (
    Answer,
    AnswerId,
    Conflict,
    Mark,
    MarkEdit,
    ReusableComment,
    for_work,
    show_mark,
    work_in,
)
from bareme.classwork.results.queue import Queue
from bareme.classwork.results.store import Saved, default_marker
from bareme.model.display import show_number
from bareme.model.report import LineComment
from bareme.support.i18n import _, ngettext

routes = Blueprint("marking", __name__, url_prefix="/<assignment>/mark")
_HISTORY_SHOWN = 10


@routes.get("/")
def begin() -> Redirect:
    """Goes to the first answer that waits, of the question or the student asked for if there is
    one."""
    store, asked = assignment().store, request.args.getlist
    students = [assignment().graded.student(key).id for key in asked("student")]
    selection = asked("exercise"), asked("question"), students
    first = order().first(Queue(store, *selection))
    first = first or order().first(Queue(store, *selection, waiting=False))
    return redirect(answer_url(first) if first else url_for("overview.page"))


@routes.post("/sort")
def keep_sort() -> dict[str, str]:
    """The students as the class page has them sorted. Addresses then carry the `sort`."""
    ids = [assignment().graded.student(key).id for key in request.form["students"].split()]
    return {"sort": classroom().keep_sort(ids)}


@routes.get("/answer")
def page() -> str:
    view = AnswerView(
        assignment(), answer_in_address(), order(), request.args.get("by") == "student"
    )
    history = assignment().store.history(view.id, _HISTORY_SHOWN)
    return render(
        "marking.html",
        view=view,
        comments=assignment().store.comments(view.id.exercise, view.id.question),
        history=[change for change in history if isinstance(change, MarkChange)],
        attachments=view.graded.attachments.of(view.answer.student),
        mask=_shown_mask(view.answer),
        is_sorted=order() is not classroom().order(),
        finished="finished" in request.args,
        version_of=_version_of,
        standing=standing,
        pin_key=changes.pin_key,
        show_mark=show_mark,
    )


@routes.get("/drawings")
def drawings() -> str:
    """The whole class's pictures. With names hidden, their order must not tell whose they are."""
    store, gallery = assignment().store, Gallery()
    students = sorted(order().students, key=shown_name) if hides_names() else order().students
    for _id, report in store.reports([student.id for student in students]):
        gallery.add(report)

    def id_of(entry: StudentPicture) -> AnswerId:
        return AnswerId(entry.student.id, entry.exercise, entry.question)

    def masked(entry: StudentPicture, html: str) -> str:
        has_text = any(shape.text for shape in entry.picture.shapes)
        return _shown_mask(store.answer(id_of(entry))).summary(html) if has_text else html

    return render(
        "drawings.html", walls=gallery.walls, link=lambda e: answer_url(id_of(e)), masked=masked
    )


@routes.get("/next")
def next_waiting() -> Redirect:
    queue, id = Queue(assignment().store), answer_in_address()
    after = order().after_by_student if request.args.get("by") == "student" else order().after
    found = after(queue, id) or order().first(queue)
    return redirect(answer_url(found) if found else answer_url(id, finished=1))


@routes.post("/answer")
def save() -> dict[str, object]:
    answer = assignment().store.answer(answer_in_address())
    was_masked = any(HIDDEN in value for value in request.form.values())
    mask = _mask(answer) if was_masked else NoMask()
    pin = changes.pin_in(assignment(), answer, request.form, mask)
    return _save(answer, changes.changed_mark(assignment(), answer, request.form, mask, pin), pin)


@routes.post("/comments")
def add_comment() -> dict[str, object]:
    """A new reusable comment, which this answer is the first to get."""
    store, id = assignment().store, answer_in_address()
    text, points = request.form["text"].strip(), changes.read_points(request.form["points"])
    known = store.comments(id.exercise, id.question)
    comment = next((c for c in known if (c.text, c.points) == (text, points)), None)
    comment = comment or store.add_comment(id.exercise, id.question, text, points, default_marker())
    answer = store.answer(id)
    return _save(answer, changes.with_reusable(answer.mark, comment.id, True))


@routes.post("/comments/<int:number>")
def change_comment(number: int) -> dict[str, object]:
    store, id, form = assignment().store, answer_in_address(), request.form
    seen = next((c for c in store.comments(*id[1:]) if c.id == number), None)
    if seen is None or _version_of(seen) != form["seen_comment"]:
        raise Conflict(_("This comment has been changed meanwhile."), [])
    if "remove" in form:
        return _saved(store.remove_comment(seen, default_marker()), _("Comment removed for all."))
    points = changes.read_points(form["points"])
    done = store.change_comment(seen, form["text"], points, default_marker())
    return _saved(done, _("Comment changed for all who have it."))


@routes.post("/undo/<int:action>")
def undo(action: int) -> dict[str, object]:
    return _saved(assignment().store.undo(action, default_marker()), _("Undone."))


@routes.get("/attachments/<student>/<int:number>")
def attachment(student: str, number: int) -> Response:
    """Sends a photo or a document as a download, which a page shows only through an element that
    runs no script."""
    graded = assignment().graded
    found, content = graded.attachments.read(graded.student(student), number)
    response = Response(content, mimetype=found.media_type)
    response.headers["Content-Disposition"] = f"attachment; filename={number + 1}.{found.suffix}"
    response.headers["Content-Security-Policy"] = "sandbox"
    return response


def _version_of(comment: ReusableComment) -> str:
    return key_of(f"{comment.points} {comment.text}")


def _mask(answer: Answer) -> Mask:
    store = assignment().store
    teammates = [mate.student for mate in store.teammates(answer.id)]
    return Mask(store.submission(answer.id.student), teammates, classroom().names)


def _shown_mask(answer: Answer) -> NoMask:
    return _mask(answer) if hides_names() else NoMask()


def _save(answer: Answer, mark: Mark, pin: LineComment | None = None) -> dict[str, object]:
    store, form, seen = assignment().store, request.form, request.form["seen"]
    sharing = SharedEdits(assignment(), answer, seen)
    shared = mark if answer.id.is_adjustment or not changes.is_only_words(form) else None
    comment = mark.comment if "comment" in form and not answer.id.is_adjustment else None
    team = [] if "alone" in form else list(sharing.teammates(shared, pin, comment))
    twins = (
        list(sharing.twins(shared)) if shared and "twins" in form and "alone" not in form else []
    )
    done = store.save(
        [MarkEdit(answer.id, mark, seen), *team, *twins], default_marker(), alone=True
    )
    answer = store.answer(answer.id)
    # The page still shows the work that was seen, which may have been replaced.
    version = for_work(answer.version, work_in(seen))
    return _saved(done, _confirmation(answer, len(team), len(twins))) | {"version": version}


def _confirmation(answer: Answer, teammates: int, twins: int) -> str:
    score = "?" if answer.score is None else show_number(answer.score)
    message = _("Saved for {name}: {score}").format(name=shown_name(answer.student), score=score)
    others = (
        (teammates, ngettext("and {count} teammate", "and {count} teammates", teammates)),
        (twins, ngettext("and {count} identical answer", "and {count} identical answers", twins)),
    )
    also = ", ".join(text.format(count=count) for count, text in others if count)
    return f"{message} ({also})" if also else message


def _saved(done: Saved, message: str) -> dict[str, object]:
    if done.warning and hides_names():  # it may quote a row of marks.csv
        done = done._replace(warning=_("The Class tab says why."))
    return saved(done, message)


@routes.app_errorhandler(Conflict)
def conflict(error: Conflict) -> tuple[dict[str, object], int]:
    """Tells of a clash in our own words, since the store's would give away a hidden name."""
    template = _("{name} has meanwhile been given “{mark}” by {marker}, in another tab or program.")
    lines = [
        template.format(
            name=shown_name(answer.student),
            mark=show_mark(Mark(answer.score, _shown_mask(answer).text(answer.comment))),
            marker=answer.signed.by or "marks.csv",
        )
        for answer in error.answers
    ]
    return {"error": "\n".join(lines) or str(error), "conflict": bool(lines)}, 409
