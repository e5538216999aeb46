"""One exercise: as a student sees it, trying an answer, handing it out, and its versions."""

import io
from typing import Any

from flask import Blueprint, Response, abort, request, url_for
from werkzeug.datastructures import FileStorage

from bareme.app import uploads
from bareme.app.context import as_download, dropped, home, outcome, watched_for
from bareme.app.exercises.jobs import Import
from bareme.app.exercises.opened import OpenedExercise
from bareme.app.exercises.tasks import Stopped, Tried
from bareme.app.painting import paint
from bareme.classwork.outputs.html.listing import Listing
from bareme.classwork.outputs.html.pages import Pages
from bareme.course import history, saving
from bareme.course.definition_editor import definition_of, with_definition
from bareme.exercises.editing.handouts import Handout, Kind, kinds_for
from bareme.exercises.editing.settings import as_typed
from bareme.exercises.editing.texts import as_handed_out
from bareme.kit.contents import statement_files
from bareme.kit.site import statements
from bareme.model.exercise import is_text
from bareme.support.errors import UserError
from bareme.support.i18n import _

routes = Blueprint("exercise", __name__, url_prefix="/exercises/<id>")


@routes.get("/student/")
def student(id: str) -> str:
    opened, values = OpenedExercise(id), dict[str, Any]()
    if exercise := opened.loaded:
        address = url_for("exercise.student", id=id).rstrip("/")
        values["statement"] = statements.render(exercise, address, has_tabs=False)
        values["templates"] = list(as_handed_out(exercise))
    return opened.render("exercise_student.html", paint=paint, **values)


@routes.get("/student/<path:name>")
def statement_file(id: str, name: str) -> Response:
    content = statement_files(OpenedExercise(id).exercise).get(name) or abort(404)
    return as_download(name.split("/")[-1], content)


@routes.get("/try")
def trial(id: str) -> str:
    opened, tried, pages = OpenedExercise(id), outcome(Tried), Pages(home().preferences.scale)
    values = pages.shared | {"tried": tried}
    if exercise := opened.loaded:
        files = exercise.definition.files
        values["names"] = [name for name in files if is_text(exercise.template.get(name, b""))]
    if tried:
        (report,) = tried.report.exercises
        values["feedback"] = pages.feedback(report)
        values["code"] = Listing(tried.report, report).work(tried.submission.work[report.id])
    return opened.render("exercise_try.html", **values)


@routes.post("/try")
def try_answer(id: str) -> dict[str, str]:
    opened = OpenedExercise(id)
    typed = {
        name: as_typed(request.form.get(f"text/{name}", ""))
        for name in opened.exercise.definition.files
    }
    pasted = [
        FileStorage(io.BytesIO(text.encode()), n) for n, text in typed.items() if text.strip()
    ]
    if not (files := dropped("answer") or pasted):
        raise UserError(_("Paste an answer, or drop its files."))
    upload = uploads.keep(files, home().uploads)
    answer, trusted = uploads.as_source(upload), home().preferences.trusted
    job = home().exercises.try_answer(opened.files, upload, answer, trusted)
    return watched_for(job, "exercise.trial", id=id)


@routes.get("/hand-out")
def handouts(id: str) -> str:
    opened = OpenedExercise(id)
    kinds = kinds_for(opened.loaded) if opened.loaded else []
    made, kind = outcome(Handout), request.args.get("kind")
    return opened.render(
        "exercise_hand_out.html", kinds=kinds, made=made, made_kind=kind, stopped=outcome(Stopped)
    )


@routes.post("/hand-out/<kind>")
def make(id: str, kind: str) -> dict[str, str]:
    opened = OpenedExercise(id)
    job = home().exercises.hand_out(opened.files, _kind(opened, kind))
    return watched_for(job, "exercise.handouts", id=id, kind=kind)


@routes.post("/may-show")
def allow(id: str) -> dict[str, str]:
    opened = OpenedExercise(id)
    definition = definition_of(opened.files)
    definition.may_show = list(dict.fromkeys(definition.may_show + request.form.getlist("secret")))
    saving.save(opened.course, opened.files, with_definition(opened.files, definition), "changed")
    return {"then": url_for("exercise.handouts", id=id)}


@routes.get("/hand-out/<kind>")
def download(id: str, kind: str) -> Response:
    made = outcome(Handout) or abort(404)
    content = (home().exercises.handouts_of(id) / _kind(OpenedExercise(id), kind)).read_bytes()
    return as_download(made.name, content)


def _kind(opened: OpenedExercise, name: str) -> Kind:
    return name if name in kinds_for(opened.exercise) else abort(404)


@routes.get("/versions")
def versions(id: str) -> str:
    opened = OpenedExercise(id)
    earlier = history.versions(opened.course, id)
    return opened.render("exercise_versions.html", versions=earlier, imported=outcome(Import))
