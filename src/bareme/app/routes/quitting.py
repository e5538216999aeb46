"""The Quit button."""

from flask import Blueprint, Response, jsonify, url_for

from bareme.app.context import home, render, watched
from bareme.app.serving import server

routes = Blueprint("quitting", __name__, url_prefix="/quit")


@routes.get("")
def page() -> str:
    """A page of its own, so that the one that is left can first save what was typed in it."""
    return render("quitting.html")


@routes.post("")
def leave() -> Response:
    """Gives the job to wait for, if there is one. The page then asks again."""
    if job := home().unfinished_job():
        return jsonify(watched(job, url_for("quitting.page")))
    home().close()  # now, while a page can still say that a file could not be written
    response = jsonify({})
    response.call_on_close(server.interrupt)
    return response
