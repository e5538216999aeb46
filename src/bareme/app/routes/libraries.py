"""Installing the libraries that a page has offered."""

from flask import Blueprint, request

from bareme.app.context import home, watched

routes = Blueprint("libraries", __name__)


@routes.post("/libraries")
def install() -> dict[str, str]:
    # A survey that was made without them found flaws that are now gone.
    job = home().libraries.install(request.form.getlist("library"), home().exercises.forget_surveys)
    return watched(job, request.form["then"])
