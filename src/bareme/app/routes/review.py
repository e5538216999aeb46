"""Near misses and similar work. Nothing here reaches a student unless the teacher sends it."""

from flask import Blueprint, abort, request, url_for
from msgspec.structs import replace

from bareme.app.context import assignment, order, render, saved, watched
from bareme.app.marking import changes
from bareme.app.marking.groups import Member, NearMissGroup, given_in, group_comment
from bareme.classwork.results.marks import AnswerId, MarkEdit, for_work
from bareme.classwork.results.store import default_marker
from bareme.model.report import Student
from bareme.model.review import FixGroup, Review
from bareme.support.errors import UserError
from bareme.support.i18n import _, ngettext

routes = Blueprint("review", __name__, url_prefix="/<assignment>/review")


@routes.get("/")
def page() -> str:
    review, job = assignment().review(), assignment().reviewing
    students: dict[str, Student] = {s.id: s for s in assignment().graded.run.students}
    return render(
        "review.html",
        review=review,
        students=students,
        groups=_groups(review) if review else {},
        given_in=given_in,
        job=watched(job, url_for("review.page")) if job and job.running else None,
        error=job.error if job else "",
    )


def _groups(review: Review) -> dict[str, NearMissGroup]:
    ranks, groups = order().ranks, {}
    with assignment().store.reading() as ledger:
        for group in review.fix_groups:
            members = [
                Member(miss, answer)
                for miss in review.near_misses_of(group)
                if (answer := ledger.answer(AnswerId(miss.student, miss.exercise, miss.question)))
            ]
            groups[group.id] = NearMissGroup(sorted(members, key=lambda m: ranks[m.miss.student]))
    return groups


@routes.post("/")
def again() -> dict[str, str]:
    return watched(assignment().start_review(), url_for("review.page"))


@routes.post("/groups/<id>")
def mark_group(id: str) -> dict[str, object]:
    """One action gives a score and a comment to the students who are ticked, and to nobody else.
    The comment replaces the one that they had from the group."""
    store, form, review = assignment().store, request.form, _current()
    group: FixGroup = next((g for g in review.fix_groups if g.id == id), None) or abort(404)
    edits = []
    for miss in review.near_misses_of(group):
        if miss.student in form.getlist("student"):
            answer = store.answer(AnswerId(miss.student, miss.exercise, miss.question))
            fix = miss.diff if "with_fix" in form else ""
            mark = answer.mark
            if form["score"].strip():
                mark = changes.with_final_score(assignment(), answer, form["score"])
            mark = replace(mark, group_comment=group_comment(form["comment"], fix))
            seen = form[f"seen {miss.student}"]
            if answer.changed:  # a few lines of the new work are not enough to confirm a mark
                seen = for_work(seen, answer.signed.work)
            edits.append(MarkEdit(answer.id, mark, seen))
    if not edits:
        raise UserError(_("Tick at least one student."))
    message = ngettext("Saved for {count} student.", "Saved for {count} students.", len(edits))
    done = store.save(edits, default_marker(), alone=True)
    return saved(done, message.format(count=len(edits)))


def _current() -> Review:
    if review := assignment().review():
        return review
    raise UserError(_("The class has been graded again since this review. Reload the page."))
