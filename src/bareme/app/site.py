"""The Flask application: its routes, and what is done around every request."""

import traceback
from pathlib import Path
from typing import Any

from flask import Flask, Response, g, jsonify, make_response, request, send_from_directory
from werkzeug.exceptions import HTTPException

from bareme.app.context import render
from bareme.app.home import Home
from bareme.app.jobs import unexpected
from bareme.app.routes import (
    drafts,
    exercise,
    exercises,
    hand_back,
    importing,
    libraries,
    marking,
    overview,
    questions,
    quitting,
    review,
    settings,
    start,
    trust,
)
from bareme.classwork.outputs.html.templating import TEMPLATES
from bareme.classwork.results.marks import BadEntry
from bareme.support import i18n
from bareme.support.errors import UserError
from bareme.support.hints import without_hints
from bareme.support.i18n import _
from bareme.support.text import printable

_MOST_FILES = 100_000  # in one dropped folder
_LONGEST_FORM = 10_000_000  # bytes, without its files


def create_app(home: Home) -> Flask:
    app = Flask(__name__)
    app.config.update(
        HOME=home,
        TEMPLATES=Path(__file__).parent / "templates",
        MAX_FORM_PARTS=_MOST_FILES,
        MAX_FORM_MEMORY_SIZE=_LONGEST_FORM,
    )
    of_assignments = start, overview, settings, drafts, marking, review, hand_back
    of_exercises = exercises, importing, questions, exercise, libraries, trust
    for module in (*of_assignments, *of_exercises, quitting):
        app.register_blueprint(module.routes)
    app.add_url_rule("/shared/<any('base.css', 'class.css', 'class.js'):name>", "shared", _shared)

    @app.url_value_preprocessor
    def take_assignment(_route: str | None, values: dict[str, Any] | None) -> None:
        if values and "assignment" in values:
            g.assignment = values.pop("assignment")

    @app.url_defaults
    def keep_assignment(route: str, values: dict[str, Any]) -> None:
        if "assignment" in g and app.url_map.is_endpoint_expecting(route, "assignment"):
            values.setdefault("assignment", g.assignment)

    app.before_request(lambda: i18n.set_language(home.language))
    app.after_request(_finish)
    app.register_error_handler(Exception, _explain)
    return app


def _shared(name: str) -> Response:
    return send_from_directory(TEMPLATES, name)


def _finish(response: Response) -> Response:
    if request.endpoint in ("static", "shared"):
        # On Windows, the registry may say that a script is plain text, which browsers refuse.
        kinds = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
        if response.status_code == 200:
            response.mimetype = kinds[request.path.rpartition(".")[2]]
    else:
        response.headers["Cache-Control"] = "no-store"
        if response.mimetype == "text/html" and not response.direct_passthrough:
            response.set_data(without_hints(response.get_data(as_text=True)))
    return response


def _explain(error: Exception) -> Response:
    """Answers with an error in the command line's words, for a script to show or as a page."""
    if isinstance(error, BadEntry):
        message, status = str(error)[:1].upper() + str(error)[1:], 422
    elif isinstance(error, UserError | OSError):
        message, status = str(error), 400
    elif isinstance(error, HTTPException):
        message, status = _("There is no such page."), error.code or 500
    else:
        traceback.print_exception(error)
        message, status = unexpected(error), 500
    if request.method == "POST" or "X-Requested-With" in request.headers:
        return make_response(jsonify(error=without_hints(printable(message))), status)
    return make_response(render("error.html", message=message), status)
