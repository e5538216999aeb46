"""An assignment's name and exercises, and deleting it."""

from contextlib import suppress
from pathlib import Path

from flask import Blueprint, request, url_for

from bareme.app.context import assignment, home, render, watched
from bareme.app.keys import key_of
from bareme.classwork.assignment.regrading import Regrade
from bareme.classwork.results import labels
from bareme.course.loading import ExerciseFiles, builtin_course, is_course, load, read_exercises
from bareme.support.errors import UserError
from bareme.support.i18n import _

routes = Blueprint("settings", __name__, url_prefix="/<assignment>/settings")


@routes.get("/")
def page() -> str:
    graded = [exercise.id for exercise in assignment().graded.run.exercises]
    proposal, job = assignment().proposal or (None, None)
    is_current = proposal and proposal.follows == assignment().store.run_key()
    if not (proposal and job and is_current and request.args.get("proposal") == _name(proposal)):
        proposal = job = None
    return render(
        "settings.html",
        titles={files.id: _title(files) for files in _on_offer()[1]},
        ticked=proposal.ids if proposal else graded,
        changed=assignment().changed_exercises(),
        proposal=request.args.get("proposal"),
        outcome=job.result if job else None,
    )


@routes.post("/rehearse")
def rehearse() -> dict[str, str]:
    course, exercises = _on_offer()
    if not (ids := [each.id for each in exercises if each.id in request.form.getlist("exercise")]):
        raise UserError(_("Choose at least one exercise."))
    proposal = Regrade(exercises, ids, assignment().store.run_key(), course)
    job = assignment().rehearse(proposal)
    return watched(job, url_for("settings.page", proposal=_name(proposal), _anchor="outcome"))


@routes.post("/regrade")
def regrade() -> dict[str, str]:
    """Applies exactly what was shown, even if the course has changed once more."""
    proposal, _job = assignment().proposal or (None, None)
    if proposal is None or _name(proposal) != request.form["proposal"]:
        raise UserError(_("This is no longer what would happen. Look again at whose marks move."))
    return watched(assignment().regrade(proposal), url_for("overview.page"))


@routes.post("/name")
def rename() -> dict[str, str]:
    labels.rename(assignment().store, " ".join(request.form["name"].split()))
    return {"then": url_for("overview.page")}


@routes.post("/delete")
def delete() -> dict[str, str]:
    labels.set_deleted(assignment().store, True)
    return {"then": url_for("start.page", unfolded="deleted")}


@routes.post("/restore")
def restore() -> dict[str, str]:
    labels.set_deleted(assignment().store, False)
    return {"then": url_for("overview.page")}


def _on_offer() -> tuple[Path | None, list[ExerciseFiles]]:
    """The course as it is now, and the graded exercises that it no longer has. A class that was
    graded with the built-in exercises can be given the teacher's own."""
    course, builtin, own = assignment().course, builtin_course(), home().own_course()
    if own and is_course(own) and (course is None or (builtin and course == builtin.resolve())):
        course = own
    graded = assignment().graded
    ids = {exercise.id for exercise in graded.run.exercises}
    offered = {files.id: files for files in graded.copy if files.id in ids}
    if course:
        offered |= {files.id: files for files in read_exercises(course)}
    return course, [offered[id] for id in sorted(offered)]


def _title(files: ExerciseFiles) -> str:
    """Its title, or its id if it does not load: what is wrong is told when it is tried."""
    with suppress(UserError):
        return load(files).title
    return files.id


def _name(proposal: Regrade) -> str:
    """A key for a proposal, since another tab may have asked for another since."""
    return key_of(repr((proposal.follows, proposal.ids, proposal.copy)))
