"""The list of the course's exercises: renaming, duplicating, removing and bringing back."""

from contextlib import suppress

from flask import Blueprint, abort, request, url_for
from msgspec.structs import replace

from bareme.app.context import home, outcome, render, watched
from bareme.app.exercises.jobs import Import
from bareme.app.exercises.opened import OpenedExercise
from bareme.course import history, saving
from bareme.course.loading import builtin_course, exercise_ids, load, load_exercises, read_exercises
from bareme.exercises.editing.changing import retitled
from bareme.support.errors import UserError
from bareme.support.i18n import _

routes = Blueprint("exercises", __name__, url_prefix="/exercises")


@routes.get("/")
def page() -> str:
    course, builtin = home().course_to_edit(), builtin_course()
    listed = [OpenedExercise(id) for id in exercise_ids(course)]
    absent = sorted({*exercise_ids(builtin)} - {*exercise_ids(course)}) if builtin else []
    return render(
        "exercises.html",
        course=course,
        listed=listed,
        assignments=home().assignments_by_exercise(),
        needs_rating=any(each.needs_rating for each in listed),
        removed=saving.removed_ids(course),
        ready_made=load_exercises(builtin, absent) if builtin and absent else [],
        imported=outcome(Import),
        unfolded=request.args.get("unfolded"),
    )


@routes.post("/")
def rate() -> dict[str, str]:
    listed = map(OpenedExercise, exercise_ids(home().course_to_edit()))
    exercises = [each.files for each in listed if each.needs_rating]
    return watched(home().exercises.rate(exercises), url_for("exercises.page"))


@routes.post("/<id>/name")
def rename(id: str) -> dict[str, str]:
    course, new_id = home().course_to_edit(), request.form.get("id", id).strip()
    (files,) = read_exercises(course, [id])
    title = retitled(files, request.form["title"])
    if new_id != id:
        if home().assignments_by_exercise()[id]:
            raise UserError(_("An assignment uses this exercise, so it keeps its short name."))
        saving.rename(course, id, new_id)
        home().distrust(id)
    saving.save(course, replace(files, id=new_id), replace(title, id=new_id), "changed")
    return {"then": url_for("exercises.page")}


@routes.post("/<id>/copy")
def duplicate(id: str) -> dict[str, str]:
    course = home().course_to_edit()
    (files,) = read_exercises(course, [id])
    new_id = saving.free_id(course, id)
    with suppress(UserError):  # one that does not load is copied as it is
        files = retitled(files, _("{title} (copy)").format(title=load(files).title))
    saving.put(course, new_id, history.tree_of(course, id) | saving.as_tree(files), "imported")
    return {"then": url_for("questions.page", id=new_id)}


@routes.post("/<id>/ready-made")
def take_ready_made(id: str) -> dict[str, str]:
    course = home().course_to_edit()
    (files,) = read_exercises(builtin_course() or abort(404), [id])
    new_id = saving.free_id(course, id) if saving.is_taken(course, id) else id
    saving.put(course, new_id, saving.as_tree(files), "imported")
    return {"then": url_for("questions.page", id=new_id)}


@routes.post("/<id>/remove")
def remove(id: str) -> dict[str, str]:
    course = home().course_to_edit()
    if id in exercise_ids(course):
        saving.remove(course, id)
        # Otherwise the next exercise to take that name would leave the sandbox unasked.
        home().distrust(id)
    return {"then": url_for("exercises.page", unfolded="removed")}


@routes.post("/<id>/restore")
def restore(id: str) -> dict[str, str]:
    """Brings back an earlier version, or else the one that was removed."""
    course = home().course_to_edit()
    if id not in history.ids_in_history(course):
        abort(404)
    if "version" in request.form:
        saving.restore(course, id, request.form.get("version", 0, int))
        return {"then": url_for("questions.page", id=id)}
    if id in saving.removed_ids(course):
        saving.restore(course, id, history.latest_number(course, id))
    return {"then": url_for("exercises.page")}
