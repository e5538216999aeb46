"""Importing corrections and colleagues' exercises, from the start page or the Exercises tab."""

from typing import Any

from flask import Blueprint, abort, request, url_for

from bareme.app import uploads
from bareme.app.context import dropped, home, outcome, watched_for
from bareme.app.exercises.jobs import Import
from bareme.course.loading import is_course
from bareme.exercises.importers.importing import ImportRequest
from bareme.support.i18n import _

routes = Blueprint("importing", __name__, url_prefix="/import")


@routes.post("")
def start() -> dict[str, str]:
    corrections, data = dropped("correction", _("Drop a correction first.")), dropped("data")
    # A correction looks for its data beside it.
    upload = uploads.keep([*corrections, *data], home().uploads)
    with uploads.thrown_away_on_error(upload):
        others = uploads.keep(dropped("starter"), home().uploads)
    starters = list(others.iterdir())
    paths = [uploads.safe_path(file.filename or "") for file in (*corrections, *data)]
    sources = sorted({upload / path.parts[0] for path in paths[: len(corrections)]})
    scratch = uploads.keep([], home().uploads)
    asked = ImportRequest(
        paths=[upload] if is_course(upload) else sources,
        course=home().course_to_edit(),
        if_taken="update",
        starter=others if starters[1:] else next(iter(starters), None),
        data={path.as_posix(): upload / path for path in paths[len(corrections) :]},
        into=request.form.get("into", ""),
        scratch=scratch,
        trusted=home().preferences.trusted,
    )
    job = home().exercises.import_exercises(asked, [upload, others, scratch])
    route, values = _page()
    return watched_for(job, route, **values)


@routes.post("/<int:rank>")
def settle(rank: int) -> dict[str, str]:
    """What becomes of a new version, once the teacher has seen what it changes."""
    (outcome(Import) or abort(404)).settle(rank, request.form["choice"])
    route, values = _page()
    return {"then": url_for(route, job=request.args["job"], **values)}


def _page() -> tuple[str, dict[str, Any]]:
    """The route of the page that the form is on, with its values."""
    if id := request.form.get("into"):
        return "exercise.versions", {"id": id}
    return "start.page" if request.form.get("page") == "start" else "exercises.page", {}
