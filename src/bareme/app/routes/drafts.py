"""The page on which the teacher says which drafts are fair."""

from typing import get_args

from flask import Blueprint, request, url_for

from bareme.app.context import assignment, render, watched
from bareme.app.keys import key_of
from bareme.model.definition import Decision
from bareme.model.display import decision_names
from bareme.model.drafts import DraftId
from bareme.support.errors import UserError
from bareme.support.i18n import _

routes = Blueprint("drafts", __name__, url_prefix="/<assignment>/drafts")


@routes.get("/")
def page() -> str:
    drafts = assignment().drafts()
    if drafts.problem:
        raise UserError(drafts.problem)
    job = assignment().grading
    moved = job.result if job and "moved" in request.args else None
    return render(
        "drafts.html",
        groups=drafts.groups(),
        decided=drafts.decided(),
        is_behind=drafts.marks_are_behind,
        moved=moved if isinstance(moved, int) else None,
        news=assignment().graded.run.news,
        names=decision_names,
        field_of=_field_of,
    )


@routes.post("/")
def decide() -> dict[str, str]:
    if assignment().is_being_graded:
        raise UserError(_("This class is already being graded."))
    drafts = assignment().drafts()
    shown: dict[DraftId, Decision] = {group.draft: "waiting" for group in drafts.groups()}
    shown |= {each.draft: each.decision for each in drafts.decided()}
    decisions = {
        draft: decision
        for draft, before in shown.items()
        for decision in get_args(Decision)
        # The page says what it showed, so that one left open undoes no later decision.
        if request.form.get(_field_of(draft)) == f"{before} {decision}" and decision != before
    }
    if not (decisions or drafts.marks_are_behind):
        raise UserError(_("Nothing has changed. Choose an answer first, or reload the page."))
    drafts.keep(decisions)
    return watched(assignment().regrade(drafts.regrade), url_for("drafts.page", moved=1))


def _field_of(draft: DraftId) -> str:
    return key_of("/".join(draft))
