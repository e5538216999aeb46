"""The start page: earlier assignments, and grading a new one."""

from functools import partial

from flask import Blueprint, abort, request, url_for

from bareme.app import uploads
from bareme.app.context import chosen_class_list, dropped, home, outcome, render, watched
from bareme.app.exercises.jobs import Import
from bareme.app.jobs import Job
from bareme.classwork.assignment.grading import Request
from bareme.classwork.results.labels import rename
from bareme.classwork.results.spreadsheets.cells import read_number
from bareme.course.loading import load_exercises
from bareme.grading.sandbox import choice
from bareme.grading.sandbox.wasm import component
from bareme.support.errors import UserError
from bareme.support.hints import without_hints
from bareme.support.i18n import _
from bareme.support.text import printable

routes = Blueprint("start", __name__)


@routes.get("/")
def page() -> str:
    try:
        exercises, trouble = load_exercises(home().course_to_grade()), ""
    except UserError as error:
        exercises, trouble = [], str(error)
    lists = home().class_lists
    return render(
        "start.html",
        listed=[assignment.listed() for assignment in home().assignments()],
        exercises=exercises,
        trouble=trouble,
        imported=outcome(Import),
        unfolded=request.args.get("unfolded"),
        class_lists={name: lists.describe(name) for name in lists.names()},
    )


@routes.post("/grade")
def grade() -> dict[str, str]:
    form, preferences = request.form, home().preferences
    files = dropped("submissions", _("Drop the students' work first."))
    if not (exercise_ids := form.getlist("exercise")):
        raise UserError(_("Choose at least one exercise."))
    course, roster = home().course_to_grade(), chosen_class_list()
    scale, name = float(read_number(form.get("scale", "20")) or 0), form.get("name", "").strip()
    assignment = home().new_assignment(name or " ".join(exercise_ids))
    if roster is None or roster.name in home().class_lists.names():
        preferences.class_list = roster.name if roster else ""
    preferences.scale = scale or preferences.scale
    home().save_preferences()
    upload = uploads.keep(files, home().uploads)
    asked = Request(
        source=uploads.as_source(upload),
        out=assignment.folder,
        course=course,
        exercise_ids=exercise_ids,
        roster=roster,
        scale=scale,
    )
    job = assignment.grade(asked, upload, then=partial(rename, assignment.store, name))
    return watched(job, url_for("overview.page", assignment=assignment.key))


@routes.get("/jobs/<int:number>")
def job(number: int) -> dict[str, object]:
    job = _job(number)
    state: dict[str, object] = {"running": job.running, "done": job.done, "total": job.total}
    if job.running and choice.uses_wasm() and not component.location().exists():
        state["step"] = _("Preparing the sandbox, once for this version of Bareme…")
    if job.refusal and not set(job.refusal.needs) <= set(home().preferences.trusted):
        reasons = list(map(printable, job.refusal.sentences))
        state["question"] = {"exercises": list(job.refusal.needs), "reasons": reasons}
    return state | {"error": without_hints(printable(job.error))}


@routes.post("/jobs/<int:number>")
def stop(number: int) -> dict[str, object]:
    _job(number).stop()
    return {}


def _job(number: int) -> Job:
    return home().jobs[number] if number < len(home().jobs) else abort(404)


@routes.post("/preferences")
def prefer() -> dict[str, object]:
    if request.form.get("language") in ("en", "fr"):
        home().language = home().preferences.language = request.form["language"]
    if "hide_names" in request.form:
        home().preferences.hide_names = bool(request.form["hide_names"])
    home().save_preferences()
    return {}
