"""The teacher's agreement that an exercise runs outside the sandbox, asked once for each."""

from flask import Blueprint, request, url_for

from bareme.app.context import home

routes = Blueprint("trust", __name__, url_prefix="/trust")


@routes.post("")
def give() -> dict[str, str]:
    home().trust(request.form.getlist("exercise"))
    return {}


@routes.post("/<id>/withdraw")
def withdraw(id: str) -> dict[str, str]:
    home().distrust(id)
    return {"then": url_for("questions.page", id=id)}
